/* Turns the addresses in a launch's trace files into lines of the program's source, with addr2line.
 */
#ifndef HARNESS_CALL_SITES_H
#define HARNESS_CALL_SITES_H

#include "harness/exec/trace_files.h"
#include "harness/memory/record.h"

struct symbols {
    struct table by_address;
    struct {
        VECTOR_OF(struct frame);
    } frames;
};

/* Where a call to MPI came from. */
struct call_site {
    const char *name;  /* "solver.c:42", or "solver.c:42 through libarmci"; NULL if MPI made it */
    const char *owner; /* of the code that made the call */
    const char *backtrace;
};

struct symbols symbols_find(const struct trace_files *files);
void symbols_free(struct symbols *symbols);

/* `addresses` are return addresses, up to `count` or a 0. */
struct call_site call_site_of(const struct symbols *symbols, const struct trace_file *file,
                              const uint64_t *addresses, size_t count);

#endif
