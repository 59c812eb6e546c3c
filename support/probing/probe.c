/* Tells the harness which library is loaded, and what carries the traffic of each flavour.
 * It uses PMPI names after MPI_Init, so that profiling layers do not disturb the evidence. */
#include "support/probing/control.h"
#include "support/probing/counters.h"
#include "support/runtime/sanitizer.h"
#include "support/test.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <unistd.h>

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
    static char memory[RC_FLAVOUR_COUNT][PAYLOAD];

    *base = memory[flavour];
    if (flavour == RC_CREATE)
        return PMPI_Win_create(*base, PAYLOAD, 1, MPI_INFO_NULL, comm, win);
    if (flavour == RC_ALLOCATE)
        return PMPI_Win_allocate(PAYLOAD, 1, MPI_INFO_NULL, comm, base, win);
    if (flavour == RC_SHARED)
        return PMPI_Win_allocate_shared(PAYLOAD, 1, MPI_INFO_NULL, comm, base, win);
    return PMPI_Win_create_dynamic(MPI_INFO_NULL, comm, win);
}

/* Each rank puts to the next. */
struct ring {
    MPI_Comm comm;
    MPI_Win win;
    int next;
    MPI_Aint start; /* of the next rank's memory */
};

static struct ring ring_on(MPI_Comm comm, MPI_Win win, MPI_Aint own_start)
{
    struct ring ring = {comm, win, .start = 0};
    int rank = 0;
    int size = 0;

    PMPI_Comm_rank(comm, &rank);
    PMPI_Comm_size(comm, &size);
    ring.next = (rank + 1) % size;
    PMPI_Sendrecv(&own_start, 1, MPI_AINT, (rank + size - 1) % size, 0, &ring.start, 1, MPI_AINT,
                  ring.next, 0, comm, MPI_STATUS_IGNORE);
    return ring;
}

/* The puts overwrite each other, which does no harm because nobody reads the window. */
static void send_around(const struct ring *ring, int puts)
{
    /* Not const, because UCX cannot register read-only memory with an RDMA device. */
    static char payload[PAYLOAD];

    PMPI_Win_fence(0, ring->win);
    for (int i = 0; i < puts; i++)
        PMPI_Put(payload, PAYLOAD, MPI_BYTE, ring->next, ring->start, PAYLOAD, MPI_BYTE, ring->win);
    PMPI_Win_fence(MPI_MODE_NOSUCCEED, ring->win);
}

/* Sets `growth` to what each device received during an epoch with that many puts, which is made to
 * last at least `seconds`. Returns how long that took, with the readings. */
static double watch_devices(const struct ring *ring, int puts, double seconds,
                            struct rc_counters *growth)
{
    struct rc_counters before;

    PMPI_Barrier(ring->comm);
    const double start = PMPI_Wtime();
    rc_counters_read(&before);
    const double end = PMPI_Wtime() + seconds;
    PMPI_Barrier(ring->comm);
    send_around(ring, puts);
    while (PMPI_Wtime() < end)
        usleep(1000);
    rc_counters_read(growth);
    for (size_t i = 0; i < growth->device_count; i++) {
        const uint64_t earlier = before.devices[i].bytes;
        uint64_t *bytes = &growth->devices[i].bytes;
        *bytes = *bytes > earlier ? *bytes - earlier : 0;
    }
    return PMPI_Wtime() - start;
}

/* A device's counters are the whole node's, so they also move with the traffic of other jobs, and
 * with our own fences. The control is therefore an epoch without data that lasts no less. A device
 * is busy if in every round it received the data and twice the control's traffic, and idle if in
 * some round it received less than the data. Otherwise it is too noisy to tell. */
