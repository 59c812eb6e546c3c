/* A case, as its program describes it. */
#ifndef HARNESS_CASE_H
#define HARNESS_CASE_H

#include "harness/base/text.h"

enum flavour { FLAVOUR_CREATE, FLAVOUR_ALLOCATE, FLAVOUR_DYNAMIC, FLAVOUR_SHARED, FLAVOUR_COUNT };
extern const char *const flavour_names[FLAVOUR_COUNT];

struct test_case {
    const char *id;
    const char *traits; /* NULL if they are not known, as for a user's program */
    enum flavour flavour;
    uint64_t ranks; /* of its launch, if it needs more than the run has; otherwise 0 */
    bool advisory;
    bool at_startup;     /* it starts and ends MPI itself, and so has a launch of its own */
    bool planned;        /* false for one that arose in the run, such as a failure at exit */
    bool wants_valgrind; /* if it passes natively, it needs a leak check */

    /* How to launch it. These are not stored. */
    const char *program; /* its own */
    const char *holder;  /* the program that the harness launches, which may hold many tests */
    const char *runner;  /* only cases with the same one share a launch */
    bool quick;
    bool native_only;
    bool in_depth; /* it is asked for by its id, or as part of the full level */
};

struct plan {
    VECTOR_OF(struct test_case);
};

/* "c_flush" from "c_flush/create/...". */
const char *test_of(const char *id);

/* Whether it is a program that c_fuzz draws at random, rather than one that was shrunk. */
bool is_generated(const char *id);

/* Whether it repeats its calls to see the heap grow. */
bool watches_heap(const struct test_case *each);

#endif
