/* Compares two libraries, releases or transports by their bugs. Case by case, each would look like
 * a regression of the other, since each has bugs that the other lacks. */
#include "harness/report/reports.h"

#include "harness/base/ranges.h"
#include "harness/report/bug_cases.h"
#include "harness/report/known.h"

#include <stdlib.h>

static const struct stack *first_usable(const struct run *run)
{
    FOR_EACH (stack, &run->stacks)
        if (stack_is_usable(stack))
            return stack;
    return NULL;
}

static bool share_a_transport(const struct run *old, const struct run *new)
{
    FOR_EACH (stack, &old->stacks)
        if (stack_is_usable(stack) && run_stack(new, stack->transport))
            return true;
    return false;
}

static bool is_release(const char *version)
{
    return regex_first("^[0-9.]+$", version) != NULL;
}

/* A branch calls itself a pre-release, such as 5.0.12a1, and takes other such names as it goes on.
 * On the day of a release it has that release's plain number, which is of the same series. */
static bool are_one_branch(const char *a, const char *b)
{
    static const char series[] = "^[0-9]+\\.[0-9]+";

    if (is_release(a) == is_release(b))
        return !is_release(a) || equal(a, b);
    return equal(regex_first(series, a), regex_first(series, b));
}

bool runs_are_of_one_branch(const struct run *old, const struct run *new)
{
    const struct stack *before = first_usable(old);
    const struct stack *after = first_usable(new);

    /* A run in which nothing works has no bugs to compare, and is a regression. */
    if (!before || !after)
        return true;
    return equal(before->mpi, after->mpi) && share_a_transport(old, new) &&
           are_one_branch(or_else(before->version, ""), or_else(after->version, ""));
}

static bool is_upgrade(const struct run *old, const struct run *new)
{
    const struct stack *before = first_usable(old);
    const struct stack *after = first_usable(new);

    return before && after && equal(before->mpi, after->mpi) && share_a_transport(old, new) &&
           compare_with_bound(or_else(after->version, ""), or_else(before->version, "")) > 0;
}

struct side {
    const char *letter;
    const struct run *run;
    struct shown_bugs bugs;
};

static struct side side_of(const char *letter, const struct run *run)
{
    struct side side = {letter, .run = run};

    FOR_EACH (stack, &run->stacks)
        shown_bugs_add(&side.bugs, run, stack);
    return side;
}

static void write_side(const struct side *side, FILE *file)
{
    const struct stack *first = first_usable(side->run);
    struct strings transports = {0};

    FOR_EACH (stack, &side->run->stacks)
        if (stack_is_usable(stack))
            PUSH(&transports, stack->transport);
    fprintf(file, "  %s: %s (%s)\n", side->letter,
            first ? format("%s %s over %s", first->title, first->version, join(&transports, ", "))
                  : "nothing was tested",
            side->run->directory);
    FOR_EACH (stack, &side->run->stacks)
        if (stack->problem && stack->state != STACK_ABSENT)
            fprintf(file, "     NOT TRUSTED: %s: %s\n", stack->transport, stack->problem);
    if (run_incompleteness(side->run))
        fprintf(file, "     INCOMPLETE: %s\n", run_incompleteness(side->run));
    free(transports.items);
}

/* Where both runs have a transport, a bug of that transport is looked for there. */
static struct trial trial_in(const struct shown_bug *bug, const struct run *run, bool own_transport)
{
    struct trial sum = {0};

    FOR_EACH (stack, &run->stacks) {
        const struct trial trial = shown_bug_trial(bug, run, stack, own_transport);
        sum.passed += trial.passed;
        sum.failed += trial.failed;
    }
    return sum;
}

static const char *transports_of(const struct shown_bug *bug)
{
    struct strings transports = {0};

    FOR_EACH (each, &bug->cases)
        add_once(&transports, each->transport);
    const char *list = join(&transports, ", ");
    free(transports.items);
    return list;
}

enum section { REGRESSED, ONLY_HERE, FAILS_OTHERWISE, NOT_TESTED, IN_BOTH, SECTION_COUNT };

