/* A library that runs out of something returns an error, and works again once the program has given
 * some back. It need not run out: each case stops at a number or at an amount of memory. */
#include "support/test.h"

#include <sys/resource.h>
#include <unistd.h>

struct parameters {
    const struct group *group;
};

/* MPICH has about 2,000 communicators, Open MPI 65,000, and a window takes one of them. */
enum { MANY = 2200, VERY_MANY = 70000, FEW = 8, REQUESTS = 300000 };

static const struct group {
    const char *name;
} groups[] = {{"one_rank"}, {"same"}};

static MPI_Comm comm_of(const struct rc_case *c)
{
    return RC_PARAM(c, group) == groups ? MPI_COMM_SELF : c->comm;
}

/* Unlike rc_window_create, this does not count a refusal as a failure. */
static bool try_window(const struct rc_case *c, MPI_Win *win)
{
    static _Alignas(16) unsigned char memory[16];
    MPI_Comm comm = comm_of(c);
    void *base = NULL;
    int status = MPI_SUCCESS;

    rc_progress();
    if (c->flavour == &rc_flavours[RC_CREATE]) {
        rc_watchdog_call("MPI_Win_create");
        status = MPI_Win_create(memory, sizeof memory, 1, MPI_INFO_NULL, comm, win);
    } else if (c->flavour == &rc_flavours[RC_ALLOCATE]) {
        rc_watchdog_call("MPI_Win_allocate");
        status = MPI_Win_allocate(sizeof memory, 1, MPI_INFO_NULL, comm, &base, win);
    } else if (c->flavour == &rc_flavours[RC_DYNAMIC]) {
        rc_watchdog_call("MPI_Win_create_dynamic");
        status = MPI_Win_create_dynamic(MPI_INFO_NULL, comm, win);
    } else {
        rc_watchdog_call("MPI_Win_allocate_shared");
        status = MPI_Win_allocate_shared(sizeof memory, 1, MPI_INFO_NULL, comm, &base, win);
    }
    return status == MPI_SUCCESS;
}

static void make_windows_until_refused(const struct rc_case *c, int most)
{
    MPI_Win *windows = rc_alloc((size_t)most, sizeof(MPI_Win));
    const uint64_t ceiling = rc_memory_ceiling(c);
    int count = 0;

    while (count < most && !rc_on_any_rank(comm_of(c), rc_resident_bytes() > ceiling)) {
        const bool made = try_window(c, &windows[count]);
        if (rc_on_any_rank(comm_of(c), !made)) {
            RC_CHECK("agreement", !made, "window %d was made on some ranks only", count + 1);
            break;
        }
        count++;
    }
    while (count-- > 0)
        RC_MPI(MPI_Win_free(&windows[count]));
    free(windows);
}

static void check_new_window(const struct rc_case *c)
{
    const struct rc_transfer transfer = rc_transfer_of(c);

    rc_transfer_check_new(&transfer, (struct rc_window_spec){c->flavour, .comm = comm_of(c)});
}

static void windows_run_out(const struct rc_case *c)
{
    make_windows_until_refused(c, rc_rounds(MANY, VERY_MANY));
    check_new_window(c);
}

/* Communicators are much cheaper to make than windows, so they take up all but the last few. */
static void communicators_run_out(const struct rc_case *c)
{
    MPI_Comm *copies = rc_alloc(MANY, sizeof(MPI_Comm));
    int count = 0;

    rc_watchdog_call("MPI_Comm_dup");
    while (count < MANY && MPI_Comm_dup(MPI_COMM_SELF, &copies[count]) == MPI_SUCCESS)
        count++;
    for (int i = 0; i < FEW / 2 && count > 0; i++)
        RC_MPI(MPI_Comm_free(&copies[--count]));
    make_windows_until_refused(c, FEW);
    while (count-- > 0)
        RC_MPI(MPI_Comm_free(&copies[count]));
    free(copies);
    check_new_window(c);
}

/* The first window makes the connections, which need descriptors too. Then the limit is set to the
 * lowest free number, so that no more can be opened. */
static void descriptors_run_out(const struct rc_case *c)
{
    struct rlimit original;

    check_new_window(c);
    const int lowest_free = dup(STDERR_FILENO);
    if (lowest_free < 0 || close(lowest_free) != 0 || getrlimit(RLIMIT_NOFILE, &original) != 0 ||
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)lowest_free, original.rlim_max}) != 0)
        rc_die("cannot lower the limit on file descriptors");
    make_windows_until_refused(c, FEW);
    setrlimit(RLIMIT_NOFILE, &original);
    check_new_window(c);
}

static void requests_run_out(const struct rc_case *c)
{
    static const int64_t one = 1;
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(2));
    const struct rc_epoch epoch = rc_epoch_of(c, &window);
    const int target = rc_epoch_target(&epoch, 0);
    MPI_Request *requests = rc_alloc(REQUESTS, sizeof(MPI_Request));
    const uint64_t ceiling = rc_memory_ceiling(c);
    int count = 0;

    rc_expect_slow_calls();
    rc_epoch_open(&epoch);
    while (c->rank == 0 && count < REQUESTS && (count % 2048 || rc_resident_bytes() < ceiling)) {
        rc_watchdog_call("MPI_Raccumulate");
        if (MPI_Raccumulate(&one, 1, MPI_INT64_T, target, rc_cell(&window, target, 0), 1,
                            MPI_INT64_T, MPI_SUM, window.win, &requests[count]) != MPI_SUCCESS)
            break;
        rc_progress();
        count++;
    }
    for (int i = 0; i < count; i++)
        RC_MPI(MPI_Wait(&requests[i], MPI_STATUS_IGNORE));
    RC_CHECK_EQUAL("result", rc_cell_fetch_op(&window, target, 0, MPI_NO_OP, 0), count);
    rc_epoch_close(&epoch);
    free(requests);
    rc_window_close(&window);
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    rc_state(traits, "comm=%s%s", RC_PARAM(c, group)->name,
             RC_PARAM(c, group) == groups ? " target=self" : "");
}

#define WINDOWS                                                              \
    .section = "2.8", .describe = describe, .fixed.call = &rc_calls[RC_PUT], \
    .fixed.sync = &rc_syncs[RC_FENCE], .native_only = true

RC_TEST(
    c_running_out,
    {WINDOWS, .name = "shared_windows", .run = windows_run_out, .traits = "runs_out=windows",
     .fixed.flavour = &rc_flavours[RC_SHARED], RC_FIXED_PARAM(group, groups)},
    {WINDOWS, .name = "windows", .run = windows_run_out, .traits = "runs_out=windows",
     .axes = {RC_FLAVOURS}, RC_FIXED_PARAM(group, &groups[1]), .full_only = true},
    {WINDOWS, .name = "communicators", .run = communicators_run_out, .traits = "runs_out=windows",
     .axes = {RC_FLAVOURS}, RC_FIXED_PARAM(group, &groups[1])},
    /* The standard does not say what happens when the system's resources run out. */
    {WINDOWS, .name = "descriptors", .run = descriptors_run_out, .traits = "runs_out=descriptors",
     .axes = {RC_FLAVOURS}, RC_FIXED_PARAM(group, &groups[1]), .advisory = true, .full_only = true},
    {.name = "requests",
     .section = "2.8",
     .run = requests_run_out,
     .traits = "runs_out=requests call=raccumulate finish=wait_late outstanding=300000" RC_ON_CELL,
     .fixed = {.flavour = &rc_flavours[RC_ALLOCATE], .sync = &rc_syncs[RC_LOCK_ALL]},
     .min_ranks = 2,
     .advisory = true,
     .full_only = true,
     .native_only = true});
