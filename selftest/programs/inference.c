/* Like an inference library, whose one-time set-up keeps twelve small blocks. */
#include <pthread.h>
#include <stdlib.h>

enum { EACH = 4 };

int inference_run(const float *input);
void cpuinfo_initialize(void);
void *kept[3][EACH];

static void keep(size_t row)
{
    for (size_t i = 0; i < EACH; i++)
        kept[row][i] = malloc(8 * (row + i + 1));
}

__attribute__((constructor)) static void register_operators(void)
{
    keep(0);
}

static void make_tables(void)
{
    keep(1);
}

void cpuinfo_initialize(void)
{
    keep(2);
}

int inference_run(const float *input)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, make_tables);
    cpuinfo_initialize();
    return !input;
}
