/* Finds transports, from their definitions and from what the user typed. */
#ifndef HARNESS_TRANSPORT_H
#define HARNESS_TRANSPORT_H

#include "harness/detect/library.h"

struct transports {
    VECTOR_OF(struct transport);
};

/* The transports that are defined for this library and version. */
struct transports transports_defined(const struct library *library);
/* Also finds "ofi-PROVIDER" for any provider. Returns false if there is none. */
bool transport_find(const struct library *library, const char *name, struct transport *transport);

/* The transports whose "carrier" condition the stack's facts meet. The same code carries its data
 * as theirs, whatever it is called, so the shipped entries for them hold on it. */
struct strings transports_with_carrier_of(const struct stack *stack);

/* Whether a block of a transport or variant is for this library and version. */
bool block_is_for(const struct block *block, const struct library *library);
/* Adds the settings and properties of a transport or variant block to `transport`. */
void transport_apply(struct transport *transport, const struct block *block, const char *provider);

struct transport_request {
    struct strings names; /* "all" is one, and "tcp+on-demand" a variant without its base */
    struct strings variants;
    struct settings given;
    bool among_all; /* other runs cover the other transports */
};

/* What the user asked for, by names or else by flags and environment. Rejects an unknown name. */
struct transports transports_requested(const struct library *library,
                                       const struct transport_request *request);

#endif
