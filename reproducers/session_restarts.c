/* A session that has been finalized leaves nothing behind, so the heap does not grow with the
 * number of sessions. */
#include <malloc.h>
#include <mpi.h>
#include <stdio.h>

enum { CYCLES = 3 };

static double heap_bytes(void)
{
    const struct mallinfo2 heap = mallinfo2();

    return (double)(heap.uordblks + heap.hblkhd);
}

int main(void)
{
    double before = 0;
    int wrong = 0;

    for (int cycle = -CYCLES; cycle < CYCLES; cycle++) {
        if (cycle == 0)
            before = heap_bytes();
        MPI_Session session;
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
        MPI_Session_finalize(&session);
    }
    const double growth = (heap_bytes() - before) / CYCLES;
    printf("the heap grows by %.0f bytes for each session\n", growth);
    wrong = growth > 8000;
    return wrong;
}
