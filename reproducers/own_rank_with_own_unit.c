/* Run this with each rank on a node of its own. The ranks have different displacement units, and
 * each puts a number into its own window. With any argument, they have the same unit. */
#include <mpi.h>
#include <stdio.h>

enum { SKIPPED = 77, CELLS = 4 };

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    const int number = 42;
    int cells[CELLS] = {0};
    int neighbours;
    int rank;
    MPI_Comm node;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &neighbours);
    MPI_Comm_free(&node);

    const int unit = rank % 2 && !workaround ? 1 : (int)sizeof(int);
    MPI_Win_create(cells, sizeof cells, unit, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    MPI_Put(&number, 1, MPI_INT, rank, 2 * (int)sizeof(int) / unit, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
    MPI_Finalize();
    if (cells[2] != number) {
        printf("rank %d should have 0 0 42 0, and has %d %d %d %d\n", rank, cells[0], cells[1],
               cells[2], cells[3]);
        return 1;
    }
    return neighbours > 1 ? SKIPPED : 0;
}
