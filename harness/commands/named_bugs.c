#include "harness/commands/named_bugs.h"

#include "common/vocabulary.h"
#include "harness/base/definitions.h"
#include "harness/base/spelling.h"
#include "harness/commands/expectations.h"
#include "harness/judge/audit.h"
#include "harness/judge/explain.h"
#include "harness/suite/plan.h"
#include "harness/suite/where.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *hint_for_name(const struct entries *entries, const char *name)
{
    struct strings names = {0};

    FOR_EACH (entry, entries)
        if (entry->name)
            add_once(&names, entry->name);
    return did_you_mean(name, &names);
}

struct entries named_bugs(const struct strings *names, const struct sources *sources,
                          const char *mpi)
{
    const struct entries all = sources_survey(sources, mpi);
    struct entries named = {0};

    FOR_EACH (entry, &all)
        if (entry_has_a_name(entry, names))
            PUSH(&named, *entry);
    FOR_EACH (name, names) {
        bool found = false;
        FOR_EACH (entry, &named)
            found = found || entry_is_named(entry, lower_case(*name));
        if (!found)
            die(STATUS_USAGE, "no bug of %s is named \"%s\"%s; \"rmacheck bugs\" lists them", mpi,
                printable(*name), hint_for_name(&all, *name));
    }
    free(all.items);
    return named;
}

/* No stack has been probed when cases are chosen, so a "when" line cannot be asked in full. Leaving
 * out its words about the stack makes it wider, and an entry without a trigger takes in every case.
 * So the lines of a bug are tried in this order, and the first kind that finds any case decides. */
enum fit {
    FITS_THIS_RUN, /* it asks for traits or ids, and for no other ranks or nodes than the run has */
    FITS_OTHER_RUN, /* it asks for traits or ids */
    FITS_ANY_CASE,  /* it asks only about the stack, or about nothing */
    FIT_COUNT
};

struct line {
    const struct entry *entry;
    const char *traits;
    const char *size; /* its words about np and nodes */
};

struct lines {
    VECTOR_OF(struct line);
};

/* A site can define facts of its own. A key outside the registry is one, unless it is an axis. */
static bool is_about_cases(const char *text)
{
    struct rc_trait word;

    if (!rc_trait_next(&text, &word))
        return true;
    const struct rc_key *key = rc_key_of(&word);
    return key ? key->group != RC_ABOUT_STACK
               : some_case_meets(format("%.*s=*", (int)word.key_length, word.key));
}

static struct line line_of(const struct entry *entry, const char *condition)
{
    struct strings words = split(condition, " ");
    struct text traits = {0};
    struct text size = {0};

    FOR_EACH (word, &words) {
        if (regex_first("^(np|nodes)!?=", *word))
            text_add(&size, " %s", *word);
        else if (is_about_cases(*word))
            text_add(&traits, " %s", *word);
    }
    free(words.items);
    return (struct line){entry, text_finish(&traits), text_finish(&size)};
}

static struct lines lines_of(const struct entries *bugs, const char *name)
{
    struct lines lines = {0};

    FOR_EACH (entry, bugs) {
        if (!equal(entry->name, name))
            continue;
        if (entry->conditions.count == 0)
            PUSH(&lines, line_of(entry, ""));
        FOR_EACH (condition, &entry->conditions) {
            struct strings expanded = expand_crosses(*condition);
            FOR_EACH (each, &expanded)
                PUSH(&lines, line_of(entry, *each));
            free(expanded.items);
        }
    }
    return lines;
}

/* Returns 0 where hosts or a batch job decide the ranks, since those are not known yet. */
static uint64_t ranks_on_this_node(const struct site_request *site)
{
    if (site->hosts || site->hostfile || site->mpiexec ||
        allocation_find(definition_named("launcher", "generic"), &(struct strings){0}).hosts > 1)
        return 0;
    return site->np ? (uint64_t)site->np : 2;
}

static bool has_size(const struct line *line, uint64_t ranks, const struct test_case *each)
{
    return !*line->size || ranks == 0 ||
           rc_condition_holds(line->size,
                              format("nodes=1 np=%" PRIu64,
                                     each->ranks > 2 && each->ranks > ranks ? each->ranks : ranks));
}

static bool may_trigger(const struct line *line, enum fit fit, uint64_t ranks,
                        const struct test_case *each)
{
    const struct entry *entry = line->entry;
    const struct rule rule = {.entry = entry};

    if (fit != FITS_ANY_CASE && !*line->traits && entry->cases.count == 0)
        return false;
    return rc_condition_holds(line->traits, each->traits) && entry_takes_id(entry, each->id) &&
           (entry->kinds.count > 0 || rule_shows_in(&rule, each, PASS_NATIVE) ||
            rule_shows_in(&rule, each, PASS_VALGRIND)) &&
           (fit != FITS_THIS_RUN || has_size(line, ranks, each));
}

