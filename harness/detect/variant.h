/* A variant is a transport with settings that switch the library to other code. */
#ifndef HARNESS_VARIANT_H
#define HARNESS_VARIANT_H

#include "harness/detect/transport.h"

/* The names of the variants that are defined for this library and version. */
struct strings variant_names(const struct library *library);

/* Rejects a name that is not defined for any library. "all", "quick" and "none" are accepted. */
void variant_check_name(const struct library *library, const char *name);

/* The variants that `base` asks for, and that apply to what its probe found. One that was asked for
 * by name and does not apply is among them, with its `absence`. */
struct transports variants_of(const struct library *library, const struct transport *base,
                              const struct stack *stack);

#endif
