/*
 * A PMPI layer that injects one bug into a working MPI library, to measure what the suite catches.
 *
 *     RMACHECK_FAULT=NAME LD_PRELOAD=faults.so PROGRAM
 *     RMACHECK_FAULT=list LD_PRELOAD=faults.so /bin/true
 *
 * RMACHECK_TOUCHED=FILE gets a line "FAULT<tab>CASE" for each case with a call that the fault hits,
 * and the same line again whenever the hits in that case have grown sixteenfold.
 * RMACHECK_FAULT=survey injects nothing, and writes those lines for every fault.
 *
 * A fault is a row in one of the faults_*.c tables: the calls that it hits and what it does to
 * them. accidents.h has injections of another kind, which are not scored.
 */
#ifndef FAULTS_FAULT_H
#define FAULTS_FAULT_H

#include "call.h"

#include <stddef.h>

#pragma GCC visibility push(hidden)

#define OMPI_ISSUE(number) "https://github.com/open-mpi/ompi/issues/" #number
#define OMPI_PULL(number) "https://github.com/open-mpi/ompi/pull/" #number
#define OMPI_COMMIT(hash) "https://github.com/open-mpi/ompi/commit/" hash
#define UCX_COMMIT(hash) "https://github.com/openucx/ucx/commit/" hash
#define MPICH_ISSUE(number) "https://github.com/pmodels/mpich/issues/" #number
#define MPICH_COMMIT(hash) "https://github.com/pmodels/mpich/commit/" hash

#define KIB ((MPI_Aint)1024)
#define GIB (KIB * KIB * KIB)

enum { EXIT_USAGE = 2 };

enum layout {
    LAYOUT_ANY,
    LAYOUT_PLAIN,   /* a predefined type without padding */
    LAYOUT_GAPPED,  /* any derived type with holes */
    LAYOUT_VECTOR,  /* from MPI_Type_vector, with holes */
    LAYOUT_INDEXED, /* from one of the four indexed constructors */
    LAYOUT_RESIZED,
};

enum target { TARGET_ANY, TARGET_SELF, TARGET_PEER };

enum epoch { EPOCH_ANY, EPOCH_FENCE, EPOCH_START, EPOCH_PASSIVE };

/* Selects calls. A member left at zero matches everything; no MPI handle is zero. */
struct trigger {
    enum call_id call;
    uint64_t calls; /* or any of this set */
    MPI_Op op;
    MPI_Datatype type; /* on every side of the operation */
    MPI_Aint element_bytes;
    MPI_Aint min_bytes;
    enum layout origin, result, target;
    enum target rank;
    enum epoch epoch;
    enum call_id opened_by; /* the call that opened the epoch */
    int flavor;
    int min_ranks;
    int asserts;
    bool even_if_empty;                       /* also operations with no data or on MPI_PROC_NULL */
    bool (*only_if)(const struct call *call); /* changes nothing, since a survey calls it too */
};

/* The operations that the layer holds back in a queue, as a library may. Holding them is legal. The
 * bug is that the call in the fault's `when` does not issue them. */
struct holding {
    struct trigger when;
    bool buffered; /* the origin is copied, so the operation is complete locally */
    bool reversed; /* the queue is issued newest first */
};

struct fault {
    const char *name;
    const char *description;
    const char *source; /* the public report or fix that inspired it, or NULL */
    bool needs_valgrind;
    bool needs_history; /* it can depend on what earlier cases of the launch did */

    /* A call that matches does not issue the held operations, and is changed as the members below
     * say. */
    struct trigger when;
    struct holding hold;

    MPI_Op wrong_op;
    struct shape wrong_element; /* what each element is taken for */
    int error;                  /* raised after the real call, so that no peer is left waiting */
    int (*inject)(struct call *call); /* runs in place of the real call */

    /* Is given every call first, for a fault that has postponed some work to a later call. */
    void (*observe)(const struct call *call);
};

/* Each table ends with a row that has no name. */
extern const struct fault put_faults[], get_faults[], accumulate_faults[], fetch_faults[],
    atomicity_faults[], completion_faults[], epoch_faults[], window_faults[], memory_faults[],
    combination_faults[], sequence_faults[], history_faults[], rank_faults[], buffer_faults[],
    shape_faults[], float_faults[], surrounding_faults[], hint_faults[];

/* NULL when no fault is chosen. Set before main and never changed. */
extern const struct fault *chosen_fault;

extern bool surveying;

/* The rows of all tables in turn, and NULL past the last. */
const struct fault *fault_at(size_t index);

bool trigger_matches(const struct trigger *trigger, const struct call *call);

/* Injectors that several tables share. */
int inject_segv(struct call *call);
int inject_hang(struct call *call);
int inject_loss(struct call *call);         /* the operation moves no data */
int inject_dense_target(struct call *call); /* of a put or get: no gaps, and in order */
int inject_nocheck(struct call *call);
int inject_shared_lock(struct call *call);

/* MPI_Win_wait returns at once. The fault has to observe with settle_wait. */
int postpone_wait(struct call *call);
void settle_wait(const struct call *call);

#pragma GCC visibility pop

#endif
