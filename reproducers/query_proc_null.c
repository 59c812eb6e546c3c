/* For MPI_PROC_NULL, MPI_Win_shared_query describes the segment of the first rank that has one.
 * With any argument, the program asks for that rank by its number. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    char *memory;
    MPI_Aint bytes;
    int unit;
    int wrong = 0;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_allocate_shared(64, rank == 0 ? 8 : 4, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win);
    MPI_Win_shared_query(win, workaround ? 0 : MPI_PROC_NULL, &bytes, &unit, &memory);
    wrong = unit != 8;
    if (wrong)
        printf("expected a displacement unit of 8, found %d\n", unit);
    MPI_Win_free(&win);
    MPI_Finalize();
    return wrong;
}
