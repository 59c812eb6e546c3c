#include "harness/report/reports.h"

#include "harness/base/files.h"
#include "harness/detect/proof.h"
#include "harness/launch/launch.h"
#include "harness/report/known.h"
#include "harness/report/warnings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NEW_GROUPS = 10, MOST_OTHER_GROUPS = 14, MOST_FRAMES = 6, MOST_STALE = 5 };

const char *stack_headline(const struct stack *stack, enum flavour flavour)
{
    if (!stack->carriers[0].facts)
        return or_else(stack->library, NULL) ? format("%s %s", stack->title, stack->version)
                                             : "no MPI";
    return format("%s %s, %s", stack->title, stack->version,
                  describe_facts(stack->carriers[flavour].facts));
}

static const char *carrier_fate(const struct stack *stack, const struct carrier *carrier)
{
    if (carrier->problem)
        return format("fail with %s", carrier->problem);
    if (carrier->path == PATH_BYPASSED)
        return format("bypassed it (their data went through %s)",
                      strstr(or_else(carrier->facts, ""), "memory=shared")
                          ? "shared memory"
                          : describe_facts(carrier->facts));
    if (carrier->path == PATH_PROVED)
        return "proved to use this transport";
    return format("unproved (%s which transport carries their data)",
                  stack->probe_death ? "the probe died before it showed"
                                     : "the library does not show");
}

static const char *window_fates(const struct stack *stack)
{
    struct strings fates = {0};
    struct text text = {0};

    for (size_t i = 0; i < FLAVOUR_COUNT; i++)
        add_once(&fates, carrier_fate(stack, &stack->carriers[i]));
    FOR_EACH (fate, &fates) {
        const char *separator = text.count ? "; " : "";
        for (size_t i = 0; i < FLAVOUR_COUNT; i++) {
            if (equal(carrier_fate(stack, &stack->carriers[i]), *fate)) {
                text_add(&text, "%s%s", separator, flavour_names[i]);
                separator = ", ";
            }
        }
        text_add(&text, " %s", *fate);
    }
    free(fates.items);
    return text_finish(&text);
}

void summary_write_stack(const struct stack *stack, FILE *file)
{
    if (!stack_is_usable(stack)) {
        fprintf(file, "%s: %s: %s\n", stack->transport,
                stack->state == STACK_BROKEN ? "BROKEN" : stack_state_names[stack->state],
                or_else(stack->problem, ""));
        if (stack->state == STACK_BROKEN && stack->command)
            fprintf(file, "  launched as: %s PROGRAM\n", stack->command);
        return;
    }
    fprintf(file, "%s: %s, %" PRIu64 " rank%s%s\n", stack->transport,
            stack_headline(stack, FLAVOUR_CREATE), stack->np, plural(stack->np),
            stack->nodes > 1 ? format(" on %s", stack->placement) : "");
    if (stack->carriers[0].probed)
        fprintf(file, "  windows: %s\n", window_fates(stack));
    if (stack->sanitizer)
        fprintf(file, "  memory: %s takes the place of Valgrind, which cannot run with it\n",
                stack->sanitizer);
    if (stack->probe_death)
        fprintf(file, "  THE PROBE DIED after MPI_Init, so known bugs may show as new: %s\n",
                stack->probe_death);
    if (stack->problem)
        fprintf(file, "  NOT TRUSTED: %s\n", stack->problem);
}

static void write_lines(FILE *file, const char *indent, const char *text, size_t most)
{
    struct strings lines = split(or_else(text, ""), "\n");

    for (size_t i = 0; i < lines.count && i < most; i++)
        fprintf(file, "%s%s\n", indent, lines.items[i]);
    if (lines.count > most && most < MOST_FRAMES)
        fprintf(file, "%sand %zu more\n", indent, lines.count - most);
    free(lines.items);
}

static void write_explanation(FILE *file, const struct explanation *why)
{
    if (why->note)
        fprintf(file, "  %s%s%s%s%s\n", why->note, why->reason ? ": " : "",
                or_else(why->reason, ""), why->link ? " " : "", or_else(why->link, ""));
}

