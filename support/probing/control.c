#include "support/probing/control.h"

#include "support/runtime/record.h"

#include <mpi.h>
#include <stdlib.h>

enum { MAX_LABEL = 128, LEAST_VALUE_BYTES = 1 << 12 };

/* Returns false for a type that is no integer. */
static bool as_integer(const void *value, MPI_Datatype type, long long *number)
{
    if (type == MPI_INT)
        *number = *(const int *)value;
    else if (type == MPI_UNSIGNED)
        *number = *(const unsigned *)value;
    else if (type == MPI_LONG || type == MPI_UNSIGNED_LONG)
        *number = *(const long *)value;
    else if (type == MPI_UNSIGNED_LONG_LONG || type == MPI_COUNT)
        *number = *(const long long *)value;
    else if (type == MPI_C_BOOL)
        *number = *(const bool *)value;
    else
        return false;
    return true;
}

static void find_label(MPI_T_enum labels, long long number, char label[MAX_LABEL])
{
    int count = 0;
    int length = 0;

    if (labels != MPI_T_ENUM_NULL)
        PMPI_T_enum_get_info(labels, &count, NULL, &length);
    for (int i = 0; i < count; i++) {
        int value = 0;
        length = MAX_LABEL;
        if (PMPI_T_enum_get_item(labels, i, &value, label, &length) == MPI_SUCCESS &&
            value == number)
            return;
    }
    *label = '\0';
}

static void record_value(const char *name, int index, MPI_Datatype type, MPI_T_enum labels)
{
    MPI_T_cvar_handle handle;
    char label[MAX_LABEL];
    long long number = 0;
    int count = 0;

    if (PMPI_T_cvar_handle_alloc(index, NULL, &handle, &count) != MPI_SUCCESS)
        return;
    void *value = calloc((size_t)count + LEAST_VALUE_BYTES, sizeof number);
    if (value && PMPI_T_cvar_read(handle, value) == MPI_SUCCESS) {
        if (type == MPI_CHAR) {
            rc_record("setting\t%s\ttext\t%s", name, (const char *)value);
        } else if (count == 1 && as_integer(value, type, &number)) {
            find_label(labels, number, label);
            rc_record("setting\t%s\tnumber\t%lld%s%s", name, number, *label ? "\t" : "", label);
        } else {
            rc_record("setting\t%s\tother", name);
        }
    }
    free(value);
    PMPI_T_cvar_handle_free(&handle);
}

static void record_variable(const char *name)
{
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_T_enum labels = MPI_T_ENUM_NULL;
    int lengths[2] = {0};
    int unused[3];
    int index = 0;

    if (PMPI_T_cvar_get_index(name, &index) == MPI_SUCCESS &&
        PMPI_T_cvar_get_info(index, NULL, &lengths[0], &unused[0], &type, &labels, NULL,
                             &lengths[1], &unused[1], &unused[2]) == MPI_SUCCESS)
        record_value(name, index, type, labels);
    else
        rc_record("setting\t%s\tunknown", name);
}

void rc_record_control_variables(char *const *names, int count)
{
    int provided = 0;

    /* MPI_T_init_thread makes Open MPI load every plug-in, so it is skipped if there is nothing to
     * read. */
    if (count == 0 || PMPI_T_init_thread(MPI_THREAD_SINGLE, &provided) != MPI_SUCCESS)
        return;
    for (int i = 0; i < count; i++)
        record_variable(names[i]);
    PMPI_T_finalize();
}

bool rc_is_control_variable(const char *name)
{
    int provided = 0;
    int index = 0;

    if (PMPI_T_init_thread(MPI_THREAD_SINGLE, &provided) != MPI_SUCCESS)
        return false;
    const bool found = PMPI_T_cvar_get_index(name, &index) == MPI_SUCCESS;
    PMPI_T_finalize();
    return found;
}
