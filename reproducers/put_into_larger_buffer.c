/* As in a receive, the target buffer of a put may be larger than the data. The rest of it stays
 * as it is. With any argument, the program gives both sides the same count. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    const int origin[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    int target[8] = {0};
    int wrong = 0;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_create(target, sizeof target, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    if (rank == 0)
        MPI_Put(origin, 4, MPI_INT, 1, 0, workaround ? 4 : 8, MPI_INT, win);
    MPI_Win_fence(0, win);
    wrong = target[4] != 0;
    if (wrong)
        printf("4 elements were put, but the fifth is now %d\n", target[4]);
    MPI_Win_free(&win);
    MPI_Finalize();
    return wrong;
}
