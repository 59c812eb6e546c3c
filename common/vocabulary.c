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
    [RC_ABOUT_CASE] = "The case",
    [RC_ABOUT_WINDOW] = "The window",
    [RC_ABOUT_EPOCH] = "The epoch",
    [RC_ABOUT_CALL] = "The call",
    [RC_ABOUT_DATA] = "The data",
    [RC_ABOUT_OTHER_CALLS] = "The calls around it",
    [RC_ABOUT_PROCESS] = "The process",
    [RC_ABOUT_GENERATED] = "Generated programs",
    [RC_ABOUT_STACK] = "The library and transport",
};

const struct rc_key rc_vocabulary[] = {
    {"test", RC_ABOUT_CASE, NAME, "The test program."},
    {"claim", RC_ABOUT_CASE, NAME, "The claim in the test, if it has a name."},
    {"runner", RC_ABOUT_CASE, ONE_OF("world threads own"),
     "Who starts MPI: `world` and `threads` cases share one `MPI_Init`, and `own` cases call it "
     "themselves."},
    {"carrier", RC_ABOUT_CASE, ONE_OF("none"), "The case does not depend on the transport."},
    {"repeats", RC_ABOUT_CASE, ONE_OF("window attachment epoch flush thread session"),
     "What a case that watches the heap does in each cycle."},

    {"flavour", RC_ABOUT_WINDOW, ONE_OF("create allocate dynamic shared"),
     "The call that made the window."},
    {"comm", RC_ABOUT_WINDOW,
     ONE_OF("same one_rank reversed siblings rotated without_first freed spawned"),
     "The window's communicator, compared with `MPI_COMM_WORLD`."},
    {"maker", RC_ABOUT_WINDOW,
     ONE_OF("cart cart_sub create create_group dist_graph dup_with_info graph idup intercomm "
            "merge split_type"),
     "The call that made the window's communicator."},
    {"base", RC_ABOUT_WINDOW, ONE_OF("aligned skewed"),
     "Whether the window's memory starts at a multiple of 16 bytes."},
    {"segments", RC_ABOUT_WINDOW, ONE_OF("uneven"),
     "In an allocated window, a rank before the last has no multiple of 16 bytes."},
    {"unit", RC_ABOUT_WINDOW, NUMBER, "The displacement unit."},
    {"units", RC_ABOUT_WINDOW, ONE_OF("unequal"), "Ranks have different displacement units."},
    {"query", RC_ABOUT_WINDOW, ONE_OF("proc_null"),
     "The rank that is given to `MPI_Win_shared_query`."},
    {"hint", RC_ABOUT_WINDOW,
     ONE_OF("alignment all_but_rar alloc_shm blocking_fence coll_attach defaults granularity "
            "listed_ops low_latency memory_kinds no_locks no_ordering no_shm_accumulate noncontig "
            "none odd_granularity only_raw only_war only_waw optimized_mr same_op same_size "
            "same_unit single_intrinsic some_ordering unknown"),
     "The window's info hint."},
    {"hinted", RC_ABOUT_WINDOW, ONE_OF("at_creation later on_odd_ranks"),
     "When or where the hint is set."},
    {"windows", RC_ABOUT_WINDOW, NUMBER, "The number of windows that exist together."},
    {"window_bytes", RC_ABOUT_WINDOW, NUMBER, "The size of a window."},
    {"room", RC_ABOUT_WINDOW, ONE_OF("lacking"), "The window is larger than `/dev/shm`."},
    {"regions", RC_ABOUT_WINDOW, NUMBER, "The most regions that are attached to a dynamic window."},
    {"detaches", RC_ABOUT_WINDOW, FLAG, "A region is detached while the window is in use."},
    {"attaches", RC_ABOUT_WINDOW, ONE_OF("meanwhile adjacent"),
     "A region is attached while others are accessed; a call can span two that touch."},
    {"owner", RC_ABOUT_WINDOW, ONE_OF("first second last"),
     "The rank that holds the data which the others access."},

    {"sync", RC_ABOUT_EPOCH, ONE_OF(SYNCS), "The synchronisation mode."},
    {"after", RC_ABOUT_EPOCH, ONE_OF(SYNCS), "The mode of the epoch before, on the same window."},
    {"assert", RC_ABOUT_EPOCH, ONE_OF("nocheck nostore noput noprecede nosucceed"),
     "Each assert that is passed."},
    {"earlier", RC_ABOUT_EPOCH, ONE_OF("nocheck"),
     "An earlier lock on the window had that assert."},
    {"group", RC_ABOUT_EPOCH, ONE_OF("empty changing partners involved"),
     "The group of a post or start; with `involved`, ranks without partners make no call."},
    {"post", RC_ABOUT_EPOCH, ONE_OF("early"), "A post can arrive before its epoch starts."},
    {"polls", RC_ABOUT_EPOCH, FLAG, "`MPI_Win_test` ends the epoch."},

    {"call", RC_ABOUT_CALL, ONE_OF(CALLS),
     "The MPI function; a `_c` form also has its plain name."},
    {"effect", RC_ABOUT_CALL, ONE_OF("write read accumulate swap"),
     "What the call does to the target."},
    {"fetches", RC_ABOUT_CALL, FLAG, "The call returns data."},
    {"request", RC_ABOUT_CALL, FLAG, "The call returns a request."},
    {"op", RC_ABOUT_CALL,
     ONE_OF("band bor bxor land lor lxor max maxloc min minloc no_op other prod replace sum"),
     "The operator of an accumulate."},
    {"target", RC_ABOUT_CALL, ONE_OF("peer self all"),
     "The rank that is accessed; a case with `all` has the other two as well."},
    {"finish", RC_ABOUT_CALL,
     ONE_OF("at_end wait test flush flush_all flush_local flush_local_all later wait_late"),
     "What completes the call; also `later`, if other calls come first."},
    {"way", RC_ABOUT_CALL,
     ONE_OF("wait waitall waitany waitsome test testall testany testsome get_status"),
     "The function that completes requests."},
    {"nothing", RC_ABOUT_CALL, ONE_OF("zero_count empty_type proc_null"),
     "Why the call moves no data."},
    {"buffers", RC_ABOUT_CALL, ONE_OF("null"),
     "The call's buffers, or with `no_op` its origin, are null pointers."},
    {"distance", RC_ABOUT_CALL, ONE_OF("across_2g past_2g across_4g past_4g"),
     "How far into the window the data lies."},
    {"storage", RC_ABOUT_CALL,
     ONE_OF("across_4g across_mappings after_hole alloc_mem allocated_window anonymous "
            "anonymous_shared before_hole created_window file file_shared heap odd_address "
            "read_only same_window shared_window stack static"),
     "A special kind of memory."},
    {"role", RC_ABOUT_CALL, ONE_OF("window origin result compare"),
     "What the special memory serves as."},

    {"type", RC_ABOUT_DATA,
     ONE_OF("2int aint bool byte char count cxx_bool cxx_double_complex cxx_float_complex "
            "cxx_long_double_complex double double_complex double_int f_2double_precision "
            "f_2integer f_2real f_complex f_double_complex f_double_precision f_integer "
            "f_integer1 f_integer2 f_integer4 f_integer8 f_logical f_real f_real4 f_real8 float "
            "float_complex float_int int int16 int32 int64 int8 llong long long_double "
            "long_double_complex long_double_int long_int offset other schar short short_int "
            "uchar uint uint16 uint32 uint64 uint8 ullong ulong ushort wchar"),
     "The predefined type of the elements."},
    {"class", RC_ABOUT_DATA, ONE_OF("integer real complex logical byte pair text"),
     "The kind of type."},
    {"width", RC_ABOUT_DATA, NUMBER, "The extent of the type, in bytes."},
    {"signed", RC_ABOUT_DATA, FLAG, "The integer type has a sign."},
    {"padded", RC_ABOUT_DATA, FLAG, "The pair type has padding."},
    {"mixed", RC_ABOUT_DATA, FLAG, "A datatype has members of several predefined types."},
    {"values", RC_ABOUT_DATA, ONE_OF("special"),
     "The data are extreme integers, zeros, infinities, NaNs and subnormals."},
    {"overflows", RC_ABOUT_DATA, FLAG, "A sum wraps around."},
    {"elements", RC_ABOUT_DATA, NUMBER, "Each number of elements that the call is made with."},
    {"bytes", RC_ABOUT_DATA, NUMBER, "Each size that the call is made with."},
    {"remainder", RC_ABOUT_DATA, NUMBER,
     "In a call of more than 4 KiB, the elements past the last multiple of 4 KiB."},
    {"derived", RC_ABOUT_DATA, ONE_OF(SIDES), "Each side that has a layout."},
    {"layout", RC_ABOUT_DATA, ONE_OF(LAYOUTS), "The layout of any side."},
    {"origin_layout", RC_ABOUT_DATA, ONE_OF(LAYOUTS), "The layout of the origin."},
    {"target_layout", RC_ABOUT_DATA, ONE_OF(LAYOUTS), "The layout of the target."},
    {"result_layout", RC_ABOUT_DATA, ONE_OF(LAYOUTS), "The layout of the result."},
    {"scattered", RC_ABOUT_DATA, ONE_OF(SIDES), "Each side whose data is not contiguous."},
    {"shifted", RC_ABOUT_DATA, ONE_OF(SIDES),
     "Each side whose lowest element is not at the address that MPI is given."},
    {"repeated", RC_ABOUT_DATA, ONE_OF(SIDES), "Each side that has a count above 1 of its layout."},
    {"roomy", RC_ABOUT_DATA, ONE_OF(SIDES),
     "The receiving side, if its count and datatype describe more elements than are sent."},
    {"pieces", RC_ABOUT_DATA, NUMBER,
     "The most pieces (contiguous blocks of a datatype) on any side."},
    {"piece", RC_ABOUT_DATA, NUMBER,
     "The elements in the shortest piece, leaving out the result of an accumulate."},

    {"outstanding", RC_ABOUT_OTHER_CALLS, NUMBER,
     "The calls that are made before one is completed."},
    {"queued", RC_ABOUT_OTHER_CALLS, FLAG,
     "The calls under way come to 32 messages: one for each call, or for each element of a layout,"
     " and one for each 2 KiB."},
    {"previous", RC_ABOUT_OTHER_CALLS, ONE_OF(CALLS " fetch"),
     "The origin's call before this one in the epoch."},
    {"queue", RC_ABOUT_OTHER_CALLS, ONE_OF("full"),
     "Another origin has filled the target's queue before the call is made."},
    {"ordered", RC_ABOUT_OTHER_CALLS, FLAG, "The result depends on the order of accumulates."},
    {"contended", RC_ABOUT_OTHER_CALLS, FLAG, "Ranks race for one location."},
    {"completes", RC_ABOUT_OTHER_CALLS, ONE_OF("one_target"),
     "The calls to one target are completed while others are under way."},
    {"skipped_by", RC_ABOUT_OTHER_CALLS, ONE_OF("flush flush_local"),
     "A flush of another target while the call is under way."},
    {"rounds", RC_ABOUT_OTHER_CALLS, NUMBER, "How often a long-lived window repeats its call."},
    {"made", RC_ABOUT_OTHER_CALLS, NUMBER, "How often a program under `exec` made the call."},
    {"traffic", RC_ABOUT_OTHER_CALLS,
     ONE_OF("barrier message allreduce long_message pending_message pending_allreduce "
            "pending_long_message ssend long_send wildcard_message"),
     "The messages or collectives that go beside the call."},

    {"threads", RC_ABOUT_PROCESS, ONE_OF("one_window window_each multiple"),
     "How threads share windows; `multiple` is any program under `exec` with "
     "`MPI_THREAD_MULTIPLE`."},
    {"binding", RC_ABOUT_PROCESS, ONE_OF("mpi mpi_f08"), "The Fortran module."},
    {"sections", RC_ABOUT_PROCESS, FLAG, "The buffers are Fortran array sections."},
    {"sessions", RC_ABOUT_PROCESS, FLAG, "The case uses MPI sessions."},
    {"history", RC_ABOUT_PROCESS, ONE_OF("repeated"), "A session starts after MPI has ended once."},
    {"nesting", RC_ABOUT_PROCESS, ONE_OF("alone inside around"),
     "How the tool interface is started and ended, relative to MPI."},
    {"runs_out", RC_ABOUT_PROCESS, ONE_OF("windows requests descriptors"),
     "What the case goes on taking until the library refuses."},
    {"finalizing", RC_ABOUT_PROCESS, FLAG, "The case runs inside `MPI_Finalize`."},
    {"unfreed", RC_ABOUT_PROCESS, ONE_OF("window"), "What the case leaves to `MPI_Finalize`."},

    {"item", RC_ABOUT_GENERATED, ONE_OF("window epoch step"), "What the action describes."},
    {"window_memory", RC_ABOUT_GENERATED, ONE_OF(MEMORIES),
     "The window's memory, where it is not the usual."},
    {"buffer_memory", RC_ABOUT_GENERATED, ONE_OF(MEMORIES),
     "The memory of the call's buffers, where it is not the usual."},
    {"life", RC_ABOUT_GENERATED, ONE_OF("brief"),
     "The window lives only from its first epoch to its last."},
    {"steps", RC_ABOUT_GENERATED, NUMBER, "The steps of the epoch."},
    {"open_epochs", RC_ABOUT_GENERATED, NUMBER,
     "The epochs that are open together, this one included."},
    {"overlap", RC_ABOUT_GENERATED, ONE_OF("inside across"),
     "The epoch opens while another is open, and closes before or after it."},
    {"chained", RC_ABOUT_GENERATED, FLAG, "The epoch shares a fence with the one before."},
    {"inspected", RC_ABOUT_GENERATED, FLAG, "Owners check their memory after the epoch."},
    {"locks", RC_ABOUT_GENERATED, ONE_OF("all"), "The epoch has a lock on each rank."},
    {"freed", RC_ABOUT_GENERATED, FLAG, "Datatypes are freed right after the call."},
    {"cells", RC_ABOUT_GENERATED, ONE_OF("nested"), "A layout is built on another derived type."},
    {"place", RC_ABOUT_GENERATED, ONE_OF("next far level"),
     "Where the region lies, from the one before."},
    {"part", RC_ABOUT_GENERATED, ONE_OF("last each"),
     "The step accesses only the last element, or each with a call of its own."},

    {"crosses", RC_ABOUT_STACK, ONE_OF("yes always"),
     "The data crosses the transport in this run; `always` if it would wherever the ranks are."},
    {"np", RC_ABOUT_STACK, NUMBER, "The ranks of the case's launch."},
    {"nodes", RC_ABOUT_STACK, ONE_OF("1 many"), "The nodes that the ranks are on."},
    {"transport", RC_ABOUT_STACK, NAME, "The name of the transport."},
    {"variant", RC_ABOUT_STACK, NAME, "The name of its variant."},
    {"version", RC_ABOUT_STACK, NAME, "The library's release."},
    {"memory", RC_ABOUT_STACK, ONE_OF("private shared"),
     "Whether the window's memory is a shared mapping."},
    {"neighbours", RC_ABOUT_STACK, FLAG, "The library sees other ranks on the same node."},
    {"strangers", RC_ABOUT_STACK, FLAG, "The library sees ranks on other nodes."},
    {"osc", RC_ABOUT_STACK, NAME, "Open MPI's one-sided component."},
    {"btl", RC_ABOUT_STACK, NAME, "Open MPI's byte transfer layer."},
    {"netmod", RC_ABOUT_STACK, NAME, "MPICH's network module."},
    {"provider", RC_ABOUT_STACK, NAME, "libfabric's provider."},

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
