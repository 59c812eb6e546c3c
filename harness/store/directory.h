/* The run directory, and the header that says what run it holds. */
#ifndef HARNESS_DIRECTORY_H
#define HARNESS_DIRECTORY_H

#include "harness/model/run.h"

/* Returns its absolute path. Without a name, it makes one from the time. */
const char *directory_create(const char *name);

enum report_file { REPORT_RESULTS, REPORT_JUNIT, REPORT_TAP, REPORT_PAGE, REPORT_FILE_COUNT };
extern const char *const report_file_names[REPORT_FILE_COUNT];

/* Says when each launch ran, and on which cores. The path is relative to the run directory. */
extern const char schedule_log[];

/* Refuses a directory in which a report would replace a file that rmacheck did not write.
 * `exempt` names one that is known to be a report, though it may have been saved anew; or is NULL.
 */
void directory_check_reports(const char *directory, const char *exempt);

/* Locks this run, or shard, against a second harness. Unless it resumes, what an earlier run left
 * is moved into previous/. Nothing else is ever moved or removed. */
void directory_claim(const struct run *run, bool resume);

/* Removes the directory of a launch, which is relative to the run's. */
void directory_drop_launch(const struct run *run, const char *log);

/* Fills in the suite, host, time and environment. */
void run_stamp(struct run *run);

#endif