static void write_other_failures(const struct diagnosis *diagnosis, FILE *file)
{
    struct strings others = {0};

    FOR_EACH (failure, &diagnosis->failures)
        if (!same_symptom(failure, &diagnosis->worst))
            add_once(&others, format("%s%s",
                                     failure->verdict == VERDICT_NEW ? ""
                                     : failure->old                  ? "old "
                                                                     : "known ",
                                     symptom_name(failure)));
    if (others.count > 0)
        fprintf(file, "  also: %s\n", join(&others, "; "));
    free(others.items);
}

static const char *leak_checker(const struct run *run)
{
    FOR_EACH (stack, &run->stacks)
        if (stack->sanitizer)
            return "LeakSanitizer";
    return "Valgrind";
}

/* A user's program mostly fails alike over several transports. This names them, or gives NULL for a
 * result that an earlier one stands for. */
static const char *transports_with(const struct run *run, const struct result *result)
{
    struct strings transports = {0};

    if (!equal(run->plan, "exec") || run->stacks.count == 1)
        return "";
    FOR_EACH (other, &run->results) {
        if (other->verdict != result->verdict || other->outcome != result->outcome)
            continue;
        if (other < result)
            return NULL;
        PUSH(&transports, other->transport);
    }
    const char *text = format("  over %s\n", join(&transports, ", "));
    free(transports.items);
    return text;
}

static void write_new_group(const struct run *run, const struct group *group, FILE *file)
{
    const struct result *first = group->results.items[0];
    const struct diagnosis *diagnosis = diagnosis_of(first);

    fprintf(file, "\nNEW %-6s %s   %s%s\n", rc_outcome_names[first->outcome], first->id,
            stack_headline(run_stack(run, first->transport), first->flavour),
            first->pass == PASS_VALGRIND ? format(", under %s", leak_checker(run)) : "");
    fputs(transports_with(run, first), file);
    write_lines(file, "  ", diagnosis->worst.message, MOST_FRAMES);
    write_lines(file, "    ", diagnosis->worst.backtrace, MOST_FRAMES);
    write_other_failures(diagnosis, file);
    if (group->results.count > 1)
        fprintf(file, "  and %s more like it, %s\n", with_commas(group->results.count - 1),
                group_extent(group));
    write_explanation(file, &diagnosis->why);
    if (diagnosis->again)
        fprintf(file, "  again: %s\n", diagnosis->again);
}

void summary_write_finding(const struct finding_group *group, const char *label, FILE *file)
{
    static const char *const growth[] = {[GROWTH_UNKNOWN] = "; not known whether it grows with use",
                                         [GROWTH_ONE_TIME] = "; allocated only once",
                                         [GROWTH_GROWS] = "; grows with use"};
    const struct finding *finding = group->first;

    fprintf(file, "\n%s%s: %s\n", label, finding_owner(finding), finding_headline(finding));
    fprintf(file, "  phase: %s%s%s; on %" PRIu64 " rank%s", phase_names[finding->phase],
            finding->call ? format(", in %s", finding->call) : "",
            is_leak_kind(finding->kind) ? growth[finding->growth_class] : "", finding->ranks,
            plural(finding->ranks));
    fprintf(file, "%s\n",
            group->ids.count > 1 && finding->transport
                ? format("; in %s cases", with_commas(group->ids.count))
                : "");
    write_lines(file, "    ", finding->backtrace, MOST_FRAMES);
    write_explanation(file, &finding->why);
    if (finding->again)
        fprintf(file, "  again: %s\n", finding->again);
}

