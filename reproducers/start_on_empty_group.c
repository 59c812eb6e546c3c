/* A post is kept for the start that names its rank, even if an epoch on an empty group comes
 * first. With any argument, the program puts a barrier between that epoch and the post. */
#include <mpi.h>

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    MPI_Group world;
    MPI_Group group;
    int target = 0;
    int found;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const int partner = 1 - rank;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &partner, &group);
    MPI_Win_create(&target, sizeof target, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    if (!workaround)
        MPI_Win_post(group, 0, win);
    MPI_Barrier(MPI_COMM_WORLD);
    /* This gives the library time to take in the partner's post. */
    for (int i = 0; i < 1000; i++)
        MPI_Iprobe(partner, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    MPI_Win_start(MPI_GROUP_EMPTY, 0, win);
    MPI_Win_complete(win);
    if (workaround) {
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Win_post(group, 0, win);
    }
    MPI_Win_start(group, 0, win);
    MPI_Win_complete(win);
    MPI_Win_wait(win);
    MPI_Win_free(&win);
    MPI_Group_free(&group);
    MPI_Group_free(&world);
    MPI_Finalize();
    return 0;
}
