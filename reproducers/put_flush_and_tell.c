/* After a flush, puts are in the target's window, so a third rank that is told of them gets the
 * new value. With any argument, the program writes with MPI_Accumulate and MPI_REPLACE. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

enum { ROUNDS = 10, PUTS = 500 };

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    int target[PUTS] = {0};
    int stale = 0;
    int wrong = 0;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_create(target, sizeof target, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_lock_all(0, win);
    for (int round = 1; round <= ROUNDS; round++) {
        int found;
        if (rank == 0) {
            /* Meanwhile the calls of both others reach this rank, which may take them in any order.
             */
            usleep(30000);
        } else if (rank == 1) {
            for (int i = 0; i < PUTS; i++) {
                if (workaround)
                    MPI_Accumulate(&round, 1, MPI_INT, 0, i, 1, MPI_INT, MPI_REPLACE, win);
                else
                    MPI_Put(&round, 1, MPI_INT, 0, i, 1, MPI_INT, win);
            }
            MPI_Win_flush(0, win);
            MPI_Send(NULL, 0, MPI_BYTE, 2, 0, MPI_COMM_WORLD);
        } else {
            MPI_Recv(NULL, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            MPI_Get(&found, 1, MPI_INT, 0, PUTS - 1, 1, MPI_INT, win);
            MPI_Win_flush(0, win);
            stale += found != round;
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
    wrong = stale > 0;
    if (wrong)
        printf("%d of %d gets found the old value\n", stale, ROUNDS);
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
    MPI_Finalize();
    return wrong;
}
