#include "harness/judge/baseline.h"

/* What the baseline has to say about a failure or finding. */
enum past {
    PAST_UNKNOWN, /* it did not look, or it cannot tell */
    PAST_SAME,    /* it had that too */
    PAST_BETTER,  /* it looked, and did not have it, or had less of it */
};

/* A run that `diff` is given may have been held against another baseline already. */
static enum verdict without_baseline(enum verdict verdict, bool old)
{
    return old ? VERDICT_NEW : verdict;
}

/* Another release of rmacheck may generate another program under the same id. */
static const struct result *earlier_result(const struct run *run, const struct run *baseline,
                                           const char *transport, const char *id)
{
    if (is_generated(id) && !equal(run->suite, baseline->suite))
        return NULL;
    return run_result(baseline, transport, id);
}

/* The call of a crash or hang varies from run to run, so it is not compared. */
static bool is_alike(const struct failure *a, const struct failure *b)
{
    return a->outcome == b->outcome && equal(a->check, b->check) && equal(a->signal, b->signal) &&
           (a->outcome != OUTCOME_ERROR || equal(a->call, b->call));
}

/* A run of format 1 kept only the worst failure of each case, and has no list. */
static struct failures failures_of(const struct result *result)
{
    if (!rc_is_failure(result->outcome) || !result->diagnosis)
        return (struct failures){0};
    if (result->diagnosis->failures.count > 0 || rests_on_findings(result))
        return result->diagnosis->failures;
    result->diagnosis->worst.verdict = result->verdict;
    result->diagnosis->worst.old = result->diagnosis->why.old;
    return (struct failures){&result->diagnosis->worst, 1, 1};
}

static bool passed_natively(const struct result *result)
{
    return result->outcome == OUTCOME_PASS ||
           (rc_is_failure(result->outcome) && result->pass == PASS_VALGRIND &&
            diagnosis_of(result)->failures.count == 0);
}

/* One bug may have several symptoms, and which of them shows can be chance. So if the case failed
 * in another way there, it is left to the expected files whether this failure is new. */
static enum past past_of_failure(const struct result *earlier, const struct failure *failure)
{
    const struct failures failures = failures_of(earlier);
    enum past past = PAST_UNKNOWN;

    /* Blocks that are in flight make the growth of a cycle vary a little. */
    FOR_EACH (other, &failures)
        if (is_alike(other, failure) && past != PAST_SAME)
            past = failure->bytes <= other->bytes + other->bytes / 4 + 8 ? PAST_SAME : PAST_BETTER;
    if (failures.count == 0 && passed_natively(earlier) &&
        (failure->pass == PASS_NATIVE || earlier->valgrind_checked))
        return PAST_BETTER;
    return past;
}

/* A site that has accepted a failure since the baseline has had its say. But if the entry was there
 * already, and the case passed all the same, the bug has come back. */
static bool was_accepted_since(const struct result *earlier, const struct failure *failure)
{
    return failure->by_site && earlier->verdict != VERDICT_FIXED;
}

static void judge_failure(struct failure *failure, const struct result *earlier)
{
    const enum past past = earlier ? past_of_failure(earlier, failure) : PAST_UNKNOWN;

    failure->verdict = without_baseline(failure->verdict, failure->old);
    failure->old = failure->verdict == VERDICT_NEW && past == PAST_SAME;
    if (failure->old)
        failure->verdict = VERDICT_KNOWN;
    else if (failure->verdict == VERDICT_KNOWN && past == PAST_BETTER &&
             !was_accepted_since(earlier, failure))
        failure->verdict = VERDICT_NEW;
}

static void judge_failures(struct result *result, const struct result *earlier)
{
    const struct failures failures = failures_of(result);
    const struct failure *worst = NULL;

    FOR_EACH (failure, &failures) {
        judge_failure(failure, earlier);
        if (!worst || failure_severity(failure) > failure_severity(worst))
            worst = failure;
    }
    /* If a finding gave the result, judge_findings_of has judged that. */
    if (!worst || (rests_on_findings(result) && result->verdict >= worst->verdict))
        return;
    struct diagnosis *diagnosis = result->diagnosis;
    if (!same_symptom(worst, &diagnosis->worst)) {
        diagnosis->worst = *worst;
        diagnosis->why = (struct explanation){.entry = worst->entry};
        result->outcome = worst->outcome;
        result->pass = worst->pass;
    }
    if (worst->verdict == VERDICT_NEW && worst->entry)
        diagnosis->why.note = worst->outcome == OUTCOME_LEAK ? "it grew less in the baseline"
                                                             : "it passed in the baseline";
    diagnosis->why.old = worst->old;
    result->verdict = worst->verdict;
}

