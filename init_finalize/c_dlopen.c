/* MPI can be loaded with dlopen, run, and unloaded, as language bindings do. This program is not
 * linked with MPI, and uses no handle, since handles can be symbols of the library. */
#include "support/test.h"

#include <dlfcn.h>

static bool find(void *library, const char *name, void *function)
{
    void *symbol = dlsym(library, name);

    memcpy(function, &symbol, sizeof symbol);
    return RC_CHECK("symbol", symbol != NULL, "the library has no %s", name);
}

static void library_loads_and_unloads(const struct rc_case *c)
{
    int (*init)(int *, char ***);
    int (*finalize)(void);
    int (*finalized)(int *);
    int flag = 0;

    (void)c;
    /* Global, because the plug-ins of older libraries look for their symbols there. */
    void *library = dlopen(RC_MPI_LIBRARY, RTLD_NOW | RTLD_GLOBAL);
    if (!library) {
        rc_fail("error", "dlopen", "%s", dlerror());
        return;
    }
    if (find(library, "MPI_Init", &init) && find(library, "MPI_Finalize", &finalize) &&
        find(library, "MPI_Finalized", &finalized)) {
        RC_CHECK_EQUAL("MPI_Init", init(NULL, NULL), MPI_SUCCESS);
        rc_watchdog_install();
        rc_progress();
        rc_watchdog_call("MPI_Finalize");
        RC_CHECK_EQUAL("MPI_Finalize", finalize(), MPI_SUCCESS);
        rc_watchdog_call(NULL);
        RC_CHECK("after", finalized(&flag) == MPI_SUCCESS && flag,
                 "MPI does not count as finalized");
    }
    RC_CHECK_EQUAL("dlclose", dlclose(library), 0);
}

static const char *needs_shared_library(const struct rc_case *c)
{
    (void)c;
    return RC_MPI_LIBRARY[0] ? NULL : "configure found no shared MPI library";
}

RC_LIFECYCLE_TEST(c_dlopen, {.section = "11.2.1",
                             .run = library_loads_and_unloads,
                             .traits = "carrier=none",
                             .precondition = needs_shared_library});
