/* A shared window works across a parent and the processes that it spawned, once they are merged. */
#include "support/test.h"

#include <limits.h>
#include <unistd.h>

enum { CHILDREN = 2 };

static const char cannot_spawn[] =
    "the launcher cannot spawn, or the transport cannot reach a child";

/* MPI has no call to ask whether a spawn would work. In a batch job, the launcher may queue for a
 * slot without end. */
static const char *needs_free_launcher(const struct rc_case *c)
{
    static const char *const jobs[] = {"SLURM_JOB_ID", "PBS_JOBID",   "LSB_JOBID",  "PE_HOSTFILE",
                                       "FLUX_JOB_ID",  "PALS_RANKID", "ALPS_APP_PE"};
    (void)c;
    if (rc_argc < 2)
        return "a launcher that cannot spawn may end the job; select this case with --case";
    for (size_t i = 0; i < RC_COUNT(jobs); i++)
        if (getenv(jobs[i]))
            return "a batch job may have no slots for more processes";
    return NULL;
}

static void check_window(const struct rc_case *c, MPI_Comm merged)
{
    const struct rc_transfer transfer = rc_transfer_of(c);
    MPI_Comm comm;

    RC_MPI(MPI_Comm_split_type(merged, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm));
    struct rc_window window = rc_window_open(&(struct rc_window_spec){
        c->flavour, comm, .bytes = rc_transfer_bytes(&transfer, 1 + CHILDREN)});
    rc_transfer_check(&transfer, &window);
    memset(window.base, 1 + window.rank, window.bytes);
    RC_MPI(MPI_Win_fence(MPI_MODE_NOSUCCEED, window.win));
    for (int rank = 0; rank < window.size; rank++) {
        unsigned char *part = NULL;
        RC_MPI(MPI_Win_shared_query(window.win, rank, &(MPI_Aint){0}, &(int){0}, &part));
        RC_CHECK_EQUAL("result", part[0], 1 + rank);
    }
    rc_window_close(&window);
    RC_MPI(MPI_Comm_free(&comm));
}

/* A child has no case stream, so the parent tells of its failures. */
static void work_together(const struct rc_case *c, MPI_Comm *between, bool is_child)
{
    struct rc_tally tallies[1 + CHILDREN] = {{0}};
    MPI_Comm merged;

    /* Until the first messages have arrived, an error means that spawning does not work here. Up to
     * there errors are fatal, since the harness then skips the case; see rc_attempt. */
    RC_MPI(MPI_Comm_set_errhandler(*between, MPI_ERRORS_ARE_FATAL));
    RC_MPI(MPI_Intercomm_merge(*between, is_child, &merged));
    rc_check_ring(merged);
    rc_attempt(NULL);
    RC_MPI(MPI_Comm_set_errhandler(merged, MPI_ERRORS_RETURN));
    check_window(c, merged);
    const struct rc_tally own = rc_tally();
    RC_MPI(MPI_Gather(&own, sizeof own, MPI_BYTE, tallies, sizeof own, MPI_BYTE, 0, merged));
    for (int child = 1; !is_child && child <= CHILDREN; child++)
        RC_CHECK("child", !tallies[child].failed, "child %d: %s", child, tallies[child].message);
    RC_MPI(MPI_Comm_free(&merged));
    RC_MPI(MPI_Comm_disconnect(between));
}

/* The variables that choose a transport are set for the ranks, and not for the launcher that starts
 * the children. Without them, a child would try to reach its parent in another way. */
static bool chooses_transport(const char *variable)
{
    static const char *const prefixes[] = {"MPIR_CVAR_", "I_MPI_FABRICS=", "FI_", "UCX_"};

    for (size_t i = 0; i < RC_COUNT(prefixes); i++)
        if (strncmp(variable, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

static bool spawn(const struct rc_case *c, MPI_Comm *between)
{
    enum { MOST_VARIABLES = 128 };
    char program[PATH_MAX] = "";
    char option[] = "--case";
    char id[RC_MAX_ID];
    char *words[MOST_VARIABLES + 4] = {0};
    size_t count = 0;

    for (char **variable = environ; *variable && count < MOST_VARIABLES; variable++)
        if (chooses_transport(*variable))
            words[count++] = *variable;
    words[count++] = program;
    words[count++] = option;
    words[count] = memcpy(id, c->id, strlen(c->id) + 1);
    RC_MPI(MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN));
    rc_attempt(cannot_spawn);
    rc_watchdog_call("MPI_Comm_spawn");
    return readlink("/proc/self/exe", program, sizeof program - 1) > 0 &&
           MPI_Comm_spawn("/usr/bin/env", words, CHILDREN, MPI_INFO_NULL, 0, MPI_COMM_SELF, between,
                          MPI_ERRCODES_IGNORE) == MPI_SUCCESS;
}

static void window_spans_parent_and_children(const struct rc_case *c)
{
    MPI_Comm between = MPI_COMM_NULL;

    RC_MPI(MPI_Init(NULL, NULL));
    RC_MPI(MPI_Comm_get_parent(&between));
    if (between != MPI_COMM_NULL) {
        work_together(c, &between, true);
        RC_MPI(MPI_Finalize());
        exit(EXIT_SUCCESS);
    }
    rc_join_world();
    rc_check_ring(MPI_COMM_WORLD);
    const bool spawned = rc_world_rank == 0 && spawn(c, &between);
    if (spawned)
        work_together(c, &between, false);
    if (!rc_on_any_rank(MPI_COMM_WORLD, spawned))
        rc_skip_after_all(cannot_spawn);
    RC_MPI(MPI_Finalize());
}

RC_LIFECYCLE_TEST(c_spawn, {
                               .section = "11.8.2",
                               .run = window_spans_parent_and_children,
                               .traits = "comm=spawned",
                               .fixed = {.call = &rc_calls[RC_GET_ACCUMULATE],
                                         .flavour = &rc_flavours[RC_SHARED],
                                         .sync = &rc_syncs[RC_FENCE],
                                         .target = &rc_targets[RC_ALL],
                                         .op = &rc_ops[RC_SUM],
                                         .type = &rc_types[RC_INT32]},
                               .precondition = needs_free_launcher,
                               .native_only = true,
                           });
