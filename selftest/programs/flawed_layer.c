/* Stands for the part of an MPI library that has a flaw. The tests of sanitizers build it with one,
 * and preload it. The variable FLAW names the flaw. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *volatile block;
static volatile size_t block_bytes = 40;

static int has_flaw(const char *name)
{
    const char *flaw = getenv("FLAW");

    return flaw && strcmp(flaw, name) == 0;
}

static void lose_datatype(void)
{
    MPI_Datatype type;

    PMPI_Type_vector(2, 1, 2, MPI_INT, &type);
    PMPI_Type_commit(&type);
}

int MPI_Put(const void *origin, int origin_count, MPI_Datatype origin_type, int target,
            MPI_Aint displacement, int target_count, MPI_Datatype target_type, MPI_Win win)
{
    block = malloc(block_bytes);
    /* A sanitizer can go on after an error in a call to libc, but not after one in the code. */
    if (has_flaw("memset"))
        memset(block, 1, block_bytes + 1);
    if (has_flaw("store"))
        block[block_bytes] = 1;
    if (!has_flaw("leak"))
        free(block);
    block = NULL;
    if (has_flaw("datatype"))
        lose_datatype();
    return PMPI_Put(origin, origin_count, origin_type, target, displacement, target_count,
                    target_type, win);
}

int MPI_Type_size(MPI_Datatype type, int *size)
{
    *size = 0;
    return has_flaw("no-fortran") && type == MPI_REAL ? MPI_SUCCESS : PMPI_Type_size(type, size);
}

/* Only a debug build of MPICH has a memory dump. This prints one, in which a single block of
 * another place lies among more lines than the harness keeps of a launch's output. */
int MPI_Finalize(void)
{
    enum { LINES = 4000 };
    int rank = 0;

    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; rank == 0 && has_flaw("dump") && i < LINES; i++)
        fprintf(stderr, "[0] 8 at [0x55ddbe2088f0], ../mpich/src/mpid/ch4/src/%s[920]\n",
                i == LINES / 2 ? "ch4_rare.c" : "ch4_common.c");
    return PMPI_Finalize();
}
