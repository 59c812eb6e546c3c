/* A library may refuse to attach a region. Those that it has accepted can still be detached. */
#include <mpi.h>

enum { REGIONS = 100 };

/* No two regions share a page. */
static char memory[REGIONS][8192];

int main(int argc, char **argv)
{
    int count = 0;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    while (count < REGIONS && MPI_Win_attach(win, memory[count], 8) == MPI_SUCCESS)
        count++;
    while (count-- > 0)
        MPI_Win_detach(win, memory[count]);
    MPI_Win_free(&win);
    MPI_Finalize();
    return 0;
}
