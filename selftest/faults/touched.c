#include "touched.h"
#include "fault.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_FAULTS = 256, MAX_LINE = 2048 };

/* The test programs export it. A weak reference, because a dlsym that fails allocates. */
extern const char *rc_case_id(void) __attribute__((weak));

/* The faults to record, each with the hash of the case that it was last recorded for. */
static struct watched {
    const struct fault *fault;
    _Atomic uint64_t last_case;
} watched[MAX_FAULTS];
static size_t watched_count;
static const char *path;

const char *running_case(void)
{
    return rc_case_id ? rc_case_id() : "";
}

void touched_start(void)
{
    const struct fault *fault;

    path = getenv("RMACHECK_TOUCHED");
    for (size_t i = 0; path && (fault = fault_at(i)); i++) {
        if (i == MAX_FAULTS)
            abort();
        if (surveying || fault == chosen_fault)
            watched[watched_count++].fault = fault;
    }
}

/* FNV-1a. */
static uint64_t hash_of(const char *text)
{
    uint64_t hash = 0xcbf29ce484222325;

    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
    return hash;
}

/* One write, so that the lines of different ranks do not mix. */
static void append(const struct fault *fault, const char *id)
{
    char line[MAX_LINE];
    const int length = snprintf(line, sizeof line, "%s\t%s\n", fault->name, id);
    const int descriptor = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);

    if (descriptor < 0 || length >= MAX_LINE || write(descriptor, line, (size_t)length) != length) {
        perror(path);
        _exit(EXIT_USAGE);
    }
    close(descriptor);
}

/* A fault that holds operations does nothing to a call unless it holds one. */
static bool hits(const struct fault *fault, const struct call *call)
{
    return trigger_matches(fault->hold.when.call ? &fault->hold.when : &fault->when, call);
}

void touched_record(const struct call *call)
{
    for (struct watched *each = watched; each < watched + watched_count; each++) {
        if (!hits(each->fault, call))
            continue;

        const char *const id = running_case();
        const uint64_t hash = hash_of(id);
        if (atomic_exchange(&each->last_case, hash) != hash)
            append(each->fault, id);
    }
}
