#include "harness/suite/where.h"

#include "common/traits.h"
#include "harness/job/catalog.h"

#include <stdlib.h>

/* The keys that cases have or, given one, its values. */
static const char *vocabulary(const struct plan *catalog, const char *key)
{
    enum { MOST_SHOWN = 80 };
    struct strings words = {0};
    struct table seen = {0};
    struct text word = {0};

    FOR_EACH (each, catalog) {
        for (const char *action = each->traits; action; action = rc_action_next(action)) {
            for (struct rc_trait trait; rc_trait_next(&action, &trait);) {
                if (key && !rc_trait_has_key(&trait, key))
                    continue;
                word.count = 0;
                text_add_bytes(&word, key ? trait.value : trait.key,
                               key ? trait.value_length : trait.key_length);
                if ((*table_at(&seen, text_view(&word)))++ == 0 &&
                    (!key || words.count < MOST_SHOWN))
                    PUSH(&words, intern(text_view(&word)));
            }
        }
    }
    SORT(&words, compare_strings);
    const char *list = join(&words, " ");
    free(words.items);
    table_free(&seen);
    text_clear(&word);
    return list;
}

/* The quick level has nearly every word, and is a tenth of the full one. */
static bool any_has(const char *condition)
{
    for (int full = 0; full <= 1; full++)
        FOR_EACH (each, catalog_of_level(full))
            if (rc_condition_holds(condition, each->traits))
                return true;
    return false;
}

/* A misspelt word would select nothing or, after !=, everything. */
void check_where(const char *where)
{
    if (rc_condition_problem(where))
        die(STATUS_USAGE, "--where \"%s\": %s", printable(where), rc_condition_problem(where));
    for (const char *part = where; part; part = rc_action_next(part)) {
        for (struct rc_trait word; rc_trait_next(&part, &word);) {
            const char *key = intern_part(word.key, word.key_length);
            struct strings values = split(intern_part(word.value, word.value_length), "|");
            if (!any_has(format("%s=*", key)))
                die(STATUS_USAGE, "--where: no case has a trait \"%s\"; the traits are: %s",
                    printable(key), vocabulary(catalog_of_level(true), NULL));
            FOR_EACH (value, &values)
                if (!any_has(format("%s=%s", key, *value)))
                    die(STATUS_USAGE, "--where: no case has %s=%s; the values are: %s", key,
                        printable(*value), vocabulary(catalog_of_level(true), key));
            free(values.items);
        }
    }
}
