#include "common/vocabulary.h"

#include <string.h>

#define SIDES "origin target result"
#define SYNCS "lock lock_shared lock_all fence pscw"
#define MEMORIES "heap alloc_mem stack static mapped"
#define CALLS                                                                          \
    "accumulate accumulate_c compare_and_swap fetch_and_op get get_accumulate "        \
    "get_accumulate_c get_c put put_c raccumulate raccumulate_c rget rget_accumulate " \
    "rget_accumulate_c rget_c rput rput_c"
#define LAYOUTS                                                                                \
    "backwards blocks bottom bottom_freed bottom_vector contiguous darray darray_2d decoded "  \
    "deep dense_vector descending dup empty_ends far_blocks freed freed_contiguous "           \
    "freed_nested hollow_struct indexed long_extent marked_lb negative_extent negative_lb "    \
    "nested one_block permuted plain positive_lb ragged raised_lb resized reversed scattered " \
    "shifted_pairs spaced_run struct subarray subarray_row subarrays_3d transposed vector "    \
    "vectors wrapped zero_extent"

#define FLAG RC_TRAIT_FLAG, "yes no"
#define NUMBER RC_TRAIT_NUMBER, NULL
#define NAME RC_TRAIT_NAME, NULL
#define ONE_OF(values) RC_TRAIT_CHOICE, values

const char *const rc_trait_group_titles[] = {
    [RC_ABOUT_CASE] = "The case",       [RC_ABOUT_WINDOW] = "The window",
    [RC_ABOUT_EPOCH] = "The epoch",     [RC_ABOUT_CALL] = "The call",
    [RC_ABOUT_DATA] = "The data",       [RC_ABOUT_OTHER_CALLS] = "The calls around it",
    [RC_ABOUT_PROCESS] = "The process", [RC_ABOUT_GENERATED] = "Generated programs",
    [RC_ABOUT_STACK] = "The stack",
};

