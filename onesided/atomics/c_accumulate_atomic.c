/* No accumulate is lost when many, from several ranks, are under way to one place at once. */
#include "support/test.h"

static const struct rc_amount lengths[] = {{"short", 1}, {"long", 700}};

/* c_atomic_updates has the asserts of locks. */
static const struct rc_sync asserting_syncs[] = {
    {"fence_noprecede", RC_FENCE, MPI_MODE_NOPRECEDE, .closing_assert = MPI_MODE_NOSUCCEED},
    {"fence_nostore", RC_FENCE, MPI_MODE_NOSTORE,
     .closing_assert = MPI_MODE_NOSTORE | MPI_MODE_NOPUT},
    {"post_nocheck", RC_PSCW, .opening_assert = MPI_MODE_NOCHECK},
    {"post_nostore", RC_PSCW, .opening_assert = MPI_MODE_NOSTORE},
};

/* Besides its targets, a rank always updates its own memory, so that local and remote updates meet.
 */
static struct rc_epoch contended_epoch(const struct rc_case *c, const struct rc_window *window)
{
    struct rc_epoch epoch = rc_epoch_of(c, window);

    if (c->target == &rc_targets[RC_PEER])
        epoch = (struct rc_epoch){window, c->sync, 0, 2};
    return epoch;
}

static int64_t contribution(int rank, size_t element)
{
    return ((int64_t)(rank + 1) << 31) + (int64_t)element + 1;
}

static void accumulate_repeatedly(const struct rc_epoch *epoch, const int64_t *data, int count,
                                  int times)
{
    rc_epoch_open(epoch);
    for (int time = 0; time < times; time++) {
        for (int i = 0; i < epoch->count; i++) {
            const int target = rc_epoch_target(epoch, i);
            RC_MPI(MPI_Accumulate(data, count, MPI_INT64_T, target,
                                  rc_cell(epoch->window, target, 0), count, MPI_INT64_T, MPI_SUM,
                                  epoch->window->win));
        }
    }
    rc_epoch_close(epoch);
}

static void no_update_is_lost(const struct rc_case *c)
{
    const size_t count = c->amount->count;
    const int times = rc_rounds(20, 400);
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(count));
    const struct rc_epoch epoch = contended_epoch(c, &window);
    int64_t *data = rc_buffer_new(RC_CELLS(count));

    for (size_t i = 0; i < count; i++)
        data[i] = contribution(c->rank, i);
    for (int i = 0; i < rc_epoch_steps(&epoch); i++) {
        const struct rc_epoch step = rc_epoch_step(&epoch, i);
        accumulate_repeatedly(&step, data, (int)count, times);
    }
    rc_window_load(&window, c->sync, 0, data, RC_CELLS(count));
    for (size_t i = 0; i < count; i++) {
        int64_t sum = 0;
        for (int origin = 0; origin < epoch.count; origin++)
            sum += times * contribution(rc_epoch_origin(&epoch, origin), i);
        RC_CHECK("atomicity", data[i] == sum,
                 "element %zu: %d sums from each of %d ranks should give "
                 "%" PRId64 ", found %" PRId64,
                 i, times, epoch.count, sum, data[i]);
    }
    rc_buffer_free(data, RC_CELLS(count), "origin buffer");
    rc_window_close(&window);
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    rc_state(traits, "call=accumulate type=int64 contended=yes outstanding=20 window_bytes=%zu%s",
             RC_CELLS(c->amount->count), c->target == &rc_targets[RC_PEER] ? " target=all" : "");
}

RC_TEST(c_accumulate_atomic,
        {
            .section = "12.7.1",
            .run = no_update_is_lost,
            .describe = describe,
            .axes = {RC_FLAVOURS, RC_SYNCS, RC_TARGETS, RC_AXIS("length", amount, lengths)},
            .quick = {"flavour sync target", "flavour length"},
            .quick_native = {"flavour sync length"},
        },
        {
            .name = "asserts",
            .section = "12.5.5",
            .run = no_update_is_lost,
            .describe = describe,
            .fixed = {.target = &rc_targets[RC_ALL], .amount = &lengths[1]},
            .axes = {RC_FLAVOURS, RC_AXIS("asserting", sync, asserting_syncs)},
            .native_only = true,
        });
