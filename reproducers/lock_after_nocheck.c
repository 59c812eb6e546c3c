/* MPI_MODE_NOCHECK speaks of one epoch, so later locks of the same target are released as usual.
 * With any argument, the program leaves the assert out. */
#include <mpi.h>

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    int target = 0;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_create(&target, sizeof target, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    for (int epoch = 0; rank == 0 && epoch < 3; epoch++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, epoch == 0 && !workaround ? MPI_MODE_NOCHECK : 0, win);
        MPI_Win_unlock(1, win);
    }
    MPI_Win_free(&win);
    MPI_Finalize();
    return 0;
}
