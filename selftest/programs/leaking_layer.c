/* A PMPI layer that leaks or caches memory in chosen calls. Variables of the environment choose:
 *
 *     LEAK_SEED=N        A sample of the combinations of call, operator and type loses 40 bytes in
 *                        each call. Each has a function of its own, whose name goes into the file
 *                        LEAK_LOG.
 *     LEAK_IN_PROD=1     Each MPI_Raccumulate with MPI_PROD loses 4 KiB.
 *     LEAK_IN_THREADS=1  Each of these calls under MPI_THREAD_MULTIPLE loses 256 bytes.
 *     CACHE_ENTRIES=N    Each of these calls adds an entry to a cache, until that has N.
 */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ONE_IN = 64, SMALL_LEAK = 40 };

static void *volatile last_block;
static volatile int last_site;

/* The store of the site's number keeps the functions from being merged. */
#define DEFINE_SITE(n)                                      \
    static __attribute__((noinline)) void leak_at_##n(void) \
    {                                                       \
        last_block = malloc(SMALL_LEAK);                    \
        last_block = NULL;                                  \
        last_site = 0x##n;                                  \
    }
#define LIST_SITE(n) leak_at_##n,
/* clang-format off */
#define SIXTEEN(X, h) X(h##0) X(h##1) X(h##2) X(h##3) X(h##4) X(h##5) X(h##6) X(h##7) \
                      X(h##8) X(h##9) X(h##a) X(h##b) X(h##c) X(h##d) X(h##e) X(h##f)
#define EACH_SITE(X) SIXTEEN(X, 0) SIXTEEN(X, 1) SIXTEEN(X, 2) SIXTEEN(X, 3) \
                     SIXTEEN(X, 4) SIXTEEN(X, 5) SIXTEEN(X, 6) SIXTEEN(X, 7)
/* clang-format on */
EACH_SITE(DEFINE_SITE)
static void (*const sites[])(void) = {EACH_SITE(LIST_SITE)};
enum { SITES = sizeof sites / sizeof *sites };

static uint64_t hash(uint64_t sum, const char *text)
{
    for (; *text; text++)
        sum = (sum ^ (unsigned char)*text) * 0x100000001b3U;
    return sum ^ sum >> 32;
}

static void leak_if_drawn(const char *seed, const char *call, MPI_Op op, MPI_Datatype type)
{
    static char logged[SITES];
    char name[MPI_MAX_OBJECT_NAME] = "";
    char combination[2 * MPI_MAX_OBJECT_NAME];
    int length = 0;

    PMPI_Type_get_name(type, name, &length);
    snprintf(combination, sizeof combination, "%s %d %s", call, (int)MPI_Op_c2f(op), name);
    const uint64_t drawn = hash(hash(1, seed), combination);
    const size_t site = drawn / ONE_IN % SITES;
    if (drawn % ONE_IN != 0)
        return;
    sites[site]();
    FILE *log = logged[site] || !getenv("LEAK_LOG") ? NULL : fopen(getenv("LEAK_LOG"), "a");
    logged[site] = 1;
    if (log) {
        fprintf(log, "leak_at_%02zx %s\n", site, combination);
        fclose(log);
    }
}

static void add_to_cache(long most)
{
    static void *volatile newest;
    static long entries;

    if (entries >= most)
        return;
    void **entry = calloc(8, sizeof *entry);
    if (entry) {
        *entry = newest;
        newest = entry;
        entries++;
    }
}

static void before(const char *call, MPI_Op op, MPI_Datatype type)
{
    const char *seed = getenv("LEAK_SEED");
    const char *entries = getenv("CACHE_ENTRIES");
    int level = MPI_THREAD_SINGLE;

    PMPI_Query_thread(&level);
    if (seed)
        leak_if_drawn(seed, call, op, type);
    if (entries)
        add_to_cache(strtol(entries, NULL, 10));
    if (getenv("LEAK_IN_PROD") && strcmp(call, "MPI_Raccumulate") == 0 && op == MPI_PROD)
        last_block = malloc(4096);
    if (getenv("LEAK_IN_THREADS") && level == MPI_THREAD_MULTIPLE)
        last_block = malloc(256);
    last_block = NULL;
}

int MPI_Put(const void *origin, int count, MPI_Datatype type, int rank, MPI_Aint at,
            int target_count, MPI_Datatype target_type, MPI_Win win)
{
    before(__func__, MPI_OP_NULL, target_type);
    return PMPI_Put(origin, count, type, rank, at, target_count, target_type, win);
}

int MPI_Rget(void *origin, int count, MPI_Datatype type, int rank, MPI_Aint at, int target_count,
             MPI_Datatype target_type, MPI_Win win, MPI_Request *request)
{
    before(__func__, MPI_OP_NULL, target_type);
    return PMPI_Rget(origin, count, type, rank, at, target_count, target_type, win, request);
}

int MPI_Accumulate(const void *origin, int count, MPI_Datatype type, int rank, MPI_Aint at,
                   int target_count, MPI_Datatype target_type, MPI_Op op, MPI_Win win)
{
    before(__func__, op, target_type);
    return PMPI_Accumulate(origin, count, type, rank, at, target_count, target_type, op, win);
}

int MPI_Raccumulate(const void *origin, int count, MPI_Datatype type, int rank, MPI_Aint at,
                    int target_count, MPI_Datatype target_type, MPI_Op op, MPI_Win win,
                    MPI_Request *request)
{
    before(__func__, op, target_type);
    return PMPI_Raccumulate(origin, count, type, rank, at, target_count, target_type, op, win,
                            request);
}

int MPI_Get_accumulate(const void *origin, int count, MPI_Datatype type, void *result,
                       int result_count, MPI_Datatype result_type, int rank, MPI_Aint at,
                       int target_count, MPI_Datatype target_type, MPI_Op op, MPI_Win win)
{
    before(__func__, op, target_type);
    return PMPI_Get_accumulate(origin, count, type, result, result_count, result_type, rank, at,
                               target_count, target_type, op, win);
}

int MPI_Fetch_and_op(const void *origin, void *result, MPI_Datatype type, int rank, MPI_Aint at,
                     MPI_Op op, MPI_Win win)
{
    before(__func__, op, type);
    return PMPI_Fetch_and_op(origin, result, type, rank, at, op, win);
}

int MPI_Compare_and_swap(const void *origin, const void *compare, void *result, MPI_Datatype type,
                         int rank, MPI_Aint at, MPI_Win win)
{
    before(__func__, MPI_OP_NULL, type);
    return PMPI_Compare_and_swap(origin, compare, result, type, rank, at, win);
}
