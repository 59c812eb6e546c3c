/* On which releases a shipped bug is taken to be, beyond those on which it was seen. */
#ifndef HARNESS_RELEASES_H
#define HARNESS_RELEASES_H

#include "harness/judge/expected.h"

enum presence { PRESENCE_NONE, PRESENCE_PRESUMED, PRESENCE_SEEN };

/* A bug stays from a release on which it was seen until one on which it is known to be fixed. A
 * site's entry holds on the versions that it names and no others. For an inherited entry,
 * `version` is the release that the derivative is built on. */
enum presence entry_presence(const struct entry *entry, const char *version);

/* "4.0.1 to 5.0.11" */
const char *entry_seen_on(const struct entry *entry);

/* "known on 4.1.4, fixed in 4.1.6" */
const char *entry_releases(const struct entry *entry);

/* Whether no release is known to have fixed it. A development branch or a pre-release may have. */
bool entry_outlasts_releases(const struct entry *entry);

#endif
