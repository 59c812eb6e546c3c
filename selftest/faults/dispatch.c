/* Applies the chosen fault to a call. */
#include "accidents.h"
#include "datatype.h"
#include "fault.h"
#include "held.h"
#include "scratch.h"
#include "touched.h"
#include "window.h"

#include <unistd.h>

int inject_segv(struct call *call)
{
    /* A pointer that the compiler knew to be null could become a trap instruction, and SIGILL. */
    volatile int *volatile nowhere = NULL;

    *nowhere = (int)call->id; /* NOLINT(clang-analyzer-core.NullDereference): the fault */
    return MPI_ERR_INTERN;
}

int inject_hang(struct call *call)
{
    (void)call;
    for (;;)
        pause();
    return MPI_ERR_INTERN;
}

int inject_loss(struct call *call)
{
    call->rank = MPI_PROC_NULL;
    return call->request ? forward(call) : MPI_SUCCESS;
}

int inject_dense_target(struct call *call)
{
    const MPI_Aint start = type_facts(call->target.type).true_lb;

    call->target = (struct shape){(int)shape_bytes(call->target), MPI_BYTE};
    return forward_shifted(*call, start);
}

static void mistake_elements(struct shape *shape, struct shape element)
{
    if (shape->type)
        *shape = (struct shape){shape->count * element.count, element.type};
}

static void mistake_arguments(const struct fault *fault, struct call *call)
{
    if (fault->wrong_op)
        call->op = fault->wrong_op;
    if (fault->wrong_element.type) {
        mistake_elements(&call->origin, fault->wrong_element);
        mistake_elements(&call->result, fault->wrong_element);
        mistake_elements(&call->target, fault->wrong_element);
    }
}

static int run_faulty(const struct fault *fault, struct call call)
{
    /* Operations that are still held when their epoch ends can never be issued legally, so they are
     * dropped. */
    if (call_ends_access(&call))
        held_discard(&call);
    mistake_arguments(fault, &call);

    const int status = fault->inject ? fault->inject(&call) : forward(&call);
    if (status != MPI_SUCCESS || !fault->error)
        return status;
    PMPI_Win_call_errhandler(call.win, fault->error);
    return fault->error;
}

static int run(const struct fault *fault, const struct call *call)
{
    if (trigger_matches(&fault->hold.when, call))
        return held_add(call, &fault->hold);
    if (trigger_matches(&fault->when, call))
        return run_faulty(fault, *call);

    const int status = held_issue_before(call);
    return status == MPI_SUCCESS ? forward(call) : status;
}

int dispatch(const struct call *call)
{
    if (!inject_accidents(call))
        return MPI_SUCCESS;
    if (!chosen_fault && !surveying)
        return forward(call);
    touched_record(call);
    if (chosen_fault && chosen_fault->observe)
        chosen_fault->observe(call);

    const int status = chosen_fault ? run(chosen_fault, call) : forward(call);
    if (status == MPI_SUCCESS) {
        scratch_free_after(call);
        window_record(call);
    }
    return status;
}
