#include "harness/judge/sanitized.h"

#include "harness/judge/explain.h"

static bool damages_memory(const struct entry *entry)
{
    return entry_lists(entry, OUTCOME_CRASH) || any_matches(&entry->checks, "overrun");
}

/* It sees no block that is still reachable, and no access in code that was built without it. */
bool sanitizer_may_hide(const struct stack *stack, const struct entry *entry)
{
    return stack->sanitizer &&
           (entry->kinds.count > 0 || damages_memory(entry) || !(entry->passes >> PASS_NATIVE & 1));
}

void explain_sanitizers_errors(const struct rules *rules, const struct run *run,
                               struct findings *findings)
{
    FOR_EACH (finding, findings) {
        const struct test_case each = case_as_run(run, finding->transport, finding->id);

        FOR_EACH (rule, rules) {
            if (finding->verdict != VERDICT_NEW || is_leak_kind(finding->kind))
                break;
            if (rule->this_version && damages_memory(rule->entry) && rule_covers(rule, &each)) {
                finding->verdict = VERDICT_KNOWN;
                finding->why = explanation_from(rule, NULL);
            }
        }
    }
}
