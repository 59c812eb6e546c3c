/* Reads RMACHECK_FAULT at load time. It calls no MPI function: any process may load the layer. */
#include "fault.h"
#include "touched.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const struct fault *chosen_fault;
bool surveying;

static const struct fault *const tables[] = {
    put_faults,        get_faults,         accumulate_faults, fetch_faults,  atomicity_faults,
    completion_faults, epoch_faults,       window_faults,     memory_faults, combination_faults,
    sequence_faults,   history_faults,     rank_faults,       buffer_faults, shape_faults,
    float_faults,      surrounding_faults, hint_faults,       NULL,
};

const struct fault *fault_at(size_t index)
{
    for (const struct fault *const *table = tables; *table; table++)
        for (const struct fault *fault = *table; fault->name; fault++)
            if (index-- == 0)
                return fault;
    return NULL;
}

static const char *needs_of(const struct fault *fault)
{
    if (fault->needs_valgrind)
        return "valgrind";
    return fault->needs_history ? "history" : "native";
}

static _Noreturn void list_faults(void)
{
    const struct fault *fault;

    for (size_t i = 0; (fault = fault_at(i)); i++)
        printf("%s\t%s\t%s\t%s\n", fault->name, needs_of(fault), fault->description,
               fault->source ? fault->source : "-");
    _exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

static const struct fault *find_fault(const char *name)
{
    const struct fault *fault;

    for (size_t i = 0; (fault = fault_at(i)); i++)
        if (strcmp(fault->name, name) == 0)
            break;
    return fault;
}

__attribute__((constructor)) static void choose_fault(void)
{
    const char *const name = getenv("RMACHECK_FAULT");

    if (!name || !*name)
        return;
    if (strcmp(name, "list") == 0)
        list_faults();
    chosen_fault = find_fault(name);
    surveying = strcmp(name, "survey") == 0;
    if (!chosen_fault && !surveying) {
        fprintf(stderr, "RMACHECK_FAULT: unknown fault '%s'; RMACHECK_FAULT=list names them\n",
                name);
        _exit(EXIT_USAGE);
    }
    touched_start();
}
