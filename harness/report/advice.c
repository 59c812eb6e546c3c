#include "harness/report/advice.h"

#include "harness/detect/proof.h"
#include "harness/judge/workarounds.h"
#include "harness/report/known.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* These keep the summary on one screen. */
enum { MOST_NAMES_IN_A_ROW = 3, MOST_HAZARDS = 4 };

static const char *const evidence_words[EVIDENCE_COUNT] = {
    [EVIDENCE_CLEARED] = "ruled out",
    [EVIDENCE_NOT_TESTED] = "not tested",
    [EVIDENCE_NOT_SHOWN] = "not seen this time",
    [EVIDENCE_CONFIRMED] = "seen",
};

static const char *conditions_of(const struct stack *stack)
{
    return format("%s %s, %" PRIu64 " rank%s on %" PRIu64 " node%s", stack->title, stack->version,
                  stack->np, plural(stack->np), stack->nodes, plural(stack->nodes));
}

static const char *carrier_of(const struct choice *choice)
{
    return describe_facts(choice_stack(choice)->carriers[FLAVOUR_CREATE].facts);
}

static const char *hazards_in_a_row(const struct choice *choice)
{
    const struct stack *stack = choice_stack(choice);
    struct text text = {0};

    for (size_t i = 0; i < choice->hazards.count && i < MOST_NAMES_IN_A_ROW; i++) {
        const struct hazard *hazard = &choice->hazards.items[i];
        text_add(&text, "%s%s%s", i ? ", " : "", hazard->name,
                 hazard->evidence == EVIDENCE_CONFIRMED
                     ? ""
                     : format(" (%s)", evidence_words[hazard->evidence]));
    }
    if (choice->hazards.count > MOST_NAMES_IN_A_ROW)
        text_add(&text, " and %zu more", choice->hazards.count - MOST_NAMES_IN_A_ROW);
    return or_else(text_finish(&text),
                   stack->calls_unseen ? "not tested: its calls were not seen" : "none");
}

static const char *program_cells(const struct choice *choice)
{
    const char *ending = !choice->failure                           ? "exits 0"
                         : choice->failure->outcome == OUTCOME_HANG ? "HANGS"
                                                                    : "FAILS";

    return format("%-7s  %s", ending, hazards_in_a_row(choice));
}

static const char *site_cells(const struct choice *choice)
{
    const size_t wrong = count_hazards(choice, OUTCOME_WRONG);
    size_t untested = 0;
    size_t unlisted = 0;

    FOR_EACH (hazard, &choice->hazards) {
        untested += hazard->evidence == EVIDENCE_NOT_TESTED;
        unlisted += !hazard->name;
    }
    return format("%10zu  %10zu  %10zu  %3zu  %12s", wrong, choice->hazards.count - wrong, untested,
                  unlisted, with_commas(choice->passed));
}

static void write_table(const struct advice *advice, const char *indent, FILE *file)
{
    const struct choice *recommended = recommended_choice(&advice->choices);
    const bool for_site = advice->program.count == 0;
    size_t widths[2] = {strlen("transport"), strlen("carried by")};

    FOR_EACH (choice, &advice->choices) {
        const size_t lengths[] = {strlen(choice_name(choice)),
                                  choice->problem ? 0 : strlen(carrier_of(choice))};
        for (size_t i = 0; i < COUNT(widths); i++)
            widths[i] = lengths[i] > widths[i] ? lengths[i] : widths[i];
    }
    fprintf(file, "%s     %-*s  %-*s  %s\n", indent, (int)widths[0], "transport", (int)widths[1],
            "carried by",
            for_site ? "wrong data  other bugs  not tested  new  cases passed"
                     : "program  bugs that its calls can trigger");
    FOR_EACH (choice, &advice->choices) {
        if (choice->problem)
            fprintf(file, "%s     %-*s  not tested: %s\n", indent, (int)widths[0],
                    choice_name(choice), brief_reason(choice->problem));
        else
            fprintf(file, "%s%c%2td  %-*s  %-*s  %s\n", indent, choice == recommended ? '*' : ' ',
                    choice - advice->choices.items + 1, (int)widths[0], choice_name(choice),
                    (int)widths[1], carrier_of(choice),
                    for_site ? site_cells(choice) : program_cells(choice));
    }
    if (advice->absent.count > 0)
        fprintf(file, "%s     not tested, since they are absent here: %s\n", indent,
                join(&advice->absent, ", "));
}

