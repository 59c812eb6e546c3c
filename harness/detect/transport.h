/* Finds transports, from their definitions and from what the user typed. */
#ifndef HARNESS_TRANSPORT_H
#define HARNESS_TRANSPORT_H

#include "harness/detect/library.h"

struct transports {
    VECTOR_OF(struct transport);
};

/* Those that are defined for this library and version. */
struct transports transports_defined(const struct library *library);
/* Also finds "ofi-PROVIDER" for any provider. Returns false if there is none. */
bool transport_find(const struct library *library, const char *name, struct transport *transport);

/* What the user asked for, by names ("all" is one) or else by flags and environment. Rejects a
 * name that is unknown. */
struct transports transports_requested(const struct library *library, const struct strings *names,
                                       const struct settings *given);

#endif
