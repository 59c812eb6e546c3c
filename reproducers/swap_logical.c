/* MPI_Compare_and_swap takes the logical types. With any argument, the program uses MPI_INTEGER. */
#include <mpi.h>

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    const MPI_Fint desired = 1;
    const MPI_Fint expected = 0;
    MPI_Fint flag = 0;
    MPI_Fint old;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_create(&flag, sizeof flag, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    MPI_Compare_and_swap(&desired, &expected, &old, workaround ? MPI_INTEGER : MPI_LOGICAL,
                         1 - rank, 0, win);
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
    MPI_Finalize();
    return 0;
}
