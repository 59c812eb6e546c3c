/* An intercommunicator that has been freed leaves nothing behind. */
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
    double before = 0;
    int wrong = 0;
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int cycle = -CYCLES; cycle < CYCLES; cycle++) {
        if (cycle == 0)
            before = heap_bytes();
        MPI_Comm between;
        MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - rank, 0, &between);
        MPI_Comm_free(&between);
    }
    const double growth = (heap_bytes() - before) / CYCLES;
    printf("the heap grows by %.0f bytes for each intercommunicator\n", growth);
    wrong = growth > 50;
    MPI_Finalize();
    return wrong;
}
