/* The kernel's counts of bytes received, which hold for any library. */
#ifndef RC_COUNTERS_H
#define RC_COUNTERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RC_MAX_DEVICES = 64, RC_MAX_DEVICE_NAME = 64 };

struct rc_counters {
    bool counts_tcp;
    uint64_t tcp; /* on this process's sockets */
    size_t device_count;
    struct {
        char name[RC_MAX_DEVICE_NAME];
        uint64_t bytes; /* on all its ports, for the whole node */
    } devices[RC_MAX_DEVICES];
};

/* RMACHECK_RDMA_DEVICES names a tree to read in place of /sys/class/infiniband. */
void rc_counters_read(struct rc_counters *counters);

#endif
