/* One screen about all transports, with which "make check" ends. Each transport's own summary has
 * the details. */
#include "harness/report/reports.h"

#include "harness/report/known.h"

#include <stdlib.h>
#include <string.h>

enum { WIDTH = 100, MOST_NEW_LINES = 8 };

static const char *library_of(const struct stack *stack)
{
    return format("%s %s", stack->title, stack->version);
}

static size_t count_with(const struct known_bugs *bugs, enum outcome outcome)
{
    size_t count = 0;

    FOR_EACH (bug, bugs)
        count += bug->outcomes >> outcome & 1;
    return count;
}

static void write_row(const struct run *run, const struct stack *stack, int width, FILE *file)
{
    const struct known_bugs bugs = known_bugs_of(run, stack);
    size_t ran = 0;

    FOR_EACH (result, &run->results)
        ran += equal(result->transport, stack->transport) &&
               (result->outcome == OUTCOME_PASS || rc_is_failure(result->outcome));
    fprintf(file, "  %-*s %9s %12zu %10zu %11zu %6zu %5zu\n", width, stack->transport,
            with_commas(ran), count_new_causes(run, stack->transport), bugs.count,
            count_with(&bugs, OUTCOME_WRONG), count_with(&bugs, OUTCOME_CRASH),
            count_with(&bugs, OUTCOME_HANG));
    free(bugs.items);
}

/* Wraps the list between its items. */
static void write_list(FILE *file, const char *title, const struct strings *items)
{
    size_t column = strlen("  :") + strlen(title);

    if (items->count == 0)
        return;
    fprintf(file, "  %s:", title);
    FOR_EACH (item, items) {
        if (column + strlen(" ,") + strlen(*item) > WIDTH) {
            fputs("\n   ", file);
            column = strlen("   ");
        }
        fprintf(file, " %s%s", *item, item == LAST(items) ? "\n" : ",");
        column += strlen(" ,") + strlen(*item);
    }
}

static void write_transports(const struct run *run, FILE *file)
{
    struct strings absent = {0};
    struct strings unproved = {0};
    size_t width = strlen("transport");

    FOR_EACH (stack, &run->stacks)
        if (stack_is_usable(stack) && strlen(stack->transport) > width)
            width = strlen(stack->transport);
    fprintf(file, "  %-*s cases run new failures known bugs: wrong data  crash  hang\n", (int)width,
            "transport");
    FOR_EACH (stack, &run->stacks) {
        if (stack_is_usable(stack))
            write_row(run, stack, (int)width, file);
        else if (stack->state == STACK_ABSENT)
            PUSH(&absent, stack->transport);
        if (stack_is_usable(stack) && stack->carriers[FLAVOUR_CREATE].path == PATH_UNPROVED)
            PUSH(&unproved, stack->transport);
    }
    write_list(file, "nothing shows that the data went through", &unproved);
    write_list(file, "not tested, because they are absent here or the same as one above", &absent);
    if (equal(run->level, "smoke") && !run->no_expected && absent.count < run->stacks.count)
        fputs("  the smoke level leaves out the cases that are known to hang\n", file);
    free(absent.items);
    free(unproved.items);
}

/* Each bug with that symptom, and its transports unless it has it on all of them. A variant is
 * named only if its transport lacks the bug. */
static struct strings bugs_with(const struct run *run, enum outcome outcome)
{
    struct strings names = {0};
    struct strings lines = {0};
    struct known_bugs *lists = allocate(run->stacks.count, sizeof *lists);
    size_t usable = 0;

    for (size_t i = 0; i < run->stacks.count; i++) {
        lists[i] = known_bugs_of(run, &run->stacks.items[i]);
        usable +=
            stack_is_usable(&run->stacks.items[i]) && !stack_is_variant(&run->stacks.items[i]);
        FOR_EACH (bug, &lists[i])
            if (bug->outcomes >> outcome & 1)
                add_once(&names, known_bug_name(bug));
    }
    SORT(&names, compare_strings);
    FOR_EACH (name, &names) {
        struct strings transports = {0};
        size_t plain = 0;
        for (size_t i = 0; i < run->stacks.count; i++) {
            const struct stack *stack = &run->stacks.items[i];
            FOR_EACH (bug, &lists[i]) {
                if (!(bug->outcomes >> outcome & 1) || !equal(known_bug_name(bug), *name) ||
                    contains(&transports, base_transport(stack->transport)))
                    continue;
                PUSH(&transports, stack->transport);
                plain += !stack_is_variant(stack);
            }
        }
        PUSH(&lines, plain == usable ? *name : format("%s (%s)", *name, join(&transports, " ")));
        free(transports.items);
    }
    for (size_t i = 0; i < run->stacks.count; i++)
        free(lists[i].items);
    free(lists);
    free(names.items);
    return lines;
}

