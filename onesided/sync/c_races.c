/* Races that other tests meet only by chance. Each case sets up the traffic that makes one likely.
 * Ranks work in pairs, and an odd one out only takes part in the collective calls. */
#include "support/test.h"

#include <sched.h>

struct parameters {
    const struct ending *ending;
};

/* FLOOD cells are more than a transport's queues hold. */
enum { FLOOD = 1 << 18, LAST = FLOOD - 1, REUSED = -1 };
enum { SYNCHRONOUS_TAG = 31 };

static bool has_partner(const struct rc_case *c)
{
    return (c->rank ^ 1) < c->size;
}

static MPI_Group partner_group(const struct rc_case *c)
{
    const int partner = c->rank ^ 1;
    MPI_Group everyone;
    MPI_Group group;

    RC_MPI(MPI_Comm_group(c->comm, &everyone));
    RC_MPI(MPI_Group_incl(everyone, has_partner(c), &partner, &group));
    RC_MPI(MPI_Group_free(&everyone));
    return group;
}

/* Without a flush, the end of the epoch completes the put. */
static const struct ending {
    const char *name;
    enum rc_mode mode;
    int (*flush)(MPI_Win win);
} endings[] = {
    {"unlock_all", RC_LOCK_ALL, NULL},
    {"flush_all", RC_LOCK_ALL, MPI_Win_flush_all},
    {"flush_local_all", RC_LOCK_ALL, MPI_Win_flush_local_all},
    {"fence", RC_FENCE, NULL},
    {"unlock", RC_LOCK_SHARED, NULL},
    {"complete", RC_PSCW, NULL},
};

/* Makes the library handle incoming one-sided traffic. Some do that only in one of a hundred MPI
 * calls, so this makes several hundred. */
static void take_in_requests(MPI_Comm comm)
{
    int arrived = 0;

    for (int i = 0; i < 300; i++)
        RC_MPI(MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &arrived, MPI_STATUS_IGNORE));
}

/* The odd rank puts while it is still answering its partner's long get, so the put has to
 * queue. Once it is complete, its buffer is free all the same. */
static void queued_put_completes(const struct rc_case *c)
{
    const struct ending *ending = RC_PARAM(c, ending);
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(2 * FLOOD));
    const struct rc_epoch epoch = {&window, &rc_syncs[ending->mode], .count = c->size};
    const bool gets = has_partner(c) && c->rank % 2 == 0;
    const bool puts = c->rank % 2 == 1;
    const int partner = c->rank ^ 1;
    int64_t *data = rc_buffer_new(RC_CELLS(FLOOD));

    for (int round = 1; round <= rc_rounds(10, 100); round++) {
        rc_epoch_open(&epoch);
        if (gets) {
            RC_MPI(MPI_Get(data, FLOOD, MPI_INT64_T, partner, rc_cell(&window, partner, FLOOD),
                           FLOOD, MPI_INT64_T, window.win));
            rc_signal(c->comm, partner);
            rc_stay_outside_mpi();
        } else if (puts) {
            rc_await_signal(c->comm, partner);
            take_in_requests(c->comm);
            data[LAST] = round;
            RC_MPI(MPI_Put(data, FLOOD, MPI_INT64_T, partner, rc_cell(&window, partner, 0), FLOOD,
                           MPI_INT64_T, window.win));
            if (ending->flush) {
                RC_MPI(ending->flush(window.win));
                data[LAST] = REUSED;
            }
        }
        rc_epoch_close(&epoch);
        data[LAST] = REUSED;
        RC_CHECK_EQUAL("target", rc_cell_own(&window, epoch.sync, LAST), gets ? round : 0);
    }
    rc_window_close(&window);
    rc_buffer_free(data, RC_CELLS(FLOOD), "origin buffer");
}

static void describe_queued_put(const struct rc_case *c, struct rc_traits *traits)
{
    const struct ending *ending = RC_PARAM(c, ending);

    rc_state(traits, "call=put type=int64 elements=%d queued=yes sync=%s finish=%s", FLOOD,
             rc_syncs[ending->mode].name, ending->flush ? ending->name : "at_end");
}

/* The put completes locally at once, while the get still waits for its target. The local flush must
 * wait for both. */
static void local_flush_awaits_get(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(2));
    const struct rc_epoch epoch = {&window, &rc_syncs[RC_LOCK_ALL], .count = c->size};
    const int partner = c->rank ^ 1;

    for (int64_t round = 1; round <= rc_rounds(10, 100); round++) {
        int64_t fetched = 0;
        rc_window_store(&window, epoch.sync, 0, &round, sizeof round);
        rc_epoch_open(&epoch);
        if (c->rank % 2 == 1) {
            RC_MPI(MPI_Get(&fetched, 1, MPI_INT64_T, partner, rc_cell(&window, partner, 0), 1,
                           MPI_INT64_T, window.win));
            RC_MPI(MPI_Put(&round, 1, MPI_INT64_T, partner, rc_cell(&window, partner, 1), 1,
                           MPI_INT64_T, window.win));
            RC_MPI(MPI_Win_flush_local(partner, window.win));
            RC_CHECK_EQUAL("result", fetched, round);
        } else {
            rc_stay_outside_mpi();
        }
        rc_epoch_close(&epoch);
    }
    rc_window_close(&window);
}

