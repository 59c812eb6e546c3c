/* All that a run leaves out. One table in omissions.c has the rules, and these apply them. */
#ifndef HARNESS_OMISSIONS_H
#define HARNESS_OMISSIONS_H

#include "harness/suite/tally.h"

#include <stdio.h>

/* Takes cases of the plan off the list for Valgrind. */
void omit_from_valgrind(struct plan *plan, const struct job_options *options);

/* Records the cases that the job leaves out of that pass, each with the reason. */
void omit_before_pass(struct job *job, enum pass pass);

/* Likewise before each launch of a queue, whose list of cases it shortens. */
void omit_repeats_of_failures(struct job *job, struct cases *cases, enum pass pass,
                              const struct tallies *tallies);

/* The table in Markdown, as docs/running.md has it. */
void omissions_write_table(FILE *file);

#endif
