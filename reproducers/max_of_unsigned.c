/* The maximum of the unsigned numbers 1 and 2^31 is 2^31. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    const unsigned operand = 1U << 31;
    unsigned maximum = 1;
    int wrong = 0;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_create(&maximum, sizeof maximum, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    if (rank == 0)
        MPI_Accumulate(&operand, 1, MPI_UNSIGNED, 1, 0, 1, MPI_UNSIGNED, MPI_MAX, win);
    MPI_Win_fence(0, win);
    wrong = rank == 1 && maximum != operand;
    if (wrong)
        printf("expected %u, found %u\n", operand, maximum);
    MPI_Win_free(&win);
    MPI_Finalize();
    return wrong;
}
