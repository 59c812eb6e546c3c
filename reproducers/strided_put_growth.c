/* The heap does not grow with the number of completed puts, even if each has a thousand pieces.
 * With any argument, the program puts the same amount in one piece. */
#include <malloc.h>
#include <mpi.h>
#include <stdio.h>

enum { CYCLES = 30, PIECES = 2000 };

static int origin[PIECES];
static int target[2 * PIECES];

static double heap_bytes(void)
{
    const struct mallinfo2 heap = mallinfo2();

    return (double)(heap.uordblks + heap.hblkhd);
}

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    double before = 0;
    MPI_Datatype strided;
    int wrong = 0;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Type_vector(PIECES, 1, 2, MPI_INT, &strided);
    MPI_Type_commit(&strided);
    MPI_Win_create(target, sizeof target, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    for (int cycle = -CYCLES; cycle < CYCLES; cycle++) {
        if (cycle == 0)
            before = heap_bytes();
        MPI_Win_fence(0, win);
        if (workaround)
            MPI_Put(origin, PIECES, MPI_INT, 1 - rank, 0, PIECES, MPI_INT, win);
        else
            MPI_Put(origin, PIECES, MPI_INT, 1 - rank, 0, 1, strided, win);
        MPI_Win_fence(0, win);
    }
    const double growth = (heap_bytes() - before) / CYCLES;
    printf("the heap grows by %.0f bytes for each put\n", growth);
    wrong = growth > 20000;
    MPI_Win_free(&win);
    MPI_Type_free(&strided);
    MPI_Finalize();
    return wrong;
}
