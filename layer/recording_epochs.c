#include "layer/recording.h"

#include "layer/access.h"
#include "layer/map.h"
#include "layer/window.h"

#include <string.h>

/* Beyond these, an epoch is kept only for the sake of a call that no other has. */
enum { MOST_EPOCHS = 128 };

/* An open epoch is written straight into the trace file, so that it survives a crash. Most turn out
 * to repeat an earlier one, and their pages are used again. A spare page has the address of the
 * next in place of its steps. */
static struct rc_trace_epoch *spare_pages;

/* The layer does not know which request a wait is for. It takes it for those of the window that
 * last made one. */
static struct window *last_with_request;

static void begin_epoch(struct window *window, const struct rc_trace_epoch_head *like)
{
    struct rc_trace_epoch *epoch = spare_pages ? spare_pages : trace_add_epoch();

    if (spare_pages)
        memcpy(&spare_pages, epoch->steps, sizeof(struct rc_trace_epoch *));
    epoch->head = *like;
    epoch->head.kind = RC_RECORD_EPOCH;
    epoch->head.step_count = 0;
    epoch->head.window = window->recording.kind->id;
    epoch->head.window_number = window->number;
    epoch->head.order = window->recording.order;
    epoch->head.rank = window->rank;
    window->recording.epoch = epoch;
}

/* Displacements do not count, and nor do the exact number of calls and, in a large job, their
 * targets. Those tend to change from one round of a loop to the next. */
static uint64_t fingerprint(const struct window *window, const struct rc_trace_epoch *epoch)
{
    const struct rc_trace_epoch_head *head = &epoch->head;
    uint64_t words[] = {head->window, head->opener, window->recording.before,
                        (uint64_t)head->asserts << 32 | (uint64_t)head->mode << 16 |
                            (uint64_t)head->group << 8 | (uint64_t)head->polls << 2 |
                            (uint64_t)head->locks_all << 1 | head->has_other_windows};

    for (const struct rc_trace_step *s = epoch->steps; s < epoch->steps + head->step_count; s++) {
        const uint64_t step[] = {words[0], s->call, (uint64_t)s->target % RC_REPLAY_RANKS,
                                 (uint64_t)s->finishes << 8 |
                                     (uint64_t)__builtin_clz(s->repeats | 1)};
        words[0] = hash_words(step, sizeof step);
    }
    return hash_words(words, sizeof words);
}

static void keep_or_drop_epoch(struct window *window)
{
    static struct map kept = MAP_OF(uint64_t, bool);
    struct recording *recording = &window->recording;
    struct rc_trace_epoch *epoch = recording->epoch;

    if (!epoch)
        return;
    const uint64_t key = fingerprint(window, epoch);
    const bool is_new = !map_find(&kept, &key);

    recording->before = (uint64_t)epoch->head.asserts << 8 | epoch->head.mode;
    if (is_new && (kept.count < MOST_EPOCHS || recording->has_new_call)) {
        map_at(&kept, &key);
    } else {
        recording->kind->flags |= is_new;
        epoch->head.kind = RC_RECORD_UNUSED;
        memcpy(epoch->steps, &spare_pages, sizeof(struct rc_trace_epoch *));
        spare_pages = epoch;
    }
    recording->epoch = NULL;
    recording->has_new_call = false;
}

/* A full epoch goes on in another page. */
static struct rc_trace_step *new_step(struct window *window, int target)
{
    if (window->recording.epoch->head.step_count == RC_EPOCH_STEPS) {
        const struct rc_trace_epoch_head head = window->recording.epoch->head;
        const bool has_new_call = window->recording.has_new_call;
        keep_or_drop_epoch(window);
        window->recording.has_new_call = has_new_call;
        window->recording.order++;
        begin_epoch(window, &head);
    }
    struct rc_trace_epoch *epoch = window->recording.epoch;
    epoch->steps[epoch->head.step_count] = (struct rc_trace_step){.target = target};
    return &epoch->steps[epoch->head.step_count++];
}

/* All ranks count the same fences, and mostly the same posts and starts, but each has its own
 * locks. So the order has the first count in its upper half, and the locks since in its lower. */
void recording_open(struct window *window, const struct rc_trace_epoch_head *like, int target)
{
    struct recording *recording = &window->recording;
    const struct rc_trace_epoch *open = recording->depth > 0 ? recording->epoch : NULL;
    const bool is_active = like->mode == FENCE || like->mode == PSCW;

    if (!open || open->head.mode != like->mode ||
        (!is_active && open->head.asserts != like->asserts)) {
        keep_or_drop_epoch(window);
        recording->order = (is_active ? recording->order | UINT32_MAX : recording->order) + 1;
        begin_epoch(window, like);
    }
    struct rc_trace_epoch_head *head = &recording->epoch->head;
    head->asserts |= like->asserts;
    if (like->group > head->group)
        head->group = like->group;
    recording->depth += like->mode != FENCE;
    head->locks_all |= target >= 0 && recording->depth > 1;
    if (target >= 0)
        new_step(window, target);
}

void recording_close(struct window *window)
{
    if (window->recording.depth > 0 && --window->recording.depth == 0)
        keep_or_drop_epoch(window);
}

void recording_end(struct window *window, int asserts)
{
    if (window->recording.epoch)
        window->recording.epoch->head.asserts |= (uint32_t)asserts & MPI_MODE_NOSUCCEED;
    keep_or_drop_epoch(window);
    window->recording.depth = 0;
    if (last_with_request == window)
        last_with_request = NULL;
}

/* A lock has left a step without a call, which the first call to that rank takes over. */
static struct rc_trace_step *step_for(struct window *window, uint64_t call, int target)
{
    struct rc_trace_epoch *epoch = window->recording.epoch;

    for (struct rc_trace_step *s = epoch->steps + epoch->head.step_count; s-- > epoch->steps;) {
        if (s->target == target && s->call == call)
            return s;
        if (s->target == target && !s->call) {
            const size_t later = (size_t)(epoch->steps + --epoch->head.step_count - s);
            memmove(s, s + 1, later * sizeof *s);
            break;
        }
    }
    return new_step(window, target);
}

void recording_step(struct window *window, uint64_t call, const struct access *access)
{
    if (!window->recording.epoch || access->rank < 0 || access->rank >= window->size)
        return;
    struct rc_trace_step *step = step_for(window, call, access->rank);

    if (!step->call)
        *step = (struct rc_trace_step){call, access->displacement, access->rank,
                                       .has_request = access->has_request};
    if (step->under_way < UINT16_MAX && ++step->under_way > step->repeats)
        step->repeats = step->under_way;
    if (access->has_request)
        last_with_request = window;
}

void recording_flush(struct window *window, int rank, enum rc_flag finish)
{
    struct rc_trace_epoch *epoch = window->recording.epoch;
    bool is_last = true;

    for (size_t i = epoch ? epoch->head.step_count : 0; i-- > 0;) {
        struct rc_trace_step *step = &epoch->steps[i];
        if (!step->under_way || (rank >= 0 && step->target != rank) ||
            (finish == RC_FLAG_WAIT && !step->has_request))
            continue;
        if (!step->finishes)
            step->first_finish =
                (uint8_t)(is_last || finish == RC_FLAG_WAIT ? finish : RC_FLAG_FINISHED_LATER);
        step->finishes |= (uint8_t)(1U << finish);
        step->under_way = 0;
        is_last = false;
    }
}

void recording_requests_done(void)
{
    if (last_with_request)
        recording_flush(last_with_request, EVERY_RANK, RC_FLAG_WAIT);
}
