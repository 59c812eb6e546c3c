/* Memory can be in two windows, and a window's memory can be a buffer of calls on that window. */
#include "support/test.h"

struct parameters {
    const struct overlap *overlap;
};

/* The target lies between the buffers and touches both. None is at the base. */
static void buffers_lie_in_the_window(const struct rc_case *c)
{
    struct rc_transfer transfer = rc_one_call_of(c);
    const size_t bytes = RC_INTS(transfer.count);
    const struct rc_window *window = rc_window_borrow(c, 5 * bytes);

    transfer.origin = window->base + bytes;
    transfer.offset = 2 * bytes;
    transfer.result = window->base + 3 * bytes;
    transfer.compare = window->base + 4 * bytes;
    struct rc_transfer_run *run = rc_transfer_begin(&transfer, window);
    const struct rc_operation operation = rc_transfer_operation(run, 0);
    rc_transfer_end_with(run, &operation);
}

static bool has_amount(const struct rc_case *c)
{
    return !c->call->one_element || c->amount == rc_amounts;
}

/* Where the second window starts, and which of the two is freed first. */
static const struct overlap {
    const char *name;
    size_t shift;
    int freed_last;
} overlaps[] = {
    {"same", 0, 1}, {"same_first_stays", 0, 0}, {"half", 208, 1}, {"half_first_stays", 208, 0}};

/* The two windows are never accessed at the same time, since the standard leaves that undefined. */
static void windows_share_memory(const struct rc_case *c)
{
    const struct overlap *overlap = RC_PARAM(c, overlap);
    struct rc_transfer transfer = rc_transfer_of(c);
    const size_t bytes = rc_transfer_bytes(&transfer, c->size);
    struct rc_window windows[2];
    unsigned char *memory = NULL;

    RC_MPI(MPI_Alloc_mem((MPI_Aint)(bytes + overlap->shift), MPI_INFO_NULL, &memory));
    for (size_t i = 0; i < 2; i++)
        windows[i] = rc_window_open(&(struct rc_window_spec){
            c->flavour, c->comm, bytes, i ? 4 : 1, .memory = memory + i * overlap->shift});
    for (size_t i = 0; i < 2; i++, transfer.seed++)
        rc_transfer_check(&transfer, &windows[i]);
    rc_window_close(&windows[!overlap->freed_last]);
    rc_transfer_check(&transfer, &windows[overlap->freed_last]);
    rc_window_close(&windows[overlap->freed_last]);
    RC_MPI(MPI_Free_mem(memory));
}

static bool takes_memory(const struct rc_case *c)
{
    return rc_takes_memory(c->flavour);
}

RC_TEST(c_window_overlap,
        {
            .name = "buffers",
            .section = "12.3",
            .run = buffers_lie_in_the_window,
            .traits = "storage=same_window",
            .axes = {RC_FLAVOURS, RC_SYNCS, RC_AXIS_SLICE("target", target, rc_targets, RC_ALL),
                     RC_CALLS, RC_AMOUNTS},
            .applies = has_amount,
            .precondition = rc_needs_unified_model,
            .quick = {"target"},
            .quick_native = {"target call"},
        },
        {
            .name = "windows",
            .section = "12.2.1",
            .run = windows_share_memory,
            .traits = "windows=2",
            .axes = {RC_FLAVOURS, RC_PARAM_AXIS("overlap", overlap, overlaps), RC_SYNCS, RC_CALLS},
            .applies = takes_memory,
            .quick = {"flavour"},
        });