static const char *launch_line(const struct advice *advice, const struct choice *choice)
{
    const char *flags = settings_as_flags(&choice->settings, advice->mca_option);

    return printable(format(
        "%s %s%s%s", advice->launcher,
        advice->program.count ? format("-n %" PRIu64 " ", choice_stack(choice)->np) : "",
        *flags ? format("%s ", flags) : "", or_else(shell_join(&advice->program), "PROGRAM")));
}

static void write_settings(const struct advice *advice, const struct choice *choice, FILE *file)
{
    const struct settings *settings = &choice->settings;

    fprintf(file, "\n    %s\n", launch_line(advice, choice));
    if (settings->mca.count > 0)
        fputs("\nTo make that the default, put this into mca-params.conf:\n\n", file);
    FOR_EACH (setting, &settings->mca)
        fprintf(file, "    %.*s = %s\n", (int)strcspn(*setting, "="), *setting,
                printable(strchr(*setting, '=') + 1));
    if (settings->env.count > 0)
        fprintf(file, "\n%s this into the environment of the ranks:\n\n",
                settings->mca.count ? "and" : "To make that the default, put");
    FOR_EACH (setting, &settings->env)
        fprintf(file, "    export %s\n", printable(shell_quote(*setting)));
}

/* The bugs with this cure that the same transport had in its run without it. */
static const char *bugs_cured(const struct advice *advice, const struct choice *cured,
                              const char *cure)
{
    struct strings names = {0};

    FOR_EACH (choice, &advice->choices)
        FOR_EACH (hazard, &choice->hazards)
            if (equal(choice->transport, cured->transport) && equal(hazard->cure, cure))
                add_once(&names, hazard->name);
    const char *list = or_else(join(&names, ", "), NULL);
    free(names.items);
    return list;
}

static void write_cures(const struct advice *advice, const struct choice *choice, FILE *file)
{
    FOR_EACH (cure, &choice->cures) {
        struct strings brought = bugs_brought_by(&choice->rules.entries, *cure);
        fprintf(file, "\n\"%s\" cures %s.", *cure,
                or_else(bugs_cured(advice, choice, *cure), "a failure that no warning explains"));
        if (brought.count > 0)
            fprintf(file, " It lets more calls trigger %s.", join(&brought, ", "));
        fputc('\n', file);
        free(brought.items);
    }
}

static bool has_settings(const struct choice *choice)
{
    return choice->settings.mca.count + choice->settings.env.count > 0;
}

static void write_remaining_hazards(const struct choice *choice, FILE *file)
{
    if (choice->hazards.count > 0)
        fprintf(file, "\nUnder %s, its calls can still trigger:\n", choice_name(choice));
    for (size_t i = 0; i < choice->hazards.count && i < MOST_HAZARDS; i++) {
        const struct hazard *hazard = &choice->hazards.items[i];
        const char *sites = or_else(hazard->sites, "");
        fprintf(file, "  %s (%s)%s%.*s: %s\n    workaround, not tested: %s\n", hazard->name,
                evidence_words[hazard->evidence], *sites ? ", by " : "", (int)strcspn(sites, "\n"),
                sites, brief_reason(or_else(hazard->reason, "")),
                or_else(hazard->avoid, "none is known."));
    }
    if (choice->hazards.count > MOST_HAZARDS)
        fprintf(file, "  and %zu more\n", choice->hazards.count - MOST_HAZARDS);
}

static void write_for_program(const struct advice *advice, const struct choice *choice, FILE *file)
{
    const struct choice *best = advice->choices.items;

    if (choice) {
        fprintf(file, "\nThe program has just exited 0 %s:\n",
                has_settings(choice) ? "with these flags" : "without any flags");
        write_settings(advice, choice, file);
        write_cures(advice, choice, file);
    } else {
        fprintf(file, "\nThe program failed however it was launched. Under %s: %s\n",
                choice_name(best), or_else(diagnosis_of(best->failure)->worst.message, ""));
        if (choice_stack(best)->whose_failure_reason)
            fprintf(file, "%s\n", choice_stack(best)->whose_failure_reason);
    }
    write_remaining_hazards(best, file);
}

static void write_for_site(const struct advice *advice, const struct choice *choice, FILE *file)
{
    const struct choice *best = advice->choices.items;

    if (has_settings(choice)) {
        fputs("\nThe suite has just run with these flags:\n", file);
        write_settings(advice, choice, file);
        write_cures(advice, choice, file);
    } else {
        fputs("\nKeep the defaults. No setting is known to cure a bug that was seen with them.\n",
              file);
    }
    if (best != choice)
        fprintf(file,
                "\n%s has fewer bugs, but is another transport, and may be far slower:\n\n    %s\n",
                choice_name(best), launch_line(advice, best));
    if (choice->failure)
        fprintf(file, "\nSome failures under %s are not on record, such as that of %s.\n",
                choice_name(choice), choice->failure->id);
}

