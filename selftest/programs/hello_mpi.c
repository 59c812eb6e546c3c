/* An empty MPI program. Given an argument, it loses 100 bytes of its own. */
#include <mpi.h>
#include <stdlib.h>

static void *volatile block;

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    if (argc > 1)
        block = malloc(100);
    block = NULL;
    return MPI_Finalize();
}
