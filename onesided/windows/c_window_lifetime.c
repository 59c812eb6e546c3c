/* A window shows what its memory held before it was made, and leaves what it holds when it is
 * freed. No rank's MPI_Win_free returns while another can still reach its memory. */
#include "support/test.h"

enum { CELLS = 600 };

static int64_t value(const struct rc_case *c, int rank, int cell)
{
    return (int64_t)rc_mix(c->seed + (uint64_t)rank, (uint64_t)cell);
}

static int64_t *filled_memory(const struct rc_case *c)
{
    int64_t *memory = NULL;

    RC_MPI(MPI_Alloc_mem(RC_CELLS(CELLS), MPI_INFO_NULL, &memory));
    for (int i = 0; i < CELLS; i++)
        memory[i] = value(c, c->rank, i);
    return memory;
}

static void contents_come_and_stay(const struct rc_case *c)
{
    int64_t *memory = filled_memory(c);
    struct rc_window window = rc_window_open(
        &(struct rc_window_spec){c->flavour, c->comm, RC_CELLS(CELLS), .memory = memory});
    const struct rc_epoch epoch = rc_epoch_of(c, &window);
    const int target = rc_epoch_target(&epoch, 0);
    int64_t fetched[CELLS] = {0};

    rc_epoch_open(&epoch);
    RC_MPI(MPI_Get(fetched, CELLS, MPI_INT64_T, target, rc_cell(&window, target, 0), CELLS,
                   MPI_INT64_T, window.win));
    rc_epoch_close(&epoch);
    rc_window_close(&window);
    for (int i = 0; i < CELLS; i++) {
        RC_CHECK_EQUAL("result", fetched[i], value(c, target, i));
        RC_CHECK_EQUAL("target", memory[i], value(c, c->rank, i));
    }
    RC_MPI(MPI_Free_mem(memory));
}

/* Rank 0 starts only when the last rank is about to free, and needs many epochs. The last rank
 * reads its memory straight after, with nothing else to order the two. */
static void free_waits_for_origins(const struct rc_case *c)
{
    const int last = c->size - 1;
    int64_t *memory = filled_memory(c);
    struct rc_window window = rc_window_open(&(struct rc_window_spec){
        c->flavour, c->comm, RC_CELLS(CELLS), .hints = "no_locks=false", .memory = memory});

    if (c->rank == last)
        rc_signal(c->comm, 0);
    if (c->rank == 0)
        rc_await_signal(c->comm, last);
    for (int i = 0; c->rank == 0 && i < 30; i++) {
        RC_MPI(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, last, 0, window.win));
        rc_cell_put(&window, last, i, i);
        RC_MPI(MPI_Win_unlock(last, window.win));
    }
    /* rc_window_close has a barrier, which would hide an MPI_Win_free that returns too early.
     * Memory that is still attached is detached by this call. */
    RC_MPI(MPI_Win_free(&window.win));
    for (int i = 30; c->rank == last && i-- > 0;)
        RC_CHECK_EQUAL("target", memory[i], i);
    free(window.addressing);
    RC_MPI(MPI_Barrier(c->comm));
    RC_MPI(MPI_Free_mem(memory));
}

static bool takes_memory(const struct rc_case *c)
{
    return rc_takes_memory(c->flavour);
}

static bool create_on_null(struct rc_window *w)
{
    void *base = w->bytes ? w->base : NULL;
    return RC_MPI_TRY(MPI_Win_create(base, (MPI_Aint)w->bytes, 1, MPI_INFO_NULL, w->comm, &w->win));
}

static void origin_needs_no_base(const struct rc_case *c)
{
    struct rc_window window = rc_window_open(&(struct rc_window_spec){
        c->flavour, c->comm, c->rank ? RC_CELLS(2) : 0, .create = create_on_null});
    const struct rc_epoch epoch = rc_epoch_of(c, &window);
    const int64_t sent = value(c, 0, 0);

    rc_epoch_open(&epoch);
    if (c->rank == 0)
        RC_MPI(MPI_Put(&sent, 1, MPI_INT64_T, 1, 0, 1, MPI_INT64_T, window.win));
    rc_epoch_close(&epoch);
    if (c->rank == 1)
        RC_CHECK_EQUAL("target", rc_cell_own(&window, c->sync, 0), sent);
    rc_window_close(&window);
}

RC_TEST(c_window_lifetime,
        {
            .name = "contents",
            .section = "12.2.1",
            .run = contents_come_and_stay,
            .traits = "call=get type=int64 elements=600",
            .axes = {RC_FLAVOURS, RC_SYNCS},
            .applies = takes_memory,
            .precondition = rc_needs_unified_model,
            .quick = {"flavour"},
        },
        {
            .name = "free_waits",
            .section = "12.2.5",
            .run = free_waits_for_origins,
            .traits = RC_CELL_PUTS,
            .axes = {RC_FLAVOURS},
            .applies = takes_memory,
            .precondition = rc_needs_unified_model,
            .min_ranks = 2,
        },
        {
            .name = "null_base",
            .section = "12.2.1",
            .run = origin_needs_no_base,
            .traits = "call=put" RC_ON_CELL,
            .axes = {RC_SYNCS},
            .min_ranks = 2,
            .quick = {""},
            .quick_native = {"sync"},
        });
