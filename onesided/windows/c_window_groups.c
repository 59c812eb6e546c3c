/* A group names processes, not ranks. So post and start take one from any communicator, and the
 * window's own group is a new object each time. */
#include "support/test.h"

struct parameters {
    const struct source *source;
};

static const struct source {
    const char *name;
} sources[] = {{"parent"}, {"window"}};

/* The group of one rank of the window, whose ranks are those of the parent in reverse. */
static MPI_Group group_of(const struct rc_case *c, MPI_Win win, int rank)
{
    MPI_Group all;
    MPI_Group one;

    if (RC_PARAM(c, source) == sources)
        RC_MPI(MPI_Comm_group(c->comm, &all));
    else
        RC_MPI(MPI_Win_get_group(win, &all));
    RC_MPI(MPI_Group_incl(
        all, 1, &(int){RC_PARAM(c, source) == sources ? c->size - 1 - rank : rank}, &one));
    RC_MPI(MPI_Group_free(&all));
    return one;
}

static void groups_name_processes(const struct rc_case *c)
{
    MPI_Comm reversed;

    RC_MPI(MPI_Comm_split(c->comm, 0, -c->rank, &reversed));
    const struct rc_transfer transfer = rc_one_call_of(c);
    struct rc_window window = rc_window_open(&(struct rc_window_spec){
        c->flavour, reversed, .bytes = rc_transfer_bytes(&transfer, c->size)});
    struct rc_transfer_run *run = rc_transfer_begin(&transfer, &window);
    MPI_Group origin = group_of(c, window.win, rc_epoch_origin(&run->epoch, 0));
    MPI_Group target = group_of(c, window.win, rc_epoch_target(&run->epoch, 0));

    RC_MPI(MPI_Win_post(origin, 0, window.win));
    RC_MPI(MPI_Win_start(target, 0, window.win));
    rc_transfer_call(run);
    RC_MPI(MPI_Win_complete(window.win));
    RC_MPI(MPI_Win_wait(window.win));
    rc_transfer_end(run);
    RC_MPI(MPI_Group_free(&origin));
    RC_MPI(MPI_Group_free(&target));
    rc_window_close(&window);
    RC_MPI(MPI_Comm_free(&reversed));
}

RC_TEST(c_window_groups,
        {
            .section = "12.5.2",
            .run = groups_name_processes,
            .traits = "comm=reversed",
            .fixed = {.call = &rc_calls[RC_GET_ACCUMULATE], .sync = &rc_syncs[RC_PSCW]},
            .axes = {RC_FLAVOURS, RC_PARAM_AXIS("group_from", source, sources)},
            .quick = {"group_from"},
        });
