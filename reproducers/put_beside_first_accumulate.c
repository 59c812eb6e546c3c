/* With MPI_THREAD_MULTIPLE, one thread can put while another makes the first accumulate to the
 * same target. */
#include <mpi.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_int accumulated;

static void *accumulate(void *window)
{
    static const int one = 1;

    MPI_Accumulate(&one, 1, MPI_INT, 0, 1, 1, MPI_INT, MPI_SUM, *(MPI_Win *)window);
    accumulated = 1;
    return NULL;
}

int main(int argc, char **argv)
{
    int target[2] = {0};
    int provided;
    MPI_Win win;
    int rank;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    if (provided < MPI_THREAD_MULTIPLE)
        MPI_Abort(MPI_COMM_WORLD, 77);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int round = 0; round < 300; round++) {
        MPI_Win_create(target, sizeof target, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
        if (rank == 1) {
            pthread_t thread;
            MPI_Win_lock_all(0, win);
            accumulated = 0;
            pthread_create(&thread, NULL, accumulate, &win);
            for (int i = 0; i < 100000 && !accumulated; i++)
                MPI_Put(target, 0, MPI_INT, 0, 0, 0, MPI_INT, win);
            pthread_join(thread, NULL);
            MPI_Win_unlock_all(win);
        } else {
            /* This leaves a core to each thread of the other rank. */
            usleep(1000);
        }
        MPI_Win_free(&win);
    }
    MPI_Finalize();
    return 0;
}
