/* Reads what earlier releases stored, and a results.json that has lost its journal.
 *
 * Journal 1 holds judged results where later ones hold observations.
 * Journal 2 abbreviates a case's traits: "^N" stands for the next N words of the case before.
 * Journal 3 does so too. Its records also leave out each member that equals that of the record
 * before, if that is of the same kind, and have null for a member that they lack. */
#ifndef HARNESS_OLD_FORMATS_H
#define HARNESS_OLD_FORMATS_H

#include "harness/model/run.h"

#include <jansson.h>

/* What the abbreviations in one group of a journal refer to. */
struct old_group {
    bool omits_members;
    const char *last_kind;
    json_t *last_record;
    struct text last_traits;
};

/* Whether the line begins a group of format 1, 2 or 3. If so, it prepares `group`. */
bool old_group_begin(struct old_group *group, const char *line);

/* Writes out what the record abbreviates. */
void old_group_expand(struct old_group *group, const char *kind, json_t *record);

void old_group_free(struct old_group *group);

/* Decodes a "result" record of journal 1, 2 or 3. Returns what is wrong with it, or NULL. */
const char *decode_old_result(struct run *run, const json_t *object);

/* Adds the case and the observations that a result of results.json stands for. */
void observe_result(struct run *run, const struct result *result);

/* Findings of format 1 do not say whether their library was stripped, but their backtraces show it.
 */
void complete_old_findings(struct findings *findings);

#endif
