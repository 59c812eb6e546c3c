/* The accidents that can be injected. Volatile objects keep an optimiser from removing them. */
#include "accidents.h"
#include "fault.h"
#include "scratch.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Not a multiple of malloc's alignment, so a short overrun lands in padding and harms nothing. */
enum { OVERRUN_BLOCK_BYTES = 100 };

/* Open MPI's; it returns a new block. */
extern char *opal_argv_join(char **words, int separator) __attribute__((weak));

static void *volatile last_block;

static void leak(const struct call *call, size_t bytes)
{
    (void)call;
    last_block = must_allocate(bytes);
    last_block = NULL;
}

/* Each block holds the one before it. */
static void keep(const struct call *call, size_t bytes)
{
    static void *volatile kept;
    void **const block = memset(must_allocate(sizeof *block + bytes), 1, sizeof *block + bytes);

    (void)call;
    *block = kept;
    kept = block;
}

static void leak_inside_open_mpi(const struct call *call, size_t bytes)
{
    char *const word = memset(must_allocate(bytes), 'x', bytes);

    (void)call;
    word[bytes - 1] = '\0';
    last_block = opal_argv_join((char *[]){word, NULL}, ' ');
    last_block = NULL;
    free(word);
}

static void overrun(const struct call *call, size_t bytes)
{
    (void)call;
    last_block = must_allocate(OVERRUN_BLOCK_BYTES);

    volatile char *const block = last_block;
    for (size_t i = 0; i < bytes; i++)
        block[OVERRUN_BLOCK_BYTES + i] = 'x';
}

static void overrun_and_free(const struct call *call, size_t bytes)
{
    overrun(call, bytes);
    free(last_block);
}

/* Valgrind would report a real bad access as a finding, and a test could then pass without the
 * crash being noticed. So the signal is raised directly. */
static void segv(const struct call *call, size_t amount)
{
    (void)call;
    (void)amount;
    raise(SIGSEGV);
}

static bool is_reproducer(void)
{
    return strcmp(program_invocation_short_name, "repro") == 0;
}

/* The suite's programs have guard bytes that absorb an overrun. A reproducer has none, so there the
 * C library may abort. This imitates that difference. */
static void overrun_or_abort_repro(const struct call *call, size_t bytes)
{
    if (is_reproducer())
        abort();
    overrun_and_free(call, bytes);
}

/* A crash from a damaged heap can vanish when the program is shrunk and stands alone. This imitates
 * that: it always crashes the suite's programs, but a reproducer only with more than
 * `most_elements`. */
static void segv_but_for_short_repro(const struct call *call, size_t most_elements)
{
    if ((size_t)call->origin.count > most_elements || !is_reproducer())
        raise(SIGSEGV);
}

static void abort_process(const struct call *call, size_t amount)
{
    (void)call;
    (void)amount;
    abort();
}

static void exit_process(const struct call *call, size_t status)
{
    (void)call;
    _exit((int)status);
}

/* Valgrind cannot decode AVX-512 instructions, and raises SIGILL. */
static void avx512(const struct call *call, size_t amount)
{
    (void)call;
    (void)amount;
#ifdef __x86_64__
    __asm__ volatile("vpxord %%zmm0, %%zmm0, %%zmm0" ::: "xmm0");
#endif
}

static void hang(const struct call *call, size_t amount)
{
    struct call copy = *call;

    (void)amount;
    inject_hang(&copy);
}

/* The watchdog's alarm interrupts a sleep, so it is resumed until the time is up. */
static void pause_process(const struct call *call, size_t seconds)
{
    struct timespec left = {.tv_sec = (time_t)seconds};

    (void)call;
    while (nanosleep(&left, &left) != 0)
        continue;
}

/* It uses that many seconds of a core, however long they take to get. */
static void compute(const struct call *call, size_t seconds)
{
    struct timespec used;

    (void)call;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    const struct timespec start = used;
    while (used.tv_sec - start.tv_sec - (used.tv_nsec < start.tv_nsec) < (time_t)seconds)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
}

/* It polls for that many milliseconds by the clock, as a library does that waits for a message. */
static void poll_for(const struct call *call, size_t milliseconds)
{
    int found = 0;

    (void)call;
    for (const double end = PMPI_Wtime() + (double)milliseconds / 1000; PMPI_Wtime() < end;)
        PMPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

static void warn(const struct call *call, size_t amount)
{
    (void)call;
    (void)amount;
    fputs("libwarn: this node has no fast network\n", stderr);
}

/* For a fetching operation in a passive epoch: the target is right, and the result is not. */
static void spoil_result(const struct call *call, size_t amount)
{
    (void)amount;
    forward(call);
    PMPI_Win_flush(call->rank, call->win);
    *(unsigned char *)call->result_address ^= 1;
}

/* For a fetching operation: the result is right, and the target keeps its old value. */
static void only_fetch(const struct call *call, size_t amount)
{
    struct call fetch = *call;

    (void)amount;
    fetch.op = MPI_NO_OP;
    forward(&fetch);
}

static void delay(const struct call *call, size_t milliseconds)
{
    (void)call;
    usleep((useconds_t)milliseconds * 1000);
}

const struct accident accidents[] = {
    {.name = "leak", .happen = leak},
    {.name = "leak-in-open-mpi", .happen = leak_inside_open_mpi},
    {.name = "keep", .happen = keep},
    {.name = "overrun", .happen = overrun},
    {.name = "overrun-and-free", .happen = overrun_and_free},
    {.name = "overrun-or-abort-repro", .happen = overrun_or_abort_repro},
    {.name = "segv", .happen = segv},
    {.name = "segv-but-for-short-repro", .happen = segv_but_for_short_repro},
    {.name = "abort", .happen = abort_process},
    {.name = "exit", .happen = exit_process},
    {.name = "avx512", .happen = avx512},
    {.name = "hang", .happen = hang},
    {.name = "pause", .happen = pause_process},
    {.name = "delay", .happen = delay},
    {.name = "compute", .happen = compute},
    {.name = "poll", .happen = poll_for},
    {.name = "warn", .happen = warn},
    {.name = "nothing", .drops_call = true},
    {.name = "wrong-result", .happen = spoil_result, .drops_call = true},
    {.name = "wrong-target", .happen = only_fetch, .drops_call = true},
    {0},
};
