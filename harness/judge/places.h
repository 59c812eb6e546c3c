/* Start-up blocks are known by their place: the library's function that asked for the memory. */
#ifndef HARNESS_PLACES_H
#define HARNESS_PLACES_H

#include "harness/judge/rules.h"

/* What a finding is looked up by among the lines of "places" blocks. */
struct place {
    const char *owner;
    const char *function; /* in lower case; NULL if no line has the finding's place */
    bool allows_below;    /* the lines that were measured on stripped builds count too */
};

/* The nearest named function that is not one of the library's helpers, such as opal_asprintf. */
const char *place_of(const struct finding *finding);

/* `baseline` is the one that covers the finding, or NULL. */
struct place known_place_of(const struct rules *rules, const struct finding *finding,
                            const struct entry *baseline);

bool entry_is_for_place(const struct entry *entry, const struct place *place);

#endif
