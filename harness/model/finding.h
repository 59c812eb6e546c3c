/* Valgrind's loss records or errors that mean the same, in one case of one launch. */
#ifndef HARNESS_FINDING_H
#define HARNESS_FINDING_H

#include "harness/base/text.h"
#include "harness/model/verdict.h"

enum phase {
    PHASE_UNKNOWN,
    PHASE_LOAD,
    PHASE_INIT,
    PHASE_FINALIZE,
    PHASE_CASE,
    PHASE_RUN,
    PHASE_THREAD,
    PHASE_COUNT
};
extern const char *const phase_names[PHASE_COUNT];

enum growth_class { GROWTH_UNKNOWN, GROWTH_ONE_TIME, GROWTH_GROWS, GROWTH_COUNT };
extern const char *const growth_class_names[GROWTH_COUNT];

/* What a case did, on the rank that did most. All are 0 where that is not known. */
struct usage {
    uint64_t calls; /* that move data */
    uint64_t windows;
    uint64_t attachments;
};

struct finding {
    const char *kind; /* of leak, or any of Valgrind's kinds of error */
    const char *owner;
    const char *part; /* of the owner, such as a libfabric provider */
    enum phase phase;
    enum growth_class growth_class;
    const char *frames; /* the nearest named functions, innermost first */
    const char *call;   /* the outermost MPI call */
    const char *id;
    const char *transport;
    const char *log; /* of its launch */
    const char *message;
    const char *backtrace;
    const char *suppression; /* the body of one, for Valgrind */
    const char *again;
    uint64_t bytes; /* on the rank that has most */
    uint64_t blocks;
    uint64_t ranks;
    uint64_t cycles; /* over which a growing leak was measured */
    struct usage usage;
    bool at_startup;    /* from a case that only starts and ends MPI */
    bool stripped;      /* the function that asked for the memory, or touched it, has no name */
    bool unnamed_place; /* nor has the first one that is not a helper, such as opal_asprintf */
    bool in_driver;     /* a driver or plug-in that depends on the machine is in its stack */

    /* From judging. */
    enum verdict verdict;
    const char *place; /* of a one-time block: the function that asked for it, past helpers */
    struct explanation why;
};

struct findings {
    VECTOR_OF(struct finding);
};

/* The kind of a finding for handles that a debug build of MPICH lists. It is a kind of loss. */
extern const char unfreed_handle_kind[];

/* Whether the file is one in which a sanitizer reports on a process of a launch. */
bool is_sanitizer_log(const char *path);

bool is_leak_kind(const char *kind);
bool is_lost_kind(const char *kind);

/* A library fills a pool in whichever case happens to need it first, so such one-time blocks say
 * nothing about their case. */
bool fills_a_pool(const struct finding *finding);

/* Whether it is of a few objects that a user's program has not freed, of which a note tells. */
bool is_unfreed_note(const struct finding *finding);

/* Sizes that hold a process id or a host name differ a little from run to run. This is the most
 * that still counts as the same size. */
uint64_t bytes_with_margin(uint64_t bytes);

/* Equal for findings that mean the same, whatever their case and size. */
const char *finding_signature(const struct finding *finding);

/* Equal for blocks from one call site. It leaves out the kind of leak, which depends on what still
 * points to a block. */
const char *finding_site(const struct finding *finding);

/* For qsort: memory errors and real losses first, one-time blocks last. */
int compare_findings(const void *a, const void *b);

/* "24 bytes in 1 block still reachable", "Invalid read of size 1, 0 bytes after a block..." */
const char *finding_headline(const struct finding *finding);

/* "libfabric (usnic provider)" */
const char *finding_owner(const struct finding *finding);

#endif
