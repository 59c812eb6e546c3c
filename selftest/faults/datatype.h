/* Measures datatypes, and reissues operations with altered ones. */
#ifndef FAULTS_DATATYPE_H
#define FAULTS_DATATYPE_H

#include "call.h"

#pragma GCC visibility push(hidden)

struct type_facts {
    int combiner;
    MPI_Aint size, extent, true_lb, true_extent;
};

struct type_facts type_facts(MPI_Datatype type);

bool shape_is_valid(struct shape shape);

/* The bytes of data, without gaps; 0 for a shape that is absent or invalid. */
MPI_Aint shape_bytes(struct shape shape);

/* Forwards the call with its target moved by bytes, whatever the displacement unit is. */
int forward_shifted(struct call call, MPI_Aint bytes);

/* Forwards only count elements from first on. Every side must have the same plain type. */
int forward_slice(struct call call, int first, int count);

#pragma GCC visibility pop

#endif
