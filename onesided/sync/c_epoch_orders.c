/* Any kind of epoch can follow any other at once, with or without calls in it, and neither its mode
 * nor its asserts outlast it. */
#include "support/test.h"

struct parameters {
    const struct rc_sync *to;
    const struct pattern *pattern;
};

/* Every closing fence says that no fence epoch follows, since another mode may. */
static const struct rc_sync kinds[] = {
    {.name = "lock", .mode = RC_LOCK},
    {.name = "lock_shared", .mode = RC_LOCK_SHARED},
    {.name = "lock_all", .mode = RC_LOCK_ALL},
    {"fence", RC_FENCE, .closing_assert = MPI_MODE_NOSUCCEED},
    {.name = "pscw", .mode = RC_PSCW},
    {"pscw_test", RC_PSCW, .polls = true},
    {"fence_noprecede", RC_FENCE, .opening_assert = MPI_MODE_NOPRECEDE,
     .closing_assert = MPI_MODE_NOSUCCEED},
    {"lock_nocheck", RC_LOCK, .opening_assert = MPI_MODE_NOCHECK},
    {"lock_all_nocheck", RC_LOCK_ALL, .opening_assert = MPI_MODE_NOCHECK},
    {"pscw_nocheck", RC_PSCW, .opening_assert = MPI_MODE_NOCHECK},
};

/* A letter for each epoch: a and b are the two kinds. A capital has calls from every rank, a small
 * letter has none, and + has them from rank 0 alone, in the first kind. */
static const struct pattern {
    const char *name;
    const char *epochs;
} patterns[] = {{"busy", "ABABBA"},
                {"first_empty", "aBaaB"},
                {"second_empty", "AbAbbA"},
                {"one_origin", "+B++B"}};

static void run_epoch(const struct rc_case *c, struct rc_sequence *sequence, char letter,
                      size_t round)
{
    sequence->epoch.sync = letter == 'b' || letter == 'B' ? RC_PARAM(c, to) : c->sync;
    rc_epoch_open(&sequence->epoch);
    if (letter == 'A' || letter == 'B' || (letter == '+' && c->rank == 0))
        rc_sequence_issue(sequence, (struct rc_step){c->call, .at = 8 * round, .count = 3});
    rc_epoch_close(&sequence->epoch);
    rc_sequence_check_pending(sequence);
    /* To check its window after a passive epoch, the owner would take a lock. That would put a
     * third epoch between the two under test, so the check is left for later. */
    if (!rc_sync_is_passive(sequence->epoch.sync))
        rc_sequence_check_windows(sequence);
}

static void epochs_leave_no_trace(const struct rc_case *c)
{
    const char *epochs = RC_PARAM(c, pattern)->epochs;
    struct rc_window window = rc_window_zeroed(c, RC_SLOT_GRANULE);
    struct rc_sequence sequence =
        rc_sequence_open(rc_epoch_of(c, &window), RC_SLOT_GRANULE, c->seed);

    RC_MPI(MPI_Barrier(c->comm));
    for (size_t i = 0; epochs[i]; i++)
        run_epoch(c, &sequence, epochs[i], i);
    rc_sequence_close(&sequence);
    rc_window_close(&window);
}

static bool is_legal(const struct rc_case *c)
{
    return !c->call->has_request ||
           (rc_sync_is_passive(c->sync) && rc_sync_is_passive(RC_PARAM(c, to)));
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    const struct rc_sync *second = RC_PARAM(c, to);

    rc_state(traits, "elements=3 after=%s + elements=3 sync=%s after=%s%s",
             rc_syncs[second->mode].name, rc_syncs[second->mode].name, rc_syncs[c->sync->mode].name,
             second->opening_assert == MPI_MODE_NOCHECK ? " assert=nocheck" : "");
}

RC_TEST(c_epoch_orders,
        {
            .section = "12.5",
            .run = epochs_leave_no_trace,
            .describe = describe,
            .axes = {RC_FLAVOURS, RC_AXIS("from", sync, kinds), RC_PARAM_AXIS("to", to, kinds),
                     RC_PARAM_AXIS("pattern", pattern, patterns), RC_CALLS},
            .applies = is_legal,
            .quick = {"from:5 pattern:2"},
            .quick_native = {"from to"},
            .covered = {"from:5 to:5 pattern", "from:5 to:5 call:3", "from:5 pattern call:4"},
        });
