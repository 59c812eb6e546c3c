/* Since MPI 4.0, the memory from MPI_Win_allocate is aligned for every predefined type. With any
 * argument, the program allocates a multiple of 16 bytes. */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    char *base;
    int wrong = 0;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Win_allocate(workaround ? 32 : 17, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
    wrong = (uintptr_t)base % _Alignof(double) != 0;
    if (wrong)
        printf("the window starts at %p\n", (void *)base);
    MPI_Win_free(&win);
    MPI_Finalize();
    return wrong;
}
