/* When MPI_Win_unlock returns, a fetch of the epoch has its result. Here the target stays
 * outside MPI for a while, and a third rank fills its queue through another window. With any
 * argument, the program calls MPI_Win_flush before the unlock. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

enum { FLOODER = 1, TARGET = 2, FLOOD = 900 };

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    static long fetched[FLOOD];
    const long zero = 0;
    long targets[2] = {42, 42};
    MPI_Win windows[2];
    int wrong = 0;
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 2; i++)
        MPI_Win_create(&targets[i], sizeof(long), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &windows[i]);
    MPI_Win own = windows[rank % 2];
    /* Taking the lock and setting up the connection need the target, so they come first. */
    if (rank != TARGET) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, TARGET, 0, own);
        MPI_Fetch_and_op(&zero, &fetched[1], MPI_LONG, TARGET, 0, MPI_SUM, own);
        MPI_Win_flush(TARGET, own);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    usleep(rank == TARGET ? 500000 : rank == FLOODER ? 100000 : 300000);
    if (rank != TARGET) {
        for (int i = 0; i < (rank == FLOODER ? FLOOD : 1); i++)
            MPI_Fetch_and_op(&zero, &fetched[i], MPI_LONG, TARGET, 0, MPI_SUM, own);
        if (workaround || rank == FLOODER)
            MPI_Win_flush(TARGET, own);
        MPI_Win_unlock(TARGET, own);
        wrong = fetched[0] != 42;
    }
    if (wrong)
        printf("after the unlock: expected 42, found %ld\n", fetched[0]);
    for (int i = 0; i < 2; i++)
        MPI_Win_free(&windows[i]);
    MPI_Finalize();
    return wrong;
}
