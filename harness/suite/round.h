/* Takes lanes through their launches. Starting MPI leaves cores idle, so several launches start
 * side by side. Races need the cores, though, so they take turns at their cases. */
#ifndef HARNESS_ROUND_H
#define HARNESS_ROUND_H

#include "harness/suite/lane.h"

/* Ends when no case is left but those that have to wait for the hearing of the suspects. */
void round_run(const struct lanes *lanes, struct suspects *suspects);

#endif
