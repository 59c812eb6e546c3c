/* Fortran makes windows and calls as C does, on whole arrays, sections and MPI_BOTTOM, and the two
 * languages share handles, attributes and names. */
#include "support/fortran/bridge.h"
#include "support/test.h"

static const struct rc_fortran_buffer buffers[] = {
    {.name = "whole"},
    {"bottom", .from_bottom = true},
    {"columns", .triplets = {{1, 12, 1}, {2, 3, 1}}},
    {"strided_column", .triplets = {{1, 12, 2}, {2, 2, 1}}},
    {"strided_rows", .triplets = {{1, 12, 2}, {1, 4, 1}}},
    {"row", .triplets = {{3, 3, 1}, {1, 4, 1}}},
    {"block", .triplets = {{2, 7, 1}, {2, 4, 1}}},
    {"grid", .triplets = {{1, 12, 5}, {1, 4, 2}}},
    {"backwards", .triplets = {{12, 1, -1}, {1, 1, 1}}},
};

static void call_moves_the_data(const struct rc_case *c)
{
    const struct rc_binding *f = RC_PARAM(c, binding);
    struct rc_window window = rc_fortran_window(c, NULL);
    const struct rc_transfer transfer = rc_fortran_transfer(c);
    struct rc_transfer_run *run = rc_transfer_begin(&transfer, &window);
    const int win = MPI_Win_c2f(window.win);
    const int target = rc_epoch_target(&run->epoch, 0);

    RC_MPI(MPI_Barrier(c->comm));
    RC_FORTRAN("open_epoch",
               f->open_epoch(win, (int)c->sync->mode, rc_epoch_origin(&run->epoch, 0), target));
    rc_fortran_issue(run);
    if (rc_sync_is_passive(c->sync)) {
        RC_FORTRAN("MPI_Win_flush", f->flush(win, target));
        rc_transfer_check_local(run);
    }
    RC_FORTRAN("close_epoch", f->close_epoch(win, (int)c->sync->mode, target));
    RC_MPI(MPI_Barrier(c->comm));
    rc_transfer_end(run);
    rc_window_close(&window);
}

/* Fortran gets as integers what C gets through pointers. */
static void window_is_described(const struct rc_case *c)
{
    const struct rc_binding *f = RC_PARAM(c, binding);
    const bool dynamic = c->flavour == &rc_flavours[RC_DYNAMIC];
    void *memory = NULL;
    MPI_Aint values[4] = {0};

    RC_FORTRAN("MPI_Alloc_mem", f->alloc_mem(RC_INTS(RC_FORTRAN_ELEMENTS), &memory));
    struct rc_window window = rc_fortran_window(c, rc_takes_memory(c->flavour) ? memory : NULL);
    const int win = MPI_Win_c2f(window.win);
    RC_FORTRAN("MPI_Win_get_attr", f->predefined(win, values));
    RC_CHECK_EQUAL("base", values[0], dynamic ? 0 : (intptr_t)window.base);
    RC_CHECK_EQUAL("size", values[1], dynamic ? 0 : window.bytes);
    RC_CHECK_EQUAL("unit", values[2], dynamic ? 1 : RC_FORTRAN_UNIT);
    RC_CHECK_EQUAL("flavour", values[3], c->flavour->mpi);
    if (dynamic) {
        RC_FORTRAN("MPI_Win_attach",
                   f->reattach(win, memory, RC_INTS(RC_FORTRAN_ELEMENTS), values));
        RC_CHECK_EQUAL("address", values[0], rc_displacement(&window, c->rank, 0));
    }
    for (int rank = 0, unit = 0; c->flavour == &rc_flavours[RC_SHARED] && rank < c->size; rank++) {
        void *part = NULL;
        RC_FORTRAN("MPI_Win_shared_query", f->shared_query(win, rank, values, &unit, &part));
        RC_CHECK_EQUAL("address", (unsigned char *)part - window.base,
                       (rank - c->rank) * values[0]);
        RC_CHECK_EQUAL("unit", unit, RC_FORTRAN_UNIT);
    }
    rc_window_close(&window);
    RC_FORTRAN("MPI_Free_mem", f->free_mem(memory));
}

