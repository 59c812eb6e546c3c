/* 0x60 BXOR 0x3 is 0x63. With any argument, the program treats the word as two 32-bit elements. */
#include <inttypes.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    const int workaround = argc > 1;
    MPI_Datatype type = workaround ? MPI_UINT32_T : MPI_UINT64_T;
    const int count = workaround ? 2 : 1;
    const uint64_t operand = 0x3;
    uint64_t target = 0x60;
    int wrong = 0;
    int rank;
    MPI_Win win;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_create(&target, sizeof target, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    if (rank == 0)
        MPI_Accumulate(&operand, count, type, 1, 0, count, type, MPI_BXOR, win);
    MPI_Win_fence(0, win);
    wrong = rank == 1 && target != 0x63;
    if (wrong)
        printf("expected 0x63, found 0x%" PRIx64 "\n", target);
    MPI_Win_free(&win);
    MPI_Finalize();
    return wrong;
}
