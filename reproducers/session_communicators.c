/* A session whose communicator has been freed leaves nothing behind, even while MPI stays
 * initialised. */
#include <malloc.h>
#include <mpi.h>
#include <stdio.h>

enum { CYCLES = 50 };

static double heap_bytes(void)
{
    const struct mallinfo2 heap = mallinfo2();

    return (double)(heap.uordblks + heap.hblkhd);
}

int main(int argc, char **argv)
{
    double before = 0;
    int wrong = 0;

    MPI_Init(&argc, &argv);
    for (int cycle = -CYCLES; cycle < CYCLES; cycle++) {
        if (cycle == 0)
            before = heap_bytes();
        MPI_Session session;
        MPI_Group group;
        MPI_Comm comm;
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
        MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
        MPI_Comm_create_from_group(group, "example", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
        MPI_Comm_free(&comm);
        MPI_Group_free(&group);
        MPI_Session_finalize(&session);
    }
    const double growth = (heap_bytes() - before) / CYCLES;
    printf("the heap grows by %.0f bytes for each session\n", growth);
    wrong = growth > 500;
    MPI_Finalize();
    return wrong;
}
