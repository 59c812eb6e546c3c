/* Every region that MPI_Win_attach has accepted can be reached, however many there are and however
 * often they have changed. A library may refuse a region, but then the window must still work. */
#include "support/test.h"

enum { PAGE = 4096, SPACING = 2 * PAGE };

struct regions {
    const struct rc_case *c;
    struct rc_window window;
    struct rc_epoch epoch;
    size_t count;
    unsigned char *memory;
    MPI_Aint peer; /* the address of its memory */
    int32_t accesses;
};

static void open_regions(struct regions *r, const struct rc_case *c, size_t count)
{
    MPI_Aint own;

    *r = (struct regions){c, rc_window_zeroed(c, 0), .count = count,
                          .memory = rc_buffer_new(count * SPACING)};
    r->epoch = rc_epoch_of(c, &r->window);
    RC_MPI(MPI_Get_address(r->memory, &own));
    RC_MPI(MPI_Sendrecv(&own, 1, MPI_AINT, rc_epoch_origin(&r->epoch, 0), 0, &r->peer, 1, MPI_AINT,
                        rc_epoch_target(&r->epoch, 0), 0, c->comm, MPI_STATUS_IGNORE));
}

static void close_regions(struct regions *r)
{
    rc_window_close(&r->window);
    rc_buffer_free(r->memory, r->count * SPACING, "attached memory");
}

static void access_word(struct regions *r, size_t offset)
{
    const struct rc_window view = {r->window.win, .rank = r->c->rank, .base = r->memory};
    struct rc_word word = {.old = ++r->accesses};
    int32_t left = 0;

    word.operand = -word.old;
    rc_window_store(&view, r->c->sync, offset, &word.old, sizeof left);
    rc_epoch_open(&r->epoch);
    rc_word_call(r->c->call, &word, view.win, rc_epoch_target(&r->epoch, 0),
                 MPI_Aint_add(r->peer, (MPI_Aint)offset));
    rc_epoch_close(&r->epoch);
    rc_window_load(&view, r->c->sync, offset, &left, sizeof left);
    if (r->c->call->fetches)
        RC_CHECK_EQUAL("result", word.fetched, word.old);
    RC_CHECK_EQUAL("target", left, rc_word_after(r->c->call, word));
}

/* Attaches up to `r->count` regions, and returns how many every rank has. */
static size_t attach_until_refused(struct regions *r)
{
    for (size_t i = 0; i < r->count; i++) {
        rc_watchdog_call("MPI_Win_attach");
        const bool refused =
            MPI_Win_attach(r->window.win, r->memory + i * SPACING, 64) != MPI_SUCCESS;
        if (!rc_on_any_rank(r->c->comm, refused))
            continue;
        if (!refused)
            RC_MPI(MPI_Win_detach(r->window.win, r->memory + i * SPACING));
        return i;
    }
    return r->count;
}

static const struct rc_amount numbers[] = {{"30", 30}, {"60", 60}, {"300", 300}, {"65", 65}};

static void accepted_regions_are_reached(const struct rc_case *c)
{
    struct regions r;

    open_regions(&r, c, c->amount->count);
    const size_t count = attach_until_refused(&r);
    RC_CHECK("attach", count > 0, "the window takes no region at all");
    for (size_t i = 0; i < count; i++)
        access_word(&r, i * SPACING + i % 16 * sizeof(int32_t));
    for (size_t i = 0; i < count; i++)
        RC_MPI(MPI_Win_detach(r.window.win, r.memory + i * SPACING));
    close_regions(&r);
}

/* Tries on a window of its own whether the library attaches enough regions. After a refusal, that
 * window is only freed, with its regions still attached. */
static const char *needs_room(const struct rc_case *c)
{
    struct regions r;

    open_regions(&r, c, c->amount->count);
    const size_t count = attach_until_refused(&r);
    close_regions(&r);
    return count == c->amount->count ? NULL : "the library does not attach so many regions";
}

/* A library may refuse a region if a resource is scarce, which a few dozen pages are not. Some have
 * a table of fixed size all the same. The standard names no number, so this is advisory. */
static const struct rc_amount capacities[] = {{"32", 32}, {"48", 48}, {"64", 64}};

