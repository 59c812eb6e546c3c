/* A window can be freed right after an epoch with a get in many pieces. The C library is told to
 * overwrite freed memory, so that a use of it shows. With any argument, the program gets the
 * same amount in one piece. */
#include <malloc.h>
#include <mpi.h>

enum { PIECES = 1300 };

static int origin[2 * PIECES];
static int target[PIECES];

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    MPI_Datatype strided;
    MPI_Win other;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Type_vector(PIECES, 1, 2, MPI_INT, &strided);
    MPI_Type_commit(&strided);
    mallopt(M_PERTURB, 0x55);
    MPI_Win_create(NULL, 0, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &other);
    for (int round = 0; round < 100; round++) {
        MPI_Win_create(target, sizeof target, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
        if (rank == 0) {
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
            MPI_Get(origin, workaround ? PIECES : 1, workaround ? MPI_INT : strided, 1, 0, PIECES,
                    MPI_INT, win);
            MPI_Win_unlock(1, win);
        }
        MPI_Win_free(&win);
    }
    MPI_Win_free(&other);
    MPI_Type_free(&strided);
    MPI_Finalize();
    return 0;
}
