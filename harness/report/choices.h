/* The ways to launch a job that "rmacheck advise" has tried, and what speaks against each. */
#ifndef HARNESS_CHOICES_H
#define HARNESS_CHOICES_H

#include "harness/judge/rules.h"

/* A bug that can give wrong data, a crash, a hang or an error. */
struct hazard {
    const char *name; /* NULL for a failure that is not on record */
    const char *reason;
    const char *avoid;
    const char *cure;
    const char *sites; /* in a program, one a line */
    enum outcome outcome;
    enum evidence evidence;
};

/* A transport, perhaps with the settings of some cures. */
struct choice {
    const char *transport; /* as --transport takes it */
    struct strings cures;
    struct settings cure_settings;
    struct settings settings; /* all that it adds to a plain launch */
    struct run run;           /* judged, with one stack */
    struct rules rules;

    /* From assessing. */
    const char *problem;          /* why its run says nothing; or NULL */
    const struct result *failure; /* of the program; or else the first new one of the suite */
    struct {
        VECTOR_OF(struct hazard);
    } hazards;
    uint64_t passed;
    size_t order; /* in which it was tried */
};

struct choices {
    VECTOR_OF(struct choice);
};

/* "sm+no-atomics" */
const char *choice_name(const struct choice *choice);
const struct stack *choice_stack(const struct choice *choice);
bool choice_is_default(const struct choice *choice);

/* Reads the run of "exec" or of "run". */
void choice_assess(struct choice *choice);

/* The cures that it lacks, and that may remove one of its hazards or the program's failure. */
struct strings cures_worth_trying(const struct choice *choice);

size_t count_hazards(const struct choice *choice, enum outcome outcome);

/* Best first. */
void choices_rank(struct choices *choices);

/* Of ranked choices; NULL if none can be recommended. */
const struct choice *recommended_choice(const struct choices *choices);

#endif
