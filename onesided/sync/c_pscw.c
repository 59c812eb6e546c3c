/* Post, start, complete, wait and test work for any groups, and keep epochs apart. */
#include "support/test.h"

static const struct rc_sync polling = {.name = "test", .mode = RC_PSCW, .polls = true};

static MPI_Group group_of_ranks(MPI_Comm comm, int first, int last)
{
    MPI_Group everyone;
    MPI_Group group;

    RC_MPI(MPI_Comm_group(comm, &everyone));
    RC_MPI(MPI_Group_range_incl(everyone, 1, (int[][3]){{first, last, first <= last ? 1 : -1}},
                                &group));
    RC_MPI(MPI_Group_free(&everyone));
    return group;
}

/* The window must be fit for real epochs before and after. */
static void empty_groups_are_allowed(const struct rc_case *c)
{
    const struct rc_transfer transfer = rc_transfer_of(c);
    struct rc_window window = rc_window_zeroed(c, rc_transfer_bytes(&transfer, c->size));

    for (int round = 0; round < 2; round++) {
        RC_MPI(MPI_Win_post(MPI_GROUP_EMPTY, 0, window.win));
        RC_MPI(MPI_Win_start(MPI_GROUP_EMPTY, 0, window.win));
        RC_MPI(MPI_Win_complete(window.win));
        RC_MPI(MPI_Win_wait(window.win));
        rc_transfer_check(&transfer, &window);
    }
    rc_window_close(&window);
}

static void put_to_first_rank(const struct rc_window *window, int64_t value)
{
    MPI_Group target = group_of_ranks(window->comm, 0, 0);

    RC_MPI(MPI_Win_start(target, 0, window->win));
    RC_MPI(MPI_Group_free(&target));
    RC_MPI(MPI_Put(&value, 1, MPI_INT64_T, 0, rc_cell(window, 0, window->rank), 1, MPI_INT64_T,
                   window->win));
    RC_MPI(MPI_Win_complete(window->win));
}

/* The group lists the origins backwards. */
static void expose_to_the_others(const struct rc_window *window)
{
    MPI_Group origins = group_of_ranks(window->comm, window->size - 1, 1);

    RC_MPI(MPI_Win_post(origins, 0, window->win));
    RC_MPI(MPI_Group_free(&origins));
}

static void check_cells(const struct rc_case *c, const struct rc_window *window, const char *check,
                        int64_t round)
{
    for (int rank = 1; rank < c->size; rank++)
        RC_CHECK_EQUAL(check, rc_cell_own(window, c->sync, rank), round * rank);
}

/* The origins run ahead, and the target dawdles before each post, which must hold their puts back.
 */
static void access_waits_for_post(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(c->size));

    for (int64_t round = 1; round <= rc_rounds(4, 50); round++) {
        if (c->rank > 0) {
            put_to_first_rank(&window, round * c->rank);
            continue;
        }
        rc_linger(c->comm);
        check_cells(c, &window, "early", round - 1);
        expose_to_the_others(&window);
        RC_MPI(MPI_Win_wait(window.win));
        check_cells(c, &window, "target", round);
    }
    rc_window_close(&window);
}

static void test_is_false_before_complete(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(c->size));
    int done = 0;

    if (c->rank == 0) {
        expose_to_the_others(&window);
        RC_MPI(MPI_Win_test(window.win, &done));
        RC_CHECK("early", !done, "MPI_Win_test is true before any origin has started");
    }
    RC_MPI(MPI_Barrier(c->comm));
    if (c->rank > 0)
        put_to_first_rank(&window, c->rank);
    while (c->rank == 0 && !done)
        RC_MPI_POLL(MPI_Win_test(window.win, &done));
    if (c->rank == 0)
        check_cells(c, &window, "target", 1);
    rc_window_close(&window);
}

RC_TEST(c_pscw,
        {
            .name = "test",
            .section = "12.5.2",
            .run = rc_check_transfer,
            .fixed.sync = &polling,
            .axes = {RC_FLAVOURS, RC_TARGETS, RC_CALLS},
            .quick = {"flavour target", "call"},
        },
        {
            .name = "empty_group",
            .section = "12.5.2",
            .run = empty_groups_are_allowed,
            .traits = "group=empty",
            .fixed = {.sync = &rc_syncs[RC_PSCW], .call = &rc_calls[RC_PUT]},
            .axes = {RC_FLAVOURS},
        },
        {
            .name = "late_post",
            .section = "12.5.2",
            .run = access_waits_for_post,
            .traits = "call=put owner=first" RC_ON_CELL,
            .fixed.sync = &rc_syncs[RC_PSCW],
            .axes = {RC_FLAVOURS},
            .min_ranks = 2,
        },
        {
            .name = "early_test",
            .section = "12.5.2",
            .run = test_is_false_before_complete,
            .traits = "call=put owner=first" RC_ON_CELL,
            .fixed.sync = &rc_syncs[RC_PSCW],
            .axes = {RC_FLAVOURS},
            .min_ranks = 2,
        });
