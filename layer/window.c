#include "layer/window.h"

#include "layer/access.h"
#include "layer/groups.h"
#include "layer/objects.h"
#include "layer/wrap.h"
#include "support/api/action.h"
#include "support/runtime/deprecated.h"
#include "support/runtime/valgrind.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A call that is made this often is taken to be in a loop, where a small leak adds up. */
enum { REPEATED = 50 };
enum { BASE_ALIGNMENT = 16 };

const char *const flavour_names[] = {"create", "allocate", "dynamic", "shared"};
_Static_assert((int)LOCK == RC_LOCK + 1 && (int)PSCW == RC_PSCW + 1,
               "the recording relies on this");

static struct map windows = MAP_OF(uint64_t, struct window *);
static const struct window *last_opened;
static const char *pending_traffic;

void check_memory(uintptr_t start, uint64_t bytes)
{
    (void)start, (void)bytes;
#ifdef HAVE_VALGRIND_MEMCHECK_H
    (void)VALGRIND_CHECK_MEM_IS_ADDRESSABLE(start, bytes);
#endif
}

struct window *window_of(MPI_Win win)
{
    struct window *const *window = map_find(&windows, &(uint64_t){HANDLE_KEY(win)});

    return window ? *window : NULL;
}

void describe_setting(struct rc_traits *traits, struct setting setting)
{
    static const char *const syncs[] = {NULL, "lock", "lock_shared", "lock_all", "fence", "pscw"};
    static const char *const comms[] = {"same", "one_rank", "siblings", "spawned"};

    rc_traits_add(traits, "flavour", flavour_names[setting.flavour]);
    rc_traits_add(traits, "comm", comms[setting.comm_kind]);
    if (setting.flavour == CREATE)
        rc_traits_add(traits, "base", setting.skewed ? "skewed" : "aligned");
    if (setting.flavour == ALLOCATE && setting.skewed)
        rc_traits_add(traits, "segments", "uneven");
    if (setting.in_session)
        rc_traits_add_flag(traits, "sessions", true);
    if (setting.sync)
        rc_traits_add(traits, "sync", syncs[setting.sync]);
    if (setting.sync_before)
        rc_traits_add(traits, "after", syncs[setting.sync_before]);
    rc_describe_asserts(traits, setting.asserts);
}

static bool is_first_thread(void)
{
    static pthread_t first;
    static bool has_first;

    if (!has_first)
        first = pthread_self();
    has_first = true;
    return pthread_equal(first, pthread_self());
}

void window_mark(const struct window *window, struct rc_trace_record *record)
{
    record->flags |= window->flags;
    if (!is_first_thread() && !(window->flags >> RC_FLAG_ONE_WINDOW & 1))
        record->flags |= 1U << RC_FLAG_WINDOW_EACH;
    rc_add_measure(record, RC_MEASURE_WINDOWS, windows.count);
    if (window->setting.flavour == DYNAMIC) {
        rc_add_measure(record, RC_MEASURE_REGIONS, window->regions);
        return;
    }
    const struct extent *own = window_extent(window, window->rank);
    rc_add_measure(record, RC_MEASURE_WINDOW_BYTES, (uint64_t)own->bytes);
    rc_add_measure(record, RC_MEASURE_UNIT, (uint64_t)own->unit);
}

/* Records a call that moves no data. */
static struct rc_trace_record *record_use(const struct call_site *site, const struct window *window,
                                          struct setting setting, const char *detail)
{
    const struct key {
        const char *call;
        const void *caller;
        const char *detail;
        struct setting setting;
    } key = {site->call, site->caller, detail, setting};
    static struct map records = MAP_OF(struct key, struct rc_trace_record *);
    struct rc_trace_record **record = map_at(&records, &key);

    if (!*record) {
        static struct rc_traits traits;
        rc_traits_clear(&traits);
        describe_setting(&traits, setting);
        if (*detail)
            rc_state(&traits, "%s", detail);
        *record = trace_add(site, RC_RECORD_USE, traits.text);
    }
    window_mark(window, *record);
    (*record)->count++;
    return *record;
}

/* Processes of another job, such as spawned ones, run without the layer. */
static bool has_outsiders(MPI_Comm comm)
{
    MPI_Group members;
    MPI_Group world;
    MPI_Group outsiders;
    int count = 0;

    PMPI_Comm_group(comm, &members);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_difference(members, world, &outsiders);
    PMPI_Group_size(outsiders, &count);
    if (count > 0)
        PMPI_Group_free(&outsiders);
    PMPI_Group_free(&world);
    PMPI_Group_free(&members);
    return count > 0;
}