/* Returns how many causes there was no room for. */
static size_t write_new_findings(const struct run *run, const struct finding_groups *findings,
                                 FILE *file)
{
    struct table sites = {0};
    size_t count = 0;

    FOR_EACH (group, findings)
        *table_at(&sites, finding_cause(group->first)) += group->first->verdict == VERDICT_NEW;
    FOR_EACH (group, findings) {
        const struct finding *finding = group->first;
        size_t *untold = table_at(&sites, finding_cause(finding));

        if (finding->verdict != VERDICT_NEW || *untold == 0)
            continue;
        if (count++ < MOST_NEW_GROUPS / 2) {
            summary_write_finding(
                group,
                format("NEW %-6s %s   %s\n  ", is_leak_kind(finding->kind) ? "leak" : "memory",
                       finding->id,
                       stack_headline(run_stack(run, finding->transport), FLAVOUR_CREATE)),
                file);
            if (*untold > 1)
                fprintf(file, "  and %zu more like it, of %s\n", *untold - 1, finding->owner);
        }
        *untold = 0;
    }
    table_free(&sites);
    return count > MOST_NEW_GROUPS / 2 ? count - MOST_NEW_GROUPS / 2 : 0;
}

static void write_new(const struct run *run, const struct groups *groups,
                      const struct finding_groups *findings, FILE *file)
{
    size_t count = 0;

    FOR_EACH (group, groups)
        if (group->results.items[0]->verdict == VERDICT_NEW &&
            transports_with(run, group->results.items[0]) && count++ < MOST_NEW_GROUPS)
            write_new_group(run, group, file);
    const size_t hidden = (count > MOST_NEW_GROUPS ? count - MOST_NEW_GROUPS : 0) +
                          write_new_findings(run, findings, file);

    if (hidden)
        fprintf(file, "\nand %zu more group%s of new failures; report.html has them all\n", hidden,
                plural(hidden));
}

static const char *other_line(const struct group *group)
{
    const struct result *first = group->results.items[0];
    const struct diagnosis *diagnosis = diagnosis_of(first);
    const char *what =
        diagnosis->why.reason && !diagnosis->why.old
            ? brief_reason(diagnosis->why.reason)
            : format("%s: %s", first->id, brief_reason(or_else(diagnosis->worst.message, "")));

    if (first->verdict == VERDICT_FIXED)
        what = format("%s, which %s expects to fail", first->id, diagnosis->why.entry);
    return format("  %-8s %5s %-5s  %s", verdict_label(first->verdict, &diagnosis->why),
                  with_commas(group->results.count), rc_outcome_names[first->outcome], what);
}

static const char *known_line(const struct known_bug *bug)
{
    return format("  %-8s %5s %-5s  %s",
                  bug->why.presumed ? "presumed" : verdict_names[bug->verdict],
                  bug->cases ? with_commas(bug->cases) : "", rc_outcome_names[bug->outcome],
                  brief_reason(bug->why.reason));
}

static void add_old_lines(struct strings *lines, const struct stack *stack,
                          const struct groups *groups, const struct finding_groups *findings)
{
    struct table causes = {0};

    FOR_EACH (group, groups)
        if (diagnosis_of(group->results.items[0])->why.old &&
            equal(group->results.items[0]->transport, stack->transport))
            PUSH(lines, other_line(group));
    FOR_EACH (group, findings) {
        const struct finding *finding = group->first;
        if (finding->why.old && equal(finding->transport, stack->transport) &&
            (*table_at(&causes, finding_cause(finding)))++ == 0)
            PUSH(lines, format("  %-8s %5s %-5s  %s: %s: %s", "old", "",
                               is_leak_kind(finding->kind) ? "leak" : "memory", finding->id,
                               finding_owner(finding), finding_headline(finding)));
    }
    table_free(&causes);
}

static void write_baseline(const struct run *run, const struct stack *stack, FILE *file)
{
    if (stack_is_lost(stack))
        fprintf(file, "NEW absent %s, which the baseline ran over\n", stack->transport);
    if (stack->baseline)
        fprintf(file, "  baseline: %s (%s)\n", run->baseline, stack->baseline);
    else if (run->baseline && stack_is_usable(stack))
        fprintf(file, "  baseline: NONE, as %s did not run over %s\n", run->baseline,
                stack->transport);
}