/* The partner's post arrives before this rank starts an epoch on an empty group. The library must
 * keep that post for the next start, which names the partner. */
static void early_post_is_kept(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(1));
    const int partner = c->rank ^ 1;
    const int64_t value = 100 + c->rank;
    MPI_Group group = partner_group(c);

    RC_MPI(MPI_Win_post(group, 0, window.win));
    RC_MPI(MPI_Barrier(c->comm));
    take_in_requests(c->comm);
    RC_MPI(MPI_Win_start(MPI_GROUP_EMPTY, 0, window.win));
    RC_MPI(MPI_Win_complete(window.win));
    RC_MPI(MPI_Win_start(group, 0, window.win));
    if (has_partner(c))
        RC_MPI(MPI_Put(&value, 1, MPI_INT64_T, partner, rc_cell(&window, partner, 0), 1,
                       MPI_INT64_T, window.win));
    RC_MPI(MPI_Win_complete(window.win));
    RC_MPI(MPI_Win_wait(window.win));
    RC_CHECK_EQUAL("target", rc_cell_own(&window, &rc_syncs[RC_PSCW], 0),
                   has_partner(c) ? 100 + partner : 0);
    if (group != MPI_GROUP_EMPTY)
        RC_MPI(MPI_Group_free(&group));
    rc_window_close(&window);
}

static void poll_with_a_receive_pending(const struct rc_window *window, MPI_Group group, int origin)
{
    MPI_Request receive;

    RC_MPI(MPI_Irecv(NULL, 0, MPI_BYTE, origin, SYNCHRONOUS_TAG, window->comm, &receive));
    RC_MPI(MPI_Win_post(group, 0, window->win));
    rc_signal(window->comm, origin);
    for (int done = 0; !done; sched_yield())
        RC_MPI_POLL(MPI_Win_test(window->win, &done));
    RC_MPI(MPI_Wait(&receive, MPI_STATUS_IGNORE));
}

static void send_and_then_put(const struct rc_window *window, MPI_Group group, int target)
{
    const int64_t value = 100 + target;

    rc_await_signal(window->comm, target);
    rc_stay_outside_mpi();
    RC_MPI(MPI_Ssend(NULL, 0, MPI_BYTE, target, SYNCHRONOUS_TAG, window->comm));
    RC_MPI(MPI_Win_start(group, 0, window->win));
    RC_MPI(MPI_Put(&value, 1, MPI_INT64_T, target, rc_cell(window, target, 0), 1, MPI_INT64_T,
                   window->win));
    RC_MPI(MPI_Win_complete(window->win));
}

/* The message arrives when its receiver calls nothing but MPI_Win_test, and the epoch cannot end
 * until it has been answered. */
static void polling_answers_a_message(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(2));
    const bool polls = has_partner(c) && c->rank % 2 == 0;

    if (has_partner(c)) {
        MPI_Group group = partner_group(c);
        (polls ? poll_with_a_receive_pending : send_and_then_put)(&window, group, c->rank ^ 1);
        RC_MPI(MPI_Group_free(&group));
    }
    RC_CHECK_EQUAL("target", rc_cell_own(&window, &rc_syncs[RC_PSCW], 0),
                   polls ? 100 + c->rank : 0);
    rc_window_close(&window);
}

RC_TEST(c_races,
        {
            .name = "queued_put",
            .section = "12.3",
            .run = queued_put_completes,
            .describe = describe_queued_put,
            .axes = {RC_PARAM_AXIS("ending", ending, endings)},
            .min_ranks = 2,
            .native_only = true,
        },
        {
            .name = "put_after_get",
            .section = "12.5.4",
            .run = local_flush_awaits_get,
            .traits = "call=get sync=lock_all finish=later finish=flush_local" RC_ON_CELL
                      " + call=put sync=lock_all finish=flush_local" RC_ON_CELL,
            .min_ranks = 2,
            .native_only = true,
        },
        {
            .name = "early_post",
            .section = "12.5.2",
            .run = early_post_is_kept,
            .traits = "group=empty post=early sync=pscw call=put" RC_ON_CELL,
            .min_ranks = 2,
            .native_only = true,
        },
        {
            .name = "late_message",
            .section = "2.9",
            .run = polling_answers_a_message,
            .traits = "polls=yes sync=pscw call=put" RC_ON_CELL " + traffic=ssend",
            .fixed.flavour = &rc_flavours[RC_SHARED],
            .min_ranks = 2,
            .native_only = true,
        });
