/* The cases of the registered tests: listing them, and finding one by its id. */
#ifndef RC_CATALOG_H
#define RC_CATALOG_H

#include "support/runtime/entry.h"

enum rc_tier { RC_TIER_QUICK, RC_TIER_QUICK_NATIVE, RC_TIER_FULL };

/* Calls `visit` for each case up to the given tier. */
void rc_catalog_walk(enum rc_tier limit,
                     void (*visit)(const struct rc_entry *entry, enum rc_tier tier, void *context),
                     void *context);
bool rc_catalog_find(const char *id, struct rc_entry *entry);

#endif
