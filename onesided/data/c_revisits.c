/* Once a call is complete, any other call to the same place sees its effect, and that of the
 * owner's stores. Nothing is served from what an earlier call saw. */
#include "support/test.h"

struct parameters {
    const struct rc_call *second;
    const struct pause *pause;
};

static void flush(struct rc_sequence *sequence)
{
    RC_MPI(MPI_Win_flush(rc_epoch_target(&sequence->epoch, 0), sequence->epoch.window->win));
    rc_sequence_check_pending(sequence);
}

static void flush_all(struct rc_sequence *sequence)
{
    RC_MPI(MPI_Win_flush_all(sequence->epoch.window->win));
    rc_sequence_check_pending(sequence);
}

/* No rank waits for another here, beyond what the mode itself demands. */
static void next_epoch(struct rc_sequence *sequence)
{
    rc_epoch_leave(&sequence->epoch);
    rc_sequence_check_pending(sequence);
    rc_epoch_enter(&sequence->epoch);
}

static void owner_stores(struct rc_sequence *sequence)
{
    rc_epoch_close(&sequence->epoch);
    rc_sequence_check_pending(sequence);
    rc_sequence_check_windows(sequence);
    rc_sequence_renew(sequence, (struct rc_step){.count = sequence->slot_bytes / sizeof(int32_t)});
    rc_sequence_publish(sequence);
    rc_epoch_open(&sequence->epoch);
}

static const struct pause {
    const char *name;
    void (*run)(struct rc_sequence *sequence);
    const char *finish;
} pauses[] = {{"flush", flush, "flush"},
              {"flush_all", flush_all, "flush_all"},
              {"epoch", next_epoch, "at_end"},
              {"store", owner_stores, "at_end"}};

static const struct rc_amount lengths[] = {{"single", 1}, {"few", 12}, {"long", 2100}};

/* Every call has the same local buffers. The last two overlap the others only in part. */
static void later_call_sees_earlier(const struct rc_case *c)
{
    const struct pause *pause = RC_PARAM(c, pause);
    struct rc_sequence sequence = rc_sequence_of(c, (c->amount->count + 1) * sizeof(int32_t));

    rc_epoch_open(&sequence.epoch);
    for (size_t i = 0; i < 5; i++) {
        rc_sequence_issue(&sequence, (struct rc_step){i % 2 ? RC_PARAM(c, second) : c->call,
                                                      .at = i == 3 ? sizeof(int32_t) : 0,
                                                      .count = c->amount->count});
        pause->run(&sequence);
    }
    rc_epoch_close(&sequence.epoch);
    rc_sequence_close(&sequence);
}

static bool is_legal(const struct rc_case *c)
{
    const struct rc_call *second = RC_PARAM(c, second);
    const struct pause *pause = RC_PARAM(c, pause);

    return rc_sync_is_passive(c->sync) || (!c->call->has_request && !second->has_request &&
                                           pause->run != flush && pause->run != flush_all);
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    const char *finish = RC_PARAM(c, pause)->finish;

    rc_state(traits, "finish=%s + call=%s finish=%s", finish, RC_PARAM(c, second)->name, finish);
}

RC_TEST(c_revisits,
        {
            .section = "12.7",
            .run = later_call_sees_earlier,
            .describe = describe,
            .axes = {RC_FLAVOURS, RC_SYNCS, RC_AXIS_SLICE("target", target, rc_targets, RC_ALL),
                     RC_AXIS_SLICE("first", call, rc_calls, RC_PUT_C),
                     RC_PARAM_AXIS_SLICE("second", second, rc_calls, RC_PUT_C),
                     RC_PARAM_AXIS("between", pause, pauses), RC_AXIS("length", amount, lengths)},
            .applies = is_legal,
            .quick = {"first:4 second:4"},
            .covered = {"first second between", "first:4 second:4 sync between"},
        });
