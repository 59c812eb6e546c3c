/* Two regions of a dynamic window touch, and a put has an element in each. With any argument, the
 * same memory is attached as one region. */
#include <mpi.h>

enum { PAGE = 65536 };

static _Alignas(PAGE) char memory[2 * PAGE];

int main(int argc, char **argv)
{
    const int regions = argc > 1 ? 1 : 2;
    const char letters[2] = {'a', 'b'};
    MPI_Aint address;
    MPI_Win win;
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_attach(win, memory, (MPI_Aint)sizeof memory / regions);
    if (regions == 2)
        MPI_Win_attach(win, memory + PAGE, PAGE);
    MPI_Get_address(&memory[PAGE - 1], &address);
    MPI_Bcast(&address, 1, MPI_AINT, 1, MPI_COMM_WORLD);
    MPI_Win_fence(0, win);
    if (rank == 0)
        MPI_Put(letters, 2, MPI_CHAR, 1, address, 2, MPI_CHAR, win);
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
    MPI_Finalize();
    return rank == 1 && (memory[PAGE - 1] != 'a' || memory[PAGE] != 'b');
}
