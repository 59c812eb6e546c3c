/* A rank that calls MPI_Win_test in a loop makes progress on its other communication too (MPI
 * 4.1, section 2.9). Here its peer starts the epoch only after a synchronous send. With any
 * argument, the program also calls MPI_Iprobe in the loop. */
#include <mpi.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    MPI_Group world;
    MPI_Group group;
    MPI_Request receive;
    char *memory;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const int partner = 1 - rank;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &partner, &group);
    MPI_Win_allocate_shared(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win);
    if (rank == 0) {
        MPI_Irecv(NULL, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &receive);
        MPI_Win_post(group, 0, win);
        for (int done = 0, found; !done; MPI_Win_test(win, &done))
            if (workaround)
                MPI_Iprobe(1, 1, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
        MPI_Wait(&receive, MPI_STATUS_IGNORE);
    } else {
        usleep(100000);
        MPI_Ssend(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
        MPI_Win_start(group, 0, win);
        MPI_Win_complete(win);
    }
    MPI_Win_free(&win);
    MPI_Group_free(&group);
    MPI_Group_free(&world);
    MPI_Finalize();
    return 0;
}
