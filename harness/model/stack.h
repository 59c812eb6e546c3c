/* A library over a transport: what is asked for, and what the probe found. */
#ifndef HARNESS_STACK_H
#define HARNESS_STACK_H

#include "harness/base/blocks.h"
#include "harness/model/case.h"

struct library {
    const char *mpi;
    const char *title;
    const char *version;
    const char *text; /* MPI_Get_library_version */
    const struct block *family;
    const char *family_version; /* the release of its family that it is built on */
    const char *built_on;       /* the same, but "0" unless its definition says so */
    const char *sanitizer;      /* that the test programs have, or NULL */
};

/* Both are lists of KEY=VALUE. */
struct settings {
    struct strings mca;
    struct strings env;
};

const char *setting_value(const struct strings *settings, const char *key);
void setting_put(struct strings *settings, const char *assignment);
void settings_put_all(struct settings *settings, const struct settings *more);

/* "btl" and "OMPI_MCA_btl", each from the other. mca_name() gives NULL for any other variable. */
const char *mca_name(const char *variable);
const char *mca_variable(const char *name);

struct transport {
    const char *name;
    const char *summary;
    struct settings settings;
    struct strings shows;     /* facts, as "key=value" or "key=one|other" */
    struct strings needs;     /* paths, with wildcards, without which it is absent */
    struct strings to_verify; /* the user's settings, or a variant's own; they may be unknown */
    struct strings variants;  /* the names of those to run with it, or "all" */
    const char *absence;      /* why it is absent, if that is clear without a probe */
    const char *may_equal;    /* the transport that is the same stack with some libraries */
    const char *condition;    /* of a variant, as in its stack */
    int ranks;                /* of a variant: the fewest that it needs */
    bool variants_alone;      /* it is probed, but only its variants are run */
    bool claims_nothing;      /* whatever carries the traffic is right */
    bool absent_if_duplicate; /* it is absent if a named transport is the same stack */
    bool untested;
    bool one_node;
    bool shared_memory;
    bool hand_typed; /* it takes the name of a named transport that proves to be the same stack */
    bool requested;
};

void transport_free(struct transport *transport);

enum path { PATH_UNPROVED, PATH_PROVED, PATH_BYPASSED, PATH_COUNT };
extern const char *const path_names[PATH_COUNT];

/* What carried the traffic of one flavour of window. */
struct carrier {
    bool probed;
    enum path path;
    const char *facts;   /* "osc=rdma btl=tcp ..." */
    const char *problem; /* if no such window could be made */
};

enum stack_state { STACK_USABLE, STACK_ABSENT, STACK_BROKEN, STACK_STATE_COUNT };
extern const char *const stack_state_names[STACK_STATE_COUNT];

/* Whose fault it is that a user's program failed. */
enum whose_failure {
    FAILURE_NONE,
    FAILURE_UNEXPLAINED,
    FAILURE_OF_PROGRAM,
    FAILURE_MAYBE_OF_LIBRARY,
    FAILURE_OF_LIBRARY,
    WHOSE_FAILURE_COUNT
};
extern const char *const whose_failure_names[WHOSE_FAILURE_COUNT];

struct stack {
    const char *transport; /* of a variant: "tcp+on-demand" */
    const char *condition; /* of a variant: conditions, one a line, of which its cases meet one */
    enum stack_state state;
    const char *problem; /* of a usable one: why its results cannot be trusted */
    const char *mpi;     /* names the directory of expected files */
    const char *title;
    const char *version;
    const char *library; /* MPI_Get_library_version */
    const char *library_path;
    const char *library_hash; /* of the contents of its files */
    const char *valgrind;     /* its version, or NULL for a run without it */
    const char *sanitizer;    /* the name of the one that the programs have, or NULL */
    const char *arch;
    const char *placement;
    const char *command; /* up to the program */
    const char *options; /* the MCA parameters and variables that were set */
    const char *ignored; /* says which of them the library did not take */
    const char
        *probe_death; /* how the probe ended, if that was after MPI_Init and before its end */
    struct carrier carriers[FLAVOUR_COUNT];
    uint64_t np;
    uint64_t nodes;
    uint64_t planned;
    bool sanitizer_checks_leaks; /* it takes Valgrind's place in the second pass */
    bool requested;              /* by name or by flags, rather than as one of all */
    bool finished;

    /* From judging. */
    const char *baseline; /* the library and date of the baseline, if it ran this transport */
    const char *presumed_not_shown; /* the names of such bugs, with blanks between them */
    const char *stale;              /* entries that matched nothing, one a line */
    const char *touched_bugs;       /* the names of those that a user's program can trigger */
    const char *advice;             /* to the author of that program */
    const char *whose_failure_reason;
    enum whose_failure whose_failure;
    bool calls_unseen; /* so it may trigger any */
    uint64_t valgrind_checked;
};

bool stack_is_usable(const struct stack *stack);

/* Whether it is absent, although the baseline ran over it. That is a new failure. */
bool stack_is_lost(const struct stack *stack);

/* "tcp" from "tcp+on-demand", and from "tcp". Its expected files hold for its variants. */
const char *base_transport(const char *name);
bool stack_is_variant(const struct stack *stack);
/* False for a case that the stack's variant has no bearing on. */
bool stack_bears_on(const struct stack *stack, const struct test_case *each);

/* How `old` differs from `new`, so that their results must not be mixed; or NULL. */
const char *stack_difference(const struct stack *old, const struct stack *new);

#endif
