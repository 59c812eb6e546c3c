/* Costs so far out of proportion that users report them as bugs. This is no benchmark: each case
 * compares with a control in the same launch, and fails only at a factor of twenty. The standard
 * promises nothing about cost, so all are advisory. */
#include "support/runtime/allocator.h"
#include "support/test.h"

#include <sys/statvfs.h>

enum { FACTOR = 20, TRIES = 3 };

/* Collective. The time of the slowest rank. */
static double seconds_since(MPI_Comm comm, double start)
{
    double seconds = MPI_Wtime() - start;

    RC_MPI(MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, comm));
    return seconds;
}

static double shorter(double a, double b)
{
    return a < b ? a : b;
}

/* A busy machine can slow any one measurement, so the best of several counts. The cost must be
 * above `noticeable` seconds too. `measure` times the control or the real thing. */
static void compare_times(const struct rc_case *c, const char *what, double noticeable,
                          double (*measure)(const struct rc_case *c, bool is_control))
{
    double control = measure(c, true);

    for (int i = 0; i < 2 * TRIES; i++)
        control = shorter(control, measure(c, true));
    const double limit = FACTOR * control > noticeable ? FACTOR * control : noticeable;
    double seconds = measure(c, false);
    for (int i = 1; i < TRIES && seconds > limit; i++)
        seconds = shorter(seconds, measure(c, false));
    RC_CHECK("time", seconds <= limit, "%s: %.4f s against %.6f s", what, seconds, control);
}

enum { SMALL_WINDOW = 4096, LARGE_WINDOW = 128 << 20 };

static double time_window(const struct rc_case *c, bool is_control)
{
    const size_t bytes = is_control || c->rank > 0 ? SMALL_WINDOW : LARGE_WINDOW;

    RC_MPI(MPI_Barrier(c->comm));
    const double start = MPI_Wtime();
    struct rc_window window =
        rc_window_open(&(struct rc_window_spec){c->flavour, c->comm, bytes, .sparse = true});
    const double seconds = seconds_since(c->comm, start);
    rc_window_close(&window);
    return seconds;
}

static void untouched_memory_is_free(const struct rc_case *c)
{
    compare_times(c, "an untouched window of 128 MiB is slow to make, beside one of 4 KiB", 0.01,
                  time_window);
}

static const char *needs_room(const struct rc_case *c)
{
    struct statvfs shm;
    const bool has_room = statvfs("/dev/shm", &shm) == 0 &&
                          (uint64_t)shm.f_bavail * shm.f_frsize > 8 * (uint64_t)LARGE_WINDOW;

    return rc_on_any_rank(c->comm, !has_room) ? "needs 1 GiB free in /dev/shm"
                                              : rc_needs_much_memory(c);
}

/* Each call moves ROWS rows that have gaps between them at the target. */
enum { CALLS = 32, ROWS = 128, ROW = 2, CALL_CELLS = ROWS * ROW };

static void exchange_as_messages(const struct rc_epoch *epoch, int64_t *data, MPI_Datatype rows)
{
    const struct rc_window *window = epoch->window;
    MPI_Request requests[CALLS][2];

    for (int i = 0; i < CALLS; i++) {
        RC_MPI(MPI_Irecv(data + (size_t)i * CALL_CELLS, CALL_CELLS, MPI_INT64_T,
                         rc_epoch_target(epoch, 0), 0, window->comm, &requests[i][0]));
        RC_MPI(MPI_Isend(window->base + RC_CELLS(2 * i * CALL_CELLS), 1, rows,
                         rc_epoch_origin(epoch, 0), 0, window->comm, &requests[i][1]));
    }
    for (int i = 0; i < 2 * CALLS; i++)
        RC_MPI(MPI_Wait(&requests[i / 2][i % 2], MPI_STATUS_IGNORE));
}

