#include "window.h"

#include <pthread.h>

/* Static, because a heap block or an attribute for each window would show in the leak checks. */
enum { MAX_WINDOWS = 4096 };

struct slot {
    MPI_Win win; /* zero when the slot is free */
    struct window_state state;
};

static struct slot slots[MAX_WINDOWS];
static size_t slots_used;
static pthread_mutex_t slots_mutex = PTHREAD_MUTEX_INITIALIZER;

static struct slot *find_slot(MPI_Win win)
{
    static struct slot *last = slots;

    if (win && last->win == win)
        return last;
    for (size_t i = 0; i < slots_used; i++)
        if (slots[i].win == win)
            return last = &slots[i];
    return NULL;
}

static struct slot *claim_slot(MPI_Win win)
{
    struct slot *slot = find_slot((MPI_Win)0);

    /* When the table is full the last slot is recycled, which at worst makes a fault miss. */
    if (!slot)
        slot = &slots[slots_used < MAX_WINDOWS ? slots_used++ : MAX_WINDOWS - 1];
    *slot = (struct slot){.win = win};
    return slot;
}

struct window_state *window_state(MPI_Win win)
{
    pthread_mutex_lock(&slots_mutex);
    struct slot *slot = find_slot(win);
    if (!slot)
        slot = claim_slot(win);
    pthread_mutex_unlock(&slots_mutex);
    return &slot->state;
}

const struct creation_info *creation_of(const struct call *call)
{
    return &window_state(call->win)->creation;
}

const struct history *history_of(const struct call *call)
{
    return &window_state(call->win)->history;
}

MPI_Win window_find(bool (*visit)(struct window_state *state, const void *context),
                    const void *context)
{
    MPI_Win found = MPI_WIN_NULL;

    pthread_mutex_lock(&slots_mutex);
    for (size_t i = 0; i < slots_used && found == MPI_WIN_NULL; i++)
        if (slots[i].win && visit(&slots[i].state, context))
            found = slots[i].win;
    pthread_mutex_unlock(&slots_mutex);
    return found;
}

static bool mark_if_overlapping(struct window_state *state, const void *freed)
{
    if (windows_overlap(&state->creation, freed))
        state->overlap_was_freed = true;
    return false;
}

static void forget_window(MPI_Win win)
{
    const struct creation_info creation = window_state(win)->creation;

    creation_info_forget(&creation);
    window_find(mark_if_overlapping, &creation);
    pthread_mutex_lock(&slots_mutex);
    struct slot *const slot = find_slot(win);
    if (slot)
        slot->win = (MPI_Win)0;
    pthread_mutex_unlock(&slots_mutex);
}

static void record_epoch(const struct call *call, enum epoch epoch)
{
    window_state(call->win)->epoch = epoch;
}

static void record_region(MPI_Win win, const void *base, MPI_Aint size)
{
    struct window_state *const state = window_state(win);

    state->newest_base = base;
    state->newest_size = size;
}

static void record_attachment(const struct call *call)
{
    struct window_state *const state = window_state(call->win);

    state->attached_below_others +=
        state->history.regions > 1 && (uintptr_t)call->attach.base < state->last_base;
    state->last_base = (uintptr_t)call->attach.base;
    record_region(call->win, call->attach.base, call->attach.size);
}

void window_record(const struct call *call)
{
    if (call->win != MPI_WIN_NULL)
        history_record(&window_state(call->win)->history, call);
    if (call_makes_window(call))
        *window_state(*call->create.win) =
            (struct window_state){.creation = creation_info_record(call)};
    else if (call->id == CALL_FENCE)
        record_epoch(call, EPOCH_FENCE);
    else if (call->id == CALL_START)
        record_epoch(call, EPOCH_START);
    else if (call->id == CALL_LOCK || call->id == CALL_LOCK_ALL)
        record_epoch(call, EPOCH_PASSIVE);
    else if (call->id == CALL_ATTACH)
        record_attachment(call);
    else if (call->id == CALL_DETACH)
        record_region(call->win, NULL, 0);
    else if (call->id == CALL_FREE)
        forget_window(call->win);
}

bool epoch_has_nocheck(const struct call *call)
{
    return (history_of(call)->epoch.asserts & MPI_MODE_NOCHECK) != 0;
}

static const void *predefined_attribute(MPI_Win win, int key)
{
    void *value = NULL;
    int found;

    PMPI_Win_get_attr(win, key, &value, &found);
    return value;
}

int window_flavor(MPI_Win win)
{
    return *(const int *)predefined_attribute(win, MPI_WIN_CREATE_FLAVOR);
}

MPI_Aint window_size(MPI_Win win)
{
    return *(const MPI_Aint *)predefined_attribute(win, MPI_WIN_SIZE);
}

int window_disp_unit(MPI_Win win)
{
    return *(const int *)predefined_attribute(win, MPI_WIN_DISP_UNIT);
}

int window_rank(MPI_Win win)
{
    MPI_Group group;
    int rank;

    PMPI_Win_get_group(win, &group);
    PMPI_Group_rank(group, &rank);
    PMPI_Group_free(&group);
    return rank;
}

MPI_Aint window_offset(const struct call *call)
{
    return call->displacement * window_disp_unit(call->win);
}
