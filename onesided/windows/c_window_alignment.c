/* Memory that MPI allocates for a window suits any predefined type, whatever the sizes of the ranks
 * before. Only segments that follow each other directly in a shared window are excepted. */
#include "support/test.h"

struct parameters {
    const struct arrangement *arrangement;
};

static const struct arrangement {
    const char *name;
    const char *hints;
} arrangements[] = {{"usual", NULL}, {"noncontig", "alloc_shared_noncontig=true"}};

static const struct rc_amount sizes[] = {{"1", 1}, {"12", 12}, {"24", 24}, {"4100", 4100}};

/* Whether this rank's segment starts where the one before it ends. That can be so even with
 * alloc_shared_noncontig, since a library may ignore the hint. */
static bool follows_directly(const struct rc_case *c, const struct rc_window *window)
{
    MPI_Aint bytes = 0;
    int unit = 0;
    unsigned char *previous = NULL;

    if (c->flavour != &rc_flavours[RC_SHARED] || c->rank == 0)
        return false;
    RC_MPI(MPI_Win_shared_query(window->win, c->rank - 1, &bytes, &unit, &previous));
    return previous + c->amount->count == window->base;
}

static void base_suits_any_type(const struct rc_case *c)
{
    const struct arrangement *arrangement = RC_PARAM(c, arrangement);
    struct rc_window window = rc_window_open(&(struct rc_window_spec){
        c->flavour, c->comm, c->amount->count, .hints = arrangement->hints});

    if (!follows_directly(c, &window))
        RC_CHECK_EQUAL("alignment", (uintptr_t)window.base % _Alignof(long double), 0);
    rc_window_close(&window);
}

static bool mpi_allocates(const struct rc_case *c)
{
    return !rc_takes_memory(c->flavour);
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    if (RC_PARAM(c, arrangement) == arrangements && c->flavour == &rc_flavours[RC_ALLOCATE])
        rc_state(traits, "segments=uneven");
}

RC_TEST(c_window_alignment,
        {
            .section = "12.2.2",
            .run = base_suits_any_type,
            .describe = describe,
            .axes = {RC_FLAVOURS, RC_PARAM_AXIS("arrangement", arrangement, arrangements),
                     RC_AXIS("amount", amount, sizes)},
            .applies = mpi_allocates,
            .precondition = rc_needs_mpi_4,
            .native_only = true,
        });
