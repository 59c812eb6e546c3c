/* With MPI_THREAD_MULTIPLE, threads can make windows at the same time, each on a communicator of
 * its own. With any argument, the program runs one thread at a time. */
#include <mpi.h>
#include <pthread.h>

enum { THREADS = 4 };

static void *make_windows(void *comm)
{
    int memory = 0;
    MPI_Win win;

    for (int i = 0; i < 10; i++) {
        MPI_Win_create(&memory, sizeof memory, 1, MPI_INFO_NULL, *(MPI_Comm *)comm, &win);
        MPI_Win_free(&win);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    pthread_t threads[THREADS];
    MPI_Comm comms[THREADS];
    int provided;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    if (provided < MPI_THREAD_MULTIPLE)
        MPI_Abort(MPI_COMM_WORLD, 77);
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    for (int i = 0; i < THREADS; i++) {
        pthread_create(&threads[i], NULL, make_windows, &comms[i]);
        if (workaround)
            pthread_join(threads[i], NULL);
    }
    for (int i = 0; i < THREADS && !workaround; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_free(&comms[i]);
    MPI_Finalize();
    return 0;
}
