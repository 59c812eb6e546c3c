/* Internal to transfers: one origin's buffers and calls for one target. */
#ifndef RC_ACCESS_H
#define RC_ACCESS_H

#include "support/api/image.h"

struct rc_local {
    struct rc_image image;
    unsigned char *memory;
    size_t skew;
    bool allocated; /* it is not the test's own */
};

struct rc_access {
    const struct rc_transfer *transfer;
    int target;
    struct rc_data data;
    struct rc_local origin;
    struct rc_local result;
    struct rc_local compare;
    MPI_Datatype derived[3];
    int derived_count;
};

struct rc_access rc_access_prepare(const struct rc_transfer *transfer, int rank, int target);
size_t rc_access_call_count(const struct rc_transfer *transfer);
/* The arguments of the call with this number. `offset` is the byte in the target's window that the
 * displacement is to name. */
struct rc_operation rc_access_operation(struct rc_access *access, const struct rc_window *window,
                                        size_t offset, size_t number);
/* Makes all calls, and leaves one request for each. */
void rc_access_issue(struct rc_access *access, const struct rc_window *window, size_t offset,
                     MPI_Request *requests);
/* Once the calls are locally complete: checks the local buffers. */
void rc_access_check(const struct rc_access *access);
/* Likewise, and then overwrites the origin, so that a library that reads it too late is caught. */
void rc_access_check_and_reuse(struct rc_access *access);
void rc_access_release(struct rc_access *access);

#endif
