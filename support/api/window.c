#include "support/api/window.h"

#include "config.h"
#include "support/api/buffer.h"
#include "support/api/epoch.h"
#include "support/runtime/check.h"
#include "support/runtime/runner.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

const struct rc_flavour rc_flavours[] = {
    [RC_CREATE] = {"create", MPI_WIN_FLAVOR_CREATE},
    [RC_ALLOCATE] = {"allocate", MPI_WIN_FLAVOR_ALLOCATE},
    [RC_DYNAMIC] = {"dynamic", MPI_WIN_FLAVOR_DYNAMIC},
    [RC_SHARED] = {"shared", MPI_WIN_FLAVOR_SHARED},
};

struct rc_addressing {
    MPI_Aint start;
    MPI_Aint unit;
};

static struct rc_window borrowed;

bool rc_takes_memory(const struct rc_flavour *flavour)
{
    return flavour == &rc_flavours[RC_CREATE] || flavour == &rc_flavours[RC_DYNAMIC];
}

bool rc_on_any_rank(MPI_Comm comm, bool condition)
{
    int any = condition;
    RC_MPI(MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_INT, MPI_MAX, comm));
    return any != 0;
}

MPI_Comm rc_first_ranks(const struct rc_case *c, int count)
{
    MPI_Comm comm;
    RC_MPI(MPI_Comm_split(c->comm, c->rank < count ? 0 : MPI_UNDEFINED, c->rank, &comm));
    return comm;
}

void rc_require_window(MPI_Comm comm, bool created, const MPI_Win *win)
{
    if (!rc_on_any_rank(comm, !created)) {
        RC_MPI(MPI_Win_set_errhandler(*win, MPI_ERRORS_RETURN));
        return;
    }
    if (!rc_on_any_rank(comm, created))
        rc_case_leave();
    rc_tap("Bail out! a window was created on some ranks only");
    rc_abandon();
}

static void add_hints(MPI_Info *info, const char *hints)
{
    char key[64];
    char value[64];

    if (!hints || !*hints)
        return;
    if (*info == MPI_INFO_NULL)
        RC_MPI(MPI_Info_create(info));
    for (int used = 0; sscanf(hints, " %63[^=]=%63s%n", key, value, &used) == 2; hints += used)
        RC_MPI(MPI_Info_set(*info, key, value));
}

MPI_Info rc_info_from(const char *hints)
{
    MPI_Info info = MPI_INFO_NULL;

    add_hints(&info, hints);
    return info;
}

/* The harness passes a variant's hints in this variable. The case's own take precedence. */
static MPI_Info info_for(const struct rc_window_spec *spec)
{
    MPI_Info info = rc_info_from(getenv("RMACHECK_HINTS"));

    add_hints(&info, spec->hints);
    return info;
}

static bool create_large(struct rc_window *w, MPI_Aint unit, MPI_Info info)
{
#ifdef HAVE_MPI_PUT_C
    const MPI_Aint bytes = (MPI_Aint)w->bytes;

    if (w->flavour == &rc_flavours[RC_CREATE])
        return RC_MPI_TRY(MPI_Win_create_c(w->base, bytes, unit, info, w->comm, &w->win));
    if (w->flavour == &rc_flavours[RC_ALLOCATE])
        return RC_MPI_TRY(MPI_Win_allocate_c(bytes, unit, info, w->comm, &w->base, &w->win));
    return RC_MPI_TRY(MPI_Win_allocate_shared_c(bytes, unit, info, w->comm, &w->base, &w->win));
#else
    (void)w;
    (void)unit;
    (void)info;
    rc_die("a large-count window needs the precondition rc_needs_large_counts");
#endif
}

bool rc_window_create(struct rc_window *w, int unit, MPI_Info info)
{
    const MPI_Aint bytes = (MPI_Aint)w->bytes;

    if (w->flavour == &rc_flavours[RC_DYNAMIC])
        return RC_MPI_TRY(MPI_Win_create_dynamic(info, w->comm, &w->win));
    if (w->flavour == &rc_flavours[RC_CREATE])
        return RC_MPI_TRY(MPI_Win_create(w->base, bytes, unit, info, w->comm, &w->win));
    if (w->flavour == &rc_flavours[RC_ALLOCATE])
        return RC_MPI_TRY(MPI_Win_allocate(bytes, unit, info, w->comm, &w->base, &w->win));
    return RC_MPI_TRY(MPI_Win_allocate_shared(bytes, unit, info, w->comm, &w->base, &w->win));
}

static bool create(struct rc_window *w, const struct rc_window_spec *spec, int unit, MPI_Info info)
{
    if (spec->create)
        return spec->create(w);
    if (spec->large_count && w->flavour != &rc_flavours[RC_DYNAMIC])
        return create_large(w, unit, info);
    return rc_window_create(w, unit, info);
}

static void *map_sparse(size_t bytes)
{
    return mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
                -1, 0);
}

