/* A user's program on two ranks, which does the right or wrong thing that its argument names.
 * The tests find a line by the word in its comment. */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { CELLS = 8 };

static int rank;
static int peer;
static int status;
static MPI_Win win;

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the mistakes are the point. */
static void fetch(MPI_Op op)
{
    const int64_t operand = 3;
    int64_t old = 0;

    MPI_Fetch_and_op(&operand, &old, MPI_INT64_T, peer, 0, op, win); /* fetch */
    MPI_Win_flush(peer, win);
}

static void bxor(void)
{
    fetch(MPI_BXOR);
}

static void sum(void)
{
    fetch(MPI_SUM);
}

static void free_early(void)
{
    int64_t *buffer = malloc(CELLS * sizeof *buffer);

    MPI_Get(buffer, CELLS, MPI_INT64_T, peer, 0, CELLS, MPI_INT64_T, win);
    free(buffer);             /* free_early */
    MPI_Win_flush(peer, win); /* late_flush */
}

/* To itself, so that every library copies in this very process. Only the last of them is outside.
 */
static void put_past(void)
{
    const int64_t value = 1;

    for (int cell = 0; cell <= CELLS; cell++)
        MPI_Put(&value, 1, MPI_INT64_T, rank, cell, 1, MPI_INT64_T, win); /* put_past */
    MPI_Win_flush(rank, win);
}

static void leak(void)
{
    MPI_Datatype type;
    void *memory = NULL;

    MPI_Alloc_mem(4000, MPI_INFO_NULL, &memory); /* lost_memory */
    for (int i = 0; i < 3; i++) {
        MPI_Type_vector(2, 1, 2, MPI_INT, &type); /* lost_type */
        MPI_Type_commit(&type);
    }
    MPI_Type_free(&type);
}

static void leak_in_a_loop(void)
{
    MPI_Group group;

    for (int i = 0; i < 100; i++) {
        MPI_Info info;
        MPI_Info_create(&info); /* lost_infos */
    }
    MPI_Comm_group(MPI_COMM_WORLD, &group);
}

static void hang(void)
{
    int never = 0;

    if (rank == 0)
        MPI_Recv(&never, 1, MPI_INT, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* receive */
    MPI_Barrier(MPI_COMM_WORLD);                                                  /* barrier */
}

static void abort_with_zero(void)
{
    MPI_Abort(MPI_COMM_WORLD, 0);
}

static void leave_early(void)
{
    MPI_Win_unlock_all(win);
    MPI_Barrier(MPI_COMM_WORLD);
    exit(0);
}

static void leave_locked(void)
{
    exit(MPI_Finalize());
}

/* Rank 0 exposes its own part while it has the other's locked. */
static void lock_while_exposed(void)
{
    static int64_t cell;
    const int64_t one = 1;
    MPI_Win other;

    MPI_Win_create(&cell, sizeof cell, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &other);
    if (rank == 0) {
        MPI_Win_post(MPI_GROUP_EMPTY, 0, other);
        MPI_Win_lock(MPI_LOCK_SHARED, peer, 0, other);
        MPI_Put(&one, 1, MPI_INT64_T, peer, 0, 1, MPI_INT64_T, other);
        MPI_Win_unlock(peer, other);
        MPI_Win_wait(other);
    }
    MPI_Win_free(&other);
}

static void attach_to_two_pages(void)
{
    enum { PAGE = 4096, REGIONS = 20 };
    static _Alignas(PAGE) char pages[2][PAGE];
    MPI_Win dynamic;

    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &dynamic);
    for (size_t i = 0; i < REGIONS; i++)
        MPI_Win_attach(dynamic, &pages[i % 2][16 * i], 16);
    for (size_t i = 0; i < REGIONS; i++)
        MPI_Win_detach(dynamic, &pages[i % 2][16 * i]);
    MPI_Win_free(&dynamic);
}

/* Like a program that checks its results. */
static void check_bxor(void)
{
    const int64_t operand = 3;
    int64_t first = 0;
    int64_t second = 0;

    for (int i = 0; i < 3; i++) {
        int64_t *old = i == 1 ? &first : &second;
        MPI_Fetch_and_op(&operand, old, MPI_INT64_T, peer, 1, MPI_BXOR, win); /* checked */
        MPI_Win_flush(peer, win);
    }
    status = first != 3 || second != 0;
}

static void skip(void)
{
    status = 77;
}

static void skip_and_fail(void)
{
    status = rank == 0 ? 77 : 1;
}

static void count_input(void)
{
    int count = 0;

    while (rank == 0 && getchar() != EOF)
        count++;
    if (rank == 0)
        printf("%d bytes of input\n", count);
}

/* Sizes and displacements change all the time, as they may in a real program. */
static void put_often(void)
{
    static const char data[CELLS];

    for (int i = 1; rank == 0 && i <= 40000; i++) {
        MPI_Put(data, 1 + i % CELLS, MPI_CHAR, peer, i % CELLS, 1 + i % CELLS, MPI_CHAR, win);
        if (i % 100 == 0)
            MPI_Win_flush(peer, win);
    }
}

static long peak_kib(void)
{
    struct rusage usage;

    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static void flood(void)
{
    enum { CALLS = 60000 };
    static int64_t values[CALLS];
    const long before = peak_kib();

    for (int i = 0; i < CALLS; i++)
        MPI_Get(&values[i], 1, MPI_INT64_T, peer, 0, 1, MPI_INT64_T, win);
    MPI_Win_flush(peer, win);
    printf("grew by %ld KiB\n", peak_kib() - before);
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } deeds[] = {{"bxor", bxor},
                 {"sum", sum},
                 {"free_early", free_early},
                 {"put_past", put_past},
                 {"leak", leak},
                 {"hang", hang},
                 {"abort", abort_with_zero},
                 {"leave_early", leave_early},
                 {"leave_locked", leave_locked},
                 {"lock_while_exposed", lock_while_exposed},
                 {"attach_to_two_pages", attach_to_two_pages},
                 {"leak_in_a_loop", leak_in_a_loop},
                 {"check_bxor", check_bxor},
                 {"flood", flood},
                 {"skip", skip},
                 {"skip_and_fail", skip_and_fail},
                 {"count_input", count_input},
                 {"put_often", put_often}};
    int64_t *cells = calloc(CELLS, sizeof *cells);
    int size = 0;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    peer = (rank + 1) % size;
    MPI_Win_create(cells, CELLS * sizeof *cells, sizeof *cells, MPI_INFO_NULL, MPI_COMM_WORLD,
                   &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    MPI_Win_lock_all(0, win); /* lock */
    for (int word = 1; word < argc; word++)
        for (size_t i = 0; i < sizeof deeds / sizeof *deeds; i++)
            if (strcmp(argv[word], deeds[i].name) == 0)
                deeds[i].run();
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
    free(cells);
    MPI_Finalize();
    return status;
}
