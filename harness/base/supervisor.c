#include "harness/base/supervisor.h"

#include "harness/base/files.h"
#include "harness/base/shm.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { REMOTE_GRACE_SECONDS = 5, KILL_SECONDS = 10, COMMAND_NOT_RUN = 127 };

struct relative {
    pid_t pid;
    pid_t parent;
};

struct census {
    struct pids descendants;
    struct pids others;
};

struct supervisor {
    pid_t command;
    int status;
    bool command_ended;
    const char *scratch;
    double started;
    int signals;
    struct shm_watch shm;
};

static pid_t parent_of(const char *pid)
{
    char path[PATH_MAX];
    char line[512] = "";

    snprintf(path, sizeof path, "/proc/%s/stat", pid);
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return 0;
    const bool got = read(descriptor, line, sizeof line - 1) > 0;
    close(descriptor);
    /* The process's name may contain any character, so we look for the last parenthesis. The state
     * and the parent follow it. */
    const char *after_name = got ? strrchr(line, ')') : NULL;
    return after_name && strlen(after_name) > 4 ? (pid_t)strtol(after_name + 4, NULL, 10) : 0;
}

static struct census take_census(void)
{
    struct {
        VECTOR_OF(struct relative);
    } rest = {0};
    struct census census = {0};
    DIR *listing = opendir("/proc");

    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (entry->d_name[0] >= '1' && entry->d_name[0] <= '9')
            PUSH(&rest, (struct relative){(pid_t)strtol(entry->d_name, NULL, 10),
                                          parent_of(entry->d_name)});
    if (listing)
        closedir(listing);
    for (size_t searched = 0; searched <= census.descendants.count; searched++) {
        const pid_t parent = searched ? census.descendants.items[searched - 1] : getpid();
        for (size_t i = rest.count; i-- > 0;)
            if (rest.items[i].parent == parent) {
                PUSH(&census.descendants, rest.items[i].pid);
                rest.items[i] = rest.items[--rest.count];
            }
    }
    FOR_EACH (other, &rest)
        PUSH(&census.others, other->pid);
    free(rest.items);
    return census;
}

static void census_free(const struct census *census)
{
    free(census->descendants.items);
    free(census->others.items);
}

static void signal_descendants(int signal_number)
{
    const struct census census = take_census();

    FOR_EACH (pid, &census.descendants)
        kill(*pid, signal_number);
    census_free(&census);
}

/* Returns whether to look again soon. */
static bool look_at_new_files(struct supervisor *supervisor)
{
    if (!shm_in_doubt(&supervisor->shm))
        return false;

    const struct census census = take_census();
    shm_find_makers(&supervisor->shm, &census.descendants, &census.others);
    census_free(&census);
    return shm_in_doubt(&supervisor->shm);
}

/* To learn who made a new file in /dev/shm, we must search /proc while that process lives, so at
 * once. But MPICH makes a file for each allocated window, and thousands of searches would take a
 * core from the ranks. So the supervisor limits the CPU time that it spends. */
static bool has_time_to_look(const struct supervisor *supervisor)
{
    const double for_start_up = 0.2;
    const double share = 0.02;

    return (double)clock() / CLOCKS_PER_SEC < for_start_up + share * (now() - supervisor->started);
}

/* Returns whether any child is left. */
static bool reap(struct supervisor *supervisor)
{
    int status = 0;
    pid_t pid;

    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        if (pid == supervisor->command) {
            supervisor->command_ended = true;
            supervisor->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
        }
    }
    return pid == 0;
}

static int open_signals(void)
{
    sigset_t wanted;

    sigemptyset(&wanted);
    sigaddset(&wanted, SIGCHLD);
    sigaddset(&wanted, SIGTERM);
    return signalfd(-1, &wanted, SFD_NONBLOCK | SFD_CLOEXEC);
}

/* Waits for a signal, or for `descriptor` unless it is -1. Returns zeros if no signal came. */
static struct signalfd_siginfo await(const struct supervisor *supervisor, int descriptor,
                                     int milliseconds)
{
    struct pollfd both[] = {{.fd = supervisor->signals, .events = POLLIN},
                            {.fd = descriptor, .events = POLLIN}};
    struct signalfd_siginfo event;

    poll(both, COUNT(both), milliseconds);
    return read(supervisor->signals, &event, sizeof event) > 0 ? event
                                                               : (struct signalfd_siginfo){0};
}

