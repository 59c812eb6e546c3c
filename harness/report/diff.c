/* What changed between two runs, short enough to mail. */
#include "harness/report/reports.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LINES = 8 };

enum change { UNCHANGED, BROKE, STOPPED, FIXED, CHANGES };

static bool has_run(const struct result *result)
{
    return result && (result->outcome == OUTCOME_PASS || rc_is_failure(result->outcome));
}

/* The expected files decide which cases are left out because a similar one failed. So a case that
 * is newly left out says nothing about the library. */
static bool was_sampled(const struct result *result)
{
    return result && result->outcome == OUTCOME_NOT_RUN &&
           (diagnosis_of(result)->sampled || diagnosis_of(result)->why.entry);
}

/* Intermittent and advisory failures would be reported as changes night after night, so they do not
 * count. Leaks are compared separately, as findings. */
static bool counts_as_failed(const struct result *result)
{
    return result && rc_is_failure(result->outcome) && !rests_on_findings(result) &&
           (result->verdict == VERDICT_NEW || result->verdict == VERDICT_KNOWN);
}

/* The call of a crash or hang varies from run to run, so it is not compared. */
static bool is_alike(const struct failure *a, const struct failure *b)
{
    return a->outcome == b->outcome && equal(a->check, b->check) && equal(a->signal, b->signal) &&
           (a->outcome != OUTCOME_ERROR || equal(a->call, b->call));
}

static bool had_symptom(const struct result *old, const struct failure *failure)
{
    FOR_EACH (other, &diagnosis_of(old)->failures)
        if (is_alike(other, failure))
            return true;
    return is_alike(&diagnosis_of(old)->worst, failure);
}

/* A run of format 1 kept only one failure of each case. Against such a run, a further failure
 * counts as a change only if it makes the verdict new. */
static bool fails_in_a_new_way(const struct result *old, const struct result *new)
{
    const struct diagnosis *diagnosis = diagnosis_of(new);
    const bool comparable = diagnosis_of(old)->failures.count > 0 || old->verdict != VERDICT_NEW;

    FOR_EACH (failure, &diagnosis->failures)
        if (comparable && failure->verdict == VERDICT_NEW && !had_symptom(old, failure))
            return true;
    return new->verdict == VERDICT_NEW && !had_symptom(old, &diagnosis->worst);
}

static enum change change_of(const struct result *old, const struct result *new)
{
    if (!has_run(new)) {
        return has_run(old) && !was_sampled(new) && !starts_with(old->id, "finalize/") ? STOPPED
                                                                                       : UNCHANGED;
    }
    if (!counts_as_failed(new))
        return counts_as_failed(old) && new->verdict != VERDICT_FLAKY ? FIXED : UNCHANGED;
    if (!has_run(old))
        return new->verdict == VERDICT_NEW && !(was_sampled(old) && new->outcome >= OUTCOME_HANG)
                   ? BROKE
                   : UNCHANGED;
    const bool grew = diagnosis_of(new)->worst.bytes >
                      diagnosis_of(old)->worst.bytes + diagnosis_of(old)->worst.bytes / 4 + 8;
    return !rc_is_failure(old->outcome) || rests_on_findings(old) || old->outcome < new->outcome ||
                   grew || fails_in_a_new_way(old, new)
               ? BROKE
               : UNCHANGED;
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

/* Regroups the changed cases of `run` as the summary would. */
static struct strings describe_groups(const struct run *run, const struct run *old,
                                      const struct run *new, enum change change)
{
    struct groups groups = groups_of(run);
    struct strings lines = {0};

    FOR_EACH (group, &groups) {
        size_t kept = 0;
        FOR_EACH (result, &group->results)
            if (change_of(run_result(old, (*result)->transport, (*result)->id),
                          run_result(new, (*result)->transport, (*result)->id)) == change)
                group->results.items[kept++] = *result;
        group->results.count = kept;
        if (kept == 0 || !rc_is_failure(group->results.items[0]->outcome))
            continue;
        const struct result *first = group->results.items[0];
        if (change == BROKE)
            PUSH(&lines, format("%s\n    %s%s: %s\n    again: %s", cases_line(group),
                                rc_outcome_names[first->outcome],
                                kept > 1 ? format(" in %s", first->id) : "",
                                or_else(diagnosis_of(first)->worst.message, ""),
                                or_else(diagnosis_of(first)->again, "?")));
        else
            PUSH(&lines,
                 format("%s (was %s)", cases_line(group), rc_outcome_names[first->outcome]));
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
            if (equal(result->transport, stack->transport) && change_of(result, now) == STOPPED)
                PUSH(&stopped.results, result);
            unchecked += equal(result->transport, stack->transport) && result->valgrind_checked &&
                         result->outcome != OUTCOME_LEAK && now && now->outcome == OUTCOME_PASS &&
                         !now->valgrind_checked;
        }
        const struct stack *now = run_stack(new, stack->transport);
        if (stopped.results.count > 0)
            PUSH(&lines, format("%s%s", cases_line(&stopped),
                                now && now->problem ? format(" (%s)", now->problem) : ""));
        if (unchecked > 0)
            PUSH(&lines, format("%s: %s cases no longer go through Valgrind", stack->transport,
                                with_commas(unchecked)));
        free(stopped.results.items);
    }
    return lines;
}

