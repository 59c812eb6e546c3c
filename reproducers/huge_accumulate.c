/* MPI_Accumulate_c takes a count above INT_MAX. This needs about 6 GiB of memory. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    const MPI_Count count = ((MPI_Count)1 << 31) + 8;
    signed char *memory = calloc((size_t)count, 1);
    int wrong = 0;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (!memory)
        return MPI_Abort(MPI_COMM_WORLD, 77);
    if (rank == 0)
        memory[count - 1] = 7;
    MPI_Win_create(memory, count, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    if (rank == 0)
        MPI_Accumulate_c(memory, count, MPI_INT8_T, 1, 0, count, MPI_INT8_T, MPI_SUM, win);
    MPI_Win_fence(0, win);
    wrong = memory[count - 1] != 7;
    if (wrong)
        printf("expected 7, found %d\n", memory[count - 1]);
    MPI_Win_free(&win);
    free(memory);
    MPI_Finalize();
    return wrong;
}
