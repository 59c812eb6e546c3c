/* Tells the harness which library is loaded, and what carries the traffic of each flavour.
 * It uses PMPI names after MPI_Init, so that profiling layers do not disturb the evidence. */
#include "support/probing/control.h"
#include "support/probing/counters.h"
#include "support/runtime/sanitizer.h"
#include "support/test.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>

enum { PAYLOAD = 1 << 16 };

static void record_library(void)
{
    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length = 0;
    Dl_info info;

    PMPI_Get_library_version(version, &length);
    for (char *line = strtok(version, "\n"); line; line = strtok(NULL, "\n"))
        rc_record("version\t%s", line);
    const void *symbol = dlsym(RTLD_NEXT, "PMPI_Get_library_version");
    if (symbol && dladdr(symbol, &info))
        rc_record("library\t%s", info.dli_fname);
}

static int record_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size, (void)context;
    if (*object->dlpi_name == '/')
        rc_record("object\t%s", object->dlpi_name);
    return 0;
}

static const char *wire_name(const struct rc_counters *before, const struct rc_counters *after)
{
    if (!after->counts_tcp)
        return "";
    return after->tcp >= before->tcp + PAYLOAD ? "tcp" : "other";
}

static void record_devices(int flavour, const struct rc_counters *before,
                           const struct rc_counters *after)
{
    for (size_t i = 0; before->device_count == after->device_count && i < after->device_count; i++)
        rc_record("%s-device\t%s\t%s",
                  after->devices[i].bytes >= before->devices[i].bytes + PAYLOAD ? "busy" : "idle",
                  rc_flavours[flavour].name, after->devices[i].name);
}

static bool is_in_shared_mapping(const void *address)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[1024];
    bool shared = false;

    while (maps && fgets(line, sizeof line, maps)) {
        char *rest = NULL;
        const uintmax_t start = strtoumax(line, &rest, 16);
        const uintmax_t end = strtoumax(rest + 1, &rest, 16);
        if (start <= (uintptr_t)address && (uintptr_t)address < end)
            shared = rest[4] == 's';
    }
    if (maps)
        fclose(maps);
    return shared;
}

static int open_window(int flavour, MPI_Comm comm, void **base, MPI_Win *win)
{
    static char memory[PAYLOAD];

    *base = memory;
    if (flavour == RC_CREATE)
        return PMPI_Win_create(memory, PAYLOAD, 1, MPI_INFO_NULL, comm, win);
    if (flavour == RC_ALLOCATE)
        return PMPI_Win_allocate(PAYLOAD, 1, MPI_INFO_NULL, comm, base, win);
    if (flavour == RC_SHARED)
        return PMPI_Win_allocate_shared(PAYLOAD, 1, MPI_INFO_NULL, comm, base, win);
    const int status = PMPI_Win_create_dynamic(MPI_INFO_NULL, comm, win);
    return status == MPI_SUCCESS ? PMPI_Win_attach(*win, memory, PAYLOAD) : status;
}

static void send_around_ring(MPI_Comm comm, MPI_Win win, MPI_Aint own_start)
{
    /* Not const, because UCX cannot register read-only memory with an RDMA device. */
    static char payload[PAYLOAD];
    MPI_Aint start = 0;
    int rank = 0;
    int size = 0;

    PMPI_Comm_rank(comm, &rank);
    PMPI_Comm_size(comm, &size);
    const int peer = (rank + 1) % size;
    PMPI_Sendrecv(&own_start, 1, MPI_AINT, (rank + size - 1) % size, 0, &start, 1, MPI_AINT, peer,
                  0, comm, MPI_STATUS_IGNORE);
    PMPI_Win_fence(0, win);
    PMPI_Put(payload, PAYLOAD, MPI_BYTE, peer, start, PAYLOAD, MPI_BYTE, win);
    PMPI_Win_fence(MPI_MODE_NOSUCCEED, win);
}

static void probe_flavour(int flavour, MPI_Comm comm)
{
    char name[MPI_MAX_OBJECT_NAME] = "";
    struct rc_counters before;
    struct rc_counters after;
    MPI_Aint start = 0;
    MPI_Win win;
    void *base = NULL;
    int length = 0;

    const int status = open_window(flavour, comm, &base, &win);
    if (status != MPI_SUCCESS) {
        rc_record("no-window\t%s\t%s", rc_flavours[flavour].name, rc_error_name(status));
        return;
    }
    if (flavour == RC_DYNAMIC)
        PMPI_Get_address(base, &start);
    PMPI_Win_get_name(win, name, &length);
    rc_counters_read(&before);
    send_around_ring(comm, win, start);
    rc_counters_read(&after);
    record_devices(flavour, &before, &after);
    rc_record("window\t%s\t%s\t%s\t%s", rc_flavours[flavour].name, wire_name(&before, &after),
              is_in_shared_mapping(base) ? "shared" : "private", name);
    if (flavour == RC_DYNAMIC)
        PMPI_Win_detach(win, base);
    PMPI_Win_free(&win);
}

static int print_version(void)
{
    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length = 0;

    PMPI_Get_library_version(version, &length);
    if (rc_sanitizer())
        printf("sanitizer %s\n", rc_sanitizer());
    return puts(version) < 0;
}

/* usage: probe --version | --knows NAME | [--host | CONTROL_VARIABLE...] --stream DIR */
int main(int argc, char **argv)
{
    const int name_count = argc - 3;
    char *const *names = argv + 1;
    MPI_Comm node;
    int rank = 0;
    int size = 0;
    int node_size = 0;

    if (argc == 2 && strcmp(argv[1], "--version") == 0)
        return print_version();
    if (argc == 3 && strcmp(argv[1], "--knows") == 0)
        return !rc_is_control_variable(argv[2]);
    if (name_count < 0 || strcmp(argv[argc - 2], "--stream") != 0)
        rc_die("rmacheck runs this program; by hand it takes only --version");
    rc_record_to(argv[argc - 1]);
    /* The first line of a stream names the host. */
    if (strcmp(argv[1], "--host") == 0)
        return 0;
    record_library();
    rc_watchdog_install();
    RC_MPI(MPI_Init(&argc, &argv));
    PMPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    rc_started(rank, size);
    PMPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    PMPI_Comm_set_errhandler(node, MPI_ERRORS_RETURN);
    PMPI_Comm_size(node, &node_size);
    rc_record("neighbours\t%d", node_size - 1);
    rc_record("strangers\t%d", size - node_size);
    for (int flavour = 0; flavour < RC_FLAVOUR_COUNT; flavour++)
        probe_flavour(flavour, flavour == RC_SHARED ? node : MPI_COMM_WORLD);
    PMPI_Comm_free(&node);
    dl_iterate_phdr(record_object, NULL);
    rc_record_control_variables(names, name_count);
    /* The harness has what it needs, and a fault in MPI_Finalize is for the tests to find. */
    rc_record("done");
    RC_MPI(MPI_Finalize());
    return 0;
}
