/* The reports, each made from a stored run. */
#ifndef HARNESS_REPORTS_H
#define HARNESS_REPORTS_H

#include "harness/report/groups.h"

#include <stdio.h>

/* For the terminal. */
void summary_write(const struct run *run, FILE *file);
/* The short form, for a run that was joined from one for each transport. */
void overview_write(const struct run *run, FILE *file);
void summary_write_stack(const struct stack *stack, FILE *file);
void summary_write_finding(const struct finding_group *group, const char *label, FILE *file);
/* "Open MPI 5.0.11, osc rdma over btl sm" */
const char *stack_headline(const struct stack *stack, enum flavour flavour);
/* "3,412 checked by Valgrind", for the cases of one transport or, given NULL, of all. */
const char *valgrind_count(const struct run *run, const char *transport);

/* Why the run is not whole, or NULL. */
const char *run_incompleteness(const struct run *run);

void junit_write(const struct run *run, FILE *file);
void tap_write(const struct run *run, FILE *file);
void html_write(const struct run *run, FILE *file);

/* Runs, oldest first, of which only one at a time is loaded. */
struct series {
    const struct run *outlines; /* with their stacks, and no results */
    size_t count;
    struct run (*load)(size_t index, const void *context);
    const void *context;
};
/* `newest` is the last of the series, loaded already. The page shows the others as its history. */
void html_write_series(const struct run *newest, const struct series *series, FILE *file);
/* `new` has been judged with `old` as its baseline. Returns whether there is a regression. */
bool diff_write(const struct run *old, const struct run *new, FILE *file);
/* Whether they are two nights of one library's branch, and have a transport in common. */
bool runs_are_of_one_branch(const struct run *old, const struct run *new);
/* For any other two runs: the bugs that each has. Returns whether `new` is of a later release, and
 * has a failure that `old` lacks and that is not on record for it. */
bool comparison_write(const struct run *old, const struct run *new, FILE *file);
/* For plain Valgrind: one suppression for each finding that is neither new nor a memory error. */
size_t suppressions_write(const struct findings *findings, FILE *file);

/* results.json, junit.xml, results.tap and report.html, each replaced atomically. */
void reports_write_all(const struct run *run, const char *directory);

#endif
