/* A region that has been detached leaves nothing behind. */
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
    static char region[64];
    double before = 0;
    int wrong = 0;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    for (int cycle = -CYCLES; cycle < CYCLES; cycle++) {
        if (cycle == 0)
            before = heap_bytes();
        MPI_Win_attach(win, region, sizeof region);
        MPI_Win_detach(win, region);
    }
    const double growth = (heap_bytes() - before) / CYCLES;
    printf("the heap grows by %.0f bytes for each attachment\n", growth);
    wrong = growth > 8;
    MPI_Win_free(&win);
    MPI_Finalize();
    return wrong;
}
