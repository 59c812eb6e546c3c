#include "harness/report/history.h"

#include <stdlib.h>

/* A case is followed over one MPI family and transport, whatever the version. */
static const char *key_of(struct history *history, const struct stack *stack, const char *id,
                          const char *what)
{
    return text_set(&history->key, "%s\t%s\t%s\t%s", or_else(stack->mpi, ""), stack->transport, id,
                    what);
}

struct streak history_streak(struct history *history, const struct run *run,
                             const struct stack *stack, const char *id, const char *signature)
{
    const size_t last_look =
        table_get(&history->last_looks, key_of(history, stack, id, signature ? "memory" : ""));
    const size_t position =
        table_get(&history->positions, key_of(history, stack, id, or_else(signature, "")));

    if (position && AT_POSITION(&history->streaks, position)->last == last_look)
        return *AT_POSITION(&history->streaks, position);
    return (struct streak){run->started, .began = last_look > 0};
}

static void add_failure(struct history *history, const struct run *run, const struct result *result,
                        const char *signature)
{
    const struct stack *stack = run_stack(run, result->transport);
    struct streak streak = history_streak(history, run, stack, result->id, signature);
    size_t *position =
        table_at(&history->positions, key_of(history, stack, result->id, or_else(signature, "")));

    streak.last = history->runs;
    if (!*position) {
        PUSH(&history->streaks, streak);
        *position = history->streaks.count;
    }
    /* Several launches of one run may have the same finding. */
    if (AT_POSITION(&history->streaks, *position)->last != history->runs)
        *AT_POSITION(&history->streaks, *position) = streak;
}

void history_add(struct history *history, const struct run *run)
{
    history->runs++;
    FOR_EACH (finding, &run->findings) {
        const struct result *result =
            finding->id ? run_result(run, finding->transport, finding->id) : NULL;
        if (result && result->valgrind_checked && result->outcome != OUTCOME_NOT_RUN)
            add_failure(history, run, result, finding_signature(finding));
    }
    FOR_EACH (result, &run->results) {
        const struct stack *stack = run_stack(run, result->transport);
        if (result->outcome == OUTCOME_NOT_RUN)
            continue;
        if (rc_is_failure(result->outcome) && !rests_on_findings(result))
            add_failure(history, run, result, NULL);
        *table_at(&history->last_looks, key_of(history, stack, result->id, "")) = history->runs;
        if (result->valgrind_checked)
            *table_at(&history->last_looks, key_of(history, stack, result->id, "memory")) =
                history->runs;
    }
}

void history_free(struct history *history)
{
    table_free(&history->last_looks);
    table_free(&history->positions);
    free(history->streaks.items);
    text_clear(&history->key);
}
