/* A window takes passive epochs after a fence, and fences again after those. */
#include "support/test.h"

struct parameters {
    const struct rc_sync *fence;
};

/* A fence opens an epoch only if RMA calls and then another fence follow it. So the last fence of
 * the case does not need MPI_MODE_NOSUCCEED, but earlier ones that a passive epoch follows do. */
static const struct rc_sync fences[] = {
    {.name = "plain", .mode = RC_FENCE},
    {.name = "nosucceed", .mode = RC_FENCE, .closing_assert = MPI_MODE_NOSUCCEED},
};

static void modes_alternate(const struct rc_case *c)
{
    struct rc_transfer transfer = rc_transfer_of(c);
    struct rc_window window = rc_window_zeroed(c, rc_transfer_bytes(&transfer, c->size));

    for (int round = 0; round < 4; round++) {
        transfer.sync = round % 2    ? c->sync
                        : round == 0 ? &rc_final_syncs[RC_FENCE]
                                     : RC_PARAM(c, fence);
        transfer.seed = rc_mix(c->seed, (uint64_t)round);
        rc_transfer_check(&transfer, &window);
        /* The owner's own lock must not meet another rank's exposure epoch. */
        RC_MPI(MPI_Barrier(c->comm));
    }
    rc_window_close(&window);
}

/* Every other round is under a fence, whatever the case's mode is. */
static bool has_no_request(const struct rc_case *c)
{
    return !c->call->has_request;
}

RC_TEST(c_fence_lock, {
                          .section = "12.5.1",
                          .run = modes_alternate,
                          .traits = "sync=fence + after=fence",
                          .axes = {RC_FLAVOURS, RC_PASSIVE_SYNCS, RC_TARGETS,
                                   RC_PARAM_AXIS("fence", fence, fences), RC_CALLS},
                          .applies = has_no_request,
                          .quick = {"flavour sync target fence", "call"},
                      });
