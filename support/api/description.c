#include "support/api/description.h"

#include "common/traits.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MAX_STATEMENT = 1024 };

void rc_traits_clear(struct rc_traits *traits)
{
    traits->length = traits->action = 0;
    traits->complete = false;
    memset(traits->added, 0, sizeof traits->added);
    traits->text[0] = '\0';
}

static void append(struct rc_traits *traits, const char *words, size_t length)
{
    if (traits->length + length + 2 > sizeof traits->text)
        rc_die("the traits of a case are too long: %.200s...", traits->text);
    if (traits->length > 0)
        traits->text[traits->length++] = ' ';
    memcpy(traits->text + traits->length, words, length);
    traits->length += length;
    traits->text[traits->length] = '\0';
}

void rc_state(struct rc_traits *traits, const char *format, ...)
{
    char words[MAX_STATEMENT];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    append(traits, words, strlen(words));
    memset(traits->added, 0xff, sizeof traits->added);
}

static bool action_has(const struct rc_traits *traits, const char *word, size_t length)
{
    const char *action = traits->text + traits->action;

    for (const char *found = action; (found = strstr(found, word)); found++)
        if ((found == action || found[-1] == ' ') && (!found[length] || found[length] == ' '))
            return true;
    return false;
}

/* The search for the same word took most of the time of --describe. A word whose bit is not set
 * among those of its action is new, and needs none. */
void rc_traits_add(struct rc_traits *traits, const char *key, const char *value)
{
    const size_t key_length = strlen(key);
    const size_t value_length = strlen(value);
    const size_t length = key_length + 1 + value_length;
    char word[2 * RC_MAX_ID];

    if (key_length >= RC_MAX_ID || value_length >= RC_MAX_ID)
        rc_die("a trait is too long: %s=%s", key, value);
    memcpy(word, key, key_length + 1);
    word[key_length] = '=';
    memcpy(word + key_length + 1, value, value_length + 1);
    const size_t hash =
        7 * length + 13 * key_length + 3 * (size_t)word[0] + (size_t)word[length - 1];
    const uint64_t bit = UINT64_C(1) << hash % 64;
    uint64_t *bits = &traits->added[hash / 64 % RC_COUNT(traits->added)];
    if (!(*bits & bit) || !action_has(traits, word, length))
        append(traits, word, length);
    *bits |= bit;
}

void rc_traits_add_number(struct rc_traits *traits, const char *key, size_t number)
{
    char digits[24] = "";
    char *first = digits + sizeof digits - 1;

    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    rc_traits_add(traits, key, first);
}

void rc_traits_add_flag(struct rc_traits *traits, const char *key, bool flag)
{
    rc_traits_add(traits, key, flag ? "yes" : "no");
}

void rc_traits_next_action(struct rc_traits *traits)
{
    if (traits->length > 0)
        append(traits, "+", 1);
    traits->action = traits->length;
    memset(traits->added, 0, sizeof traits->added);
}

void rc_traits_record(const struct rc_traits *traits)
{
    for (const char *action = traits->text; action; action = rc_action_next(action))
        rc_record("action\t%.*s", (int)rc_action_length(action), action);
}

static void add_axes(struct rc_traits *traits, const struct rc_entry *entry)
{
    rc_traits_add(traits, "test", entry->test->name);
    if (entry->claim->name)
        rc_traits_add(traits, "claim", entry->claim->name);
    rc_traits_add(traits, "runner", entry->test->runner->name);
    for (size_t i = 0; i < RC_MAX_AXES && entry->claim->axes[i].name; i++)
        rc_traits_add(traits, entry->claim->axes[i].name, rc_entry_row_name(entry, i));
}

const char *rc_entry_traits(const struct rc_entry *entry)
{
    static struct rc_traits stated;
    static struct rc_traits traits;
    struct rc_case c = rc_entry_case(entry);
    char id[RC_MAX_ID];

    rc_entry_id(entry, id);
    c.id = id;
    rc_traits_clear(&stated);
    rc_traits_clear(&traits);
    if (entry->claim->traits)
        append(&stated, entry->claim->traits, strlen(entry->claim->traits));
    if (entry->claim->describe)
        entry->claim->describe(&c, &stated);
    for (const char *action = stated.text; action; action = rc_action_next(action)) {
        rc_traits_next_action(&traits);
        add_axes(&traits, entry);
        if (entry->test->runner->describe && !stated.complete)
            entry->test->runner->describe(&traits, entry->claim, &c, action);
        else if (*action)
            append(&traits, action, rc_action_length(action));
    }
    return traits.text;
}
