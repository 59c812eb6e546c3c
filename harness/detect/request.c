/* The part of transport.h that turns what the user typed into transports. */
#include "harness/detect/transport.h"

#include "harness/base/spelling.h"
#include "harness/detect/variant.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The MCA frameworks that choose what carries the traffic. */
static const char *const frameworks[] = {"pml", "btl", "mtl", "osc"};

/* Adds the settings from the environment. A flag takes precedence over --env, and --env over the
 * environment. */
static struct settings with_environment(const struct library *library, const struct settings *given)
{
    struct settings settings = {0};

    if (or_else(getenv("FI_PROVIDER"), NULL))
        setting_put(&settings.env, format("FI_PROVIDER=%s", getenv("FI_PROVIDER")));
    for (size_t i = 0; equal(library->family->head.value, "openmpi") && i < COUNT(frameworks);
         i++) {
        const char *variable = mca_variable(frameworks[i]);
        const char *value = or_else(setting_value(&given->env, variable), getenv(variable));
        if (or_else(value, NULL))
            setting_put(&settings.mca, format("%s=%s", frameworks[i], value));
    }
    settings_put_all(&settings, given);
    return settings;
}

/* Derives from the flags what the probe has to find. For example, "btl self,tcp" requires btl=tcp,
 * and also osc rdma or pt2pt, since the other one-sided components use no btl. */
static void claim_listed_components(struct transport *transport, const struct strings *mca)
{
    for (size_t i = 0; i < COUNT(frameworks); i++) {
        const char *list = setting_value(mca, frameworks[i]);
        if (!list || *list == '^')
            continue;
        const struct strings components = split(list, ",");
        struct strings remote = {0};
        FOR_EACH (component, &components)
            if (!equal(*component, "self"))
                PUSH(&remote, *component);
        if (equal(frameworks[i], "btl")) {
            transport->shared_memory = contains(&remote, "sm") || contains(&remote, "vader");
            setting_put(&transport->shows, "osc=rdma|pt2pt");
            /* Open MPI 5 takes the old name of its shared-memory btl, and reports the new one. */
            if (transport->shared_memory)
                add_once(&remote, "sm");
        }
        if (remote.count > 0)
            setting_put(&transport->shows, format("%s=%s", frameworks[i], join(&remote, "|")));
    }
}

static const char *name_from_settings(const struct settings *settings)
{
    struct strings all = {0};

    add_all(&all, &settings->mca);
    if (setting_value(&settings->env, "FI_PROVIDER"))
        PUSH(&all, setting_value(&settings->env, "FI_PROVIDER"));
    if (all.count == 0)
        return "default";
    SORT(&all, compare_strings);
    return format("custom-%08" PRIx32, (uint32_t)hash_text(0, join(&all, " ")));
}

/* "tcp;ofi_rxm" layers a utility provider over tcp. A list or an exclusion names no single one. */
static const char *core_provider(const char *value)
{
    return value ? regex_first("^([a-z0-9_]+)(;[a-z0-9_;]+)?$", lower_case(value)) : NULL;
}

static struct transport from_flags(const struct library *library, const struct settings *given)
{
    const struct settings settings = with_environment(library, given);
    const char *provider = or_else(setting_value(&settings.env, "FI_PROVIDER"), NULL);
    struct transport transport = {.name = name_from_settings(&settings),
                                  .summary = "the flags given",
                                  .shared_memory = settings.mca.count == 0 && !provider,
                                  .claims_nothing = settings.mca.count == 0 && !provider};

    if (provider && !core_provider(provider))
        die(STATUS_USAGE, "FI_PROVIDER=%s does not name one provider; give one, or unset it",
            printable(provider));
    /* FI_PROVIDER alone does not make Open MPI send RMA through libfabric, so the flags of the
     * transport "ofi-PROVIDER" are added. A user who names a btl has chosen the path already. */
    if (provider && !setting_value(&settings.mca, "btl") &&
        transport_find(library, format("ofi-%s", core_provider(provider)), &transport) &&
        settings.mca.count > 0)
        transport.name = name_from_settings(&settings);
    claim_listed_components(&transport, &settings.mca);
    if (provider) {
        setting_put(&transport.shows, format("provider=%s", core_provider(provider)));
        transport.shared_memory = false;
    }
    settings_put_all(&transport.settings, &settings);
    transport.hand_typed = transport.requested = true;
    return transport;
}

