/* The heap stays level however often windows, attachments, epochs and calls are repeated. */
#include "support/test.h"

/* A window costs a hundred times what an epoch does. */
enum { WINDOW_SPAN = 25, SPAN = 200 };

struct loop {
    const struct rc_case *c;
    struct rc_transfer transfer;
    struct rc_window window;
};

static void make_a_window(void *context)
{
    const struct loop *loop = context;
    rc_transfer_check_new(&loop->transfer, (struct rc_window_spec){.flavour = loop->c->flavour,
                                                                   .comm = loop->c->comm});
}

static void windows_leave_nothing(const struct rc_case *c)
{
    rc_check_level_heap(c, WINDOW_SPAN, make_a_window,
                        &(struct loop){c, .transfer = rc_transfer_of(c)});
}

static void attach_and_detach(void *context)
{
    static int64_t region[8];
    const struct loop *loop = context;

    RC_MPI(MPI_Win_attach(loop->window.win, region, sizeof region));
    RC_MPI(MPI_Win_detach(loop->window.win, region));
}

static void run_an_epoch(void *context)
{
    const struct loop *loop = context;
    rc_transfer_check(&loop->transfer, &loop->window);
}

static void repeat_on_one_window(const struct rc_case *c, void (*cycle)(void *context))
{
    struct loop loop = {c, .transfer = rc_placed_transfer_of(c)};

    loop.transfer.count = c->call->one_element ? 1 : RC_LAYOUT_GRANULE;
    loop.window = rc_window_zeroed(c, rc_transfer_bytes(&loop.transfer, c->size));
    rc_check_level_heap(c, SPAN, cycle, &loop);
    rc_window_close(&loop.window);
}

static void attachments_leave_nothing(const struct rc_case *c)
{
    repeat_on_one_window(c, attach_and_detach);
}

static void epochs_leave_nothing(const struct rc_case *c)
{
    repeat_on_one_window(c, run_an_epoch);
}

static bool layout_fits(const struct rc_case *c)
{
    return (!c->call->one_element || c->target_layout == rc_layouts) && rc_is_legal(c);
}

RC_TEST(c_growth,
        {
            .name = "window",
            .run = windows_leave_nothing,
            .traits = "repeats=window",
            .fixed.call = &rc_calls[RC_PUT],
            .axes = {RC_FLAVOURS},
            .precondition = rc_needs_heap_statistics,
            .native_only = true,
        },
        {
            .name = "attach",
            .run = attachments_leave_nothing,
            .traits = "repeats=attachment call=none regions=2 detaches=yes",
            .fixed = {.flavour = &rc_flavours[RC_DYNAMIC],
                      .call = rc_calls,
                      .target_layout = rc_layouts,
                      .second_row = rc_placements},
            .precondition = rc_needs_heap_statistics,
            .native_only = true,
        },
        {
            .name = "epoch",
            .run = epochs_leave_nothing,
            .traits = "repeats=epoch elements=12",
            .fixed.second_row = rc_placements,
            .axes = {RC_FLAVOURS, RC_SYNCS, RC_CALLS,
                     RC_AXIS_SLICE("layout", target_layout, rc_layouts, 2)},
            .applies = layout_fits,
            .precondition = rc_needs_heap_statistics,
            .quick = {"flavour call", "sync layout", "call layout"},
            .native_only = true,
        });
