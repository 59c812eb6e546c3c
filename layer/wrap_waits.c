/* The other calls in which a rank can wait, so that a hang can be reported with its call site. Some
 * of them trigger bugs too, by waiting in a way that keeps the library from serving RMA. */
#include "layer/access.h"
#include "layer/groups.h"
#include "layer/shape.h"
#include "layer/window.h"
#include "layer/wrap.h"

/* From about here on, a send blocks until its receive has been posted. */
enum { LONG_MESSAGE_BYTES = 1 << 14 };

static void record_send(const struct call_site *site, MPI_Count count, MPI_Datatype type)
{
    if (times(count, (int64_t)shape_of(type)->runs.bytes) >= LONG_MESSAGE_BYTES)
        window_record_traffic(site, "traffic=long_send");
}

static void record_receive(const struct call_site *site, int source)
{
    if (source == MPI_ANY_SOURCE)
        window_record_traffic(site, "traffic=wildcard_message");
}

static void record_pending_receive(const struct call_site *site, int source)
{
    if (source == MPI_ANY_SOURCE)
        window_record_pending_traffic(site, "traffic=wildcard_message");
}

#define WAITS(name, parameters, arguments) WRAP(name, parameters, arguments, NOTHING, NOTHING)
#define IS_BARRIER(name, parameters, arguments) \
    WRAP(name, parameters, arguments, NOTHING, LOCKED(groups_record_barrier()))
#define ENDS_REQUESTS(name, parameters, arguments, count) \
    WRAP(name, parameters, arguments, NOTHING, LOCKED(access_requests_done(count)))
#define ENDS_SEVERAL(name, parameters, arguments, count)                 \
    WRAP(name, parameters, arguments, LOCKED(access_requests_grouped()), \
         LOCKED(access_requests_done(count)))

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are lists and types. */
/* clang-format off */
#define SENDS(name, Count) \
    WRAP(name, \
        (const void *data, Count count, MPI_Datatype type, int rank, int tag, MPI_Comm comm), \
        (data, count, type, rank, tag, comm), LOCKED(record_send(&site, count, type)), NOTHING)
#define RECEIVES(name, Count, Last, record) \
    WRAP(name, \
        (void *data, Count count, MPI_Datatype type, int rank, int tag, MPI_Comm comm, Last *last), \
        (data, count, type, rank, tag, comm, last), LOCKED(record(&site, rank)), NOTHING)
#define REDUCES(KIND, name, Count) \
    KIND(name, \
        (const void *in, void *out, Count count, MPI_Datatype type, MPI_Op op, MPI_Comm comm), \
        (in, out, count, type, op, comm))
#define EXCHANGES(name, Count) \
    IS_BARRIER(name, \
        (const void *in, Count in_count, MPI_Datatype in_type, void *out, Count out_count, \
         MPI_Datatype out_type, MPI_Comm comm), \
        (in, in_count, in_type, out, out_count, out_type, comm))
#define HAS_ROOT(name, Count) \
    WAITS(name, \
        (const void *in, Count in_count, MPI_Datatype in_type, void *out, Count out_count, \
         MPI_Datatype out_type, int root, MPI_Comm comm), \
        (in, in_count, in_type, out, out_count, out_type, root, comm))

