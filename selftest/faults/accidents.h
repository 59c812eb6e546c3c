/*
 * Injected accidents test the harness. Any accident can happen at any call, and several can be
 * combined. Faults, by contrast, measure what the cases catch; accidents are not scored.
 *
 *     RMACHECK_ACCIDENTS=ACCIDENT[=AMOUNT]:CALL[:valgrind][:N][@CASE],...
 *
 * "leak=48:put,hang:finalize:valgrind" loses 48 bytes in each MPI_Put, and hangs in MPI_Finalize
 * under Valgrind only. With N, it happens only in the Nth such call of a process, and with CASE,
 * only in the case of that id. The call "load" stands for the loading of a test program.
 */
#ifndef FAULTS_ACCIDENTS_H
#define FAULTS_ACCIDENTS_H

#include "call.h"

#include <stddef.h>

#pragma GCC visibility push(hidden)

struct accident {
    const char *name;
    void (*happen)(const struct call *call, size_t amount); /* before the real call; may be NULL */
    bool drops_call;
};

/* Ends with a row that has no name. */
extern const struct accident accidents[];

/* Injects the accidents that are due at this call, and returns whether it is still to be made. */
bool inject_accidents(const struct call *call);

#pragma GCC visibility pop

#endif
