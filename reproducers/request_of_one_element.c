/* The request of an MPI_Rget_accumulate of one element completes. With any argument, the program
 * uses MPI_Get_accumulate. */
#include <mpi.h>

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    const long one = 1;
    long cell = 0;
    long old;
    MPI_Request request = MPI_REQUEST_NULL;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_create(&cell, sizeof cell, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_lock_all(0, win);
    if (workaround)
        MPI_Get_accumulate(&one, 1, MPI_LONG, &old, 1, MPI_LONG, 1 - rank, 0, 1, MPI_LONG,
                           MPI_REPLACE, win);
    else
        MPI_Rget_accumulate(&one, 1, MPI_LONG, &old, 1, MPI_LONG, 1 - rank, 0, 1, MPI_LONG,
                            MPI_REPLACE, win, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
    MPI_Finalize();
    return 0;
}