static bool hints_at(MPI_Info info, const char *key)
{
    char value[sizeof "false"] = "";
    int present = 0;

    if (info != MPI_INFO_NULL)
        rc_info_value(info, key, sizeof value, value, &present);
    return strcmp(value, "true") == 0;
}

static bool has_uneven_segments(const struct window *window)
{
    for (int rank = 0; rank + 1 < window->size; rank++)
        if (window->extents[rank].bytes % BASE_ALIGNMENT != 0)
            return true;
    return false;
}

/* To check its accesses, an origin has to know the size of each rank's part of the window. */
static void gather_extents(struct window *window, struct extent own, MPI_Info info, MPI_Comm comm)
{
    window->extents = allocate((size_t)window->size, sizeof own);
    if (!window->setting.in_session && has_outsiders(comm)) {
        window->setting.comm_kind = SPAWNED;
        own = (struct extent){INT64_MAX, 1};
    } else if (window->setting.flavour != DYNAMIC) {
        PMPI_Allgather(&own, sizeof own, MPI_BYTE, window->extents, sizeof own, MPI_BYTE, comm);
    }
    if (window->setting.flavour == ALLOCATE)
        window->setting.skewed =
            !hints_at(info, "alloc_shared_noncontig") && has_uneven_segments(window);
    for (int rank = 1; rank < window->size; rank++)
        if (window->extents[rank].unit != window->extents[0].unit)
            window->flags |= 1U << RC_FLAG_UNEQUAL_UNITS;
    window->uniform =
        memcmp(window->extents, window->extents + 1, (size_t)(window->size - 1) * sizeof own) == 0;
    if (window->uniform) {
        free(window->extents);
        window->extents = memcpy(allocate(1, sizeof own), &own, sizeof own);
    }
}

static void record_making(const struct call_site *site, struct window *window, MPI_Info info)
{
    /* Ranks make different windows on parts of the job, so those of each size are counted apart. */
    static struct map made = MAP_OF(uint64_t, uint64_t);
    const uint64_t size = (uint64_t)window->size;

    window->number = size << 32 | ++*(uint64_t *)map_at(&made, &size);
    struct rc_trace_record *record = record_use(site, window, window->setting, "");
    if (record->count >= REPEATED)
        window->flags |= 1U << RC_FLAG_REPEATS_WINDOW;
    record->flags |= window->flags;
    recording_window(site, window, info);
}

void window_prepare(struct call_site *site, enum flavour flavour, const void *base,
                    struct extent extent, MPI_Info info, MPI_Comm comm)
{
    int between_groups = 0;
    int world_has_ended = 0;

    if (comm == MPI_COMM_NULL || PMPI_Comm_test_inter(comm, &between_groups) != MPI_SUCCESS ||
        between_groups)
        return;
    struct window *window = allocate(1, sizeof *window);
    PMPI_Comm_rank(comm, &window->rank);
    PMPI_Comm_size(comm, &window->size);
    PMPI_Finalized(&world_has_ended);
    window->setting = (struct setting){
        .flavour = (uint8_t)flavour,
        .comm_kind = window->size == 1                   ? ONE_RANK
                     : window->size < trace_header->size ? SIBLINGS
                                                         : SAME,
        .skewed = extent.bytes > 0 && (uintptr_t)base % BASE_ALIGNMENT != 0,
        .in_session = !(trace_header->events & RC_EVENT_STARTED) || world_has_ended};
    if (thread_multiple)
        window->flags |= 1U << RC_FLAG_THREAD_MULTIPLE;
    if (hints_at(info, "no_locks"))
        window->flags |= 1U << RC_FLAG_NO_LOCKS;
    if (base && extent.bytes > 0)
        check_memory((uintptr_t)base, (uint64_t)extent.bytes);
    gather_extents(window, extent, info, comm);
    LOCKED(record_making(site, window, info));
    site->kept = window;
}

void window_made(const struct call_site *site, MPI_Win win)
{
    struct window *window = site->kept;

    if (!window)
        return;
    access_forget();
    if (RUNNING_ON_VALGRIND)
        window->buffers = allocate(MAX_OPEN_BUFFERS, sizeof *window->buffers);
    *(struct window **)map_at(&windows, &(uint64_t){HANDLE_KEY(win)}) = window;
    const bool has_memory =
        window->setting.flavour == ALLOCATE || window->setting.flavour == SHARED;
    object_made(site, OBJECT_WINDOW, HANDLE_KEY(win),
                has_memory ? (uint64_t)window_extent(window, window->rank)->bytes : 0);
}

/* A lock can lie inside an exposure epoch, so whichever of the two ends last says that none is
 * held. */
static void forget_locks_if_closed(struct window *window)
{
    if (window->first_lock && window->recording.depth == 0) {
        window->first_lock->held--;
        window->first_lock = NULL;
    }
}

