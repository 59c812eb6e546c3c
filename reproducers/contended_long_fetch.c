/* Two ranks can add to one long array at the same time. */
#include <mpi.h>
#include <string.h>

enum { COUNT = 2000 };

int main(int argc, char **argv)
{
    static long operand[COUNT];
    static long old[COUNT];
    long *sums;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Win_allocate(sizeof operand, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &sums, &win);
    memset(sums, 0, sizeof operand);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock_all(0, win);
    for (int round = 0; round < 200; round++) {
        MPI_Accumulate(operand, COUNT, MPI_LONG, 0, 0, COUNT, MPI_LONG, MPI_SUM, win);
        MPI_Get_accumulate(operand, COUNT, MPI_LONG, old, COUNT, MPI_LONG, 0, 0, COUNT, MPI_LONG,
                           MPI_SUM, win);
        MPI_Win_flush(0, win);
    }
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
    MPI_Finalize();
    return 0;
}
