#include "harness/suite/where.h"

#include "common/pattern.h"
#include "common/vocabulary.h"
#include "harness/base/spelling.h"
#include "harness/job/catalog.h"

#include <stdlib.h>
#include <string.h>

/* The quick level is asked first, because it has nearly every word and is a tenth of the size. */
bool some_case_meets(const char *condition)
{
    FOR_EACH (each, catalog_of_level(false))
        if (rc_condition_holds(condition, each->traits))
            return true;
    const struct plan cases = catalog_ask(&(struct selection){.full = true, .where = condition});

    free(cases.items);
    return cases.count > 0;
}

static struct strings public_keys(void)
{
    struct strings keys = {0};

    for (const struct rc_key *key = rc_vocabulary; key->name; key++)
        if (key->group != RC_ABOUT_STACK)
            PUSH(&keys, key->name);
    SORT(&keys, compare_strings);
    return keys;
}

/* `choice` is a value, a range or a pattern. */
static bool registry_allows(const struct rc_key *key, const char *choice)
{
    if (!key || key->group == RC_ABOUT_STACK || key->type == RC_TRAIT_NAME)
        return false;
    if (key->type == RC_TRAIT_NUMBER)
        return strstr(choice, "..") || !choice[strspn(choice, "0123456789*")];
    struct strings values = split(key->values, " ");
    bool allows = false;

    FOR_EACH (value, &values)
        allows = allows || rc_pattern_matches(choice, *value);
    free(values.items);
    return allows;
}

static _Noreturn void refuse(const struct rc_key *key, const char *name, const char *choice)
{
    const struct strings keys = public_keys();
    const struct strings values = split(key ? or_else(key->values, "") : "", " ");

    if (!key && !some_case_meets(format("%s=*", name)))
        die(STATUS_USAGE, "--where: no case has a trait \"%s\"%s; the traits are: %s",
            printable(name), did_you_mean(name, &keys), join(&keys, " "));
    if (key && key->group == RC_ABOUT_STACK)
        die(STATUS_USAGE,
            "--where: \"%s\" depends on the library and transport, so only an entry can ask for it",
            name);
    die(STATUS_USAGE, "--where: no case has %s=%s%s; %s", printable(name), printable(choice),
        did_you_mean(choice, &values),
        !key || key->type == RC_TRAIT_NAME ? "\"rmacheck list\" prints the ids"
        : key->values                      ? format("the values are: %s", key->values)
                                           : "it takes a number, or a range such as 8k..");
}

/* A misspelt word would select nothing or, after !=, everything. What the registry does not list
 * may still be the name of a test, or a row of one of its axes. */
void check_where(const char *where)
{
    if (rc_condition_problem(where))
        die(STATUS_USAGE, "--where \"%s\": %s", printable(where), rc_condition_problem(where));
    for (const char *part = where; part; part = rc_action_next(part)) {
        for (struct rc_trait word; rc_trait_next(&part, &word);) {
            const struct rc_key *key = rc_key_of(&word);
            const char *name = intern_part(word.key, word.key_length);
            struct strings choices = split(intern_part(word.value, word.value_length), "|");
            FOR_EACH (choice, &choices)
                if (!registry_allows(key, *choice) &&
                    !some_case_meets(format("%s=%s", name, *choice)))
                    refuse(key, name, *choice);
            free(choices.items);
        }
    }
}