/* Adds the ids of the cases that may trigger a line. Returns whether there are any. */
static bool add_cases(struct table *ids, const struct lines *lines, enum fit fit, uint64_t ranks,
                      const struct plan *plan)
{
    bool found = false;

    FOR_EACH (each, plan) {
        FOR_EACH (line, lines) {
            if (!may_trigger(line, fit, ranks, each))
                continue;
            *table_at(ids, each->id) = 1;
            found = true;
        }
    }
    return found;
}

static struct plan plan_of_bugs(const struct options *options, const char *mpi)
{
    const struct sources sources = sources_from(&(struct options){.expected = options->expected});
    const int first_level = equal(options->level, "full");
    const uint64_t ranks = ranks_on_this_node(&options->site);
    struct entries bugs = named_bugs(&options->bugs, &sources, mpi);
    struct strings names = {0};
    struct table ids = {0};
    struct plan levels[2] = {{0}};
    int last_level = first_level;

    FOR_EACH (entry, &bugs)
        add_once(&names, entry->name);
    FOR_EACH (name, &names) {
        struct lines lines = lines_of(&bugs, *name);
        bool found = false;
        for (enum fit fit = 0; fit < FIT_COUNT && !found; fit++) {
            for (int full = first_level; full <= 1 && !found; full++) {
                if (levels[full].count == 0)
                    levels[full] =
                        plan_select(&(struct selection){full, options->operands, options->where});
                found = add_cases(&ids, &lines, fit, ranks, &levels[full]);
                if (found && full)
                    last_level = full;
            }
        }
        free(lines.items);
    }
    if (ids.count == 0)
        die(STATUS_USAGE, "no case triggers %s", printable(join(&options->bugs, ", ")));

    struct plan plan = {0};
    FOR_EACH (each, &levels[last_level])
        if (table_get(&ids, each->id))
            PUSH(&plan, *each);
    free(levels[0].items);
    free(levels[1].items);
    free(names.items);
    table_free(&ids);
    entries_free(&bugs);
    return plan;
}

bool asks_for_whole_level(const struct options *options, const struct strings *patterns)
{
    return patterns->count == 0 && !options->where && options->bugs.count == 0;
}

struct plan plan_asked_for(const struct options *options, const struct strings *patterns,
                           const char *mpi)
{
    const bool full = equal(options->level, "full");

    if (options->bugs.count > 0)
        return plan_of_bugs(options, mpi);
    struct plan plan = plan_select(&(struct selection){full, *patterns, options->where});
    if (equal(options->level, "smoke"))
        plan_keep_smoke(&plan);
    return plan;
}

static const char *fate_of(const struct audited *bug, const struct stack *stack, bool all_cases)
{
    if (bug->failed > 0)
        return format("still there, in %s case%s%s", with_commas(bug->failed), plural(bug->failed),
                      bug->passed ? format("; %s others pass", with_commas(bug->passed)) : "");
    if (bug->stacks == 0 || stack->problem || !stack->finished)
        return "not tested: none of its cases ran in the pass that shows it";
    if (bug->otherwise > 0)
        return format("did not show, but %s of its cases fail in another way",
                      with_commas(bug->otherwise));
    if (bug->intermittent)
        return "did not show; it is intermittent, so it takes many runs to say that it is gone";
    if (!all_cases)
        return "did not show in the cases that were chosen";
    return format("gone; for this transport, the entry at %s can go", bug->location);
}

void write_fate_of_bugs(const struct run *run, const struct options *options,
                        const struct sources *sources)
{
    const struct strings *names = &options->bugs;
    const bool all_cases = !options_leave_cases_out(options);

    putchar('\n');
    FOR_EACH (stack, &run->stacks) {
        if (!stack_is_usable(stack))
            continue;
        struct rules rules = rules_for(sources_load(sources, stack), stack);
        struct audit audit = {0};
        FOR_EACH (rule, &rules)
            if (entry_has_a_name(rule->entry, names))
                audit_stack(&audit, run, stack, &(struct rules){rule, .count = 1});
        FOR_EACH (bug, &audit)
            printf("%s: %s: %s\n", stack->transport, bug->name, fate_of(bug, stack, all_cases));
        if (audit.count == 0)
            printf("%s: %s: not expected with this library and transport\n", stack->transport,
                   printable(join(names, ", ")));
        audit_free(&audit);
        rules_free(&rules);
    }
}
