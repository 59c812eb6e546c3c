/* A dynamic window reaches exactly the regions that are attached now, whatever came before. */
#include "support/test.h"

#include <unistd.h>

struct parameters {
    const struct history *history;
    const struct spacing *spacing;
};

enum { REGIONS = 12, REGION_CELLS = 8 };

/* A letter attaches a region (a is the first) and its capital detaches it. At each dot, and at the
 * end, every attached region is accessed. */
static const struct history {
    const char *name;
    const char *events;
} histories[] = {
    {"one", "a"},
    {"ascending", "abcdefghijkl"},
    {"descending", "lkjihgfedcba"},
    {"added_later", "f.a.l.g"},
    {"detach_first", "abc.A"},
    {"detach_middle", "abc.B"},
    {"detach_last", "abc.C"},
    {"reattach", "ab.A.a.B.b"},
    {"replaced", "a.Ab.Bc.Ca"},
};

/* Regions may touch, share a page, or lie pages apart. */
static const struct spacing {
    const char *name;
    size_t cells;
} spacings[] = {
    {"apart", 2048}, {"same_page", 2 * (size_t)REGION_CELLS}, {"adjacent", REGION_CELLS}};

struct regions {
    const struct rc_case *c;
    struct rc_window window;
    int64_t *memory;
    size_t stride;
    bool attached[REGIONS];
};

static int64_t *region(const struct regions *r, int index)
{
    return r->memory + (size_t)index * r->stride;
}

static MPI_Aint peer_address(const struct regions *r, const struct rc_epoch *epoch,
                             const int64_t *own)
{
    MPI_Aint mine;
    MPI_Aint theirs;

    RC_MPI(MPI_Get_address(own, &mine));
    RC_MPI(MPI_Sendrecv(&mine, 1, MPI_AINT, rc_epoch_origin(epoch, 0), 0, &theirs, 1, MPI_AINT,
                        rc_epoch_target(epoch, 0), 0, r->c->comm, MPI_STATUS_IGNORE));
    return theirs;
}

/* A call of one element takes the first or the last cell, and any other all of them. */
static void access_region(struct regions *r, int index, int64_t round)
{
    const struct rc_case *c = r->c;
    const struct rc_epoch epoch = rc_epoch_of(c, &r->window);
    const struct rc_window view = {r->window.win, .rank = c->rank,
                                   .base = (unsigned char *)region(r, index)};
    const MPI_Aint start = peer_address(r, &epoch, region(r, index));
    const int count = c->call->one_element ? 1 : REGION_CELLS;
    const int first = (index + round) % 2 ? 0 : REGION_CELLS - count;
    int64_t old[REGION_CELLS];
    int64_t operands[REGION_CELLS];
    int64_t fetched[REGION_CELLS] = {0};
    struct rc_operation operation =
        rc_plain_operation(&r->window, rc_epoch_target(&epoch, 0), 0, count, MPI_INT64_T,
                           MPI_REPLACE, operands + first, fetched + first);

    for (int i = 0; i < REGION_CELLS; i++) {
        old[i] = (round * REGIONS + index) * REGION_CELLS + i + 1;
        operands[i] = -old[i];
    }
    operation.displacement = MPI_Aint_add(start, (MPI_Aint)RC_CELLS(first));
    operation.compare = old + first;
    RC_CHECK_EQUAL("address", MPI_Aint_diff(operation.displacement, start), RC_CELLS(first));
    rc_window_store(&view, c->sync, 0, old, sizeof old);
    rc_epoch_open(&epoch);
    rc_call_and_wait(c->call, &operation);
    rc_epoch_close(&epoch);
    for (int i = 0; i < REGION_CELLS; i++) {
        const bool reached = i >= first && i < first + count;
        RC_CHECK_EQUAL("result", fetched[i], reached && c->call->fetches ? old[i] : 0);
        RC_CHECK_EQUAL("target", rc_cell_own(&view, c->sync, i),
                       reached && c->call->effect != RC_READS ? operands[i] : old[i]);
    }
}