static const char *make_scratch(void)
{
    const char *const parents[] = {"/dev/shm", or_else(getenv("TMPDIR"), "/tmp")};
    char path[PATH_MAX];

    for (size_t i = 0; i < COUNT(parents); i++) {
        snprintf(path, sizeof path, "%s/rmacheck.XXXXXX", parents[i]);
        if (mkdtemp(path))
            return intern(path);
    }
    return NULL;
}

static _Noreturn void become_command(const struct process_spec *spec, const char *scratch)
{
    struct strings words = {0};
    sigset_t none;

    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (size_t i = 0; scratch && i < spec->scratch_names->count; i++)
        setenv(spec->scratch_names->items[i], scratch, 1);
    for (size_t i = 0; spec->environment && i < spec->environment->count; i++)
        putenv(strdup(spec->environment->items[i]));
    add_all(&words, spec->command);
    PUSH(&words, NULL);
    char *const *arguments = NULL;
    memcpy(&arguments, &words.items, sizeof arguments); /* execvp's prototype lacks a const */
    execvp(words.items[0], arguments);
    fprintf(stderr, "cannot run %s: %s\n", words.items[0], strerror(errno));
    _exit(COMMAND_NOT_RUN);
}

static void watch(struct supervisor *supervisor)
{
    for (int number = 0; number != SIGTERM && (reap(supervisor), !supervisor->command_ended);) {
        const bool looks = has_time_to_look(supervisor);
        const bool again = looks && look_at_new_files(supervisor);
        const struct signalfd_siginfo event =
            looks ? await(supervisor, supervisor->shm.events, again ? 1 : -1)
                  : await(supervisor, -1, 50);

        number = (int)event.ssi_signo;
    }
}

static void end_everything(struct supervisor *supervisor, bool remote)
{
    look_at_new_files(supervisor);
    if (remote && !supervisor->command_ended) {
        kill(supervisor->command, SIGTERM);
        for (const double end = now() + REMOTE_GRACE_SECONDS; reap(supervisor) && now() < end;) {
            await(supervisor, supervisor->shm.events, 50);
            look_at_new_files(supervisor);
        }
    }
    /* A process could make another file in /dev/shm between our last look and its death, so all are
     * stopped first. */
    if (reap(supervisor)) {
        signal_descendants(SIGSTOP);
        look_at_new_files(supervisor);
    }
    for (const double end = now() + KILL_SECONDS; reap(supervisor) && now() < end;) {
        signal_descendants(SIGKILL);
        await(supervisor, -1, 10);
    }
    shm_remove_ours(&supervisor->shm);
    if (supervisor->scratch)
        remove_tree(supervisor->scratch);
}

/* Closes the other descriptors, or the supervisor would keep the harness's locks and pipes open. */
static void keep_only_streams(int input, int output, int errors)
{
    dup2(output, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);
    dup2(input ? input : open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    for (int descriptor = STDERR_FILENO + 1; descriptor < 256; descriptor++)
        close(descriptor);
}

void supervisor_run(const struct process_spec *spec, pid_t harness, int output, int errors)
{
    struct supervisor supervisor = {.status = COMMAND_NOT_RUN, .started = now(), .shm.events = -1};

    setsid();
    signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != harness)
        _exit(COMMAND_NOT_RUN);
    keep_only_streams(spec->input, output, errors);
    supervisor.signals = open_signals();
    if (supervisor.signals < 0)
        _exit(COMMAND_NOT_RUN);
    /* Closing an inotify watch takes the kernel milliseconds, so commands that leave no files run
     * without one. */
    if (spec->scratch_names)
        supervisor.shm = shm_watch_start();
    /* Other hosts would not have the directory. */
    supervisor.scratch = spec->scratch_names && !spec->remote ? make_scratch() : NULL;
    supervisor.command = fork();
    if (supervisor.command == 0)
        become_command(spec, supervisor.scratch);
    supervisor.command_ended = supervisor.command < 0;
    watch(&supervisor);
    end_everything(&supervisor, spec->remote);
    _exit(supervisor.status);
}
