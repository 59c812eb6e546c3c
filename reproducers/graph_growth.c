/* A communicator with a graph topology that has been freed leaves nothing behind. With any
 * argument, the program uses MPI_Dist_graph_create_adjacent. */
#include <malloc.h>
#include <mpi.h>
#include <stdio.h>

enum { CYCLES = 300 };

static double heap_bytes(void)
{
    const struct mallinfo2 heap = mallinfo2();

    return (double)(heap.uordblks + heap.hblkhd);
}

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    const int degrees[] = {1, 2};
    const int edges[] = {1, 0};
    const int weight = 1;
    double before = 0;
    int wrong = 0;
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int cycle = -CYCLES; cycle < CYCLES; cycle++) {
        if (cycle == 0)
            before = heap_bytes();
        MPI_Comm graph;
        if (workaround)
            MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &edges[rank], &weight, 1,
                                           &edges[rank], &weight, MPI_INFO_NULL, 0, &graph);
        else
            MPI_Graph_create(MPI_COMM_WORLD, 2, degrees, edges, 0, &graph);
        MPI_Comm_free(&graph);
    }
    const double growth = (heap_bytes() - before) / CYCLES;
    printf("the heap grows by %.0f bytes for each communicator\n", growth);
    wrong = growth > 50;
    MPI_Finalize();
    return wrong;
}
