#include "harness/judge/releases.h"

#include "harness/base/ranges.h"

#include <stdlib.h>
#include <string.h>

/* "rc1" of "5.0.11rc1", and nothing of a release. */
static const char *prerelease_of(const char *version)
{
    return version + strspn(version, "0123456789.");
}

/* A development branch calls itself 5.1.0a1 all the way to 5.1.0, so a pre-release counts as its
 * release. Only two pre-releases of one release are told apart: a1, b1, rc1, rc2. */
static bool has_reached(const char *version, const char *release)
{
    const int order = compare_with_bound(version, release);

    if (order != 0 || !*prerelease_of(version))
        return order >= 0;
    return strverscmp(prerelease_of(version), prerelease_of(release)) >= 0;
}

/* A bug can be fixed in 4.1.6 and still be seen in 5.0.0. So a fix cancels only the sightings on
 * releases up to its own. */
static bool is_fixed_since(const struct entry *entry, const char *seen, const char *version)
{
    FOR_EACH (fix, &entry->fixed)
        if (compare_with_bound(*fix, seen) >= 0 && has_reached(version, *fix))
            return true;
    return false;
}

static enum presence presence_from(const struct entry *entry, const char *seen, const char *version)
{
    if (is_fixed_since(entry, seen, version))
        return PRESENCE_NONE;
    if (ranges_include(&(struct strings){&seen, 1, 1}, version))
        return PRESENCE_SEEN;
    return entry->shipped && entry->kind != ENTRY_BASELINE && compare_with_bound(version, seen) >= 0
               ? PRESENCE_PRESUMED
               : PRESENCE_NONE;
}

/* A derivative may have taken a bug from a later release, so only a fix rules one out. */
static enum presence inherited_presence(const struct entry *entry, const char *built_on)
{
    bool fixed = entry->versions.count > 0 || is_fixed_since(entry, "..", built_on);

    FOR_EACH (seen, &entry->versions)
        fixed = fixed && is_fixed_since(entry, *seen, built_on);
    return fixed || entry->kind == ENTRY_BASELINE ? PRESENCE_NONE : PRESENCE_PRESUMED;
}

enum presence entry_presence(const struct entry *entry, const char *version)
{
    if (entry->inherited)
        return inherited_presence(entry, version);
    enum presence presence =
        entry->versions.count ? PRESENCE_NONE : presence_from(entry, "..", version);
    FOR_EACH (seen, &entry->versions)
        if (presence_from(entry, *seen, version) > presence)
            presence = presence_from(entry, *seen, version);
    return presence;
}

const char *entry_seen_on(const struct entry *entry)
{
    const struct strings *seen = &entry->versions;

    return seen->count > 2 && entry->shipped ? format("%s to %s", seen->items[0], *LAST(seen))
                                             : or_else(join(seen, ", "), "all versions");
}

const char *entry_releases(const struct entry *entry)
{
    return format("known on %s%s%s", entry_seen_on(entry), entry->fixed.count ? ", fixed in " : "",
                  join(&entry->fixed, ", "));
}

bool entry_outlasts_releases(const struct entry *entry)
{
    struct entry released = *entry;

    released.fixed = (struct strings){0};
    FOR_EACH (fix, &entry->fixed)
        if (!*prerelease_of(*fix))
            PUSH(&released.fixed, *fix);
    const bool outlasts = entry_presence(&released, "999999") != PRESENCE_NONE;
    free(released.fixed.items);
    return outlasts;
}
