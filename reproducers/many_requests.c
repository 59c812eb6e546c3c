/* An epoch can have a thousand calls of MPI_Rput under way. With any argument, the program uses
 * MPI_Put and a flush. */
#include <mpi.h>

enum { CALLS = 1000 };

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    static int target[CALLS];
    MPI_Request requests[CALLS];
    const int origin = 1;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_create(target, sizeof target, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_lock_all(0, win);
    for (int i = 0; i < CALLS; i++) {
        if (workaround)
            MPI_Put(&origin, 1, MPI_INT, 1 - rank, i, 1, MPI_INT, win);
        else
            MPI_Rput(&origin, 1, MPI_INT, 1 - rank, i, 1, MPI_INT, win, &requests[i]);
    }
    if (workaround)
        MPI_Win_flush(1 - rank, win);
    for (int i = 0; i < CALLS && !workaround; i++)
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
    MPI_Finalize();
    return 0;
}