static void regions_are_accepted(const struct rc_case *c)
{
    struct regions r;

    open_regions(&r, c, c->amount->count);
    RC_CHECK_EQUAL("capacity", attach_until_refused(&r), r.count);
    close_regions(&r);
}

/* Each region is at an address that no earlier one had, and only a few are attached at a time. So a
 * library that keeps anything of a detached region fills its table. */
enum { PASSING_REGIONS = 150 };
static const struct rc_amount stays[] = {{"1", 1}, {"3", 3}};

static void detached_regions_make_room(const struct rc_case *c)
{
    const size_t attached = c->amount->count;
    struct regions r;

    open_regions(&r, c, PASSING_REGIONS);
    for (size_t i = 0; i < PASSING_REGIONS + attached; i++) {
        /* The factor shuffles the addresses, so that regions go in at every place of the table. */
        const size_t coming = i * 67 % PASSING_REGIONS * SPACING;

        if (i >= attached)
            RC_MPI(MPI_Win_detach(r.window.win,
                                  r.memory + (i - attached) * 67 % PASSING_REGIONS * SPACING));
        if (i < PASSING_REGIONS) {
            RC_MPI(MPI_Win_attach(r.window.win, r.memory + coming, 64));
            access_word(&r, coming);
        }
    }
    close_regions(&r);
}

/* A peer may cache the table of attached regions, and use a counter of changes to tell whether its
 * copy is current. After some of these numbers of moves, a narrow counter has its old value
 * again. */
static const struct rc_amount moves[] = {{"1", 1}, {"128", 128}, {"256", 256}, {"65536", 65536}};

/* The region comes back at the same address with a greater size, and then at another. */
static void changed_region_is_reached(const struct rc_case *c)
{
    static const struct {
        size_t start;
        size_t bytes;
    } stages[] = {{0, 64}, {0, SPACING}, {2 * (size_t)SPACING, 64}, {PAGE, 2 * (size_t)SPACING}};
    struct regions r;

    open_regions(&r, c, 3);
    for (size_t stage = 0; stage < RC_COUNT(stages); stage++) {
        unsigned char *base = r.memory + stages[stage].start;
        RC_MPI(MPI_Win_attach(r.window.win, base, (MPI_Aint)stages[stage].bytes));
        for (size_t i = 1; stage == 2 && i < c->amount->count; i++) {
            RC_MPI(MPI_Win_detach(r.window.win, base));
            RC_MPI(MPI_Win_attach(r.window.win, base, (MPI_Aint)stages[stage].bytes));
        }
        access_word(&r, stages[stage].start + stages[stage].bytes - sizeof(int32_t));
        RC_MPI(MPI_Win_detach(r.window.win, base));
    }
    close_regions(&r);
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    rc_state(traits, RC_ON_WORD " regions=%zu", c->amount->count);
}

static void describe_capacity(const struct rc_case *c, struct rc_traits *traits)
{
    rc_state(traits, "regions=%zu", c->amount->count);
}

#define DYNAMIC .section = "12.2.4", .fixed.flavour = &rc_flavours[RC_DYNAMIC], .native_only = true
#define PUT_AND_GET RC_AXIS_SLICE("call", call, rc_calls, RC_ACCUMULATE)

RC_TEST(c_many_regions,
        {DYNAMIC, .run = accepted_regions_are_reached, .describe = describe,
         .axes = {RC_AXIS_SLICE("number", amount, numbers, 3), PUT_AND_GET},
         .precondition = needs_room},
        {DYNAMIC, .name = "refused", .run = accepted_regions_are_reached, .describe = describe,
         .fixed.call = &rc_calls[RC_PUT], .fixed.amount = &numbers[3], .advisory = true},
        {DYNAMIC, .name = "capacity", .run = regions_are_accepted, .describe = describe_capacity,
         .advisory = true, .axes = {RC_AXIS("number", amount, capacities)}},
        {DYNAMIC, .name = "passing", .run = detached_regions_make_room, .describe = describe,
         .traits = "detaches=yes", .fixed.call = &rc_calls[RC_PUT],
         .axes = {RC_AXIS("number", amount, stays)}},
        {DYNAMIC, .name = "changed", .run = changed_region_is_reached,
         .traits = RC_ON_WORD " regions=1 detaches=yes",
         .axes = {RC_AXIS("moves", amount, moves), PUT_AND_GET}});
