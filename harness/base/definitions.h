/* Libraries, families, transports, variants, launchers, allocations and owners, as data. The
 * shipped definitions are compiled in from data/; a site's come first, and so win. */
#ifndef HARNESS_DEFINITIONS_H
#define HARNESS_DEFINITIONS_H

#include "harness/base/blocks.h"

/* Must precede the first look-up. Rejects a malformed file. */
void definitions_add_file(const char *path);

/* The blocks of one kind, site's first. */
struct blocks definitions_of(const char *kind);
const struct block *definition_named(const char *kind, const char *name);

#endif
