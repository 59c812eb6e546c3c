#include "support/api/storage.h"

#include "support/api/buffer.h"
#include "support/runtime/check.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static void require(bool done, const char *what)
{
    if (!done)
        rc_die("cannot %s: %s", what, strerror(errno));
}

static size_t page(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static size_t whole_pages(size_t bytes)
{
    return (bytes + page() - 1) / page() * page();
}

static unsigned char *on_heap(struct rc_storage *s, size_t bytes)
{
    return s->block = rc_alloc(bytes, 1);
}

static void free_heap(struct rc_storage *s)
{
    free(s->block);
}

static unsigned char *on_stack(struct rc_storage *s, size_t bytes)
{
    return s->stack + sizeof s->stack - (bytes + 15) / 16 * 16;
}

static unsigned char *in_statics(struct rc_storage *s, size_t bytes)
{
    static _Alignas(16) unsigned char statics[RC_MAX_STORAGE];

    (void)s, (void)bytes;
    return statics;
}

static unsigned char *from_mpi(struct rc_storage *s, size_t bytes)
{
    RC_MPI(MPI_Alloc_mem((MPI_Aint)bytes, MPI_INFO_NULL, &s->block));
    return s->block;
}

static void free_mpi(struct rc_storage *s)
{
    RC_MPI(MPI_Free_mem(s->block));
}

static unsigned char *map(struct rc_storage *s, void *hint, size_t bytes, int flags, int file)
{
    s->mapped = whole_pages(bytes);
    s->block = mmap(hint, s->mapped, PROT_READ | PROT_WRITE, flags, file, 0);
    require(s->block != MAP_FAILED, "map memory");
    return s->block;
}

static void unmap(struct rc_storage *s)
{
    munmap(s->block, s->mapped);
}

static unsigned char *map_private(struct rc_storage *s, size_t bytes)
{
    return map(s, NULL, bytes, MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

static unsigned char *map_shared(struct rc_storage *s, size_t bytes)
{
    return map(s, NULL, bytes, MAP_SHARED | MAP_ANONYMOUS, -1);
}

/* The file is in memory: a NIC cannot register pages that the kernel writes back to a disk. Older C
 * libraries have no wrapper for the call. */
static unsigned char *map_file(struct rc_storage *s, size_t bytes, int flags)
{
    const int file = (int)syscall(SYS_memfd_create, "rmacheck", 0);

    require(file >= 0 && ftruncate(file, (off_t)whole_pages(bytes)) == 0, "make a file in memory");
    map(s, NULL, bytes, flags, file);
    close(file);
    return s->block;
}

static unsigned char *map_file_private(struct rc_storage *s, size_t bytes)
{
    return map_file(s, bytes, MAP_PRIVATE);
}

static unsigned char *map_file_shared(struct rc_storage *s, size_t bytes)
{
    return map_file(s, bytes, MAP_SHARED);
}

/* The first 16 bytes are in a mapping of another kind than the rest. */
static unsigned char *across_mappings(struct rc_storage *s, size_t bytes)
{
    unsigned char *start = map_private(s, page() + bytes);

    require(mmap(start, page(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED, -1,
                 0) == start,
            "map memory");
    return start + page() - 16;
}

/* Memory that crosses a multiple of 4 GiB, to catch address arithmetic in 32 bits. The address that
 * we ask for is far from where systems map anything. If the kernel picks another all the same, the
 * case runs on ordinary memory. */
static unsigned char *across_4g(struct rc_storage *s, size_t bytes)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    void *hint = (void *)(uintptr_t)((UINT64_C(61) << 32) - page());

    return map(s, hint, page() + bytes, MAP_PRIVATE | MAP_ANONYMOUS, -1) + page() - 16;
}

/* Memory between two pages that cannot be accessed. They are protected rather than unmapped,
 * because the library's next mapping would fill a hole. */
static unsigned char *after_hole(struct rc_storage *s, size_t bytes)
{
    unsigned char *start = map_private(s, bytes + 2 * page());

    require(mprotect(start, page(), PROT_NONE) == 0 &&
                mprotect(start + s->mapped - page(), page(), PROT_NONE) == 0,
            "protect a page");
    return start + page();
}

static unsigned char *before_hole(struct rc_storage *s, size_t bytes)
{
    return after_hole(s, bytes) + whole_pages(bytes) - bytes;
}

static unsigned char *in_window(struct rc_storage *s, size_t bytes, int flavour, MPI_Comm comm)
{
    s->owning_window = rc_window_open(
        &(struct rc_window_spec){&rc_flavours[flavour], comm, .bytes = whole_pages(bytes)});
    return s->owning_window.base;
}

static unsigned char *in_created(struct rc_storage *s, size_t bytes)
{
    return in_window(s, bytes, RC_CREATE, MPI_COMM_WORLD);
}

static unsigned char *in_allocated(struct rc_storage *s, size_t bytes)
{
    return in_window(s, bytes, RC_ALLOCATE, MPI_COMM_WORLD);
}

static void free_window(struct rc_storage *s)
{
    rc_window_close(&s->owning_window);
}

static unsigned char *in_shared(struct rc_storage *s, size_t bytes)
{
    MPI_Comm node;

    RC_MPI(MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
    return in_window(s, bytes, RC_SHARED, node);
}

static void free_shared(struct rc_storage *s)
{
    MPI_Comm node = s->owning_window.comm;

    free_window(s);
    RC_MPI(MPI_Comm_free(&node));
}

const struct rc_storage_kind rc_storage_kinds[] = {
    {"heap", on_heap, .release = free_heap},
    {"stack", .obtain = on_stack},
    {"static", .obtain = in_statics},
    {"alloc_mem", from_mpi, free_mpi, .bare = true},
    {"anonymous", map_private, .release = unmap},
    {"anonymous_shared", map_shared, .release = unmap},
    {"file", map_file_private, .release = unmap},
    {"file_shared", map_file_shared, .release = unmap},
    {"read_only", map_private, unmap, .read_only = true},
    {"odd_address", on_heap, free_heap, .odd = true},
    {"across_mappings", across_mappings, unmap, .bare = true},
    {"across_4g", across_4g, unmap, .bare = true},
    {"after_hole", after_hole, unmap, .bare = true},
    {"before_hole", before_hole, unmap, .bare = true},
    {"created_window", in_created, .release = free_window},
    {"allocated_window", in_allocated, .release = free_window},
    {"shared_window", in_shared, .release = free_shared},
};

void rc_storage_open(struct rc_storage *storage, const struct rc_storage_kind *kind, size_t bytes)
{
    const size_t guard = kind->bare ? 0 : RC_GUARD_BYTES;
    const size_t padded = bytes + 2 * guard + kind->odd;

    if (padded > RC_MAX_STORAGE)
        rc_die("%zu bytes are too many for a storage", bytes);
    storage->kind = kind;
    storage->bytes = bytes;
    storage->memory = kind->obtain(storage, padded) + guard + kind->odd;
    if (!kind->bare)
        rc_guards_set(storage->memory, bytes);
}

void rc_storage_seal(const struct rc_storage *storage)
{
    if (storage->kind->read_only)
        require(mprotect(storage->block, storage->mapped, PROT_READ) == 0, "protect a page");
}

void rc_storage_close(struct rc_storage *storage, const char *role)
{
    if (!storage->kind->bare) {
        rc_guards_check(storage->memory, storage->bytes, role);
        rc_guards_lift(storage->memory, storage->bytes);
    }
    if (storage->kind->release)
        storage->kind->release(storage);
}
