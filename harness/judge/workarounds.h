/* The workarounds of bugs that are data: the variant that is a "cure", and the traits to use
 * "instead". */
#ifndef HARNESS_WORKAROUNDS_H
#define HARNESS_WORKAROUNDS_H

#include "harness/judge/rules.h"

/* Puts each cure into words, at the start of its entry's `avoid`. */
void describe_cures(struct entries *entries, const char *mpi);

/* Rejects a cure that no variant of the library is named after. */
void check_cures(const struct entries *entries, const char *mpi);

/* The settings of the variant, on a transport of which those facts are known. */
struct settings settings_of_variant(const char *variant, const char *mpi, const char *facts);

/* What goes between mpiexec and the program, such as "--mca osc rdma env A=1". Without the
 * launcher's option for them, which may be NULL, MCA parameters become variables too. */
const char *settings_as_flags(const struct settings *settings, const char *mca_option);

/* The names of the bugs that have a trigger which needs the variant. */
struct strings bugs_brought_by(const struct entries *entries, const char *variant);

/* How the cases fared that do what a bug's "instead" line says. */
struct instead_trial {
    uint64_t passed;
    uint64_t failed;
    struct strings bugs; /* the names of the known bugs that explain failures */
};

/* The run has been judged, and `rules` are those of the stack. */
struct instead_trial trial_of_instead(const struct run *run, const struct stack *stack,
                                      const struct rules *rules, const char *bug);

#endif
