/* Active epochs wait for a rank that is late: no access reaches a target before it has opened its
 * epoch, and no target's epoch ends before that of each origin. Nor does a window end before then.
 */
#include "support/test.h"

struct parameters {
    const struct lateness *lateness;
};

enum { NOPRECEDE = MPI_MODE_NOPRECEDE, NOSUCCEED = MPI_MODE_NOSUCCEED };

static const struct rc_sync kinds[] = {
    {.name = "fence", .mode = RC_FENCE},
    {"fence_asserts", RC_FENCE, .opening_assert = NOPRECEDE, .closing_assert = NOSUCCEED},
    {"fence_nostore", RC_FENCE, .closing_assert = MPI_MODE_NOSTORE | MPI_MODE_NOPUT},
    {.name = "pscw", .mode = RC_PSCW},
    {"pscw_test", RC_PSCW, .polls = true},
};

static const struct lateness {
    const char *name;
} latenesses[] = {{"opening"}, {"calling"}};

static struct rc_word word_of(const struct rc_case *c, int round, int origin, int target)
{
    const int32_t value = (round * c->size + origin) * c->size + target + 1;
    return (struct rc_word){.old = value, .operand = -value};
}

/* Word i of a window belongs to its origin i. */
static void run_round(const struct rc_case *c, const struct rc_epoch *epoch, int round, bool late)
{
    struct rc_word *words = rc_alloc((size_t)epoch->count, sizeof *words);
    int32_t *own = (int32_t *)(void *)epoch->window->base;

    if (late && RC_PARAM(c, lateness) == &latenesses[0])
        rc_linger(c->comm);
    for (int i = 0; i < epoch->count; i++)
        own[i] = word_of(c, round, rc_epoch_origin(epoch, i), c->rank).old;
    rc_epoch_open(epoch);
    if (late && RC_PARAM(c, lateness) == &latenesses[1])
        rc_linger(c->comm);
    for (int i = 0; i < epoch->count; i++) {
        const int target = rc_epoch_target(epoch, i);
        words[i] = word_of(c, round, c->rank, target);
        rc_word_call(c->call, &words[i], epoch->window->win, target,
                     rc_displacement(epoch->window, target, (size_t)i * sizeof *own));
    }
    rc_epoch_close(epoch);
    for (int i = 0; i < epoch->count; i++) {
        const struct rc_word incoming = word_of(c, round, rc_epoch_origin(epoch, i), c->rank);
        RC_CHECK_EQUAL("target", own[i], rc_word_after(c->call, incoming));
        if (c->call->fetches)
            RC_CHECK_EQUAL("result", words[i].fetched, words[i].old);
    }
    free(words);
}

static void epochs_wait(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(2 * c->size));
    const struct rc_epoch epoch = rc_epoch_of(c, &window);

    run_round(c, &epoch, 0, c->rank == c->size - 1);
    run_round(c, &epoch, 1, c->rank == 0);
    rc_window_close(&window);
}

/* Rank 0 frees the window at once, and takes its memory back, while rank 1 has yet to lock it. */
static void free_waits(const struct rc_case *c)
{
    struct rc_word word = {.old = 11, .operand = 22};
    int32_t *own = NULL;
    MPI_Win win;

    RC_MPI(MPI_Alloc_mem(RC_SLOT_GRANULE, MPI_INFO_NULL, &own));
    *own = word.old;
    rc_require_window(
        c->comm, RC_MPI_TRY(MPI_Win_create(own, RC_SLOT_GRANULE, 1, MPI_INFO_NULL, c->comm, &win)),
        &win);
    if (c->rank == 1) {
        rc_linger(c->comm);
        RC_MPI(MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win));
        rc_word_call(c->call, &word, win, 0, 0);
        RC_MPI(MPI_Win_unlock(0, win));
        if (c->call->fetches)
            RC_CHECK_EQUAL("result", word.fetched, word.old);
    }
    RC_MPI(MPI_Win_free(&win));
    if (c->rank == 0)
        RC_CHECK_EQUAL("target", *own, rc_word_after(c->call, word));
    *own = 0;
    RC_MPI(MPI_Barrier(c->comm));
    RC_MPI(MPI_Free_mem(own));
}

#define CLAIM                                                        \
    .section = "12.5", .run = epochs_wait, .traits = RC_ON_WORD,     \
    .axes = {RC_FLAVOURS, RC_AXIS("kind", sync, kinds),              \
             RC_PARAM_AXIS("late", lateness, latenesses), RC_CALLS}, \
    .native_only = true

RC_TEST(c_late_ranks, {CLAIM, .min_ranks = 2, .quick = {"kind late call:2"}},
        {CLAIM, .name = "three_ranks", .fixed.target = &rc_targets[RC_ALL], .min_ranks = 3,
         .quick = {"kind late"}},
        {
            .name = "free",
            .section = "12.2.5",
            .run = free_waits,
            .precondition = rc_needs_unified_model,
            .traits = RC_ON_WORD " sync=lock_shared owner=first",
            .axes = {RC_AXIS_SLICE("call", call, rc_calls, RC_RPUT)},
            .min_ranks = 2,
        });