#define MESSAGE_CALLS(suffix, Count, Offset) \
    SENDS(Send##suffix, Count); \
    SENDS(Ssend##suffix, Count); \
    REDUCES(IS_BARRIER, Allreduce##suffix, Count); \
    REDUCES(WAITS, Scan##suffix, Count); \
    REDUCES(WAITS, Exscan##suffix, Count); \
    REDUCES(IS_BARRIER, Reduce_scatter_block##suffix, Count); \
    EXCHANGES(Allgather##suffix, Count); \
    EXCHANGES(Alltoall##suffix, Count); \
    HAS_ROOT(Gather##suffix, Count); \
    HAS_ROOT(Scatter##suffix, Count); \
    RECEIVES(Recv##suffix, Count, MPI_Status, record_receive); \
    RECEIVES(Irecv##suffix, Count, MPI_Request, record_pending_receive); \
    WRAP(Sendrecv##suffix, \
        (const void *in, Count in_count, MPI_Datatype in_type, int to, int in_tag, void *out, \
         Count out_count, MPI_Datatype out_type, int from, int out_tag, MPI_Comm comm, \
         MPI_Status *status), \
        (in, in_count, in_type, to, in_tag, out, out_count, out_type, from, out_tag, comm, status), \
        LOCKED(record_send(&site, in_count, in_type); record_receive(&site, from)), \
        LOCKED(groups_record_barrier())); \
    WAITS(Bcast##suffix, \
        (void *data, Count count, MPI_Datatype type, int root, MPI_Comm comm), \
        (data, count, type, root, comm)); \
    WAITS(Reduce##suffix, \
        (const void *in, void *out, Count count, MPI_Datatype type, MPI_Op op, int root, \
         MPI_Comm comm), \
        (in, out, count, type, op, root, comm)); \
    WAITS(Gatherv##suffix, \
        (const void *in, Count count, MPI_Datatype in_type, void *out, const Count counts[], \
         const Offset starts[], MPI_Datatype out_type, int root, MPI_Comm comm), \
        (in, count, in_type, out, counts, starts, out_type, root, comm)); \
    WAITS(Scatterv##suffix, \
        (const void *in, const Count counts[], const Offset starts[], MPI_Datatype in_type, \
         void *out, Count count, MPI_Datatype out_type, int root, MPI_Comm comm), \
        (in, counts, starts, in_type, out, count, out_type, root, comm)); \
    WAITS(Allgatherv##suffix, \
        (const void *in, Count count, MPI_Datatype in_type, void *out, const Count counts[], \
         const Offset starts[], MPI_Datatype out_type, MPI_Comm comm), \
        (in, count, in_type, out, counts, starts, out_type, comm)); \
    WAITS(Alltoallv##suffix, \
        (const void *in, const Count in_counts[], const Offset in_starts[], MPI_Datatype in_type, \
         void *out, const Count out_counts[], const Offset out_starts[], MPI_Datatype out_type, \
         MPI_Comm comm), \
        (in, in_counts, in_starts, in_type, out, out_counts, out_starts, out_type, comm))
/* NOLINTEND(bugprone-macro-parentheses) */

MESSAGE_CALLS(, int, int);
#ifdef HAVE_MPI_PUT_C
MESSAGE_CALLS(_c, MPI_Count, MPI_Aint);
#endif

IS_BARRIER(Barrier, (MPI_Comm comm), (comm));
WAITS(Probe, (int rank, int tag, MPI_Comm comm, MPI_Status *status), (rank, tag, comm, status));
WAITS(Iprobe, (int rank, int tag, MPI_Comm comm, int *found, MPI_Status *status),
      (rank, tag, comm, found, status));
WAITS(Mprobe, (int rank, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status),
      (rank, tag, comm, message, status));
WRAP(Win_wait, (MPI_Win win), (win), NOTHING, LOCKED(window_end_exposure(win, false)));
WRAP(Win_test, (MPI_Win win, int *done), (win, done),
     LOCKED(window_record(&site, win, "polls=yes")),
     if (*done) LOCKED(window_end_exposure(win, true)));
WAITS(Win_sync, (MPI_Win win), (win));

ENDS_REQUESTS(Wait, (MPI_Request *request, MPI_Status *status), (request, status), 1);
ENDS_REQUESTS(Test, (MPI_Request *request, int *done, MPI_Status *status),
              (request, done, status), *done != 0);
ENDS_SEVERAL(Waitall, (int count, MPI_Request all[], MPI_Status *statuses),
             (count, all, statuses), count);
ENDS_SEVERAL(Testall, (int count, MPI_Request all[], int *done, MPI_Status *statuses),
             (count, all, done, statuses), *done ? count : 0);
ENDS_SEVERAL(Waitany, (int count, MPI_Request all[], int *which, MPI_Status *status),
             (count, all, which, status), 1);
ENDS_SEVERAL(Testany, (int count, MPI_Request all[], int *which, int *done, MPI_Status *status),
             (count, all, which, done, status), *done != 0);
ENDS_SEVERAL(Waitsome, (int count, MPI_Request all[], int *done, int which[], MPI_Status *statuses),
             (count, all, done, which, statuses), *done);
ENDS_SEVERAL(Testsome, (int count, MPI_Request all[], int *done, int which[], MPI_Status *statuses),
             (count, all, done, which, statuses), *done);
/* clang-format on */
