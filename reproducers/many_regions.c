/* This attaches 1,000 regions to a dynamic window. The standard lets a library refuse, but names
 * no limit. With any argument, the program attaches one region that spans them all. */
#include <mpi.h>

enum { REGIONS = 1000 };

/* No two regions share a page. */
static char memory[REGIONS][8192];

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    const int regions = workaround ? 1 : REGIONS;
    const MPI_Aint bytes = workaround ? sizeof memory : 8;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    for (int i = 0; i < regions; i++)
        MPI_Win_attach(win, memory[i], bytes);
    for (int i = 0; i < regions; i++)
        MPI_Win_detach(win, memory[i]);
    MPI_Win_free(&win);
    MPI_Finalize();
    return 0;
}