static _Noreturn void reject_name(const struct library *library, const char *name)
{
    const struct transports defined = transports_defined(library);
    struct strings names = {0};

    FOR_EACH (transport, &defined)
        PUSH(&names, transport->name);
    die(STATUS_USAGE, "unknown transport \"%s\"%s; for %s %s there are: default all %s",
        printable(name), did_you_mean(name, &names), library->title, library->version,
        join(&names, " "));
}

/* The transport "default" adds no settings, so the library follows the site's files and
 * environment. */
static struct transport site_default(const struct library *library, const struct settings *given,
                                     bool absent_if_duplicate)
{
    if (!absent_if_duplicate && (given->mca.count > 0 || setting_value(&given->env, "FI_PROVIDER")))
        return from_flags(library, given);
    return (struct transport){.name = "default",
                              .summary = "the library as the site has set it up",
                              .shared_memory = true,
                              .claims_nothing = true,
                              .absent_if_duplicate = absent_if_duplicate,
                              .hand_typed = true};
}

/* Adds the transport unless the list has one of that name, and returns the one in the list. */
static struct transport *add_named(struct transports *transports, struct transport transport,
                                   const struct settings *given)
{
    FOR_EACH (earlier, transports)
        if (equal(earlier->name, transport.name))
            return earlier;
    settings_put_all(&transport.settings, given);
    add_all(&transport.to_verify, &given->mca);
    add_all(&transport.to_verify, &given->env);
    transport.variants_alone = true;
    PUSH(transports, transport);
    return LAST(transports);
}

static void request_with_variants(struct transport *transport,
                                  const struct transport_request *request)
{
    transport->variants_alone = false;
    FOR_EACH (name, &request->variants)
        add_once(&transport->variants, lower_case(*name));
}

static void add_every(struct transports *transports, const struct library *library,
                      const struct transport_request *request)
{
    struct transports defined = transports_defined(library);

    FOR_EACH (each, &defined)
        each->absent_if_duplicate = each->may_equal != NULL;
    PUSH(&defined, site_default(library, &request->given, true));
    FOR_EACH (each, &defined)
        request_with_variants(add_named(transports, *each, &request->given), request);
    free(defined.items);
}

static void add_one(struct transports *transports, const struct library *library,
                    const struct transport_request *request, const char *name)
{
    const char *variant = strchr(name, '+');
    struct transport found;

    if (equal(base_transport(name), "default") || equal(variant, "+default"))
        found = site_default(library, &request->given, request->among_all || variant);
    else if (!transport_find(library, base_transport(name), &found))
        reject_name(library, name);
    struct transport *transport = add_named(transports, found, &request->given);
    if (transport->may_equal)
        transport->absent_if_duplicate = request->among_all;
    transport->requested = true;
    if (variant && !equal(variant, "+default")) {
        variant_check_name(library, variant + 1);
        transport->absent_if_duplicate = false;
        add_once(&transport->variants, variant + 1);
    } else {
        request_with_variants(transport, request);
    }
}

struct transports transports_requested(const struct library *library,
                                       const struct transport_request *request)
{
    const struct settings *given = &request->given;
    struct transports transports = {0};

    if (given->mca.count > 0 && !equal(library->family->head.value, "openmpi"))
        die(STATUS_USAGE,
            "--mca is for Open MPI, and this build uses %s; use --transport or FI_PROVIDER",
            library->title);
    FOR_EACH (name, &request->variants)
        variant_check_name(library, lower_case(*name));
    if (request->names.count == 0)
        request_with_variants(add_named(&transports, from_flags(library, given), given), request);
    FOR_EACH (name, &request->names) {
        if (equal(*name, "all"))
            add_every(&transports, library, request);
        else
            add_one(&transports, library, request, lower_case(*name));
    }
    return transports;
}
