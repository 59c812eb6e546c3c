#include "harness/judge/accept.h"

#include "harness/judge/accept_failures.h"
#include "harness/judge/baseline.h"
#include "harness/judge/compress.h"
#include "harness/judge/findings.h"
#include "harness/judge/judge.h"
#include "harness/judge/writing.h"

#include <inttypes.h>
#include <stdlib.h>

/* An entry for findings that is being collected. Cases that would get the same head and body share
 * one entry, and are listed in its "in" lines. */
struct draft {
    const char *head;
    const char *body;
    struct strings ids;
};

struct drafts {
    VECTOR_OF(struct draft);
    struct table positions;
};

static void add_to_draft(struct drafts *drafts, const char *head, const char *body, const char *id)
{
    size_t *position = table_at(&drafts->positions, format("%s\n%s", head, body));

    if (!*position) {
        PUSH(drafts, (struct draft){.head = head, .body = body});
        *position = drafts->count;
    }
    struct strings *ids = &AT_POSITION(drafts, *position)->ids;
    if (ids->count == 0 || !equal(*LAST(ids), id))
        PUSH(ids, id);
}

static const char *finding_body(const struct finding *finding, const struct stack *stack,
                                const char *versions, const char *reason)
{
    const uint64_t cycles = finding->cycles ? finding->cycles : 1;
    const bool grows = finding->growth_class == GROWTH_GROWS;
    struct text body = {0};

    add_line(&body, "owner", as_word(finding->owner));
    add_line(&body, "phase", phase_names[finding->phase]);
    add_line(&body, "frames", or_else(finding->frames, "none"));
    add_line(&body, "call", fills_a_pool(finding) ? NULL : or_else(finding->call, "none"));
    add_line(&body, "nature", grows ? "grows" : NULL);
    if (is_leak_kind(finding->kind))
        add_line(&body, "bytes", size_bound(finding->bytes / cycles));
    if (is_leak_kind(finding->kind) && !grows)
        add_line(&body, "blocks", format("%" PRIu64, finding->blocks));
    add_stack_lines(&body, stack, versions, finding->at_startup);
    add_line(&body, "reason", reason);
    return text_finish(&body);
}

/* With --only leaks, every start-up case that Valgrind checked gets an exact baseline. */
static void draft_baseline(struct drafts *drafts, const struct run *run, const struct stack *stack,
                           const struct rules *rules)
{
    struct text body = {0};

    add_stack_lines(&body, stack, NULL, true);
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
    /* Which case and call are the first to use something differs from run to run. */
    const char *id = fills_a_pool(finding) ? "*" : as_word(finding->id);

    if (finding->verdict != VERDICT_NEW || (acceptance->only_leaks && !is_leak))
        return;
    if (!acceptance->reason && !is_leak)
        acceptance->needing_reason++;
    else
        add_to_draft(
            drafts, format("finding %s", as_word(finding->kind)),
            finding_body(finding, stack, accepted_versions(acceptance, stack), one_line(reason)),
            id);
}

/* A fix is meant to stay, so it holds on this release and all later ones. A run that was cut short
 * may not have reached the cases that show a bug. */
static void draft_fixes(struct drafts *drafts, struct acceptance *acceptance, const struct run *run,
                        const struct stack *stack)
{
    if (acceptance->only_leaks || !run->complete || stack->problem)
        return;
    struct strings names = split(or_else(stack->presumed_not_shown, ""), " ");
    const char *release = regex_first("^([0-9]+(\\.[0-9]+)*)", stack->version);
    struct text body = {0};

    add_stack_lines(&body, stack, release ? format("%s..", release) : NULL, true);
    add_line(&body, "reason",
             one_line(format("It did not show on %s %s.", or_else(stack->title, stack->mpi),
                             stack->version)));
    const char *lines = text_finish(&body);
    FOR_EACH (name, &names)
        PUSH(drafts, (struct draft){format("gone %s", *name), .body = lines});
    acceptance->fixed += names.count;
    free(names.items);
}

static const char *render(struct drafts *drafts, struct acceptance *acceptance)
{
    struct text text = {0};

    FOR_EACH (draft, drafts) {
        struct strings patterns = exact_patterns(&draft->ids);
        text_add(&text, "\n%s\n", draft->head);
        FOR_EACH (pattern, &patterns)
            add_line(&text, "in", *pattern);
        text_add(&text, "%s", draft->body);
        free(patterns.items);
        free(draft->ids.items);
    }
    acceptance->entries += drafts->count;
    free(drafts->items);
    table_free(&drafts->positions);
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
    if (acceptance->baseline)
        baseline_judge_stack(run, stack, acceptance->baseline);
    const char *failures = accept_failures(acceptance, run, stack);
    FOR_EACH (finding, &run->findings)
        if (equal(finding->transport, stack->transport))
            draft_finding(&drafts, acceptance, finding, stack);
    draft_fixes(&drafts, acceptance, run, stack);
    return format("%s%s%s", baseline, failures, render(&drafts, acceptance));
}
