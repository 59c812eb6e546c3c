/* With the hint mpi_minimum_memory_alignment, MPI_Win_allocate aligns the memory of every rank.
 * With any argument, the program allocates a multiple of the alignment. */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    char *base;
    MPI_Info info;
    int wrong = 0;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_minimum_memory_alignment", "256");
    MPI_Win_allocate(workaround ? 256 : 48, 1, info, MPI_COMM_WORLD, &base, &win);
    wrong = (uintptr_t)base % 256 != 0;
    if (wrong)
        printf("the window starts at %p\n", (void *)base);
    MPI_Win_free(&win);
    MPI_Info_free(&info);
    MPI_Finalize();
    return wrong;
}
