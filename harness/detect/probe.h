/* Launches the probe over a transport, and says what stack that really gives. */
#ifndef HARNESS_PROBE_H
#define HARNESS_PROBE_H

#include "harness/launch/command.h"
#include "harness/model/stack.h"

/* The probe's log goes into `directory`. If hand-typed flags give the same stack as a named
 * transport, the stack takes that name. `site` is updated with the hosts that the ranks really run
 * on. */
struct stack probe_stack(struct site *site, const struct transport *transport,
                         const char *directory);

#endif
