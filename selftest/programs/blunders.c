/* Makes the mistake that its argument names, for Valgrind to tell of. It uses no MPI. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>
#include <valgrind/memcheck.h>

/* NOLINTBEGIN(clang-analyzer-*): the mistakes are the point. */
static char *volatile block;
static volatile int counter;

static void overrun(void)
{
    block = malloc(8);
    block[8] = 1;
    free(block);
}

static void pool(void)
{
    static char memory[64];

    VALGRIND_CREATE_MEMPOOL(memory, 0, 0);
    VALGRIND_MEMPOOL_FREE(memory, memory + 8);
}

static void alignment(void)
{
    static volatile size_t odd = 24;

    block = aligned_alloc(odd, 100);
    free(block);
}

static void descriptor(void)
{
    const int opened = open("/dev/null", O_RDONLY);

    close(opened);
    close(opened);
}

static void *count(void *unused)
{
    counter++;
    return unused;
}

static void race(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, count, NULL);
    counter++;
    pthread_join(thread, NULL);
}

static void die(void)
{
    raise(SIGABRT);
}

/* Valgrind's own records of the heap lie next to each block. */
static void trample(void)
{
    block = malloc(32);
    for (int i = 0; i < 400; i++)
        block[i] = 0x55;
    for (int i = 0; i < 100; i++)
        block = malloc(32);
}

static void gather(void)
{
    block = malloc(16);
    counter = (int)writev(open("/dev/null", O_WRONLY), &(struct iovec){block, 16}, 1);
    free(block);
}

static void tree(void)
{
    char **root = calloc(1, 112);

    *root = malloc(940);
    block = (char *)root;
    block = NULL;
}

/* Valgrind knows no AVX-512. The request keeps a real processor, which may lack it too, away. */
static void wide(void)
{
#ifdef __x86_64__
    if (RUNNING_ON_VALGRIND)
        __asm__ volatile(".byte 0x62, 0xf1, 0x7d, 0x48, 0xef, 0xc0"); /* vpxord */
#endif
}
/* NOLINTEND(clang-analyzer-*) */

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*make)(void);
    } blunders[] = {
        {"overrun", overrun}, {"pool", pool}, {"alignment", alignment}, {"descriptor", descriptor},
        {"race", race},       {"die", die},   {"trample", trample},     {"gather", gather},
        {"tree", tree},       {"wide", wide}};

    for (size_t i = 0; i < sizeof blunders / sizeof *blunders; i++)
        if (argc > 1 && strcmp(argv[1], blunders[i].name) == 0)
            blunders[i].make();
    return 0;
}
