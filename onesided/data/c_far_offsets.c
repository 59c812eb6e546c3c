/* Displacements and strides past 2 and 4 GiB are not cut to 32 bits. Two ranks take part, and
 * touch a few pages of their windows. */
#include "support/test.h"

struct parameters {
    const struct distance *distance;
    const struct unit *unit;
};

static const struct distance {
    const char *name;
    uint64_t bytes;
} distances[] = {
    {"past_4g", (UINT64_C(1) << 32) + 4096},
    {"across_4g", (UINT64_C(1) << 32) - 104},
    {"past_2g", (UINT64_C(1) << 31) + 4096},
    {"across_2g", (UINT64_C(1) << 31) - 104},
};

/* With a unit of 4 the displacement fits in 32 bits, and only the product does not. */
static const struct unit {
    const char *name;
    int bytes;
} units[] = {{"unit_1", 1}, {"unit_4", 4}};

/* MPI_Win_create allows locks only on memory from MPI_Alloc_mem, which need not be sparse. */
static const struct rc_sync *sync_for(const struct rc_case *c)
{
    return &rc_syncs[c->flavour == &rc_flavours[RC_CREATE] ? RC_FENCE : RC_LOCK];
}

static void data_lands_far_away(const struct rc_case *c)
{
    const struct distance *distance = RC_PARAM(c, distance);
    const struct unit *unit = RC_PARAM(c, unit);
    struct rc_transfer transfer = rc_transfer_of(c);
    MPI_Comm pair = rc_first_ranks(c, 2);

    if (pair == MPI_COMM_NULL)
        return;
    rc_expect_slow_calls();
    transfer.sync = sync_for(c);
    transfer.offset = (size_t)distance->bytes;
    rc_transfer_check_new(
        &transfer, (struct rc_window_spec){c->flavour, pair, .unit = unit->bytes, .sparse = true});
    RC_MPI(MPI_Comm_free(&pair));
}

static void check_stride(const struct rc_case *c, const struct rc_window *window, size_t stride)
{
    const struct rc_sync *sync = sync_for(c);
    const struct rc_epoch epoch = {window, sync, 1, 1};
    int64_t origin[2] = {3, 4};
    int64_t result[2] = {0};
    int64_t far = 10;
    struct rc_operation operation = rc_plain_operation(window, rc_epoch_target(&epoch, 0), 0, 2,
                                                       MPI_INT64_T, MPI_SUM, origin, result);

    operation.target.count = 1;
    RC_MPI(MPI_Type_create_hvector(2, 1, (MPI_Aint)stride, MPI_INT64_T, &operation.target.type));
    RC_MPI(MPI_Type_commit(&operation.target.type));
    rc_window_store(window, sync, stride, &far, sizeof far);
    rc_epoch_open(&epoch);
    rc_call_and_wait(c->call, &operation);
    rc_epoch_close(&epoch);
    rc_window_load(window, sync, stride, &far, sizeof far);
    RC_CHECK_EQUAL("result", result[1], c->call->fetches ? 10 : 0);
    RC_CHECK_EQUAL("target", far,
                   c->call->effect == RC_WRITES  ? 4
                   : c->call->effect == RC_READS ? 10
                                                 : 14);
    RC_MPI(MPI_Type_free(&operation.target.type));
}

static void check_size_attribute(const struct rc_window *window)
{
    const bool dynamic = window->flavour == &rc_flavours[RC_DYNAMIC];
    MPI_Aint *size = NULL;
    int found = 0;

    RC_MPI(MPI_Win_get_attr(window->win, MPI_WIN_SIZE, &size, &found));
    RC_CHECK_EQUAL("attribute", found ? *size : -1, dynamic ? 0 : window->bytes);
}

static void stride_reaches_far(const struct rc_case *c)
{
    const size_t stride = (size_t)RC_PARAM(c, distance)->bytes;
    MPI_Comm pair = rc_first_ranks(c, 2);

    if (pair == MPI_COMM_NULL)
        return;
    rc_expect_slow_calls();
    struct rc_window window = rc_window_open(
        &(struct rc_window_spec){c->flavour, pair, stride + RC_CELLS(1), .sparse = true});
    check_size_attribute(&window);
    check_stride(c, &window, stride);
    rc_window_close(&window);
    RC_MPI(MPI_Comm_free(&pair));
}

/* Only the first rank's segment is long. If MPI puts both into one mapping, then the second lies
 * far into that too. Each rank puts to the other's last cell. */
