/* MPI_Win_shared_query tells each rank's size, unit and address, and stores through those
 * addresses reach the owner. */
#include "support/test.h"

struct parameters {
    const struct arrangement *arrangement;
};

static const struct arrangement {
    const char *name;
    const char *hints;
    int empty_rank; /* -1 for none */
    bool all_alike;
} arrangements[] = {
    {"contiguous", NULL, -1, false},
    {"first_empty", NULL, 0, false},
    {"noncontig", "alloc_shared_noncontig=true", -1, false},
    {"noncontig_first_empty", "alloc_shared_noncontig=true", 0, false},
    {"second_empty", NULL, 1, false},
    {"alike", NULL, -1, true},
};
enum { UNLIKE_ROWS = RC_COUNT(arrangements) - 1 };

struct segment {
    MPI_Aint bytes;
    int unit;
    int64_t *cells;
};

static size_t bytes_of(const struct rc_case *c, int rank)
{
    const struct arrangement *arrangement = RC_PARAM(c, arrangement);

    if (rank == arrangement->empty_rank)
        return 0;
    return RC_CELLS(arrangement->all_alike ? 2 * c->size : c->size + 2 * rank + 1);
}

static int unit_of(const struct rc_case *c, int rank)
{
    return rank % 2 && !RC_PARAM(c, arrangement)->all_alike ? 8 : 4;
}

static struct rc_window open_window(const struct rc_case *c)
{
    const struct arrangement *arrangement = RC_PARAM(c, arrangement);
    return rc_window_open(&(struct rc_window_spec){c->flavour, c->comm, bytes_of(c, c->rank),
                                                   unit_of(c, c->rank),
                                                   .hints = arrangement->hints});
}

static struct segment query(const struct rc_window *window, int rank)
{
    struct segment segment = {-1, -1, NULL};
    RC_MPI(MPI_Win_shared_query(window->win, rank, &segment.bytes, &segment.unit, &segment.cells));
    return segment;
}

/* The standard promises only "at least" the size asked for. The size must be exact only where the
 * segments are contiguous. */
static void check_size(const struct rc_case *c, const struct segment *segment, int rank)
{
    const struct arrangement *arrangement = RC_PARAM(c, arrangement);

    if (arrangement->hints)
        RC_CHECK("size", segment->bytes >= (MPI_Aint)bytes_of(c, rank),
                 "the segment of rank %d has only %td of its %zu bytes", rank,
                 (ptrdiff_t)segment->bytes, bytes_of(c, rank));
    else
        RC_CHECK_EQUAL("size", segment->bytes, bytes_of(c, rank));
}

static void segments_are_described(const struct rc_case *c)
{
    const struct arrangement *arrangement = RC_PARAM(c, arrangement);
    struct rc_window window = open_window(c);
    const char *end = NULL;

    for (int rank = 0; rank < c->size; rank++) {
        const struct segment segment = query(&window, rank);
        check_size(c, &segment, rank);
        if (bytes_of(c, rank) == 0)
            continue;
        RC_CHECK_EQUAL("unit", segment.unit, unit_of(c, rank));
        if (rank == c->rank)
            RC_CHECK_EQUAL("address", (unsigned char *)segment.cells - window.base, 0);
        if (end && !arrangement->hints)
            RC_CHECK_EQUAL("contiguity", (const char *)segment.cells - end, 0);
        end = (const char *)segment.cells + segment.bytes;
    }
    rc_window_close(&window);
}

/* A program that works out its neighbours' addresses from its own base needs one for an empty
 * segment too. */
static void empty_segment_has_its_place(const struct rc_case *c)
{
    const int empty = RC_PARAM(c, arrangement)->empty_rank;
    struct rc_window window = open_window(c);
    const struct segment other = query(&window, !empty);
    const unsigned char *place = (unsigned char *)other.cells + (empty ? other.bytes : 0);

    RC_CHECK("contiguity", (unsigned char *)query(&window, empty).cells == place,
             "the empty segment of rank %d is not next to that of rank %d", empty, !empty);
    RC_CHECK("address", c->rank != empty || window.base == place,
             "the base of an empty segment is not next to the segment of rank %d", !empty);
    rc_window_close(&window);
}

static bool has_empty_contiguous_segment(const struct rc_case *c)
{
    return RC_PARAM(c, arrangement)->empty_rank >= 0 && !RC_PARAM(c, arrangement)->hints;
}

static void proc_null_finds_first_memory(const struct rc_case *c)
{
    struct rc_window window = open_window(c);
    const int first = bytes_of(c, 0) ? 0 : 1;
    const struct segment found = query(&window, MPI_PROC_NULL);

    check_size(c, &found, first);
    RC_CHECK_EQUAL("unit", found.unit, unit_of(c, first));
    RC_CHECK_EQUAL("address", found.cells - query(&window, first).cells, 0);
    rc_window_close(&window);
}

static void proc_null_finds_no_memory(const struct rc_case *c)
{
    struct rc_window window = rc_window_open(&(struct rc_window_spec){c->flavour, .comm = c->comm});

    RC_CHECK_EQUAL("size", query(&window, MPI_PROC_NULL).bytes, 0);
    rc_window_close(&window);
}

