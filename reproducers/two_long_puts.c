/* An epoch can have two long puts to one target. */
#include <mpi.h>

enum { COUNT = 20000 };

int main(int argc, char **argv)
{
    static int origin[COUNT];
    static int target[2 * COUNT];
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_create(target, sizeof target, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    if (rank == 0) {
        MPI_Put(origin, COUNT, MPI_INT, 1, 0, COUNT, MPI_INT, win);
        MPI_Put(origin, COUNT, MPI_INT, 1, COUNT, COUNT, MPI_INT, win);
    }
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
    MPI_Finalize();
    return 0;
}
