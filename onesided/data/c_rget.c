/* MPI_Rget fetches the data of the target, and changes nothing there. */
#include "support/test.h"

RC_TEST(c_rget, {
                    .section = "12.3.5",
                    .run = rc_check_values,
                    .fixed.call = &rc_calls[RC_RGET],
                    .axes = {RC_FLAVOURS, RC_SYNCS, RC_TARGETS, RC_TYPES},
                    .quick = {"flavour sync target", "type"},
                    .quick_native = {"flavour target type"},
                    .covered = {"flavour sync type:6", "sync target type:6"},
                });
