/* A window that has been freed leaves nothing behind, even if it has served an atomic call. */
#include <malloc.h>
#include <mpi.h>
#include <stdio.h>

enum { CYCLES = 100 };

static double heap_bytes(void)
{
    const struct mallinfo2 heap = mallinfo2();

    return (double)(heap.uordblks + heap.hblkhd);
}

int main(int argc, char **argv)
{
    const long one = 1;
    long counter = 0;
    long old;
    double before = 0;
    int wrong = 0;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int cycle = -CYCLES; cycle < CYCLES; cycle++) {
        if (cycle == 0)
            before = heap_bytes();
        MPI_Win_create(&counter, sizeof counter, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
        MPI_Win_lock(MPI_LOCK_SHARED, 1 - rank, 0, win);
        MPI_Fetch_and_op(&one, &old, MPI_LONG, 1 - rank, 0, MPI_SUM, win);
        MPI_Win_unlock(1 - rank, win);
        MPI_Win_free(&win);
    }
    const double growth = (heap_bytes() - before) / CYCLES;
    printf("the heap grows by %.0f bytes for each window\n", growth);
    wrong = growth > 10000;
    MPI_Finalize();
    return wrong;
}
