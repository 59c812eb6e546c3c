/* An accumulate that is complete leaves nothing behind. The C library is told to fill new blocks
 * with a positive pattern, so that what a library leaves uninitialised is the same in every run.
 * With any argument, the program uses MPI_Win_create. */
#include <malloc.h>
#include <mpi.h>
#include <stdio.h>

enum { CYCLES = 2000 };

static double heap_bytes(void)
{
    const struct mallinfo2 heap = mallinfo2();

    return (double)(heap.uordblks + heap.hblkhd);
}

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    const long one = 1;
    long own = 0;
    long *counter = &own;
    double before = 0;
    int wrong = 0;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    mallopt(M_PERTURB, 0xfe);
    if (workaround)
        MPI_Win_create(counter, sizeof *counter, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    else
        MPI_Win_allocate(sizeof *counter, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &counter, &win);
    *counter = 0;
    MPI_Win_fence(0, win);
    for (int cycle = -CYCLES; cycle < CYCLES; cycle++) {
        if (cycle == 0)
            before = heap_bytes();
        MPI_Accumulate(&one, 1, MPI_LONG, 1 - rank, 0, 1, MPI_LONG, MPI_SUM, win);
        MPI_Win_fence(0, win);
    }
    const double growth = (heap_bytes() - before) / CYCLES;
    printf("the heap grows by %.0f bytes for each accumulate\n", growth);
    wrong = growth > 30;
    MPI_Win_free(&win);
    MPI_Finalize();
    return wrong;
}
