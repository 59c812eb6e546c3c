/* MPI_Win_wait returns only when the origin has completed its epoch, also after a post with
 * MPI_MODE_NOCHECK. With any argument, the program leaves the assert out. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    MPI_Group world;
    MPI_Group group;
    int *target;
    int wrong = 0;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const int partner = 1 - rank;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &partner, &group);
    MPI_Win_allocate_shared(sizeof *target, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &target, &win);
    *target = 0;
    for (int epoch = 1; epoch <= 2; epoch++) {
        const int mode = epoch == 2 && !workaround ? MPI_MODE_NOCHECK : 0;
        if (rank == 1)
            MPI_Win_post(group, mode, win);
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank == 0) {
            usleep(100000);
            MPI_Win_start(group, mode, win);
            MPI_Put(&epoch, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
            MPI_Win_complete(win);
        } else {
            MPI_Win_wait(win);
            wrong |= *target != epoch;
        }
    }
    if (wrong)
        puts("MPI_Win_wait returned before the put");
    MPI_Win_free(&win);
    MPI_Group_free(&group);
    MPI_Group_free(&world);
    MPI_Finalize();
    return wrong;
}
