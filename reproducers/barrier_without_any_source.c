/* The hint mpi_assert_no_any_source speaks of the program's own receives, so a barrier still
 * ends. With any argument, the program leaves the hint out. */
#include <mpi.h>

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    MPI_Info info;
    MPI_Comm comm;

    MPI_Init(&argc, &argv);
    MPI_Info_create(&info);
    if (!workaround)
        MPI_Info_set(info, "mpi_assert_no_any_source", "true");
    MPI_Comm_dup_with_info(MPI_COMM_WORLD, info, &comm);
    for (int i = 0; i < 20; i++)
        MPI_Barrier(comm);
    MPI_Comm_free(&comm);
    MPI_Info_free(&info);
    MPI_Finalize();
    return 0;
}
