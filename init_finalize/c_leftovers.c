/* MPI_Finalize leaves no descriptor, thread or shared-memory file that MPI made. The standard
 * does not demand it, so this is advisory. */
#include "support/test.h"

#include <stdio.h>
#include <unistd.h>

struct parameters {
    const struct resource *resource;
};

enum { MAX_FILES = 64, MAX_PATH = 256 };

/* Other jobs use /dev/shm too, so only files that this process maps count. */
static int list_shared_files(char paths[MAX_FILES][MAX_PATH])
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[2 * MAX_PATH];
    int count = 0;

    while (maps && count < MAX_FILES && fgets(line, sizeof line, maps)) {
        const char *path = strstr(line, "/dev/shm/");
        if (path)
            snprintf(paths[count++], MAX_PATH, "%.*s", (int)strcspn(path, "\n"), path);
    }
    if (maps)
        fclose(maps);
    return count;
}

/* Another rank may be the one to remove a file, and may finalize later than this one. So we wait,
 * for at most a second for all files together. */
static bool disappears(const char *path)
{
    static int attempts;

    for (; attempts < 200 && access(path, F_OK) == 0; attempts++)
        usleep(5000);
    return access(path, F_OK) != 0;
}

static const struct resource {
    const char *name;
    const char *directory; /* that has an entry for each; NULL for files */
} resources[] = {{"descriptors", "/proc/self/fd"}, {"threads", "/proc/self/task"}, {"files", NULL}};

static void nothing_is_left(const struct rc_case *c)
{
    static char paths[MAX_FILES][MAX_PATH];
    const struct resource *resource = RC_PARAM(c, resource);
    const int before = resource->directory ? (int)rc_count_entries(resource->directory) : 0;

    RC_MPI(MPI_Init(NULL, NULL));
    rc_join_world();
    struct rc_window window = rc_window_open(
        &(struct rc_window_spec){&rc_flavours[RC_ALLOCATE], MPI_COMM_WORLD, .bytes = 4096});
    const int files = list_shared_files(paths);
    rc_window_close(&window);
    RC_MPI(MPI_Finalize());

    int left = resource->directory ? (int)rc_count_entries(resource->directory) - before : 0;
    for (int i = 0; !resource->directory && i < files; i++)
        left += !disappears(paths[i]);
    RC_CHECK(resource->name, left <= 0, "%s left after MPI_Finalize: %d", resource->name, left);
}

static const char *needs_proc(const struct rc_case *c)
{
    (void)c;
    return access("/proc/self/maps", R_OK) == 0 ? NULL : "needs /proc";
}

RC_LIFECYCLE_TEST(c_leftovers, {
                                   .section = "11.2.2",
                                   .run = nothing_is_left,
                                   .axes = {RC_PARAM_AXIS("resource", resource, resources)},
                                   .precondition = needs_proc,
                                   .advisory = true,
                                   .native_only = true,
                               });
