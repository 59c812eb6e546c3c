/* A window goes on working after its process has forked. The next store to a page that parent and
 * child share gives the parent a copy, and an RDMA device may still reach the old page. The
 * standard says nothing of fork, so this is advisory. */
#include "support/test.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

struct child {
    pid_t pid;
    int pipe; /* it lives until this is closed */
};

/* The child touches no memory but its stack, since libibverbs may keep registered pages from it. */
static struct child start_child(void)
{
    int ends[2];
    char byte = 0;

    if (pipe(ends) != 0)
        rc_die("cannot make a pipe: %s", strerror(errno));
    rc_watchdog_call("fork");
    const pid_t pid = fork();
    if (pid < 0)
        rc_die("cannot fork: %s", strerror(errno));
    if (pid == 0) {
        close(ends[1]);
        _exit(read(ends[0], &byte, 1) != 0);
    }
    close(ends[0]);
    return (struct child){pid, ends[1]};
}

static void end_child(struct child child)
{
    close(child.pipe);
    waitpid(child.pid, NULL, 0);
}

/* Each transfer stores new values into the window and into its buffers. The first one has the
 * library register them. */
static void window_survives_fork(const struct rc_case *c)
{
    struct rc_transfer transfer = rc_transfer_of(c);
    struct rc_window window = rc_window_open(&(struct rc_window_spec){
        c->flavour, c->comm, .bytes = rc_transfer_bytes(&transfer, c->size)});

    rc_transfer_check(&transfer, &window);
    const struct child child = start_child();
    transfer.seed++;
    rc_transfer_check(&transfer, &window);
    end_child(child);
    transfer.seed++;
    rc_transfer_check(&transfer, &window);
    rc_window_close(&window);
}

/* Long enough that a library sends it without a copy. */
static const struct rc_amount large = {"large", 1 << 16};

RC_TEST(c_fork, {
                    .section = "12.2",
                    .run = window_survives_fork,
                    .fixed.amount = &large,
                    .axes = {RC_FLAVOURS, RC_AXIS_SLICE("call", call, rc_calls, RC_ACCUMULATE)},
                    .advisory = true,
                    .native_only = true,
                });
