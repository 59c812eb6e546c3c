/* A long put of 16-byte elements arrives whole. */
#include <mpi.h>
#include <stdio.h>

enum { COUNT = 4000 };

int main(int argc, char **argv)
{
    static long double origin[COUNT];
    static long double target[COUNT];
    int wrong = 0;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < COUNT; i++)
        origin[i] = i + 1;
    MPI_Win_create(target, sizeof target, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    if (rank == 0)
        MPI_Put(origin, COUNT, MPI_LONG_DOUBLE, 1, 0, COUNT, MPI_LONG_DOUBLE, win);
    MPI_Win_fence(0, win);
    for (int i = 0; rank == 1 && i < COUNT && !wrong; i++) {
        wrong = target[i] != i + 1;
        if (wrong)
            printf("element %d: expected %d, found %Lg\n", i, i + 1, target[i]);
    }
    MPI_Win_free(&win);
    MPI_Finalize();
    return wrong;
}
