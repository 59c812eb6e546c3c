/* In a contiguous shared window, each rank's segment starts where the one before ends, even if
 * that one is empty. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    char *own;
    char *next;
    MPI_Aint bytes;
    int unit;
    int wrong = 0;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_allocate_shared(rank == 0 ? 0 : 64, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &own, &win);
    MPI_Win_shared_query(win, 1, &bytes, &unit, &next);
    wrong = own != next;
    if (wrong)
        printf("the empty segment is at %p, and the next at %p\n", (void *)own, (void *)next);
    MPI_Win_free(&win);
    MPI_Finalize();
    return wrong;
}
