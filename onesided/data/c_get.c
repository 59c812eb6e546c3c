/* MPI_Get fetches the data of the target, and changes nothing there. */
#include "support/test.h"

RC_TEST(c_get, {
                   .section = "12.3.2",
                   .run = rc_check_values,
                   .fixed.call = &rc_calls[RC_GET],
                   .axes = {RC_FLAVOURS, RC_SYNCS, RC_TARGETS, RC_TYPES},
                   .quick = {"flavour sync target", "type"},
                   .quick_native = {"flavour target type"},
                   .covered = {"flavour sync type:6", "sync target type:6"},
               });
