/* What changed between two runs, short enough to mail. What is a regression has been decided by
 * judge/baseline.c, as for --baseline. */
#include "harness/report/reports.h"

#include <stdlib.h>

enum { MOST_LINES = 8 };

static bool has_run(const struct result *result)
{
    return result && (result->outcome == OUTCOME_PASS || rc_is_failure(result->outcome));
}

/* Which cases rmacheck leaves out follows from the expected files, and from the other transports of
 * the run. So a case that is newly left out says nothing about the library, and nor does a race
 * that skipped by chance. Older runs mark a case only by the entry for which it was left out. */
static bool was_left_out(const struct result *result)
{
    return result && (result->omitted || result->by_chance ||
                      (result->outcome == OUTCOME_NOT_RUN &&
                       (diagnosis_of(result)->sampled || diagnosis_of(result)->why.entry)));
}

/* A skip is not counted here, because it is new. A failure at exit is a case only if it happens. */
static bool has_stopped(const struct result *old, const struct result *new)
{
    return has_run(old) && !has_run(new) && !was_left_out(new) &&
           !(new &&new->verdict == VERDICT_NEW) && !starts_with(old->id, "finalize/");
}

/* Intermittent and advisory failures would be reported as fixed every other night. */
static bool is_fixed(const struct result *old, const struct result *new)
{
    return rc_is_failure(old->outcome) &&
           (old->verdict == VERDICT_NEW || old->verdict == VERDICT_KNOWN) && new &&
           (new->outcome == OUTCOME_PASS ||
            (rests_on_findings(new) && diagnosis_of(new)->failures.count == 0));
}

static void write_section(FILE *file, const char *title, const struct strings *lines, size_t most)
{
    if (lines->count > 0)
        fprintf(file, "\n%s\n", title);
    for (size_t i = 0; i < lines->count && i < most; i++)
        fprintf(file, "  %s\n", lines->items[i]);
    if (lines->count > most)
        fprintf(file, "  and %zu more\n", lines->count - most);
}

static const char *cases_line(const struct group *group)
{
    const struct result *first = group->results.items[0];

    if (group->results.count == 1)
        return format("%s: %s", first->transport, first->id);
    return format("%s: %s cases, %s", first->transport, with_commas(group->results.count),
                  group_extent(group));
}

static struct strings describe_broken(const struct run *new)
{
    struct groups groups = groups_of(new);
    struct strings lines = {0};

    FOR_EACH (stack, &new->stacks)
        if (stack_is_lost(stack))
            PUSH(&lines, format("%s: absent: %s", stack->transport, or_else(stack->problem, "")));
    FOR_EACH (group, &groups) {
        const struct result *first = group->results.items[0];
        const struct diagnosis *diagnosis = diagnosis_of(first);
        if (first->verdict == VERDICT_NEW)
            PUSH(&lines,
                 format("%s\n    %s%s: %s%s", cases_line(group), rc_outcome_names[first->outcome],
                        group->results.count > 1 ? format(" in %s", first->id) : "",
                        or_else(diagnosis->worst.message, ""),
                        diagnosis->again ? format("\n    again: %s", diagnosis->again) : ""));
    }
    groups_free(&groups);
    return lines;
}

static struct strings describe_fixed(const struct run *old, const struct run *new)
{
    struct groups groups = groups_of(old);
    struct strings lines = {0};

    FOR_EACH (group, &groups) {
        size_t kept = 0;
        FOR_EACH (result, &group->results)
            if (is_fixed(*result, run_result(new, (*result)->transport, (*result)->id)))
                group->results.items[kept++] = *result;
        group->results.count = kept;
        if (kept > 0)
            PUSH(&lines, format("%s (was %s)", cases_line(group),
                                rc_outcome_names[group->results.items[0]->outcome]));
    }
    groups_free(&groups);
    return lines;
}

static struct strings describe_stopped(const struct run *old, const struct run *new)
{
    struct strings lines = {0};

    FOR_EACH (stack, &old->stacks) {
        struct group stopped = {0};
        size_t unchecked = 0;
        FOR_EACH (result, &old->results) {
            const struct result *now = run_result(new, result->transport, result->id);
            if (equal(result->transport, stack->transport) && has_stopped(result, now))
                PUSH(&stopped.results, result);
            unchecked += equal(result->transport, stack->transport) && result->valgrind_checked &&
                         result->outcome != OUTCOME_LEAK && now && now->outcome == OUTCOME_PASS &&
                         !now->valgrind_checked;
        }
        const struct stack *now = run_stack(new, stack->transport);
        if (stopped.results.count > 0)
            PUSH(&lines, format("%s%s", cases_line(&stopped),
                                now && now->problem ? format(" (%s)", now->problem) : ""));
        /* Which cases the leak screen adds varies from run to run. A run that misses a leak check
         * that it needs says so itself, so only the loss of the whole pass counts here. */
        if (unchecked > 0 && now && now->valgrind_checked == 0)
            PUSH(&lines, format("%s: %s cases no longer go through Valgrind", stack->transport,
                                with_commas(unchecked)));
        free(stopped.results.items);
    }
    return lines;
}

static struct strings describe_leaks(const struct run *new)
{
    struct finding_groups groups = finding_groups_of(&new->findings);
    struct strings lines = {0};

