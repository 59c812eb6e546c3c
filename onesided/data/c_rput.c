/* MPI_Rput stores its data, and touches nothing else. */
#include "support/test.h"

RC_TEST(c_rput, {
                    .section = "12.3.5",
                    .run = rc_check_values,
                    .fixed.call = &rc_calls[RC_RPUT],
                    .axes = {RC_FLAVOURS, RC_SYNCS, RC_TARGETS, RC_TYPES},
                    .quick = {"flavour sync target", "type"},
                    .quick_native = {"flavour target type"},
                    .covered = {"flavour sync type:6", "sync target type:6"},
                });
