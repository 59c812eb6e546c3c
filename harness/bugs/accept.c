#include "harness/bugs/accept.h"

#include "harness/bugs/compress.h"
#include "harness/bugs/findings.h"
#include "harness/bugs/judge.h"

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
    struct strings *ids = &AT_PLACE(drafts, *place)->ids;
    if (ids->count == 0 || !equal(*LAST(ids), id))
        PUSH(ids, id);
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

/* One entry has all the new checks of a case that fail in one pass. */
static const char *new_checks(const struct result *result, enum pass pass)
{
    struct strings checks = {0};

    FOR_EACH (failure, &detail_of(result)->failures)
        if (failure->verdict == VERDICT_NEW && failure->outcome == OUTCOME_WRONG &&
            failure->pass == pass)
            add_once(&checks, as_word(failure->check));
    SORT(&checks, compare_strings);
    const char *words = join(&checks, " ");
    free(checks.items);
    return words;
}

static const char *case_body(const struct result *result, const struct failure *failure,
                             const struct stack *stack, const char *reason)
{
    struct text body = {0};

    add_line(&body, "outcome", rc_outcome_names[failure->outcome]);
    if (failure->outcome == OUTCOME_WRONG)
        add_line(&body, "check", new_checks(result, failure->pass));
    if (failure->outcome == OUTCOME_LEAK)
        add_line(&body, "bytes", size_bound(failure->bytes + failure->bytes / 4));
    add_line(&body, "signal", as_word(failure->signal));
    add_line(&body, "call", as_word(failure->call));
    add_line(&body, "pass", failure->pass == PASS_VALGRIND ? "valgrind" : NULL);
    add_conditions(&body, stack);
    add_line(&body, "reason", reason);
    return text_finish(&body);
}

static void draft_result(struct drafts *drafts, struct acceptance *acceptance,
                         const struct result *result, const struct stack *stack)
{
    const char *reason = one_line(or_else(acceptance->reason, "Accepted growth."));
    bool needs_reason = false;

    FOR_EACH (failure, &detail_of(result)->failures) {
        const bool is_leak = failure->outcome == OUTCOME_LEAK;
        if (failure->verdict != VERDICT_NEW || (acceptance->only_leaks && !is_leak))
            continue;
        if (!acceptance->reason && !is_leak)
            needs_reason = true;
        else
            add_to_draft(drafts, NULL, case_body(result, failure, stack, reason), result->id);
    }
    acceptance->needing_reason += needs_reason;
}

static const char *finding_body(const struct finding *finding, const struct stack *stack,
                                const char *reason)
{
    const uint64_t cycles = finding->cycles ? finding->cycles : 1;
    const bool grows = finding->nature == NATURE_GROWS;
    struct text body = {0};

    add_line(&body, "owner", as_word(finding->owner));
    add_line(&body, "phase", phase_names[finding->phase]);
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

/* With --only leaks, every start-up case that Valgrind checked gets an exact baseline. */
static void draft_baseline(struct drafts *drafts, const struct run *run, const struct stack *stack,
                           const struct rules *rules)
{
    struct text body = {0};

    add_conditions(&body, stack);
    const char *conditions = text_finish(&body);
    FOR_EACH (file, &run->cases) {
        const struct entry *baseline =
            file->each.at_startup ? baseline_for(rules, &file->each) : NULL;
        FOR_EACH_OBSERVATION (seen, run, file, stack->transport)
            if (seen->leak_checked && file->each.at_startup && !(baseline && baseline->exact))
                add_to_draft(drafts, "baseline exact", conditions, seen->id);
    }
}

static void draft_finding(struct drafts *drafts, struct acceptance *acceptance,
                          const struct finding *finding, const struct stack *stack)
{
    const char *reason = or_else(acceptance->reason, "Accepted as this machine's baseline.");
    const bool is_leak = is_leak_kind(finding->kind);

    if (finding->verdict != VERDICT_NEW || (acceptance->only_leaks && !is_leak))
        return;
    if (!acceptance->reason && !is_leak)
        acceptance->needing_reason++;
    else
        add_to_draft(drafts, format("finding %s", as_word(finding->kind)),
                     finding_body(finding, stack, one_line(reason)), as_word(finding->id));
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

const char *accept_stack(struct acceptance *acceptance, struct run *run, struct stack *stack,
                         struct entries existing)
{
    struct rules rules = rules_for(existing, stack);
    struct drafts drafts = {0};

    if (acceptance->only_leaks)
        draft_baseline(&drafts, run, stack, &rules);
    const char *baseline = render(&drafts, acceptance);

    /* What is new is judged with the new baseline in force. */
    rules.entries = (struct entries){0};
    rules_free(&rules);
    expected_parse(&existing, "the new baseline", baseline, false);
    rules = rules_for(existing, stack);
    judge_stack(run, stack, &rules);
    rules_free(&rules);
    FOR_EACH (result, &run->results)
        if (equal(result->transport, stack->transport))
            draft_result(&drafts, acceptance, result, stack);
    FOR_EACH (finding, &run->findings)
        if (equal(finding->transport, stack->transport))
            draft_finding(&drafts, acceptance, finding, stack);
    return format("%s%s", baseline, render(&drafts, acceptance));
}
