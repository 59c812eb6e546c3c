#include "layer/window.h"

#include "layer/access.h"
#include "layer/objects.h"
#include "layer/streak.h"
#include "layer/wrap.h"
#include "support/runtime/case.h"
#include "support/runtime/valgrind.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What is done this often is done in a loop, where a leak adds up. */
enum { REPEATED = 50 };
enum { BASE_ALIGNMENT = 16 };

static const struct {
    int bit;
    const char *name;
} assert_names[] = {{MPI_MODE_NOCHECK, "nocheck"},
                    {MPI_MODE_NOSTORE, "nostore"},
                    {MPI_MODE_NOPUT, "noput"},
                    {MPI_MODE_NOPRECEDE, "noprecede"},
                    {MPI_MODE_NOSUCCEED, "nosucceed"}};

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

static char *add_word(char *end, const char *key, const char *value)
{
    return stpcpy(stpcpy(end, key), value);
}

const char *setting_traits(struct setting setting)
{
    static const char *const flavours[] = {"create", "allocate", "dynamic", "shared"};
    static const char *const syncs[] = {NULL, "lock", "lock_shared", "lock_all", "fence", "pscw"};
    static const char *const companies[] = {"same", "one_rank", "siblings", "spawned"};
    static char text[RC_NOTE_TEXT / 2];
    char *end = add_word(text, "flavour=", flavours[setting.flavour]);

    end = add_word(end, " comm=", companies[setting.company]);
    if (setting.flavour == CREATE)
        end = add_word(end, " base=", setting.skewed ? "skewed" : "aligned");
    if (setting.flavour == ALLOCATE && setting.skewed)
        end = add_word(end, " segments=", "uneven");
    if (setting.in_session)
        end = add_word(end, " sessions=", "yes");
    if (setting.sync)
        end = add_word(end, " sync=", syncs[setting.sync]);
    if (setting.sync_before)
        end = add_word(end, " after=", syncs[setting.sync_before]);
    for (size_t i = 0; i < RC_COUNT(assert_names); i++)
        if (setting.asserts >> i & 1)
            end = add_word(end, " assert=", assert_names[i].name);
    return text;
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

void window_mark(const struct window *window, struct rc_note *note)
{
    note->signs |= window->signs;
    if (!is_first_thread() && !(window->signs >> RC_SIGN_ONE_WINDOW & 1))
        note->signs |= 1U << RC_SIGN_WINDOW_EACH;
    rc_note_measure(note, RC_MEASURE_WINDOWS, windows.count);
    if (window->setting.flavour == DYNAMIC) {
        rc_note_measure(note, RC_MEASURE_REGIONS, window->regions);
        return;
    }
    const struct extent *own = window_extent(window, window->rank);
    rc_note_measure(note, RC_MEASURE_WINDOW_BYTES, (uint64_t)own->bytes);
    rc_note_measure(note, RC_MEASURE_UNIT, (uint64_t)own->unit);
}

/* For the calls that move no data. */
static struct rc_note *note_use(const struct visit *visit, const struct window *window,
                                struct setting setting, const char *detail)
{
    const struct key {
        const char *call;
        const void *caller;
        const char *detail;
        struct setting setting;
    } key = {visit->call, visit->caller, detail, setting};
    static struct map notes = MAP_OF(struct key, struct rc_note *);
    struct rc_note **note = map_at(&notes, &key);

    if (!*note) {
        char text[RC_NOTE_TEXT];
        snprintf(text, sizeof text, "%s%s%s", setting_traits(setting), *detail ? " " : "", detail);
        *note = notebook_add(visit, RC_NOTE_USE, text);
    }
    window_mark(window, *note);
    (*note)->count++;
    return *note;
}

/* Processes of another job, such as spawned ones, run without the layer. */
static bool has_strangers(MPI_Comm comm)
{
    MPI_Group members;
    MPI_Group world;
    MPI_Group strangers;
    int count = 0;

    PMPI_Comm_group(comm, &members);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_difference(members, world, &strangers);
    PMPI_Group_size(strangers, &count);
    if (count > 0)
        PMPI_Group_free(&strangers);
    PMPI_Group_free(&world);
    PMPI_Group_free(&members);
    return count > 0;
}

static bool hints_at(MPI_Info info, const char *key)
{
    char value[sizeof "false"] = "";
    int present = 0;

    if (info != MPI_INFO_NULL)
        PMPI_Info_get(info, key, sizeof value - 1, value, &present);
    return strcmp(value, "true") == 0;
}

static bool has_uneven_segments(const struct window *window)
{
    for (int rank = 0; rank + 1 < window->size; rank++)
        if (window->extents[rank].bytes % BASE_ALIGNMENT != 0)
            return true;
    return false;
}

/* Only the target knows how large its part is, and an origin must, to check its accesses. */
static void gather_extents(struct window *window, struct extent own, MPI_Info info, MPI_Comm comm)
{
    window->extents = allocate((size_t)window->size, sizeof own);
    if (!window->setting.in_session && has_strangers(comm)) {
        window->setting.company = SPAWNED;
        own = (struct extent){INT64_MAX, 1};
    } else if (window->setting.flavour != DYNAMIC) {
        PMPI_Allgather(&own, sizeof own, MPI_BYTE, window->extents, sizeof own, MPI_BYTE, comm);
    }
    if (window->setting.flavour == ALLOCATE)
        window->setting.skewed =
            !hints_at(info, "alloc_shared_noncontig") && has_uneven_segments(window);
    window->uniform =
        memcmp(window->extents, window->extents + 1, (size_t)(window->size - 1) * sizeof own) == 0;
    if (window->uniform) {
        free(window->extents);
        window->extents = memcpy(allocate(1, sizeof own), &own, sizeof own);
    }
}

static void note_making(const struct visit *visit, struct window *window)
{
    static uint64_t made;

    window->number = ++made;
    struct rc_note *note = note_use(visit, window, window->setting, "");
    if (note->count >= REPEATED)
        window->signs |= 1U << RC_SIGN_REPEATS_WINDOW;
    note->signs |= window->signs;
}

void window_prepare(struct visit *visit, enum flavour flavour, const void *base,
                    struct extent extent, MPI_Info info, MPI_Comm comm)
{
    int between_groups = 0;

    if (comm == MPI_COMM_NULL || PMPI_Comm_test_inter(comm, &between_groups) != MPI_SUCCESS ||
        between_groups)
        return;
    struct window *window = allocate(1, sizeof *window);
    PMPI_Comm_rank(comm, &window->rank);
    PMPI_Comm_size(comm, &window->size);
    window->setting =
        (struct setting){.flavour = (uint8_t)flavour,
                         .company = window->size == 1               ? ONE_RANK
                                    : window->size < notebook->size ? SIBLINGS
                                                                    : SAME,
                         .skewed = extent.bytes > 0 && (uintptr_t)base % BASE_ALIGNMENT != 0,
                         .in_session = !(notebook->events & RC_EVENT_STARTED)};
    if (thread_multiple)
        window->signs |= 1U << RC_SIGN_THREAD_MULTIPLE;
    if (hints_at(info, "no_locks"))
        window->signs |= 1U << RC_SIGN_NO_LOCKS;
    if (base && extent.bytes > 0)
        check_memory((uintptr_t)base, (uint64_t)extent.bytes);
    gather_extents(window, extent, info, comm);
    LOCKED(note_making(visit, window));
    visit->kept = window;
}

void window_made(const struct visit *visit, MPI_Win win)
{
    struct window *window = visit->kept;

    if (!window)
        return;
    access_forget();
    if (RUNNING_ON_VALGRIND)
        window->buffers = allocate(MAX_OPEN_BUFFERS, sizeof *window->buffers);
    *(struct window **)map_at(&windows, &(uint64_t){HANDLE_KEY(win)}) = window;
    const bool has_memory =
        window->setting.flavour == ALLOCATE || window->setting.flavour == SHARED;
    object_made(visit, OBJECT_WINDOW, HANDLE_KEY(win),
                has_memory ? (uint64_t)window_extent(window, window->rank)->bytes : 0);
}

void window_freed(const MPI_Win *win)
{
    struct window *window = win ? window_of(*win) : NULL;

    if (!window)
        return;
    access_forget();
    if (last_opened == window)
        last_opened = NULL;
    object_freed(OBJECT_WINDOW, HANDLE_KEY(*win));
    map_remove(&windows, &(uint64_t){HANDLE_KEY(*win)});
    free(window->buffers);
    free(window->extents);
    free(window);
}

void window_attach(const struct visit *visit, MPI_Win win)
{
    struct window *window = window_of(win);

    if (!window)
        return;
    access_forget();
    window->regions++;
    if (window->in_epoch || window->has_user)
        window->signs |= 1U << RC_SIGN_ATTACHES_MEANWHILE;
    if (++window->attachments - window->regions >= REPEATED)
        window->signs |= 1U << RC_SIGN_REPEATS_ATTACHMENT;
    note_use(visit, window, window->setting, "");
}

void window_detach(MPI_Win win)
{
    struct window *window = window_of(win);

    if (!window || window->regions == 0)
        return;
    streak_turn++;
    window->regions--;
    window->signs |= 1U << RC_SIGN_DETACHES;
}

static struct setting in_epoch(struct setting setting, enum sync sync, int asserts)
{
    setting.sync_before = setting.sync;
    setting.sync = (uint8_t)sync;
    setting.asserts = 0;
    for (size_t i = 0; i < RC_COUNT(assert_names); i++)
        if (asserts & assert_names[i].bit)
            setting.asserts |= (uint16_t)(1U << i);
    return setting;
}

void window_open_epoch(const struct visit *visit, MPI_Win win, enum sync sync, int asserts,
                       const char *detail)
{
    struct window *window = window_of(win);

    if (!window)
        return;
    window->setting = in_epoch(window->setting, sync, asserts);
    window->in_epoch = sync != FENCE;
    last_opened = window;
    streak_turn++;
    note_use(visit, window, window->setting, detail);
    if (pending_traffic)
        window_note_traffic(visit, pending_traffic);
    pending_traffic = NULL;
}

void window_lock(const struct visit *visit, MPI_Win win, enum sync sync, int asserts, int rank)
{
    static const char *const details[2][2] = {{"target=peer", "target=peer earlier=nocheck"},
                                              {"target=self", "target=self earlier=nocheck"}};
    const uint64_t bit = UINT64_C(1) << (unsigned)rank % 64;
    struct window *window = window_of(win);

    if (!window)
        return;
    window_open_epoch(visit, win, sync, asserts,
                      details[rank == window->rank][(window->unchecked_targets & bit) != 0]);
    if (asserts & MPI_MODE_NOCHECK)
        window->unchecked_targets |= bit;
}

void window_note(const struct visit *visit, MPI_Win win, const char *traits)
{
    const struct window *window = window_of(win);

    if (window)
        note_use(visit, window, window->setting, traits);
}

void window_note_hints(const struct visit *visit, MPI_Win win, MPI_Info info)
{
    if (hints_at(info, "no_locks"))
        LOCKED(window_note(visit, win, "hint=no_locks hinted=later"));
}

void window_note_query(const struct visit *visit, MPI_Win win, int rank)
{
    const struct window *window = rank == MPI_PROC_NULL ? window_of(win) : NULL;

    for (int other = 1; window && other < window->size; other++)
        if (window_extent(window, other)->unit != window_extent(window, 0)->unit) {
            note_use(visit, window, window->setting, "query=proc_null units=unequal");
            return;
        }
}

void window_note_traffic(const struct visit *visit, const char *traits)
{
    if (last_opened)
        note_use(visit, last_opened, last_opened->setting, traits);
}

void window_note_pending_traffic(const struct visit *visit, const char *traits)
{
    window_note_traffic(visit, traits);
    if (!last_opened)
        pending_traffic = traits;
}

void window_expose(const struct visit *visit, MPI_Win win, int asserts, const char *detail)
{
    const struct window *window = window_of(win);

    if (window)
        note_use(visit, window, in_epoch(window->setting, PSCW, asserts), detail);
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
        window->signs |= 1U << (ends_epoch ? RC_SIGN_REPEATS_EPOCH : RC_SIGN_REPEATS_FLUSH);
}

void window_complete(MPI_Win win, int rank, enum rc_sign finish)
{
    struct window *window = window_of(win);
    size_t kept = 0;

    if (!window)
        return;
    for (size_t i = 0; i < window->open_count; i++) {
        const struct open_call call = window->open_calls[i];
        if (finish == RC_SIGN_FLUSH_LOCAL && rank != call.rank)
            call.note->signs |= 1U << RC_SIGN_SKIPPED_BY_FLUSH_LOCAL;
        if (i + 1 < window->open_count)
            call.note->signs |= 1U << RC_SIGN_FINISHED_LATER;
        if (rank == EVERY_RANK || call.rank == EVERY_RANK || rank == call.rank)
            call.note->signs |= 1U << finish;
        else
            window->open_calls[kept++] = call;
    }
    window->open_count = kept;
    streak_turn++;
    check_buffers(window, rank);
    count_completion(window, finish == RC_SIGN_AT_END);
    if (kept == 0)
        window->outstanding = window->outstanding_bytes = 0;
    /* Only these leave the calls before them on their way to the target. */
    if (finish != RC_SIGN_FLUSH_LOCAL && finish != RC_SIGN_FLUSH_LOCAL_ALL)
        window->last_atomic.note = NULL;
}
