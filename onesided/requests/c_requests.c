/* Once its request is complete, a call has fetched its data and let go of its origin buffer. */
#include "support/test.h"

struct parameters {
    const struct rc_completion *way;
};

static void wait_for_each(const struct rc_epoch *epoch, int count, MPI_Request *requests)
{
    (void)epoch;
    for (int i = 0; i < count; i++) {
        RC_MPI(MPI_Wait(&requests[i], MPI_STATUS_IGNORE));
        RC_CHECK("request", requests[i] == MPI_REQUEST_NULL, "MPI_Wait left the request active");
    }
}

/* Nothing but MPI_Test may drive the operation forward. */
static void test_each(const struct rc_epoch *epoch, int count, MPI_Request *requests)
{
    (void)epoch;
    for (int i = 0; i < count; i++)
        for (int done = 0; !done;)
            RC_MPI_POLL(MPI_Test(&requests[i], &done, MPI_STATUS_IGNORE));
}

static void wait_for_all(const struct rc_epoch *epoch, int count, MPI_Request *requests)
{
    MPI_Status *statuses = rc_alloc((size_t)count, sizeof *statuses);

    (void)epoch;
    RC_MPI(MPI_Waitall(count, requests, statuses));
    free(statuses);
}

static void wait_for_any(const struct rc_epoch *epoch, int count, MPI_Request *requests)
{
    (void)epoch;
    for (int index = 0; index != MPI_UNDEFINED;)
        RC_MPI(MPI_Waitany(count, requests, &index, MPI_STATUS_IGNORE));
}

static void peek_at_each(const struct rc_epoch *epoch, int count, MPI_Request *requests)
{
    (void)epoch;
    for (int i = 0; i < count; i++)
        for (int done = 0; !done;)
            RC_MPI_POLL(MPI_Request_get_status(requests[i], &done, MPI_STATUS_IGNORE));
}

static const struct rc_completion ways[] = {
    {"wait", wait_for_each, false},      {"test", test_each, false},
    {"waitall", wait_for_all, false},    {"waitany", wait_for_any, false},
    {"get_status", peek_at_each, false},
};

/* Whether the data is late is a race, so the transfer is repeated. */
static void request_completes(const struct rc_case *c)
{
    struct rc_transfer transfer = rc_placed_transfer_of(c);

    transfer.completion = RC_PARAM(c, way);
    for (int round = 0; round < rc_rounds(3, c->amount == rc_amounts ? 10 : 3); round++) {
        transfer.seed = rc_mix(c->seed, (uint64_t)round);
        rc_transfer_check_case(&transfer, c);
    }
}

/* With this hint a library may leave an accumulate to the network's atomic operations. It has to
 * take another way for the datatypes that those cannot do, and must make the request there too. */
static void request_completes_with_one_operator(const struct rc_case *c)
{
    struct rc_transfer transfer = rc_placed_transfer_of(c);

    transfer.completion = RC_PARAM(c, way);
    rc_transfer_check_new(
        &transfer, (struct rc_window_spec){c->flavour, c->comm, .hints = "accumulate_ops=same_op"});
}

static bool is_distinct(const struct rc_case *c)
{
    return (c->target_layout != rc_layouts || c->placement == rc_placements) &&
           rc_placement_is_legal(c);
}

static bool takes_an_operator(const struct rc_case *c)
{
    return c->call->effect == RC_ACCUMULATES;
}

RC_TEST(c_requests,
        {
            .section = "12.3.5",
            .run = request_completes,
            .traits = "finish=wait",
            .fixed.type = &rc_types[RC_DOUBLE],
            .axes = {RC_REQUEST_CALLS, RC_FLAVOURS, RC_PASSIVE_SYNCS, RC_TARGETS,
                     RC_PARAM_AXIS("way", way, ways), RC_PLACEMENTS,
                     RC_AXIS_SLICE("layout", target_layout, rc_layouts, 2), RC_AMOUNTS},
            .applies = is_distinct,
            .quick = {"call way", "call side layout"},
            .quick_native = {"call flavour side layout", "call side layout amount:2",
                             "call:2 side layout amount", "call way amount", "call sync target"},
            .covered = {"call sync way", "call flavour way", "call sync amount", "call way layout"},
        },
        {
            .name = "operators",
            .section = "12.3.5",
            .run = request_completes,
            .traits = "finish=wait",
            .fixed = {.placement = rc_placements,
                      .target_layout = rc_layouts,
                      .type = &rc_types[RC_INT32]},
            RC_FIXED_PARAM(way, ways),
            .axes = {RC_REQUEST_CALLS, RC_FLAVOURS, RC_OPS},
            .applies = takes_an_operator,
            .quick_native = {"call flavour op"},
        },
        {
            /* Libraries pack short blocks, but send long ones from where they are. */
            .name = "long_blocks",
            .section = "12.3.5",
            .run = request_completes,
            .traits = "finish=wait",
            .fixed = {.target_layout = &rc_layouts[RC_BLOCKS],
                      .amount = &rc_amounts[2],
                      .type = &rc_types[RC_DOUBLE]},
            RC_FIXED_PARAM(way, ways),
            .axes = {RC_REQUEST_CALLS, RC_FLAVOURS, RC_PLACEMENTS},
            .applies = rc_placement_is_legal,
            .quick_native = {"call side"},
        },
        {
            .name = "same_op",
            .section = "12.3.5",
            .run = request_completes_with_one_operator,
            .traits = "finish=wait hint=same_op",
            .fixed.type = &rc_types[RC_INT32],
            RC_FIXED_PARAM(way, ways),
            .axes = {RC_AXIS_SLICE("call", call, rc_calls + RC_RACCUMULATE, 2), RC_PLACEMENTS,
                     RC_PLACED_LAYOUTS},
            .applies = rc_placement_is_legal,
            .native_only = true,
        });
