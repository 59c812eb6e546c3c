#include "harness/model/run.h"

#include <stdio.h>
#include <stdlib.h>

struct stack *run_stack(const struct run *run, const char *transport)
{
    FOR_EACH (stack, &run->stacks)
        if (equal(stack->transport, transport))
            return stack;
    return NULL;
}

void run_set_plan(struct run *run, const char *hash)
{
    if (!equal(run->plan, hash))
        FOR_EACH (file, &run->cases)
            file->each.planned = false;
    run->plan = hash;
}

struct case_file *run_case(const struct run *run, const char *id)
{
    const size_t index = table_get(&run->case_indexes, id);
    return index ? AT_POSITION(&run->cases, index) : NULL;
}

struct case_file *run_add_case(struct run *run, const struct test_case *each)
{
    size_t *index = table_at(&run->case_indexes, each->id);

    if (!*index) {
        PUSH(&run->cases, (struct case_file){.first = 0});
        *index = run->cases.count;
    }
    struct case_file *file = AT_POSITION(&run->cases, *index);
    file->each = *each;
    return file;
}

void run_observe(struct run *run, const struct observation *observation)
{
    struct case_file *file = run_case(run, observation->id);

    if (!file)
        file = run_add_case(run, &(struct test_case){.id = observation->id});
    PUSH(&run->observations, *observation);
    LAST(&run->observations)->next = 0;
    if (file->last)
        AT_POSITION(&run->observations, file->last)->next = run->observations.count;
    else
        file->first = run->observations.count;
    file->last = run->observations.count;
}

static const struct observation *observation_from(const struct run *run, size_t index,
                                                  const char *transport)
{
    while (index && !equal(AT_POSITION(&run->observations, index)->transport, transport))
        index = AT_POSITION(&run->observations, index)->next;
    return index ? AT_POSITION(&run->observations, index) : NULL;
}

const struct observation *first_observation(const struct run *run, const struct case_file *file,
                                            const char *transport)
{
    return observation_from(run, file ? file->first : 0, transport);
}

const struct observation *next_observation(const struct run *run, const struct observation *last)
{
    return observation_from(run, last->next, last->transport);
}

bool run_set_origins(struct run *run, const char *transport, const char *id, const char *origins)
{
    const struct observation *last = NULL;

    FOR_EACH_OBSERVATION (seen, run, run_case(run, id), transport)
        last = seen;
    if (last)
        run->observations.items[last - run->observations.items].origins = or_else(origins, NULL);
    return last != NULL;
}

struct result_key {
    char text[1024];
};

static struct result_key key_of(const char *transport, const char *id)
{
    struct result_key key;
    snprintf(key.text, sizeof key.text, "%s %s", transport, id);
    return key;
}

struct result *run_result(const struct run *run, const char *transport, const char *id)
{
    const size_t index = table_get(&run->result_indexes, key_of(transport, id).text);
    return index ? &run->results.items[index - 1] : NULL;
}

void run_put_result(struct run *run, const struct result *result)
{
    size_t *index = table_at(&run->result_indexes, key_of(result->transport, result->id).text);

    if (*index) {
        result_free(AT_POSITION(&run->results, *index));
        *AT_POSITION(&run->results, *index) = *result;
    } else {
        PUSH(&run->results, *result);
        *index = run->results.count;
    }
}

void run_drop_results(struct run *run)
{
    FOR_EACH (result, &run->results)
        result_free(result);
    free(run->results.items);
    run->results = (struct results){0};
    table_free(&run->result_indexes);
    free(run->warnings.items);
    run->warnings = (struct warnings){0};
}

void run_free(struct run *run)
{
    run_drop_results(run);
    FOR_EACH (observation, &run->observations)
        observation_free(observation);
    free(run->observations.items);
    free(run->cases.items);
    free(run->stacks.items);
    free(run->findings.items);
    table_free(&run->case_indexes);
    *run = (struct run){0};
}

static bool is_unproved(const struct stack *stack)
{
    for (size_t i = 0; i < FLAVOUR_COUNT; i++)
        if (stack->carriers[i].probed && stack->carriers[i].path == PATH_UNPROVED)
            return stack_is_usable(stack);
    return false;
}

static bool has_new_failure(const struct run *run)
{
    FOR_EACH (result, &run->results)
        if (result->verdict == VERDICT_NEW || (run->strict && result->verdict == VERDICT_FIXED))
            return true;
    FOR_EACH (finding, &run->findings)
        if (finding->verdict == VERDICT_NEW)
            return true;
    FOR_EACH (warning, &run->warnings)
        if (run->strict && warning_stands(warning))
            return true;
    FOR_EACH (stack, &run->stacks)
        if (stack_is_lost(stack) || (run->strict && (is_unproved(stack) || stack->calls_unseen)))
            return true;
    return false;
}

enum status run_status(const struct run *run)
{
    bool missed_request = false;
    bool ran = false;

    if (has_new_failure(run))
        return STATUS_NEW_FAILURE;
    if (!run->complete)
        return STATUS_UNTRUSTED;
    FOR_EACH (stack, &run->stacks) {
        if (stack->state == STACK_BROKEN || (stack_is_usable(stack) && stack->problem))
            return STATUS_UNTRUSTED;
        missed_request = missed_request || (stack->requested && !stack_is_usable(stack));
    }
    FOR_EACH (result, &run->results)
        ran = ran || result->outcome == OUTCOME_PASS || rc_is_failure(result->outcome);
    return missed_request || !ran ? STATUS_ABSENT : STATUS_OK;
}
