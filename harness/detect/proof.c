#include "harness/detect/proof.h"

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

static enum evidence weigh_one(const char *facts, const char *wanted)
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

static enum evidence weigh(const char *facts, const struct strings *wanted)
{
    enum evidence weakest = SHOWN;

    FOR_EACH (fact, wanted) {
        const enum evidence evidence = weigh_one(or_else(facts, ""), *fact);
        weakest = evidence < weakest ? evidence : weakest;
    }
    return weakest;
}

static bool facts_show(const char *facts, const struct strings *wanted)
{
    return weigh(facts, wanted) == SHOWN;
}

static bool went_through_shared_memory(const struct block *family, const char *facts)
{
    bool bypassed = find_fact(facts, "flavour=shared") != NULL;

    FOR_EACH (field, &family->fields) {
        struct strings signs = split(equal(field->key, "bypass") ? field->value : "", " ");
        bypassed = bypassed ||
                   (signs.count > 0 && facts_show(facts, &signs) && !find_fact(facts, "wire=tcp"));
        free(signs.items);
    }
    return bypassed;
}

enum path path_for(const struct block *family, const struct transport *transport, const char *facts)
{
    static const enum path paths[] = {
        [CONTRADICTED] = PATH_BYPASSED, [UNKNOWN] = PATH_UNPROVED, [SHOWN] = PATH_PROVED};

    if (went_through_shared_memory(family, facts))
        return transport->shared_memory ? PATH_PROVED : PATH_BYPASSED;
    return paths[transport->shows.count > 0 ? weigh(facts, &transport->shows) : UNKNOWN];
}

const struct transport *same_stack(const struct transports *named, const struct block *family,
                                   const char *facts)
{
    const struct transport *best = NULL;

    FOR_EACH (candidate, named) {
        const bool proved = candidate->shows.count > 0 && facts_show(facts, &candidate->shows) &&
                            path_for(family, candidate, facts) == PATH_PROVED;
        if (proved && (!best || candidate->shows.count > best->shows.count))
            best = candidate;
    }
    return best;
}

const char *describe_facts(const char *facts)
{
    static const char *const layers[] = {"osc=", "netmod=", "mtl=", "btl=", "provider="};
    struct strings words = {0};

    facts = or_else(facts, "");
    if (find_fact(facts, "osc=sm"))
        return "osc sm";
    if (find_fact(facts, "neighbours=yes") && find_fact(facts, "nodes=1") &&
        find_fact(facts, "netmod="))
        return "shared memory";
    for (size_t i = 0; i < COUNT(layers); i++) {
        const char *fact = find_fact(facts, layers[i]);
        if (!fact || starts_with(fact, "provider=none"))
            continue;
        const char *value = fact + strlen(layers[i]);
        PUSH(&words, format("%.*s %.*s", (int)strlen(layers[i]) - 1, fact, (int)strcspn(value, " "),
                            value));
    }
    if (find_fact(facts, "wire=tcp") && !find_fact(facts, "btl=tcp") &&
        !find_fact(facts, "provider=tcp"))
        PUSH(&words, "TCP");
    const char *description = words.count ? join(&words, " over ") : "an unknown carrier";
    free(words.items);
    return description;
}
