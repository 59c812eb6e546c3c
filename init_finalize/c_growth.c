/* The heap, the mappings and the descriptors stay level however often windows, attachments, epochs,
 * flushes, calls and sessions are repeated. */
#include "support/test.h"

/* Making a window takes a hundred times as long as an epoch, so those cases have fewer cycles, with
 * more calls in each. */
enum { CALLS_A_WINDOW = 8 };

static const struct rc_cycles epoch_cycles = {128, RC_CALLS_TO_FILL_CACHES};
static const struct rc_cycles window_cycles = {16, RC_CALLS_TO_FILL_CACHES / CALLS_A_WINDOW};

struct loop {
    const struct rc_case *c;
    struct rc_transfer transfer;
    struct rc_window window;
};

static void make_a_window(void *context)
{
    const struct loop *loop = context;
    struct rc_window window =
        rc_window_zeroed(loop->c, rc_transfer_bytes(&loop->transfer, loop->c->size));

    for (int i = 0; i < CALLS_A_WINDOW; i++)
        rc_transfer_check(&loop->transfer, &window);
    rc_window_close(&window);
}

static void windows_leave_nothing(const struct rc_case *c)
{
    rc_check_level_heap(c, window_cycles, make_a_window,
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

static void repeat_in_spans(struct loop loop, struct rc_cycles cycles, void (*cycle)(void *context))
{
    loop.window = rc_window_zeroed(loop.c, rc_transfer_bytes(&loop.transfer, loop.c->size));
    rc_check_level_heap(loop.c, cycles, cycle, &loop);
    rc_window_close(&loop.window);
}

static void repeat_on_one_window(const struct rc_case *c, void (*cycle)(void *context))
{
    struct loop loop = {c, .transfer = rc_placed_transfer_of(c)};

    loop.transfer.count = c->call->one_element ? 1 : RC_LAYOUT_GRANULE;
    repeat_in_spans(loop, epoch_cycles, cycle);
}

static void attachments_leave_nothing(const struct rc_case *c)
{
    repeat_on_one_window(c, attach_and_detach);
}

static void epochs_leave_nothing(const struct rc_case *c)
{
    repeat_on_one_window(c, run_an_epoch);
}

/* A call with many pieces fills a library's queues. The memory in which it then holds the waiting
 * pieces must be freed too. */
static void long_calls_leave_nothing(const struct rc_case *c)
{
    /* To a library, each piece is a call. */
    const struct rc_cycles cycles = {.first_span = 8, .to_fill_caches = 64};

    repeat_in_spans((struct loop){c, .transfer = rc_placed_transfer_of(c)}, cycles, run_an_epoch);
}

/* What a library sets up for a mode or call only on first use must go with the window too. */
static void use_a_window_fully(void *context)
{
    const struct rc_case *c = context;
    struct rc_window window = rc_window_zeroed(c, RC_MIX_BYTES);
    struct rc_sequence sequence = rc_sequence_open(rc_epoch_of(c, &window), RC_MIX_BYTES, c->seed);

    for (size_t mode = 0; mode < RC_MODE_COUNT; mode++) {
        sequence.epoch.sync = &rc_final_syncs[mode];
        rc_epoch_open(&sequence.epoch);
        rc_sequence_mix(&sequence, 0, mode);
        rc_epoch_close(&sequence.epoch);
        rc_sequence_check_pending(&sequence);
    }
    rc_sequence_close(&sequence);
    rc_window_close(&window);
}

static void used_windows_leave_nothing(const struct rc_case *c)
{
    struct rc_case copy = *c;
    rc_check_level_heap(c, (struct rc_cycles){16, RC_CALLS_TO_FILL_CACHES / RC_MODE_COUNT},
                        use_a_window_fully, &copy);
}

struct long_epoch {
    const struct rc_call *call;
    struct rc_sequence sequence;
};

static void call_and_flush(void *context)
{
    struct long_epoch *loop = context;
    const int target = rc_epoch_target(&loop->sequence.epoch, 0);
    MPI_Win win = loop->sequence.epoch.window->win;

    rc_sequence_issue(&loop->sequence, (struct rc_step){loop->call, .count = 2});
    RC_MPI(MPI_Win_flush_local(target, win));
    RC_MPI(MPI_Win_flush_local_all(win));
    RC_MPI(MPI_Win_flush(target, win));
    RC_MPI(MPI_Win_flush_all(win));
    RC_MPI(MPI_Win_sync(win));
    rc_sequence_check_pending(&loop->sequence);
}

/* Many programs keep one epoch open for their whole run. To them, memory that is freed only at the
 * end of the epoch is a leak. */
static void flushed_calls_leave_nothing(const struct rc_case *c)
{
    struct long_epoch loop = {c->call, rc_sequence_of(c, RC_SLOT_GRANULE)};

    rc_epoch_open(&loop.sequence.epoch);
    rc_check_level_heap(c, epoch_cycles, call_and_flush, &loop);
    rc_epoch_close(&loop.sequence.epoch);
    rc_sequence_close(&loop.sequence);
}

static void enter_and_leave(void *context)
{
    rc_epoch_enter(context);
    rc_epoch_leave(context);
}

static void empty_epochs_leave_nothing(const struct rc_case *c)
{
    struct rc_sync sync = *c->sync;
    struct rc_epoch epoch = {rc_window_borrow(c, 0), &sync, .first = 1, .count = 1};

    sync.polls = true;
    rc_check_level_heap(c, epoch_cycles, enter_and_leave, &epoch);
}

static void use_a_session(void *context)
{
    struct rc_session session = rc_session_open("rmacheck.growth");

    (void)context;
    rc_check_ring(session.comm);
    rc_session_close(&session);
}

static void sessions_leave_nothing(const struct rc_case *c)
{
    rc_check_level_heap(c, (struct rc_cycles){.first_span = 8, .to_fill_caches = 128},
                        use_a_session, NULL);
}

static const char *has_sessions_and_statistics(const struct rc_case *c)
{
    return rc_needs_sessions(c) ? rc_needs_sessions(c) : rc_needs_heap_statistics(c);
}

static void describe_used(const struct rc_case *c, struct rc_traits *traits)
{
    (void)c;
    rc_state_mix(traits, "repeats=window");
}

static bool layout_fits(const struct rc_case *c)
{
    return !c->call->one_element || c->target_layout == rc_layouts;
}

RC_TEST(c_growth,
        {
            .name = "window",
            .section = "12.2.5",
            .run = windows_leave_nothing,
            .traits = "repeats=window",
            .fixed.call = &rc_calls[RC_PUT],
            .axes = {RC_FLAVOURS},
            .precondition = rc_needs_heap_statistics,
            .native_only = true,
        },
        {
            .name = "attach",
            .section = "12.2.4",
            .run = attachments_leave_nothing,
            .traits = "repeats=attachment call=none regions=2 detaches=yes",
            .fixed = {.flavour = &rc_flavours[RC_DYNAMIC],
                      .call = rc_calls,
                      .target_layout = rc_layouts,
                      .placement = rc_placements},
            .precondition = rc_needs_heap_statistics,
            .native_only = true,
        },
        {
            .name = "epoch",
            .section = "12.5",
            .run = epochs_leave_nothing,
            .traits = "repeats=epoch elements=12",
            .fixed.placement = rc_placements,
            .axes = {RC_FLAVOURS, RC_SYNCS, RC_CALLS,
                     RC_AXIS_SLICE("layout", target_layout, rc_layouts, 2)},
            .applies = layout_fits,
            .precondition = rc_needs_heap_statistics,
            .quick = {"flavour call", "sync layout", "call layout"},
            .native_only = true,
        },
        {
            .name = "pieces",
            .section = "12.3",
            .run = long_calls_leave_nothing,
            .traits = "repeats=epoch",
            .fixed = {.placement = rc_placements,
                      .target_layout = &rc_layouts[1],
                      .amount = &rc_amounts[1]},
            .axes = {RC_AXIS_SLICE("call", call, rc_calls, RC_ACCUMULATE)},
            .precondition = rc_needs_heap_statistics,
            .full_only = true,
            .native_only = true,
        },
        {
            .name = "used_window",
            .section = "12.2.5",
            .run = used_windows_leave_nothing,
            .describe = describe_used,
            .axes = {RC_FLAVOURS},
            .precondition = rc_needs_heap_statistics,
            .native_only = true,
        },
        {
            .name = "flush",
            .section = "12.5.4",
            .run = flushed_calls_leave_nothing,
            .traits = "repeats=flush elements=2 finish=flush",
            .axes = {RC_FLAVOURS, RC_PASSIVE_SYNCS, RC_CALLS},
            .precondition = rc_needs_heap_statistics,
            .quick = {"call"},
            .native_only = true,
        },
        {
            .name = "empty_epoch",
            .section = "12.5",
            .run = empty_epochs_leave_nothing,
            .traits = "repeats=epoch",
            .axes = {RC_AXIS_SLICE("flavour", flavour, rc_flavours, RC_DYNAMIC), RC_SYNCS},
            .precondition = rc_needs_heap_statistics,
            .native_only = true,
        },
        {
            .name = "session",
            .section = "11.3",
            .run = sessions_leave_nothing,
            .traits = "repeats=session sessions=yes call=none carrier=none",
            .precondition = has_sessions_and_statistics,
            .native_only = true,
        });
