/* 1.5 + 2.25 is 3.75, also for Fortran's REAL, which is taken to be a float here. With any
 * argument, the program uses MPI_Get_accumulate. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    const float operand = 2.25F;
    float sum = 1.5F;
    float old;
    int wrong = 0;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_create(&sum, sizeof sum, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    if (rank == 0 && workaround)
        MPI_Get_accumulate(&operand, 1, MPI_REAL, &old, 1, MPI_REAL, 1, 0, 1, MPI_REAL, MPI_SUM,
                           win);
    else if (rank == 0)
        MPI_Fetch_and_op(&operand, &old, MPI_REAL, 1, 0, MPI_SUM, win);
    MPI_Win_fence(0, win);
    wrong = rank == 1 && sum != 3.75F;
    if (wrong)
        printf("expected 3.75, found %g\n", sum);
    MPI_Win_free(&win);
    MPI_Finalize();
    return wrong;
}
