/* Faults in what the accumulate calls compute, and in what the multi-element ones fetch. */
#include "datatype.h"
#include "fault.h"
#include "scratch.h"

#define FRAGMENT_BYTES (32 * KIB)

static int round_to_double(struct call *call)
{
    long double *const operands = scratch_copy_origin(call);

    for (int i = 0; i < call->origin.count; i++)
        operands[i] = (double)operands[i];
    call->origin_address = operands;
    return forward(call);
}

static int replace_values_only(struct call *call)
{
    MPI_Datatype value;

    PMPI_Type_create_resized(MPI_LONG, 0, type_facts(MPI_LONG_INT).extent, &value);
    PMPI_Type_commit(&value);
    call->origin.type = call->target.type = value;

    const int status = forward(call);
    PMPI_Type_free(&value);
    return status;
}

static int elements_per_fragment(const struct call *call)
{
    return (int)(FRAGMENT_BYTES / type_facts(call->target.type).size);
}

static int overlap_fragments(struct call *call)
{
    forward_slice(*call, elements_per_fragment(call), 1);
    return forward(call);
}

/* Default ordering makes the read follow the update, so no flush is needed between them. */
static int fetch_after_update(struct call *call)
{
    struct call update = *call;

    update.id = CALL_ACCUMULATE;
    forward(&update);
    call->op = MPI_NO_OP;
    return forward(call);
}

static bool has_usable_origin(const struct call *call)
{
    return call->origin_address && call->origin.type == call->target.type &&
           call->origin.count == call->target.count;
}

static int fetch_contiguously(struct call *call)
{
    call->result_address = (char *)call->result_address + type_facts(call->result.type).true_lb;
    call->result = call->target;
    return forward(call);
}

static int fetch_first_fragment_only(struct call *call)
{
    const int fetched = elements_per_fragment(call);
    struct call rest = *call;

    rest.id = CALL_ACCUMULATE;
    if (call->op != MPI_NO_OP)
        forward_slice(rest, fetched, call->target.count - fetched);
    return forward_slice(*call, 0, fetched);
}

const struct fault accumulate_faults[] = {
    {
        .name = "self-accumulate-segv",
        .description = "MPI_Accumulate to the caller's own rank dies with SIGSEGV",
        .when = {.call = CALL_ACCUMULATE, .rank = TARGET_SELF, .even_if_empty = true},
        .inject = inject_segv,
    },
    {
        .name = "accumulate-min-uint16-signed",
        .description = "MPI_Accumulate with MPI_MIN compares MPI_UINT16_T as signed",
        .source = MPICH_ISSUE(6083),
        .when = {.call = CALL_ACCUMULATE, .op = MPI_MIN, .type = MPI_UINT16_T},
        .wrong_element = {1, MPI_INT16_T},
    },
    {
        .name = "accumulate-indexed-sum-replaces",
        .description = "MPI_Accumulate with MPI_SUM overwrites an indexed target",
        .source = OMPI_ISSUE(385),
        .when = {.call = CALL_ACCUMULATE, .op = MPI_SUM, .target = LAYOUT_INDEXED},
        .wrong_op = MPI_REPLACE,
    },
    {
        .name = "accumulate-prod-complex",
        .description = "MPI_Accumulate multiplies MPI_C_DOUBLE_COMPLEX part by part",
        .when = {.call = CALL_ACCUMULATE, .op = MPI_PROD, .type = MPI_C_DOUBLE_COMPLEX},
        .wrong_element = {2, MPI_DOUBLE},
    },
    {
        .name = "accumulate-long-double-rounded",
        .description = "MPI_Accumulate with MPI_SUM rounds MPI_LONG_DOUBLE operands to double",
        .source = "https://github.com/ofiwg/libfabric/issues/1124",
        .when = {.call = CALL_ACCUMULATE, .op = MPI_SUM, .type = MPI_LONG_DOUBLE},
        .inject = round_to_double,
    },
    {
        .name = "accumulate-maxloc-2int",
        .description = "MPI_Accumulate with MPI_MAXLOC on MPI_2INT keeps the larger index",
        .source = MPICH_COMMIT("ce8bc3105907"),
        .when = {.call = CALL_ACCUMULATE, .op = MPI_MAXLOC, .type = MPI_2INT},
        .wrong_op = MPI_MAX,
        .wrong_element = {2, MPI_INT},
    },
    {
        .name = "accumulate-replace-long-int",
        .description = "MPI_Accumulate with MPI_REPLACE on MPI_LONG_INT leaves the old index",
        .source = MPICH_COMMIT("1dcc09287e19"),
        .when = {.call = CALL_ACCUMULATE, .op = MPI_REPLACE, .type = MPI_LONG_INT},
        .inject = replace_values_only,
    },
    {
        .name = "accumulate-fragments-overlap",
        .description = "MPI_Accumulate with MPI_SUM adds the element at 32 KiB twice",
        .source = OMPI_COMMIT("7f6de57653ea"),
        .when = {.call = CALL_ACCUMULATE,
                 .op = MPI_SUM,
                 .origin = LAYOUT_PLAIN,
                 .target = LAYOUT_PLAIN,
                 .min_bytes = FRAGMENT_BYTES + 1},
        .inject = overlap_fragments,
    },
    {
        .name = "raccumulate-lxor-bitwise",
        .description = "MPI_Raccumulate with MPI_LXOR on MPI_INT computes MPI_BXOR",
        .when = {.call = CALL_RACCUMULATE, .op = MPI_LXOR, .type = MPI_INT},
        .wrong_op = MPI_BXOR,
    },
    {
        .name = "get-accumulate-bor-returns-new",
        .description = "MPI_Get_accumulate with MPI_BOR fetches the updated values",
        .when = {.call = CALL_GET_ACCUMULATE, .op = MPI_BOR},
        .inject = fetch_after_update,
    },
    {
        .name = "get-accumulate-no-op-stores",
        .description = "MPI_Get_accumulate with MPI_NO_OP stores the origin if one is given",
        .source = OMPI_COMMIT("3ccf7e3a7e08"),
        .when = {.call = CALL_GET_ACCUMULATE, .op = MPI_NO_OP, .only_if = has_usable_origin},
        .wrong_op = MPI_REPLACE,
    },
    {
        .name = "get-accumulate-result-packed",
        .description = "MPI_Get_accumulate from a plain target ignores the result type's gaps",
        .source = OMPI_ISSUE(6275),
        .when = {.call = CALL_GET_ACCUMULATE, .result = LAYOUT_GAPPED, .target = LAYOUT_PLAIN},
        .inject = fetch_contiguously,
    },
    {
        .name = "get-accumulate-large-result-cut",
        .description = "MPI_Get_accumulate updates everything but fetches only the first 32 KiB",
        .source = MPICH_COMMIT("b32b36c4185d"),
        .when = {.call = CALL_GET_ACCUMULATE,
                 .origin = LAYOUT_PLAIN,
                 .result = LAYOUT_PLAIN,
                 .target = LAYOUT_PLAIN,
                 .min_bytes = FRAGMENT_BYTES + 1,
                 .only_if = has_usable_origin},
        .inject = fetch_first_fragment_only,
    },
    {0},
};