static void languages_share_a_window(const struct rc_case *c)
{
    const struct rc_binding *f = RC_PARAM(c, binding);
    const MPI_Aint large = (MPI_Aint)(UINTPTR_MAX / 3);
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(2));
    const int win = MPI_Win_c2f(window.win);
    char name[MPI_MAX_OBJECT_NAME] = "";
    MPI_Aint *pointer = NULL;
    MPI_Aint value = 0;
    int keys[2];
    int found = 0;

    RC_FORTRAN("MPI_Win_set_attr", f->set_attr(win, large, 5, &keys[0]));
    RC_MPI(MPI_Win_get_attr(window.win, keys[0], &pointer, &found));
    RC_CHECK_EQUAL("attribute", found ? *pointer : -1, large);
    RC_MPI(MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, MPI_WIN_NULL_DELETE_FN, &keys[1], NULL));
    RC_MPI(MPI_Win_set_attr(window.win, keys[1], name));
    RC_FORTRAN("MPI_Win_get_attr", f->get_attr(win, keys[1], &value));
    RC_CHECK_EQUAL("attribute", value, (intptr_t)name);

    RC_MPI(MPI_Win_set_name(window.win, "halo"));
    RC_FORTRAN("MPI_Win_set_name", f->extend_name(win));
    RC_MPI(MPI_Win_get_name(window.win, name, &(int){0}));
    RC_CHECK_TEXT("name", name, "halo cells");

    int freed = win;
    int told = 0;
    RC_FORTRAN("MPI_Win_free", f->free(&freed));
    RC_CHECK("handle", MPI_Win_f2c(freed) == MPI_WIN_NULL, "MPI_Win_free did not null the handle");
    RC_CHECK_EQUAL("deletion", f->last_deleted(&told), large + 5);
    RC_CHECK("callback", told == win, "the callback got the window %d in place of %d", told, win);
    RC_MPI(MPI_Win_free_keyval(&keys[0]));
    RC_MPI(MPI_Win_free_keyval(&keys[1]));
    free(window.addressing);
}

static bool applies(const struct rc_case *c)
{
    return !c->call->one_element || RC_PARAM(c, buffer) == buffers;
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    rc_state(traits, "elements=%zu finish=%s", rc_fortran_count(c),
             rc_sync_is_passive(c->sync) ? "flush" : "at_end");
    if (RC_PARAM(c, buffer)->from_bottom)
        rc_state(traits, "origin_layout=bottom result_layout=bottom");
    if (rc_fortran_is_section(c))
        rc_state(traits, "binding=mpi_f08 sections=yes");
}

#define BINDINGS RC_PARAM_AXIS("binding", binding, rc_bindings)

RC_TEST(c_fortran,
        {
            .name = "calls",
            .section = "19.1.1",
            .run = call_moves_the_data,
            .describe = describe,
            .axes = {BINDINGS, RC_FLAVOURS, RC_SYNCS,
                     RC_PARAM_AXIS_SLICE("buffer", buffer, buffers, 2), RC_CALLS},
            .applies = applies,
            .precondition = rc_fortran_absence,
            .quick_native = {"binding buffer call"},
        },
        {
            .name = "sections",
            .section = "19.1.12",
            .run = call_moves_the_data,
            .describe = describe,
            RC_FIXED_PARAM(binding, rc_bindings),
            .axes = {RC_FLAVOURS, RC_SYNCS,
                     RC_PARAM_AXIS_SLICE("buffer", buffer, buffers + 2, RC_COUNT(buffers) - 2),
                     RC_BULK_CALLS},
            .applies = applies,
            .precondition = rc_fortran_absence,
            .quick_native = {"buffer call"},
        },
        {
            .name = "window",
            .section = "12.2.6",
            .run = window_is_described,
            .axes = {BINDINGS, RC_FLAVOURS},
            .precondition = rc_fortran_absence,
            .quick_native = {"binding flavour"},
        },
        {
            .name = "shared_with_c",
            .section = "19.3",
            .run = languages_share_a_window,
            .fixed.flavour = &rc_flavours[RC_ALLOCATE],
            .axes = {BINDINGS},
            .precondition = rc_fortran_absence,
            .quick_native = {"binding"},
        });
