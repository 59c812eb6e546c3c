/* Finds the user's entries that no longer match any case or finding. */
#ifndef HARNESS_STALE_H
#define HARNESS_STALE_H

#include "harness/judge/sources.h"
#include "harness/model/run.h"

/* Notes them in each stack of a judged run. That an entry names no case is looked into only if the
 * run had `whole_plan`. */
void note_stale_entries(struct run *run, const struct sources *sources, bool whole_plan);

/* Whether any level has a case with such an id, or a run can come up with one. */
bool names_a_case(const char *pattern);

#endif
