#include "harness/report/vocabulary.h"

#include "common/vocabulary.h"
#include "harness/base/text.h"

#include <stdio.h>
#include <stdlib.h>

/* A long list is printed once, for the first key that has it. */
static const char *values_of(const struct rc_key *key)
{
    enum { MOST_REPEATED = 8 };

    if (!key->values)
        return key->type == RC_TRAIT_NUMBER ? "a number" : "a name";
    struct strings values = split(key->values, " ");
    const struct rc_key *first = rc_vocabulary;

    while (!equal(first->values, key->values))
        first++;
    const char *text = first != key && values.count > MOST_REPEATED
                           ? format("as for `%s`", first->name)
                           : format("`%s`", join(&values, "`, `"));
    free(values.items);
    return text;
}

void print_vocabulary(void)
{
    for (const struct rc_key *key = rc_vocabulary; key->name; key++) {
        if (key == rc_vocabulary || key->group != key[-1].group)
            printf("%s### %s\n\n| key | meaning | values |\n|---|---|---|\n",
                   key == rc_vocabulary ? "" : "\n", rc_trait_group_titles[key->group]);
        printf("| `%s` | %s | %s |\n", key->name, key->meaning, values_of(key));
    }
}
