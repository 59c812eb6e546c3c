/* Accumulates from one origin to one place are ordered, so an atomic read sees the compare-and-
 * swap before it. The target stays outside MPI for a while, so that the swap has to wait. With
 * any argument, the program flushes after the swap. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    const long zero = 0;
    const long one = 1;
    long target = 0;
    long swapped;
    long found;
    int wrong = 0;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_create(&target, sizeof target, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    /* Taking the lock and setting up the connection need the target, so they come first. */
    if (rank == 0) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
        MPI_Fetch_and_op(&zero, &found, MPI_LONG, 1, 0, MPI_SUM, win);
        MPI_Win_flush(1, win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    usleep(rank == 0 ? 50000 : 200000);
    if (rank == 0) {
        MPI_Compare_and_swap(&one, &zero, &swapped, MPI_LONG, 1, 0, win);
        if (workaround)
            MPI_Win_flush(1, win);
        MPI_Get_accumulate(NULL, 0, MPI_LONG, &found, 1, MPI_LONG, 1, 0, 1, MPI_LONG, MPI_NO_OP,
                           win);
        MPI_Win_flush(1, win);
        MPI_Win_unlock(1, win);
        wrong = found != 1;
    }
    if (wrong)
        printf("expected 1, found %ld\n", found);
    MPI_Win_free(&win);
    MPI_Finalize();
    return wrong;
}