static void record_devices(int flavour, const struct ring *ring)
{
    enum { ROUNDS = 3, PUTS = 16, DATA = PUTS * PAYLOAD };
    struct rc_counters with_data;
    struct rc_counters control;
    int busy_rounds[RC_MAX_DEVICES] = {0};
    bool idle[RC_MAX_DEVICES] = {false};

    for (int round = 0; round < ROUNDS; round++) {
        watch_devices(ring, 0, watch_devices(ring, PUTS, 0, &with_data), &control);
        for (size_t i = 0; i < with_data.device_count; i++) {
            busy_rounds[i] += with_data.devices[i].bytes >= DATA + 2 * control.devices[i].bytes;
            idle[i] = idle[i] || with_data.devices[i].bytes < DATA;
        }
    }
    for (size_t i = 0; i < with_data.device_count; i++)
        rc_record("%s-device\t%s\t%s",
                  idle[i]                    ? "idle"
                  : busy_rounds[i] == ROUNDS ? "busy"
                                             : "noisy",
                  rc_flavours[flavour].name, with_data.devices[i].name);
}

struct window {
    MPI_Comm comm;
    MPI_Win win; /* MPI_WIN_NULL if the library has refused it */
    void *base;
};

static void record_refusal(int flavour, int status)
{
    rc_record("no-window\t%s\t%s", rc_flavours[flavour].name, rc_error_name(status));
}

static struct window open_and_record(int flavour, MPI_Comm comm)
{
    struct window window = {comm, MPI_WIN_NULL, NULL};
    char name[MPI_MAX_OBJECT_NAME] = "";
    int length = 0;

    const int status = open_window(flavour, comm, &window.base, &window.win);
    if (status != MPI_SUCCESS) {
        record_refusal(flavour, status);
        return (struct window){comm, MPI_WIN_NULL, NULL};
    }
    PMPI_Win_get_name(window.win, name, &length);
    rc_record("window\t%s\t%s\t%s", rc_flavours[flavour].name,
              is_in_shared_mapping(window.base) ? "shared" : "private", name);
    return window;
}

static void record_traffic(int flavour, const struct window *window)
{
    struct rc_counters before;
    struct rc_counters after;
    MPI_Aint start = 0;

    if (flavour == RC_DYNAMIC) {
        const int status = PMPI_Win_attach(window->win, window->base, PAYLOAD);
        if (status != MPI_SUCCESS) {
            record_refusal(flavour, status);
            return;
        }
        PMPI_Get_address(window->base, &start);
    }
    rc_counters_read(&before);
    const struct ring ring = ring_on(window->comm, window->win, start);
    send_around(&ring, 1);
    rc_counters_read(&after);
    rc_record("wire\t%s\t%s", rc_flavours[flavour].name, wire_name(&before, &after));
    int has_devices = after.device_count > 0;
    PMPI_Allreduce(MPI_IN_PLACE, &has_devices, 1, MPI_INT, MPI_MAX, window->comm);
    if (has_devices)
        record_devices(flavour, &ring);
    if (flavour == RC_DYNAMIC)
        PMPI_Win_detach(window->win, window->base);
}

/* Known bugs are matched by the component that serves each window. All of those are recorded before
 * any data moves, so that they are known even if the data sets off a bug that ends the probe. */
static void probe_windows(MPI_Comm node)
{
    struct window windows[RC_FLAVOUR_COUNT];

    for (int flavour = 0; flavour < RC_FLAVOUR_COUNT; flavour++)
        windows[flavour] = open_and_record(flavour, flavour == RC_SHARED ? node : MPI_COMM_WORLD);
    for (int flavour = 0; flavour < RC_FLAVOUR_COUNT; flavour++) {
        if (windows[flavour].win == MPI_WIN_NULL)
            continue;
        record_traffic(flavour, &windows[flavour]);
        PMPI_Win_free(&windows[flavour].win);
    }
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
    probe_windows(node);
    PMPI_Comm_free(&node);
    dl_iterate_phdr(record_object, NULL);
    rc_record_control_variables(names, name_count);
    /* The harness has what it needs, and a fault in MPI_Finalize is for the tests to find. */
    rc_record("done");
    RC_MPI(MPI_Finalize());
    return 0;
}