/* Since MPI 4.1 other flavours may be queried too; a size of 0 says that they are out of reach. */
static void stores_reach_the_owner(const struct rc_case *c)
{
    struct rc_window window = open_window(c);
    const int next = (c->rank + 1) % c->size;
    const int previous = (c->rank + c->size - 1) % c->size;
    const struct segment segment = query(&window, next);
    const bool all_reached = !rc_on_any_rank(c->comm, segment.bytes == 0 && bytes_of(c, next) > 0);

    RC_CHECK("size", all_reached || c->flavour != &rc_flavours[RC_SHARED],
             "a shared segment has size 0");
    if (segment.bytes > 0) {
        check_size(c, &segment, next);
        RC_CHECK_EQUAL("unit", segment.unit, unit_of(c, next));
    }
    RC_MPI(MPI_Win_lock_all(MPI_MODE_NOCHECK, window.win));
    if (segment.bytes > 0 && bytes_of(c, next) > 0)
        segment.cells[c->rank] = 100 + c->rank;
    RC_MPI(MPI_Win_sync(window.win));
    RC_MPI(MPI_Barrier(c->comm));
    RC_MPI(MPI_Win_sync(window.win));
    if (all_reached && window.bytes > 0)
        RC_CHECK_EQUAL("target", ((int64_t *)(void *)window.base)[previous], 100 + previous);
    RC_MPI(MPI_Win_unlock_all(window.win));
    rc_window_close(&window);
}

/* A library may have this from MPI 4.1 before it claims that version, so it is asked. */
static const char *needs_query_of_flavour(const struct rc_case *c)
{
    struct rc_window window = open_window(c);
    struct segment segment;

    rc_watchdog_call("MPI_Win_shared_query");
    const int status =
        MPI_Win_shared_query(window.win, c->rank, &segment.bytes, &segment.unit, &segment.cells);
    rc_window_close(&window);
    const char *reason = rc_needs_unified_model(c);
    if (status != MPI_SUCCESS && 10 * MPI_VERSION + MPI_SUBVERSION < 41)
        return "the library answers MPI_Win_shared_query only for shared windows";
    return reason;
}

static void large_form_agrees(const struct rc_case *c)
{
    struct rc_window window = open_window(c);
    MPI_Aint bytes = -1;
    MPI_Aint unit = -1;
    int64_t *cells = NULL;

#ifdef HAVE_MPI_PUT_C
    RC_MPI(MPI_Win_shared_query_c(window.win, c->size - 1, &bytes, &unit, &cells));
#endif
    RC_CHECK_EQUAL("size", bytes, bytes_of(c, c->size - 1));
    RC_CHECK_EQUAL("unit", unit, unit_of(c, c->size - 1));
    RC_CHECK("address", cells == query(&window, c->size - 1).cells,
             "the two forms give different addresses");
    rc_window_close(&window);
}

RC_TEST(c_shared_query,
        {
            .name = "segments",
            .section = "12.2.3",
            .run = segments_are_described,
            .fixed.flavour = &rc_flavours[RC_SHARED],
            .axes = {RC_PARAM_AXIS("arrangement", arrangement, arrangements)},
        },
        {
            .name = "three_segments",
            .section = "12.2.3",
            .run = segments_are_described,
            .fixed.flavour = &rc_flavours[RC_SHARED],
            .axes = {RC_PARAM_AXIS("arrangement", arrangement, arrangements)},
            .min_ranks = 3,
        },
        {
            .name = "proc_null",
            .section = "12.2.3",
            .run = proc_null_finds_first_memory,
            .traits = "query=proc_null units=unequal",
            .fixed.flavour = &rc_flavours[RC_SHARED],
            .axes = {RC_PARAM_AXIS_SLICE("arrangement", arrangement, arrangements, UNLIKE_ROWS)},
            .min_ranks = 2,
        },
        {
            .name = "empty_base",
            .section = "12.2.3",
            .run = empty_segment_has_its_place,
            .fixed.flavour = &rc_flavours[RC_SHARED],
            .axes = {RC_PARAM_AXIS("arrangement", arrangement, arrangements)},
            .applies = has_empty_contiguous_segment,
            .min_ranks = 2,
            .native_only = true,
        },
        {
            .name = "all_empty",
            .section = "12.2.3",
            .run = proc_null_finds_no_memory,
            .fixed.flavour = &rc_flavours[RC_SHARED],
        },
        {
            .name = "stores",
            .section = "12.2.3",
            .run = stores_reach_the_owner,
            .fixed.flavour = &rc_flavours[RC_SHARED],
            .axes = {RC_PARAM_AXIS("arrangement", arrangement, arrangements)},
            .precondition = rc_needs_unified_model,
        },
        {
            .name = "other_flavours",
            .section = "12.2.3",
            .run = stores_reach_the_owner,
            .axes = {RC_AXIS_SLICE("flavour", flavour, rc_flavours, RC_DYNAMIC),
                     RC_LATER_PARAM_AXIS("arrangement", arrangement, arrangements)},
            .precondition = needs_query_of_flavour,
        },
        {
            .name = "large_count",
            .section = "12.2.3",
            .run = large_form_agrees,
            .fixed = {.flavour = &rc_flavours[RC_SHARED]},
            RC_FIXED_PARAM(arrangement, arrangements),
            .precondition = rc_needs_large_counts,
        });
