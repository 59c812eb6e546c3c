#include "harness/base/process.h"

#include "harness/base/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* What a short command may take and print before it is thought to have run away. */
enum { SHORT_SECONDS = 60, SHORT_BYTES = 256 << 20 };
enum { COMPLAINT_BYTES = 2000 };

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

const char without_ucx_hooks[] = "UCX_MEM_EVENTS=n";

static void make_pipe(int ends[2])
{
    if (pipe2(ends, O_CLOEXEC) != 0)
        die(STATUS_UNTRUSTED, "cannot make a pipe: %s", strerror(errno));
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
}

/* Standard error goes to the descriptor `errors`, or with the output if that is -1. */
static struct process start(const struct process_spec *spec, int errors)
{
    const pid_t harness = getpid();
    sigset_t all;
    sigset_t old;
    int ends[2];

    make_pipe(ends);
    fflush(NULL);
    /* Signals are blocked before the fork, so that the supervisor misses no request to stop. */
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &old);
    const pid_t supervisor = fork();
    if (supervisor == 0)
        supervisor_run(spec, harness, ends[1], errors < 0 ? ends[1] : errors);
    sigprocmask(SIG_SETMASK, &old, NULL);
    if (supervisor < 0)
        die(STATUS_UNTRUSTED, "cannot start a process: %s", strerror(errno));
    close(ends[1]);
    return (struct process){.supervisor = supervisor, .output = ends[0]};
}

struct process process_start(const struct process_spec *spec)
{
    return start(spec, -1);
}

/* The supervisor holds the pipe open until it has cleaned up. So once the output has ended, the
 * supervisor is about to exit, and we can wait for it. */
size_t process_read(struct process *process, char *buffer, size_t size, double seconds)
{
    struct pollfd waiting = {.fd = process->output, .events = POLLIN};
    int status = 0;

    poll(&waiting, 1, (int)(seconds * 1000));
    const ssize_t count = read(process->output, buffer, size);
    if (count > 0)
        return (size_t)count;
    if (waitpid(process->supervisor, &status, count == 0 ? 0 : WNOHANG) == process->supervisor) {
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
        kill(process->supervisor, SIGTERM);
}

/* What a short command has printed. */
struct answer {
    struct text text;
    size_t bytes; /* in all, including those no longer in `text` */
    double deadline;
};

/* Adds what it prints within `seconds`, and stops it if it has run away. */
static void collect(struct process *process, struct answer *answer, double seconds)
{
    char block[1 << 16];
    const size_t count = process_read(process, block, sizeof block, seconds);

    text_add_bytes(&answer->text, block, count);
    answer->bytes += count;
    if (now() > answer->deadline || answer->bytes > SHORT_BYTES || interrupted())
        process_stop(process);
}

bool process_capture(const struct strings *command, const struct strings *environment,
                     const char **output)
{
    struct process process =
        process_start(&(struct process_spec){.command = command, .environment = environment});
    struct answer answer = {.deadline = now() + SHORT_SECONDS};

    while (!process.ended)
        collect(&process, &answer, 0.1);
    *output = text_finish(&answer.text);
    return process.status == 0;
}

/* A full pipe would block the command, so this goes on reading even after it has all of the
 * standard error that it keeps. */
static void collect_complaint(int errors, struct text *complaint)
{
    char block[1 << 16];
    const ssize_t count = read(errors, block, sizeof block);
    const size_t room = COMPLAINT_BYTES - complaint->count;

    if (count > 0)
        text_add_bytes(complaint, block, (size_t)count < room ? (size_t)count : room);
}

static void hand_on(struct text *text, size_t count, line_taker *take, void *context)
{
    const char first_kept = text->items[count];

    text->items[count] = '\0';
    take(text->items, context);
    text->items[count] = first_kept;
    text->count -= count;
    memmove(text->items, text->items + count, text->count + 1);
}

bool process_lines(const struct strings *command, line_taker *take, void *context,
                   const char **complaint)
{
    enum { BYTES_AT_A_TIME = 1 << 16 };
    struct answer answer = {.deadline = now() + SHORT_SECONDS};
    struct text *lines = &answer.text;
    struct text text = {0};
    int errors[2];

    make_pipe(errors);
    const struct strings environment = {(const char *[]){without_ucx_hooks}, 1, 1};
    struct process process =
        start(&(struct process_spec){command, .environment = &environment}, errors[1]);
    close(errors[1]);
    while (!process.ended) {
        struct pollfd both[] = {{.fd = process.output, .events = POLLIN},
                                {.fd = errors[0], .events = POLLIN}};
        poll(both, COUNT(both), 100);
        collect(&process, &answer, 0);
        collect_complaint(errors[0], &text);
        const char *end = lines->count < BYTES_AT_A_TIME ? NULL : strrchr(lines->items, '\n');
        if (end)
            hand_on(lines, (size_t)(end + 1 - lines->items), take, context);
    }
    if (lines->count > 0)
        take(lines->items, context);
    text_clear(lines);
    close(errors[0]);
    *complaint = text_finish(&text);
    return process.status == 0;
}

static void add_lines(char *lines, void *answer)
{
    text_add_bytes(answer, lines, strlen(lines));
}

bool process_answer(const struct strings *command, struct text *answer, const char **complaint)
{
    return process_lines(command, add_lines, answer, complaint);
}
