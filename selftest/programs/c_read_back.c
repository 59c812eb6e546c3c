/* A value that is put can be read back. */
#include "support/test.h"

static void value_comes_back(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(1));
    const struct rc_epoch epoch = rc_epoch_of(c, &window);
    const int target = rc_epoch_target(&epoch, 0);

    rc_epoch_open(&epoch);
    rc_cell_put(&window, target, 0, 100 + c->rank);
    RC_CHECK_EQUAL("result", rc_cell_get(&window, target, 0), 100 + c->rank);
    rc_epoch_close(&epoch);
    rc_window_close(&window);
}

RC_TEST(c_read_back, {.section = "12.5.4",
                      .run = value_comes_back,
                      .axes = {RC_FLAVOURS, RC_PASSIVE_SYNCS},
                      .traits = RC_CELL_PUTS " + " RC_CELL_GETS});
