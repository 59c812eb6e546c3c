/* Neighbouring records of a journal are much alike, and whole they would be half of a run's bytes.
 * So a record leaves out the members that equal those of the record before it, if that is of its
 * kind, and has null for those that it lacks. In a case's traits, "^N" stands for the N words in
 * the same places of the case before. */
#ifndef HARNESS_DITTO_H
#define HARNESS_DITTO_H

#include "harness/base/text.h"

#include <jansson.h>

struct ditto {
    const char *kind;
    json_t *last;
    struct text last_traits;
    bool records_are_whole; /* as up to format 2, which shortens only the traits */
};

/* Takes over the record, and returns a new one. */
json_t *ditto_omit(struct ditto *ditto, const char *kind, json_t *record);

/* Completes the record, and returns it. */
json_t *ditto_restore(struct ditto *ditto, const char *kind, json_t *record);

void ditto_clear(struct ditto *ditto);

#endif
