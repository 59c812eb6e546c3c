#include "touched.h"
#include "fault.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_FAULTS = 256, MAX_LINE = 2048 };

/* The test programs export this function, and other programs lack it. A failing dlsym would
 * allocate memory that shows in leak checks, so it is a weak reference. */
extern const char *rc_case_id(void) __attribute__((weak));

/* The faults to record, and what each has done in the running case. */
static struct watched {
    const struct fault *fault;
    _Atomic uint64_t hits;
    atomic_bool has_held;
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
uint64_t running_case_hash(void)
{
    uint64_t hash = 0xcbf29ce484222325;

    for (const char *text = running_case(); *text; text++)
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

static bool is_set(const struct trigger *trigger)
{
    return trigger->call || trigger->calls;
}

/* Holding an operation is harmless until a call ignores it, if the fault names such a call. */
static bool hits(struct watched *each, const struct call *call)
{
    const struct fault *const fault = each->fault;

    if (trigger_matches(&fault->hold.when, call)) {
        each->has_held = true;
        return !is_set(&fault->when);
    }
    return (each->has_held || !is_set(&fault->hold.when)) && trigger_matches(&fault->when, call);
}

static bool is_power_of_16(uint64_t number)
{
    while (number % 16 == 0)
        number /= 16;
    return number == 1;
}

void touched_record(const struct call *call)
{
    static _Atomic uint64_t last_case;
    const uint64_t hash = running_case_hash();
    const bool is_new_case = atomic_exchange(&last_case, hash) != hash;

    for (struct watched *each = watched; each < watched + watched_count; each++) {
        if (is_new_case) {
            each->hits = 0;
            each->has_held = false;
        }
        if (hits(each, call) && is_power_of_16(++each->hits))
            append(each->fault, running_case());
    }
}
