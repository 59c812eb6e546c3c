/* For the commands that only look at transports, and keep no run directory. */
#ifndef HARNESS_PROBING_H
#define HARNESS_PROBING_H

#include "harness/commands/options.h"
#include "harness/detect/transport.h"

struct probing {
    struct library library;
    struct transports transports; /* all, unless the options choose some */
};

struct stacks {
    VECTOR_OF(struct stack);
};

struct probing probing_prepare(struct options *options);

/* `show` gets each stack as soon as it is known, and may be NULL. */
struct stacks probing_run(const struct probing *probing, const struct options *options,
                          void (*show)(const struct stack *stack,
                                       const struct transport *transport));

enum status probing_status(const struct stacks *stacks);

#endif
