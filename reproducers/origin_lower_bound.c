/* An accumulate reads its operand where the origin type says, here at the second element. With
 * any argument, the program adds the offset to the address. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    const int operands[2] = {100, 7};
    const int second = 1;
    int sum = 0;
    MPI_Datatype shifted;
    int wrong = 0;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Type_create_indexed_block(1, 1, &second, MPI_INT, &shifted);
    MPI_Type_commit(&shifted);
    MPI_Win_create(&sum, sizeof sum, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    if (rank == 0 && workaround)
        MPI_Accumulate(&operands[second], 1, MPI_INT, 1, 0, 1, MPI_INT, MPI_SUM, win);
    else if (rank == 0)
        MPI_Accumulate(operands, 1, shifted, 1, 0, 1, MPI_INT, MPI_SUM, win);
    MPI_Win_fence(0, win);
    wrong = rank == 1 && sum != 7;
    if (wrong)
        printf("expected 7, found %d\n", sum);
    MPI_Win_free(&win);
    MPI_Type_free(&shifted);
    MPI_Finalize();
    return wrong;
}
