#include "harness/memory/blame.h"

#include "common/pattern.h"
#include "harness/base/files.h"

#include <inttypes.h>
#include <string.h>

/* The user's program may be a script that starts shells and other system tools. Those do not free
 * their memory before they exit, and their leaks are of no interest. */
static bool is_system_tool(const struct user_program *user, const struct record *record)
{
    static const char *executable;
    static bool is_tool;
    char pid[24];

    if (!user->executable || !record->executable)
        return false;
    if (!equal(executable, record->executable)) {
        executable = record->executable;
        const char *path = absolute_path(or_else(find_program(executable), executable));
        is_tool =
            starts_with(file_start(path), "#!") || (rc_pattern_matches("{/usr,}/{s,}bin/*", path) &&
                                                    !equal(path, absolute_path(user->executable)));
    }
    snprintf(pid, sizeof pid, "%" PRIu64, record->pid);
    return is_tool && !table_get(&user->ranks, pid);
}

bool is_no_finding(const struct user_program *user, const struct record *record,
                   const struct stack_view *view)
{
    if (equal(record->kind, fatal_signal_kind))
        return !user || !user->reports_signals;
    return user && is_leak_kind(record->kind) && (view->in_layer || is_system_tool(user, record));
}

/* The program's frame, if it made or freed the block itself or through MPI_Alloc_mem. */
static const struct frame *program_frame_of_block(const struct record *record)
{
    bool is_direct = true;

    for (size_t i = 0; i < record->block_frame_count; i++) {
        const struct frame *frame = &record->block_frames[i];
        const struct frame_class class = classify_frame(frame);
        if (class.roles & ROLE_LENDER)
            is_direct = true;
        else if (class.roles & ROLE_WRAPPER)
            continue;
        else if (equal(class.owner, "program"))
            return is_direct ? frame : NULL;
        else
            is_direct = false;
    }
    return NULL;
}

static bool is_in_mpi(const struct stack_view *view)
{
    return view->call || is_mpi_owner(view->owner.owner) || equal(view->owner.owner, "ucx") ||
           equal(view->owner.owner, "libfabric");
}

/* A target may carry out another rank's access in any call in which it waits, such as
 * MPI_Barrier. */
static bool may_serve_rma(const char *call)
{
    return !call || rc_pattern_matches("mpi_{,r}{put,get,accumulate,fetch_and_op,compare_and_swap,"
                                       "win_,barrier,wait,test,finalize}*",
                                       lower_case(call));
}

/* Whether it is the program's fault that MPI touched one of the program's blocks after it was
 * freed, or beyond its ends. Libraries do overrun the buffers of RMA calls, so an overrun in such a
 * call is the library's if the layer has checked the arguments and found them right. */
static bool misuses_block(const struct user_program *user, const struct record *record,
                          const struct stack_view *view)
{
    const bool is_access = equal(record->kind, "invalid-read") ||
                           equal(record->kind, "invalid-write") ||
                           strstr(record->what, "points to unaddressable");

    if (!is_access || !is_in_mpi(view) || !program_frame_of_block(record))
        return false;
    return ends_with(record->detail, "free'd") || !user->accesses_checked ||
           !may_serve_rma(view->call);
}

static const char *block_location(const struct record *record)
{
    const struct frame *frame = program_frame_of_block(record);

    if (!frame)
        return "";
    if (frame->source)
        return format(" at %s:%u", frame->source, frame->line);
    return format(" in %.200s", or_else(frame->function, "the program"));
}

static bool is_unfreed_object(const struct record *record, const struct stack_view *view)
{
    return view->call && classify_frame(&record->frames[view->call_frame]).roles & ROLE_MAKER &&
           !(view->roles & (ROLE_INIT | ROLE_FINALIZE | ROLE_ONCE));
}

const char *message_and_blame(const struct user_program *user, const struct record *record,
                              struct stack_view *view)
{
    const char *what = record->what;
    const char *location = "";

    if (!what) {
        if (user && !user->objects_counted && is_unfreed_object(record, view))
            view_from_caller(view, record);
        return NULL;
    }
    if (user && (view->in_layer || misuses_block(user, record, view))) {
        if (view->in_layer && equal(record->kind, "client-check"))
            what = "A buffer that was given to MPI is freed too early, or too small";
        location = block_location(record);
        view_from_caller(view, record);
    }
    return format("%s%s%s%s", what, record->detail ? ", " : "", or_else(record->detail, ""),
                  location);
}