static void write_others(const struct run *run, const struct stack *stack,
                         const struct groups *groups, const struct finding_groups *findings,
                         FILE *file)
{
    const struct known_bugs bugs = known_bugs_of(run, stack);
    struct strings lines = {0};

    if (bugs.count > 0)
        fprintf(file, "  %s\n", known_bugs_headline(&bugs));
    FOR_EACH (group, groups)
        if (group->results.items[0]->verdict == VERDICT_FIXED &&
            equal(group->results.items[0]->transport, stack->transport))
            PUSH(&lines, other_line(group));
    add_old_lines(&lines, stack, groups, findings);
    FOR_EACH (bug, &bugs)
        PUSH(&lines, known_line(bug));
    free(bugs.items);
    FOR_EACH (group, groups)
        if (group->results.items[0]->verdict == VERDICT_ADVISORY &&
            equal(group->results.items[0]->transport, stack->transport))
            PUSH(&lines, other_line(group));
    FOR_EACH (group, findings) {
        const struct finding *finding = group->first;
        if (finding->verdict == VERDICT_ADVISORY && !is_minor_finding(finding) &&
            !is_unfreed_note(finding) && equal(finding->transport, stack->transport))
            add_once(&lines, format("  %-8s %5s %-5s  %s", verdict_names[finding->verdict], "",
                                    is_leak_kind(finding->kind) ? "leak" : "memory",
                                    finding->why.reason ? brief_reason(finding->why.reason)
                                                        : finding_headline(finding)));
    }
    for (size_t i = 0; i < lines.count && i < MOST_OTHER_GROUPS; i++)
        fprintf(file, "%s\n", lines.items[i]);
    if (lines.count > MOST_OTHER_GROUPS)
        fprintf(file, "  and %zu more, none of them new\n", lines.count - MOST_OTHER_GROUPS);
    free(lines.items);
}

static void write_owners(const struct stack *stack, const struct owner_totals *totals, FILE *file)
{
    struct strings known = {0};

    FOR_EACH (total, totals) {
        if (!equal(total->transport, stack->transport))
            continue;
        if (total->verdict == VERDICT_KNOWN)
            PUSH(&known, format("%s %s", total->owner, with_commas(total->bytes)));
        else
            fprintf(
                file, "  %-8s %5s %-5s  %s leaves %s byte%s in %s block%s, %s\n",
                verdict_names[total->verdict], "", "leak", total->owner, with_commas(total->bytes),
                plural(total->bytes), with_commas(total->blocks), plural(total->blocks),
                total->largest->growth_class == GROWTH_ONE_TIME ? "once" : "which may not grow");
    }
    if (known.count > 0)
        fprintf(file, "  known leaks that do not grow, in bytes: %s\n", join(&known, "; "));
    free(known.items);
}

const char *valgrind_count(const struct run *run, const char *transport)
{
    uint64_t count = 0;

    FOR_EACH (result, &run->results)
        count += result->valgrind_checked && (!transport || equal(result->transport, transport));
    return format("%s checked by %s", with_commas(count), leak_checker(run));
}

const char *run_incompleteness(const struct run *run)
{
    if (run->complete)
        return NULL;
    if (run->shards > 1)
        return format("not all %" PRIu64
                      " shards have finished, with one library and the same settings",
                      run->shards);
    /* --resume would meet the same instruction, and refuses any other library or Valgrind. */
    FOR_EACH (stack, &run->stacks)
        if (ends_with(or_else(stack->problem, ""), unknown_instruction))
            return "the run did not finish";
    return "the run did not finish; \"rmacheck run --resume --out DIR\" goes on with it";
}

static void add_label(struct strings *labels, enum verdict verdict, const struct explanation *why)
{
    if (why->presumed && verdict != VERDICT_NEW)
        add_once(labels, "presumed");
    add_once(labels, verdict_label(verdict, why));
}