static void write_limits(const struct stack *stack, FILE *file)
{
    fprintf(file, "Not tested: speed, leaks, %s.\n",
            stack->nodes > 1 ? "and other numbers of ranks"
                             : "other numbers of ranks, and jobs on several nodes (give --host)");
}

void advice_write_summary(const struct advice *advice, FILE *file)
{
    const struct choice *best = advice->choices.items;
    const struct choice *choice = recommended_choice(&advice->choices);
    const bool any_ran = best && !best->problem;

    if (any_ran)
        fprintf(file, "%s: %s\n\n", conditions_of(choice_stack(best)),
                printable(or_else(shell_join(&advice->program), "the suite")));
    write_table(advice, "", file);
    if (!any_ran)
        fputs("\nNothing could be tested, so there is no advice.\n", file);
    else if (advice->program.count > 0)
        write_for_program(advice, choice, file);
    else
        write_for_site(advice, choice, file);
    fputc('\n', file);
    if (any_ran)
        write_limits(choice_stack(best), file);
    fprintf(file, "Each row has a run directory and a log in %s\n", advice->directory);
}

static const char *trial_in_words(const struct choice *choice, const struct hazard *hazard)
{
    const struct instead_trial trial =
        trial_of_instead(&choice->run, choice_stack(choice), &choice->rules, hazard->name);
    const char *bugs = join(&trial.bugs, ", ");
    const char *subject = hazard->cure ? "The change to the program was tested" : "Tested";

    free(trial.bugs.items);
    if (trial.passed + trial.failed == 0)
        return "Not tested here.";
    if (trial.failed == 0)
        return format("%s here: all %s such cases pass.", subject, with_commas(trial.passed));
    return format("%s here: %s such cases pass, and %s fail%s%s.", subject,
                  with_commas(trial.passed), with_commas(trial.failed), *bugs ? ", by " : "", bugs);
}

/* Reasons and messages are plain text, in which these characters mean nothing. */
static const char *for_markdown(const char *plain)
{
    struct text text = {0};

    for (; *plain; plain++)
        text_add(&text, "%s%c", strchr("\\*<[`", *plain) ? "\\" : "",
                 *plain == '\n' ? ' ' : *plain);
    return text_finish(&text);
}

static void write_calls_to_avoid(const struct choice *choice, FILE *file)
{
    for (const struct symptom *symptom = symptoms; symptom < symptoms + SYMPTOM_COUNT; symptom++) {
        if (count_hazards(choice, symptom->outcome) > 0)
            fprintf(file, "\n### Outcome: %s\n\n", symptom->title);
        FOR_EACH (hazard, &choice->hazards) {
            if (hazard->outcome != symptom->outcome)
                continue;
            fprintf(file, "- **%s** (%s). %s\n", or_else(hazard->name, "Not on record"),
                    evidence_words[hazard->evidence], for_markdown(hazard->reason));
            if (hazard->avoid)
                fprintf(file, "  Workaround: %s *%s*\n", for_markdown(hazard->avoid),
                        trial_in_words(choice, hazard));
        }
    }
}

void advice_write_page(const struct advice *advice, FILE *file)
{
    const struct choice *choice = recommended_choice(&advice->choices);
    const struct run *run = &choice->run;

    fprintf(file, "# One-sided MPI with %s %s\n\n", choice_stack(choice)->title,
            choice_stack(choice)->version);
    fprintf(file, "rmacheck tested %s, from %s at %s, with this command:\n\n    %s\n\n",
            conditions_of(choice_stack(choice)), for_markdown(run->host), run->started,
            printable(run->command));
    write_limits(choice_stack(choice), file);
    fputs("\n## Settings\n", file);
    write_for_site(advice, choice, file);
    fprintf(file,
            "\n## Calls to avoid\n\nThese bugs remain with those settings, under which the data is "
            "carried by %s.\nA bug is *seen* if a test failed by it here, *not seen this time* if "
            "it shows only in some runs,\nand *not tested* if it is on record but none of its "
            "tests ran.\nTo learn whether your program can trigger one, run `rmacheck advise "
            "PROGRAM`.\n",
            carrier_of(choice));
    write_calls_to_avoid(choice, file);
    fputs("\n## All that was tried\n\nThe row with * is the one above. \"Not tested\" and \"new\" "
          "count some of the bugs in the two columns before them.\n\n",
          file);
    write_table(advice, "    ", file);
}