const struct rc_key rc_vocabulary[] = {
    {RC_ABOUT_CASE, "test", NAME, "The test program."},
    {RC_ABOUT_CASE, "claim", NAME, "The claim in the test, if it has a name."},
    {RC_ABOUT_CASE, "runner", ONE_OF("world threads own"),
     "Who starts MPI: `world` and `threads` cases share one `MPI_Init`, and `own` cases call it "
     "themselves."},
    {RC_ABOUT_CASE, "carrier", ONE_OF("none"), "The case does not depend on the transport."},
    {RC_ABOUT_CASE, "repeats", ONE_OF("window attachment epoch flush"),
     "What a case that watches the heap does in each cycle."},

    {RC_ABOUT_WINDOW, "flavour", ONE_OF("create allocate dynamic shared"),
     "The call that made the window."},
    {RC_ABOUT_WINDOW, "comm",
     ONE_OF("same one_rank reversed siblings rotated without_first freed spawned"),
     "The window's communicator, compared with `MPI_COMM_WORLD`."},
    {RC_ABOUT_WINDOW, "maker",
     ONE_OF("cart cart_sub create create_group dist_graph dup_with_info graph idup intercomm "
            "merge split_type"),
     "The call that made the window's communicator."},
    {RC_ABOUT_WINDOW, "base", ONE_OF("aligned skewed"),
     "Whether the window's memory starts at a multiple of 16 bytes."},
    {RC_ABOUT_WINDOW, "segments", ONE_OF("uneven"),
     "In an allocated window, a rank before the last has no multiple of 16 bytes."},
    {RC_ABOUT_WINDOW, "unit", NUMBER, "The displacement unit."},
    {RC_ABOUT_WINDOW, "units", ONE_OF("unequal"), "Ranks have different displacement units."},
    {RC_ABOUT_WINDOW, "query", ONE_OF("proc_null"),
     "The rank that is given to `MPI_Win_shared_query`."},
    {RC_ABOUT_WINDOW, "hint",
     ONE_OF("alignment all_but_rar defaults granularity memory_kinds no_locks no_ordering "
            "noncontig none odd_granularity only_raw only_war only_waw same_op same_size "
            "same_unit some_ordering unknown"),
     "The window's info hint."},
    {RC_ABOUT_WINDOW, "hinted", ONE_OF("at_creation later on_odd_ranks"),
     "When or where the hint is set."},
    {RC_ABOUT_WINDOW, "windows", NUMBER, "The number of windows that exist together."},
    {RC_ABOUT_WINDOW, "window_bytes", NUMBER, "The size of a window."},
    {RC_ABOUT_WINDOW, "room", ONE_OF("lacking"), "The window is larger than `/dev/shm`."},
    {RC_ABOUT_WINDOW, "regions", NUMBER, "The most regions that are attached to a dynamic window."},
    {RC_ABOUT_WINDOW, "detaches", FLAG, "A region is detached while the window is in use."},
    {RC_ABOUT_WINDOW, "attaches", ONE_OF("meanwhile"),
     "A region is attached while others are accessed."},
    {RC_ABOUT_WINDOW, "owner", ONE_OF("first second last"),
     "The rank that holds the data which the others access."},

    {RC_ABOUT_EPOCH, "sync", ONE_OF(SYNCS), "The synchronisation mode."},
    {RC_ABOUT_EPOCH, "after", ONE_OF(SYNCS), "The mode of the epoch before, on the same window."},
    {RC_ABOUT_EPOCH, "assert", ONE_OF("nocheck nostore noput noprecede nosucceed"),
     "Each assert that is passed."},
    {RC_ABOUT_EPOCH, "earlier", ONE_OF("nocheck"),
     "An earlier lock on the window had that assert."},
    {RC_ABOUT_EPOCH, "group", ONE_OF("empty changing partners involved"),
     "The group of a post or start; with `involved`, ranks without partners make no call."},
    {RC_ABOUT_EPOCH, "post", ONE_OF("early"), "A post can arrive before its epoch starts."},
    {RC_ABOUT_EPOCH, "polls", FLAG, "`MPI_Win_test` ends the epoch."},

    {RC_ABOUT_CALL, "call", ONE_OF(CALLS),
     "The MPI function; a `_c` form also has its plain name."},
    {RC_ABOUT_CALL, "effect", ONE_OF("write read accumulate swap"),
     "What the call does to the target."},
    {RC_ABOUT_CALL, "fetches", FLAG, "The call returns data."},
    {RC_ABOUT_CALL, "request", FLAG, "The call returns a request."},
    {RC_ABOUT_CALL, "op",
     ONE_OF("band bor bxor land lor lxor max maxloc min minloc no_op other prod replace sum"),
     "The operator of an accumulate."},
    {RC_ABOUT_CALL, "target", ONE_OF("peer self all"),
     "The rank that is accessed; a case with `all` has the other two as well."},
    {RC_ABOUT_CALL, "finish",
     ONE_OF("at_end wait test flush flush_all flush_local flush_local_all later wait_late"),
     "What completes the call; also `later`, if other calls come first."},
    {RC_ABOUT_CALL, "way",
     ONE_OF("wait waitall waitany waitsome test testall testany testsome get_status"),
     "The function that completes requests."},
    {RC_ABOUT_CALL, "nothing", ONE_OF("zero_count empty_type proc_null"),
     "Why the call moves no data."},
    {RC_ABOUT_CALL, "buffers", ONE_OF("null"),
     "The call's buffers, or with `no_op` its origin, are null pointers."},
    {RC_ABOUT_CALL, "distance", ONE_OF("across_2g past_2g across_4g past_4g"),
     "How far into the window the data lies."},
    {RC_ABOUT_CALL, "storage",
     ONE_OF("across_4g across_mappings after_hole alloc_mem allocated_window anonymous "
            "anonymous_shared before_hole created_window file file_shared heap odd_address "
            "read_only same_window shared_window stack static"),
     "A special kind of memory."},
    {RC_ABOUT_CALL, "role", ONE_OF("window origin result compare"),
     "What the special memory serves as."},

    {RC_ABOUT_DATA, "type",
     ONE_OF("2int aint bool byte char count cxx_bool cxx_double_complex cxx_float_complex "
            "cxx_long_double_complex double double_complex double_int f_2double_precision "
            "f_2integer f_2real f_complex f_double_complex f_double_precision f_integer "
            "f_integer1 f_integer2 f_integer4 f_integer8 f_logical f_real f_real4 f_real8 float "
            "float_complex float_int int int16 int32 int64 int8 llong long long_double "
            "long_double_complex long_double_int long_int offset other schar short short_int "
            "uchar uint uint16 uint32 uint64 uint8 ullong ulong ushort wchar"),
     "The predefined type of the elements."},
    {RC_ABOUT_DATA, "class", ONE_OF("integer real complex logical byte pair text"),
     "The kind of type."},
    {RC_ABOUT_DATA, "width", NUMBER, "The extent of the type, in bytes."},
    {RC_ABOUT_DATA, "signed", FLAG, "The integer type has a sign."},
    {RC_ABOUT_DATA, "padded", FLAG, "The pair type has padding."},
    {RC_ABOUT_DATA, "mixed", FLAG, "A datatype has members of several predefined types."},
    {RC_ABOUT_DATA, "values", ONE_OF("special"),
     "The data are extreme integers, zeros, infinities, NaNs and subnormals."},
    {RC_ABOUT_DATA, "overflows", FLAG, "A sum wraps around."},
    {RC_ABOUT_DATA, "elements", NUMBER, "Each number of elements that the call is made with."},
    {RC_ABOUT_DATA, "bytes", NUMBER, "Each size that the call is made with."},
    {RC_ABOUT_DATA, "remainder", NUMBER,
     "In a call of more than 4 KiB, the elements past the last multiple of 4 KiB."},
    {RC_ABOUT_DATA, "derived", ONE_OF(SIDES), "Each side that has a layout."},
    {RC_ABOUT_DATA, "layout", ONE_OF(LAYOUTS), "The layout of any side."},
    {RC_ABOUT_DATA, "origin_layout", ONE_OF(LAYOUTS), "The layout of the origin."},
    {RC_ABOUT_DATA, "target_layout", ONE_OF(LAYOUTS), "The layout of the target."},
    {RC_ABOUT_DATA, "result_layout", ONE_OF(LAYOUTS), "The layout of the result."},
    {RC_ABOUT_DATA, "scattered", ONE_OF(SIDES), "Each side that has more than one piece."},
    {RC_ABOUT_DATA, "shifted", ONE_OF(SIDES),
     "Each side whose lowest element is not at the address that MPI is given."},
    {RC_ABOUT_DATA, "repeated", ONE_OF(SIDES), "Each side that has a count above 1 of its layout."},
    {RC_ABOUT_DATA, "roomy", ONE_OF(SIDES),
     "The side that has room for more elements than it gets."},
    {RC_ABOUT_DATA, "pieces", NUMBER, "The most pieces on any side."},
    {RC_ABOUT_DATA, "piece", NUMBER,
     "The elements in the shortest piece, leaving out the result of an accumulate."},

    {RC_ABOUT_OTHER_CALLS, "outstanding", NUMBER,
     "The calls that are made before one is completed."},
    {RC_ABOUT_OTHER_CALLS, "queued", FLAG,
     "The calls under way come to 32 messages: one for each call, or for each element of a layout,"
     " and one for each 2 KiB."},
    {RC_ABOUT_OTHER_CALLS, "previous", ONE_OF(CALLS " fetch"),
     "The origin's call before this one in the epoch."},
    {RC_ABOUT_OTHER_CALLS, "ordered", FLAG, "The result depends on the order of accumulates."},
    {RC_ABOUT_OTHER_CALLS, "contended", FLAG, "Ranks race for one location."},
    {RC_ABOUT_OTHER_CALLS, "completes", ONE_OF("one_target"),
     "The calls to one target are completed while others are under way."},
    {RC_ABOUT_OTHER_CALLS, "skipped_by", ONE_OF("flush flush_local"),
     "A flush of another target while the call is under way."},
    {RC_ABOUT_OTHER_CALLS, "rounds", NUMBER, "How often a long-lived window repeats its call."},
    {RC_ABOUT_OTHER_CALLS, "made", NUMBER, "How often a program under `exec` made the call."},
    {RC_ABOUT_OTHER_CALLS, "traffic",
     ONE_OF("barrier message allreduce long_message pending_message pending_allreduce "
            "pending_long_message ssend long_send wildcard_message"),
     "The messages or collectives that go beside the call."},

    {RC_ABOUT_PROCESS, "threads", ONE_OF("one_window window_each multiple"),
     "How threads share windows; `multiple` is any program under `exec` with "
     "`MPI_THREAD_MULTIPLE`."},
    {RC_ABOUT_PROCESS, "binding", ONE_OF("mpi mpi_f08"), "The Fortran module."},
    {RC_ABOUT_PROCESS, "sections", FLAG, "The buffers are Fortran array sections."},
    {RC_ABOUT_PROCESS, "sessions", FLAG, "The case uses MPI sessions."},
    {RC_ABOUT_PROCESS, "history", ONE_OF("repeated"), "A session starts after MPI has ended once."},
    {RC_ABOUT_PROCESS, "nesting", ONE_OF("alone inside around"),
     "How the tool interface is started and ended, relative to MPI."},
    {RC_ABOUT_PROCESS, "finalizing", FLAG, "The case runs inside `MPI_Finalize`."},
    {RC_ABOUT_PROCESS, "unfreed", ONE_OF("window"), "What the case leaves to `MPI_Finalize`."},

    {RC_ABOUT_GENERATED, "item", ONE_OF("window epoch step"), "What the action describes."},
    {RC_ABOUT_GENERATED, "window_memory", ONE_OF(MEMORIES),
     "The window's memory, where it is not the usual."},
    {RC_ABOUT_GENERATED, "buffer_memory", ONE_OF(MEMORIES),
     "The memory of the call's buffers, where it is not the usual."},
    {RC_ABOUT_GENERATED, "life", ONE_OF("brief"),
     "The window lives only from its first epoch to its last."},
    {RC_ABOUT_GENERATED, "steps", NUMBER, "The steps of the epoch."},
    {RC_ABOUT_GENERATED, "open_epochs", NUMBER,
     "The epochs that are open together, this one included."},
    {RC_ABOUT_GENERATED, "overlap", ONE_OF("inside across"),
     "The epoch opens while another is open, and closes before or after it."},
    {RC_ABOUT_GENERATED, "chained", FLAG, "The epoch shares a fence with the one before."},
    {RC_ABOUT_GENERATED, "inspected", FLAG, "Owners check their memory after the epoch."},
    {RC_ABOUT_GENERATED, "locks", ONE_OF("all"), "The epoch has a lock on each rank."},
    {RC_ABOUT_GENERATED, "freed", FLAG, "Datatypes are freed right after the call."},
    {RC_ABOUT_GENERATED, "cells", ONE_OF("nested"), "A layout is built on another derived type."},
    {RC_ABOUT_GENERATED, "place", ONE_OF("next far level"),
     "Where the region lies, from the one before."},
    {RC_ABOUT_GENERATED, "part", ONE_OF("last each"),
     "The step accesses only the last element, or each with a call of its own."},

    {RC_ABOUT_STACK, "crosses", ONE_OF("yes always"),
     "The data crosses the transport on this stack; `always` if it would wherever the ranks are."},
    {RC_ABOUT_STACK, "np", NUMBER, "The ranks of the case's launch."},
    {RC_ABOUT_STACK, "nodes", ONE_OF("1 many"), "The nodes that the ranks are on."},
    {RC_ABOUT_STACK, "transport", NAME, "The name of the transport."},
    {RC_ABOUT_STACK, "variant", NAME, "The name of its variant."},
    {RC_ABOUT_STACK, "version", NAME, "The library's release."},
    {RC_ABOUT_STACK, "memory", ONE_OF("private shared"),
     "Whether the window's memory is a shared mapping."},
    {RC_ABOUT_STACK, "neighbours", FLAG, "The library sees other ranks on the same node."},
    {RC_ABOUT_STACK, "strangers", FLAG, "The library sees ranks on other nodes."},
    {RC_ABOUT_STACK, "osc", NAME, "Open MPI's one-sided component."},
    {RC_ABOUT_STACK, "btl", NAME, "Open MPI's byte transfer layer."},
    {RC_ABOUT_STACK, "netmod", NAME, "MPICH's network module."},
    {RC_ABOUT_STACK, "provider", NAME, "libfabric's provider."},

    {0},
};

const struct rc_key *rc_key_of(const struct rc_trait *word)
{
    for (const struct rc_key *key = rc_vocabulary; key->name; key++)
        if (key->name[0] == word->key[0] && rc_trait_has_key(word, key->name))
            return key;
    return NULL;
}

static bool is_listed(const char *values, const char *value, size_t length)
{
    const char *end = values + strlen(values);

    for (const char *found = values; (found = memmem(found, (size_t)(end - found), value, length));
         found++)
        if ((found == values || found[-1] == ' ') && (!found[length] || found[length] == ' '))
            return true;
    return false;
}

bool rc_trait_is_public(const struct rc_trait *word)
{
    const struct rc_key *key = rc_key_of(word);

    if (!key || key->group == RC_ABOUT_STACK || word->negated || word->value_length == 0)
        return false;
    if (key->type == RC_TRAIT_NUMBER)
        return strspn(word->value, "0123456789") >= word->value_length;
    return key->type == RC_TRAIT_NAME || is_listed(key->values, word->value, word->value_length);
}