/* The same block may be lost in one run and reachable in the next, and it is chance which case
 * first fills a pool. So the key leaves out the kind of a leak, and the case of a one-time one. */
static const char *leak_key(const struct finding *finding)
{
    const bool by_case = finding->at_startup || finding->growth_class != GROWTH_ONE_TIME;
    return format("%s\t%s\t%s\t%s\t%s", finding->transport,
                  is_leak_kind(finding->kind) ? "leak" : finding->kind, finding->owner,
                  finding->frames, by_case ? finding->id : "");
}

static struct table leak_sizes(const struct run *run)
{
    struct table sizes = {0};

    FOR_EACH (finding, &run->findings)
        *table_at(&sizes, leak_key(finding)) += finding->bytes ? finding->bytes : 1;
    return sizes;
}

static struct strings describe_leaks(const struct run *old, const struct run *new)
{
    struct table before = leak_sizes(old);
    struct table after = leak_sizes(new);
    struct table told = {0};
    struct strings lines = {0};

    FOR_EACH (finding, &new->findings) {
        const struct result *earlier = run_result(old, finding->transport, finding->id);
        const uint64_t was = table_get(&before, leak_key(finding));
        const uint64_t is = table_get(&after, leak_key(finding));
        /* The size of a one-time leak varies with the environment, so it is not compared. */
        const bool comparable =
            earlier && earlier->valgrind_checked &&
            (finding->growth_class == GROWTH_GROWS || !is_leak_kind(finding->kind));
        const bool grew = was == 0 || is > was + was / 16 + 8;
        /* A case that used to fail was not run under Valgrind, so its leak may be old. */
        const bool was_hidden =
            earlier && !earlier->valgrind_checked && earlier->outcome != OUTCOME_PASS;
        if (!grew || was_hidden || (!comparable && finding->verdict != VERDICT_NEW) ||
            (*table_at(&told, format("%s %s", finding->transport, finding_signature(finding))))++)
            continue;
        PUSH(&lines,
             format("%s: %s, %s in %s: %s (%s)", finding->transport, finding_owner(finding),
                    or_else(finding->frames, phase_names[finding->phase]), finding->id,
                    finding_headline(finding),
                    was ? format("%s bytes before", with_commas(was)) : "not there before"));
    }
    table_free(&before);
    table_free(&after);
    table_free(&told);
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
    const struct strings broke = describe_groups(new, old, new, BROKE);
    const struct strings leaks = describe_leaks(old, new);
    const struct strings fixed = describe_groups(old, old, new, FIXED);
    const struct strings stacks = describe_stacks(old, new);
    struct strings stopped = describe_stopped(old, new);
    const size_t causes = count_new_causes(new, NULL);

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
    write_section(file, "Changed in the stack", &stacks, SIZE_MAX);
    if (causes > 0)
        fprintf(file, "\nThe newer run has %zu new failure%s, counted by cause.\n", causes,
                plural(causes));
    return regressed;
}
