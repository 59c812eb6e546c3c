/* Run this with each rank on a node of its own. A communicator that has been freed leaves nothing
 * behind. */
#include <malloc.h>
#include <mpi.h>
#include <stdio.h>

enum { SKIPPED = 77, CYCLES = 300 };

int main(int argc, char **argv)
{
    double before = 0;
    int neighbours;
    MPI_Comm comm;

    MPI_Init(&argc, &argv);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm);
    MPI_Comm_size(comm, &neighbours);
    MPI_Comm_free(&comm);
    for (int cycle = -CYCLES; cycle < CYCLES; cycle++) {
        if (cycle == 0)
            before = (double)mallinfo2().uordblks;
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        MPI_Barrier(comm);
        MPI_Comm_free(&comm);
    }
    const double growth = ((double)mallinfo2().uordblks - before) / CYCLES;
    printf("the heap grows by %.0f bytes for each communicator\n", growth);
    MPI_Finalize();
    if (growth > 500)
        return 1;
    return neighbours > 1 ? SKIPPED : 0;
}
