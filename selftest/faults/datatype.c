#include "datatype.h"

#include "support/runtime/deprecated.h"

struct type_facts type_facts(MPI_Datatype type)
{
    struct type_facts facts;
    int integers, addresses, types;
    MPI_Count size;
    MPI_Aint lb;

    PMPI_Type_get_envelope(type, &integers, &addresses, &types, &facts.combiner);
    RC_WITH_COUNTS(PMPI_Type_size)(type, &size);
    PMPI_Type_get_extent(type, &lb, &facts.extent);
    PMPI_Type_get_true_extent(type, &facts.true_lb, &facts.true_extent);
    facts.size = (MPI_Aint)size;
    return facts;
}

bool shape_is_valid(struct shape shape)
{
    return shape.type && shape.type != MPI_DATATYPE_NULL && shape.count >= 0;
}

MPI_Aint shape_bytes(struct shape shape)
{
    MPI_Count size = 0;

    if (shape_is_valid(shape))
        RC_WITH_COUNTS(PMPI_Type_size)(shape.type, &size);
    return (MPI_Aint)size * shape.count;
}

int forward_shifted(struct call call, MPI_Aint bytes)
{
    MPI_Datatype shifted;

    PMPI_Type_create_hindexed(1, &call.target.count, &bytes, call.target.type, &shifted);
    PMPI_Type_commit(&shifted);
    call.target = (struct shape){1, shifted};

    const int status = forward(&call);
    PMPI_Type_free(&shifted);
    return status;
}

int forward_slice(struct call call, int first, int count)
{
    const MPI_Aint skipped = first * type_facts(call.target.type).size;

    if (call.origin_address)
        call.origin_address = (const char *)call.origin_address + skipped;
    if (call.result_address)
        call.result_address = (char *)call.result_address + skipped;
    call.origin.count = call.result.count = call.target.count = count;
    return skipped == 0 ? forward(&call) : forward_shifted(call, skipped);
}
