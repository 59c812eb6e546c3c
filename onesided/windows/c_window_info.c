/* Hints that are true change no result, and a window reports none that it was not given.
 * c_window_hints has the promises that a hint leaves standing. */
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

    rc_window_set_hints(&window, RC_PARAM(c, hint)->text);
    rc_transfer_check(&transfer, &window);
    rc_window_close(&window);
}

/* A library may leave a key out, but a value that it reports must be one of these. */
static void check_reported(const struct rc_window *window, const char *key, const char *value,
                           const char *alternative)
{
    const struct rc_hint_value found = rc_window_reported(window, key);

    RC_CHECK("hint", !*found.text || !strcmp(found.text, value) || !strcmp(found.text, alternative),
             "%s should be \"%s\", found \"%s\"", key, value, found.text);
}

static void reported_hints_are_true(const struct rc_case *c)
{
    struct rc_window plain = rc_window_zeroed(c, RC_CELLS(1));
    struct rc_window hinted = rc_window_open(
        &(struct rc_window_spec){c->flavour, c->comm, RC_CELLS(1), .hints = hints[0].text});

    check_reported(&plain, "no_locks", "false", "false");
    check_reported(&plain, "accumulate_ops", "same_op_no_op", "same_op_no_op");
    check_reported(&plain, "same_size", "false", "false");
    check_reported(&hinted, "no_locks", "true", "false");
    rc_window_close(&hinted);
    rc_window_close(&plain);
}

static void other_hints_stay(const struct rc_case *c)
{
    struct rc_window window = rc_window_open(&(struct rc_window_spec){
        c->flavour, c->comm, RC_CELLS(2), .hints = "no_locks=true accumulate_ordering=none"});
    const struct rc_hint_value no_locks = rc_window_reported(&window, "no_locks");
    const struct rc_hint_value ordering = rc_window_reported(&window, "accumulate_ordering");

    rc_window_set_hints(&window, "accumulate_ops=same_op");
    RC_CHECK_TEXT("hint", rc_window_reported(&window, "no_locks").text, no_locks.text);
    RC_CHECK_TEXT("hint", rc_window_reported(&window, "accumulate_ordering").text, ordering.text);
    rc_window_close(&window);
}

static void defaults_are_reported(const struct rc_case *c)
{
    static const char *const keys[] = {"no_locks", "accumulate_ordering", "accumulate_ops",
                                       "same_size", "same_disp_unit"};
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(2));

    for (size_t i = 0; i < RC_COUNT(keys); i++)
        RC_CHECK("hint", *rc_window_reported(&window, keys[i]).text,
                 "MPI_Win_get_info leaves out %s, which has a default", keys[i]);
    rc_window_close(&window);
}

#define ALIGNMENT_KEY "mpi_minimum_memory_alignment"
enum { ALIGNMENT = 4096 };

static struct rc_window open_aligned(const struct rc_case *c)
{
    return rc_window_hinted(c, RC_CELLS(6), ALIGNMENT_KEY "=4096");
}

/* A library may have the hint before it claims MPI 4, so it is asked for two aligned blocks. */
static const char *needs_alignment_hint(const struct rc_case *c)
{
    MPI_Info info = rc_info_from(ALIGNMENT_KEY "=4096");
    void *blocks[2];
    bool aligned = true;

    (void)c;
    for (size_t i = 0; i < RC_COUNT(blocks); i++) {
        RC_MPI(MPI_Alloc_mem(RC_CELLS(6), info, &blocks[i]));
        aligned = aligned && (uintptr_t)blocks[i] % ALIGNMENT == 0;
    }
    for (size_t i = 0; i < RC_COUNT(blocks); i++)
        RC_MPI(MPI_Free_mem(blocks[i]));
    RC_MPI(MPI_Info_free(&info));
    return aligned || MPI_VERSION >= 4 ? NULL : "the library lacks the hint " ALIGNMENT_KEY;
}

/* The later segments of a shared window follow the first directly. */
static void check_alignment(const struct rc_case *c, const struct rc_window *window)
{
    if (c->rank == 0 || c->flavour != &rc_flavours[RC_SHARED])
        RC_CHECK_EQUAL("alignment", (uintptr_t)window->base % ALIGNMENT, 0);
}

static void alignment_is_honoured(const struct rc_case *c)
{
    struct rc_window window = open_aligned(c);

    check_alignment(c, &window);
    rc_window_close(&window);
}

/* Of the hints that a library knows, MPI_Win_get_info gives only those that it has not ignored. */
static void reported_alignment_holds(const struct rc_case *c)
{
    struct rc_window window = open_aligned(c);

    if (strtol(rc_window_reported(&window, ALIGNMENT_KEY).text, NULL, 10) == ALIGNMENT)
        check_alignment(c, &window);
    else
        rc_skip_after_all("the window does not report the hint " ALIGNMENT_KEY);
    rc_window_close(&window);
}

static bool mpi_allocates(const struct rc_case *c)
{
    return !rc_takes_memory(c->flavour);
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
            .precondition = needs_alignment_hint,
            .advisory = true,
        },
        {
            .name = "reported_alignment",
            .section = "12.2.7",
            .run = reported_alignment_holds,
            .traits = "hint=alignment",
            .axes = {RC_FLAVOURS},
            .applies = mpi_allocates,
            .precondition = needs_alignment_hint,
            .native_only = true,
        },
        {
            /* Only the hints that a library supports must be there, and it need not say which. */
            .name = "defaults",
            .section = "12.2.7",
            .run = defaults_are_reported,
            .axes = {RC_FLAVOURS},
            .advisory = true,
            .native_only = true,
        });
