/* A put that is complete leaves nothing behind, so the heap does not grow with the number of
 * puts. */
#include <malloc.h>
#include <mpi.h>
#include <stdio.h>

enum { CYCLES = 1000, BYTES = 65536 };

static char origin[BYTES];
static char target[BYTES];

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
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_create(target, BYTES, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    for (int cycle = -CYCLES; cycle < CYCLES; cycle++) {
        if (cycle == 0)
            before = heap_bytes();
        MPI_Win_fence(0, win);
        MPI_Put(origin, BYTES, MPI_CHAR, 1 - rank, 0, BYTES, MPI_CHAR, win);
        MPI_Win_fence(0, win);
    }
    const double growth = (heap_bytes() - before) / CYCLES;
    printf("the heap grows by %.0f bytes for each put\n", growth);
    wrong = growth > 100;
    MPI_Win_free(&win);
    MPI_Finalize();
    return wrong;
}
