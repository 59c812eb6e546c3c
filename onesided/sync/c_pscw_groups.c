/* The groups of post and start can change from epoch to epoch, and a start is matched only by the
 * posts of its own group. */
#include "support/test.h"

struct parameters {
    const struct graph *graph;
    const struct numbering *numbering;
};

enum { ROUNDS = 6 };

/* Whether `origin` accesses the rank that is `distance` places after it. */
static bool rotating(const struct rc_case *c, int round, int origin, int distance)
{
    (void)origin;
    return distance == round % c->size;
}

static bool growing(const struct rc_case *c, int round, int origin, int distance)
{
    (void)origin;
    return c->size - 1 - distance <= round % c->size;
}

static bool one_target(const struct rc_case *c, int round, int origin, int distance)
{
    return distance > 0 && (origin + distance) % c->size == round % c->size;
}

static bool in_pairs(const struct rc_case *c, int round, int origin, int distance)
{
    return (2 * origin + distance) % c->size == round % c->size;
}

/* Half of the ranks, or about three of many: else the calls would grow with the square of the job.
 */
static bool irregular(const struct rc_case *c, int round, int origin, int distance)
{
    const uint64_t one_in = c->size < 9 ? 2 : (uint64_t)c->size / 3;
    const uint64_t pair = (uint64_t)origin << 32 | (uint64_t)distance;

    return rc_mix(rc_mix(c->seed, (uint64_t)round), pair) % one_in == 1;
}

static const struct graph {
    const char *name;
    bool (*accesses)(const struct rc_case *c, int round, int origin, int distance);
} graphs[] = {{"rotating", rotating},
              {"growing", growing},
              {"one_target", one_target},
              {"pairs", in_pairs},
              {"irregular", irregular}};

/* Groups name processes, so their ranks in the window need not be those in MPI_COMM_WORLD. */
static const struct numbering {
    const char *name;
    int shift;
} numberings[] = {{"same", 0}, {"rotated", 1}};

enum side { POST, START };

/* Posts or starts, unless the group is empty; returns whether it did. */
static bool open_to(enum side side, const struct rc_window *window, int count, const int *ranks)
{
    MPI_Group everyone;
    MPI_Group group;

    if (count == 0)
        return false;
    RC_MPI(MPI_Win_get_group(window->win, &everyone));
    RC_MPI(MPI_Group_incl(everyone, count, ranks, &group));
    if (side == POST)
        RC_MPI(MPI_Win_post(group, 0, window->win));
    else
        RC_MPI(MPI_Win_start(group, 0, window->win));
    RC_MPI(MPI_Group_free(&group));
    RC_MPI(MPI_Group_free(&everyone));
    return true;
}

static void run_round(const struct rc_case *c, struct rc_sequence *sequence, int round)
{
    const struct graph *graph = RC_PARAM(c, graph);
    const struct rc_window *window = sequence->epoch.window;
    int *ranks = rc_alloc((size_t)c->size, sizeof *ranks);
    int count = 0;

    for (int i = 0; i < c->size; i++)
        if (graph->accesses(c, round, rc_epoch_origin(&sequence->epoch, i), i))
            ranks[count++] = rc_epoch_origin(&sequence->epoch, i);
    const bool posted = open_to(POST, window, count, ranks);
    count = 0;
    for (int i = 0; i < c->size; i++)
        if (graph->accesses(c, round, window->rank, i))
            ranks[count++] = rc_epoch_target(&sequence->epoch, i);
    if (open_to(START, window, count, ranks)) {
        for (int i = 0; i < c->size; i++)
            if (graph->accesses(c, round, window->rank, i))
                rc_sequence_mix(sequence, i, (uint64_t)round);
        RC_MPI(MPI_Win_complete(window->win));
    }
    rc_sequence_check_pending(sequence);
    if (posted)
        RC_MPI(MPI_Win_wait(window->win));
    free(ranks);
}

