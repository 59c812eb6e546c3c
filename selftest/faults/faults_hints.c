/* Faults in the code that a library runs only for windows with some hint. */
#include "datatype.h"
#include "fault.h"
#include "window.h"

static bool has_blocking_fence(const struct call *call)
{
    return creation_of(call)->has_blocking_fence;
}

static bool attaches_together(const struct call *call)
{
    return creation_of(call)->attaches_together;
}

static bool has_one_operator(const struct call *call)
{
    return creation_of(call)->has_one_operator;
}

static bool has_one_operator_and_shifted_result(const struct call *call)
{
    return has_one_operator(call) && shape_is_valid(call->result) &&
           type_facts(call->result.type).true_lb > 0;
}

static int ignore_lower_bound_of_result(struct call *call)
{
    call->result_address = (char *)call->result_address - type_facts(call->result.type).true_lb;
    return forward(call);
}

const struct fault hint_faults[] = {
    {
        .name = "blocking-fence-loses-accumulates",
        .description = "With blocking_fence, a fence does not complete MPI_Get_accumulate",
        .when = {.call = CALL_GET_ACCUMULATE, .epoch = EPOCH_FENCE, .only_if = has_blocking_fence},
        .inject = inject_loss,
    },
    {
        .name = "coll-attach-accumulate-segv",
        .description = "With coll_attach, MPI_Get_accumulate on a dynamic window crashes",
        .source = MPICH_COMMIT("39bb02c359"),
        .when = {.call = CALL_GET_ACCUMULATE,
                 .flavor = MPI_WIN_FLAVOR_DYNAMIC,
                 .only_if = attaches_together},
        .inject = inject_segv,
    },
    {
        .name = "same-op-gapped-request-completes-early",
        .description = "With same_op, an MPI_Rget_accumulate on a type with gaps completes at once",
        .source = MPICH_COMMIT("2e59c561e6"),
        .hold = {.when = {.call = CALL_RGET_ACCUMULATE,
                          .target = LAYOUT_GAPPED,
                          .only_if = has_one_operator}},
    },
    {
        .name = "same-op-result-lower-bound",
        .description = "With same_op, the lower bound of an accumulate's result type is ignored",
        .when = {.calls = CALLS(GET_ACCUMULATE) | CALLS(RGET_ACCUMULATE),
                 .only_if = has_one_operator_and_shifted_result},
        .inject = ignore_lower_bound_of_result,
    },
    {0},
};
