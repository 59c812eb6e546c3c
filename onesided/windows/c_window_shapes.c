/* Size, displacement unit and base alignment are each rank's own choice, and every call
 * follows those of its target, up to the first and last byte of the window. */
#include "support/test.h"

struct parameters {
    const struct shape *shape;
    const struct unit *unit;
    const struct exposure *exposure;
};

/* Even and odd ranks take the first and second value. */
static const struct shape {
    const char *name;
    int units[2];
    size_t skews[2];
    size_t spare_bytes[2];
} shapes[] = {
    {.name = "exact"},
    {"unit_4", .units = {4, 4}},
    {"unit_by_rank", .units = {1, 4}},
    {"unit_by_rank_reversed", .units = {4, 2}},
    {"size_by_rank", .spare_bytes = {4, 5000}},
    {"size_by_rank_reversed", .spare_bytes = {70000, 12}},
    {"base_4", .skews = {4, 4}},
    {"base_by_rank", .skews = {8, 4092}},
};

static void target_shape_is_followed(const struct rc_case *c)
{
    const struct shape *shape = RC_PARAM(c, shape);
    const int parity = c->rank % 2;
    struct rc_transfer transfer = rc_transfer_of(c);

    transfer.tight = true;
    transfer.singles = 2;
    transfer.count = RC_SLOT_GRANULE / c->type->extent;
    rc_transfer_check_new(&transfer,
                          (struct rc_window_spec){c->flavour, c->comm, shape->spare_bytes[parity],
                                                  shape->units[parity], shape->skews[parity],
                                                  .hints = NULL});
}

static bool is_callers_choice(const struct rc_case *c)
{
    const struct shape *shape = RC_PARAM(c, shape);
    const bool dynamic = c->flavour == &rc_flavours[RC_DYNAMIC];

    if (shape->skews[0])
        return dynamic || c->flavour == &rc_flavours[RC_CREATE];
    return !dynamic || !shape->units[0];
}

static const struct unit {
    const char *name;
    int bytes;
} large_units[] = {{"unit_3", 3}, {"unit_12", 12}, {"unit_96", 96}};

static void unit_need_not_be_a_type_size(const struct rc_case *c)
{
    const struct unit *unit = RC_PARAM(c, unit);
    struct rc_transfer transfer = rc_transfer_of(c);

    if (c->call->one_element)
        transfer.count = 1;
    rc_transfer_check_new(&transfer,
                          (struct rc_window_spec){c->flavour, c->comm, .unit = unit->bytes});
}

static bool has_unit(const struct rc_case *c)
{
    return c->flavour != &rc_flavours[RC_DYNAMIC];
}

static const struct unit huge_units[] = {
    {"256", 256}, {"4096", 4096}, {"65536", 65536}, {"65552", 65552}, {"1m", 1 << 20}};

/* The odd ranks have a unit of 1, so that no rank can take its own unit for its target's. */
static void unit_can_be_large(const struct rc_case *c)
{
    const int unit = RC_PARAM(c, unit)->bytes;
    struct rc_transfer transfer = rc_transfer_of(c);

    transfer.tight = true;
    transfer.offset = 2 * (size_t)unit;
    transfer.count = c->call->one_element ? 1 : transfer.count;
    rc_transfer_check_new(&transfer, (struct rc_window_spec){c->flavour, c->comm,
                                                             c->call->one_element ? 12 : 0,
                                                             .unit = c->rank % 2 ? 1 : unit});
}

static const struct unit skews[] = {{"1", 1}, {"2", 2}, {"7", 7}};

/* The displacement makes up for the base, so the elements themselves are aligned. */
static void base_can_be_odd(const struct rc_case *c)
{
    const size_t skew = (size_t)RC_PARAM(c, unit)->bytes;
    struct rc_transfer transfer = rc_transfer_of(c);

    transfer.offset = 16 - skew;
    rc_transfer_check_new(&transfer, (struct rc_window_spec){c->flavour, c->comm, .skew = skew});
}

static bool takes_memory(const struct rc_case *c)
{
    return rc_takes_memory(c->flavour);
}

/* Only the data has to lie inside the window, and not a type's padding or its markers. */
static void layout_may_touch_both_ends(const struct rc_case *c)
{
    struct rc_transfer transfer = rc_transfer_of(c);

    transfer.tight = true;
    rc_transfer_check_new(&transfer,
                          (struct rc_window_spec){.flavour = c->flavour, .comm = c->comm});
}

