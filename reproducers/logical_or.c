/* False LOR true is true. With any argument, the program treats the word as four 8-bit elements. */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    MPI_Datatype type = workaround ? MPI_INT8_T : MPI_INT32_T;
    const int count = workaround ? 4 : 1;
    const int32_t operand = 1;
    int32_t flag = 0;
    int wrong = 0;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_create(&flag, sizeof flag, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    if (rank == 0)
        MPI_Accumulate(&operand, count, type, 1, 0, count, type, MPI_LOR, win);
    MPI_Win_fence(0, win);
    wrong = rank == 1 && !flag;
    if (wrong)
        puts("the flag is still false");
    MPI_Win_free(&win);
    MPI_Finalize();
    return wrong;
}
