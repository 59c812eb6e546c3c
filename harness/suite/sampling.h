/* Leaves out cases that would only repeat a crash or hang, since each of those costs a launch. */
#ifndef HARNESS_SAMPLING_H
#define HARNESS_SAMPLING_H

#include "harness/job/job.h"

/* Takes an observation that ended its launch. */
void sampling_count(struct job *job, const struct observation *seen);

/* Removes the cases that another stands for, and records each as not run. `hazard` is that of their
 * lane. */
void sampling_leave_out(struct job *job, struct cases *cases, const struct rule *hazard,
                        enum pass pass);

/* Takes a case that seems to hang. */
void sampling_suspect(struct job *job, const struct test_case *each, const struct rule *hazard);

/* For a launch of cases with that hazard, or none. Suspicions count, since it decides only how soon
 * the launch becomes a suspect too. */
enum omen sampling_omen_of_lane(const struct job *job, const struct rule *hazard);

/* For the hearing of a case, whose ranks may have said where they wait. */
enum omen sampling_omen(const struct job *job, const struct test_case *each,
                        const struct rule *hazard, const struct stream *stream);

/* Moves the cases that would be left out, if the suspicions came true, behind the others. Returns
 * the number of the others. */
size_t sampling_put_off(const struct job *job, struct cases *cases, const struct rule *hazard,
                        enum pass pass);

void sampling_drop_suspicions(struct job *job);

#endif
