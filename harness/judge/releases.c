#include "harness/judge/releases.h"

#include "harness/base/ranges.h"

#include <string.h>

/* "5.0.11rc1" and "6.0.0a1". */
static bool is_prerelease(const char *version)
{
    return version[strspn(version, "0123456789.")] != '\0';
}

/* A pre-release such as 5.0.11rc1 is taken to have the bugs of 5.0.11 but not yet its fixes. So it
 * counts as having reached that release for a bug (`counts_candidates`), and not for a fix. */
static bool has_reached(const char *version, const char *release, bool counts_candidates)
{
    const int order = compare_with_bound(version, release);

    return order > 0 || (order == 0 && (counts_candidates || !is_prerelease(version)));
}

/* A bug can be fixed in 4.1.6 and still be seen in 5.0.0. So a fix cancels only the sightings on
 * releases up to its own. */
static bool is_fixed_since(const struct entry *entry, const char *seen, const char *version)
{
    FOR_EACH (fix, &entry->fixed)
        if (compare_with_bound(*fix, seen) >= 0 && has_reached(version, *fix, false))
            return true;
    return false;
}

static enum presence presence_from(const struct entry *entry, const char *seen, const char *version)
{
    if (is_fixed_since(entry, seen, version))
        return PRESENCE_NONE;
    if (ranges_include(&(struct strings){&seen, 1, 1}, version))
        return PRESENCE_SEEN;
    return entry->shipped && entry->kind != ENTRY_BASELINE && has_reached(version, seen, true)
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