void window_freed(const MPI_Win *win)
{
    struct window *window = win ? window_of(*win) : NULL;

    if (!window)
        return;
    access_forget();
    if (last_opened == window)
        last_opened = NULL;
    recording_end(window, 0);
    forget_locks_if_closed(window);
    object_freed(OBJECT_WINDOW, HANDLE_KEY(*win));
    map_remove(&windows, &(uint64_t){HANDLE_KEY(*win)});
    free(window->buffers);
    free(window->extents);
    free(window);
}

void window_attach(const struct call_site *site, MPI_Win win, const void *base, MPI_Aint size)
{
    struct window *window = window_of(win);

    if (!window)
        return;
    access_forget();
    window->regions++;
    if (window->in_epoch || window->has_user)
        window->flags |= 1U << RC_FLAG_ATTACHES_MEANWHILE;
    if (size > 0 && (uintptr_t)base == ~window->last_region_end)
        window->flags |= 1U << RC_FLAG_ATTACHES_ADJACENT;
    window->last_region_end = ~((uintptr_t)base + (uintptr_t)size);
    if (++window->attachments - window->regions >= REPEATED)
        window->flags |= 1U << RC_FLAG_REPEATS_ATTACHMENT;
    record_use(site, window, window->setting, "");
    recording_attach(site, window, base);
}

void window_detach(MPI_Win win)
{
    struct window *window = window_of(win);

    if (!window || window->regions == 0)
        return;
    window->regions--;
    window->flags |= 1U << RC_FLAG_DETACHES;
}

static struct setting in_epoch(struct setting setting, enum sync sync, int asserts)
{
    setting.sync_before = setting.sync;
    setting.sync = (uint8_t)sync;
    setting.asserts = (uint16_t)asserts;
    return setting;
}

static struct rc_trace_epoch_head head_of(const struct rc_trace_record *opener, enum sync sync,
                                          int asserts)
{
    return (struct rc_trace_epoch_head){.opener = opener->id,
                                        .asserts = (uint32_t)asserts,
                                        .mode = (uint8_t)sync,
                                        .has_other_windows = windows.count > 1};
}

/* `detail` is more traits, in a string that lasts. */
static struct rc_trace_record *open_epoch(const struct call_site *site, struct window *window,
                                          enum sync sync, int asserts, const char *detail)
{
    window->setting = in_epoch(window->setting, sync, asserts);
    window->in_epoch = sync != FENCE;
    last_opened = window;
    struct rc_trace_record *record = record_use(site, window, window->setting, detail);
    if (pending_traffic)
        window_record_traffic(site, pending_traffic);
    pending_traffic = NULL;
    return record;
}

static void take_lock(const struct call_site *site, struct window *window, enum sync sync,
                      int asserts, const char *detail, int rank)
{
    struct rc_trace_record *record = open_epoch(site, window, sync, asserts, detail);
    const struct rc_trace_epoch_head head = head_of(record, sync, asserts);

    if (rank == MPI_PROC_NULL && sync != LOCK_ALL)
        return;
    recording_open(window, &head, rank < window->size ? rank : EVERY_RANK);
    if (!window->first_lock) {
        window->first_lock = record;
        record->held++;
    }
}

void window_lock(const struct call_site *site, MPI_Win win, enum sync sync, int asserts, int rank)
{
    static const char *const details[2][2] = {{"target=peer", "target=peer earlier=nocheck"},
                                              {"target=self", "target=self earlier=nocheck"}};
    const uint64_t bit = UINT64_C(1) << (unsigned)rank % 64;
    struct window *window = window_of(win);

    if (!window)
        return;
    take_lock(site, window, sync, asserts,
              details[rank == window->rank][(window->unchecked_targets & bit) != 0], rank);
    if (asserts & MPI_MODE_NOCHECK)
        window->unchecked_targets |= bit;
}

void window_lock_all(const struct call_site *site, MPI_Win win, int asserts)
{
    struct window *window = window_of(win);

    if (window)
        take_lock(site, window, LOCK_ALL, asserts, "", EVERY_RANK);
}

void window_fence(const struct call_site *site, MPI_Win win, int asserts)
{
    struct window *window = window_of(win);

    if (!window)
        return;
    window_complete(win, EVERY_RANK, RC_FLAG_AT_END);
    recording_end(window, asserts);
    const struct rc_trace_epoch_head head =
        head_of(open_epoch(site, window, FENCE, asserts, ""), FENCE, asserts);
    if (!(asserts & MPI_MODE_NOSUCCEED))
        recording_open(window, &head, EVERY_RANK);
}

