#include "harness/bugs/accept.h"

#include "harness/bugs/compress.h"
#include "harness/bugs/judge.h"
#include "harness/memory/triage.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* An entry in the making: the cases whose other lines are the same. */
struct draft {
    const char *head; /* NULL for a case entry, which starts with its first pattern */
    const char *body;
    struct strings ids;
};

struct drafts {
    VECTOR_OF(struct draft);
    struct table places;
};

static void add_to_draft(struct drafts *drafts, const char *head, const char *body, const char *id)
{
    size_t *place = table_at(&drafts->places, format("%s\n%s", or_else(head, ""), body));

    if (!*place) {
        PUSH(drafts, (struct draft){.head = head, .body = body});
        *place = drafts->count;
    }
    PUSH(&drafts->items[*place - 1].ids, id);
}

static void add_line(struct text *text, const char *key, const char *value)
{
    if (or_else(value, NULL))
        text_add(text, "    %-12s %s\n", key, value);
}

/* Stored text must not turn into several words, or into a pattern that is wider or malformed. */
static const char *as_word(const char *text)
{
    struct text word = {0};

    text_add(&word, "%s", or_else(text, ""));
    FOR_EACH (c, &word)
        if (strchr(" \t\n{}", *c))
            *c = '*';
    return text_finish(&word);
}

static const char *one_line(const char *text)
{
    struct strings words = split(printable(text), " \t\n");
    const char *line = join(&words, " ");

    free(words.items);
    return line;
}

static void add_conditions(struct text *text, const struct stack *stack)
{
    add_line(text, "versions", stack->version);
    add_line(text, "arch", stack->arch);
    add_line(text, "np", format("%" PRIu64, stack->np));
    add_line(text, "nodes", format("%" PRIu64, stack->nodes));
}

/* Sizes that hold a process id or a host name differ a little from run to run. The number of blocks
 * does not, and is kept exact. */
static const char *size_bound(uint64_t bytes)
{
    return format("%" PRIu64, bytes + bytes / 16 + 8);
}

static const char *case_body(const struct result *result, const struct stack *stack,
                             const char *reason)
{
    const struct detail *detail = detail_of(result);
    struct text body = {0};

    add_line(&body, "outcome", outcome_names[result->outcome]);
    if (result->outcome == OUTCOME_WRONG)
        add_line(&body, "check", as_word(detail->check));
    if (result->outcome == OUTCOME_LEAK)
        add_line(&body, "bytes", size_bound(detail->bytes + detail->bytes / 4));
    add_line(&body, "signal", as_word(detail->signal));
    add_line(&body, "call", as_word(detail->call));
    add_line(&body, "pass", result->from_valgrind ? "valgrind" : NULL);
    add_conditions(&body, stack);
    add_line(&body, "reason", reason);
    return text_finish(&body);
}

static void draft_results(struct drafts *drafts, struct acceptance *acceptance,
                          const struct run *run, const struct stack *stack,
                          const struct judge *judge)
{
    FOR_EACH (stored, &run->results) {
        if (stored->transport != stack->transport || stored->verdict != VERDICT_NEW ||
            rests_on_findings(stored))
            continue;
        struct detail detail = *detail_of(stored);
        struct result result = *stored;
        result.detail = &detail;
        judge_result(judge, &result);
        const bool is_leak = result.outcome == OUTCOME_LEAK;
        if (result.verdict != VERDICT_NEW || (acceptance->only_leaks && !is_leak))
            continue;
        if (!acceptance->reason && !is_leak)
            acceptance->needing_reason++;
        else
            add_to_draft(drafts, NULL,
                         case_body(&result, stack,
                                   one_line(or_else(acceptance->reason, "Accepted growth."))),
                         result.id);
    }
}

static const char *finding_body(const struct finding *finding, const struct stack *stack,
                                const char *reason)
{
    const uint64_t cycles = finding->cycles ? finding->cycles : 1;
    const bool grows = equal(finding->nature, "grows");
    struct text body = {0};

    add_line(&body, "owner", as_word(finding->owner));
    add_line(&body, "phase", finding->phase);
    add_line(&body, "frames", or_else(finding->frames, "none"));
    add_line(&body, "call", or_else(finding->call, "none"));
    add_line(&body, "nature", grows ? "grows" : NULL);
    if (is_leak_kind(finding->kind))
        add_line(&body, "bytes", size_bound(finding->bytes / cycles));
    if (is_leak_kind(finding->kind) && !grows)
        add_line(&body, "blocks", format("%" PRIu64, finding->blocks));
    add_conditions(&body, stack);
    add_line(&body, "reason", reason);
    return text_finish(&body);
}

