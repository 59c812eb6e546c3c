/* A struct of integers and of an empty type of integers can be used in an accumulate. With any
 * argument, the program gives the empty member a block length of 0. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    const int lengths[2] = {1, workaround ? 0 : 1};
    const MPI_Aint places[2] = {0, 0};
    const int operand = 7;
    int sum = 0;
    MPI_Datatype members[2] = {MPI_INT};
    MPI_Datatype type;
    int wrong = 0;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Type_contiguous(0, MPI_INT, &members[1]);
    MPI_Type_create_struct(2, lengths, places, members, &type);
    MPI_Type_commit(&type);
    MPI_Win_create(&sum, sizeof sum, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    MPI_Accumulate(&operand, 1, type, 1 - rank, 0, 1, type, MPI_SUM, win);
    MPI_Win_fence(0, win);
    wrong = sum != 7;
    if (wrong)
        printf("expected 7, found %d\n", sum);
    MPI_Win_free(&win);
    MPI_Type_free(&type);
    MPI_Type_free(&members[1]);
    MPI_Finalize();
    return wrong;
}
