/* Any call can follow any other in one epoch, wherever their data lie. A library that merges
 * neighbouring calls, or remembers the last target and address, has to tell them apart. */
#include "support/test.h"

struct parameters {
    const struct rc_call *second;
    const struct place *place;
    const struct sizes *sizes;
};

/* Where a call's target memory and local buffers lie, relative to those of the call before it. */
static const struct place {
    const char *name;
    size_t gap; /* bytes between the places */
    enum rc_source source;
    bool backwards;
    bool switches_target;
    bool stays;
} places[] = {
    {.name = "after"},
    {"before", .backwards = true},
    {"buffers_apart", .source = RC_APART},
    {"places_apart", .gap = 4},
    {"far", .gap = (1 << 16) - 4},
    {"one_origin", .source = RC_SAME_ORIGIN},
    {"other_target", .switches_target = true},
    {"same", .stays = true},
    {"same_at_other_target", .switches_target = true, .stays = true},
};

/* The elements of the first and the second call, and how many calls there are. */
static const struct sizes {
    const char *name;
    size_t counts[2];
    size_t calls;
} sizes[] = {
    {"single", {1, 1}, 4},        {"two_calls", {2, 2}, 2},     {"unequal", {3, 17}, 5},
    {"long_short", {2100, 1}, 3}, {"short_long", {1, 2100}, 3}, {"many_calls", {5, 5}, 70},
};

static struct rc_step step_of(const struct rc_case *c, size_t i)
{
    const struct place *place = RC_PARAM(c, place);
    const struct rc_call *call = i % 2 ? RC_PARAM(c, second) : c->call;
    const size_t count = RC_PARAM(c, sizes)->counts[i % 2];

    return (struct rc_step){call, place->switches_target ? (int)(i % 2) : 0,
                            .count = call->one_element ? 1 : count, .source = place->source};
}

static size_t slot_bytes(const struct rc_case *c)
{
    const struct place *place = RC_PARAM(c, place);
    const size_t calls = RC_PARAM(c, sizes)->calls;
    size_t bytes = RC_SLOT_GRANULE + (place->source == RC_APART ? 32 * calls : 0);

    for (size_t i = 0; i < calls; i++)
        bytes += sizeof(int32_t) * step_of(c, i).count + (i > 0 ? place->gap : 0);
    return bytes;
}

static void calls_stay_apart(const struct rc_case *c)
{
    const struct place *place = RC_PARAM(c, place);
    const size_t calls = RC_PARAM(c, sizes)->calls;
    const size_t bytes = slot_bytes(c);
    struct rc_case reach = *c;

    reach.target = &rc_targets[place->switches_target ? RC_ALL : RC_PEER];
    struct rc_sequence sequence = rc_sequence_of(&reach, bytes);

    rc_epoch_open(&sequence.epoch);
    for (size_t i = 0, at = 0; i < calls; i++) {
        struct rc_step step = step_of(c, i);
        const size_t length = sizeof(int32_t) * step.count;
        step.at = place->backwards ? bytes - at - length : at;
        at += place->stays ? 0 : length + place->gap;
        rc_sequence_issue(&sequence, step);
    }
    rc_epoch_close(&sequence.epoch);
    rc_sequence_close(&sequence);
}

/* Two calls of an epoch may reach the same target memory only if both read, both accumulate or both
 * swap. */
static bool is_legal(const struct rc_case *c)
{
    const struct rc_step first = step_of(c, 0);
    const struct rc_step second = step_of(c, 1);
    const struct place *place = RC_PARAM(c, place);
    const bool shares_places =
        first.call->effect == second.call->effect && first.call->effect != RC_WRITES;

    if ((first.call->has_request || second.call->has_request) && !rc_sync_is_passive(c->sync))
        return false;
    if (place->switches_target && c->sync->mode == RC_LOCK)
        return false;
    if (place->stays && !place->switches_target)
        return shares_places;
    if (place->stays)
        return RC_PARAM(c, sizes)->calls == 2;
    if (place->source == RC_SAME_ORIGIN)
        return first.count == second.count;
    return place->gap < 1000 || RC_PARAM(c, sizes)->calls <= 4;
}

static const char *needs_two_targets(const struct rc_case *c)
{
    const struct place *place = RC_PARAM(c, place);

    if (!place->switches_target)
        return NULL;
    return c->size < 2 ? "needs more ranks" : rc_needs_room_for_slots(c, slot_bytes(c));
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    const struct place *place = RC_PARAM(c, place);

    for (size_t i = 0; i < 2; i++)
        rc_state(traits, "%scall=%s elements=%zu target=%s outstanding=%zu%s", i ? "+ " : "",
                 step_of(c, i).call->name, step_of(c, i).count,
                 place->switches_target ? "all" : "peer", RC_PARAM(c, sizes)->calls,
                 place->stays && !place->switches_target ? " ordered=yes" : "");
}

RC_TEST(c_sequences,
        {
            .section = "12.3",
            .run = calls_stay_apart,
            .describe = describe,
            .axes = {RC_FLAVOURS, RC_SYNCS, RC_AXIS_SLICE("first", call, rc_calls, RC_PUT_C),
                     RC_PARAM_AXIS_SLICE("second", second, rc_calls, RC_PUT_C),
                     RC_PARAM_AXIS("place", place, places), RC_PARAM_AXIS("sizes", sizes, sizes)},
            .applies = is_legal,
            .precondition = needs_two_targets,
            .quick = {"first second"},
            .covered = {"first second place", "first second sync", "first:4 second:4 sizes",
                        "first:4 second:4 sync place"},
        });
