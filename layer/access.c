#include "layer/access.h"

#include "layer/key.h"
#include "layer/map.h"
#include "layer/shape.h"
#include "layer/window.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* What the buffers of a call come to. */
struct data {
    struct rc_action action;
    uint64_t width;                /* of an element */
    uint64_t bytes[RC_SIDE_COUNT]; /* 0 for a side that the call does not have */
    struct runs target;
};

struct use {
    struct rc_trace_record *record;
    struct variants variants;
    int first_rank;
};

/* Analysing a call takes as long as a small put that the library only queues. Loops repeat their
 * calls, so the analysis of recent ones is cached. */
struct recent {
    uint64_t generation;
    struct call_site site;
    struct access access;
    struct setting setting;
    struct window *window;
    struct use *use;
    struct runs target;
    uint64_t messages;
    uint64_t call; /* its id in the recording */
};

enum { RECENT_CALLS = 256 };

/* Raising this empties the cache. */
static uint64_t generation = 1;

static struct {
    uint64_t outstanding;
    size_t count;
    struct rc_trace_record *records[MAX_OPEN_CALLS];
} requests;

/* A request may be waited for at any time, so its buffer is not followed. */
static void watch_buffer(struct window *window, const struct access *access, const char *address,
                         const struct runs *runs)
{
    const uintptr_t start = (uintptr_t)address + (uintptr_t)runs->first;
    const uint64_t span = (uint64_t)runs->high - (uint64_t)runs->low;

    check_memory(start, runs->pieces == 1 && span <= runs->bytes ? span : 1);
    if (!access->has_request && window->buffer_count < MAX_OPEN_BUFFERS)
        window->buffers[window->buffer_count++] = (struct open_buffer){~start, access->rank};
}

static void take_side(struct key *key, struct data *data, struct window *window,
                      const struct access *access, enum rc_side_index index)
{
    const struct side *sides[] = {&access->origin, &access->target, &access->result};
    const struct side *side = sides[index];
    const struct shape *shape = shape_of(side->type);
    const struct runs runs = runs_repeated(shape->runs, side->count, shape->extent);

    data->bytes[index] = runs.bytes;
    if (index == RC_TARGET_SIDE) {
        key->element = shape->element;
        key->is_empty_type = side->count > 0 && runs.bytes == 0;
        data->width = shape->element ? shape->element->extent : 1;
        data->target = runs;
        data->action.type = shape->element;
    } else if (window->buffers && runs.bytes > 0 && key->relation != NOBODY) {
        watch_buffer(window, access, side->address, &runs);
    }
    if (!shape->layout)
        return;
    const struct rc_outline outline = {
        .layout = index != RC_TARGET_SIDE && side->address == MPI_BOTTOM ? "bottom" : shape->layout,
        .pieces = runs.pieces,
        .shortest = runs_shortest(&runs) / data->width,
        .repeated = side->count > 1,
        .shifted = runs.low != 0,
    };

    data->action.sides[index] = outline;
    key->layouts[index] = outline.layout;
    key->scattered |= (uint8_t)((outline.pieces > 1) << index);
    key->repeated |= (uint8_t)(outline.repeated << index);
    key->shifted |= (uint8_t)(outline.shifted << index);
}

static void record_outside(const struct call_site *site, const struct span *touched,
                           const struct extent *extent)
{
    char mistake[RC_RECORD_TEXT];

    snprintf(mistake, sizeof mistake,
             "%s goes outside the window: it reaches bytes %" PRId64 " to %" PRId64
             " on rank %d, which has %" PRId64,
             site->call, touched->low, plus(touched->high, -1), touched->rank, extent->bytes);
    trace_find(site, RC_RECORD_MISTAKE, mistake)->count++;
}

static void measure(struct rc_trace_record *record, const struct rc_sizes *sizes)
{
    rc_add_measure(record, RC_MEASURE_BYTES, sizes->bytes);
    rc_add_measure(record, RC_MEASURE_ELEMENTS, sizes->elements);
    rc_add_measure(record, RC_MEASURE_PIECE, sizes->piece);
    rc_add_measure(record, RC_MEASURE_PIECES, sizes->pieces);
    /* A record keeps only the least and the most, and a least of 0 would hide a short remainder. */
    if (sizes->is_long && sizes->remainder > 0)
        rc_add_measure(record, RC_MEASURE_REMAINDER, sizes->remainder);
}

