/* The large-count forms do what the plain ones do, and both move more than 2 GiB. */
#include "support/test.h"

static void window_works(const struct rc_case *c)
{
    const struct rc_transfer transfer = rc_transfer_of(c);
    rc_transfer_check_new(
        &transfer, (struct rc_window_spec){c->flavour, c->comm, .unit = 4, .large_count = true});
}

static bool has_large_form(const struct rc_case *c)
{
    return c->flavour != &rc_flavours[RC_DYNAMIC];
}

enum { HUGE_CELLS = (1 << 28) + 5 };

static int64_t *huge_buffer(uint64_t factor)
{
    int64_t *cells = rc_buffer_new(RC_CELLS(HUGE_CELLS));
    for (size_t i = 0; i < HUGE_CELLS; i++)
        cells[i] = (int64_t)(factor * (i + 1));
    return cells;
}

static void check_huge(const char *check, const int64_t *cells, uint64_t factor,
                       uint64_t xor_factor)
{
    size_t i = 0;
    while (i < HUGE_CELLS && (uint64_t)cells[i] == (factor * (i + 1) ^ xor_factor * (i + 1)))
        i++;
    RC_CHECK(check, i == HUGE_CELLS, "the %s is wrong from byte %zu of %zu", check, RC_CELLS(i),
             RC_CELLS(HUGE_CELLS));
}

static const uint64_t old_factor = 0x0101010101010103U;
static const uint64_t new_factor = 0x0305070b0d111317U;

/* The _c forms count bytes, so that the count passes INT_MAX; the others count 8-byte elements. */
static void send_huge(const struct rc_case *c, const struct rc_window *window)
{
    const bool bytewise = c->call >= &rc_calls[RC_PUT_C];
    int64_t *origin = huge_buffer(new_factor);
    int64_t *result = rc_buffer_new(RC_CELLS(HUGE_CELLS));
    const struct rc_operation operation =
        rc_plain_operation(window, 1, 0, (MPI_Count)(bytewise ? RC_CELLS(HUGE_CELLS) : HUGE_CELLS),
                           bytewise ? MPI_UINT8_T : MPI_UINT64_T, MPI_BXOR, origin, result);

    RC_MPI(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window->win));
    rc_call_and_wait(c->call, &operation);
    RC_MPI(MPI_Win_unlock(1, window->win));
    if (c->call->fetches)
        check_huge("result", result, old_factor, 0);
    rc_buffer_free(origin, RC_CELLS(HUGE_CELLS), "origin buffer");
    rc_buffer_free(result, RC_CELLS(HUGE_CELLS), "result buffer");
}

static void over_two_gib_arrive(const struct rc_case *c)
{
    const enum rc_effect effect = c->call->effect;

    rc_expect_slow_calls();
    struct rc_window window = rc_window_open(&(struct rc_window_spec){
        c->flavour, c->comm, .bytes = c->rank == 1 ? RC_CELLS(HUGE_CELLS) : 0});
    int64_t *copy = c->rank == 1 ? huge_buffer(old_factor) : NULL;

    rc_window_store(&window, c->sync, 0, copy, window.bytes);
    RC_MPI(MPI_Barrier(c->comm));
    if (c->rank == 0)
        send_huge(c, &window);
    RC_MPI(MPI_Barrier(c->comm));
    if (copy) {
        rc_window_load(&window, c->sync, 0, copy, window.bytes);
        check_huge("target", copy, effect == RC_WRITES ? 0 : old_factor,
                   effect == RC_READS ? 0 : new_factor);
        rc_buffer_free(copy, window.bytes, "copy");
    }
    rc_window_close(&window);
}

static bool is_bulk(const struct rc_case *c)
{
    return !c->call->one_element;
}

static void describe_huge(const struct rc_case *c, struct rc_traits *traits)
{
    const bool bytewise = c->call >= &rc_calls[RC_PUT_C];
    const size_t width = bytewise ? 1 : sizeof(uint64_t);

    rc_state(traits, "op=bxor type=%s elements=%zu", bytewise ? "uint8" : "uint64",
             RC_CELLS(HUGE_CELLS) / width);
}

RC_TEST(c_large_count,
        {
            .section = "12.3",
            .run = rc_check_values,
            .axes = {RC_LARGE_COUNT_CALLS, RC_FLAVOURS, RC_SYNCS, RC_TARGETS, RC_OPS,
                     RC_SAMPLE_TYPES},
            .quick = {"call flavour"},
            .quick_native = {"call op type", "call sync target"},
        },
        {
            .name = "layout",
            .section = "12.3",
            .run = rc_check_placed_transfer,
            .axes = {RC_LARGE_COUNT_CALLS, RC_PLACEMENTS, RC_PLACED_LAYOUTS, RC_AMOUNTS},
            .applies = rc_placement_is_legal,
            .quick = {"call side"},
            .quick_native = {"call layout", "call amount"},
        },
        {
            .name = "window",
            .section = "12.2",
            .run = window_works,
            .fixed.call = &rc_calls[RC_GET_ACCUMULATE],
            .axes = {RC_FLAVOURS},
            .applies = has_large_form,
            .precondition = rc_needs_large_counts,
        },
        {
            .name = "huge",
            .section = "12.3",
            .run = over_two_gib_arrive,
            .describe = describe_huge,
            .axes = {RC_AXIS("call", call, rc_calls)},
            .applies = is_bulk,
            .precondition = rc_needs_much_memory,
            .min_ranks = 2,
            .full_only = true,
            .native_only = true,
        });
