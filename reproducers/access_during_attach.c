/* A region of a dynamic window stays accessible while its owner attaches and detaches others. */
#include <mpi.h>

enum { OTHERS = 4 };

/* No two regions share a page. */
static char memory[OTHERS + 1][16384];

int main(int argc, char **argv)
{
    MPI_Request done_reading;
    MPI_Aint address;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_attach(win, memory[OTHERS], 8);
    MPI_Get_address(memory[OTHERS], &address);
    MPI_Bcast(&address, 1, MPI_AINT, 0, MPI_COMM_WORLD);
    MPI_Win_lock_all(0, win);
    for (int i = 0; rank == 1 && i < 20000; i++) {
        char byte;
        MPI_Get(&byte, 1, MPI_CHAR, 0, address, 1, MPI_CHAR, win);
        MPI_Win_flush(0, win);
    }
    MPI_Ibarrier(MPI_COMM_WORLD, &done_reading);
    for (int done = 0; !done; MPI_Test(&done_reading, &done, MPI_STATUS_IGNORE)) {
        for (int i = OTHERS - 1; rank == 0 && i >= 0; i--) {
            MPI_Win_attach(win, memory[i], 8);
            MPI_Test(&done_reading, &done, MPI_STATUS_IGNORE);
        }
        for (int i = 0; rank == 0 && i < OTHERS; i++)
            MPI_Win_detach(win, memory[i]);
    }
    MPI_Win_unlock_all(win);
    MPI_Win_detach(win, memory[OTHERS]);
    MPI_Win_free(&win);
    MPI_Finalize();
    return 0;
}
