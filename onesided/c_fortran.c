/* Fortran makes windows and calls as C does, on whole arrays, sections and MPI_BOTTOM, and the two
 * languages share handles, attributes and names. */
#include "support/exchange.h"
#include "support/fortran/routines.h"
#include "support/test.h"

/* Names the MPI call in a failure, as RC_MPI does. */
#define FORTRAN(name, call) (rc_watchdog_call(name), rc_require_success(name, call))

enum { ELEMENTS = RC_ROWS * RC_COLUMNS, UNIT = 4 };

static const struct rc_binding *f;

static const struct buffer {
    const char *name;
    bool from_bottom;
    struct rc_triplet triplets[2]; /* none for the whole array */
} buffers[] = {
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

static bool is_section(const struct rc_case *c)
{
    return ((const struct buffer *)c->second_row)->triplets[0].step != 0;
}

static int length_of(struct rc_triplet t)
{
    return (t.last - t.first) / t.step + 1;
}

static size_t count_of(const struct rc_case *c)
{
    const struct rc_triplet *t = ((const struct buffer *)c->second_row)->triplets;

    if (is_section(c))
        return (size_t)length_of(t[0]) * (size_t)length_of(t[1]);
    return c->call->one_element ? 1 : ELEMENTS;
}

static size_t place_in_section(const struct rc_case *c, enum rc_side_index side, size_t i)
{
    const struct rc_triplet *t = ((const struct buffer *)c->second_row)->triplets;
    const int row = t[0].first - 1 + (int)i % length_of(t[0]) * t[0].step;
    const int column = t[1].first - 1 + (int)i / length_of(t[0]) * t[1].step;

    return side == RC_TARGET_SIDE ? i : (size_t)column * RC_ROWS + (size_t)row;
}

static bool create(struct rc_window *w)
{
    int win = 0;

    rc_watchdog_call("MPI_Win_create()");
    const int status =
        f->create(w->flavour->mpi, &w->base, (MPI_Aint)w->bytes, UNIT, MPI_Comm_c2f(w->comm), &win);
    w->win = MPI_Win_f2c(win);
    return rc_note_status("MPI_Win_create", status);
}

static struct rc_window open_window(const struct rc_case *c, void *memory)
{
    return rc_window_open(&(struct rc_window_spec){c->flavour, c->comm, RC_INTS(ELEMENTS), UNIT,
                                                   .memory = memory, .create = create});
}

static int absolute_type(const void *address)
{
    struct rc_shape shape = {.count = ELEMENTS};

    RC_MPI(MPI_Type_dup(MPI_INTEGER, &shape.type));
    shape = rc_shape_at_address(shape, address);
    RC_MPI(MPI_Type_commit(&shape.type));
    return MPI_Type_c2f(shape.type);
}

static void issue(const struct rc_exchange *x)
{
    static const char *const names[] = {"MPI_Put()",          "MPI_Get()",
                                        "MPI_Accumulate()",   "MPI_Get_accumulate()",
                                        "MPI_Rput()",         "MPI_Rget()",
                                        "MPI_Raccumulate()",  "MPI_Rget_accumulate()",
                                        "MPI_Fetch_and_op()", "MPI_Compare_and_swap()"};
    const struct buffer *buffer = x->c->second_row;
    const struct rc_operation o = rc_exchange_operation(x);
    const bool bottom = buffer->from_bottom;
    const struct rc_fortran_arguments arguments = {
        .call = (int)(x->call - rc_calls),
        .origin_count = bottom ? 1 : (int)x->count,
        .origin_type = bottom ? absolute_type(x->origin) : MPI_Type_c2f(MPI_INTEGER),
        .result_count = bottom ? 1 : (int)x->count,
        .result_type = bottom ? absolute_type(x->result) : MPI_Type_c2f(MPI_INTEGER),
        .rank = o.rank,
        .count = (int)x->count,
        .win = MPI_Win_c2f(o.win),
        .from_bottom = bottom,
        .in_sections = is_section(x->c),
        .triplets = {buffer->triplets[0], buffer->triplets[1]},
        .displacement = o.displacement,
        .origin = x->origin,
        .result = x->result,
        .compare = x->compare,
    };
    int request = 0;

    FORTRAN(names[arguments.call], f->issue(&arguments, &request));
    RC_MPI(MPI_Wait(&(MPI_Request){MPI_Request_f2c(request)}, MPI_STATUS_IGNORE));
    if (bottom) {
        RC_MPI(MPI_Type_free(&(MPI_Datatype){MPI_Type_f2c(arguments.origin_type)}));
        RC_MPI(MPI_Type_free(&(MPI_Datatype){MPI_Type_f2c(arguments.result_type)}));
    }
}

static void call_moves_the_data(const struct rc_case *c)
{
    struct rc_window window = open_window(c, NULL);
    struct rc_exchange x = rc_exchange_of(c, &window);
    const int win = MPI_Win_c2f(window.win);
    const int target = rc_epoch_target(&x.epoch, 0);

    x.count = count_of(c);
    x.span = ELEMENTS;
    x.place = is_section(c) ? place_in_section : NULL;
    rc_exchange_fill(&x);
    RC_MPI(MPI_Barrier(c->comm));
    FORTRAN("open_epoch",
            f->open_epoch(win, (int)c->sync->mode, rc_epoch_origin(&x.epoch, 0), target));
    issue(&x);
    if (rc_sync_is_passive(c->sync)) {
        FORTRAN("MPI_Win_flush", f->flush(win, target));
        rc_exchange_check_local(&x);
    }
    FORTRAN("close_epoch", f->close_epoch(win, (int)c->sync->mode, target));
    RC_MPI(MPI_Barrier(c->comm));
    rc_exchange_finish(&x);
    rc_window_close(&window);
}

/* Fortran gets as integers what C gets through pointers. */
static void window_is_described(const struct rc_case *c)
{
    const bool dynamic = c->flavour == &rc_flavours[RC_DYNAMIC];
    void *memory = NULL;
    MPI_Aint values[4] = {0};

    FORTRAN("MPI_Alloc_mem", f->alloc_mem(RC_INTS(ELEMENTS), &memory));
    struct rc_window window = open_window(c, rc_takes_memory(c->flavour) ? memory : NULL);
    const int win = MPI_Win_c2f(window.win);
    FORTRAN("MPI_Win_get_attr", f->predefined(win, values));
    RC_CHECK_EQUAL("base", values[0], dynamic ? 0 : (intptr_t)window.base);
    RC_CHECK_EQUAL("size", values[1], dynamic ? 0 : window.bytes);
    RC_CHECK_EQUAL("unit", values[2], dynamic ? 1 : UNIT);
    RC_CHECK_EQUAL("flavour", values[3], c->flavour->mpi);
    if (dynamic) {
        FORTRAN("MPI_Win_attach", f->reattach(win, memory, RC_INTS(ELEMENTS), values));
        RC_CHECK_EQUAL("address", values[0], rc_displacement(&window, c->rank, 0));
    }
    for (int rank = 0, unit = 0; c->flavour == &rc_flavours[RC_SHARED] && rank < c->size; rank++) {
        void *part = NULL;
        FORTRAN("MPI_Win_shared_query", f->shared_query(win, rank, values, &unit, &part));
        RC_CHECK_EQUAL("address", (unsigned char *)part - window.base,
                       (rank - c->rank) * values[0]);
        RC_CHECK_EQUAL("unit", unit, UNIT);
    }
    rc_window_close(&window);
    FORTRAN("MPI_Free_mem", f->free_mem(memory));
}

static void languages_share_a_window(const struct rc_case *c)
{
    const MPI_Aint large = (MPI_Aint)(UINTPTR_MAX / 3);
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(2));
    const int win = MPI_Win_c2f(window.win);
    char name[MPI_MAX_OBJECT_NAME] = "";
    MPI_Aint *pointer = NULL;
    MPI_Aint value = 0;
    int keys[2];
    int found = 0;

    FORTRAN("MPI_Win_set_attr", f->set_attr(win, large, 5, &keys[0]));
    RC_MPI(MPI_Win_get_attr(window.win, keys[0], &pointer, &found));
    RC_CHECK_EQUAL("attribute", found ? *pointer : -1, large);
    RC_MPI(MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, MPI_WIN_NULL_DELETE_FN, &keys[1], NULL));
    RC_MPI(MPI_Win_set_attr(window.win, keys[1], name));
    FORTRAN("MPI_Win_get_attr", f->get_attr(win, keys[1], &value));
    RC_CHECK_EQUAL("attribute", value, (intptr_t)name);

    RC_MPI(MPI_Win_set_name(window.win, "halo"));
    FORTRAN("MPI_Win_set_name", f->extend_name(win));
    RC_MPI(MPI_Win_get_name(window.win, name, &(int){0}));
    RC_CHECK_TEXT("name", name, "halo cells");

    int freed = win;
    int told = 0;
    FORTRAN("MPI_Win_free", f->free(&freed));
    RC_CHECK("handle", MPI_Win_f2c(freed) == MPI_WIN_NULL, "MPI_Win_free did not null the handle");
    RC_CHECK_EQUAL("deletion", f->last_deleted(&told), large + 5);
    RC_CHECK("callback", told == win, "the callback got the window %d in place of %d", told, win);
    RC_MPI(MPI_Win_free_keyval(&keys[0]));
    RC_MPI(MPI_Win_free_keyval(&keys[1]));
    free(window.places);
}