/* The check of the windows also keeps the ranks in step, so that no post comes early. */
static void groups_can_change(const struct rc_case *c)
{
    const int key = (c->rank + RC_PARAM(c, numbering)->shift) % c->size;
    struct rc_case renumbered = *c;

    RC_MPI(MPI_Comm_split(c->comm, 0, key, &renumbered.comm));
    struct rc_window window =
        rc_window_zeroed(&renumbered, rc_sequence_bytes(RC_MIX_BYTES, c->size));
    struct rc_sequence sequence = rc_sequence_open(rc_epoch_of(c, &window), RC_MIX_BYTES, c->seed);

    for (int round = 0; round < ROUNDS; round++) {
        run_round(c, &sequence, round);
        rc_sequence_check_windows(&sequence);
    }
    rc_sequence_close(&sequence);
    rc_window_close(&window);
    RC_MPI(MPI_Comm_free(&renumbered.comm));
}

/* Rank `early` posts long before rank 1 does. Rank 0 starts on rank 1 first, and must not take the
 * early post for rank 1's. Rank 1 stores its word only just before it posts, so an access that
 * comes too soon shows. */
static void early_post_opens_nothing_else(const struct rc_case *c, int early)
{
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(2));
    struct rc_word word = {.old = 11, .operand = 22};
    int32_t *own = (int32_t *)(void *)window.base;

    if (c->rank == early) {
        *own = word.old;
        open_to(POST, &window, 1, &(const int){0});
    }
    RC_MPI(MPI_Barrier(c->comm));
    rc_linger(c->comm);
    if (c->rank == 1) {
        rc_await_signal(c->comm, 0);
        rc_linger(c->comm);
        *own = word.old;
        open_to(POST, &window, 1, &(const int){0});
    }
    if (c->rank == 0)
        rc_signal(c->comm, 1);
    for (int i = 0; c->rank == 0 && i < 2; i++) {
        const int target = i == 0 ? 1 : early;
        open_to(START, &window, 1, &target);
        rc_word_call(c->call, &word, window.win, target, rc_displacement(&window, target, 0));
        RC_MPI(MPI_Win_complete(window.win));
        if (c->call->fetches)
            RC_CHECK_EQUAL("early", word.fetched, word.old);
    }
    if (c->rank == 1 || c->rank == early) {
        RC_MPI(MPI_Win_wait(window.win));
        RC_CHECK_EQUAL("early", *own, rc_word_after(c->call, word));
    }
    rc_window_close(&window);
}

static void own_post_is_early(const struct rc_case *c)
{
    early_post_opens_nothing_else(c, 0);
}

static void third_post_is_early(const struct rc_case *c)
{
    early_post_opens_nothing_else(c, 2);
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    (void)c;
    rc_state_mix(traits, "group=changing");
}

#define CHANGING                                                          \
    .section = "12.5.2", .run = groups_can_change, .describe = describe,  \
    .fixed = {.sync = &rc_syncs[RC_PSCW], .target = &rc_targets[RC_ALL]}, \
    .axes = {RC_FLAVOURS, RC_PARAM_AXIS("graph", graph, graphs),          \
             RC_PARAM_AXIS("numbering", numbering, numberings)}

#define EARLY                                                               \
    .section = "12.5.2", .traits = RC_ON_WORD " post=early group=changing", \
    .fixed.sync = &rc_syncs[RC_PSCW], .native_only = true,                  \
    .axes = {RC_FLAVOURS, RC_AXIS_SLICE("call", call, rc_calls, RC_ACCUMULATE)}

RC_TEST(c_pscw_groups, {CHANGING, .quick = {"graph"}},
        {CHANGING, .name = "four_ranks", .min_ranks = 4, .quick = {""}, .native_only = true},
        {CHANGING, .name = "many_ranks", .min_ranks = 66, .full_only = true, .native_only = true},
        {EARLY, .name = "own_post", .run = own_post_is_early, .min_ranks = 2},
        {EARLY, .name = "third_post", .run = third_post_is_early, .min_ranks = 3});
