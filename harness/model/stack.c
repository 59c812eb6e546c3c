#include "harness/model/stack.h"

#include "common/traits.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *const path_names[] = {"unproved", "proved", "bypassed"};
const char *const whose_failure_names[] = {"none", "unexplained", "program", "maybe-library",
                                           "library"};
const char *const stack_state_names[] = {"usable", "absent", "broken"};

static const char **find_setting(const struct strings *settings, const char *key)
{
    const size_t length = strcspn(key, "=");

    FOR_EACH (setting, settings)
        if (strncmp(*setting, key, length) == 0 && (*setting)[length] == '=')
            return setting;
    return NULL;
}

const char *setting_value(const struct strings *settings, const char *key)
{
    const char **setting = find_setting(settings, key);
    return setting ? strchr(*setting, '=') + 1 : NULL;
}

void setting_put(struct strings *settings, const char *assignment)
{
    const char **setting = find_setting(settings, assignment);

    if (setting)
        *setting = assignment;
    else
        PUSH(settings, assignment);
}

void settings_put_all(struct settings *settings, const struct settings *more)
{
    FOR_EACH (setting, &more->mca)
        setting_put(&settings->mca, *setting);
    FOR_EACH (setting, &more->env)
        setting_put(&settings->env, *setting);
}

static const char mca_prefix[] = "OMPI_MCA_";

const char *mca_name(const char *variable)
{
    return starts_with(variable, mca_prefix) ? variable + strlen(mca_prefix) : NULL;
}

const char *mca_variable(const char *name)
{
    return format("%s%s", mca_prefix, name);
}

void transport_free(struct transport *transport)
{
    free(transport->settings.mca.items);
    free(transport->settings.env.items);
    free(transport->shows.items);
    free(transport->needs.items);
    free(transport->to_verify.items);
    free(transport->variants.items);
}

bool stack_is_usable(const struct stack *stack)
{
    return stack->state == STACK_USABLE;
}

bool stack_is_lost(const struct stack *stack)
{
    return stack->state == STACK_ABSENT && stack->baseline;
}

const char *base_transport(const char *name)
{
    return intern_part(name, strcspn(name, "+"));
}

bool stack_is_variant(const struct stack *stack)
{
    return strchr(stack->transport, '+') != NULL;
}

bool stack_bears_on(const struct stack *stack, const struct test_case *each)
{
    if (!stack->condition || !each->traits)
        return true;
    struct strings conditions = split(stack->condition, "\n");
    bool holds = false;
    FOR_EACH (condition, &conditions)
        holds = holds || rc_condition_holds(*condition, each->traits);
    free(conditions.items);
    return holds;
}

const char *stack_difference(const struct stack *old, const struct stack *new)
{
    if (old->state != new->state)
        return format("it was %s", stack_state_names[old->state]);
    if (!equal(old->library, printable(new->library)) ||
        !equal(old->library_path, printable(new->library_path)))
        return format("the library was %s %s (%s)", old->title, old->version,
                      or_else(old->library_path, "?"));
    if (old->library_hash && !equal(old->library_hash, new->library_hash))
        return "the files of the library were others";
    if (old->np != new->np || old->nodes != new->nodes)
        return format("it had %" PRIu64 " ranks on %" PRIu64 " node%s", old->np, old->nodes,
                      plural(old->nodes));
    if (!equal(old->sanitizer, new->sanitizer) ||
        old->sanitizer_checks_leaks != new->sanitizer_checks_leaks)
        return format("its sanitizer was %s, %s leak checks", or_else(old->sanitizer, "none"),
                      old->sanitizer_checks_leaks ? "with" : "without");
    if (!equal(old->valgrind, new->valgrind))
        return format("Valgrind was %s", or_else(old->valgrind, "off"));
    if (!equal(old->options, printable(new->options)))
        return format("its settings were \"%s\"", or_else(old->options, ""));
    for (size_t i = 0; i < FLAVOUR_COUNT; i++)
        if (old->carriers[i].path != new->carriers[i].path)
            return format("%s windows were %s", flavour_names[i],
                          path_names[old->carriers[i].path]);
    return NULL;
}
