/* Thousands of operations can be under way in one epoch. */
#include "support/test.h"

static void all_complete(const struct rc_case *c)
{
    struct rc_transfer transfer = rc_transfer_of(c);

    transfer.count = transfer.singles = (size_t)rc_rounds(2100, 20000);
    rc_transfer_check_case(&transfer, c);
}

RC_TEST(c_outstanding, {
                           .section = "12.3",
                           .run = all_complete,
                           .traits = "elements=1 outstanding=2100",
                           .axes = {RC_FLAVOURS, RC_SYNCS, RC_CALLS},
                           .quick = {"flavour"},
                           .quick_native = {"call", "sync"},
                       });
