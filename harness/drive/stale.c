#include "harness/drive/stale.h"

/* Entries for cases that ran and passed show as "fixed" already. */
static bool names_no_case(const struct entry *entry)
{
    FOR_EACH (pattern, &entry->cases)
        if (starts_with(*pattern, "c_fuzz/found/"))
            return false;
    for (int full = 0; full <= 1; full++) {
        const struct plan catalog = plan_catalog(full);
        FOR_EACH (each, &catalog)
            if (any_matches(&entry->cases, each->id))
                return false;
    }
    return !any_matches(&entry->cases, "finalize/world") &&
           !any_matches(&entry->cases, "finalize/threads");
}

static bool finding_is_gone(const struct job *job, const struct entry *entry)
{
    bool had_its_chance = false;

    FOR_EACH (finding, &job->run->findings)
        if (finding->why.entry == entry->place)
            return false;
    FOR_EACH (result, &job->run->results)
        had_its_chance = had_its_chance ||
                         (result->transport == job->stack.transport && result->valgrind_checked &&
                          judge_expects(&job->judge, entry, result->id, NULL));
    return had_its_chance;
}

const char *stale_entries(const struct job *job)
{
    struct text text = {0};

    FOR_EACH (ruling, &job->judge.rulings) {
        const struct entry *entry = ruling->entry;
        if (!ruling->this_version)
            continue;
        if (entry->kind == ENTRY_CASE && !table_get(&job->hits, entry->place) &&
            job->options.whole_plan && names_no_case(entry))
            text_add(&text, "%s: no case has such an id\n", entry->place);
        /* Shipped entries allow for plug-ins that this machine may not have. */
        if (entry->kind == ENTRY_FINDING && !entry->shipped && !entry->intermittent &&
            finding_is_gone(job, entry))
            text_add(&text, "%s: no such finding any more\n", entry->place);
    }
    return or_else(text_finish(&text), NULL);
}