/* Locks are portable only on memory from MPI_Alloc_mem. */
static void supply_memory(struct rc_window *w, const struct rc_window_spec *spec)
{
    const size_t padded = w->bytes + spec->skew + 2 * (size_t)RC_GUARD_BYTES;

    if (spec->sparse) {
        w->mapped = padded;
        w->block = map_sparse(padded);
    } else {
        RC_MPI(MPI_Alloc_mem((MPI_Aint)padded, MPI_INFO_NULL, &w->block));
    }
    if (w->block == MAP_FAILED)
        rc_die("a sparse window needs the precondition rc_needs_sparse_memory");
    w->base = (unsigned char *)w->block + RC_GUARD_BYTES + spec->skew;
    rc_guards_set(w->base, w->bytes);
}

static bool has_attachment(const struct rc_window *w)
{
    return w->flavour == &rc_flavours[RC_DYNAMIC] && w->bytes > 0;
}

struct rc_window rc_window_open(const struct rc_window_spec *spec)
{
    struct rc_window w = {.comm = spec->comm, .bytes = spec->bytes, .flavour = spec->flavour};
    struct rc_addressing entry = {0, spec->unit ? spec->unit : 1};
    MPI_Info info = info_for(spec);

    RC_MPI(MPI_Comm_rank(w.comm, &w.rank));
    RC_MPI(MPI_Comm_size(w.comm, &w.size));
    if (spec->memory)
        w.base = spec->memory;
    else if (rc_takes_memory(w.flavour))
        supply_memory(&w, spec);
    const bool created = create(&w, spec, (int)entry.unit, info);
    if (info != MPI_INFO_NULL)
        RC_MPI(MPI_Info_free(&info));
    rc_require_window(w.comm, created, &w.win);

    if (has_attachment(&w)) {
        RC_MPI(MPI_Win_attach(w.win, w.base, (MPI_Aint)w.bytes));
        RC_MPI(MPI_Get_address(w.base, &entry.start));
        entry.unit = 1;
    }
    w.addressing = rc_alloc((size_t)w.size, sizeof *w.addressing);
    RC_MPI(MPI_Allgather(&entry, 2, MPI_AINT, w.addressing, 2, MPI_AINT, w.comm));
    return w;
}

void rc_window_close(struct rc_window *window)
{
    if (window->flavour == &rc_flavours[RC_DYNAMIC])
        RC_MPI(MPI_Barrier(window->comm));
    if (has_attachment(window))
        RC_MPI(MPI_Win_detach(window->win, window->base));
    RC_MPI(MPI_Win_free(&window->win));
    if (window->block) {
        rc_guards_check(window->base, window->bytes, "window");
        rc_guards_lift(window->base, window->bytes);
    }
    if (window->mapped)
        munmap(window->block, window->mapped);
    else if (window->block)
        RC_MPI(MPI_Free_mem(window->block));
    free(window->addressing);
    *window = (struct rc_window){0};
}

struct rc_window rc_window_zeroed(const struct rc_case *c, size_t bytes)
{
    return rc_window_hinted(c, bytes, NULL);
}

struct rc_window rc_window_hinted(const struct rc_case *c, size_t bytes, const char *hints)
{
    struct rc_window window =
        rc_window_open(&(struct rc_window_spec){c->flavour, c->comm, bytes, .hints = hints});
    void *zeros = rc_alloc(bytes, 1);

    rc_window_store(&window, c->sync, 0, zeros, bytes);
    free(zeros);
    RC_MPI(MPI_Barrier(window.comm));
    return window;
}

MPI_Aint rc_displacement(const struct rc_window *window, int rank, size_t offset)
{
    const struct rc_addressing *entry = &window->addressing[rank];

    if ((MPI_Aint)offset % entry->unit != 0)
        rc_die("offset %zu is no multiple of the displacement unit of rank %d", offset, rank);
    return entry->start + (MPI_Aint)offset / entry->unit;
}

struct rc_window *rc_window_borrow(const struct rc_case *c, size_t bytes)
{
    enum { SMALLEST = 1 << 14 };

    if (borrowed.addressing && borrowed.bytes < bytes)
        rc_window_drop_borrowed();
    if (!borrowed.addressing) {
        struct rc_window_spec spec = {.flavour = c->flavour, .comm = c->comm, .bytes = SMALLEST};
        while (spec.bytes < bytes)
            spec.bytes *= 2;
        borrowed = rc_window_open(&spec);
    }
    return &borrowed;
}

void rc_window_drop_borrowed(void)
{
    if (borrowed.addressing)
        rc_window_close(&borrowed);
}

const char *rc_needs_mpi_4(const struct rc_case *c)
{
    (void)c;
    return MPI_VERSION < 4 ? "needs MPI 4.0" : NULL;
}

const char *rc_needs_unified_model(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, sizeof(int64_t));
    int *model = NULL;
    int found = 0;

    RC_MPI(MPI_Win_get_attr(window.win, MPI_WIN_MODEL, &model, &found));
    const bool unified = found && *model == MPI_WIN_UNIFIED;
    rc_window_close(&window);
    return unified ? NULL : "the window has the separate memory model";
}
