/* A run: what was tested, and what came of it. Every report is made from this. */
#ifndef HARNESS_RUN_H
#define HARNESS_RUN_H

#include "harness/base/text.h"

enum { RUN_FORMAT = 1 };

/* Both from harmless to worst. */
enum outcome {
    OUTCOME_PASS,
    OUTCOME_SKIP,
    OUTCOME_NOT_RUN,
    OUTCOME_LEAK,
    OUTCOME_MEMORY,
    OUTCOME_ERROR,
    OUTCOME_WRONG,
    OUTCOME_HANG,
    OUTCOME_CRASH,
    OUTCOME_COUNT
};
enum verdict {
    VERDICT_OK,
    VERDICT_FIXED,
    VERDICT_KNOWN,
    VERDICT_FLAKY,
    VERDICT_ADVISORY,
    VERDICT_NEW,
    VERDICT_COUNT
};
extern const char *const outcome_names[OUTCOME_COUNT];
extern const char *const verdict_names[VERDICT_COUNT];

/* What an expected file says about a result or finding. */
struct explanation {
    const char *reason;
    const char *link;
    const char *entry; /* file:line */
    const char *note;  /* why an entry that comes close does not cover it */
};

struct detail {
    const char *check; /* which assertion failed */
    const char *call;  /* the MPI call that failed, crashed or hung */
    const char *signal;
    const char *message;
    const char *backtrace;
    const char *again;   /* a command that reruns it */
    const char *log;     /* relative to the run directory */
    const char *program; /* of a fuzz finding, as text */
    uint64_t bytes;      /* of growth in a cycle */
    struct explanation why;
};

struct result {
    const char *id;
    const char *transport;
    const char *flavour;
    struct detail *detail; /* NULL for a plain pass */
    enum outcome outcome;
    enum verdict verdict;
    bool from_valgrind;    /* the pass that gave the outcome */
    bool valgrind_checked; /* the case has been through the Valgrind pass */
    bool advisory;
    bool at_startup; /* the case starts and ends MPI itself */
};

/* Valgrind's loss records or errors that mean the same, merged across ranks. */
struct finding {
    const char *kind;
    const char *owner;
    const char *part;   /* of the owner, such as a libfabric provider */
    const char *phase;  /* load, init, finalize, case, run, thread or unknown */
    const char *nature; /* one-time, grows or unknown */
    const char *frames; /* the nearest named functions, innermost first */
    const char *call;   /* the outermost MPI call */
    const char *id;
    const char *transport;
    const char *message;
    const char *backtrace;
    const char *suppression; /* the body of one, for Valgrind */
    const char *again;
    uint64_t bytes; /* on the rank that has most */
    uint64_t blocks;
    uint64_t ranks;
    uint64_t cycles; /* over which a growing leak was measured */
    bool at_startup; /* from a case that only starts and ends MPI */
    enum verdict verdict;
    struct explanation why;
};

struct findings {
    VECTOR_OF(struct finding);
};

enum { FLAVOUR_COUNT = 4 };
extern const char *const flavour_names[FLAVOUR_COUNT];

struct carrier {
    const char *path;    /* proved, bypassed or unproved */
    const char *facts;   /* "osc=rdma btl=tcp ..." */
    const char *problem; /* if no such window could be made */
};

/* A library over a transport, as the probe found it. */
struct stack {
    const char *transport;
    const char *state; /* usable, absent or broken */
    const char *problem;
    const char *mpi; /* names the directory of expected files */
    const char *title;
    const char *version;
    const char *library; /* MPI_Get_library_version */
    const char *library_path;
    const char *valgrind;
    const char *arch;
    const char *placement;
    const char *command; /* up to the program */
    const char *options; /* the MCA parameters and variables that were set */
    const char *stale;   /* entries that matched nothing, one a line */
    struct carrier carriers[FLAVOUR_COUNT];
    uint64_t np;
    uint64_t nodes;
    uint64_t planned;
    bool requested; /* by name or by flags, rather than as one of all */
    bool finished;
};

struct run {
    const char *directory;
    const char *suite;
    const char *host;
    const char *started;
    const char *command;
    const char *environment; /* the variables that concern MPI, one a line */
    const char *level;
    const char *plan; /* a hash of the case ids, over all shards */
    const char *seed;
    uint64_t shard; /* from 1; 0 once merged */
    uint64_t shards;
    uint64_t seconds;
    bool strict;
    bool complete;
    struct {
        VECTOR_OF(struct stack);
    } stacks;
    struct {
        VECTOR_OF(struct result);
    } results;
    struct findings findings;
    struct table places; /* of results by transport and id, plus one */
};

bool is_failure(enum outcome outcome);
bool is_leak_kind(const char *kind);
bool is_lost_kind(const char *kind);
/* Such a result has no verdict of its own, but the worst of its findings'. */
bool rests_on_findings(const struct result *result);
/* Never NULL. */
const struct detail *detail_of(const struct result *result);
struct detail *detail_for(struct result *result);
/* The index of a name, or -1. */
int name_index(const char *const *names, size_t count, const char *name);

struct stack *run_stack(const struct run *run, const char *transport);
struct result *run_result(const struct run *run, const char *transport, const char *id);
/* Keeps one result for each case and transport: the worse of its passes. */
void run_add_result(struct run *run, const struct result *result);

const struct carrier *stack_carrier(const struct stack *stack, const char *flavour);
const char *result_path(const struct stack *stack, const struct result *result);
bool stack_is_usable(const struct stack *stack);

enum status run_status(const struct run *run);

#endif
