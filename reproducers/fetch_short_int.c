/* MPI_Fetch_and_op fetches the whole of an MPI_SHORT_INT. With any argument, the program uses
 * MPI_Get_accumulate. */
#include <mpi.h>
#include <stdio.h>

struct pair {
    short value;
    int index;
};

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    struct pair *target;
    struct pair fetched = {0, 0};
    int wrong = 0;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Win_allocate(sizeof *target, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &target, &win);
    *target = (struct pair){5, 0x12345678};
    MPI_Win_fence(0, win);
    if (workaround)
        MPI_Get_accumulate(NULL, 0, MPI_SHORT_INT, &fetched, 1, MPI_SHORT_INT, 1, 0, 1,
                           MPI_SHORT_INT, MPI_NO_OP, win);
    else
        MPI_Fetch_and_op(NULL, &fetched, MPI_SHORT_INT, 1, 0, MPI_NO_OP, win);
    MPI_Win_fence(0, win);
    wrong = fetched.index != 0x12345678;
    if (wrong)
        printf("expected the index 0x12345678, fetched 0x%x\n", (unsigned)fetched.index);
    MPI_Win_free(&win);
    MPI_Finalize();
    return wrong;
}