static void follow_threads(struct window *window)
{
    if (!window->has_user)
        window->user = pthread_self();
    window->has_user = true;
    if (!pthread_equal(pthread_self(), window->user))
        window->flags |= 1U << RC_FLAG_ONE_WINDOW;
}

/* Two atomic calls that overlap, with no completion between them, rely on MPI's ordering. */
static void follow_order(struct window *window, const struct span *touched)
{
    const uint64_t where[] = {window->number, (uint64_t)touched->rank, (uint64_t)touched->low};
    const struct span *last = &window->last_atomic;
    struct rc_trace_record *record = touched->record;

    if (!record->location)
        record->location = hash_words(where, sizeof where) | 1;
    if (last->record && last->record != record && last->rank == touched->rank &&
        last->low < touched->high && touched->low < last->high) {
        last->record->flags |= 1U << RC_FLAG_ORDERED;
        record->flags |= 1U << RC_FLAG_ORDERED | (uint32_t)last->fetches << RC_FLAG_AFTER_FETCH;
    }
    window->last_atomic = *touched;
}

static void await_request(struct rc_trace_record *record)
{
    rc_add_measure(record, RC_MEASURE_OUTSTANDING, ++requests.outstanding);
    for (size_t i = 0; i < requests.count; i++)
        if (requests.records[i] == record)
            return;
    if (requests.count < MAX_OPEN_CALLS)
        requests.records[requests.count++] = record;
}

static void await_completion(struct window *window, struct rc_trace_record *record, int rank)
{
    rc_add_measure(record, RC_MEASURE_OUTSTANDING, ++window->outstanding);
    for (size_t i = 0; i < window->open_count; i++) {
        struct open_call *call = &window->open_calls[i];
        if (call->record != record)
            continue;
        if (call->rank != rank)
            call->rank = EVERY_RANK;
        return;
    }
    if (window->open_count < MAX_OPEN_CALLS)
        window->open_calls[window->open_count++] = (struct open_call){record, rank};
}

static uint8_t magnitude_of(uint64_t bytes)
{
    return bytes ? (uint8_t)((65 - __builtin_clzll(bytes)) / 2) : 0;
}

static uint8_t roomy_sides(const uint64_t bytes[RC_SIDE_COUNT])
{
    const bool target = bytes[RC_ORIGIN_SIDE] > 0 && bytes[RC_TARGET_SIDE] > bytes[RC_ORIGIN_SIDE];
    const bool result = bytes[RC_RESULT_SIDE] > bytes[RC_TARGET_SIDE];

    return (uint8_t)(target << RC_TARGET_SIDE | result << RC_RESULT_SIDE);
}

static enum relation relation_of(const struct window *window, int rank)
{
    return rank == MPI_PROC_NULL ? NOBODY : rank == window->rank ? SELF : PEER;
}

/* Works out all that does not depend on the displacement, or on the calls before. */
static struct recent analyse(const struct call_site *site, const struct access *access,
                             struct window *window)
{
    static struct map uses = MAP_OF(struct key, struct use);
    const struct rc_call call = {
        .effect = access->effect, .fetches = access->fetches, .has_request = access->has_request};
    struct data data = {.action.call = &call, .width = 1};
    struct key key = {site->call,
                      site->caller,
                      .op = HANDLE_KEY(access->op),
                      .setting = window->setting,
                      .relation = (uint8_t)relation_of(window, access->rank),
                      .to_first_rank = access->rank == 0};

    take_side(&key, &data, window, access, RC_TARGET_SIDE);
    if (access->effect != RC_READS && access->op != MPI_NO_OP)
        take_side(&key, &data, window, access, RC_ORIGIN_SIDE);
    if (access->fetches)
        take_side(&key, &data, window, access, RC_RESULT_SIDE);
    key.magnitude = magnitude_of(data.target.bytes);
    key.roomy = roomy_sides(data.bytes);

