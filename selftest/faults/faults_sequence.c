/* Faults in which a call goes wrong because of the call or epoch before it. */
#include "datatype.h"
#include "fault.h"
#include "window.h"

static const struct call *last_call(const struct call *call)
{
    return &history_of(call)->last_call;
}

static bool follows_its_like(const struct call *call)
{
    return last_call(call)->id == call->id && last_call(call)->rank == call->rank;
}

static bool continues_at_target(const struct call *call)
{
    const struct call *const last = last_call(call);

    return follows_its_like(call) && last->target.type == call->target.type &&
           last->origin.type == call->origin.type &&
           window_offset(last) + shape_bytes(last->target) == window_offset(call);
}

static const void *end_of_last_origin(const struct call *call)
{
    return (const char *)last_call(call)->origin_address + shape_bytes(last_call(call)->origin);
}

static bool continues_at_target_only(const struct call *call)
{
    return continues_at_target(call) && call->origin_address != end_of_last_origin(call);
}

static int continue_origin(struct call *call)
{
    call->origin_address = end_of_last_origin(call);
    return forward(call);
}

static bool continues_with_other_op(const struct call *call)
{
    return continues_at_target(call) && call->op != last_call(call)->op;
}

static int keep_op(struct call *call)
{
    call->op = last_call(call)->op;
    return forward(call);
}

static bool is_real(MPI_Datatype type)
{
    return type == MPI_FLOAT || type == MPI_DOUBLE;
}

static bool is_integer(MPI_Datatype type)
{
    return type == MPI_INT || type == MPI_LONG || type == MPI_INT32_T || type == MPI_INT64_T;
}

static bool is_real_after_integer(const struct call *call)
{
    const struct call *const last = last_call(call);

    return follows_its_like(call) && last->op == call->op && is_real(call->target.type) &&
           is_integer(last->target.type);
}

static int add_as_integers(struct call *call)
{
    call->origin.type = call->target.type =
        call->target.type == MPI_FLOAT ? MPI_INT32_T : MPI_INT64_T;
    return forward(call);
}

static bool follows_get(const struct call *call)
{
    return last_call(call)->id == CALL_GET;
}

/* The bug is in the flush after MPI_Win_flush_local. For it to show, the buffered put must still be
 * held then, so MPI_Win_flush_local has to match too. It may legally leave such a put
 * undelivered. */
static bool is_or_follows_local_flush(const struct call *call)
{
    return call->id == CALL_FLUSH_LOCAL || last_call(call)->id == CALL_FLUSH_LOCAL;
}

static bool is_first_after_empty_lock(const struct call *call)
{
    const struct history *const history = history_of(call);

    return history->epoch.operations == 0 && history->previous_epoch.opened_by == CALL_LOCK &&
           history->previous_epoch.operations == 0 && call->rank != creation_of(call)->rank;
}

static bool has_newer_lock_elsewhere(const struct call *call)
{
    MPI_Win newest = newest_locked_window;

    return newest && newest != call->win;
}

static bool is_first_since_fence(const struct call *call)
{
    const struct history *const history = history_of(call);

    return call->id == CALL_POST ? history->post_follows_fence : history->start_follows_fence;
}

static bool has_other_members(const struct call *call)
{
    const struct history *const history = history_of(call);

    return history->start_group.count == history->previous_start_group.count &&
           history->start_group.first != history->previous_start_group.first;
}

static bool follows_other_operations(const struct call *call)
{
    return history_of(call)->epoch.operations > 0;
}

static bool follows_compare_and_swap(const struct call *call)
{
    return last_call(call)->id == CALL_COMPARE_AND_SWAP;
}

