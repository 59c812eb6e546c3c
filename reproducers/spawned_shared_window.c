/* The processes that MPI_Comm_split_type says can share memory can make a shared window, even if
 * some were spawned. With any argument, the program uses MPI_Win_allocate. */
#include <mpi.h>

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    char *memory;
    MPI_Comm between;
    MPI_Comm merged;
    MPI_Comm node;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&between);
    const int is_child = between != MPI_COMM_NULL;
    if (!is_child)
        MPI_Comm_spawn(argv[0], argv + 1, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &between,
                       MPI_ERRCODES_IGNORE);
    MPI_Intercomm_merge(between, is_child, &merged);
    MPI_Comm_split_type(merged, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    if (workaround)
        MPI_Win_allocate(64, 1, MPI_INFO_NULL, node, &memory, &win);
    else
        MPI_Win_allocate_shared(64, 1, MPI_INFO_NULL, node, &memory, &win);
    MPI_Win_free(&win);
    MPI_Comm_free(&node);
    MPI_Comm_free(&merged);
    MPI_Comm_disconnect(&between);
    MPI_Finalize();
    return 0;
}
