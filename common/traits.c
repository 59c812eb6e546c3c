#include "common/traits.h"

#include "common/pattern.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* A generated program has up to 32 windows, epochs and steps each. */
enum { MAX_WORD = 512, MAX_ACTIONS = 128 };

bool rc_trait_next(const char **text, struct rc_trait *trait)
{
    const char *word = *text;

    while (*word == ' ')
        word++;
    if (!*word || *word == '+')
        return false;
    const char *end = word;
    while (*end && *end != ' ' && *end != '=')
        end++;
    *trait = (struct rc_trait){word, (size_t)(end - word), end + (*end == '='), 0,
                               *end == '=' && end > word && end[-1] == '!'};
    trait->key_length -= trait->negated;
    for (end = trait->value; *end && *end != ' ';)
        end++;
    trait->value_length = (size_t)(end - trait->value);
    *text = end;
    return true;
}

bool rc_trait_has_key(const struct rc_trait *trait, const char *key)
{
    return strncmp(trait->key, key, trait->key_length) == 0 && !key[trait->key_length];
}

const char *rc_action_next(const char *text)
{
    const char *separator = strstr(text, " + ");
    return separator ? separator + strlen(" + ") : NULL;
}

size_t rc_action_length(const char *text)
{
    const char *separator = strstr(text, " + ");
    return separator ? (size_t)(separator - text) : strlen(text);
}

static void copy_word(char copy[MAX_WORD], const char *word, size_t length)
{
    length = length < MAX_WORD ? length : MAX_WORD - 1;
    memcpy(copy, word, length);
    copy[length] = '\0';
}

/* Digits, and then perhaps k or m for 2^10 or 2^20. Returns what follows, or `text` without any. */
static const char *read_number(const char *text, uint64_t *number)
{
    char *end = NULL;

    if (!isdigit((unsigned char)*text))
        return text;
    *number = strtoull(text, &end, 10);
    *number <<= *end == 'k' ? 10 : *end == 'm' ? 20 : 0;
    return end + (*end == 'k' || *end == 'm');
}

static bool read_range(const char *text, uint64_t *lowest, uint64_t *highest)
{
    *lowest = 0;
    *highest = UINT64_MAX;
    text = read_number(text, lowest);
    return strncmp(text, "..", 2) == 0 && !*read_number(text + 2, highest);
}

static bool fits(const char *choice, size_t length, const struct rc_trait *trait)
{
    char wanted[MAX_WORD];
    char value[MAX_WORD];
    uint64_t lowest = 0;
    uint64_t highest = 0;
    uint64_t number = 0;

    if (strcspn(choice, "*{.| ") >= length)
        return length == trait->value_length && memcmp(choice, trait->value, length) == 0;
    copy_word(wanted, choice, length);
    copy_word(value, trait->value, trait->value_length);
    if (!read_range(wanted, &lowest, &highest))
        return rc_pattern_matches(wanted, value);
    return *value && !*read_number(value, &number) && lowest <= number && number <= highest;
}

static bool any_choice_fits(const struct rc_trait *wanted, const struct rc_trait *trait)
{
    const char *end = wanted->value + wanted->value_length;

    for (const char *choice = wanted->value; choice < end; choice += strcspn(choice, "| ") + 1)
        if (fits(choice, strcspn(choice, "| "), trait))
            return true;
    return false;
}

/* Searches for the key, since most words of an action have another. */
static bool has(const char *action, const char *end, const struct rc_trait *wanted)
{
    struct rc_trait trait;

    for (const char *found = action;
         (found = memmem(found, (size_t)(end - found), wanted->key, wanted->key_length));) {
        if ((found > action && found[-1] != ' ') || found[wanted->key_length] != '=')
            found++;
        else if (!rc_trait_next(&found, &trait) || any_choice_fits(wanted, &trait))
            return true;
    }
    return false;
}

static bool meets(const char *part, const char *action)
{
    const char *end = strchrnul(action, '+');

    for (struct rc_trait wanted; rc_trait_next(&part, &wanted);)
        if (has(action, end, &wanted) == wanted.negated)
            return false;
    return true;
}

/* Each part takes the first action that meets it and is still free. */
int rc_condition_find(const char *condition, const char *traits)
{
    bool taken[MAX_ACTIONS] = {false};
    int index = -1;

    for (const char *part = condition; part; part = rc_action_next(part)) {
        const char *action = traits;
        for (index = 0; action && index < MAX_ACTIONS; action = rc_action_next(action), index++)
            if (!taken[index] && meets(part, action))
                break;
        if (!action || index == MAX_ACTIONS)
            return -1;
        taken[index] = true;
    }
    return index;
}

bool rc_condition_holds(const char *condition, const char *traits)
{
    return rc_condition_find(condition, traits) >= 0;
}

static const char *choice_problem(const char *choice, size_t length)
{
    char word[MAX_WORD];
    uint64_t lowest = 0;
    uint64_t highest = 0;

    if (length == 0 || length >= MAX_WORD)
        return length ? "a value is too long" : "a value is missing";
    copy_word(word, choice, length);
    if (strchr(word, '='))
        return "traits need a blank between them";
    if (strchr(word, ',') && !strchr(word, '{'))
        return "values are separated by |, as in op=max|min";
    if (strstr(word, "..") && (!read_range(word, &lowest, &highest) || lowest > highest))
        return "a range is written like 4..8, ..32 or 8k..";
    return rc_pattern_problem(word);
}

static const char *word_problem(const struct rc_trait *word)
{
    const char *problem = NULL;

    if (word->key_length == 0 || word->value[-1] != '=')
        return "a trait is written like op=max or op!=max, with no blank in it";
    for (const char *choice = word->value; !problem && choice <= word->value + word->value_length;
         choice += strcspn(choice, "| ") + 1)
        problem = choice_problem(choice, strcspn(choice, "| "));
    return problem;
}

const char *rc_condition_problem(const char *condition)
{
    for (const char *part = condition; part; part = rc_action_next(part)) {
        struct rc_trait word;
        size_t words = 0;
        for (; rc_trait_next(&part, &word); words++)
            if (word_problem(&word))
                return word_problem(&word);
        if (words == 0)
            return "it names no trait";
        if (part[strspn(part, " ")] && strncmp(part + strspn(part, " ") - 1, " + ", 3) != 0)
            return "+ needs a blank and a trait on each side";
    }
    return NULL;
}
