/* A window can span a parent and the processes that it has spawned. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    const int one = 1;
    int counter = 0;
    int old[3];
    MPI_Comm between;
    MPI_Comm merged;
    int wrong = 0;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&between);
    const int is_child = between != MPI_COMM_NULL;
    if (!is_child)
        MPI_Comm_spawn(argv[0], argv + 1, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &between,
                       MPI_ERRCODES_IGNORE);
    MPI_Intercomm_merge(between, is_child, &merged);
    MPI_Win_create(&counter, sizeof counter, 1, MPI_INFO_NULL, merged, &win);
    MPI_Win_fence(0, win);
    for (int target = 0; target < 3; target++)
        MPI_Get_accumulate(&one, 1, MPI_INT, &old[target], 1, MPI_INT, target, 0, 1, MPI_INT,
                           MPI_SUM, win);
    MPI_Win_fence(0, win);
    wrong = counter != 3;
    if (wrong)
        printf("expected 3, found %d\n", counter);
    MPI_Win_free(&win);
    MPI_Comm_free(&merged);
    MPI_Comm_disconnect(&between);
    MPI_Finalize();
    return wrong;
}
