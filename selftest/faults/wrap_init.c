/* Intercepts start-up and shut-down. */
#include "call.h"
#include "surroundings.h"

int MPI_Init(int *argc, char ***argv)
{
    const struct call call = {
        .id = CALL_INIT, .win = MPI_WIN_NULL, .init = {.argc = argc, .argv = argv}};
    surroundings.has_world = true;
    return dispatch(&call);
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    const struct call call = {
        .id = CALL_INIT, .win = MPI_WIN_NULL, .init = {argc, argv, true, required, provided}};
    surroundings.has_world = true;
    return dispatch(&call);
}

int MPI_Finalize(void)
{
    const struct call call = {.id = CALL_FINALIZE, .win = MPI_WIN_NULL};

    surroundings.is_finalizing = true;
    const int status = dispatch(&call);
    surroundings.is_finalizing = surroundings.has_world = false;
    return status;
}
