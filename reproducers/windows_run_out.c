/* When no more windows can be made, the call returns an error. */
#include <mpi.h>

enum { MOST = 3000 };

int main(int argc, char **argv)
{
    static MPI_Win windows[MOST];
    char *base;
    int count = 0;

    MPI_Init(&argc, &argv);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    while (count < MOST && MPI_Win_allocate(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base,
                                            &windows[count]) == MPI_SUCCESS)
        count++;
    while (count > 0)
        MPI_Win_free(&windows[--count]);
    MPI_Finalize();
    return 0;
}
