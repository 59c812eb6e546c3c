#include "harness/base/process.h"

#include "harness/base/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t interrupt;

static void note_interrupt(int number)
{
    interrupt = number;
}

void catch_interrupts(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESTART};

    for (size_t i = 0; i < COUNT(signals); i++) {
        struct sigaction old;
        sigaction(signals[i], NULL, &old);
        /* Under nohup, a closed terminal must not end the run. */
        if (signals[i] != SIGHUP || old.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
    signal(SIGPIPE, SIG_IGN);
}

bool interrupted(void)
{
    return interrupt != 0;
}

struct process process_start(const struct process_spec *spec)
{
    const pid_t harness = getpid();
    sigset_t all;
    sigset_t old;
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        die(STATUS_UNTRUSTED, "cannot make a pipe: %s", strerror(errno));
    fflush(NULL);
    /* Blocked from before the fork, so that the keeper misses no request to stop. */
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &old);
    const pid_t keeper = fork();
    if (keeper == 0)
        keeper_run(spec, harness, ends[1]);
    sigprocmask(SIG_SETMASK, &old, NULL);
    if (keeper < 0)
        die(STATUS_UNTRUSTED, "cannot start a process: %s", strerror(errno));
    close(ends[1]);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    return (struct process){.keeper = keeper, .output = ends[0]};
}

/* The keeper holds the pipe open until it has cleaned up, so the end of the output is the end. */
size_t process_read(struct process *process, char *buffer, size_t size, double seconds)
{
    struct pollfd waiting = {.fd = process->output, .events = POLLIN};
    int status = 0;

    poll(&waiting, 1, (int)(seconds * 1000));
    const ssize_t count = read(process->output, buffer, size);
    if (count > 0)
        return (size_t)count;
    if (waitpid(process->keeper, &status, count == 0 ? 0 : WNOHANG) == process->keeper) {
        process->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
        process->ended = true;
        const ssize_t rest = read(process->output, buffer, size);
        close(process->output);
        return rest > 0 ? (size_t)rest : 0;
    }
    return 0;
}

void process_stop(const struct process *process)
{
    if (!process->ended)
        kill(process->keeper, SIGTERM);
}

bool process_capture(const struct strings *command, const struct strings *environment,
                     const char **output)
{
    enum { MAX_SECONDS = 60, MAX_BYTES = 256 << 20 };
    struct process process =
        process_start(&(struct process_spec){.command = command, .environment = environment});
    const double deadline = now() + MAX_SECONDS;
    struct text text = {0};
    char block[1 << 16];

    while (!process.ended) {
        text_add_bytes(&text, block, process_read(&process, block, sizeof block, 0.1));
        if (now() > deadline || text.count > MAX_BYTES || interrupted())
            process_stop(&process);
    }
    *output = text_finish(&text);
    return process.status == 0;
}
