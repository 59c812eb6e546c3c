/* A user's program on two ranks, which uses each constructor of datatypes once. It only has to make
 * its calls; the replay checks what they do. */
#include <mpi.h>
#include <stddef.h>

enum { SLOT = 128, SLOTS = 16, UNIT = 24, BLOCKS = 50 };

static int peer;
static int slot;
static MPI_Win win;
static double buffers[SLOTS][3 * SLOT];

/* The middle of a slot, so that a type may reach backwards. */
static void put(int count, MPI_Datatype type)
{
    MPI_Type_commit(&type);
    MPI_Put(&buffers[slot][SLOT], count, type, peer, slot * SLOT + SLOT / 3, count, type, win);
    MPI_Type_free(&type);
    slot++;
}

static void put_each_type(void)
{
    int starts[BLOCKS];
    MPI_Datatype type;

    for (int i = 0; i < BLOCKS; i++)
        starts[i] = 2 * i;
    MPI_Type_vector(3, 2, -4, MPI_INT, &type);
    put(2, type);
    MPI_Type_create_hvector(2, 3, 40, MPI_DOUBLE, &type);
    put(1, type);
    MPI_Type_indexed(3, (int[]){1, 0, 2}, (int[]){7, 1, 2}, MPI_SHORT, &type);
    put(3, type);
    MPI_Type_create_hindexed(2, (int[]){2, 1}, (MPI_Aint[]){16, 4}, MPI_FLOAT, &type);
    put(1, type);
    MPI_Type_create_indexed_block(BLOCKS, 1, starts, MPI_INT, &type);
    put(1, type);
    MPI_Type_create_struct(2, (int[]){1, 2}, (MPI_Aint[]){0, 8},
                           (MPI_Datatype[]){MPI_INT, MPI_DOUBLE}, &type);
    put(2, type);
    MPI_Type_create_subarray(2, (int[]){4, 6}, (int[]){2, 3}, (int[]){1, 2}, MPI_ORDER_FORTRAN,
                             MPI_INT, &type);
    put(1, type);
    MPI_Type_create_darray(
        4, 1, 2, (int[]){5, 7}, (int[]){MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC},
        (int[]){MPI_DISTRIBUTE_DFLT_DARG, 2}, (int[]){2, 2}, MPI_ORDER_C, MPI_INT, &type);
    put(1, type);
}

static void put_nested_type(void)
{
    MPI_Datatype inner;
    MPI_Datatype copy;
    MPI_Datatype type;

    MPI_Type_contiguous(2, MPI_INT, &inner);
    MPI_Type_dup(inner, &copy);
    MPI_Type_create_resized(copy, 0, 20, &type);
    MPI_Type_free(&inner);
    MPI_Type_free(&copy);
    put(4, type);
}

static void make_other_calls(void)
{
    static const int sent[8];
    MPI_Aint addresses[2];
    MPI_Datatype type;

    MPI_Get_address(&sent[5], &addresses[0]);
    MPI_Get_address(&sent[1], &addresses[1]);
    MPI_Type_create_hindexed_block(2, 2, addresses, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Put(MPI_BOTTOM, 1, type, peer, (MPI_Aint)slot++ * SLOT, 4, MPI_INT, win);
    MPI_Type_free(&type);

    MPI_Put(sent, 0, MPI_INT, peer, 0, 0, MPI_INT, win);
    for (int i = 0; i < 5; i++)
        MPI_Put(buffers[slot], 3, MPI_DOUBLE, peer, slot * SLOT + i, 3, MPI_DOUBLE, win);
    slot++;

    /* A get may read an element twice, but the model cannot say what it should find. */
    MPI_Type_vector(2, 1, 0, MPI_DOUBLE, &type);
    MPI_Type_commit(&type);
    MPI_Get(buffers[slot], 2, MPI_DOUBLE, peer, (MPI_Aint)slot * SLOT, 1, type, win);
    MPI_Type_free(&type);
}

int main(int argc, char **argv)
{
    MPI_Info info;
    void *base = NULL;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &peer);
    peer ^= 1;
    MPI_Info_create(&info);
    MPI_Info_set(info, "accumulate_ordering", "none");
    MPI_Win_allocate(sizeof buffers, UNIT, info, MPI_COMM_WORLD, &base, &win);
    MPI_Info_free(&info);
    MPI_Win_fence(0, win);
    if (peer == 1) {
        put_each_type();
        put_nested_type();
        make_other_calls();
    }
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    MPI_Win_free(&win);
    return MPI_Finalize();
}