/* A skip that rmacheck chose, or that came by chance, says nothing about the library. */
static void judge_skip(struct result *result, const struct result *earlier)
{
    const bool is_new = earlier && passed_natively(earlier) && !result->omitted &&
                        !result->by_chance && !result->advisory;

    result->verdict = is_new ? VERDICT_NEW : VERDICT_OK;
    diagnosis_for(result)->why.note = is_new ? "it passed in the baseline" : NULL;
}

/* What the findings of one stack come to. */
struct sums {
    struct table bytes; /* both by site_key and by owner_key */
    struct table blocks;
    struct table bugs;  /* the names of the entries that cover any */
    struct table sites; /* by anywhere_key: a set of the two bits below */
};
enum { SITE_SEEN = 1, SITE_UNEXPLAINED = 2 };

/* It is chance which case first fills a pool, and Valgrind reports a memory error only in the first
 * case of a launch that has it. So neither belongs to its case. */
static bool belongs_to_its_case(const struct finding *finding)
{
    return is_leak_kind(finding->kind) && !fills_a_pool(finding);
}

/* The same block may be lost in one run and reachable in the next, so the keys leave out the kind
 * of a leak. */
static const char *anywhere_key(const struct finding *finding)
{
    return format("%s\t%d\t%s\t%s", is_leak_kind(finding->kind) ? "leak" : finding->kind,
                  finding->growth_class == GROWTH_GROWS, finding->owner, finding->frames);
}

static const char *owner_key(const struct finding *finding)
{
    return format("%s\t%d\t%s", finding->id, finding->cycles > 0, finding->owner);
}

static const char *site_key(const struct finding *finding)
{
    return format("%s\t%s", owner_key(finding), finding->frames);
}

/* The ranks may each allocate the same block under another caller, so the sums are over all ranks.
 */
static struct sums sums_of(const struct run *run, const char *transport)
{
    struct sums sums = {0};

    FOR_EACH (finding, &run->findings) {
        if (!equal(finding->transport, transport))
            continue;
        const bool is_new = without_baseline(finding->verdict, finding->why.old) == VERDICT_NEW;
        const char *const keys[] = {site_key(finding), owner_key(finding)};
        const uint64_t ranks = finding->ranks ? finding->ranks : 1;
        const uint64_t cycles = finding->cycles ? finding->cycles : 1;

        *table_at(&sums.sites, anywhere_key(finding)) |=
            SITE_SEEN | (is_new ? SITE_UNEXPLAINED : 0);
        if (finding->why.name)
            *table_at(&sums.bugs, finding->why.name) = 1;
        for (size_t i = 0; i < COUNT(keys) && belongs_to_its_case(finding); i++) {
            *table_at(&sums.bytes, keys[i]) += finding->bytes * ranks / cycles;
            *table_at(&sums.blocks, keys[i]) += finding->blocks * ranks;
        }
    }
    return sums;
}

static void sums_free(struct sums *sums)
{
    table_free(&sums->bytes);
    table_free(&sums->blocks);
    table_free(&sums->bugs);
    table_free(&sums->sites);
}

/* A library that allocates while it makes progress does so under whichever call happens to be
 * waiting, so one leak moves between call stacks from run to run. A call stack has therefore gained
 * only if its owner has too, in that case. */
static bool has_gained(const struct table *before, const struct table *now,
                       const struct finding *finding, uint64_t (*bound)(uint64_t))
{
    const uint64_t was = table_get(before, site_key(finding));
    const uint64_t allowed = was ? bound(was) : 0;
    const uint64_t others = table_get(before, owner_key(finding)) - was;

    return table_get(now, site_key(finding)) > allowed &&
           table_get(now, owner_key(finding)) > allowed + (others ? bound(others) : 0);
}

static uint64_t exactly(uint64_t count)
{
    return count;
}

