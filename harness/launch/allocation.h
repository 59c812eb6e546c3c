/* Finds the hosts that a batch system or the launcher's own flags ask for. The ranks may still end
 * up elsewhere; placement.h asks them where they are. */
#ifndef HARNESS_ALLOCATION_H
#define HARNESS_ALLOCATION_H

#include "harness/base/blocks.h"

struct allocation {
    const char *source; /* the variable or option that says so; NULL if there is none */
    size_t hosts;       /* 0 if it does not say */
    size_t slots;
    size_t cpus; /* that the job has on this node; 0 if it does not say */
    bool is_batch_job;
};

/* `words` are the launcher's command as the user gave it. */
struct allocation allocation_find(const struct block *launcher, const struct strings *words);

/* The value of the first of the launcher's options under `key` that the words have, or NULL. */
const char *launcher_option(const struct block *launcher, const char *key,
                            const struct strings *words);

#endif