/* Also chooses the binding for the case. */
static const char *needs_binding(const struct rc_case *c)
{
    f = c->row;
    if (!f->absence && c->second_row && is_section(c) && !f->has_sections())
        return "MPI_SUBARRAYS_SUPPORTED is false";
    return f->absence;
}

static bool applies(const struct rc_case *c)
{
    return (!c->call->one_element || c->second_row == buffers) && rc_is_legal(c);
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    rc_state(traits, "elements=%zu finish=%s", count_of(c),
             rc_sync_is_passive(c->sync) ? "flush" : "at_end");
    if (((const struct buffer *)c->second_row)->from_bottom)
        rc_state(traits, "origin_layout=bottom result_layout=bottom");
    if (is_section(c))
        rc_state(traits, "binding=mpi_f08 sections=yes");
}

#define BINDINGS RC_AXIS("binding", row, rc_bindings)

RC_TEST(c_fortran,
        {
            .name = "calls",
            .section = "19.1.1",
            .run = call_moves_the_data,
            .describe = describe,
            .axes = {BINDINGS, RC_FLAVOURS, RC_SYNCS,
                     RC_AXIS_SLICE("buffer", second_row, buffers, 2), RC_CALLS},
            .applies = applies,
            .precondition = needs_binding,
            .quick_native = {"binding buffer call"},
        },
        {
            .name = "sections",
            .section = "19.1.12",
            .run = call_moves_the_data,
            .describe = describe,
            .fixed.row = rc_bindings,
            .axes = {RC_FLAVOURS, RC_SYNCS,
                     RC_AXIS_SLICE("buffer", second_row, buffers + 2, RC_COUNT(buffers) - 2),
                     RC_BULK_CALLS},
            .applies = applies,
            .precondition = needs_binding,
            .quick_native = {"buffer call"},
        },
        {
            .name = "window",
            .section = "12.2.6",
            .run = window_is_described,
            .axes = {BINDINGS, RC_FLAVOURS},
            .precondition = needs_binding,
            .quick_native = {"binding flavour"},
        },
        {
            .name = "shared_with_c",
            .section = "19.3",
            .run = languages_share_a_window,
            .fixed.flavour = &rc_flavours[RC_ALLOCATE],
            .axes = {BINDINGS},
            .precondition = needs_binding,
            .quick_native = {"binding"},
        });
