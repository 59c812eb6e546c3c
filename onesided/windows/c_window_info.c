/* Hints that are true change no result, and a window reports none that it was not given.
 * c_window_hints has the promises that a hint leaves standing. */
#include "support/runtime/deprecated.h"
#include "support/test.h"

struct parameters {
    const struct hint *hint;
};

static const struct hint {
    const char *name;
    const char *text;
} hints[] = {
    {"no_locks", "no_locks=true"},
    {"same_size", "same_size=true same_disp_unit=true"},
    {"no_ordering", "accumulate_ordering=none"},
    {"some_ordering", "accumulate_ordering=rar,waw"},
    {"same_op", "accumulate_ops=same_op"},
    {"noncontig", "alloc_shared_noncontig=true"},
    {"granularity", "mpi_accumulate_granularity=16"},
    {"unknown", "rmacheck_no_such_hint=1"},
};

static void hint_changes_no_result(const struct rc_case *c)
{
    const struct hint *hint = RC_PARAM(c, hint);
    struct rc_transfer transfer = rc_transfer_of(c);

    transfer.sync = hint == hints ? &rc_syncs[RC_FENCE] : c->sync;
    transfer.singles = 2;
    rc_transfer_check_new(&transfer,
                          (struct rc_window_spec){c->flavour, c->comm, .hints = hint->text});
}

static bool hint_is_true(const struct rc_case *c)
{
    return RC_PARAM(c, hint) != hints || !c->call->has_request;
}

static void hint_set_later_changes_no_result(const struct rc_case *c)
{
    struct rc_transfer transfer = rc_transfer_of(c);
    struct rc_window window = rc_window_zeroed(c, rc_transfer_bytes(&transfer, c->size));
    MPI_Info info = rc_info_from(RC_PARAM(c, hint)->text);

    RC_MPI(MPI_Win_set_info(window.win, info));
    RC_MPI(MPI_Info_free(&info));
    rc_transfer_check(&transfer, &window);
    rc_window_close(&window);
}

/* Returns "" for a key that the library leaves out. */
static const char *reported(MPI_Win win, const char *key, char value[MPI_MAX_INFO_VAL + 1])
{
    MPI_Info info = MPI_INFO_NULL;
    int present = 0;

    RC_MPI(MPI_Win_get_info(win, &info));
    RC_MPI(rc_info_value(info, key, MPI_MAX_INFO_VAL + 1, value, &present));
    /* The object is the caller's own, so this must not reach the window. */
    RC_MPI(MPI_Info_set(info, key, "changed"));
    RC_MPI(MPI_Info_free(&info));
    return present ? value : "";
}

/* A library may leave a key out, but a value that it reports must be one of these. */
static void check_reported(MPI_Win win, const char *key, const char *value, const char *alternative)
{
    char room[MPI_MAX_INFO_VAL + 1];
    const char *found = reported(win, key, room);

    RC_CHECK("hint", !*found || !strcmp(found, value) || !strcmp(found, alternative),
             "%s should be \"%s\", found \"%s\"", key, value, found);
}

static void reported_hints_are_true(const struct rc_case *c)
{
    struct rc_window plain = rc_window_zeroed(c, RC_CELLS(1));
    struct rc_window hinted = rc_window_open(
        &(struct rc_window_spec){c->flavour, c->comm, RC_CELLS(1), .hints = hints[0].text});

    check_reported(plain.win, "no_locks", "false", "false");
    check_reported(plain.win, "accumulate_ops", "same_op_no_op", "same_op_no_op");
    check_reported(plain.win, "same_size", "false", "false");
    check_reported(hinted.win, "no_locks", "true", "false");
    rc_window_close(&hinted);
    rc_window_close(&plain);
}

static void other_hints_stay(const struct rc_case *c)
{
    struct rc_window window = rc_window_open(&(struct rc_window_spec){
        c->flavour, c->comm, RC_CELLS(2), .hints = "no_locks=true accumulate_ordering=none"});
    MPI_Info info = rc_info_from("accumulate_ops=same_op");
    char rooms[3][MPI_MAX_INFO_VAL + 1];
    const char *no_locks = reported(window.win, "no_locks", rooms[0]);
    const char *ordering = reported(window.win, "accumulate_ordering", rooms[1]);

    RC_MPI(MPI_Win_set_info(window.win, info));
    RC_CHECK_TEXT("hint", reported(window.win, "no_locks", rooms[2]), no_locks);
    RC_CHECK_TEXT("hint", reported(window.win, "accumulate_ordering", rooms[2]), ordering);
    RC_MPI(MPI_Info_free(&info));
    rc_window_close(&window);
}

static void alignment_is_honoured(const struct rc_case *c)
{
    struct rc_window window = rc_window_open(&(struct rc_window_spec){
        c->flavour, c->comm, RC_CELLS(3), .hints = "mpi_minimum_memory_alignment=4096"});

    RC_CHECK_EQUAL("alignment", (uintptr_t)window.base % 4096, 0);
    rc_window_close(&window);
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    rc_state(traits, "elements=1 elements=58%s", RC_PARAM(c, hint) == hints ? " sync=fence" : "");
}

RC_TEST(c_window_info,
        {
            .section = "12.2.1",
            .run = hint_changes_no_result,
            .describe = describe,
            .axes = {RC_FLAVOURS, RC_PARAM_AXIS("hint", hint, hints), RC_CALLS},
            .applies = hint_is_true,
            .quick = {"flavour hint"},
            .quick_native = {"hint call"},
        },
        {
            .name = "set_later",
            .section = "12.2.7",
            .run = hint_set_later_changes_no_result,
            .traits = "hinted=later",
            .fixed = {.call = &rc_calls[RC_GET_ACCUMULATE], .sync = &rc_syncs[RC_FENCE]},
            .axes = {RC_FLAVOURS, RC_PARAM_AXIS("hint", hint, hints)},
            .quick = {"flavour", "hint"},
        },
        {
            .name = "reported",
            .section = "12.2.7",
            .run = reported_hints_are_true,
            .axes = {RC_FLAVOURS},
        },
        {
            .name = "updated",
            .section = "12.2.7",
            .run = other_hints_stay,
            .axes = {RC_FLAVOURS},
        },
        {
            /* The alignment is only a hint, which a library may ignore. */
            .name = "alignment",
            .section = "12.2.2",
            .run = alignment_is_honoured,
            .fixed.flavour = &rc_flavours[RC_ALLOCATE],
            .precondition = rc_needs_mpi_4,
            .advisory = true,
        });
