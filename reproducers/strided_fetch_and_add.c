/* Ranks can add to each other's strided arrays at the same time, and fetch the old values. */
#include <mpi.h>

enum { PIECES = 100 };

int main(int argc, char **argv)
{
    static int operand[PIECES];
    static int old[PIECES];
    static int target[2 * PIECES];
    MPI_Datatype strided;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Type_vector(PIECES, 1, 2, MPI_INT, &strided);
    MPI_Type_commit(&strided);
    MPI_Win_create(target, sizeof target, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    for (int round = 0; round < 200; round++) {
        MPI_Get_accumulate(operand, PIECES, MPI_INT, old, PIECES, MPI_INT, 1 - rank, 0, 1, strided,
                           MPI_SUM, win);
        MPI_Win_fence(0, win);
    }
    MPI_Win_free(&win);
    MPI_Type_free(&strided);
    MPI_Finalize();
    return 0;
}
