/* A lock passes to a waiting rank only when the holder's long transfer is over. */
#include "support/test.h"

struct parameters {
    const struct owner *owner;
    const struct rc_sync *waiter;
};

enum { HOLDER, WAITER, THIRD };
enum { WORDS = 1 << 17, LAST = WORDS - 1 };

/* Whose memory is locked. */
static const struct owner {
    const char *name;
    int rank;
} owners[] = {{"waiter", WAITER}, {"holder", HOLDER}, {"third", THIRD}};

static struct rc_epoch epoch_at_owner(const struct rc_case *c, const struct rc_window *window,
                                      const struct rc_sync *sync)
{
    return (struct rc_epoch){window, sync, RC_PARAM(c, owner)->rank + c->size - c->rank, 1};
}

static struct rc_word call_on_last_word(const struct rc_epoch *epoch, int call, int32_t operand)
{
    const int owner = rc_epoch_target(epoch, 0);
    struct rc_word word = {.operand = operand};

    rc_word_call(&rc_calls[call], &word, epoch->window->win, owner,
                 rc_displacement(epoch->window, owner, RC_INTS(LAST)));
    RC_MPI(MPI_Win_flush(owner, epoch->window->win));
    return word;
}

/* The flushed get makes sure that the lock is held. The long call starts once the other rank has
 * had time to queue for the lock, and only the unlock completes it. */
static void hold(const struct rc_case *c, const struct rc_window *window, int32_t round,
                 int32_t *words)
{
    const struct rc_epoch epoch = epoch_at_owner(c, window, c->sync);
    const struct rc_operation operation = rc_plain_operation(
        window, rc_epoch_target(&epoch, 0), 0, WORDS, MPI_INT32_T, MPI_REPLACE, words, words);
    MPI_Request request = MPI_REQUEST_NULL;

    for (size_t i = 0; i < WORDS; i++)
        words[i] = round;
    rc_epoch_enter(&epoch);
    const int32_t before = call_on_last_word(&epoch, RC_GET, 0).fetched;
    rc_signal(c->comm, WAITER);
    rc_await_signal(c->comm, WAITER);
    rc_linger(c->comm);
    c->call->issue(&operation, &request);
    rc_epoch_leave(&epoch);
    RC_MPI(MPI_Wait(&request, MPI_STATUS_IGNORE));
    if (c->call->fetches)
        RC_CHECK("exclusion", words[LAST] == before,
                 "the end of a long get should be %" PRId32 ", found %" PRId32, before,
                 words[LAST]);
}

/* It goes straight for the word that a long call reaches last. */
static void wait_for_lock(const struct rc_case *c, const struct rc_window *window, int32_t round)
{
    const struct rc_epoch epoch = epoch_at_owner(c, window, RC_PARAM(c, waiter));

    rc_await_signal(c->comm, HOLDER);
    rc_signal(c->comm, HOLDER);
    rc_epoch_enter(&epoch);
    const struct rc_word word =
        call_on_last_word(&epoch, c->call->fetches ? RC_PUT : RC_GET, -round);
    rc_epoch_leave(&epoch);
    if (!c->call->fetches)
        RC_CHECK("exclusion", word.fetched == round,
                 "the next holder of the lock should find %" PRId32
                 " at the end of a long write, found %" PRId32,
                 round, word.fetched);
}

static void next_holder_comes_after_transfer(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_INTS(WORDS));
    int32_t *words = rc_buffer_new(RC_INTS(WORDS));

    for (int32_t round = 1; round <= rc_rounds(2, 20); round++) {
        if (c->rank == HOLDER)
            hold(c, &window, round, words);
        if (c->rank == WAITER)
            wait_for_lock(c, &window, round);
        RC_MPI(MPI_Barrier(c->comm));
    }
    rc_window_close(&window);
    rc_buffer_free(words, RC_INTS(WORDS), "origin buffer");
}

static bool locks_conflict(const struct rc_case *c)
{
    const bool moves_one_way = !c->call->fetches || c->call->effect == RC_READS;
    return moves_one_way && (c->sync->mode == RC_LOCK || RC_PARAM(c, waiter)->mode == RC_LOCK);
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    rc_state(traits, "op=replace elements=%d queued=yes target=%s", WORDS,
             RC_PARAM(c, owner)->rank == HOLDER ? "self" : "peer");
}

#define HANDOVER                                                                        \
    .section = "12.5.3", .run = next_holder_comes_after_transfer, .describe = describe, \
    .applies = locks_conflict, .native_only = true
#define AXES                                                                                  \
    RC_FLAVOURS, RC_PASSIVE_SYNCS, RC_PARAM_AXIS_SLICE("waiter", waiter, rc_syncs, RC_FENCE), \
        RC_BULK_CALLS

RC_TEST(c_lock_handover,
        {HANDOVER, .axes = {AXES, RC_PARAM_AXIS_SLICE("at", owner, owners, THIRD)}, .min_ranks = 2,
         .quick = {"flavour call:3"}},
        {HANDOVER, .name = "third_party", RC_FIXED_PARAM(owner, &owners[THIRD]),
         .axes = {RC_FLAVOURS, RC_PASSIVE_SYNCS,
                  RC_AXIS_SLICE("call", call, rc_calls, RC_GET_ACCUMULATE)},
         RC_FIXED_PARAM(waiter, rc_syncs), .min_ranks = 3, .quick = {"call"}});
