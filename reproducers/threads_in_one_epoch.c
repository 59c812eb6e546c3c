/* With MPI_THREAD_MULTIPLE, threads can make RMA calls in one epoch, and end while others go on.
 * With any argument, the program makes the same calls from its main thread. */
#include <mpi.h>
#include <pthread.h>

enum { THREADS = 2 };

static void *count(void *window)
{
    MPI_Win win = *(MPI_Win *)window;
    const long one = 1;
    long old;

    for (int i = 0; i < 10; i++) {
        MPI_Fetch_and_op(&one, &old, MPI_LONG, 0, 0, MPI_SUM, win);
        MPI_Win_flush(0, win);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    pthread_t threads[THREADS];
    long counter = 0;
    int provided;
    MPI_Win win;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    if (provided < MPI_THREAD_MULTIPLE)
        MPI_Abort(MPI_COMM_WORLD, 77);
    MPI_Win_create(&counter, sizeof counter, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_lock_all(0, win);
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < THREADS; i++) {
            if (workaround)
                count(&win);
            else
                pthread_create(&threads[i], NULL, count, &win);
        }
        for (int i = 0; i < THREADS && !workaround; i++)
            pthread_join(threads[i], NULL);
    }
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
    MPI_Finalize();
    return 0;
}
