/* Memory that is registered with an RDMA device counts against "ulimit -l". Under a small limit, a
 * library refuses a window or makes one that works, and it gives back what it has registered. The
 * standard does not say what happens when such a resource runs out, so this is advisory. */
#include "support/test.h"

#include <linux/capability.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* What the limit leaves beyond the memory that is pinned when it is set. */
enum { ROOM = 2 << 20 };

static struct privileges {
    struct rlimit limit;
    struct __user_cap_data_struct capabilities[_LINUX_CAPABILITY_U32S_3];
} original;

static rlim_t pinned_bytes(void)
{
    FILE *status = fopen("/proc/self/status", "re");
    char line[256];
    rlim_t bytes = 0;

    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmPin:", strlen("VmPin:")) == 0)
            bytes = strtoull(line + strlen("VmPin:"), NULL, 10) << 10;
    if (status)
        fclose(status);
    return bytes;
}

static void set_privileges(const struct privileges *privileges)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};

    if (setrlimit(RLIMIT_MEMLOCK, &privileges->limit) != 0 ||
        syscall(SYS_capset, &header, privileges->capabilities) != 0)
        rc_trouble("cannot change the limit on locked memory");
}

/* Root is not bound by the limit until it gives up CAP_IPC_LOCK. */
static void lower_limit(void)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    const rlim_t small = pinned_bytes() + ROOM;

    getrlimit(RLIMIT_MEMLOCK, &original.limit);
    syscall(SYS_capget, &header, original.capabilities);
    struct privileges lower = original;
    if (small < lower.limit.rlim_cur)
        lower.limit.rlim_cur = small;
    lower.capabilities[0].effective &= ~(1U << CAP_IPC_LOCK);
    set_privileges(&lower);
}

static char *map(size_t bytes)
{
    char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        rc_die("cannot map %zu bytes", bytes);
    return memory;
}

/* The first window and transfer make a library register pools of its own. */
static struct rc_transfer warmed_up_transfer(const struct rc_case *c)
{
    const struct rc_transfer transfer = rc_transfer_of(c);

    rc_transfer_check_new(&transfer, (struct rc_window_spec){c->flavour, c->comm, .bytes = 0});
    return transfer;
}

static void large_window_is_refused_or_usable(const struct rc_case *c)
{
    enum { BYTES = 4 * ROOM };
    char *memory = map(BYTES);
    MPI_Win win = MPI_WIN_NULL;
    const char sent = (char)(c->rank % 100 + 1);

    warmed_up_transfer(c);
    lower_limit();
    rc_watchdog_call("MPI_Win_create");
    const bool made = MPI_Win_create(memory, BYTES, 1, MPI_INFO_NULL, c->comm, &win) == MPI_SUCCESS;
    const bool somewhere = rc_on_any_rank(c->comm, made);
    const bool everywhere = !rc_on_any_rank(c->comm, !made);

    RC_CHECK("agreement", somewhere == everywhere, "the window was made on some ranks only");
    if (everywhere) {
        RC_MPI(MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN));
        RC_MPI(MPI_Win_fence(0, win));
        RC_MPI(MPI_Put(&sent, 1, MPI_CHAR, (c->rank + 1) % c->size, BYTES - 1, 1, MPI_CHAR, win));
        RC_MPI(MPI_Win_fence(MPI_MODE_NOSUCCEED, win));
        RC_CHECK_EQUAL("target", memory[BYTES - 1], (c->rank + c->size - 1) % c->size % 100 + 1);
        RC_MPI(MPI_Win_free(&win));
    }
    set_privileges(&original);
    if (somewhere == everywhere)
        munmap(memory, BYTES);
}

/* A window that cannot be made ends the case at once, and the next case must not inherit the limit.
 */
static bool create_or_restore(struct rc_window *window)
{
    const bool created = rc_window_create(window, 1, MPI_INFO_NULL);

    if (!created)
        set_privileges(&original);
    return created;
}

/* Each window fits within the limit, but all of them together do not. Their memory stays mapped, so
 * a cache of registrations must drop the old ones by itself. */
static void freed_windows_make_room(const struct rc_case *c)
{
    enum { WINDOWS = 16, BYTES = ROOM / 4 };
    const struct rc_transfer transfer = warmed_up_transfer(c);
    const size_t used = rc_transfer_bytes(&transfer, c->size);
    const size_t stride = 2 * (used + BYTES);
    char *memory = map(WINDOWS * stride);

    lower_limit();
    for (size_t i = 0; i < WINDOWS; i++)
        rc_transfer_check_new(&transfer, (struct rc_window_spec){c->flavour, c->comm, BYTES,
                                                                 .memory = memory + i * stride,
                                                                 .create = create_or_restore});
    set_privileges(&original);
    munmap(memory, WINDOWS * stride);
}

static bool takes_memory(const struct rc_case *c)
{
    return rc_takes_memory(c->flavour);
}

RC_TEST(c_locked_memory,
        {
            .name = "large_window",
            .section = "12.2.1",
            .run = large_window_is_refused_or_usable,
            .fixed = {.call = &rc_calls[RC_PUT], .sync = &rc_syncs[RC_FENCE]},
            .advisory = true,
            .native_only = true,
        },
        {
            .name = "freed_windows",
            .section = "12.2.5",
            .run = freed_windows_make_room,
            .fixed = {.call = &rc_calls[RC_PUT], .sync = &rc_syncs[RC_FENCE]},
            .axes = {RC_FLAVOURS},
            .applies = takes_memory,
            .advisory = true,
            .native_only = true,
        });