    FOR_EACH (group, &groups) {
        const struct finding *finding = group->first;
        if (finding->verdict == VERDICT_NEW)
            PUSH(&lines,
                 format("%s: %s, %s in %s: %s (%s)", finding->transport, finding_owner(finding),
                        or_else(finding->frames, phase_names[finding->phase]), finding->id,
                        finding_headline(finding),
                        or_else(finding->why.note, "not there in the baseline")));
    }
    finding_groups_free(&groups);
    return lines;
}

static void note_change(struct strings *lines, const char *what, const char *old, const char *new)
{
    if (!equal(or_else(old, ""), or_else(new, "")))
        add_once(lines, format("%s: %s -> %s", what, or_else(old, "none"), or_else(new, "none")));
}

/* Each item of the two lists is NAME=VALUE. */
static void note_settings(struct strings *lines, const struct strings *old,
                          const struct strings *new)
{
    FOR_EACH (setting, new)
        if (!contains(old, *setting) && !starts_with(*setting, "SLURM_"))
            add_once(lines, format("now set: %s", *setting));
    FOR_EACH (setting, old)
        if (!contains(new, *setting) && !starts_with(*setting, "SLURM_"))
            add_once(lines, format("no longer set: %s", *setting));
}

static void note_options(struct strings *lines, const struct stack *old, const struct stack *new)
{
    struct strings before = {0};
    struct strings after = {0};

    if (old->options && new->options && shell_split(old->options, &before) &&
        shell_split(new->options, &after))
        note_settings(lines, &before, &after);
    if (equal(old->options, new->options) && old->np == new->np)
        note_change(lines, "launcher", old->command, new->command);
    note_change(lines, "ranks", with_commas(old->np), with_commas(new->np));
    free(before.items);
    free(after.items);
}

static void describe_stack(struct strings *lines, const struct stack *old, const struct stack *new)
{
    note_change(lines, new->transport, stack_state_names[old->state],
                stack_state_names[new->state]);
    if (!stack_is_usable(old) || !stack_is_usable(new))
        return;
    note_change(lines, "library", format("%s %s", old->title, old->version),
                format("%s %s", new->title, new->version));
    if (equal(old->version, new->version) &&
        (!equal(old->library, new->library) ||
         (old->library_hash && new->library_hash && !equal(old->library_hash, new->library_hash))))
        add_once(lines, "library: another build of the same version");
    note_change(lines, "library file", old->library_path, new->library_path);
    note_options(lines, old, new);
    note_change(lines, "Valgrind", old->valgrind, new->valgrind);
    note_change(lines, "sanitizer", old->sanitizer, new->sanitizer);
    note_change(lines, "placement", old->placement, new->placement);
    for (size_t i = 0; i < FLAVOUR_COUNT; i++)
        note_change(lines, format("%s, %s windows", new->transport, flavour_names[i]),
                    path_names[old->carriers[i].path], path_names[new->carriers[i].path]);
    if (equal(old->version, new->version))
        note_change(lines, new->transport, stack_headline(old, FLAVOUR_CREATE),
                    stack_headline(new, FLAVOUR_CREATE));
}

static struct strings describe_stacks(const struct run *old, const struct run *new)
{
    struct strings lines = {0};
    struct strings before = split(or_else(old->environment, ""), "\n");
    struct strings after = split(or_else(new->environment, ""), "\n");

    FOR_EACH (stack, &new->stacks) {
        if (run_stack(old, stack->transport))
            describe_stack(&lines, run_stack(old, stack->transport), stack);
        else
            PUSH(&lines,
                 format("%s: added, %s", stack->transport, stack_state_names[stack->state]));
    }
    note_change(&lines, "suite", old->suite, new->suite);
    note_change(&lines, "level", old->level, new->level);
    note_settings(&lines, &before, &after);
    free(before.items);
    free(after.items);
    return lines;
}

bool diff_write(const struct run *old, const struct run *new, FILE *file)
{
    const struct strings broke = describe_broken(new);
    const struct strings leaks = describe_leaks(new);
    const struct strings fixed = describe_fixed(old, new);
    const struct strings stacks = describe_stacks(old, new);
    struct strings stopped = describe_stopped(old, new);
    size_t lasting = 0;
    size_t left_out = 0;

    FOR_EACH (result, &new->results) {
        lasting += diagnosis_of(result)->why.old;
        left_out += was_left_out(result) && has_run(run_result(old, result->transport, result->id));
    }
    if (run_incompleteness(new))
        PUSH(&stopped, run_incompleteness(new));
    const bool regressed = broke.count + leaks.count + stopped.count > 0;
    fprintf(file, "%s on %s, from %s to %s\n",
            regressed                    ? "REGRESSION"
            : fixed.count + stacks.count ? "No regression"
                                         : "No change",
            or_else(new->host, "?"), or_else(old->started, "?"), or_else(new->started, "?"));
    write_section(file, "Broke", &broke, MOST_LINES);
    write_section(file, "Leaks and memory errors that grew or appeared", &leaks, MOST_LINES);
    write_section(file, "Stopped running", &stopped, MOST_LINES);
    write_section(file, "Fixed", &fixed, MOST_LINES);
    write_section(file, "Changed in the library or its settings", &stacks, SIZE_MAX);
    if (lasting > 0)
        fprintf(file, "\nOld: %s case%s with no entry failed in the same way before.\n",
                with_commas(lasting), plural(lasting));
    if (left_out > 0)
        fprintf(file, "\nNot compared: rmacheck left out %s case%s that ran before.\n",
                with_commas(left_out), plural(left_out));
    return regressed;
}
