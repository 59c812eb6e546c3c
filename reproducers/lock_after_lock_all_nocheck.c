/* An epoch of MPI_Win_lock_all with MPI_MODE_NOCHECK leaves no lock behind. With any argument,
 * the program leaves the assert out. */
#include <mpi.h>

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    const int origin = 1;
    int target = 0;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_create(&target, sizeof target, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_lock_all(workaround ? 0 : MPI_MODE_NOCHECK, win);
    MPI_Put(&origin, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, win);
    MPI_Win_unlock_all(win);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, win);
    MPI_Win_unlock(rank, win);
    MPI_Win_free(&win);
    MPI_Finalize();
    return 0;
}
