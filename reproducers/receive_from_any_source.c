/* A receive from MPI_ANY_SOURCE matches a message that has already arrived. With any argument,
 * the program names the source. */
#include <mpi.h>

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    int message = 1;
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 1) {
        MPI_Send(&message, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    } else {
        for (int found = 0; !found;)
            MPI_Iprobe(1, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
        MPI_Recv(&message, 1, MPI_INT, workaround ? 1 : MPI_ANY_SOURCE, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    }
    MPI_Finalize();
    return 0;
}
