/* MPI_Compare_and_swap always fetches, and stores only if every bit of the comparand matches. */
#include "support/test.h"

RC_TEST(c_compare_and_swap, {
                                .section = "12.3.4",
                                .run = rc_check_values,
                                .fixed.call = &rc_calls[RC_COMPARE_AND_SWAP],
                                .axes = {RC_FLAVOURS, RC_SYNCS, RC_TARGETS, RC_TYPES},
                                .quick = {"flavour sync target", "type"},
                                .quick_native = {"flavour target type"},
                                .covered = {"flavour sync type:6", "sync target type:6"},
                            });
