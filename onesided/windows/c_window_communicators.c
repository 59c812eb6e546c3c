/* A window works on any intracommunicator, numbers its ranks as that does, and stays apart from
 * the windows of sibling communicators. */
#include "support/test.h"

struct parameters {
    const struct split *split;
    const struct order *order;
};

static const struct split {
    const char *name;
    int colours; /* 0 gives every rank a communicator of its own */
    int direction;
} splits[] = {{"same", 1, 1}, {"reversed", 1, -1}, {"siblings", 2, 1}, {"one_rank", 0, 1}};

static void window_follows_communicator(const struct rc_case *c)
{
    const struct split *split = RC_PARAM(c, split);
    const struct rc_transfer transfer = rc_transfer_of(c);
    MPI_Comm comm;

    RC_MPI(MPI_Comm_split(c->comm, split->colours ? c->rank % split->colours : c->rank,
                          split->direction * c->rank, &comm));
    rc_transfer_check_new(&transfer, (struct rc_window_spec){.flavour = c->flavour, .comm = comm});
    RC_MPI(MPI_Comm_free(&comm));
}

/* The communicator that the siblings were split from. */
static MPI_Comm parent;

/* All siblings make their windows at the same moment, and all give up if one fails. */
static bool create_together(struct rc_window *window)
{
    RC_MPI(MPI_Barrier(parent));
    return !rc_on_any_rank(parent, !rc_window_create(window, 1, MPI_INFO_NULL));
}

/* Siblings have the same context and the same ranks, so whatever a library names after those can
 * collide. Each has data of its own, and all have their epochs open at once. */
static void siblings_stay_apart(const struct rc_case *c)
{
    MPI_Comm comm;

    parent = c->comm;
    RC_MPI(MPI_Comm_split(parent, c->rank % 2, c->rank, &comm));
    for (int round = 0; round < rc_rounds(3, 20); round++) {
        struct rc_transfer transfer = rc_one_call_of(c);

        transfer.seed = rc_mix(c->seed, (uint64_t)round * 2 + (uint64_t)c->rank % 2);
        struct rc_window window = rc_window_open(&(struct rc_window_spec){
            c->flavour, comm, rc_transfer_bytes(&transfer, c->size), .create = create_together});
        struct rc_transfer_run *run = rc_transfer_begin(&transfer, &window);
        rc_epoch_open(&run->epoch);
        rc_transfer_call(run);
        RC_MPI(MPI_Barrier(parent));
        rc_epoch_close(&run->epoch);
        RC_MPI(MPI_Barrier(parent));
        rc_transfer_end(run);
        rc_window_close(&window);
    }
    RC_MPI(MPI_Comm_free(&comm));
}

static void window_on_self_works(const struct rc_case *c)
{
    const struct rc_transfer transfer = rc_transfer_of(c);
    rc_transfer_check_new(&transfer,
                          (struct rc_window_spec){.flavour = c->flavour, .comm = MPI_COMM_SELF});
}

static void window_outlives_communicator(const struct rc_case *c)
{
    const struct rc_transfer transfer = rc_transfer_of(c);
    MPI_Comm copy;

    RC_MPI(MPI_Comm_dup(c->comm, &copy));
    struct rc_window window = rc_window_open(
        &(struct rc_window_spec){c->flavour, copy, .bytes = rc_transfer_bytes(&transfer, c->size)});
    RC_MPI(MPI_Comm_free(&copy));
    window.comm = c->comm;
    rc_check_each_effect(c, &window);
    rc_window_close(&window);
}

/* A library may translate ranks in the wrong direction. That goes unseen if the permutation is its
 * own inverse, as every permutation of two ranks is. These two are not. */
static const struct order {
    const char *name;
    bool leaves_first_out;
} orders[] = {{"rotated", false}, {"without_first", true}};

static void ranks_are_the_communicators(const struct rc_case *c)
{
    const bool left_out = RC_PARAM(c, order)->leaves_first_out && c->rank == 0;
    MPI_Comm comm;

    RC_MPI(MPI_Comm_split(c->comm, left_out ? MPI_UNDEFINED : 0, (c->rank + 1) % c->size, &comm));
    if (left_out)
        return;
    rc_check_each_effect_on(c, comm);
    RC_MPI(MPI_Comm_free(&comm));
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    const struct split *split = RC_PARAM(c, split);

    rc_state(traits, "comm=%s%s", split->name, split->colours ? "" : " target=self");
}

RC_TEST(c_window_communicators,
        {
            .section = "12.2",
            .run = window_follows_communicator,
            .describe = describe,
            .fixed.target = &rc_targets[RC_ALL],
            .axes = {RC_FLAVOURS, RC_PARAM_AXIS("split", split, splits), RC_SYNCS, RC_CALLS},
            .quick = {"flavour split"},
            .quick_native = {"flavour split sync", "split call"},
        },
        {
            .name = "two_pairs",
            .section = "12.2",
            .run = siblings_stay_apart,
            .traits = "comm=siblings",
            .fixed.call = &rc_calls[RC_GET_ACCUMULATE],
            .axes = {RC_FLAVOURS, RC_AXIS_SLICE("sync", sync, rc_syncs + RC_LOCK_ALL, 3)},
            .min_ranks = 4,
            .native_only = true,
        },
        {
            .name = "comm_self",
            .section = "12.2",
            .run = window_on_self_works,
            .traits = "comm=one_rank target=self",
            .fixed.call = &rc_calls[RC_GET_ACCUMULATE],
            .axes = {RC_FLAVOURS, RC_SYNCS},
            .quick = {"flavour"},
        },
        {
            .name = "renumbered",
            .section = "12.2",
            .run = ranks_are_the_communicators,
            .traits = RC_EACH_EFFECT(""),
            .fixed.call = &rc_calls[RC_GET_ACCUMULATE],
            .axes = {RC_FLAVOURS, RC_PARAM_AXIS("comm", order, orders), RC_SYNCS},
            .min_ranks = 3,
            .quick = {"comm sync"},
        },
        {
            .name = "freed",
            .section = "12.2",
            .run = window_outlives_communicator,
            .traits = RC_EACH_EFFECT("comm=freed"),
            .fixed.call = &rc_calls[RC_GET_ACCUMULATE],
            .axes = {RC_FLAVOURS, RC_SYNCS},
            .quick = {"flavour", "sync"},
        });
