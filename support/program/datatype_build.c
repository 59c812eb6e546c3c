/* Makes a recorded datatype again, with the same constructors. */
#include "support/program/datatype.h"

#include "support/runtime/check.h"

#include <stdlib.h>

static MPI_Datatype construct(const struct fz_node *node, int *const n[], const MPI_Aint *starts,
                              MPI_Datatype *parts)
{
    const int count = (int)node->length;
    MPI_Datatype type = MPI_DATATYPE_NULL;

    switch (node->constructor) {
    case FZ_DUP:
        RC_MPI(MPI_Type_dup(*parts, &type));
        break;
    case FZ_CONTIGUOUS:
        RC_MPI(MPI_Type_contiguous(*n[0], *parts, &type));
        break;
    case FZ_RESIZED:
        RC_MPI(MPI_Type_create_resized(*parts, (MPI_Aint)*node->lists[0], (MPI_Aint)*node->lists[1],
                                       &type));
        break;
    case FZ_VECTOR:
        RC_MPI(MPI_Type_vector(*n[0], *n[1], *n[2], *parts, &type));
        break;
    case FZ_HVECTOR:
        RC_MPI(MPI_Type_create_hvector(*n[0], *n[1], (MPI_Aint)*node->lists[2], *parts, &type));
        break;
    case FZ_INDEXED_BLOCK:
        RC_MPI(MPI_Type_create_indexed_block(count, *n[0], n[1], *parts, &type));
        break;
    case FZ_HINDEXED_BLOCK:
        RC_MPI(MPI_Type_create_hindexed_block(count, *n[0], starts, *parts, &type));
        break;
    case FZ_INDEXED:
        RC_MPI(MPI_Type_indexed(count, n[0], n[1], *parts, &type));
        break;
    case FZ_HINDEXED:
        RC_MPI(MPI_Type_create_hindexed(count, n[0], starts, *parts, &type));
        break;
    case FZ_STRUCT:
        RC_MPI(MPI_Type_create_struct(count, n[0], starts, parts, &type));
        break;
    case FZ_SUBARRAY:
        RC_MPI(MPI_Type_create_subarray(count, n[0], n[1], n[2], *n[3], *parts, &type));
        break;
    default:
        RC_MPI(MPI_Type_create_darray(*n[0], *n[1], count, n[2], n[3], n[4], n[5], *n[6], *parts,
                                      &type));
    }
    return type;
}

/* NOLINTNEXTLINE(misc-no-recursion): a datatype is a tree. */
MPI_Datatype fz_datatype_build(const struct fz_node *node, MPI_Aint shift)
{
    if (node->constructor == FZ_PREDEFINED)
        return node->element->mpi;
    const size_t room = node->length + 1;
    MPI_Datatype *parts = rc_alloc(room, sizeof(MPI_Datatype));
    MPI_Aint *starts = rc_alloc(room, sizeof *starts);
    int *ints = rc_alloc(FZ_MOST_LISTS * room, sizeof *ints);
    int *lists[FZ_MOST_LISTS];
    size_t list = 0;

    for (size_t i = 0; i < FZ_MOST_LISTS; i++)
        lists[i] = ints + i * room;
    for (const char *kind = fz_signatures[node->constructor].arguments; *kind;
         list += *kind++ != '#') {
        for (size_t i = 0; *kind != '#' && i < fz_argument_length(node, *kind); i++) {
            lists[list][i] = (int)node->lists[list][i];
            if (*kind == 'A')
                starts[i] = (MPI_Aint)node->lists[list][i] + shift;
        }
    }
    for (size_t i = 0; i < node->part_count; i++)
        parts[i] = fz_datatype_build(node->parts[i], 0);
    MPI_Datatype type = construct(node, lists, starts, parts);

    for (size_t i = 0; i < node->part_count; i++)
        if (node->parts[i]->constructor != FZ_PREDEFINED)
            RC_MPI(MPI_Type_free(&parts[i]));
    free(ints);
    free(starts);
    free(parts);
    return type;
}
