/* When the request of an MPI_Rget is complete, the data is in the origin buffer. With any
 * argument, the program also calls MPI_Win_flush_local. */
#include <mpi.h>
#include <stdio.h>

enum { PIECES = 60 };

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    int target[PIECES];
    int origin[PIECES][2] = {{0}};
    MPI_Datatype strided;
    MPI_Request request;
    int wrong = 0;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Type_vector(PIECES, 1, 2, MPI_INT, &strided);
    MPI_Type_commit(&strided);
    for (int i = 0; i < PIECES; i++)
        target[i] = 42;
    MPI_Win_create(target, sizeof target, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_lock_all(0, win);
    MPI_Rget(origin, 1, strided, 1 - rank, 0, PIECES, MPI_INT, win, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (workaround)
        MPI_Win_flush_local(1 - rank, win);
    wrong = origin[PIECES - 1][0] != 42;
    if (wrong)
        printf("after the wait: expected 42, found %d\n", origin[PIECES - 1][0]);
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
    MPI_Type_free(&strided);
    MPI_Finalize();
    return wrong;
}
