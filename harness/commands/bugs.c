#include "harness/commands/commands.h"

#include "harness/base/process.h"
#include "harness/commands/expectations.h"
#include "harness/commands/named_bugs.h"
#include "harness/commands/probing.h"
#include "harness/commands/shipped_bugs.h"
#include "harness/judge/rules.h"
#include "harness/report/bug_list.h"

#include <stdlib.h>

static bool is_asked_for(const struct entry *entry, const struct strings *names)
{
    return names->count == 0 || entry_has_a_name(entry, names);
}

static void print_bugs(const struct bug_list *listed_bugs, const struct library *library)
{
    size_t here = 0;
    size_t silent = 0;

    FOR_EACH (bug, listed_bugs) {
        here += bug->transports.count > 0;
        silent += bug->transports.count > 0 && entry_has_symptom(&bug->entry, OUTCOME_WRONG);
    }
    printf("%s %s: %zu known bug%s, of which %zu can give wrong data silently\n", library->title,
           library->version, here, plural(here), silent);
    bug_list_write_text(listed_bugs, stdout);
}

enum status command_bugs(struct options *options)
{
    const struct sources sources = sources_from(options);
    struct bug_list listed_bugs = {0};

    if (options->table || options->pages) {
        shipped_bugs_write(options);
        return STATUS_OK;
    }
    const struct probing probing = probing_prepare(options);
    const struct entries named = named_bugs(&options->operands, &sources, probing.library.mpi);
    const struct stacks stacks = probing_run(&probing, options, NULL);
    FOR_EACH (stack, &stacks) {
        if (stack->state == STACK_BROKEN)
            notify("%s is broken, and its bugs are left out: %s", stack->transport, stack->problem);
        if (!stack_is_usable(stack))
            continue;
        const struct rules rules = rules_for(sources_load(&sources, stack), stack);
        FOR_EACH (rule, &rules)
            if (rule_can_show(rule) && is_asked_for(rule->entry, &options->operands))
                bug_list_add(&listed_bugs, rule->entry, stack->transport, rule->presumed);
    }
    FOR_EACH (entry, &named)
        bug_list_add(&listed_bugs, entry, NULL, false);
    const struct entries all = sources_survey(&sources, probing.library.mpi);
    listed_bugs.library = probing.library;
    bug_list_complete(&listed_bugs, &all);
    bug_list_sort(&listed_bugs);
    if (options->json)
        bug_list_write_json(&listed_bugs, stdout);
    else
        print_bugs(&listed_bugs, &probing.library);
    return probing_status(&stacks);
}