struct line {
    enum section section;
    enum outcome outcome;
    const char *text;
};

struct lines {
    VECTOR_OF(struct line);
};

static struct line line_of(const struct shown_bug *bug, const struct side *other,
                           bool own_transport, bool can_regress)
{
    const struct shown_bug *same = shown_bug_like(&other->bugs, bug);
    const struct trial trial = trial_in(bug, other->run, own_transport);
    const bool is_unlisted = (!bug->name || bug->presumed) && !bug->intermittent;
    const char *there = "";
    enum section section = trial.failed ? FAILS_OTHERWISE : NOT_TESTED;

    if (same) {
        section = IN_BOTH;
        there = format("; in %s, on %s", other->letter, transports_of(same));
    } else if (trial.passed) {
        section = can_regress && is_unlisted ? REGRESSED : ONLY_HERE;
        there = format("; in %s, %s of its cases pass%s%s", other->letter,
                       with_commas(trial.passed), trial.passed == 1 ? "es" : "",
                       trial.failed ? format(" and %s fail", with_commas(trial.failed)) : "");
    }
    return (struct line){section, bug->outcome,
                         format("  %-6s %s%s, on %s%s\n         %s\n",
                                rc_outcome_names[bug->outcome],
                                or_else(bug->name, "(not on record)"),
                                bug->intermittent ? " (only in some runs)" : "", transports_of(bug),
                                there, brief_reason(bug->description))};
}

static struct lines lines_of(const struct side *side, const struct side *other, bool own_transport,
                             bool can_regress)
{
    struct lines lines = {0};

    FOR_EACH (bug, &side->bugs)
        PUSH(&lines, line_of(bug, other, own_transport, can_regress));
    return lines;
}

static size_t count_in(const struct lines *lines, enum section section)
{
    size_t count = 0;

    FOR_EACH (line, lines)
        count += line->section == section;
    return count;
}

static void write_section(FILE *file, const struct lines *lines, enum section section,
                          const char *title)
{
    if (count_in(lines, section) > 0)
        fprintf(file, "\n%s (%zu)\n", title, count_in(lines, section));
    for (size_t i = 0; i < SYMPTOM_COUNT; i++)
        FOR_EACH (line, lines)
            if (line->section == section && line->outcome == symptoms[i].outcome)
                fputs(line->text, file);
}

static void write_own_bugs(FILE *file, const struct lines *lines, const char *own,
                           const char *other)
{
    write_section(file, lines, ONLY_HERE, format("Only in %s", own));
    write_section(file, lines, FAILS_OTHERWISE,
                  format("In %s; in %s the same cases fail too, by another bug or one that is not "
                         "on record",
                         own, other));
    write_section(file, lines, NOT_TESTED, format("In %s; not tested in %s", own, other));
}

bool comparison_write(const struct run *old, const struct run *new, FILE *file)
{
    const bool own_transport = share_a_transport(old, new);
    struct side a = side_of("A", old);
    struct side b = side_of("B", new);
    const struct lines of_a = lines_of(&a, &b, own_transport, false);
    const struct lines of_b = lines_of(&b, &a, own_transport, is_upgrade(old, new));
    const bool regressed = count_in(&of_b, REGRESSED) > 0;

    fprintf(file, "%s: %zu bug%s in A, and %zu in B\n",
            regressed ? "REGRESSION in the later release" : "Compared by bug", a.bugs.count,
            plural(a.bugs.count), b.bugs.count);
    write_side(&a, file);
    write_side(&b, file);
    write_section(file, &of_b, REGRESSED, "Broke in B, and is not on record for that release");
    write_own_bugs(file, &of_b, "B", "A");
    write_own_bugs(file, &of_a, "A", "B");
    write_section(file, &of_a, IN_BOTH, "In both");
    free(of_a.items);
    free(of_b.items);
    shown_bugs_free(&a.bugs);
    shown_bugs_free(&b.bugs);
    return regressed;
}
