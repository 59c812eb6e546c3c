#include "harness/judge/audit.h"
#include "harness/commands/commands.h"
#include "harness/commands/expectations.h"
#include "harness/commands/stored.h"
#include "harness/judge/judge.h"

#include <inttypes.h>
#include <stdio.h>

/* A bound that is further off would let a second leak of the same size hide behind the first. */
static const double loosest_bound = 2;

static void audit_run(struct audit *audit, const char *path, const struct sources *sources)
{
    struct run run = stored_observations(path);

    run_drop_results(&run);
    FOR_EACH (stack, &run.stacks) {
        if (!stack_is_usable(stack))
            continue;
        struct rules rules = rules_for(sources_load(sources, stack), stack);
        judge_stack(&run, stack, &rules);
        audit_stack(audit, &run, stack, &rules);
        rules_free(&rules);
    }
    run_free(&run);
}

static void add_faults(struct text *lines, const struct audited *entry)
{
    if (entry->passed > 0 && !entry->intermittent)
        text_add(lines, "  covers %s passing case%s, such as %s\n", with_commas(entry->passed),
                 plural(entry->passed), entry->passed_example);
    FOR_EACH (condition, &entry->conditions)
        if (!contains(&entry->met, *condition))
            text_add(lines, "  no case in these runs matches: %s\n", printable(*condition));
    if (entry->most_bytes > 0 && (double)entry->bound > loosest_bound * entry->most_bytes)
        text_add(lines, "  allows %s bytes for each %s, and %s is the most that was seen\n",
                 with_commas(entry->bound), unit_names[entry->unit],
                 with_commas((uint64_t)entry->most_bytes));
    if (contains(&entry->trial.bugs, entry->name))
        text_add(lines, "  its workaround does not avoid it: %s\n", printable(entry->instead));
    else if (entry->instead && entry->failed > 0 && entry->trial.passed + entry->trial.failed == 0)
        text_add(lines, "  no case in these runs tries its workaround: %s\n",
                 printable(entry->instead));
}

/* Returns whether the entry has a fault. */
static bool print_entry(const struct audited *entry)
{
    struct text lines = {0};

    add_faults(&lines, entry);
    const bool has_fault = lines.count > 0;
    if (entry->intermittent && entry->stacks > 0)
        text_add(&lines,
                 "  intermittent: showed in %" PRIu64 " of %" PRIu64
                 " runs; %s cases failed and %s passed\n",
                 entry->stacks_shown, entry->stacks, with_commas(entry->failed),
                 with_commas(entry->passed));
    if (entry->trial.bugs.count > 0)
        text_add(&lines, "  with its workaround, %s cases pass and %s fail, by %s\n",
                 with_commas(entry->trial.passed), with_commas(entry->trial.failed),
                 join(&entry->trial.bugs, ", "));
    if (lines.count > 0)
        printf("%s (%s)\n%s", or_else(entry->name, "entry"), printable(entry->location),
               text_view(&lines));
    text_clear(&lines);
    return has_fault;
}

enum status command_audit(struct options *options)
{
    struct audit audit = {0};
    size_t faulty = 0;

    if (options->operands.count == 0)
        die(STATUS_USAGE, "audit needs a run directory");
    const struct sources sources = sources_from(options);
    FOR_EACH (path, &options->operands)
        audit_run(&audit, *path, &sources);
    FOR_EACH (entry, &audit)
        faulty += print_entry(entry);
    printf("%zu %s on these libraries and transports; %zu need%s a look\n", audit.count,
           audit.count == 1 ? "entry bears" : "entries bear", faulty, faulty == 1 ? "s" : "");
    audit_free(&audit);
    return faulty > 0 ? STATUS_NEW_FAILURE : STATUS_OK;
}
