/* What a transport sets, and what the probe must see to believe it. */
#ifndef HARNESS_TRANSPORT_H
#define HARNESS_TRANSPORT_H

#include "harness/detect/library.h"

/* Both are lists of KEY=VALUE. */
struct settings {
    struct strings mca;
    struct strings env;
};

struct transport {
    const char *name;
    const char *summary;
    struct settings settings;
    struct strings shows; /* facts, as "key=value" or "key=one|other" */
    struct strings needs; /* paths, with wildcards, without which it is absent */
    bool untested;
    bool one_node;
    bool shared_memory;
    bool hand_typed; /* it takes the name of a named transport that proves to be the same stack */
    bool requested;
};

struct transports {
    VECTOR_OF(struct transport);
};

const char *setting_value(const struct strings *settings, const char *key);
void setting_put(struct strings *settings, const char *assignment);

/* Those that are defined for this library and version. */
struct transports transports_defined(const struct library *library);
/* Also finds "ofi-PROVIDER" for any provider. Returns false if there is none. */
bool transport_find(const struct library *library, const char *name, struct transport *transport);

/* What the user asked for, by names ("all" is one) or else by flags and environment. Rejects a
 * name that is unknown. */
struct transports transports_requested(const struct library *library, const struct strings *names,
                                       const struct settings *given);

#endif