/* `checked` says that the baseline looked at the same case with the same tool, on as many ranks. */
static enum past past_of_finding(const struct sums *before, const struct sums *now,
                                 const struct finding *finding, bool checked)
{
    const size_t site = table_get(&before->sites, anywhere_key(finding));
    const bool is_comparable = checked && belongs_to_its_case(finding);

    /* The size of what start-up leaves follows the environment, but the number of blocks does not.
     */
    if (is_comparable && finding->at_startup &&
        has_gained(&before->blocks, &now->blocks, finding, exactly))
        return PAST_BETTER;
    if (finding->verdict == VERDICT_NEW && is_comparable) {
        if (has_gained(&before->bytes, &now->bytes, finding, bytes_with_margin))
            return PAST_BETTER;
        return site ? PAST_SAME : PAST_UNKNOWN;
    }
    if (site & SITE_UNEXPLAINED)
        return PAST_SAME;
    /* How much a known leak loses in one case often depends on timing, so its size is left to its
     * entry's bound. It has come back if the baseline has no sign of it in any case. */
    const bool showed = site || (finding->why.name && table_get(&before->bugs, finding->why.name));
    const bool is_one_time =
        is_leak_kind(finding->kind) && (finding->at_startup || fills_a_pool(finding));
    return checked && !showed && !is_one_time ? PAST_BETTER : PAST_UNKNOWN;
}

static void judge_finding(struct finding *finding, enum past past, bool was_there)
{
    struct explanation *why = &finding->why;
    const bool stands = finding->verdict == VERDICT_KNOWN && (why->intermittent || why->by_site);

    why->old = finding->verdict == VERDICT_NEW && past == PAST_SAME;
    if (why->old)
        finding->verdict = VERDICT_KNOWN;
    if (past != PAST_BETTER || stands)
        return;
    finding->verdict = VERDICT_NEW;
    why->note =
        or_else(why->note, was_there ? "less in the baseline" : "not there in the baseline");
}

/* A result that rests on findings has the worst of their verdicts. */
static void update_results(struct run *run, const char *transport)
{
    struct table updated = {0};

    FOR_EACH (finding, &run->findings) {
        struct result *result = equal(finding->transport, transport) && !fills_a_pool(finding)
                                    ? run_result(run, transport, finding->id)
                                    : NULL;
        if (!result)
            continue;
        const bool is_first = (*table_at(&updated, finding->id))++ == 0;
        if (rests_on_findings(result)
                ? is_first || finding->verdict > result->verdict
                : finding->verdict == VERDICT_NEW && result->verdict != VERDICT_NEW)
            result_take_finding(result, finding);
    }
    table_free(&updated);
}

static void judge_findings_of(struct run *run, const struct stack *stack,
                              const struct run *baseline)
{
    const struct stack *was = run_stack(baseline, stack->transport);
    struct sums before = sums_of(baseline, stack->transport);
    struct sums now = sums_of(run, stack->transport);

    FOR_EACH (finding, &run->findings) {
        if (!equal(finding->transport, stack->transport))
            continue;
        const struct result *earlier = earlier_result(run, baseline, stack->transport, finding->id);
        const bool checked = earlier && earlier->valgrind_checked && was->np == stack->np &&
                             equal(was->sanitizer, stack->sanitizer);
        finding->verdict = without_baseline(finding->verdict, finding->why.old);
        judge_finding(finding, past_of_finding(&before, &now, finding, checked),
                      table_get(&before.blocks, site_key(finding)) > 0);
    }
    sums_free(&before);
    sums_free(&now);
}

void baseline_judge_stack(struct run *run, struct stack *stack, const struct run *baseline)
{
    const struct stack *was = run_stack(baseline, stack->transport);
    const bool was_usable = was && stack_is_usable(was);

    run->baseline = baseline->directory;
    stack->baseline = was_usable ? format("%s %s, %s", was->title, was->version,
                                          or_else(baseline->started, "undated"))
                                 : NULL;
    judge_findings_of(run, stack, baseline);
    /* A failure that is new keeps findings from giving the result, and may turn out to be old. So
     * the results are updated both before and after the failures are judged. */
    update_results(run, stack->transport);
    FOR_EACH (result, &run->results) {
        if (!equal(result->transport, stack->transport))
            continue;
        const struct result *earlier = earlier_result(run, baseline, result->transport, result->id);
        if (result->outcome == OUTCOME_SKIP)
            judge_skip(result, earlier);
        else
            judge_failures(result, earlier);
    }
    update_results(run, stack->transport);
}

void baseline_judge(struct run *run, const struct run *baseline)
{
    FOR_EACH (stack, &run->stacks)
        baseline_judge_stack(run, stack, baseline);
}