const struct fault sequence_faults[] = {
    {
        /* Coalescing of neighbouring puts that tests only one of the two addresses. */
        .name = "adjacent-puts-merged",
        .description = "A put that continues the last one at the target also continues its origin",
        .when = {.call = CALL_PUT,
                 .origin = LAYOUT_PLAIN,
                 .target = LAYOUT_PLAIN,
                 .only_if = continues_at_target_only},
        .inject = continue_origin,
    },
    {
        /* The same coalescing, with one header for the whole run. */
        .name = "adjacent-accumulates-share-op",
        .description = "An accumulate that continues the last one at the target gets its operator",
        .when = {.call = CALL_ACCUMULATE,
                 .origin = LAYOUT_PLAIN,
                 .target = LAYOUT_PLAIN,
                 .only_if = continues_with_other_op},
        .inject = keep_op,
    },
    {
        /* The choice of a network atomic is cached by operator, without the type. */
        .name = "sum-keeps-integer-path",
        .description = "A sum of reals right after a sum of integers adds them as integers",
        .source = OMPI_COMMIT("d55504f04a90"),
        .when = {.call = CALL_ACCUMULATE,
                 .op = MPI_SUM,
                 .origin = LAYOUT_PLAIN,
                 .only_if = is_real_after_integer},
        .inject = add_as_integers,
    },
    {
        /* A flush is saved if there was no put, but only the last operation is looked at. */
        .name = "flush-after-get-skipped",
        .description = "MPI_Win_flush right after a get does not deliver the puts before it",
        .source = MPICH_COMMIT("2493e98b996d"),
        .hold = {.when = {.call = CALL_PUT, .origin = LAYOUT_PLAIN, .epoch = EPOCH_PASSIVE},
                 .buffered = true},
        .when = {.call = CALL_FLUSH, .only_if = follows_get},
    },
    {
        /* One flag says that a flush is needed, and either kind of flush clears it. */
        .name = "flush-after-flush-local-skipped",
        .description = "MPI_Win_flush right after MPI_Win_flush_local does not deliver puts",
        .source = MPICH_COMMIT("792f960833c9"),
        .hold = {.when = {.call = CALL_PUT, .origin = LAYOUT_PLAIN, .epoch = EPOCH_PASSIVE},
                 .buffered = true},
        .when = {.calls = CALLS(FLUSH) | CALLS(FLUSH_LOCAL), .only_if = is_or_follows_local_flush},
    },
    {
        /* The request for a lock is sent with the first operation, and an empty epoch leaves it
         * pending. */
        .name = "put-after-empty-lock-lost",
        .description = "After a lock epoch without operations, the next one loses its first put",
        .source = MPICH_COMMIT("f695c96d9a54"),
        .needs_history = true,
        .when = {.call = CALL_PUT, .opened_by = CALL_LOCK, .only_if = is_first_after_empty_lock},
        .inject = inject_loss,
    },
    {
        /* Only the window that was activated last gets progress. */
        .name = "older-locked-window-starves",
        .description = "An accumulate is lost while a lock taken later on another window is held",
        .source = MPICH_COMMIT("60ca21cf73d3"),
        .when = {.calls = ANY_ACCUMULATE,
                 .epoch = EPOCH_PASSIVE,
                 .only_if = has_newer_lock_elsewhere},
        .inject = inject_loss,
    },
    {
        /* The fence leaves eager sending switched on. Both sides skip the handshake here, so that
         * the real library stays in step. */
        .name = "start-after-fence-does-not-wait",
        .description = "The first MPI_Win_start after a fence does not wait for the post",
        .source = OMPI_COMMIT("1ebf9fd3a4db"),
        .needs_history = true,
        .when = {.calls = CALLS(POST) | CALLS(START), .only_if = is_first_since_fence},
        .inject = inject_nocheck,
    },
    {
        /* The array of ranks is made again only when its length changes. */
        .name = "start-keeps-old-group",
        .description =
            "Puts are lost if MPI_Win_start gets another group of the same size as before",
        .source = MPICH_COMMIT("264be641c733"),
        .needs_history = true,
        .when = {.call = CALL_PUT, .epoch = EPOCH_START, .only_if = has_other_members},
        .inject = inject_loss,
    },
    {
        /* The last operation carries the end of the epoch, and this packet has no room for it. */
        .name = "last-compare-and-swap-lost",
        .description =
            "MPI_Win_complete abandons a compare-and-swap that ends a series of operations",
        .source = MPICH_COMMIT("96731e562b91"),
        .hold = {.when = {.call = CALL_COMPARE_AND_SWAP,
                          .epoch = EPOCH_START,
                          .only_if = follows_other_operations}},
        .when = {.call = CALL_COMPLETE, .only_if = follows_compare_and_swap},
    },
    {0},
};
