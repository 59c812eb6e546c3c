#include "harness/report/bug_list.h"

#include "harness/base/files.h"
#include "harness/base/home.h"
#include "harness/base/ranges.h"
#include "harness/detect/transport.h"
#include "harness/judge/releases.h"
#include "harness/judge/workarounds.h"
#include "harness/store/codec.h"

#include <stdlib.h>
#include <string.h>

static const char *name_of(const struct entry *entry)
{
    return or_else(entry->name, base_name(entry->location));
}

static bool is_silent(const struct entry *entry)
{
    return entry_has_symptom(entry, OUTCOME_WRONG);
}

static unsigned symptoms_in(const struct entry *entry)
{
    unsigned symptoms = 0;

    for (enum outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        symptoms |= (unsigned)entry_has_symptom(entry, outcome) << outcome;
    FOR_EACH (kind, &entry->kinds)
        symptoms |= 1U << (is_leak_kind(*kind) ? OUTCOME_LEAK : OUTCOME_MEMORY);
    return symptoms;
}

/* What the entry's file and keys say of the transports. */
static const char *carriers_of(const struct entry *entry)
{
    const char *file = regex_first("^[^.]*", base_name(entry->file));
    struct strings words = {0};

    if (!equal(file, "common"))
        PUSH(&words, file);
    add_all(&words, &entry->transports);
    if (*entry->component)
        PUSH(&words, entry->component);
    const char *text = or_else(join(&words, ", "), "any");
    free(words.items);
    return text;
}

static int compare_releases(const void *a, const void *b)
{
    return compare_with_bound(*(const char *const *)a, *(const char *const *)b);
}

static void add_part(struct listed_bug *bug, const struct entry *part)
{
    struct entry whole = is_silent(part) && !is_silent(&bug->entry) ? *part : bug->entry;

    whole.conditions = bug->entry.conditions;
    whole.versions = bug->entry.versions;
    whole.avoid = or_else(whole.avoid, or_else(bug->entry.avoid, part->avoid));
    whole.link = or_else(bug->entry.link, part->link);
    FOR_EACH (condition, &part->conditions)
        add_once(&whole.conditions, *condition);
    FOR_EACH (version, &part->versions)
        add_once(&whole.versions, *version);
    SORT(&whole.versions, compare_releases);
    bug->entry = whole;
    PUSH(&bug->parts, *part);
    bug->symptoms |= symptoms_in(part);
    add_once(&bug->carriers, carriers_of(part));
}

void bug_list_add(struct bug_list *listed_bugs, const struct entry *entry, const char *transport,
                  bool presumed)
{
    struct listed_bug *listed = NULL;

    FOR_EACH (bug, listed_bugs)
        if (equal(name_of(&bug->entry), name_of(entry)))
            listed = bug;
    if (!listed) {
        PUSH(listed_bugs, (struct listed_bug){*entry, .presumed = presumed});
        listed = LAST(listed_bugs);
        listed->entry.conditions = listed->entry.versions = (struct strings){0};
    }
    add_part(listed, entry);
    if (transport) {
        add_once(&listed->transports, transport);
        listed->presumed = listed->presumed && presumed;
    }
}

void bug_list_complete(struct bug_list *listed_bugs, const struct entries *all)
{
    FOR_EACH (bug, listed_bugs) {
        FOR_EACH (entry, all) {
            if (!equal(name_of(entry), name_of(&bug->entry)))
                continue;
            bug->entry.cause = or_else(bug->entry.cause, entry->cause);
            if (!bug->entry.reproducer.file)
                bug->entry.reproducer = entry->reproducer;
        }
    }
}

const char *bug_carriers(const struct listed_bug *bug)
{
    return contains(&bug->carriers, "any") ? "any" : join(&bug->carriers, "; or ");
}

const char *reproducer_path(const struct entry *entry)
{
    return format("%s/reproducers/%s", home()->sources, entry->reproducer.file);
}

static void add_variant(struct transport *transport, const char *variant, const char *mpi)
{
    struct settings own = settings_of_variant(variant, mpi, join(&transport->shows, " "));

    settings_put_all(&transport->settings, &own);
    free(own.mca.items);
    free(own.env.items);
}

static const char *flags_for(const char *name, const char *cure, const struct library *library)
{
    struct transport transport = {0};

    transport_find(library, base_transport(name), &transport);
    if (strchr(name, '+'))
        add_variant(&transport, strchr(name, '+') + 1, library->mpi);
    if (cure)
        add_variant(&transport, cure, library->mpi);
    const char *flags = settings_as_flags(&transport.settings, "--mca");
    transport_free(&transport);
    return flags;
}

const char *reproducer_flags(const struct entry *entry, const struct library *library)
{
    return flags_for(entry->reproducer.transport, NULL, library);
}

const char *reproducer_flags_with_cure(const struct entry *entry, const struct library *library)
{
    return entry->cure ? flags_for(entry->reproducer.transport, entry->cure, library) : NULL;
}

static int compare_bugs(const void *a, const void *b)
{
    const struct entry *x = &((const struct listed_bug *)a)->entry;
    const struct entry *y = &((const struct listed_bug *)b)->entry;

    return is_silent(x) != is_silent(y) ? is_silent(y) - is_silent(x)
                                        : strcmp(name_of(x), name_of(y));
}

void bug_list_sort(struct bug_list *listed_bugs)
{
    SORT(listed_bugs, compare_bugs);
}

static struct strings symptoms_of(const struct listed_bug *bug)
{
    struct strings symptoms = {0};

    if (is_silent(&bug->entry))
        PUSH(&symptoms, rc_outcome_names[OUTCOME_WRONG]);
    for (enum outcome outcome = OUTCOME_COUNT; outcome-- > 0;)
        if (bug->symptoms & 1U << outcome)
            add_once(&symptoms, rc_outcome_names[outcome]);
    return symptoms;
}

const char *bug_symptoms(const struct listed_bug *bug)
{
    struct strings symptoms = symptoms_of(bug);
    const char *words =
        format("%s%s", join(&symptoms, ", "), bug->entry.intermittent ? ", at times" : "");

    free(symptoms.items);
    return words;
}

static void write_line(FILE *file, const char *label, const char *value)
{
    if (or_else(value, NULL))
        fprintf(file, "  %s: %s\n", label, value);
}

void bug_list_write_text(const struct bug_list *listed_bugs, FILE *file)
{
    FOR_EACH (bug, listed_bugs) {
        const struct entry *entry = &bug->entry;
        fprintf(file, "\n%s: %s; %s%s\n  %s\n", name_of(entry), bug_symptoms(bug),
                bug->transports.count ? format("on %s", join(&bug->transports, ", "))
                                      : "not on the transports that were tried",
                bug->presumed ? " (presumed)" : "", entry->reason);
        write_line(file, "when", join(&entry->conditions, "; or "));
        write_line(file, "cause", entry->cause);
        write_line(file, "workaround", or_else(entry->avoid, "none is known"));
        write_line(file, "whose", entry->whose == WHOSE_LIBRARY ? NULL : whose_names[entry->whose]);
        write_line(file, "releases", entry_releases(entry));
        write_line(file, "report", entry->link);
        write_line(file, "reproducer", entry->reproducer.file ? reproducer_path(entry) : NULL);
    }
}

static json_t *json_list(const struct strings *strings)
{
    json_t *list = json_array();

    FOR_EACH (text, strings)
        json_array_append_new(list, json_string(printable(*text)));
    return list;
}

static json_t *json_reproducer(const struct entry *entry, const struct library *library)
{
    if (!entry->reproducer.file)
        return json_null();
    return json_pack("{ss sI ss ss? sb}", "path", printable(reproducer_path(entry)), "ranks",
                     (json_int_t)entry->reproducer.ranks, "flags", reproducer_flags(entry, library),
                     "flags_with_cure", reproducer_flags_with_cure(entry, library),
                     "has_workaround", entry->reproducer.has_workaround);
}

void bug_list_write_json(const struct bug_list *listed_bugs, FILE *file)
{
    json_t *bugs = json_array();
    struct text text = {0};

    FOR_EACH (bug, listed_bugs) {
        const struct entry *entry = &bug->entry;
        struct strings symptoms = symptoms_of(bug);
        json_array_append_new(
            bugs,
            json_pack("{ss ss ss? ss? ss sb sb sb so so so so so ss? ss? ss? so}", "name",
                      printable(name_of(entry)), "reason", entry->reason, "avoid", entry->avoid,
                      "link", entry->link, "whose", whose_names[entry->whose], "silent",
                      is_silent(entry), "presumed", bug->presumed, "intermittent",
                      entry->intermittent, "outcomes", json_list(&symptoms), "when",
                      json_list(&entry->conditions), "transports", json_list(&bug->transports),
                      "versions", json_list(&entry->versions), "fixed", json_list(&entry->fixed),
                      "cause", entry->cause, "cure", entry->cure, "instead", entry->instead,
                      "reproducer", json_reproducer(entry, &listed_bugs->library)));
        free(symptoms.items);
    }
    add_json(&text, json_pack("{si ss ss so}", "format", 1, "mpi", listed_bugs->library.mpi,
                              "version", listed_bugs->library.version, "bugs", bugs));
    fprintf(file, "%s\n", text_view(&text));
    text_clear(&text);
}

static void write_cell(FILE *file, const char *text)
{
    for (fputc(' ', file); *text; text++)
        fprintf(file, "%s%c", strchr("|*<", *text) ? "\\" : "", *text);
    fputs(" |", file);
}

void bug_list_write_table(const struct bug_list *listed_bugs, FILE *file)
{
    fputs("| bug | outcome | what goes wrong | transport | seen on | whose | workaround | "
          "reproducer |\n"
          "|---|---|---|---|---|---|---|---|\n",
          file);
    FOR_EACH (bug, listed_bugs) {
        const struct entry *entry = &bug->entry;
        fputc('|', file);
        write_cell(file, entry->link ? format("[`%s`](%s)", name_of(entry), entry->link)
                                     : format("`%s`", name_of(entry)));
        write_cell(file, bug_symptoms(bug));
        write_cell(file, entry->reason);
        write_cell(file, bug_carriers(bug));
        write_cell(file, entry_seen_on(entry));
        write_cell(file, whose_names[entry->whose]);
        write_cell(file, or_else(entry->avoid, "none is known"));
        write_cell(file, entry->reproducer.file
                             ? format("[%s](../reproducers/%s)", entry->reproducer.file,
                                      entry->reproducer.file)
                             : "none");
        fputc('\n', file);
    }
}
