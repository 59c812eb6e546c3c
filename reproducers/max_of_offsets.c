/* MPI_Offset is signed, so the maximum of 5 and -7 is 5. With any argument, the program uses
 * MPI_INT64_T. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    MPI_Datatype type = workaround ? MPI_INT64_T : MPI_OFFSET;
    const MPI_Offset operand = -7;
    MPI_Offset *target;
    int wrong = 0;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_allocate(sizeof *target, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &target, &win);
    *target = 5;
    MPI_Win_fence(0, win);
    if (rank == 0)
        MPI_Accumulate(&operand, 1, type, 1, 0, 1, type, MPI_MAX, win);
    MPI_Win_fence(0, win);
    wrong = *target != 5;
    if (wrong)
        printf("expected 5, found %lld\n", (long long)*target);
    MPI_Win_free(&win);
    MPI_Finalize();
    return wrong;
}
