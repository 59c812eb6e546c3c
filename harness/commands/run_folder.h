/* A folder of run directories, such as the one that "make check" fills. It is read as one run, made
 * of the newest run over each transport. */
#ifndef HARNESS_RUN_FOLDER_H
#define HARNESS_RUN_FOLDER_H

#include "harness/model/run.h"

/* Those runs of `folder` as one. It has results and findings, but no observations. */
struct run run_folder_join(const char *folder, const struct strings *directories);

/* As stored_results, for a run directory or a folder of them. */
struct run run_folder_results(const char *path);

bool run_is_joined(const struct run *run);

/* Writes the page of a joined run, and returns its path. The other reports stay with each
 * transport, since a results.json here would be taken for a run. */
const char *run_folder_write_page(const struct run *run, const char *directory);

#endif
