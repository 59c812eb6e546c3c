#include "harness/judge/places.h"

#include "harness/memory/owner.h"

#include <stdlib.h>

/* A finding has only its three nearest names. If all are helpers, the last one has to do. */
static size_t index_of_place(const struct strings *names)
{
    size_t index = 0;

    while (index + 1 < names->count &&
           classify_frame(&(struct frame){.function = names->items[index]}).roles & ROLE_HELPER)
        index++;
    return index;
}

const char *place_of(const struct finding *finding)
{
    struct strings names = split(or_else(finding->frames, "none"), " ");
    const char *place = names.count ? names.items[index_of_place(&names)] : NULL;

    free(names.items);
    return place;
}

bool entry_is_for_place(const struct entry *entry, const struct place *place)
{
    return entry->place && equal(entry->place, place->function) &&
           (place->allows_below || !entry->stripped) &&
           patterns_allow(&entry->owners, place->owner);
}

static bool is_listed(const struct rules *rules, const struct place *place)
{
    FOR_EACH (rule, rules)
        if (entry_is_for_place(rule->entry, place))
            return true;
    return false;
}

/* Another compiler, or debug information, shows functions that were inlined or had no name in the
 * builds that were measured. The listed place is then a caller of the finding's own, so callers are
 * tried too. That is not needed where the very build was measured, with its symbols. */
struct place known_place_of(const struct rules *rules, const struct finding *finding,
                            const struct entry *baseline)
{
    const bool has_same_names = baseline && baseline->shipped && !baseline->stripped;
    struct place place = {finding->owner, .allows_below = finding->stripped ||
                                                          finding->unnamed_place ||
                                                          (baseline && baseline->stripped)};

    if (!is_leak_kind(finding->kind) || finding->growth_class == GROWTH_GROWS)
        return place;
    struct strings names = split(or_else(finding->frames, "none"), " ");
    const size_t own = index_of_place(&names);

    for (size_t i = own; i < names.count && !place.function && (i == own || !has_same_names); i++) {
        place.function = lower_case(names.items[i]);
        if (!is_listed(rules, &place))
            place.function = NULL;
    }
    free(names.items);
    return place;
}
