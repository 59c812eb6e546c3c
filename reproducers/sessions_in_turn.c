/* Sessions may follow one another, and a rank may be late for the next one. With any argument,
 * the program keeps another session open throughout. */
#include <mpi.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    MPI_Session outer = MPI_SESSION_NULL;
    int rank = 0;

    (void)argv;
    if (workaround)
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &outer);
    for (int round = 0; round < 3; round++) {
        if (rank == 1)
            usleep(300000);
        MPI_Session session;
        MPI_Group group;
        MPI_Comm comm;
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
        MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
        MPI_Comm_create_from_group(group, "example", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
        MPI_Comm_rank(comm, &rank);
        MPI_Barrier(comm);
        MPI_Comm_free(&comm);
        MPI_Group_free(&group);
        MPI_Session_finalize(&session);
    }
    if (workaround)
        MPI_Session_finalize(&outer);
    return 0;
}
