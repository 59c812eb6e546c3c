/* The run directory, and the header that says what run it holds. */
#ifndef HARNESS_DIRECTORY_H
#define HARNESS_DIRECTORY_H

#include "harness/model/run.h"

/* Returns its absolute path. Without a name, it makes one from the time. */
const char *directory_create(const char *name);

/* Locks this run, or shard, against a second harness. Unless it resumes, what an earlier run left
 * is moved into previous/. */
void directory_claim(const struct run *run, bool resume);

/* Fills in the suite, host, time and environment. */
void run_stamp(struct run *run);

/* Makes results.json and the reports from the journals, and returns the whole run. */
struct run directory_publish(const char *directory);

#endif
