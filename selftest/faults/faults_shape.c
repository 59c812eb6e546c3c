/* Faults with datatypes of rare shapes, and with their lifetimes. */
#include "datatype.h"
#include "fault.h"
#include "held.h"
#include "scratch.h"

#include <stdlib.h>

/* The depth of Open MPI's static stack of loops. */
enum { LOOP_STACK = 5 };

/* The arguments of the constructor; all empty for a predefined type. */
struct contents {
    int combiner, integer_count, type_count;
    int *integers;
    MPI_Aint *addresses;
    MPI_Datatype *types;
};

static struct contents contents_of(MPI_Datatype type)
{
    struct contents c = {0};
    int address_count;

    PMPI_Type_get_envelope(type, &c.integer_count, &address_count, &c.type_count, &c.combiner);
    if (c.combiner == MPI_COMBINER_NAMED)
        return (struct contents){.combiner = c.combiner};
    c.integers = must_allocate((size_t)(c.integer_count + 1) * sizeof(int));
    c.addresses = must_allocate((size_t)(address_count + 1) * sizeof(MPI_Aint));
    c.types = must_allocate((size_t)(c.type_count + 1) * sizeof(MPI_Datatype));
    PMPI_Type_get_contents(type, c.integer_count, address_count, c.type_count, c.integers,
                           c.addresses, c.types);
    return c;
}

static bool was_constructed(MPI_Datatype type)
{
    const int combiner = type_facts(type).combiner;

    return combiner != MPI_COMBINER_NAMED && combiner != MPI_COMBINER_F90_REAL &&
           combiner != MPI_COMBINER_F90_INTEGER && combiner != MPI_COMBINER_F90_COMPLEX;
}

static bool type_is(MPI_Datatype type, bool (*is)(const struct contents *))
{
    const struct contents contents = contents_of(type);
    const bool answer = is(&contents);

    for (int i = 0; i < contents.type_count; i++)
        if (was_constructed(contents.types[i]))
            PMPI_Type_free(&contents.types[i]);
    free(contents.integers);
    free(contents.addresses);
    free(contents.types);
    return answer;
}

static bool is_fortran_subarray(const struct contents *c)
{
    return c->combiner == MPI_COMBINER_SUBARRAY && c->integers[0] > 1 &&
           c->integers[c->integer_count - 1] == MPI_ORDER_FORTRAN;
}

static bool has_empty_block(const struct contents *c)
{
    if (c->combiner != MPI_COMBINER_INDEXED && c->combiner != MPI_COMBINER_HINDEXED &&
        c->combiner != MPI_COMBINER_STRUCT)
        return false;
    for (int i = 1; i <= c->integers[0]; i++)
        if (c->integers[i] == 0)
            return true;
    return false;
}

static bool is_out_of_order(const struct contents *c)
{
    if (!c->integers)
        return false;
    const bool in_bytes =
        c->combiner == MPI_COMBINER_HINDEXED || c->combiner == MPI_COMBINER_HINDEXED_BLOCK;
    const int *const displacements = c->integers + c->integer_count - c->integers[0];

    for (int i = 1; i < c->integers[0]; i++)
        if (in_bytes ? c->addresses[i] < c->addresses[i - 1]
                     : displacements[i] < displacements[i - 1])
            return true;
    return false;
}

static bool is_deep(const struct contents *c)
{
    static _Thread_local int depth;

    depth++;
    const bool answer = c->type_count > 0 && (depth >= LOOP_STACK || type_is(c->types[0], is_deep));
    depth--;
    return answer;
}

static bool target_is_fortran_subarray(const struct call *call)
{
    return type_is(call->target.type, is_fortran_subarray);
}

static bool target_has_empty_block(const struct call *call)
{
    return type_is(call->target.type, has_empty_block);
}

static bool target_is_deep(const struct call *call)
{
    return type_is(call->target.type, is_deep);
}

static bool target_is_permutation(const struct call *call)
{
    const struct type_facts facts = type_facts(call->target.type);

    return facts.size == facts.true_extent && type_is(call->target.type, is_out_of_order);
}

static bool origin_repeats_elements(const struct call *call)
{
    const struct type_facts facts = type_facts(call->origin.type);

    return facts.size > facts.true_extent || (call->origin.count > 1 && facts.extent == 0);
}

static int abandon_gets(struct call *call)
{
    held_discard(call);
    return forward(call);
}

const struct fault shape_faults[] = {
    {
        /* The test for one contiguous piece looks at the last dimension, whatever the order. */
        .name = "fortran-subarray-dense",
        .description = "A get takes a subarray in Fortran order at the target for contiguous",
        .source = OMPI_COMMIT("949abe45cd1d"),
        .when = {.calls = ANY_GET, .target = LAYOUT_GAPPED, .only_if = target_is_fortran_subarray},
        .inject = inject_dense_target,
    },
    {
        /* A piece of no length is taken for the end of the list. */
        .name = "empty-block-ends-type",
        .description = "An accumulate is lost if its target type has a block of length zero",
        .source = MPICH_COMMIT("7c2858833111"),
        .when = {.calls = ANY_ACCUMULATE,
                 .target = LAYOUT_GAPPED,
                 .only_if = target_has_empty_block},
        .inject = inject_loss,
    },
    {
        /* A size that equals the extent is taken for contiguity. */
        .name = "permutation-taken-for-contiguous",
        .description = "A put ignores the order of an indexed target type that has no gaps",
        .source = OMPI_COMMIT("6913a0f3cfce"),
        .when = {.calls = ANY_PUT, .target = LAYOUT_INDEXED, .only_if = target_is_permutation},
        .inject = inject_dense_target,
    },
    {
        /* The description that is sent to the target has room for a fixed depth. */
        .name = "deep-type-flattened",
        .description = "A put ignores the gaps of a target type that is nested five deep",
        .source = OMPI_COMMIT("1a3597aa93f6"),
        .when = {.calls = ANY_PUT, .target = LAYOUT_GAPPED, .only_if = target_is_deep},
        .inject = inject_dense_target,
    },
    {
        /* The check of the length uses the span of the type in place of its size. */
        .name = "repeating-origin-refused",
        .description = "A put from a type that reads some elements twice raises MPI_ERR_TYPE",
        .source = OMPI_COMMIT("df14cbf03983"),
        .when = {.calls = ANY_PUT, .only_if = origin_repeats_elements},
        .error = MPI_ERR_TYPE,
    },
    {
        /* The pending get holds no reference to the type that it will unpack with. */
        .name = "freed-type-abandons-get",
        .description = "MPI_Type_free of the result type of a pending get abandons that get",
        .source = MPICH_COMMIT("3e8351f4d00e"),
        .hold = {.when = {.call = CALL_GET, .result = LAYOUT_GAPPED}},
        .when = {.call = CALL_TYPE_FREE},
        .inject = abandon_gets,
    },
    {0},
};
