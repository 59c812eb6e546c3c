#include "harness/model/run.h"

#include <stdio.h>

const char *const outcome_names[] = {"pass",  "skip",  "not-run", "leak", "memory",
                                     "error", "wrong", "hang",    "crash"};
const char *const verdict_names[] = {"ok", "fixed", "known", "flaky", "advisory", "new"};
const char *const flavour_names[] = {"create", "allocate", "dynamic", "shared"};

bool is_failure(enum outcome outcome)
{
    return outcome >= OUTCOME_LEAK;
}

bool is_lost_kind(const char *kind)
{
    return equal(kind, "definite") || equal(kind, "indirect");
}

bool is_leak_kind(const char *kind)
{
    return is_lost_kind(kind) || equal(kind, "possible") || equal(kind, "reachable");
}

bool rests_on_findings(const struct result *result)
{
    return result->from_valgrind &&
           (result->outcome == OUTCOME_LEAK || result->outcome == OUTCOME_MEMORY);
}

const struct detail *detail_of(const struct result *result)
{
    static const struct detail none;
    return result->detail ? result->detail : &none;
}

struct detail *detail_for(struct result *result)
{
    if (!result->detail)
        result->detail = allocate(1, sizeof *result->detail);
    return result->detail;
}

int name_index(const char *const *names, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (equal(names[i], name))
            return (int)i;
    return -1;
}

struct stack *run_stack(const struct run *run, const char *transport)
{
    FOR_EACH (stack, &run->stacks)
        if (equal(stack->transport, transport))
            return stack;
    return NULL;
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
    const size_t place = table_get(&run->places, key_of(transport, id).text);
    return place ? &run->results.items[place - 1] : NULL;
}

/* A later record of the native pass corrects the earlier one. */
static bool supersedes(const struct result *later, const struct result *earlier)
{
    if (!later->from_valgrind)
        return true;
    if (is_failure(earlier->outcome) && !earlier->from_valgrind)
        return false;
    return is_failure(later->outcome) || later->verdict == VERDICT_FIXED;
}

void run_add_result(struct run *run, const struct result *result)
{
    size_t *place = table_at(&run->places, key_of(result->transport, result->id).text);

    if (!*place) {
        PUSH(&run->results, *result);
        *place = run->results.count;
        return;
    }
    struct result *earlier = &run->results.items[*place - 1];
    const bool checked = earlier->valgrind_checked || result->valgrind_checked;
    if (supersedes(result, earlier))
        *earlier = *result;
    earlier->valgrind_checked = checked;
}

const struct carrier *stack_carrier(const struct stack *stack, const char *flavour)
{
    const int index = name_index(flavour_names, FLAVOUR_COUNT, flavour);
    return &stack->carriers[index < 0 ? 0 : index];
}

const char *result_path(const struct stack *stack, const struct result *result)
{
    return or_else(stack_carrier(stack, result->flavour)->path, "unproved");
}

bool stack_is_usable(const struct stack *stack)
{
    return equal(stack->state, "usable");
}

static bool is_unproved(const struct stack *stack)
{
    for (size_t i = 0; i < FLAVOUR_COUNT; i++)
        if (equal(stack->carriers[i].path, "unproved"))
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
    FOR_EACH (stack, &run->stacks)
        if (run->strict && is_unproved(stack))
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
        if (equal(stack->state, "broken") || (stack_is_usable(stack) && stack->problem))
            return STATUS_UNTRUSTED;
        missed_request = missed_request || (stack->requested && !stack_is_usable(stack));
    }
    FOR_EACH (result, &run->results)
        ran = ran || result->outcome == OUTCOME_PASS || is_failure(result->outcome);
    return missed_request || !ran ? STATUS_ABSENT : STATUS_OK;
}
