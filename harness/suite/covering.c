#include "harness/suite/covering.h"

#include "common/traits.h"

#include <stdlib.h>

struct covering covering_open(const char *anchors)
{
    return (struct covering){.anchors = split(anchors, " ")};
}

static void add_trait(struct text *key, const struct rc_trait *trait)
{
    text_add_bytes(key, " ", 1);
    text_add_bytes(key, trait->key, (size_t)(trait->value + trait->value_length - trait->key));
}

/* Notes each trait of the action behind what `key` has already. */
static bool has_new_trait(struct table *seen, struct text *key, const char *action)
{
    const size_t length = key->count;
    bool any = false;

    for (struct rc_trait trait; rc_trait_next(&action, &trait); key->count = length) {
        add_trait(key, &trait);
        any = (*table_at(seen, text_view(key)))++ == 0 || any;
    }
    return any;
}

static bool is_anchor(const struct covering *covering, const struct rc_trait *trait)
{
    FOR_EACH (anchor, &covering->anchors)
        if (rc_trait_has_key(trait, *anchor))
            return true;
    return false;
}

bool covering_picks(struct covering *covering, const struct test_case *each)
{
    struct text key = {0};
    bool picked = false;

    text_set(&key, "%s", covering->across_tests ? "" : test_of(each->id));
    const size_t length = key.count;
    for (const char *action = each->traits; action; action = rc_action_next(action)) {
        const char *rest = action;
        picked = has_new_trait(&covering->seen, &key, action) || picked;
        for (struct rc_trait trait; rc_trait_next(&rest, &trait); key.count = length) {
            if (!is_anchor(covering, &trait))
                continue;
            add_trait(&key, &trait);
            picked = has_new_trait(&covering->seen, &key, action) || picked;
        }
    }
    text_clear(&key);
    return picked;
}

void covering_free(struct covering *covering)
{
    free(covering->anchors.items);
    table_free(&covering->seen);
}
