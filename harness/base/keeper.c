#include "harness/base/keeper.h"

#include "harness/base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REMOTE_GRACE_SECONDS = 5, KILL_SECONDS = 10, COMMAND_NOT_RUN = 127 };

struct relative {
    pid_t pid;
    pid_t parent;
};

struct relatives {
    VECTOR_OF(struct relative);
};

struct keeper {
    pid_t command;
    int status;
    bool command_ended;
    bool paused;
    const char *scratch;
    struct strings earlier_files; /* in /dev/shm before the command started */
    struct strings mapped_files;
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
    /* After the name, which may hold anything, come the state and the parent. */
    const char *after_name = got ? strrchr(line, ')') : NULL;
    return after_name && strlen(after_name) > 4 ? (pid_t)strtol(after_name + 4, NULL, 10) : 0;
}

/* The keeper itself comes first. */
static struct relatives family(void)
{
    struct relatives everyone = {0};
    struct relatives found = {0};
    DIR *listing = opendir("/proc");

    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (entry->d_name[0] >= '1' && entry->d_name[0] <= '9')
            PUSH(&everyone, (struct relative){(pid_t)strtol(entry->d_name, NULL, 10),
                                              parent_of(entry->d_name)});
    if (listing)
        closedir(listing);
    PUSH(&found, (struct relative){getpid(), 0});
    for (size_t i = 0; i < found.count && found.count <= everyone.count; i++)
        FOR_EACH (other, &everyone)
            if (other->parent == found.items[i].pid)
                PUSH(&found, *other);
    free(everyone.items);
    return found;
}

static void note_mapped_files(struct keeper *keeper, pid_t pid)
{
    FILE *maps = fopen(format("/proc/%ld/maps", (long)pid), "re");
    char line[PATH_MAX + 128];

    while (maps && fgets(line, sizeof line, maps)) {
        const char *path = strstr(line, " /dev/shm/");
        if (path && !strstr(path, " (deleted)"))
            add_once(&keeper->mapped_files, intern_part(path + 1, strcspn(path + 1, "\n")));
    }
    if (maps)
        fclose(maps);
}

/* A signal of 0 only notes what the descendants have mapped. */
static void visit_descendants(struct keeper *keeper, int signal_number)
{
    const struct relatives relatives = family();

    for (size_t i = 1; i < relatives.count; i++)
        note_mapped_files(keeper, relatives.items[i].pid);
    for (size_t i = 1; signal_number && i < relatives.count; i++)
        kill(relatives.items[i].pid, signal_number);
    free(relatives.items);
}

/* Returns whether any child is left. */
static bool reap(struct keeper *keeper)
{
    int status = 0;
    pid_t pid;

    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        if (pid == keeper->command) {
            keeper->command_ended = true;
            keeper->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
        }
    }
    return pid == 0;
}

/* Returns the signal that came, or -1. `detail` may be NULL. */
static int await_signal(long milliseconds, siginfo_t *detail)
{
    sigset_t wanted;

    sigemptyset(&wanted);
    sigaddset(&wanted, SIGCHLD);
    sigaddset(&wanted, SIGTERM);
    sigaddset(&wanted, KEEPER_RELAY);
    return sigtimedwait(&wanted, detail, &(struct timespec){0, milliseconds * 1000000});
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

static void relay(struct keeper *keeper, int signal_number)
{
    visit_descendants(keeper, signal_number);
    /* Again for a child that was forked between the listing and the signal. */
    if (signal_number == SIGSTOP)
        visit_descendants(keeper, signal_number);
    keeper->paused = signal_number == SIGSTOP;
}

static void watch(struct keeper *keeper)
{
    for (int event = 0; event != SIGTERM && (reap(keeper), !keeper->command_ended);) {
        siginfo_t detail;
        event = await_signal(500, &detail);
        if (event == KEEPER_RELAY)
            relay(keeper, detail.si_value.sival_int);
        /* Ranks that a launcher kills are gone before they could be asked. */
        if (event < 0)
            visit_descendants(keeper, 0);
    }
}

static void end_everything(struct keeper *keeper, bool remote)
{
    if (remote && !keeper->command_ended) {
        visit_descendants(keeper, keeper->paused ? SIGCONT : 0);
        kill(keeper->command, SIGTERM);
        for (const double end = now() + REMOTE_GRACE_SECONDS; reap(keeper) && now() < end;)
            await_signal(50, NULL);
    }
    for (const double end = now() + KILL_SECONDS; reap(keeper) && now() < end;) {
        visit_descendants(keeper, SIGKILL);
        await_signal(10, NULL);
    }
    FOR_EACH (path, &keeper->mapped_files)
        if (!contains(&keeper->earlier_files, *path) && equal(directory_of(*path), "/dev/shm"))
            unlink(*path);
    if (keeper->scratch)
        remove_tree(keeper->scratch);
}

/* Locks and pipes of the harness must not live on in the keeper. */
static void keep_only_output(int output, int errors)
{
    dup2(output, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    for (int descriptor = STDERR_FILENO + 1; descriptor < 256; descriptor++)
        close(descriptor);
}

void keeper_run(const struct process_spec *spec, pid_t harness, int output, int errors)
{
    struct keeper keeper = {.status = COMMAND_NOT_RUN};

    setsid();
    signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != harness)
        _exit(COMMAND_NOT_RUN);
    keep_only_output(output, errors);
    keeper.earlier_files = list_directory("/dev/shm", "");
    /* Other hosts would not have the directory. */
    keeper.scratch = spec->scratch_names && !spec->remote ? make_scratch() : NULL;
    keeper.command = fork();
    if (keeper.command == 0)
        become_command(spec, keeper.scratch);
    keeper.command_ended = keeper.command < 0;
    watch(&keeper);
    end_everything(&keeper, spec->remote);
    _exit(keeper.status);
}