static void access_attached(struct regions *r, int64_t round)
{
    for (int index = 0; index < REGIONS; index++)
        if (r->attached[index])
            access_region(r, index, round);
}

static void set_attached(struct regions *r, int index, bool attached)
{
    if (attached)
        RC_MPI(MPI_Win_attach(r->window.win, region(r, index), RC_CELLS(REGION_CELLS)));
    else if (r->attached[index])
        RC_MPI(MPI_Win_detach(r->window.win, region(r, index)));
    r->attached[index] = attached;
}

static void attached_regions_are_reached(const struct rc_case *c)
{
    const char *events = RC_PARAM(c, history)->events;
    struct regions r = {c, rc_window_zeroed(c, 0), .stride = RC_PARAM(c, spacing)->cells};

    r.memory = rc_buffer_new(RC_CELLS(REGIONS * r.stride));
    for (const char *event = events; *event; event++) {
        if (*event == '.')
            access_attached(&r, event - events);
        else
            set_attached(&r, *event >= 'a' ? *event - 'a' : *event - 'A', *event >= 'a');
    }
    access_attached(&r, 0);
    for (int index = 0; index < REGIONS; index++)
        set_attached(&r, index, false);
    rc_window_close(&r.window);
    rc_buffer_free(r.memory, RC_CELLS(REGIONS * r.stride), "attached memory");
}

/* The regions meet at the start of a page, since some libraries merge those that share one. */
static void call_may_span_two_regions(const struct rc_case *c)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    unsigned char *buffer = rc_buffer_new(3 * page);
    unsigned char *boundary = buffer + page + -(uintptr_t)buffer % page;
    struct regions r = {c, rc_window_zeroed(c, 0),
                        .memory = (int64_t *)(void *)boundary - REGION_CELLS / 2};

    RC_MPI(MPI_Win_attach(r.window.win, boundary - page, (MPI_Aint)page));
    RC_MPI(MPI_Win_attach(r.window.win, boundary, (MPI_Aint)page));
    access_region(&r, 0, 0);
    RC_MPI(MPI_Win_detach(r.window.win, boundary - page));
    RC_MPI(MPI_Win_detach(r.window.win, boundary));
    rc_window_close(&r.window);
    rc_buffer_free(buffer, 3 * page, "attached memory");
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    const char *events = RC_PARAM(c, history)->events;
    int attached = 0;
    int most = 0;

    for (const char *event = events; *event; event++) {
        attached += *event >= 'a' ? 1 : *event == '.' ? 0 : -1;
        most = attached > most ? attached : most;
    }
    rc_state(traits, "op=replace type=int64 elements=%d regions=%d detaches=%s", REGION_CELLS, most,
             strpbrk(events, "ABC") ? "yes" : "no");
}

RC_TEST(
    c_dynamic_windows,
    {
        .section = "12.2.4",
        .run = attached_regions_are_reached,
        .describe = describe,
        .fixed.flavour = &rc_flavours[RC_DYNAMIC],
        .axes = {RC_PARAM_AXIS("history", history, histories),
                 RC_PARAM_AXIS("spacing", spacing, spacings), RC_SYNCS, RC_CALLS},
        .quick = {"history spacing"},
        .quick_native = {"history call", "history sync"},
    },
    {
        /* The target must lie "in attached memory", which libraries may take to mean one region. */
        .name = "across",
        .section = "12.3.1",
        .run = call_may_span_two_regions,
        .traits = "op=replace type=int64 elements=8 regions=2 attaches=adjacent",
        .fixed.flavour = &rc_flavours[RC_DYNAMIC],
        .axes = {RC_AXIS_SLICE("call", call, rc_calls, RC_RPUT)},
        .advisory = true,
        .native_only = true,
    });
