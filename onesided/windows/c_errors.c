/* Bad arguments and calls in the wrong epoch give the fitting error class. A library need not
 * detect an erroneous program, so all of this is advisory. */
#include "support/test.h"

struct parameters {
    const struct mistake *mistake;
};

static int64_t data;

static int put(const struct rc_window *w, int rank, MPI_Aint displacement, int count,
               MPI_Datatype type)
{
    return MPI_Put(&data, count, type, rank, displacement, count, type, w->win);
}

static int bad_rank(const struct rc_window *w)
{
    return put(w, w->size, 0, 1, MPI_INT64_T);
}

static int bad_count(const struct rc_window *w)
{
    return put(w, w->rank, 0, -1, MPI_INT64_T);
}

static int bad_type(const struct rc_window *w)
{
    return put(w, w->rank, 0, 1, MPI_DATATYPE_NULL);
}

static int bad_displacement(const struct rc_window *w)
{
    return put(w, w->rank, -8, 0, MPI_INT64_T);
}

static int null_op(const struct rc_window *w)
{
    return MPI_Accumulate(&data, 1, MPI_INT64_T, w->rank, 0, 1, MPI_INT64_T, MPI_OP_NULL, w->win);
}

static int no_op_without_fetch(const struct rc_window *w)
{
    return MPI_Accumulate(&data, 1, MPI_INT64_T, w->rank, 0, 1, MPI_INT64_T, MPI_NO_OP, w->win);
}

static int good_put(const struct rc_window *w)
{
    return put(w, w->rank, 0, 1, MPI_INT64_T);
}

static int bad_lock_type(const struct rc_window *w)
{
    return MPI_Win_lock(MPI_LOCK_SHARED + MPI_LOCK_EXCLUSIVE + 1, w->rank, 0, w->win);
}

static int bad_assert(const struct rc_window *w)
{
    return MPI_Win_lock(MPI_LOCK_SHARED, w->rank, MPI_MODE_NOSUCCEED, w->win);
}

static int unlock(const struct rc_window *w)
{
    return MPI_Win_unlock(w->rank, w->win);
}

static int flush(const struct rc_window *w)
{
    return MPI_Win_flush(w->rank, w->win);
}

static int complete(const struct rc_window *w)
{
    return MPI_Win_complete(w->win);
}

static int end_exposure(const struct rc_window *w)
{
    int done = 0;
    return MPI_Win_test(w->win, &done);
}

static int attach(const struct rc_window *w)
{
    return MPI_Win_attach(w->win, &data, sizeof data);
}

static const struct mistake {
    const char *name;
    int (*make)(const struct rc_window *window);
    bool in_epoch;
    const char *class;
} mistakes[] = {
    {"rank", bad_rank, true, "MPI_ERR_RANK"},
    {"count", bad_count, true, "MPI_ERR_COUNT"},
    {"type", bad_type, true, "MPI_ERR_TYPE"},
    {"displacement", bad_displacement, true, "MPI_ERR_DISP"},
    {"null_op", null_op, true, "MPI_ERR_OP"},
    {"no_op_without_fetch", no_op_without_fetch, true, "MPI_ERR_OP"},
    {"lock_type", bad_lock_type, false, "MPI_ERR_LOCKTYPE"},
    {"assert", bad_assert, false, "MPI_ERR_ASSERT"},
    {"attach_to_static_window", attach, false, "MPI_ERR_RMA_FLAVOR"},
    {"put_without_epoch", good_put, false, "MPI_ERR_RMA_SYNC"},
    {"unlock_without_lock", unlock, false, "MPI_ERR_RMA_SYNC"},
    {"flush_without_lock", flush, false, "MPI_ERR_RMA_SYNC"},
    {"complete_without_start", complete, false, "MPI_ERR_RMA_SYNC"},
    {"test_without_post", end_exposure, false, "MPI_ERR_RMA_SYNC"},
};

static void mistake_is_named(const struct rc_case *c)
{
    const struct mistake *mistake = RC_PARAM(c, mistake);
    struct rc_window window =
        rc_window_open(&(struct rc_window_spec){c->flavour, c->comm, .bytes = RC_CELLS(1)});

    if (mistake->in_epoch)
        RC_MPI(MPI_Win_lock_all(0, window.win));
    const char *class = rc_error_name(mistake->make(&window));
    RC_CHECK_TEXT("class", class, mistake->class);
    if (mistake->in_epoch)
        RC_MPI(MPI_Win_unlock_all(window.win));
    rc_window_close(&window);
}

RC_TEST(c_errors, {
                      .section = "12.6.2",
                      .run = mistake_is_named,
                      .axes = {RC_PARAM_AXIS("mistake", mistake, mistakes)},
                      .advisory = true,
                      .native_only = true,
                  });
