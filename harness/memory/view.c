#include "harness/memory/view.h"

#include <stdlib.h>
#include <string.h>

enum { MARK_DIGITS = 4 };

static const char *mpi_call_name(const char *function)
{
    function += function[0] == 'P';
    const bool is_call = starts_with(function, "MPI_") && function[4] >= 'A' && function[4] <= 'Z';
    return is_call ? intern_part(function, strcspn(function, ".@")) : NULL;
}

/* The suite's programs wrap malloc and its relatives under the same names, and the layer wraps MPI
 * calls. A program that runs without rmacheck has neither frame, and must get the same findings. */
bool only_forwards(const struct record *record, size_t index)
{
    const struct frame *frame = &record->frames[index];
    const struct frame_class class = classify_frame(frame);

    if (class.roles & ROLE_RELAY)
        return true;
    return index > 0 && class.roles & ROLE_WRAPPER && equal(class.owner, "program") &&
           frame->function && equal(frame->function, frame[-1].function);
}

/* A case runs below functions named rc_mark_0 to rc_mark_f, one for each hexadecimal digit of its
 * number, so that every stack says which case it is from. See support/runtime/mark.h. */
static void read_mark(struct stack_view *view, const struct record *record, size_t index)
{
    size_t number = 0;

    for (size_t digit = 1; digit <= MARK_DIGITS; digit++) {
        const char *function = index >= digit ? record->frames[index - digit].function : NULL;
        if (!function || !starts_with(function, "rc_mark_"))
            return;
        number = 16 * number + strtoul(function + strlen("rc_mark_"), NULL, 16);
    }
    view->marked = true;
    view->case_number = number;
    view->end = index - MARK_DIGITS;
}

/* With debug symbols, a text log names a frame's source file and not its object, so no rule may
 * match. If the nearest known caller lies close to the frame in memory, both are taken to be in one
 * library. Otherwise the function's prefix or namespace is the owner, such as "foo" for
 * foo_init. */
static struct frame_class guess_owner(const struct record *record, size_t owner_frame)
{
    static const uint64_t library_span = 1 << 19;
    /* Newer Valgrinds load the executable higher up, but still below their own libraries. */
    static const uint64_t first_preloaded_address = 0x4800000;
    const struct frame *frame = &record->frames[owner_frame];

    for (size_t i = owner_frame + 1; i < record->frame_count; i++) {
        const struct frame *caller = &record->frames[i];
        const struct frame_class class = classify_frame(caller);
        const uint64_t distance = caller->address > frame->address
                                      ? caller->address - frame->address
                                      : frame->address - caller->address;
        if (!class.owner || class.roles & (ROLE_WRAPPER | ROLE_LOAD) ||
            equal(class.owner, "loader"))
            continue;
        if (!frame->function) {
            const char *owner = equal(class.owner, "program") ? "unknown" : class.owner;
            return (struct frame_class){.owner = owner, .part = "unloaded plug-in"};
        }
        if (distance < library_span ||
            (equal(class.owner, "program") && frame->address < first_preloaded_address))
            return class;
        break;
    }
    if (!frame->function)
        return (struct frame_class){.owner = "unknown"};
    const char *name = frame->function + strspn(frame->function, "_");
    return (struct frame_class){.owner =
                                    or_else(intern_part(name, strcspn(name, "_:(< ")), "unknown"),
                                .part = "by its function's name"};
}

static struct frame_class owner_at(const struct record *record, size_t index)
{
    const struct frame_class class = classify_frame(&record->frames[index]);

    return class.owner ? class : guess_owner(record, index);
}

/* One library may get its memory through another's function, such as ucm_malloc, and the block is
 * then the caller's. Within one library such a function stays in the stack. */
static bool allocates_for_another(const struct record *record, size_t index)
{
    size_t caller = index;

    if (!is_leak_kind(record->kind) ||
        !(classify_frame(&record->frames[index]).roles & ROLE_ALLOCATOR))
        return false;
    while (caller < record->frame_count &&
           classify_frame(&record->frames[caller]).roles & (ROLE_ALLOCATOR | ROLE_WRAPPER))
        caller++;
    if (caller == record->frame_count)
        return false;
    const char *own = owner_at(record, index).owner;
    const char *other = classify_frame(&record->frames[caller]).owner;
    return other && !equal(own, other) && !(is_mpi_owner(own) && is_mpi_owner(other));
}

/* A provider of libfabric that is linked into MPI or the program has their object, and no list has
 * the names of all its functions. But it runs below a call such as fi_close, in the same object. */
static struct frame_class owner_with_static_parts(const struct record *record, size_t index)
{
    const char *object = record->frames[index].object;
    const struct frame_class own = owner_at(record, index);
    const bool may_be_host = !object || is_mpi_owner(own.owner) || equal(own.owner, "program");

