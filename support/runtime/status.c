/* The part of check.h that deals with MPI's return codes. It stands apart so that programs which
 * do not link MPI can use the rest. */
#include "support/runtime/case.h"
#include "support/runtime/check.h"

#include <stdio.h>
#include <string.h>

/* clang-format off */
#define CLASS(name) {name, #name}
/* clang-format on */

static const struct {
    int value;
    const char *name;
} classes[] = {
    CLASS(MPI_SUCCESS),        CLASS(MPI_ERR_ARG),        CLASS(MPI_ERR_ASSERT),
    CLASS(MPI_ERR_BASE),       CLASS(MPI_ERR_BUFFER),     CLASS(MPI_ERR_COMM),
    CLASS(MPI_ERR_COUNT),      CLASS(MPI_ERR_DISP),       CLASS(MPI_ERR_GROUP),
    CLASS(MPI_ERR_INFO),       CLASS(MPI_ERR_INTERN),     CLASS(MPI_ERR_KEYVAL),
    CLASS(MPI_ERR_LOCKTYPE),   CLASS(MPI_ERR_NO_MEM),     CLASS(MPI_ERR_OP),
    CLASS(MPI_ERR_OTHER),      CLASS(MPI_ERR_RANK),       CLASS(MPI_ERR_REQUEST),
    CLASS(MPI_ERR_RMA_ATTACH), CLASS(MPI_ERR_RMA_FLAVOR), CLASS(MPI_ERR_RMA_CONFLICT),
    CLASS(MPI_ERR_RMA_RANGE),  CLASS(MPI_ERR_RMA_SHARED), CLASS(MPI_ERR_RMA_SYNC),
    CLASS(MPI_ERR_SIZE),       CLASS(MPI_ERR_TRUNCATE),   CLASS(MPI_ERR_TYPE),
    CLASS(MPI_ERR_UNKNOWN),    CLASS(MPI_ERR_WIN),        CLASS(MPI_ERR_UNSUPPORTED_OPERATION),
};

static bool mpi_is_running(void)
{
    int initialized = 0;
    int finalized = 0;
    MPI_Initialized(&initialized);
    MPI_Finalized(&finalized);
    return initialized && !finalized;
}

const char *rc_error_name(int status)
{
    int class = status;
    if (mpi_is_running())
        MPI_Error_class(status, &class);
    for (size_t i = 0; i < RC_COUNT(classes); i++)
        if (classes[i].value == class)
            return classes[i].name;
    return "an unlisted error class";
}

bool rc_note_status_at(const char *file, int line, const char *call, int status)
{
    rc_watchdog_call(NULL);
    if (status != MPI_SUCCESS) {
        char name[64];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(call, "("), call);
        rc_record("class\t%s", rc_error_name(status));
        rc_fail_at(file, line, "error", name, "%s returned %s", name, rc_error_name(status));
    }
    return status == MPI_SUCCESS;
}

void rc_require_success_at(const char *file, int line, const char *call, int status)
{
    if (rc_note_status_at(file, line, call, status))
        return;
    rc_tap("Bail out! %s", rc_tally().message);
    rc_abandon();
}
