/* What Valgrind's logs of a batch mean for its cases. */
#ifndef HARNESS_MEMORY_H
#define HARNESS_MEMORY_H

#include "harness/drive/batch.h"

/* The judged findings of the batch, each with the id of a case. From a batch that did not end
 * cleanly, only memory errors count. Gives the job up if a log is missing. */
struct findings memory_findings(const struct batch *batch);

/* Makes the outcome "leak" or "memory" if the case passed but has findings that fail it. */
void memory_apply(struct result *result, const struct finding *worst);
/* Whether `finding` says more about its case than `other`, which may be NULL. */
bool memory_outranks(const struct finding *finding, const struct finding *other);

#endif
