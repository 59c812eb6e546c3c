#include "harness/detect/proof.h"

#include "common/traits.h"

#include <stdlib.h>
#include <string.h>

static void add_evidence(struct strings *facts, const char *rule, const char *output)
{
    const char *name = intern_part(rule, strcspn(rule, " "));
    const char *expression = rule + strlen(name) + strspn(rule + strlen(name), " ");
    struct strings values = regex_matches(expression, output);

    FOR_EACH (value, &values)
        add_once(facts, strchr(name, '=') ? name : format("%s=%s", name, lower_case(*value)));
    free(values.items);
}

struct strings facts_from_output(const struct block *family, const char *output,
                                 const struct settings *settings)
{
    const char *provider = setting_value(&settings->env, "FI_PROVIDER");
    struct strings facts = {0};
    bool uses_libfabric = false;

    FOR_EACH (field, &family->fields)
        if (equal(field->key, "evidence"))
            add_evidence(&facts, field->value, output);
    FOR_EACH (fact, &facts)
        uses_libfabric = uses_libfabric || ends_with(*fact, "=ofi");
    /* libfabric itself offers no provider but the one that FI_PROVIDER names. */
    if (uses_libfabric && provider && !setting_value(&facts, "provider"))
        PUSH(&facts, format("provider=%.*s", (int)strcspn(provider, ";"), lower_case(provider)));
    if (!uses_libfabric && facts.count > 0)
        PUSH(&facts, "provider=none");
    return facts;
}

enum evidence { CONTRADICTED, UNKNOWN, SHOWN };

/* The fact that starts with `start`, or NULL. */
static const char *find_fact(const char *facts, const char *start)
{
    for (const char *found = facts; (found = strstr(found, start)); found++) {
        const char next = found[strlen(start)];
        if ((found == facts || found[-1] == ' ') && (ends_with(start, "=") || !next || next == ' '))
            return found;
    }
    return NULL;
}

static enum evidence evidence_for(const char *facts, const char *wanted)
{
    const char *key = intern_part(wanted, strcspn(wanted, "=") + 1);
    struct strings values = split(wanted + strlen(key), "|");
    enum evidence evidence = find_fact(facts, key) ? CONTRADICTED : UNKNOWN;

    FOR_EACH (value, &values)
        if (find_fact(facts, format("%s%s", key, *value)))
            evidence = SHOWN;
    free(values.items);
    return evidence;
}

static enum evidence weakest_evidence(const char *facts, const struct strings *wanted)
{
    enum evidence weakest = SHOWN;

    FOR_EACH (fact, wanted) {
        const enum evidence evidence = evidence_for(or_else(facts, ""), *fact);
        if (evidence < weakest)
            weakest = evidence;
    }
    return weakest;
}

static bool facts_show(const char *facts, const struct strings *wanted)
{
    return weakest_evidence(facts, wanted) == SHOWN;
}

static bool crossed_a_network(const char *facts)
{
    return find_fact(facts, "wire=tcp") || find_fact(facts, "rdma=yes");
}

static bool went_through_shared_memory(const struct block *family, const char *facts)
{
    /* A shared window counts as going through the transport only if the probe found a one-sided
     * component that serves it. */
    bool bypassed = find_fact(facts, "flavour=shared") && !find_fact(facts, "osc=");

    FOR_EACH (field, &family->fields)
        bypassed = bypassed || (equal(field->key, "bypass") && *field->value &&
                                rc_condition_holds(field->value, facts) &&
                                (!crossed_a_network(facts) || find_fact(facts, "flavour=shared")));
    return bypassed;
}

static const char unknown_carrier[] = "an unknown carrier";

enum path path_for(const struct block *family, const struct transport *transport, const char *facts)
{
    static const enum path paths[] = {
        [CONTRADICTED] = PATH_BYPASSED, [UNKNOWN] = PATH_UNPROVED, [SHOWN] = PATH_PROVED};