static double time_rows(const struct rc_case *c, bool is_control)
{
    const struct rc_window *window = rc_window_borrow(c, RC_CELLS(2 * CALLS * CALL_CELLS));
    const struct rc_epoch epoch = rc_epoch_of(c, window);
    int64_t *data = rc_buffer_new(RC_CELLS(CALLS * CALL_CELLS));
    MPI_Datatype rows;

    RC_MPI(MPI_Type_vector(ROWS, ROW, 2 * ROW, MPI_INT64_T, &rows));
    RC_MPI(MPI_Type_commit(&rows));
    rc_epoch_open(&epoch);
    const double start = MPI_Wtime();
    if (is_control)
        exchange_as_messages(&epoch, data, rows);
    for (int i = 0; i < CALLS && !is_control; i++) {
        int64_t *buffer = data + (size_t)i * CALL_CELLS;
        struct rc_operation operation =
            rc_plain_operation(window, rc_epoch_target(&epoch, 0), RC_CELLS(2 * i * CALL_CELLS),
                               CALL_CELLS, MPI_INT64_T, MPI_REPLACE, buffer, buffer);
        operation.target = (struct rc_side){NULL, 1, rows};
        rc_call_and_wait(c->call, &operation);
    }
    rc_epoch_close(&epoch);
    const double seconds = seconds_since(c->comm, start);
    RC_MPI(MPI_Type_free(&rows));
    rc_buffer_free(data, RC_CELLS(CALLS * CALL_CELLS), "origin buffer");
    return seconds;
}

static void rows_cost_what_messages_do(const struct rc_case *c)
{
    compare_times(c, "calls with a strided target are slow, beside messages of the same data", 1e-3,
                  time_rows);
}

enum { SMALL_CALLS = 20000, SHORT_EPOCH = 200, SHORT_EPOCHS = 8, NOTICEABLE_BYTES_A_CALL = 1024 };

/* Some libraries would go on to take gigabytes, so a rank makes no more calls after such a rise. */
enum { CONCLUSIVE_BYTES = 64 << 20 };

struct footprint {
    int64_t heap;
    int64_t resident;
};

static struct footprint footprint(void)
{
    return (struct footprint){rc_heap_bytes_in_use(), (int64_t)rc_resident_bytes()};
}

/* The heap misses what a library maps by itself, and resident memory misses reused pages. */
static int64_t greatest_rise(int64_t so_far, struct footprint start)
{
    const struct footprint now = footprint();

    if (now.heap - start.heap > so_far)
        so_far = now.heap - start.heap;
    return now.resident - start.resident > so_far ? now.resident - start.resident : so_far;
}

/* By how much memory rises over some epochs of `length` calls of 4 bytes. */
static int64_t memory_for_calls(const struct rc_case *c, const struct rc_window *window,
                                struct rc_word *words, int epochs, int length)
{
    const struct rc_epoch epoch = rc_epoch_of(c, window);
    const int target = rc_epoch_target(&epoch, 0);
    const struct footprint start = footprint();
    int64_t most = 0;

    for (int first = 0; first < epochs * length; first += length) {
        rc_epoch_open(&epoch);
        for (int i = first; i < first + length && most < CONCLUSIVE_BYTES; i++) {
            rc_word_call(c->call, &words[i], window->win, target,
                         rc_displacement(window, target, RC_INTS(i)));
            if (i % SHORT_EPOCH == 0)
                most = greatest_rise(most, start);
        }
        most = greatest_rise(most, start);
        rc_epoch_close(&epoch);
        most = greatest_rise(most, start);
    }
    return most;
}

