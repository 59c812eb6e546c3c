/* Faults in opening epochs, in ending exposure, and in what locks exclude. */
#include "fault.h"
#include "window.h"

static bool has_empty_group(const struct call *call)
{
    int size = -1;

    if (call->group != MPI_GROUP_NULL)
        PMPI_Group_size(call->group, &size);
    return size == 0;
}

int postpone_wait(struct call *call)
{
    window_state(call->win)->wait_is_pending = true;
    return MPI_SUCCESS;
}

static int claim_exposure_over(struct call *call)
{
    const int status = forward(call);

    if (status != MPI_SUCCESS || *call->flag)
        return status;
    *call->flag = 1;
    return postpone_wait(call);
}

/* The real epoch has to end before the window is exposed again, locked or freed. */
void settle_wait(const struct call *call)
{
    if (call->id != CALL_POST && call->id != CALL_FENCE && call->id != CALL_LOCK &&
        call->id != CALL_LOCK_ALL && call->id != CALL_DETACH && call->id != CALL_FREE)
        return;

    struct window_state *const state = window_state(call->win);
    if (state->wait_is_pending) {
        state->wait_is_pending = false;
        PMPI_Win_wait(call->win);
    }
}

int inject_shared_lock(struct call *call)
{
    if (call->lock_type == MPI_LOCK_EXCLUSIVE)
        call->lock_type = MPI_LOCK_SHARED;
    return forward(call);
}

int inject_nocheck(struct call *call)
{
    call->asserts |= MPI_MODE_NOCHECK;
    return forward(call);
}

const struct fault epoch_faults[] = {
    {
        .name = "post-noput-error",
        .description = "MPI_Win_post with MPI_MODE_NOPUT raises MPI_ERR_ASSERT",
        .when = {.call = CALL_POST, .asserts = MPI_MODE_NOPUT},
        .error = MPI_ERR_ASSERT,
    },
    {
        .name = "start-empty-group-error",
        .description = "MPI_Win_start with an empty group raises MPI_ERR_RMA_SYNC",
        .source = OMPI_ISSUE(8677),
        .when = {.call = CALL_START, .only_if = has_empty_group},
        .error = MPI_ERR_RMA_SYNC,
    },
    {
        .name = "wait-allocate-returns-early",
        .description = "MPI_Win_wait on an allocated window does not wait for the origins",
        .source = OMPI_PULL(925),
        .when = {.call = CALL_WAIT, .flavor = MPI_WIN_FLAVOR_ALLOCATE},
        .inject = postpone_wait,
        .observe = settle_wait,
    },
    {
        .name = "test-true-early",
        .description = "MPI_Win_test reports the end of an epoch that origins still use",
        .source = OMPI_COMMIT("9c7b6a43529d"),
        .when = {.call = CALL_TEST},
        .inject = claim_exposure_over,
        .observe = settle_wait,
    },
    {
        .name = "lock-self-exclusive-is-shared",
        .description = "An exclusive lock on the caller's own rank admits shared lockers",
        .source = OMPI_ISSUE(3571),
        .when = {.call = CALL_LOCK, .rank = TARGET_SELF},
        .inject = inject_shared_lock,
    },
    {
        .name = "lock-all-ignores-exclusive",
        .description = "MPI_Win_lock_all on an allocated window ignores exclusive locks",
        .source = OMPI_COMMIT("020f01155258"),
        .when = {.call = CALL_LOCK_ALL, .flavor = MPI_WIN_FLAVOR_ALLOCATE},
        .inject = inject_nocheck,
    },
    {0},
};