    if (went_through_shared_memory(family, facts))
        return transport->shared_memory ? PATH_PROVED : PATH_BYPASSED;
    if (transport->shows.count > 0)
        return paths[weakest_evidence(facts, &transport->shows)];
    if (transport->claims_nothing && !equal(describe_facts(facts), unknown_carrier))
        return PATH_PROVED;
    return PATH_UNPROVED;
}

const char *contradicted_fact(const struct transport *transport, const char *facts)
{
    FOR_EACH (fact, &transport->shows)
        if (evidence_for(facts, *fact) == CONTRADICTED)
            return *fact;
    return NULL;
}

/* Applies "prefer BETTER KEY CONDITION": where the condition holds, the value of the fact BETTER
 * replaces those of the fact KEY. */
static void apply_preference(struct strings *facts, const char *rule)
{
    struct strings words = split(rule, " ");
    const char *better = setting_value(facts, words.items[0]);
    const char *key = format("%s=", words.items[1]);
    size_t kept = 0;

    if (better && rc_condition_holds(words.items[2], join(facts, " "))) {
        FOR_EACH (fact, facts)
            if (!starts_with(*fact, key))
                facts->items[kept++] = *fact;
        facts->count = kept;
        PUSH(facts, format("%s%s", key, better));
    }
    free(words.items);
}

void facts_prefer(struct strings *facts, const struct block *family)
{
    FOR_EACH (field, &family->fields)
        if (equal(field->key, "prefer"))
            apply_preference(facts, field->value);
}

const struct transport *same_stack(const struct transports *named, const struct block *family,
                                   const char *facts)
{
    const struct transport *best = NULL;

    FOR_EACH (candidate, named) {
        const bool proved = candidate->shows.count > 0 && facts_show(facts, &candidate->shows) &&
                            path_for(family, candidate, facts) == PATH_PROVED &&
                            !(candidate->one_node && find_fact(facts, "nodes=many"));
        if (proved && (!best || candidate->shows.count > best->shows.count))
            best = candidate;
    }
    return best;
}

/* The values of a key for people, such as "rc_mlx5/mlx5_0:1 and sysv/memory", or NULL. */
static const char *values_of(const char *facts, const char *key)
{
    struct strings all = split(facts, " ");
    struct strings values = {0};

    FOR_EACH (fact, &all)
        if (starts_with(*fact, key) && !equal(*fact, "provider=none"))
            add_once(&values, *fact + strlen(key));
    const char *joined = values.count ? join(&values, " and ") : NULL;
    free(all.items);
    free(values.items);
    return joined;
}

static bool is_plain_shared_memory(const char *facts)
{
    return find_fact(facts, "neighbours=yes") && find_fact(facts, "nodes=1") &&
           !find_fact(facts, "strangers=yes") && !find_fact(facts, "osc=") &&
           !find_fact(facts, "shm=no") && !crossed_a_network(facts) &&
           (find_fact(facts, "netmod=") || find_fact(facts, "shm=yes"));
}

const char *describe_facts(const char *facts)
{
    static const char *const layers[] = {"osc", "netmod", "mtl", "btl", "provider"};
    struct strings words = {0};

    facts = or_else(facts, "");
    if (find_fact(facts, "osc=sm"))
        return "osc sm";
    if (is_plain_shared_memory(facts))
        return "shared memory";
    for (size_t i = 0; i < COUNT(layers); i++) {
        const char *values = values_of(facts, format("%s=", layers[i]));
        if (values)
            PUSH(&words, format("%s %s", layers[i], values));
    }
    const bool names_ucx_transports =
        find_fact(facts, "ucx=") && (find_fact(facts, "osc=ucx") || !find_fact(facts, "osc="));
    if (names_ucx_transports)
        PUSH(&words, values_of(facts, "ucx="));
    const char *device = values_of(facts, "device=");
    if (device && !(names_ucx_transports && strstr(values_of(facts, "ucx="), device)))
        PUSH(&words, device);
    else if (!names_ucx_transports && find_fact(facts, "wire=tcp") &&
             !find_fact(facts, "btl=tcp") && !find_fact(facts, "provider=tcp"))
        PUSH(&words, "TCP");
    const char *description = words.count ? join(&words, " over ") : unknown_carrier;
    free(words.items);
    return description;
}
