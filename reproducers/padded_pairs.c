/* MPI_MAXLOC works on an array of MPI_DOUBLE_INT, whose elements have 12 bytes and lie 16 apart. */
#include <mpi.h>
#include <stdio.h>

enum { COUNT = 100 };

static struct pair {
    double value;
    int index;
} operand[COUNT], target[COUNT];

int main(int argc, char **argv)
{
    int wrong = 0;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < COUNT; i++)
        operand[i] = (struct pair){i + 1, i};
    MPI_Win_create(target, sizeof target, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    if (rank == 0)
        MPI_Accumulate(operand, COUNT, MPI_DOUBLE_INT, 1, 0, COUNT, MPI_DOUBLE_INT, MPI_MAXLOC,
                       win);
    MPI_Win_fence(0, win);
    for (int i = 0; rank == 1 && i < COUNT && !wrong; i++) {
        wrong = target[i].value != i + 1 || target[i].index != i;
        if (wrong)
            printf("element %d: expected (%d, %d), found (%g, %d)\n", i, i + 1, i, target[i].value,
                   target[i].index);
    }
    MPI_Win_free(&win);
    MPI_Finalize();
    return wrong;
}
