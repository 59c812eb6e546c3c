/* Epochs on two windows are independent: they can be of any modes, overlap in any way, and take
 * calls in turn. Completing one window neither completes nor forgets the calls of the other. */
#include "support/test.h"

struct parameters {
    const struct rc_flavour *other_flavour;
    const struct rc_sync *second;
    const struct ending *ending;
};

enum { WINDOWS = 2, CALLS = 6 };

/* The window that is finished first, and whether that is by a flush. */
static const struct ending {
    const char *name;
    int first;
    bool flushes;
} endings[] = {{"nested", 1, false},
               {"crossed", 0, false},
               {"flush_older", 0, true},
               {"flush_newer", 1, true}};

static void issue(const struct rc_case *c, struct rc_sequence *sequence, size_t i)
{
    rc_sequence_issue(sequence, (struct rc_step){c->call, .at = 8 * i, .count = 2});
}

static void finish(struct rc_sequence *sequence, bool flushes)
{
    if (flushes) {
        RC_MPI(MPI_Win_flush(rc_epoch_target(&sequence->epoch, 0), sequence->epoch.window->win));
        rc_sequence_check_pending(sequence);
        rc_sequence_check_flushed(sequence, 0);
    }
    rc_epoch_close(&sequence->epoch);
    rc_sequence_close(sequence);
}

/* The calls on both windows have the same target and displacements. */
static void windows_keep_their_epochs(const struct rc_case *c)
{
    const struct ending *ending = RC_PARAM(c, ending);
    struct rc_window windows[WINDOWS];
    struct rc_sequence sequences[WINDOWS];
    struct rc_case each = *c;

    for (int w = 0; w < WINDOWS; w++) {
        each.sync = w ? RC_PARAM(c, second) : c->sync;
        each.flavour = w ? RC_PARAM(c, other_flavour) : c->flavour;
        windows[w] = rc_window_zeroed(&each, RC_SLOT_GRANULE);
        sequences[w] = rc_sequence_open(rc_epoch_of(&each, &windows[w]), RC_SLOT_GRANULE,
                                        rc_mix(c->seed, (uint64_t)w));
    }
    for (int w = 0; w < WINDOWS; w++)
        rc_epoch_open(&sequences[w].epoch);
    for (size_t i = 0; i < CALLS; i++)
        for (int w = 0; w < WINDOWS; w++)
            issue(c, &sequences[w], i);
    finish(&sequences[ending->first], ending->flushes);
    rc_window_close(&windows[ending->first]);
    if (!ending->flushes)
        issue(c, &sequences[!ending->first], CALLS);
    finish(&sequences[!ending->first], ending->flushes);
    rc_window_close(&windows[!ending->first]);
}

static bool is_legal(const struct rc_case *c)
{
    const bool flushes = RC_PARAM(c, ending)->flushes;

    return (rc_sync_is_passive(c->sync) && rc_sync_is_passive(RC_PARAM(c, second))) ||
           (!c->call->has_request && !flushes);
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    const char *finish = RC_PARAM(c, ending)->flushes ? "flush" : "at_end";

    rc_state(traits, "elements=2 windows=2 finish=%s +", finish);
    rc_state(traits, "elements=2 windows=2 finish=%s sync=%s flavour=%s", finish,
             RC_PARAM(c, second)->name, RC_PARAM(c, other_flavour)->name);
}

RC_TEST(c_interleaved_windows,
        {
            .section = "12.5",
            .run = windows_keep_their_epochs,
            .describe = describe,
            .axes = {RC_FLAVOURS,
                     RC_PARAM_AXIS_SLICE("other_flavour", other_flavour, rc_flavours, RC_SHARED),
                     RC_AXIS("first", sync, rc_syncs), RC_PARAM_AXIS("second", second, rc_syncs),
                     RC_PARAM_AXIS("ending", ending, endings), RC_CALLS},
            .applies = is_legal,
            .quick = {"first", "ending"},
            .covered = {"first second ending", "first second call:3"},
        });