static void record_group(struct window *window, struct rc_trace_epoch_head head, MPI_Group group)
{
    const int size = group_size(group);

    head.group = size == window->size ? RC_GROUP_OF_ALL
                 : size               ? RC_GROUP_OF_SOME
                                      : RC_GROUP_OF_NONE;
    recording_open(window, &head, EVERY_RANK);
}

void window_start(const struct call_site *site, MPI_Win win, int asserts, MPI_Group group)
{
    struct window *window = window_of(win);

    if (!window)
        return;
    const struct rc_trace_record *record =
        open_epoch(site, window, PSCW, asserts, start_traits(win, group));
    record_group(window, head_of(record, PSCW, asserts), group);
}

void window_post(const struct call_site *site, MPI_Win win, int asserts, MPI_Group group)
{
    struct window *window = window_of(win);

    if (!window)
        return;
    const struct rc_trace_record *record =
        record_use(site, window, in_epoch(window->setting, PSCW, asserts), post_traits(group));
    record_group(window, head_of(record, PSCW, asserts), group);
}

void window_end_exposure(MPI_Win win, bool polled)
{
    struct window *window = window_of(win);

    if (!window || !window->recording.epoch)
        return;
    window->recording.epoch->head.polls |= polled;
    recording_close(window);
    forget_locks_if_closed(window);
}

void window_end_access(MPI_Win win, int rank)
{
    struct window *window = window_of(win);

    window_complete(win, rank, RC_FLAG_AT_END);
    if (!window)
        return;
    recording_close(window);
    forget_locks_if_closed(window);
}

void window_record(const struct call_site *site, MPI_Win win, const char *traits)
{
    const struct window *window = window_of(win);

    if (window)
        record_use(site, window, window->setting, traits);
}

void window_record_hints(const struct call_site *site, MPI_Win win, MPI_Info info)
{
    if (hints_at(info, "no_locks"))
        LOCKED(window_record(site, win, "hint=no_locks hinted=later"));
}

void window_record_query(const struct call_site *site, MPI_Win win, int rank)
{
    if (rank == MPI_PROC_NULL)
        window_record(site, win, "query=proc_null");
}

void window_record_traffic(const struct call_site *site, const char *traits)
{
    if (last_opened)
        record_use(site, last_opened, last_opened->setting, traits);
}

void window_record_pending_traffic(const struct call_site *site, const char *traits)
{
    window_record_traffic(site, traits);
    if (!last_opened)
        pending_traffic = traits;
}

/* Valgrind alone would miss a buffer that was freed too early, if the library happened to be done
 * with it by then. This finds it on every library. */
static void check_buffers(struct window *window, int rank)
{
    size_t kept = 0;

    for (size_t i = 0; i < window->buffer_count; i++) {
        const struct open_buffer buffer = window->buffers[i];
        if (rank == EVERY_RANK || rank == buffer.rank)
            check_memory(~buffer.inverted, 1);
        else
            window->buffers[kept++] = buffer;
    }
    window->buffer_count = kept;
}

static void count_completion(struct window *window, bool ends_epoch)
{
    if (ends_epoch)
        window->in_epoch = false;
    if (++*(ends_epoch ? &window->epochs : &window->flushes) >= REPEATED)
        window->flags |= 1U << (ends_epoch ? RC_FLAG_REPEATS_EPOCH : RC_FLAG_REPEATS_FLUSH);
}

void window_complete(MPI_Win win, int rank, enum rc_flag finish)
{
    struct window *window = window_of(win);
    size_t kept = 0;

    if (!window)
        return;
    for (size_t i = 0; i < window->open_count; i++) {
        const struct open_call call = window->open_calls[i];
        if (finish == RC_FLAG_FLUSH_LOCAL && rank != call.rank)
            call.record->flags |= 1U << RC_FLAG_SKIPPED_BY_FLUSH_LOCAL;
        if (i + 1 < window->open_count)
            call.record->flags |= 1U << RC_FLAG_FINISHED_LATER;
        if (rank == EVERY_RANK || call.rank == EVERY_RANK || rank == call.rank)
            call.record->flags |= 1U << finish;
        else
            window->open_calls[kept++] = call;
    }
    window->open_count = kept;
    if (finish != RC_FLAG_AT_END)
        recording_flush(window, rank, finish);
    check_buffers(window, rank);
    count_completion(window, finish == RC_FLAG_AT_END);
    if (kept == 0)
        window->outstanding = window->messages = 0;
    /* After a local flush, earlier calls may still be on their way, so their order still matters.
     */
    if (finish != RC_FLAG_FLUSH_LOCAL && finish != RC_FLAG_FLUSH_LOCAL_ALL)
        window->last_atomic.record = NULL;
}
