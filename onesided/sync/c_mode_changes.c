/* Any synchronisation mode can follow any other on one window. */
#include "support/test.h"

struct parameters {
    const struct rc_sync *to;
};

static void second_mode_follows_first(const struct rc_case *c)
{
    struct rc_transfer transfer = rc_transfer_of(c);
    struct rc_window window = rc_window_zeroed(c, rc_transfer_bytes(&transfer, c->size));

    for (int round = 0; round < rc_rounds(4, 20); round++) {
        transfer.sync = round % 2 ? RC_PARAM(c, to) : c->sync;
        transfer.seed = rc_mix(c->seed, (uint64_t)round);
        rc_transfer_check(&transfer, &window);
        RC_MPI(MPI_Barrier(c->comm));
    }
    rc_window_close(&window);
}

static bool modes_differ(const struct rc_case *c)
{
    return c->sync != RC_PARAM(c, to);
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    const char *second = RC_PARAM(c, to)->name;

    rc_state(traits, "after=%s + sync=%s after=%s", second, second, c->sync->name);
}

RC_TEST(c_mode_changes, {
                            .section = "12.5",
                            .run = second_mode_follows_first,
                            .describe = describe,
                            .fixed.call = &rc_calls[RC_GET_ACCUMULATE],
                            .axes = {RC_FLAVOURS, RC_AXIS("from", sync, rc_final_syncs),
                                     RC_PARAM_AXIS("to", to, rc_final_syncs), RC_TARGETS},
                            .applies = modes_differ,
                            .quick = {"from to"},
                            .quick_native = {"flavour from to"},
                        });
