/* MPI_Win_flush_all completes a get in any passive epoch, also in one of MPI_Win_lock. With any
 * argument, the program flushes the target by its rank. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    int target = 42;
    int fetched = 0;
    int wrong = 0;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_create(&target, sizeof target, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    if (rank == 0) {
        MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
        MPI_Get(&fetched, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
        if (workaround)
            MPI_Win_flush(1, win);
        else
            MPI_Win_flush_all(win);
        wrong = fetched != 42;
        if (wrong)
            printf("after the flush: expected 42, found %d\n", fetched);
        MPI_Win_unlock(1, win);
    }
    MPI_Win_free(&win);
    MPI_Finalize();
    return wrong;
}