    for (size_t i = index; may_be_host && record->frames[index].function && i < record->frame_count;
         i++) {
        const struct frame *frame = &record->frames[i];
        const struct frame_class class = classify_frame(frame);
        if (object && frame->object && !equal(object, frame->object))
            break;
        if (class.roles & ROLE_DISPATCH && class.by_name)
            return class;
        if (class.by_name)
            break;
    }
    return own;
}

/* An error in a system call belongs to whoever called libc. Where libc has debug symbols, a text
 * log does not name its object, so its frames are recognised by having the source file of the
 * innermost frame. */
static bool is_system_call(const struct record *record, size_t index)
{
    const struct frame *frame = &record->frames[index];

    return (equal(record->kind, "syscall-param") || equal(record->kind, "file-descriptor")) &&
           !frame->object && frame->source && equal(frame->source, record->frames[0].source) &&
           !equal(classify_frame(frame).owner, "program");
}

static void take_call(struct stack_view *view, const struct record *record, size_t index)
{
    const char *call = mpi_call_name(or_else(record->frames[index].function, ""));

    if (call) {
        view->call = call;
        view->call_frame = index;
    }
}

/* A sanitizer cannot name the frames of an object that has been unloaded, so it may have been any
 * plug-in. And what that object's variables pointed to looks lost. */
static bool is_from_unloaded_object(const struct record *record, size_t index)
{
    while (index < record->frame_count &&
           classify_frame(&record->frames[index]).roles & (ROLE_ALLOCATOR | ROLE_HELPER))
        index++;
    return index < record->frame_count && !record->frames[index].function &&
           !record->frames[index].object;
}

struct stack_view view_stack(const struct record *record)
{
    struct stack_view view = {
        .owner_frame = record->frame_count, .end = record->frame_count, .owner.owner = "unknown"};

    for (size_t i = 0; i < record->frame_count; i++) {
        const char *function = or_else(record->frames[i].function, "");
        const struct frame_class class = classify_frame(&record->frames[i]);
        if (class.roles & ROLE_RELAY && !view.call)
            view.in_layer =
                view.owner_frame == record->frame_count || equal(view.owner.owner, "loader");
        take_call(&view, record, i);
        view.in_later_session = view.in_later_session || starts_with(function, "rc_later_session");
        if (only_forwards(record, i))
            continue;
        if (view.owner_frame == record->frame_count && !(class.roles & ROLE_WRAPPER) &&
            !is_system_call(record, i) && !allocates_for_another(record, i)) {
            view.owner_frame = i;
            view.owner = owner_with_static_parts(record, i);
        }
        view.roles |= class.roles;
        view.in_growth_span = view.in_growth_span || equal(function, "rc_growth_span");
        view.reaches_main =
            view.reaches_main || equal(function, "main") || equal(class.owner, "program");
        if (equal(function, "rc_mark"))
            read_mark(&view, record, i);
    }
    if (view.owner_frame == record->frame_count && record->frame_count > 1)
        view.owner.owner = "libc";
    if (is_from_unloaded_object(record, view.owner_frame))
        view.roles |= ROLE_DRIVER;
    /* By default Valgrind shows twelve frames, which often stops short of MPI_Init. A truncated
     * stack with a library's own start-up function is therefore taken to be from MPI_Init. */
    if (view.roles & ROLE_SETUP && !view.call && !view.reaches_main &&
        !(view.roles & (ROLE_THREAD | ROLE_LOAD)))
        view.roles |= ROLE_INIT;
    return view;
}

enum phase phase_of(const struct stack_view *view)
{
    if (view->marked)
        return PHASE_CASE;
    if (view->roles & ROLE_FINALIZE)
        return PHASE_FINALIZE;
    if (view->roles & ROLE_INIT)
        return PHASE_INIT;
    if (view->roles & ROLE_LOAD)
        return PHASE_LOAD;
    if (view->roles & ROLE_THREAD)
        return PHASE_THREAD;
    return view->reaches_main ? PHASE_RUN : PHASE_UNKNOWN;
}

void view_from_caller(struct stack_view *view, const struct record *record)
{
    view->owner = (struct frame_class){.owner = "program"};
    for (size_t i = view->call_frame + 1; view->call && i < view->end; i++) {
        const struct frame_class class = classify_frame(&record->frames[i]);
        /* The frames of the Fortran bindings lie between the C call and its real caller. */
        if (is_mpi_owner(class.owner))
            continue;
        view->owner = owner_at(record, i);
        view->owner_frame = i;
        view->first_shown = view->call_frame;
        return;
    }
}
