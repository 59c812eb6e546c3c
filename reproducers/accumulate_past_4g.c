/* An accumulate reaches a place that is more than 4 GiB into the window. Only two pages of it
 * are touched. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    const MPI_Aint far = (MPI_Aint)1 << 32;
    const int operand = 7;
    int *memory = calloc((size_t)far + sizeof(int), 1);
    int wrong = 0;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (!memory)
        return MPI_Abort(MPI_COMM_WORLD, 77);
    MPI_Win_create(memory, far + (MPI_Aint)sizeof(int), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    if (rank == 0)
        MPI_Accumulate(&operand, 1, MPI_INT, 1, far, 1, MPI_INT, MPI_SUM, win);
    MPI_Win_fence(0, win);
    wrong = rank == 1 && memory[far / sizeof(int)] != 7;
    if (wrong)
        printf("expected 7, found %d; the window starts with %d\n", memory[far / sizeof(int)],
               memory[0]);
    MPI_Win_free(&win);
    free(memory);
    MPI_Finalize();
    return wrong;
}
