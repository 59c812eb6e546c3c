/* Two ranks can fetch from and add to each other's long arrays, one call in each epoch. */
#include <mpi.h>

enum { COUNT = 8192 };

int main(int argc, char **argv)
{
    static int operand[COUNT];
    static int old[COUNT];
    static int sums[COUNT];
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_create(sums, sizeof sums, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    for (int round = 0; round < 3000; round++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1 - rank, 0, win);
        MPI_Get_accumulate(operand, COUNT, MPI_INT, old, COUNT, MPI_INT, 1 - rank, 0, COUNT,
                           MPI_INT, MPI_SUM, win);
        MPI_Win_unlock(1 - rank, win);
    }
    MPI_Win_free(&win);
    MPI_Finalize();
    return 0;
}