/* Explains those labels of the summary that the run has. */
static void write_legend(const struct run *run, FILE *file)
{
    static const char *const meanings[][2] = {
        {"presumed", "a bug that is on record for other releases, and not known to be fixed here"},
        {"flaky", "a known bug of the library that shows only in some runs"},
        {"advisory",
         "for your information; it breaks no promise of the standard, and fails no run"},
        {"old", "no known bug explains it, but it was there in the baseline run too"},
        {"fixed", "it passed, although a known bug should make it fail"},
    };
    struct strings labels = {0};
    const char *gap = "\n";

    FOR_EACH (result, &run->results)
        if (result->verdict != VERDICT_OK)
            add_label(&labels, result->verdict, &diagnosis_of(result)->why);
    FOR_EACH (finding, &run->findings)
        add_label(&labels, finding->verdict, &finding->why);
    for (size_t i = 0; i < COUNT(meanings); i++) {
        if (!contains(&labels, meanings[i][0]))
            continue;
        fprintf(file, "%s  (%s: %s)\n", gap, meanings[i][0], meanings[i][1]);
        gap = "";
    }
    free(labels.items);
}

static void write_totals(const struct run *run, FILE *file)
{
    size_t outcomes[OUTCOME_COUNT] = {0};
    size_t verdicts[VERDICT_COUNT] = {0};
    size_t new_findings = 0;
    size_t old = 0;

    FOR_EACH (result, &run->results) {
        outcomes[result->outcome] += result->verdict != VERDICT_NEW;
        if (diagnosis_of(result)->why.old)
            old++;
        else
            verdicts[result->verdict]++;
    }
    FOR_EACH (finding, &run->findings)
        new_findings += finding->verdict == VERDICT_NEW;
    fprintf(file, "\n%s case%s: %s new", with_commas(run->results.count),
            plural(run->results.count), with_commas(verdicts[VERDICT_NEW]));
    if (old)
        fprintf(file, ", %s old", with_commas(old));
    for (size_t verdict = VERDICT_NEW - 1; verdict > VERDICT_OK; verdict--)
        if (verdicts[verdict])
            fprintf(file, ", %s %s", with_commas(verdicts[verdict]), verdict_names[verdict]);
    fprintf(file, ", %s passed", with_commas(outcomes[OUTCOME_PASS] - verdicts[VERDICT_FIXED]));
    if (outcomes[OUTCOME_SKIP])
        fprintf(file, ", %s skipped", with_commas(outcomes[OUTCOME_SKIP]));
    if (outcomes[OUTCOME_NOT_RUN])
        fprintf(file, ", %s not run (similar cases stand for them)",
                with_commas(outcomes[OUTCOME_NOT_RUN]));
    if (new_findings)
        fprintf(file, "; %s new finding%s", with_commas(new_findings), plural(new_findings));
    fprintf(file, "; %s; %" PRIu64 " s\n", valgrind_count(run, NULL), run->seconds);
    if (run->results.count == outcomes[OUTCOME_SKIP])
        fputs("NOTHING WAS TESTED\n", file);
}

void summary_write(const struct run *run, FILE *file)
{
    struct groups groups = groups_of(run);
    struct finding_groups findings = finding_groups_of(&run->findings);
    const struct owner_totals totals = owner_totals_of(&findings);

    write_new(run, &groups, &findings, file);
    fputc('\n', file);
    FOR_EACH (stack, &run->stacks) {
        summary_write_stack(stack, file);
        write_baseline(run, stack, file);
        write_others(run, stack, &groups, &findings, file);
        if (stack->presumed_not_shown)
            fprintf(file,
                    "  presumed, but did not show (bugs of other releases; \"rmacheck accept\" "
                    "records them as fixed here): %s\n",
                    stack->presumed_not_shown);
        write_owners(stack, &totals, file);
        fputs(or_else(stack->advice, ""), file);
        write_lines(file, "  ", stack->whose_failure_reason, MOST_FRAMES);
        write_lines(file, "  stale entry ", stack->stale, MOST_STALE);
    }
    warnings_write(run, file);
    write_legend(run, file);
    write_totals(run, file);
    if (run_incompleteness(run))
        fprintf(file, "INCOMPLETE: %s\n", run_incompleteness(run));
    free(totals.items);
    finding_groups_free(&findings);
    groups_free(&groups);
}
