/* MPI_Get_accumulate fetches the old values and stores the result of its operator. */
#include "support/test.h"

RC_TEST(c_get_accumulate,
        {
            .section = "12.3.4",
            .run = rc_check_values,
            .fixed.call = &rc_calls[RC_GET_ACCUMULATE],
            .axes = {RC_FLAVOURS, RC_SYNCS, RC_TARGETS, RC_OPS, RC_TYPES},
            .quick = {"flavour sync target", "op type"},
            .quick_native = {"flavour op type", "target op type"},
            .covered = {"sync op type:6", "flavour sync op", "flavour sync type:6",
                        "sync target op", "sync target type:6"},
        });
