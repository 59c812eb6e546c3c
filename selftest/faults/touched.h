/* Records which cases a fault hits, so that no other failure is taken for a catch. */
#ifndef FAULTS_TOUCHED_H
#define FAULTS_TOUCHED_H

#include "call.h"

#pragma GCC visibility push(hidden)

/* The id of the running case; "" before the first, and in a program that is not the suite's. */
const char *running_case(void);

uint64_t running_case_hash(void);

/* To be called once, when the fault has been chosen. */
void touched_start(void);

/* Adds to the file RMACHECK_TOUCHED, if there is one. It leaves no block and no descriptor behind,
 * since the suite looks for both. */
void touched_record(const struct call *call);

#pragma GCC visibility pop

#endif
