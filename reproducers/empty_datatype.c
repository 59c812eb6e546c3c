/* A put of a datatype without elements moves nothing, and its epoch ends. With any argument, the
 * program passes a count of 0. */
#include <mpi.h>

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    const int count = workaround ? 0 : 1;
    int origin = 0;
    int target = 0;
    MPI_Datatype empty;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Type_contiguous(0, MPI_INT, &empty);
    MPI_Type_commit(&empty);
    MPI_Win_create(&target, sizeof target, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    if (rank == 0)
        MPI_Put(&origin, count, empty, 1, 0, count, empty, win);
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
    MPI_Type_free(&empty);
    MPI_Finalize();
    return 0;
}
