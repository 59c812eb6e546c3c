/* MPI_Get_accumulate fetches all of a long array of MPI_DOUBLE_INT. With any argument, the
 * program makes calls of 8,000 bytes. */
#include <mpi.h>
#include <stdio.h>

enum { COUNT = 4000 };

static struct pair {
    double value;
    int index;
} target[COUNT], fetched[COUNT];

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    const int step = workaround ? 500 : COUNT;
    int wrong = 0;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < COUNT; i++)
        target[i] = (struct pair){i + 1, i};
    MPI_Win_create(target, sizeof target, sizeof *target, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    for (int at = 0; rank == 0 && at < COUNT; at += step)
        MPI_Get_accumulate(NULL, 0, MPI_DOUBLE_INT, &fetched[at], step, MPI_DOUBLE_INT, 1, at, step,
                           MPI_DOUBLE_INT, MPI_NO_OP, win);
    MPI_Win_fence(0, win);
    for (int i = 0; rank == 0 && i < COUNT && !wrong; i++) {
        wrong = fetched[i].value != i + 1 || fetched[i].index != i;
        if (wrong)
            printf("element %d: fetched (%g, %d)\n", i, fetched[i].value, fetched[i].index);
    }
    MPI_Win_free(&win);
    MPI_Finalize();
    return wrong;
}