static void far_segments_are_reached(const struct rc_case *c)
{
    const int long_cells = (int)(RC_PARAM(c, distance)->bytes / RC_CELLS(1));
    const int last_cells[] = {long_cells - 1, 1};
    MPI_Comm pair = rc_first_ranks(c, 2);

    if (pair == MPI_COMM_NULL)
        return;
    rc_expect_slow_calls();
    struct rc_window window = rc_window_open(
        &(struct rc_window_spec){c->flavour, pair, .bytes = RC_CELLS(last_cells[c->rank] + 1)});
    const struct rc_epoch epoch = rc_epoch_of(c, &window);
    const int other = !c->rank;

    check_size_attribute(&window);
    rc_epoch_open(&epoch);
    rc_cell_put(&window, other, last_cells[other], 100 + other);
    RC_CHECK_EQUAL("result", rc_cell_fetch_op(&window, other, last_cells[other], MPI_SUM, 10),
                   100 + other);
    rc_epoch_close(&epoch);
    RC_CHECK_EQUAL("target", rc_cell_own(&window, c->sync, last_cells[c->rank]), 110 + c->rank);
    rc_window_close(&window);
    RC_MPI(MPI_Comm_free(&pair));
}

/* A library that gives all of a window pages at once takes seconds over gigabytes. That is left to
 * the full level. */
static const char *needs_allocation_on_demand(const struct rc_case *c)
{
    enum { TRIAL_BYTES = 16 << 20 };
    const uint64_t before = rc_resident_bytes();
    struct rc_window window = rc_window_open(
        &(struct rc_window_spec){c->flavour, c->comm, .bytes = c->rank ? 16 : TRIAL_BYTES});
    const bool has_pages = rc_on_any_rank(c->comm, rc_resident_bytes() > before + TRIAL_BYTES / 2);

    rc_window_close(&window);
    if (has_pages && !rc_full_level)
        return "the library touches all of an allocated window, so this is left to the full level";
    return rc_needs_much_memory(c);
}

static bool is_sparse(const struct rc_case *c)
{
    const bool dynamic = c->flavour == &rc_flavours[RC_DYNAMIC];

    if (dynamic)
        return !RC_PARAM(c, unit) || RC_PARAM(c, unit) == units;
    return c->flavour == &rc_flavours[RC_CREATE] && !c->call->has_request;
}

static bool is_allocated(const struct rc_case *c)
{
    return c->flavour == &rc_flavours[RC_ALLOCATE] || c->flavour == &rc_flavours[RC_SHARED];
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    rc_state(traits, "sync=%s", sync_for(c)->name);
}

static void describe_stride(const struct rc_case *c, struct rc_traits *traits)
{
    rc_state(traits, "sync=%s type=int64 elements=2 target_layout=vector", sync_for(c)->name);
}

RC_TEST(c_far_offsets,
        {
            .section = "12.3.1",
            .run = data_lands_far_away,
            .describe = describe,
            .axes = {RC_FLAVOURS, RC_CALLS, RC_PARAM_AXIS("distance", distance, distances),
                     RC_PARAM_AXIS("unit", unit, units)},
            .applies = is_sparse,
            .precondition = rc_needs_sparse_memory,
            .quick = {"flavour call", "call distance", "call unit"},
            .native_only = true,
        },
        {
            .name = "stride",
            .section = "12.3.1",
            .run = stride_reaches_far,
            .describe = describe_stride,
            .axes = {RC_FLAVOURS, RC_BULK_CALLS, RC_PARAM_AXIS("distance", distance, distances)},
            .applies = is_sparse,
            .precondition = rc_needs_sparse_memory,
            .quick = {"flavour call"},
            .native_only = true,
        },
        {
            .name = "one_long_segment",
            .section = "12.2.2",
            .run = far_segments_are_reached,
            .traits = RC_CELL_PUTS " distance=past_2g + " RC_CELL_FETCHES " distance=past_2g",
            RC_FIXED_PARAM(distance, &distances[2]),
            .axes = {RC_FLAVOURS},
            .applies = is_allocated,
            .precondition = needs_allocation_on_demand,
            .min_ranks = 2,
            .native_only = true,
        },
        {
            /* A library that allocates such a window may use real memory for all of its
             * gigabytes. */
            .name = "allocated",
            .section = "12.3.1",
            .run = data_lands_far_away,
            .describe = describe,
            RC_FIXED_PARAM(distance, distances),
            RC_FIXED_PARAM(unit, units),
            .axes = {RC_FLAVOURS, RC_AXIS_SLICE("call", call, rc_calls, RC_RPUT)},
            .applies = is_allocated,
            .precondition = rc_needs_much_memory,
            .full_only = true,
            .native_only = true,
        });
