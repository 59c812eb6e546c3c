/* Reads RMACHECK_FAULT at load time. It calls no MPI function: any process may load the layer. */
#include "fault.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_USAGE = 2 };

const struct fault *chosen_fault;

static const struct fault *const tables[] = {
    put_faults,        get_faults,   accumulate_faults, fetch_faults,  atomicity_faults,
    completion_faults, epoch_faults, window_faults,     memory_faults, NULL,
};

static _Noreturn void list_faults(void)
{
    for (const struct fault *const *table = tables; *table; table++)
        for (const struct fault *fault = *table; fault->name; fault++)
            printf("%s\t%s\t%s\t%s\n", fault->name, fault->needs_valgrind ? "valgrind" : "native",
                   fault->description, fault->source ? fault->source : "-");
    _exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

static const struct fault *find_fault(const char *name)
{
    for (const struct fault *const *table = tables; *table; table++)
        for (const struct fault *fault = *table; fault->name; fault++)
            if (strcmp(fault->name, name) == 0)
                return fault;
    return NULL;
}

__attribute__((constructor)) static void choose_fault(void)
{
    const char *const name = getenv("RMACHECK_FAULT");

    if (!name || !*name)
        return;
    if (strcmp(name, "list") == 0)
        list_faults();
    chosen_fault = find_fault(name);
    if (!chosen_fault) {
        fprintf(stderr, "RMACHECK_FAULT: unknown fault '%s'; RMACHECK_FAULT=list names them\n",
                name);
        _exit(EXIT_USAGE);
    }
}