    const struct rc_sizes sizes = rc_sizes_of(&data.action, data.target.bytes / data.width);
    struct use *use = map_at(&uses, &key);
    if (!use->record)
        *use =
            (struct use){trace_add(site, RC_RECORD_USE, key_traits(&key, &data.action, access->op)),
                         .first_rank = access->rank};
    window_mark(window, use->record);
    if (access->op == MPI_NO_OP && access->origin.type == MPI_DATATYPE_NULL)
        use->record->flags |= 1U << RC_FLAG_NULL_ORIGIN;
    measure(use->record, &sizes);
    /* Nothing is cached under Valgrind. There the buffers of each call are checked, and a pointer
     * that was kept here would hide a leak. */
    return (struct recent){
        window->buffers ? 0 : generation,
        *site,
        window->buffers ? (struct access){0} : *access,
        window->setting,
        window,
        use,
        data.target,
        sizes.messages,
        recording_call(site, window, access, key_step_words(site->call, access), &use->variants)};
}

static bool is_same_side(const struct side *a, const struct side *b)
{
    return a->count == b->count && a->type == b->type &&
           (a->address == MPI_BOTTOM) == (b->address == MPI_BOTTOM);
}

static bool is_like(const struct recent *recent, const struct call_site *site,
                    const struct access *access)
{
    const struct access *old = &recent->access;
    const struct window *window = recent->window;

    return recent->generation == generation && recent->site.caller == site->caller &&
           recent->site.call == site->call && old->win == access->win && old->op == access->op &&
           is_same_side(&old->target, &access->target) &&
           is_same_side(&old->origin, &access->origin) &&
           is_same_side(&old->result, &access->result) && (old->rank == 0) == (access->rank == 0) &&
           relation_of(window, old->rank) == relation_of(window, access->rank) &&
           memcmp(&recent->setting, &window->setting, sizeof window->setting) == 0;
}

static void follow_target(const struct call_site *site, const struct access *access,
                          const struct recent *recent)
{
    struct window *window = recent->window;

    if (recent->target.bytes == 0 || access->rank < 0 || access->rank >= window->size)
        return;
    const struct extent *extent = window_extent(window, access->rank);
    const int64_t start = times(access->displacement, extent->unit);
    const struct span touched = {recent->use->record, access->rank, plus(start, recent->target.low),
                                 plus(start, recent->target.high), access->fetches};

    if (window->setting.flavour != DYNAMIC && (touched.low < 0 || touched.high > extent->bytes))
        record_outside(site, &touched, extent);
    if (window->setting.flavour != DYNAMIC && start > INT32_MAX)
        touched.record->flags |= 1U << (start > UINT32_MAX ? RC_FLAG_PAST_4G : RC_FLAG_PAST_2G);
    if (access->effect == RC_ACCUMULATES || access->effect == RC_SWAPS)
        follow_order(window, &touched);
    if (!access->has_request && access->rank != window->rank)
        window->messages += recent->messages;
    if (window->messages >= RC_QUEUE_MESSAGES)
        touched.record->flags |= 1U << RC_FLAG_QUEUED;
}

bool access_record(const struct call_site *site, const struct access *access)
{
    enum { FLOOD = 1024 };
    static struct recent recents[RECENT_CALLS];
    struct recent *recent =
        &recents[((uintptr_t)site->caller + (uintptr_t)access->target.count) % RECENT_CALLS];

    if (!is_like(recent, site, access)) {
        struct window *window = window_of(access->win);
        if (!window)
            return false;
        *recent = analyse(site, access, window);
    }
    struct rc_trace_record *record = recent->use->record;
    follow_threads(recent->window);
    follow_target(site, access, recent);
    recording_step(recent->window, recent->call, access);
    record->count++;
    record->flags |= recent->window->flags;
    if (recent->use->first_rank != access->rank)
        record->flags |= 1U << RC_FLAG_ALL_TARGETS;
    if (access->has_request)
        await_request(record);
    else
        await_completion(recent->window, record, access->rank);
    return recent->window->buffers && recent->window->outstanding > FLOOD;
}

void access_forget(void)
{
    generation++;
}

void access_requests_grouped(void)
{
    for (size_t i = 0; i < requests.count; i++)
        requests.records[i]->flags |= 1U << RC_FLAG_AMONG_REQUESTS;
}

void access_requests_done(int count)
{
    if (count <= 0)
        return;
    recording_requests_done();
    for (size_t i = 0; i < requests.count; i++)
        requests.records[i]->flags |= 1U << RC_FLAG_WAIT;
    requests.outstanding -=
        (uint64_t)count < requests.outstanding ? (uint64_t)count : requests.outstanding;
    requests.count = 0;
}
