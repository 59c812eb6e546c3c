#include "support/probing/counters.h"

#include "config.h"

#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MAX_DESCRIPTOR = 4096 };

/* The kernel caches a device's hw_counters for about 10 ms, so a second reading must wait
 * longer. */
enum { CACHE_MICROSECONDS = 20000 };

/* Each driver offers other counters, and the first of these that a device has is used. */
static const struct {
    const char *files;
    uint64_t unit;
} port_counters[] = {
    /* The standard counter of InfiniBand, in words of four bytes: mlx4, mlx5, hfi1 and qib. */
    {"counters/port_rcv_data", 4},
    /* efa and bnxt_re. */
    {"hw_counters/rx_bytes", 1},
    /* irdma. */
    {"hw_counters/ip[46]InOctets", 1},
    /* Soft-RoCE counts only packets. Each is taken to have the largest size that there is. */
    {"hw_counters/rcvd_pkts", 4096},
};

static void read_tcp(struct rc_counters *counters)
{
#ifdef HAVE_STRUCT_TCP_INFO_TCPI_BYTES_RECEIVED
    counters->counts_tcp = true;
    for (int descriptor = 0; descriptor < MAX_DESCRIPTOR; descriptor++) {
        struct tcp_info info = {0};
        socklen_t length = sizeof info;
        if (getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &info, &length) == 0)
            counters->tcp += info.tcpi_bytes_received;
    }
#else
    counters->counts_tcp = false;
#endif
}

static uint64_t number_in_file(const char *path)
{
    FILE *file = fopen(path, "re");
    char line[64] = "";

    if (!file)
        return 0;
    const bool got = fgets(line, sizeof line, file) != NULL;
    fclose(file);
    return got ? strtoumax(line, NULL, 10) : 0;
}

/* Returns false if the device has no counter that is known. */
static bool read_device(const char *root, const char *name, uint64_t *bytes)
{
    bool found = false;

    for (size_t i = 0; !found && i < sizeof port_counters / sizeof *port_counters; i++) {
        char pattern[PATH_MAX];
        glob_t ports;
        snprintf(pattern, sizeof pattern, "%s/%s/ports/*/%s", root, name, port_counters[i].files);
        found = glob(pattern, 0, NULL, &ports) == 0;
        for (size_t port = 0; found && port < ports.gl_pathc; port++)
            *bytes += port_counters[i].unit * number_in_file(ports.gl_pathv[port]);
        globfree(&ports);
    }
    return found;
}

/* Not scandir: UCX can give the C library another malloc than this program has, so we must not free
 * what the C library has allocated. */
static void read_devices(struct rc_counters *counters, const char *root)
{
    char pattern[PATH_MAX];
    glob_t devices;

    snprintf(pattern, sizeof pattern, "%s/*", root);
    const size_t count = glob(pattern, 0, NULL, &devices) == 0 ? devices.gl_pathc : 0;
    if (count > 0)
        usleep(CACHE_MICROSECONDS);
    for (size_t i = 0; i < count; i++) {
        const char *name = strrchr(devices.gl_pathv[i], '/') + 1;
        const size_t next = counters->device_count;
        if (next < RC_MAX_DEVICES && strlen(name) < RC_MAX_DEVICE_NAME &&
            read_device(root, name, &counters->devices[next].bytes))
            memcpy(counters->devices[counters->device_count++].name, name, strlen(name) + 1);
    }
    globfree(&devices);
}

void rc_counters_read(struct rc_counters *counters)
{
    const char *root = getenv("RMACHECK_RDMA_DEVICES");

    memset(counters, 0, sizeof *counters);
    read_tcp(counters);
    read_devices(counters, root ? root : "/sys/class/infiniband");
}
