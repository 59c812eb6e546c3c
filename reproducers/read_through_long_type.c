/* MPI_Get_accumulate with MPI_NO_OP reads through a target type of hundreds of irregular pieces.
 */
#include <mpi.h>
#include <stddef.h>

enum { PIECES = 576 };

int main(int argc, char **argv)
{
    static int target[3 * PIECES];
    static int fetched[PIECES];
    MPI_Aint places[PIECES];
    MPI_Datatype scattered;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (MPI_Aint i = 0; i < PIECES; i++)
        places[i] = (3 * i + i % 3 % 2) * (MPI_Aint)sizeof(int);
    MPI_Type_create_hindexed_block(PIECES, 1, places, MPI_INT, &scattered);
    MPI_Type_commit(&scattered);
    MPI_Win_create(target, sizeof target, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    MPI_Get_accumulate(NULL, 0, MPI_INT, fetched, PIECES, MPI_INT, 1 - rank, 0, 1, scattered,
                       MPI_NO_OP, win);
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
    MPI_Type_free(&scattered);
    MPI_Finalize();
    return 0;
}
