/* MPI_Raccumulate stores the result of its operator, and touches nothing else. */
#include "support/test.h"

RC_TEST(c_raccumulate, {
                           .section = "12.3.5",
                           .run = rc_check_values,
                           .fixed.call = &rc_calls[RC_RACCUMULATE],
                           .axes = {RC_FLAVOURS, RC_SYNCS, RC_TARGETS, RC_OPS, RC_TYPES},
                           .quick = {"flavour sync target", "type"},
                           .quick_native = {"flavour op type", "target op type"},
                           .covered = {"sync op type:6", "flavour sync op", "flavour sync type:6",
                                       "sync target op", "sync target type:6"},
                       });
