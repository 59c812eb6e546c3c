#include "harness/judge/pending.h"

struct ruling explain_breakdown(const struct rules *rules, const struct run *run,
                                const struct observation *seen)
{
    if (!seen->ended_launch || !main_failure(seen))
        return (struct ruling){.verdict = VERDICT_OK};
    const struct test_case each = case_as_run(run, seen->transport, seen->id);
    return explain_failure(rules, &each, seen, main_failure(seen));
}

struct ruling explain_absence(const struct rules *rules, const struct run *run,
                              const struct observation *seen)
{
    const char *stand_in = details_of(seen)->stand_in;
    const struct test_case each = case_as_run(run, seen->transport, seen->id);

    FOR_EACH_OBSERVATION (sample, run, stand_in ? run_case(run, stand_in) : NULL, seen->transport) {
        const struct ruling ruling = explain_breakdown(rules, run, sample);
        if (ruling.verdict == VERDICT_NEW || (ruling.rule && rule_covers(ruling.rule, &each)))
            return ruling;
    }
    return (struct ruling){.verdict = VERDICT_OK};
}

/* A case that was left out for a known bug is pending again once that entry no longer covers it.
 * Format 1 did not record stand-ins. */
static bool settles(const struct rules *rules, const struct run *run,
                    const struct observation *seen)
{
    const struct details *details = details_of(seen);

    if (details->trouble || seen->rerun)
        return false;
    return seen->outcome != OUTCOME_NOT_RUN || !details->stand_in ||
           explain_absence(rules, run, seen).verdict != VERDICT_OK;
}

/* No leak check can follow a case that ends its launch. A case of start-up has the launch to
 * itself, though, and if it fails only at times, it can be tried again. */
static bool ends_the_matter(const struct rules *rules, const struct run *run,
                            const struct test_case *each, const struct observation *seen)
{
    if (!settles(rules, run, seen))
        return false;
    if (seen->ended_launch)
        return !each->at_startup || explain_breakdown(rules, run, seen).verdict != VERDICT_FLAKY;
    return seen->leak_checked || seen->outcome == OUTCOME_NOT_RUN;
}

enum pending case_pending(const struct rules *rules, const struct run *run,
                          const struct stack *stack, const struct case_file *file)
{
    bool ran = !file->each.planned || !stack_bears_on(stack, &file->each);
    bool needs_check = false;
    bool checked = false;

    FOR_EACH_OBSERVATION (seen, run, file, stack->transport) {
        if (seen->pass == PASS_VALGRIND) {
            checked = checked || ends_the_matter(rules, run, &file->each, seen);
            needs_check = needs_check || file->each.planned;
        } else if (settles(rules, run, seen)) {
            ran = true;
            /* A case that grew or left blocks comes back, so that Valgrind can say whose blocks
             * they are. */
            needs_check =
                needs_check ||
                ((seen->outcome == OUTCOME_LEAK || left_blocks(seen)) && file->each.planned) ||
                (seen->outcome == OUTCOME_PASS && file->each.wants_valgrind);
        }
    }
    if (!ran)
        return PENDING_NATIVE_RUN;
    /* A variant changes what a library does with the data, which the native pass shows. */
    return (stack->valgrind || stack->sanitizer_checks_leaks) && needs_check && !checked &&
                   !stack_is_variant(stack)
               ? PENDING_LEAK_CHECK
               : PENDING_NONE;
}
