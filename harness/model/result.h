/* The judgement on one case over one transport, from all of its observations and findings. */
#ifndef HARNESS_RESULT_H
#define HARNESS_RESULT_H

#include "harness/model/case.h"
#include "harness/model/finding.h"
#include "harness/model/observation.h"

struct diagnosis {
    struct failure worst;     /* or only a message, if the case did not fail */
    struct failures failures; /* all of them, once each */
    const char *traits;
    const char *cause; /* equal for new failures that probably share one: what sets them apart */
    const char *again;
    const char *log;
    const char *program;
    struct explanation why;
    bool sampled; /* it was not run, because a similar case failed */
};

struct result {
    const char *id;
    const char *transport;
    struct diagnosis *diagnosis; /* its own; NULL for a plain pass */
    uint64_t ranks;              /* as in its case */
    enum flavour flavour;
    enum outcome outcome;
    enum verdict verdict;
    enum pass pass; /* that gave the outcome */
    bool valgrind_checked;
    bool advisory;
    bool at_startup;
    bool omitted; /* these two as in its observation */
    bool by_chance;
};

struct results {
    VECTOR_OF(struct result);
};

/* Whether its outcome comes from Valgrind's findings. Its verdict is then the worst of theirs. */
bool rests_on_findings(const struct result *result);

/* Never NULL. */
const struct diagnosis *diagnosis_of(const struct result *result);
struct diagnosis *diagnosis_for(struct result *result);

/* Makes the result rest on the finding. */
void result_take_finding(struct result *result, const struct finding *finding);

/* Of a case's judged failures, the one for which this is highest gives the result. */
int failure_severity(const struct failure *failure);

void result_free(struct result *result);

/* Whether they fail in the same way, on whichever rank and by however much. */
bool same_symptom(const struct failure *a, const struct failure *b);

/* "wrong target", "crash SIGSEGV in MPI_Put" */
const char *symptom_name(const struct failure *failure);

#endif