static bool has_room_to_spare(const struct rc_case *c)
{
    const char *name = c->target_layout->name;

    return !strcmp(name, "resized") || !strcmp(name, "struct") || !strcmp(name, "subarray") ||
           !strcmp(name, "darray");
}

static const struct exposure {
    const char *name;
    int owner; /* counted from the end if negative */
} exposures[] = {{"first_only", 0}, {"last_only", -1}};

/* All ranks synchronise, but only one has memory. */
static void empty_ranks_take_part(const struct rc_case *c)
{
    const int owner = (RC_PARAM(c, exposure)->owner + c->size) % c->size;
    struct rc_window window = rc_window_zeroed(c, c->rank == owner ? RC_CELLS(1) : 0);
    const struct rc_epoch epoch = rc_epoch_of(c, &window);
    const int64_t one = 1;

    rc_epoch_open(&epoch);
    RC_MPI(MPI_Accumulate(&one, 1, MPI_INT64_T, owner, rc_cell(&window, owner, 0), 1, MPI_INT64_T,
                          MPI_SUM, window.win));
    rc_epoch_close(&epoch);
    if (c->rank == owner)
        RC_CHECK_EQUAL("target", rc_cell_own(&window, c->sync, 0), c->size);
    rc_window_close(&window);
}

static void empty_window_synchronises(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, 0);
    const struct rc_epoch epoch = rc_epoch_of(c, &window);
    MPI_Aint *size = NULL;
    int found = 0;

    rc_epoch_open(&epoch);
    rc_epoch_close(&epoch);
    RC_MPI(MPI_Win_get_attr(window.win, MPI_WIN_SIZE, &size, &found));
    RC_CHECK_EQUAL("attribute", found ? *size : -1, 0);
    rc_window_close(&window);
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    const struct shape *shape = RC_PARAM(c, shape);

    rc_state(traits, "elements=1 elements=22 base=%s%s", shape->skews[0] ? "skewed" : "aligned",
             shape->spare_bytes[0] % 16 ? " segments=uneven" : "");
    if (shape->units[0] != shape->units[1])
        rc_state(traits, "units=unequal");
}

RC_TEST(c_window_shapes,
        {
            .section = "12.2.1",
            .run = target_shape_is_followed,
            .describe = describe,
            .axes = {RC_FLAVOURS, RC_PARAM_AXIS("shape", shape, shapes), RC_CALLS, RC_TARGETS},
            .applies = is_callers_choice,
            .quick = {"flavour shape", "shape call"},
            .quick_native = {"flavour shape call", "shape target"},
        },
        {
            .name = "unit",
            .section = "12.2.1",
            .run = unit_need_not_be_a_type_size,
            .axes = {RC_FLAVOURS, RC_PARAM_AXIS("unit", unit, large_units), RC_CALLS},
            .applies = has_unit,
            .quick = {"flavour unit"},
            .quick_native = {"unit call"},
        },
        {
            .name = "large_unit",
            .section = "12.2.1",
            .run = unit_can_be_large,
            .axes = {RC_FLAVOURS, RC_PARAM_AXIS("unit", unit, huge_units), RC_CALLS},
            .applies = has_unit,
            .quick_native = {"flavour unit"},
        },
        {
            .name = "odd_base",
            .section = "12.2.1",
            .run = base_can_be_odd,
            .traits = "base=skewed",
            .axes = {RC_FLAVOURS, RC_PARAM_AXIS("skew", unit, skews), RC_CALLS},
            .applies = takes_memory,
            .quick_native = {"call"},
        },
        {
            .name = "padding",
            .section = "12.3.1",
            .run = layout_may_touch_both_ends,
            .axes = {RC_FLAVOURS, RC_BULK_CALLS, RC_PLACED_LAYOUTS},
            .applies = has_room_to_spare,
            .quick = {"layout"},
            .quick_native = {"call layout", "flavour layout"},
        },
        {
            .name = "some_empty",
            .section = "12.2.1",
            .run = empty_ranks_take_part,
            .traits = "call=accumulate" RC_ON_CELL,
            .fixed.target = &rc_targets[RC_ALL],
            .axes = {RC_FLAVOURS,
                     RC_AXIS_SLICE("sync", sync, rc_syncs + RC_LOCK_SHARED, RC_MODE_COUNT - 1),
                     RC_PARAM_AXIS("owner", exposure, exposures)},
            .quick = {"flavour owner", "sync"},
        },
        {
            .name = "all_empty",
            .section = "12.2.1",
            .run = empty_window_synchronises,
            .axes = {RC_FLAVOURS, RC_SYNCS},
        });
