/* What "rmacheck exec" has to tell the author of a program about one bug on one stack. */
#ifndef HARNESS_WARNING_H
#define HARNESS_WARNING_H

#include "common/outcome.h"
#include "harness/base/text.h"

/* Wrong data, crashes, hangs and errors are warnings. Anything less is a note, and fails no run. */
enum severity { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_COUNT };
extern const char *const severity_names[SEVERITY_COUNT];

/* What the replay of the program's calls says of a bug. From harmless to worst. */
enum evidence {
    EVIDENCE_CLEARED,    /* the calls that meet its trigger passed */
    EVIDENCE_NOT_TESTED, /* some of those calls were not replayed */
    EVIDENCE_NOT_SHOWN,  /* they passed, but the bug shows only in some runs */
    EVIDENCE_CONFIRMED,  /* they failed */
    EVIDENCE_COUNT
};
extern const char *const evidence_names[EVIDENCE_COUNT];

struct warning {
    const char *name; /* of the bug, if it is on record; --silence takes any of these names */
    const char *transport;
    const char *symptom; /* "wrong data, silently" */
    const char *sites;   /* "MPI_Put at solver.c:42", one a line */
    const char *message; /* how the replay failed, or what else there is to say */
    const char *program; /* of the replay that failed, as text */
    const char *again;   /* a command that runs that replay */
    const char *reason;  /* these three are from the bug's entry */
    const char *avoid;
    const char *link;
    enum severity severity;
    enum evidence evidence;
    enum outcome outcome; /* of the replay that failed, or else the bug's likeliest */
    bool on_record;
    bool presumed;
    bool silenced;
};

struct warnings {
    VECTOR_OF(struct warning);
};

/* Whether it is a warning that is neither cleared nor silenced. With --strict it fails the run. */
bool warning_stands(const struct warning *warning);

/* The names of the warnings that stand over that transport. */
struct strings standing_warnings(const struct warnings *warnings, const char *transport);

/* "confirmed by a replay: target element 0 of 1 should be 3, found 0" */
const char *warning_evidence(const struct warning *warning);

/* A replay is stored as an observation with an id of this kind. It is no case, and has no result.
 */
#define REPLAY_PREFIX "replay/"

#endif
