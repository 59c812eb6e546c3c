#include "harness/report/warnings.h"

#include <stdlib.h>

enum { MOST_SITES = 3 };

static void add_sites(struct text *text, const struct warning *warning)
{
    struct strings sites = split(or_else(warning->sites, ""), "\n");

    for (size_t i = 0; i < sites.count && i < MOST_SITES; i++)
        text_add(text, "%s\n", sites.items[i]);
    if (sites.count > MOST_SITES)
        text_add(text, "and %zu more\n", sites.count - MOST_SITES);
    free(sites.items);
}

const char *warning_details(const struct warning *warning)
{
    struct text text = {0};

    add_sites(&text, warning);
    if (warning->severity == SEVERITY_NOTE)
        return text_finish(&text);
    text_add(&text, "%s\n", warning_evidence(warning));
    if (warning->on_record)
        text_add(&text, "%s%s%s\nworkaround: %s\n", or_else(warning->reason, ""),
                 warning->link ? " " : "", or_else(warning->link, ""),
                 or_else(warning->avoid, "none is known."));
    else if (warning->again)
        text_add(&text, "This is a fault of the library that is not on record.\nagain: %s\n",
                 warning->again);
    return text_finish(&text);
}

static bool is_alike(const struct warning *a, const struct warning *b)
{
    return equal(a->name, b->name) && equal(a->symptom, b->symptom) && a->evidence == b->evidence;
}

/* The transports that have the warning, or NULL if an earlier one has told of it. */
static const char *extent_of(const struct run *run, const struct warning *warning)
{
    struct strings transports = {0};

    FOR_EACH (other, &run->warnings) {
        if (!is_alike(other, warning))
            continue;
        if (other < warning)
            return NULL;
        PUSH(&transports, other->transport);
    }
    const char *extent = run->stacks.count > 1 ? format("; over %s", join(&transports, ", ")) : "";
    free(transports.items);
    return extent;
}

static void write_warning(const struct warning *warning, const char *extent, FILE *file)
{
    const bool stands = warning_stands(warning);

    if (warning->silenced || warning->evidence == EVIDENCE_CLEARED) {
        fprintf(file, "%s %s%s\n",
                warning->silenced ? "silenced:" : "cleared by a replay:", warning->name, extent);
        return;
    }
    fprintf(file, "%s %s: %s%s%s\n", stands ? "WARNING" : "note", warning->name, warning->symptom,
            warning->presumed ? " (on record for other releases)" : "", extent);
    struct strings lines = split(warning_details(warning), "\n");
    FOR_EACH (line, &lines)
        fprintf(file, "  %s\n", *line);
    free(lines.items);
}

static bool has_failed(const struct run *run, const struct stack *stack)
{
    FOR_EACH (result, &run->results)
        if (equal(result->transport, stack->transport) &&
            (result->verdict == VERDICT_NEW || result->outcome == OUTCOME_SKIP))
            return true;
    return stack->problem != NULL;
}

static void write_conclusion(const struct run *run, FILE *file)
{
    struct strings clean = {0};
    size_t tried = 0;

    FOR_EACH (stack, &run->stacks) {
        struct strings names = standing_warnings(&run->warnings, stack->transport);
        tried += stack->advice != NULL;
        if (stack->advice && !stack->calls_unseen && names.count == 0 && !has_failed(run, stack))
            PUSH(&clean, stack->transport);
        free(names.items);
    }
    if (tried > 1)
        fprintf(file, "\nConclusion: the program passes without a warning over %s.\n",
                clean.count ? format("%s (%zu of %zu)", join(&clean, ", "), clean.count, tried)
                            : format("none of these %zu", tried));
    free(clean.items);
}

void warnings_write(const struct run *run, FILE *file)
{
    for (int stands = 1; stands >= 0; stands--) {
        const char *gap = "\n";
        FOR_EACH (warning, &run->warnings) {
            const char *extent = extent_of(run, warning);
            if (!extent || warning_stands(warning) != stands)
                continue;
            fputs(gap, file);
            write_warning(warning, extent, file);
            gap = stands ? "\n" : "";
        }
    }
    write_conclusion(run, file);
}
