#include "support/api/memory_needs.h"

#include "common/job_limits.h"
#include "support/api/window.h"
#include "support/runtime/bloat.h"
#include "support/runtime/check.h"

#include <sys/mman.h>
#include <unistd.h>

static const uint64_t largest_window = UINT64_C(5) << 30;
static const uint64_t much_memory = UINT64_C(16) << 30;

static bool can_map(int protection, int flags)
{
    void *trial = largest_window > SIZE_MAX
                      ? MAP_FAILED
                      : mmap(NULL, (size_t)largest_window, protection,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);

    return trial != MAP_FAILED && munmap(trial, (size_t)largest_window) == 0;
}

/* "ulimit -l" does not bind a privileged process, so the kernel is asked. It holds a locked mapping
 * against that limit, but gives no pages to one that cannot be accessed. */
static bool may_lock_gigabytes(void)
{
    return can_map(PROT_NONE, MAP_LOCKED);
}

/* Collective. Registering memory with an RDMA device pins all of its pages, unless the device pages
 * on demand. So this makes a small window on untouched memory, and looks whether it has pages. */
static bool windows_are_pinned(const struct rc_case *c)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t bytes = 16 * page;
    const struct rc_flavour *flavour =
        rc_takes_memory(c->flavour) ? c->flavour : &rc_flavours[RC_CREATE];
    char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    unsigned char resident = 0;

    if (memory == MAP_FAILED)
        rc_die("cannot map %zu bytes", bytes);
    /* Otherwise a store to a neighbouring mapping could bring in a huge page that covers this one.
     */
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    struct rc_window window =
        rc_window_open(&(struct rc_window_spec){flavour, c->comm, bytes, .memory = memory});
    mincore(memory + bytes / 2, page, &resident);
    rc_window_close(&window);
    munmap(memory, bytes);
    return rc_on_any_rank(c->comm, resident & 1);
}

const char *rc_needs_sparse_memory(const struct rc_case *c)
{
    const bool lacks_memory = rc_on_any_rank(c->comm, rc_memory_limit("") < much_memory);
    const bool cannot_lock = rc_on_any_rank(c->comm, !may_lock_gigabytes());

    if (rc_on_any_rank(c->comm, !can_map(PROT_READ | PROT_WRITE, 0)))
        return "5 GiB of address space cannot be reserved";
    if (!(lacks_memory || cannot_lock) || !windows_are_pinned(c))
        return NULL;
    return cannot_lock ? "this transport pins all of a window, and ulimit -l is below 5 GiB"
                       : "this transport pins all of a window, so the job needs 16 GiB of memory";
}

const char *rc_needs_much_memory(const struct rc_case *c)
{
    if (rc_on_any_rank(c->comm, rc_memory_limit("") < much_memory))
        return "the job needs 16 GiB of memory";
    return rc_needs_sparse_memory(c);
}

uint64_t rc_memory_ceiling(const struct rc_case *c)
{
    const uint64_t most = UINT64_C(512) << 20;
    const uint64_t share = rc_memory_limit("") / 4 / (uint64_t)c->size;

    return rc_resident_bytes() + (share < most ? share : most);
}