static bool has_exact_baseline(const struct judge *judge, const char *id)
{
    FOR_EACH (ruling, &judge->rulings)
        if (ruling->entry->kind == ENTRY_BASELINE && ruling->entry->exact && ruling->this_version &&
            judge_expects(judge, ruling->entry, id, NULL))
            return true;
    return false;
}

/* With --only leaks, every start-up case that Valgrind checked gets an exact baseline. */
static void draft_baseline(struct drafts *drafts, const struct run *run, const struct stack *stack,
                           const struct judge *judge)
{
    struct text body = {0};

    add_conditions(&body, stack);
    const char *conditions = text_finish(&body);
    FOR_EACH (result, &run->results)
        if (result->transport == stack->transport && result->valgrind_checked &&
            result->at_startup && !has_exact_baseline(judge, result->id))
            add_to_draft(drafts, "baseline exact", conditions, result->id);
}

/* A run stores one backtrace for all findings of a signature, and the judge wants it in each. */
static void share_backtraces(struct findings *findings)
{
    struct table holders = {0};

    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i].backtrace)
            *table_at(&holders, finding_signature(&findings->items[i])) = i + 1;
    FOR_EACH (finding, findings) {
        const size_t holder = table_get(&holders, finding_signature(finding));
        if (!finding->backtrace && holder)
            finding->backtrace = findings->items[holder - 1].backtrace;
    }
    table_free(&holders);
}

static void draft_findings(struct drafts *drafts, struct acceptance *acceptance,
                           const struct run *run, const struct stack *stack,
                           const struct judge *judge)
{
    struct findings findings = {0};

    FOR_EACH (finding, &run->findings)
        if (finding->transport == stack->transport)
            PUSH(&findings, *finding);
    share_backtraces(&findings);
    judge_findings(judge, findings.items, findings.count);
    FOR_EACH (finding, &findings) {
        const bool is_leak = is_leak_kind(finding->kind);
        if (finding->verdict != VERDICT_NEW || (acceptance->only_leaks && !is_leak))
            continue;
        const char *reason =
            one_line(or_else(acceptance->reason, "Accepted as this machine's baseline."));
        if (!acceptance->reason && !is_leak)
            acceptance->needing_reason++;
        else
            add_to_draft(drafts, format("finding %s", as_word(finding->kind)),
                         finding_body(finding, stack, reason), as_word(finding->id));
    }
    free(findings.items);
}

static const char *render(struct drafts *drafts, struct acceptance *acceptance)
{
    struct text text = {0};

    FOR_EACH (draft, drafts) {
        struct strings patterns = exact_patterns(&draft->ids);
        text_add(&text, "\n%s\n", draft->head ? draft->head : format("case %s", patterns.items[0]));
        for (size_t i = draft->head ? 0 : 1; i < patterns.count; i++)
            add_line(&text, draft->head ? "in" : "also", patterns.items[i]);
        text_add(&text, "%s", draft->body);
        free(patterns.items);
        free(draft->ids.items);
    }
    acceptance->entries += drafts->count;
    free(drafts->items);
    table_free(&drafts->places);
    *drafts = (struct drafts){0};
    return text_finish(&text);
}

const char *accept_stack(struct acceptance *acceptance, const struct run *run,
                         const struct stack *stack, const struct entries *existing)
{
    struct judge judge = judge_for(existing, stack);
    struct entries entries = {0};
    struct drafts drafts = {0};

    if (acceptance->only_leaks)
        draft_baseline(&drafts, run, stack, &judge);
    const char *baseline = render(&drafts, acceptance);

    /* What is new is judged with the new baseline in force. */
    expected_parse(&entries, "the new baseline", baseline, false);
    FOR_EACH (entry, existing)
        PUSH(&entries, *entry);
    free(judge.rulings.items);
    judge = judge_for(&entries, stack);
    draft_results(&drafts, acceptance, run, stack, &judge);
    draft_findings(&drafts, acceptance, run, stack, &judge);
    free(judge.rulings.items);
    free(entries.items);
    return format("%s%s", baseline, render(&drafts, acceptance));
}
