/* Asserts that are true change no result, alone or together. */
#include "support/test.h"

struct parameters {
    const struct closing *closing;
};

enum {
    NOCHECK = MPI_MODE_NOCHECK,
    NOSTORE = MPI_MODE_NOSTORE,
    NOPUT = MPI_MODE_NOPUT,
    NOPRECEDE = MPI_MODE_NOPRECEDE,
    NOSUCCEED = MPI_MODE_NOSUCCEED,
};

static const struct rc_sync locks[] = {
    {"lock_nocheck", RC_LOCK, .opening_assert = NOCHECK},
    {"lock_shared_nocheck", RC_LOCK_SHARED, .opening_assert = NOCHECK},
    {"lock_all_nocheck", RC_LOCK_ALL, .opening_assert = NOCHECK},
};

static const struct rc_sync posts[] = {
    {"nocheck", RC_PSCW, .opening_assert = NOCHECK},
    {"nostore", RC_PSCW, .opening_assert = NOSTORE},
    {"noput", RC_PSCW, .opening_assert = NOPUT},
    {"nocheck_nostore", RC_PSCW, .opening_assert = NOCHECK | NOSTORE},
    {"nocheck_noput", RC_PSCW, .opening_assert = NOCHECK | NOPUT},
    {"nostore_noput", RC_PSCW, .opening_assert = NOSTORE | NOPUT},
    {"all", RC_PSCW, .opening_assert = NOCHECK | NOSTORE | NOPUT},
};

static const struct rc_sync openings[] = {
    {"none", RC_FENCE, .opening_assert = 0},
    {"noprecede", RC_FENCE, .opening_assert = NOPRECEDE},
    {"nostore", RC_FENCE, .opening_assert = NOSTORE},
    {"noput", RC_FENCE, .opening_assert = NOPUT},
    {"noprecede_nostore", RC_FENCE, .opening_assert = NOPRECEDE | NOSTORE},
    {"noprecede_noput", RC_FENCE, .opening_assert = NOPRECEDE | NOPUT},
    {"nostore_noput", RC_FENCE, .opening_assert = NOSTORE | NOPUT},
    {"all", RC_FENCE, .opening_assert = NOPRECEDE | NOSTORE | NOPUT},
};

static const struct closing {
    const char *name;
    int assertion;
} closings[] = {
    {"none", 0},
    {"nosucceed", NOSUCCEED},
    {"nostore", NOSTORE},
    {"noput", NOPUT},
    {"nosucceed_nostore", NOSUCCEED | NOSTORE},
    {"nosucceed_noput", NOSUCCEED | NOPUT},
    {"nostore_noput", NOSTORE | NOPUT},
    {"all", NOSUCCEED | NOSTORE | NOPUT},
};

/* There are two epochs, so that the second shows any wrong state that the first leaves behind. */
static void asserts_change_no_result(const struct rc_case *c)
{
    const struct closing *closing = RC_PARAM(c, closing);
    struct rc_transfer transfer = rc_transfer_of(c);
    struct rc_sync sync = *c->sync;

    sync.closing_assert = closing ? closing->assertion : 0;
    transfer.sync = &sync;
    if (c->call->one_element)
        transfer.count = 4;
    for (uint64_t round = 0; round < 2; round++) {
        transfer.seed = rc_mix(c->seed, round);
        rc_transfer_check_case(&transfer, c);
    }
}

static bool asserts_are_true(const struct rc_case *c)
{
    const bool is_plain = c->amount == rc_amounts && c->target_layout == rc_layouts;

    return (c->call->effect == RC_READS || !(c->sync->opening_assert & NOPUT)) &&
           (is_plain || !c->call->one_element);
}

#define DATA                                     \
    RC_LATER_AXIS("amount", amount, rc_amounts), \
        RC_LATER_AXIS_SLICE("layout", target_layout, rc_layouts, 2)

RC_TEST(c_asserts,
        {
            .name = "passive",
            .section = "12.5.5",
            .run = asserts_change_no_result,
            .axes = {RC_FLAVOURS, RC_AXIS("assert", sync, locks), RC_TARGETS, RC_CALLS, DATA},
            .applies = asserts_are_true,
            .quick = {"flavour assert"},
            .quick_native = {"flavour assert call", "assert target", "assert call:4 amount"},
            .covered = {"assert call amount", "assert call layout"},
        },
        {
            .name = "post",
            .section = "12.5.5",
            .run = asserts_change_no_result,
            .axes = {RC_FLAVOURS, RC_AXIS("assert", sync, posts), RC_TARGETS, RC_CALLS, DATA},
            .applies = asserts_are_true,
            .quick = {"assert call"},
            .covered = {"assert call:4 amount"},
            .quick_native = {"flavour assert call", "assert target"},
        },
        {
            .name = "fence",
            .section = "12.5.5",
            .run = asserts_change_no_result,
            .axes = {RC_FLAVOURS, RC_AXIS("opening", sync, openings),
                     RC_PARAM_AXIS("closing", closing, closings), RC_CALLS, DATA},
            .applies = asserts_are_true,
            .quick = {"opening call", "closing call"},
            .quick_native = {"opening closing call", "flavour opening call", "flavour closing"},
            .covered = {"opening call:4 amount", "closing call:4 amount"},
        });
