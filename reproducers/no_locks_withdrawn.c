/* Once the hint no_locks has been turned off again, the window can be locked. With any argument,
 * the program gives the hint only after the window has been made. */
#include <mpi.h>

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    int target = 0;
    MPI_Info info;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Info_create(&info);
    MPI_Info_set(info, "no_locks", "true");
    MPI_Win_create(&target, sizeof target, 1, workaround ? MPI_INFO_NULL : info, MPI_COMM_WORLD,
                   &win);
    if (workaround)
        MPI_Win_set_info(win, info);
    MPI_Info_set(info, "no_locks", "false");
    MPI_Win_set_info(win, info);
    MPI_Win_lock_all(0, win);
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
    MPI_Info_free(&info);
    MPI_Finalize();
    return 0;
}
