/* Decides from the probe's evidence what carried the traffic. Pure functions. */
#ifndef HARNESS_PROOF_H
#define HARNESS_PROOF_H

#include "harness/detect/transport.h"

/* Facts are "key=value"; a key may have several values, and one with none is unknown. */
struct strings facts_from_output(const struct block *family, const char *output,
                                 const struct settings *settings);

/* Applies the family's "prefer" rules, by which a more specific fact replaces a general one. */
void facts_prefer(struct strings *facts, const struct block *family);

/* The first fact that the transport claims and these facts deny, or NULL. */
const char *contradicted_fact(const struct transport *transport, const char *facts);

/* For the facts of one window flavour. */
enum path path_for(const struct block *family, const struct transport *transport,
                   const char *facts);

/* The named transport that these facts prove most closely, or NULL. */
const struct transport *same_stack(const struct transports *named, const struct block *family,
                                   const char *facts);

/* For people: "osc rdma over btl tcp". */
const char *describe_facts(const char *facts);

#endif
