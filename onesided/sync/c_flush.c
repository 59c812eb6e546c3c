/* Each flush completes what it promises: the buffers are free for reuse, and after the remote
 * forms the target holds the data, all while the epoch is still open. */
#include "support/test.h"

struct parameters {
    const struct rc_completion *flush;
};

static void flush_each(const struct rc_epoch *epoch, int count, MPI_Request *requests)
{
    (void)count, (void)requests;
    for (int i = 0; i < epoch->count; i++)
        RC_MPI(MPI_Win_flush(rc_epoch_target(epoch, i), epoch->window->win));
}

static void flush_each_locally(const struct rc_epoch *epoch, int count, MPI_Request *requests)
{
    (void)count, (void)requests;
    for (int i = 0; i < epoch->count; i++)
        RC_MPI(MPI_Win_flush_local(rc_epoch_target(epoch, i), epoch->window->win));
}

static void flush_all(const struct rc_epoch *epoch, int count, MPI_Request *requests)
{
    (void)count, (void)requests;
    RC_MPI(MPI_Win_flush_all(epoch->window->win));
}

static void flush_all_locally(const struct rc_epoch *epoch, int count, MPI_Request *requests)
{
    (void)count, (void)requests;
    RC_MPI(MPI_Win_flush_local_all(epoch->window->win));
}

/* Local completion must not make the library forget what is still under way. */
static void flush_locally_then_remotely(const struct rc_epoch *epoch, int count,
                                        MPI_Request *requests)
{
    flush_each_locally(epoch, count, requests);
    flush_each(epoch, count, requests);
}

static const struct rc_completion flushes[] = {
    {"flush", flush_each, true},
    {"flush_all", flush_all, true},
    {"flush_local", flush_each_locally, false},
    {"flush_local_all", flush_all_locally, false},
    {"local_then_flush", flush_locally_then_remotely, true},
};

static void flush_completes(const struct rc_case *c)
{
    struct rc_transfer transfer = rc_placed_transfer_of(c);

    transfer.completion = RC_PARAM(c, flush);
    if (c->call->one_element)
        transfer.count = 4;
    rc_transfer_check_case(&transfer, c);
}

static bool fits_the_call(const struct rc_case *c)
{
    return !c->call->one_element || (c->amount == rc_amounts && c->target_layout == rc_layouts);
}

/* The long put would arrive after the short one that overwrites its end, but for the flush. */
static void flush_orders_two_puts(const struct rc_case *c)
{
    const int count = (int)c->amount->count;
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(count));
    const struct rc_epoch epoch = rc_epoch_of(c, &window);
    const int target = rc_epoch_target(&epoch, 0);
    int64_t *data = rc_buffer_new(RC_CELLS(count));

    rc_epoch_open(&epoch);
    for (int round = 1; round <= rc_rounds(3, 50); round++) {
        data[count - 1] = -round;
        RC_MPI(MPI_Put(data, count, MPI_INT64_T, target, rc_cell(&window, target, 0), count,
                       MPI_INT64_T, window.win));
        RC_MPI(MPI_Win_flush(target, window.win));
        rc_cell_put(&window, target, count - 1, round);
        RC_CHECK_EQUAL("order", rc_cell_get(&window, target, count - 1), round);
    }
    rc_epoch_close(&epoch);
    rc_buffer_free(data, RC_CELLS(count), "origin buffer");
    rc_window_close(&window);
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    const struct rc_completion *flush = RC_PARAM(c, flush);

    rc_state(traits, "finish=%s",
             flush->complete == flush_locally_then_remotely ? "flush" : flush->name);
}

RC_TEST(c_flush,
        {
            .section = "12.5.4",
            .run = flush_completes,
            .describe = describe,
            .fixed.placement = rc_placements,
            .axes = {RC_FLAVOURS, RC_PASSIVE_SYNCS, RC_TARGETS,
                     RC_PARAM_AXIS("flush", flush, flushes), RC_CALLS,
                     RC_AXIS_SLICE("layout", target_layout, rc_layouts, 2), RC_AMOUNTS},
            .applies = fits_the_call,
            .quick = {"flavour sync target flush", "flush call layout"},
            .quick_native = {"flavour flush call", "sync flush call", "flush call layout amount:2",
                             "flush call amount", "flush call:2 layout amount"},
            .covered = {"sync flush amount", "flavour flush amount", "target flush call",
                        "sync call amount"},
        },
        {
            .name = "order",
            .section = "12.5.4",
            .run = flush_orders_two_puts,
            .traits = "call=put type=int64 finish=flush + " RC_CELL_GETS,
            .axes = {RC_FLAVOURS, RC_PASSIVE_SYNCS, RC_AMOUNTS},
            .quick = {"flavour amount"},
        });
