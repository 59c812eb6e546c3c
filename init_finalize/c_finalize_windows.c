/* Windows work in the callbacks that MPI_Finalize starts with, where libraries on top of MPI clean
 * up: both one that was made earlier, and one that is made there. */
#include "support/test.h"

struct state {
    struct rc_case c;
    struct rc_window window;
    bool cleaned;
};

static int clean_up(MPI_Comm comm, int key, void *value, void *extra)
{
    struct state *s = value;

    (void)comm, (void)key, (void)extra;
    for (s->c.sync = rc_final_syncs; s->c.sync < rc_final_syncs + RC_MODE_COUNT; s->c.sync++) {
        rc_check_each_effect(&s->c, &s->window);
        rc_check_each_effect_on(&s->c, s->c.comm);
    }
    rc_window_close(&s->window);
    s->cleaned = true;
    /* The calls above made the watchdog forget that we are still inside MPI_Finalize. */
    rc_watchdog_call("MPI_Finalize");
    return MPI_SUCCESS;
}

static void start(struct state *s)
{
    RC_MPI(MPI_Init(NULL, NULL));
    rc_join_world();
    rc_case_fill_defaults(&s->c);
    s->c.comm = MPI_COMM_WORLD;
    RC_MPI(MPI_Comm_size(s->c.comm, &s->c.size));
    s->window = rc_window_zeroed(&s->c, 4096);
}

static void windows_work_in_callbacks(const struct rc_case *c)
{
    struct state s = {.c = *c};
    int key;

    start(&s);
    RC_MPI(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, clean_up, &key, NULL));
    RC_MPI(MPI_Comm_set_attr(MPI_COMM_SELF, key, &s));
    RC_MPI(MPI_Comm_free_keyval(&key));
    RC_MPI(MPI_Finalize());
    RC_CHECK("deletion", s.cleaned, "MPI_Finalize did not call the callback");
}

static void finalize_returns(const struct rc_case *c)
{
    struct state s = {.c = *c};

    start(&s);
    const struct rc_transfer transfer = rc_transfer_of(&s.c);
    rc_transfer_check(&transfer, &s.window);
    rc_expect_leftovers();
    RC_MPI(MPI_Finalize());
}

#define FLAVOURS RC_AXIS_SLICE("flavour", flavour, rc_flavours, RC_SHARED)

RC_LIFECYCLE_TEST(c_finalize_windows,
                  {
                      .name = "callback",
                      .section = "11.2.4",
                      .run = windows_work_in_callbacks,
                      .traits = RC_EACH_EFFECT("finalizing=yes"),
                      .fixed.call = &rc_calls[RC_GET_ACCUMULATE],
                      .axes = {FLAVOURS},
                      .native_only = true,
                      .quick = {""},
                  },
                  {
                      /* Many programs never free a window. The standard does not require
                       * MPI_Finalize to cope with that. */
                      .name = "unfreed",
                      .section = "11.2.2",
                      .run = finalize_returns,
                      .traits = "unfreed=window call=put",
                      .fixed.call = &rc_calls[RC_PUT],
                      .axes = {FLAVOURS},
                      .advisory = true,
                      .native_only = true,
                      .quick = {""},
                  });
