#include "support/api/description.h"

#include "common/vocabulary.h"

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

/* A word is added to an action only once. Searching the action for every word would take most of
 * the time of --describe, so each word sets a bit, and one whose bit is clear needs no search. */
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

/* These axes have the name of a public trait, but rows that mean something else. They keep their
 * names because users' expected files may ask for them. No axis may be added here. */
static bool is_older_than_registry(const char *test, const char *axis)
{
    static const char *const axes[][2] = {
        {"c_asserts", "assert"},       {"c_dynamic_windows", "history"},
        {"c_far_offsets", "unit"},     {"c_flush_targets", "way"},
        {"c_layouts", "target"},       {"c_libfabric", "provider"},
        {"c_lock_exclusion", "place"}, {"c_lock_scope", "history"},
        {"c_lock_scope", "place"},     {"c_long_lives", "life"},
        {"c_request_orders", "way"},   {"c_sequences", "place"},
        {"c_sessions", "history"},     {"c_window_overlap", "overlap"},
        {"c_window_shapes", "owner"},  {"c_window_shapes", "unit"},
    };

    for (size_t i = 0; i < RC_COUNT(axes); i++)
        if (strcmp(axes[i][0], test) == 0 && strcmp(axes[i][1], axis) == 0)
            return true;
    return false;
}

/* An axis with the name of a public trait gives that trait. Otherwise an entry for some library's
 * bug could match a row that only happens to have the same name. */
static void check_axis(const char *test, const char *axis, const char *row)
{
    const struct rc_trait word = {axis, strlen(axis), row, strlen(row), false};
    const struct rc_key *key = rc_key_of(&word);

    if (key && (key->group == RC_ABOUT_GENERATED || !rc_trait_is_public(&word)) &&
        !is_older_than_registry(test, axis))
        rc_die("%s has an axis \"%s\", which is the name of a trait, but its row \"%s\" is not a "
               "value that a test can give that trait; rename the axis",
               test, axis, row);
}

static void check_axes(struct rc_entry entry)
{
    for (size_t i = 0; i < RC_MAX_AXES && entry.claim->axes[i].name; i++) {
        for (size_t row = 0; row < entry.claim->axes[i].count; row++) {
            entry.rows[i] = (uint8_t)row;
            check_axis(entry.test->name, entry.claim->axes[i].name, rc_entry_row_name(&entry, i));
        }
    }
}

static bool states_a_flavour(const char *action)
{
    for (struct rc_trait word; rc_trait_next(&action, &word);)
        if (rc_trait_has_key(&word, "flavour"))
            return true;
    return false;
}

/* An action on a window of another flavour must not have the case's flavour too. The flavour
 * decides which component carries it, and so which entries cover it. */
static void add_axes(struct rc_traits *traits, const struct rc_entry *entry, const char *action)
{
    rc_traits_add(traits, "test", entry->test->name);
    if (entry->claim->name)
        rc_traits_add(traits, "claim", entry->claim->name);
    rc_traits_add(traits, "runner", entry->test->runner->name);
    for (size_t i = 0; i < RC_MAX_AXES && entry->claim->axes[i].name; i++) {
        const char *axis = entry->claim->axes[i].name;

        if (strcmp(axis, "flavour") != 0 || !states_a_flavour(action))
            rc_traits_add(traits, axis, rc_entry_row_name(entry, i));
    }
}

/* "call=none" is no trait. It says that the action lacks the call that its case has. */
static void check_statement(const char *id, const char *action)
{
    for (struct rc_trait word; rc_trait_next(&action, &word);) {
        const int length = (int)(action - word.key);
        if (!rc_trait_is_public(&word) && (length != sizeof "call=none" - 1 ||
                                           strncmp(word.key, "call=none", (size_t)length) != 0))
            rc_die("%s states %.*s, but %s; see \"rmacheck list --vocabulary\"", id, length,
                   word.key,
                   rc_key_of(&word) ? "a case cannot have that value" : "there is no such trait");
    }
}

const char *rc_entry_traits(const struct rc_entry *entry)
{
    static const struct rc_claim *checked_claim;
    static struct rc_traits stated;
    static struct rc_traits traits;
    struct rc_case c = rc_entry_case(entry);
    char id[RC_MAX_ID];

    rc_entry_id(entry, id);
    c.id = id;
    if (!checked_claim || entry->claim != checked_claim)
        check_axes(*entry);
    checked_claim = entry->claim;
    rc_traits_clear(&stated);
    rc_traits_clear(&traits);
    if (entry->claim->traits)
        append(&stated, entry->claim->traits, strlen(entry->claim->traits));
    if (entry->claim->describe)
        entry->claim->describe(&c, &stated);
    for (const char *action = stated.text; action; action = rc_action_next(action)) {
        check_statement(id, action);
        rc_traits_next_action(&traits);
        add_axes(&traits, entry, action);
        if (entry->test->runner->describe && !stated.complete)
            entry->test->runner->describe(&traits, entry->claim, &c, action);
        else if (*action)
            append(&traits, action, rc_action_length(action));
    }
    return traits.text;
}
