/* An accumulate through a derived type of MPI_SHORT_INT does what one of MPI_SHORT_INT itself
 * does. With any argument, the program passes MPI_SHORT_INT itself. */
#include <mpi.h>
#include <stdio.h>

struct pair {
    short value;
    int index;
};

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    const struct pair operand[2] = {{7, 1}, {8, 1}};
    const int count = workaround ? 2 : 1;
    struct pair *target;
    MPI_Datatype two_pairs;
    int wrong = 0;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Type_contiguous(2, MPI_SHORT_INT, &two_pairs);
    MPI_Type_commit(&two_pairs);
    MPI_Datatype type = workaround ? MPI_SHORT_INT : two_pairs;
    MPI_Win_allocate(sizeof operand, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &target, &win);
    target[0] = target[1] = (struct pair){0, 0};
    MPI_Win_fence(0, win);
    if (rank == 0)
        MPI_Accumulate(operand, count, type, 1, 0, count, type, MPI_MAXLOC, win);
    MPI_Win_fence(0, win);
    wrong = rank == 1 && (target[0].value != 7 || target[1].value != 8);
    if (wrong)
        printf("expected 7 and 8, found %d and %d\n", target[0].value, target[1].value);
    MPI_Win_free(&win);
    MPI_Type_free(&two_pairs);
    MPI_Finalize();
    return wrong;
}