static void small_calls_take_little_memory(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_INTS(SMALL_CALLS));
    struct rc_word *words = rc_alloc(SMALL_CALLS, sizeof *words);

    /* The first run sets up the library's pools. */
    memory_for_calls(c, &window, words, SHORT_EPOCHS, SHORT_EPOCH);
    const int64_t control = memory_for_calls(c, &window, words, SHORT_EPOCHS, SHORT_EPOCH);
    const int64_t bytes = memory_for_calls(c, &window, words, 1, SMALL_CALLS);
    free(words);

    RC_CHECK("memory", bytes <= FACTOR * control || bytes / SMALL_CALLS < NOTICEABLE_BYTES_A_CALL,
             "up to %d calls of 4 bytes take %" PRId64 " KiB in one epoch, and %" PRId64
             " KiB in epochs of %d",
             SMALL_CALLS, bytes >> 10, control >> 10, SHORT_EPOCH);
    rc_window_close(&window);
}

/* A lock that is granted in order lets each of the two readers in once before the writer. */
enum { WRITER, READERS = 2, MOST_TURNS = FACTOR * READERS, LONGEST_HOLD = 5 };

/* Each reader keeps its lock until the other has one too, or for a few milliseconds. */
static void read_in_turns(const struct rc_window *window)
{
    for (int64_t turn = 0; turn < MOST_TURNS;) {
        RC_MPI(MPI_Win_lock(MPI_LOCK_SHARED, WRITER, 0, window->win));
        turn = rc_cell_fetch_op(window, WRITER, 0, MPI_SUM, 1);
        if (turn == 0)
            rc_signal(window->comm, WRITER);
        for (int i = 0; i < LONGEST_HOLD && turn < MOST_TURNS; i++) {
            rc_linger(window->comm);
            if (rc_cell_fetch_op(window, WRITER, 0, MPI_NO_OP, 0) != turn + 1)
                break;
        }
        RC_MPI(MPI_Win_unlock(WRITER, window->win));
    }
}

static void writer_gets_its_turn(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(2));

    if (c->rank == WRITER) {
        rc_await_signal(c->comm, MPI_ANY_SOURCE);
        RC_MPI(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, WRITER, 0, window.win));
        const int64_t turns = rc_cell_fetch_op(&window, WRITER, 0, MPI_SUM, MOST_TURNS);
        RC_MPI(MPI_Win_unlock(WRITER, window.win));
        RC_CHECK("starvation", turns < MOST_TURNS,
                 "an exclusive lock was granted only when the readers stopped, after %" PRId64
                 " shared ones",
                 turns);
    } else if (c->rank <= READERS) {
        read_in_turns(&window);
    }
    rc_window_close(&window);
}

#define CLIFF .advisory = true, .native_only = true
#define SMALL                                                                            \
    CLIFF, .section = "12.3", .run = small_calls_take_little_memory,                     \
           .traits = RC_ON_WORD " outstanding=20000", .fixed.sync = &rc_syncs[RC_FENCE], \
           .precondition = rc_needs_heap_statistics, .min_ranks = 2
#define PUT_AND_GET RC_AXIS_SLICE("call", call, rc_calls, RC_ACCUMULATE)

RC_TEST(c_cliffs,
        /* A put can leave pools behind that would hide what the gets take, so these come first. */
        {SMALL, .name = "small_gets", .fixed.call = &rc_calls[RC_GET]},
        {SMALL, .name = "small_puts", .fixed.call = &rc_calls[RC_PUT]},
        {CLIFF, .name = "strided", .section = "12.3", .run = rows_cost_what_messages_do,
         .traits = "type=int64 elements=256 derived=target scattered=target outstanding=32",
         .fixed.sync = &rc_syncs[RC_FENCE], .axes = {PUT_AND_GET}, .min_ranks = 2},
        {CLIFF, .name = "large_window", .section = "12.2", .run = untouched_memory_is_free,
         .axes = {RC_FLAVOURS}, .precondition = needs_room},
        {CLIFF, .name = "writer", .section = "12.5.3", .run = writer_gets_its_turn,
         .traits = RC_CELL_FETCHES " sync=lock_shared owner=first contended=yes",
         .axes = {RC_FLAVOURS}, .min_ranks = 3});
