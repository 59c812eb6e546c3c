/* Only the origin and the result of MPI_Compare_and_swap must be disjoint, so the comparand can be
 * in the origin's buffer. Programs often have it in the result's, too. That buffer is then read and
 * written by one call, of which the standard says nothing. */
#include "support/test.h"

struct parameters {
    const struct comparand *comparand;
};

enum { OLD = 7, OTHER = 8, NEW = 9 };

static const struct comparand {
    const char *name;
    int32_t value;
} comparands[] = {{"equal", OLD}, {"unequal", OTHER}};

static void swap(const struct rc_case *c, const int32_t *origin, const int32_t *compare,
                 int32_t *result)
{
    const int32_t old = OLD;
    const int32_t wanted = *compare == old ? *origin : old;
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(2));
    const struct rc_epoch epoch = rc_epoch_of(c, &window);
    const int target = rc_epoch_target(&epoch, 0);
    int32_t stored = 0;

    rc_window_store(&window, c->sync, 0, &old, sizeof old);
    rc_epoch_open(&epoch);
    RC_MPI(MPI_Compare_and_swap(origin, compare, result, MPI_INT32_T, target,
                                rc_displacement(&window, target, 0), window.win));
    rc_epoch_close(&epoch);
    rc_window_load(&window, c->sync, 0, &stored, sizeof stored);
    RC_CHECK_EQUAL("result", *result, old);
    RC_CHECK_EQUAL("target", stored, wanted);
    rc_window_close(&window);
}

static void origin_is_the_comparand(const struct rc_case *c)
{
    const int32_t both = RC_PARAM(c, comparand)->value;
    int32_t result = 0;

    swap(c, &both, &both, &result);
}

static void result_is_the_comparand(const struct rc_case *c)
{
    const int32_t origin = NEW;
    int32_t both = RC_PARAM(c, comparand)->value;

    swap(c, &origin, &both, &both);
}

#define EVERY_WINDOW                                                                        \
    .section = "12.3.4", .traits = "call=compare_and_swap elements=1", .native_only = true, \
    .axes = {RC_FLAVOURS, RC_AXIS_SLICE("target", target, rc_targets, RC_ALL),              \
             RC_PARAM_AXIS("comparand", comparand, comparands)}

RC_TEST(c_swap_buffers, {EVERY_WINDOW, .name = "origin", .run = origin_is_the_comparand},
        {EVERY_WINDOW, .name = "result", .run = result_is_the_comparand, .advisory = true});
