#include "config.h"

#include "support/runtime/watchdog.h"

#include "support/runtime/core_wait.h"
#include "support/runtime/record.h"
#include "support/runtime/usage.h"
#include "support/runtime/valgrind.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifdef HAVE_BACKTRACE
#include <execinfo.h>
#else
#define backtrace(frames, most) ((void)(frames), 0)
#define backtrace_symbols_fd(frames, count, descriptor) ((void)0)
#endif

/* The harness decides what a hang is, since it sees all ranks; a rank only says, once a second,
 * where it waits and how much of that second it had no core. Alone, a rank gives up after a time
 * that no healthy wait comes near. */
enum {
    REPORT_STALL_SECONDS = 1,
    GIVE_UP_SECONDS = 120,
    AWAIT_KILL_SECONDS = 60,
    HEARTBEATS_A_SECOND = 10,
    MAX_FRAMES = 48
};

static _Atomic(const char *) current_id = "";
/* The last that any thread entered or left speaks for threads that are in none, the library's too.
 */
static _Atomic(const char *) current_call;
static _Thread_local const char *volatile own_call;
static _Atomic time_t last_heartbeat;
static atomic_bool only_waiting;
static atomic_bool stalled;

static const struct {
    int number;
    const char *name;
} fatal_signals[] = {
    {SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"},   {SIGILL, "SIGILL"},
    {SIGFPE, "SIGFPE"},   {SIGABRT, "SIGABRT"}, {SIGTRAP, "SIGTRAP"},
};

void rc_watchdog_case(const char *id)
{
    current_id = id;
    rc_progress();
}

const char *rc_case_id(void)
{
    return current_id;
}

void rc_watchdog_call(const char *call)
{
    if (call)
        rc_usage_count(call);
    own_call = call;
    atomic_store_explicit(&current_call, call, memory_order_relaxed);
}

void rc_set_waiting(bool waiting)
{
    only_waiting = waiting;
}

void rc_progress(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    const time_t now =
        HEARTBEATS_A_SECOND * time.tv_sec + time.tv_nsec / (1000000000 / HEARTBEATS_A_SECOND);
    if (only_waiting || last_heartbeat == now || atomic_exchange(&last_heartbeat, now) == now)
        return;
    rc_record("alive");
    stalled = false;
    (void)rc_percent_without_core();
    /* Valgrind makes healthy calls slow enough to be interrupted by the short alarm. */
    const unsigned stall = RUNNING_ON_VALGRIND ? 20 * REPORT_STALL_SECONDS : REPORT_STALL_SECONDS;
    alarm(rc_under_harness() ? stall : GIVE_UP_SECONDS);
}

bool rc_is_stalled(void)
{
    return stalled;
}

void rc_expect_slow_calls(void)
{
    rc_record("slow");
}

/* Async-signal-safe. */
static void announce(const char *event, const char *detail)
{
    const char *known = own_call ? own_call : current_call;
    const char *call = known ? known : "";
    const bool tap = !rc_under_harness();
    char line[RC_MAX_MESSAGE];
    char *end = line;

    if (tap)
        end = stpcpy(stpcpy(stpcpy(end, "Bail out! "), current_id), ": ");
    end = stpcpy(stpcpy(end, event), tap ? " " : "\t");
    end = stpcpy(stpcpy(end, detail), !tap ? "\t" : *call ? " in " : "");
    end = mempcpy(end, call, strcspn(call, "("));
    *end++ = '\n';
    if (write(rc_record_descriptor(), line, (size_t)(end - line)) < 0)
        _exit(EXIT_FAILURE);
    rc_record_flush();
}

void rc_abandon(void)
{
    /* The harness ends the job faster than a launcher does, and removes its shared memory. */
    if (rc_under_harness()) {
        alarm(0);
        announce("abandon", "");
        sleep(AWAIT_KILL_SECONDS);
    }
    _exit(EXIT_FAILURE);
}

static void on_fatal_signal(int number)
{
    void *frames[MAX_FRAMES];

    for (size_t i = 0; i < sizeof fatal_signals / sizeof *fatal_signals; i++)
        if (fatal_signals[i].number == number)
            announce("crash", fatal_signals[i].name);
    /* Left out: this handler and the kernel's signal frame. */
    const int count = backtrace(frames, MAX_FRAMES);
    if (count > 2)
        backtrace_symbols_fd(frames + 2, count - 2,
                             rc_under_harness() ? rc_record_descriptor() : STDERR_FILENO);
    rc_abandon();
}

static void on_alarm(int number)
{
    const int saved_errno = errno;
    const int percent = rc_percent_without_core();

    (void)number;
    if (!rc_under_harness()) {
        announce("stalled", "without progress");
        _exit(EXIT_FAILURE);
    }
    announce("stalled",
             (const char[]){(char)('0' + percent / 10), (char)('0' + percent % 10), '\0'});
    stalled = true;
    alarm(REPORT_STALL_SECONDS);
    errno = saved_errno;
}

static void on_exit_inside_call(void)
{
    if (own_call || current_call)
        announce("crash", "exit");
}

void rc_watchdog_install(void)
{
    static char handler_stack[1 << 16];
    static bool installed;
    struct sigaction action = {.sa_handler = on_fatal_signal, .sa_flags = SA_ONSTACK};

    if (!installed) {
        installed = true;
        sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
        atexit(on_exit_inside_call);
        /* The first backtrace loads the unwinder, which is unsafe inside a crashed malloc. Under
         * Valgrind, loading it would add blocks of ours to the library's leaks. */
        void *frame;
        if (!RUNNING_ON_VALGRIND)
            (void)backtrace(&frame, 1);
    }
    for (size_t i = 0; i < sizeof fatal_signals / sizeof *fatal_signals; i++)
        sigaction(fatal_signals[i].number, &action, NULL);
    action = (struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_RESTART};
    sigaction(SIGALRM, &action, NULL);
}
