#include "harness/commands/mpi_names.h"

#include "common/vocabulary.h"
#include "harness/base/text.h"

#include <stdlib.h>
#include <string.h>

static const char *const other_keys[][2] = {
    {"flavor", "flavour"},
    {"datatype", "type"},
    {"operator", "op"},
    {"function", "call"},
};

/* The values whose names are more than MPI's less a prefix and a suffix. */
static const struct {
    const char *key;
    const char *mpi;
    const char *trait;
} other_values[] = {
    {"flavour", "create_dynamic", "dynamic"},
    {"flavour", "allocate_shared", "shared"},
    {"sync", "post", "pscw"},
    {"sync", "start", "pscw"},
    {"sync", "lock_exclusive", "lock"},
    {"type", "signed_char", "schar"},
    {"type", "unsigned_char", "uchar"},
    {"type", "unsigned_short", "ushort"},
    {"type", "unsigned", "uint"},
    {"type", "unsigned_long", "ulong"},
    {"type", "long_long", "llong"},
    {"type", "long_long_int", "llong"},
    {"type", "unsigned_long_long", "ullong"},
    {"type", "c_complex", "float_complex"},
};

static bool is_value_of(const struct rc_key *key, const char *value)
{
    struct strings values = split(key->values, " ");
    const bool found = contains(&values, value);

    free(values.items);
    return found;
}

static const char *without_prefix(const char *name, const char *prefix)
{
    return starts_with(name, prefix) ? name + strlen(prefix) : name;
}

static const char *value_in_traits(const struct rc_key *key, const char *typed)
{
    static const char *const prefixes[] = {"mpi_", "win_", "flavor_", "mode_"};
    const char *name = typed;

    if (!key || key->type != RC_TRAIT_CHOICE)
        return typed;
    for (size_t i = 0; i < COUNT(prefixes); i++)
        name = without_prefix(name, prefixes[i]);
    for (size_t i = 0; i < COUNT(other_values); i++)
        if (equal(key->name, other_values[i].key) && equal(name, other_values[i].mpi))
            return other_values[i].trait;
    /* MPI_DOUBLE_COMPLEX is Fortran's type, and the trait double_complex is C's. */
    const char *fortran = format("f_%s", name);
    if (starts_with(typed, "mpi_") && is_value_of(key, fortran))
        return fortran;
    name = or_else(regex_first("^(.*)_t$", name), without_prefix(name, "c_"));
    return is_value_of(key, name) || strchr(name, '*') ? name : typed;
}

static const char *key_in_traits(const char *typed)
{
    for (size_t i = 0; i < COUNT(other_keys); i++)
        if (equal(typed, other_keys[i][0]))
            return other_keys[i][1];
    return typed;
}

static const char *word_in_traits(const char *word)
{
    const char *values = strchr(word, '=');

    if (!values || regex_first("[=|]\\||[=|]$", word))
        return word;
    const bool negated = values > word && values[-1] == '!';
    const char *name = key_in_traits(intern_part(word, (size_t)(values - word) - negated));
    const struct rc_key *key = rc_key_of(&(struct rc_trait){name, .key_length = strlen(name)});
    struct strings choices = split(values + 1, "|");

    FOR_EACH (choice, &choices)
        *choice = value_in_traits(key, *choice);
    const char *result = format("%s%s=%s", name, negated ? "!" : "", join(&choices, "|"));
    free(choices.items);
    return result;
}

/* Outside the braces of a pattern, a comma can only stand between two values or two words. */
static const char *without_commas(const char *typed)
{
    struct text text = {0};
    bool in_braces = false;

    for (const char *at = typed; *at; at++) {
        in_braces = *at == '{' || (in_braces && *at != '}');
        if (*at != ',' || in_braces) {
            text_add_bytes(&text, at, 1);
            continue;
        }
        const size_t length = strcspn(at + 1, " ,=");
        text_add(&text, "%s", length == 0 || at[1 + length] == '=' ? " " : "|");
    }
    return text_finish(&text);
}

const char *condition_in_traits(const char *typed)
{
    struct strings words = split(without_commas(lower_case(typed)), " \t\n");

    FOR_EACH (word, &words)
        *word = word_in_traits(*word);
    const char *condition = join(&words, " ");
    free(words.items);
    return condition;
}
