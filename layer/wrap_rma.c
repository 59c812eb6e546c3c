/* Windows, epochs, and the calls that move data. */
#include "layer/access.h"
#include "layer/window.h"
#include "layer/wrap.h"

/* A library queues the calls of an epoch until it next makes progress, and under Valgrind each of
 * its buffers takes several times the memory. A probe lets it send them, and changes nothing else.
 */
static void watch_access(const struct call_site *site, const struct access *access)
{
    bool floods = false;
    int found = 0;

    LOCKED(floods = access_record(site, access));
    if (floods && trace_header->events & RC_EVENT_STARTED)
        PMPI_Iprobe(0, MPI_ANY_TAG, MPI_COMM_SELF, &found, MPI_STATUS_IGNORE);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are lists and types. */
/* clang-format off */
#define WINDOW_MAKER(name, parameters, arguments, flavour, base, size, unit) \
    WRAP(name, parameters, arguments, \
         window_prepare(&site, flavour, base, (struct extent){size, unit}, info, comm), \
         LOCKED(window_made(&site, *win)))

#define WINDOW_MAKERS(suffix, Unit) \
    WINDOW_MAKER(Win_create##suffix, \
        (void *base, MPI_Aint size, Unit unit, MPI_Info info, MPI_Comm comm, MPI_Win *win), \
        (base, size, unit, info, comm, win), CREATE, base, size, unit); \
    WINDOW_MAKER(Win_allocate##suffix, \
        (MPI_Aint size, Unit unit, MPI_Info info, MPI_Comm comm, void *base, MPI_Win *win), \
        (size, unit, info, comm, base, win), ALLOCATE, NULL, size, unit); \
    WINDOW_MAKER(Win_allocate_shared##suffix, \
        (MPI_Aint size, Unit unit, MPI_Info info, MPI_Comm comm, void *base, MPI_Win *win), \
        (size, unit, info, comm, base, win), SHARED, NULL, size, unit)

#define ACCESS(name, parameters, arguments, ...) \
    WRAP(name, parameters, arguments, \
         watch_access(&site, &(struct access){__VA_ARGS__, .rank = rank, \
                                             .displacement = displacement, .win = win}), \
         NOTHING)

/* A call, and its twin that returns a request. */
#define UNWRAPPED(...) __VA_ARGS__
#define TWINS(name, twin, parameters, arguments, ...) \
    ACCESS(name, parameters, arguments, __VA_ARGS__); \
    ACCESS(twin, (UNWRAPPED parameters, MPI_Request *request), (UNWRAPPED arguments, request), \
           __VA_ARGS__, .has_request = true)

#define TARGET_PARAMETERS(Count) \
    int rank, MPI_Aint displacement, Count target_count, MPI_Datatype target_type
#define TARGET_ARGUMENTS rank, displacement, target_count, target_type
#define TARGET .target = {NULL, target_count, target_type}

#define BULK_CALLS(suffix, Count) \
    TWINS(Put##suffix, Rput##suffix, \
        (const void *data, Count count, MPI_Datatype type, TARGET_PARAMETERS(Count), MPI_Win win), \
        (data, count, type, TARGET_ARGUMENTS, win), \
        RC_WRITES, .origin = {data, count, type}, TARGET); \
    TWINS(Get##suffix, Rget##suffix, \
        (void *data, Count count, MPI_Datatype type, TARGET_PARAMETERS(Count), MPI_Win win), \
        (data, count, type, TARGET_ARGUMENTS, win), \
        RC_READS, .fetches = true, .result = {data, count, type}, TARGET); \
    TWINS(Accumulate##suffix, Raccumulate##suffix, \
        (const void *data, Count count, MPI_Datatype type, TARGET_PARAMETERS(Count), MPI_Op op, \
         MPI_Win win), \
        (data, count, type, TARGET_ARGUMENTS, op, win), \
        RC_ACCUMULATES, .origin = {data, count, type}, TARGET, .op = op); \
    TWINS(Get_accumulate##suffix, Rget_accumulate##suffix, \
        (const void *data, Count count, MPI_Datatype type, void *result, Count result_count, \
         MPI_Datatype result_type, TARGET_PARAMETERS(Count), MPI_Op op, MPI_Win win), \
        (data, count, type, result, result_count, result_type, TARGET_ARGUMENTS, op, win), \
        RC_ACCUMULATES, .fetches = true, .origin = {data, count, type}, \
        .result = {result, result_count, result_type}, TARGET, .op = op)

#define COMPLETION(name, parameters, arguments, rank, finish) \
    WRAP(name, parameters, arguments, LOCKED(window_complete(win, rank, finish)), NOTHING)
/* NOLINTEND(bugprone-macro-parentheses) */

WINDOW_MAKERS(, int);
BULK_CALLS(, int);
#ifdef HAVE_MPI_PUT_C
WINDOW_MAKERS(_c, MPI_Aint);
BULK_CALLS(_c, MPI_Count);
#endif

WINDOW_MAKER(Win_create_dynamic, (MPI_Info info, MPI_Comm comm, MPI_Win *win), (info, comm, win),
             DYNAMIC, NULL, 0, 1);
WRAP(Win_attach, (MPI_Win win, void *base, MPI_Aint size), (win, base, size),
     LOCKED(window_attach(&site, win, base, size)), NOTHING);
WRAP(Win_detach, (MPI_Win win, const void *base), (win, base), LOCKED(window_detach(win)), NOTHING);
WRAP(Win_set_info, (MPI_Win win, MPI_Info info), (win, info),
     window_record_hints(&site, win, info), NOTHING);
WRAP(Win_shared_query, (MPI_Win win, int rank, MPI_Aint *size, int *unit, void *base),
     (win, rank, size, unit, base), LOCKED(window_record_query(&site, win, rank)), NOTHING);
WRAP_WITH(NESTED_TOO, Win_free, (MPI_Win *win), (win), LOCKED(window_freed(win)), NOTHING);

ACCESS(Fetch_and_op,
       (const void *data, void *result, MPI_Datatype type, int rank, MPI_Aint displacement,
        MPI_Op op, MPI_Win win),
       (data, result, type, rank, displacement, op, win),
       RC_ACCUMULATES, .fetches = true, .origin = {data, 1, type}, .result = {result, 1, type},
       .target = {NULL, 1, type}, .op = op);
ACCESS(Compare_and_swap,
       (const void *data, const void *compare, void *result, MPI_Datatype type, int rank,
        MPI_Aint displacement, MPI_Win win),
       (data, compare, result, type, rank, displacement, win),
       RC_SWAPS, .fetches = true, .origin = {data, 1, type}, .result = {result, 1, type},
       .target = {NULL, 1, type});

WRAP(Win_lock, (int type, int rank, int asserts, MPI_Win win), (type, rank, asserts, win),
     LOCKED(window_lock(&site, win, type == MPI_LOCK_SHARED ? LOCK_SHARED : LOCK, asserts, rank)),
     NOTHING);
WRAP(Win_lock_all, (int asserts, MPI_Win win), (asserts, win),
     LOCKED(window_lock_all(&site, win, asserts)), NOTHING);
WRAP(Win_fence, (int asserts, MPI_Win win), (asserts, win),
     LOCKED(window_fence(&site, win, asserts)), NOTHING);
WRAP(Win_start, (MPI_Group group, int asserts, MPI_Win win), (group, asserts, win),
     LOCKED(window_start(&site, win, asserts, group)), NOTHING);
WRAP(Win_post, (MPI_Group group, int asserts, MPI_Win win), (group, asserts, win),
     LOCKED(window_post(&site, win, asserts, group)), NOTHING);

WRAP(Win_unlock, (int rank, MPI_Win win), (rank, win),
     if (rank != MPI_PROC_NULL) LOCKED(window_end_access(win, rank)), NOTHING);
WRAP(Win_unlock_all, (MPI_Win win), (win), LOCKED(window_end_access(win, EVERY_RANK)), NOTHING);
WRAP(Win_complete, (MPI_Win win), (win), LOCKED(window_end_access(win, EVERY_RANK)), NOTHING);
COMPLETION(Win_flush, (int rank, MPI_Win win), (rank, win), rank, RC_FLAG_FLUSH);
COMPLETION(Win_flush_all, (MPI_Win win), (win), EVERY_RANK, RC_FLAG_FLUSH_ALL);
COMPLETION(Win_flush_local, (int rank, MPI_Win win), (rank, win), rank, RC_FLAG_FLUSH_LOCAL);
COMPLETION(Win_flush_local_all, (MPI_Win win), (win), EVERY_RANK, RC_FLAG_FLUSH_LOCAL_ALL);
/* clang-format on */
