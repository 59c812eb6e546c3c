/* The reports, each made from a stored run. */
#ifndef HARNESS_REPORTS_H
#define HARNESS_REPORTS_H

#include "harness/report/groups.h"

#include <stdio.h>

/* For the terminal. */
void summary_write(const struct run *run, FILE *file);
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
/* Oldest first. */
void html_write(const struct run *runs, size_t count, FILE *file);
/* `new` has been judged with `old` as its baseline. Returns whether there is a regression. */
bool diff_write(const struct run *old, const struct run *new, FILE *file);
/* For plain Valgrind: one suppression for each finding that is neither new nor a memory error. */
size_t suppressions_write(const struct findings *findings, FILE *file);

/* results.json, junit.xml, results.tap and report.html, each replaced atomically. */
void reports_write_all(const struct run *run, const char *directory);

#endif