static void write_known(const struct run *run, FILE *file)
{
    const char *title = "\nKnown bugs that showed, on each transport unless some are named. "
                        "\"rmacheck bugs\" has workarounds.\n";

    for (size_t i = 0; i < SYMPTOM_COUNT; i++) {
        struct strings bugs = bugs_with(run, symptoms[i].outcome);
        if (bugs.count > 0) {
            fputs(title, file);
            title = "";
        }
        write_list(file, symptoms[i].title, &bugs);
        free(bugs.items);
    }
}

static void write_new(const struct run *run, FILE *file)
{
    struct groups groups = groups_of(run);
    struct table causes = {0};
    struct strings lines = {0};

    FOR_EACH (stack, &run->stacks)
        if (stack_is_lost(stack))
            PUSH(&lines, format("%s: absent, though the baseline ran over it", stack->transport));
    FOR_EACH (group, &groups) {
        const struct result *first = group->results.items[0];
        if (first->verdict == VERDICT_NEW)
            PUSH(&lines, format("%s: %s in %s%s", first->transport,
                                rc_outcome_names[first->outcome], first->id,
                                group->results.count > 1
                                    ? format(" and %s more", with_commas(group->results.count - 1))
                                    : ""));
    }
    FOR_EACH (finding, &run->findings)
        if (finding->verdict == VERDICT_NEW && (*table_at(&causes, finding_cause(finding)))++ == 0)
            PUSH(&lines, format("%s: %s of %s in %s", finding->transport,
                                is_leak_kind(finding->kind) ? "leak" : "memory error",
                                finding_owner(finding), finding->id));
    if (lines.count > 0)
        fputs("\nNew failures\n", file);
    for (size_t i = 0; i < lines.count && i < MOST_NEW_LINES; i++)
        fprintf(file, "  %s\n", lines.items[i]);
    if (lines.count > MOST_NEW_LINES)
        fprintf(file, "  and %zu more\n", lines.count - MOST_NEW_LINES);
    free(lines.items);
    table_free(&causes);
    groups_free(&groups);
}

static void write_conclusion(const struct run *run, FILE *file)
{
    const size_t causes = count_new_causes(run, NULL);
    const enum status status = run_status(run);
    bool ran = false;

    fputc('\n', file);
    FOR_EACH (stack, &run->stacks)
        if (stack->problem && stack->state != STACK_ABSENT)
            fprintf(file, "%s: %s: %s\n", stack->state == STACK_BROKEN ? "BROKEN" : "NOT TRUSTED",
                    stack->transport, stack->problem);
    FOR_EACH (result, &run->results)
        ran = ran || result->outcome == OUTCOME_PASS || rc_is_failure(result->outcome);
    if (!run->complete)
        fputs("INCOMPLETE: not all of the runs have finished\n", file);
    if (causes > 0)
        fprintf(file, "%zu NEW FAILURE%s\n", causes, causes == 1 ? "" : "S");
    else if (status == STATUS_NEW_FAILURE)
        fputs("No new failure, but --strict fails the run.\n", file);
    else if (!ran)
        fputs("NOTHING WAS TESTED\n", file);
    else if (status != STATUS_UNTRUSTED)
        fputs("No new failure.\n", file);
}

void overview_write(const struct run *run, FILE *file)
{
    struct strings libraries = {0};

    FOR_EACH (stack, &run->stacks)
        if (stack_is_usable(stack))
            add_once(&libraries, library_of(stack));
    fprintf(file, "Summary of all transports%s%s\n", libraries.count ? ": " : "",
            join(&libraries, " and "));
    write_transports(run, file);
    write_known(run, file);
    write_new(run, file);
    write_conclusion(run, file);
    free(libraries.items);
}
