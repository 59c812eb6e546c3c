/* Launches the probe over a transport, and says what stack that really gives. */
#ifndef HARNESS_PROBE_H
#define HARNESS_PROBE_H

#include "harness/launch/command.h"
#include "harness/model/stack.h"

/* `directory` takes the probe's log. A hand-typed transport may come back under another name. The
 * site is corrected by where its ranks turn out to be. */
struct stack probe_stack(struct site *site, const struct transport *transport,
                         const char *directory);

#endif
