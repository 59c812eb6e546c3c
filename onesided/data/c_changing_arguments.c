/* Each call uses its own arguments, however like the call before it is. Here one argument changes
 * from call to call, while the places follow each other. */
#include "support/test.h"

struct parameters {
    const struct change *change;
    const struct pause *pause;
};

enum { CALLS = 9, VARIANTS = 3, SLOT = 2048 };

/* Each datatype is freed after its call, so the next tends to get its handle. */
static const struct change {
    const char *name;
    enum rc_op_index ops[VARIANTS];
    const char *types[VARIANTS];
    size_t counts[VARIANTS];
    size_t strides[VARIANTS];
} changes[] = {
    {"count", .counts = {4, 1, 6}},
    {"operator", .ops = {RC_SUM, RC_REPLACE, RC_MAX}},
    {"bitwise_operator", .ops = {RC_BOR, RC_BXOR, RC_BAND}},
    {"no_op", .ops = {RC_NO_OP, RC_SUM, RC_REPLACE}},
    {"width", .types = {"int32", "int64", "int16"}},
    {"class_of_4_bytes", .types = {"int32", "float", "uint32"}},
    {"class_of_8_bytes", .types = {"double", "int64", "uint64"}},
    {"stride", .strides = {2, 3, 4}},
    {"plain_and_derived", .strides = {1, 2, 1}},
    {"stride_and_count", .counts = {6, 4, 3}, .strides = {2, 3, 4}},
    {"type_in_vector", .types = {"int32", "float", "int64"}, .strides = {2, 2, 2}},
};

/* The synchronisation between two calls. */
static const struct pause {
    const char *name;
    bool flushes;
    bool ends_epoch;
} pauses[] = {{.name = "nothing"}, {"flush", .flushes = true}, {"epoch", .ends_epoch = true}};

static struct rc_step step_of(const struct rc_case *c, size_t i)
{
    const struct change *change = RC_PARAM(c, change);
    const size_t k = i % VARIANTS;

    return (struct rc_step){
        c->call,
        .count = c->call->one_element ? 1
                 : change->counts[k]  ? change->counts[k]
                                      : 4,
        .stride = change->strides[k] ? change->strides[k] : 1,
        .op = &rc_ops[change->ops[k]],
        .type = rc_type_named(change->types[k] ? change->types[k] : "int32"),
    };
}

static void each_call_uses_its_own(const struct rc_case *c)
{
    const struct pause *pause = RC_PARAM(c, pause);
    struct rc_sequence sequence = rc_sequence_of(c, SLOT);
    struct rc_step steps[CALLS];

    for (size_t i = 0, at = 0; i < CALLS; i++) {
        steps[i] = step_of(c, i);
        const size_t extent = steps[i].type->extent;
        steps[i].at = (at + extent - 1) / extent * extent;
        at = steps[i].at + steps[i].count * steps[i].stride * extent;
        rc_sequence_renew(&sequence, steps[i]);
    }
    rc_sequence_publish(&sequence);
    rc_epoch_open(&sequence.epoch);
    for (size_t i = 0; i < CALLS; i++) {
        rc_sequence_issue(&sequence, steps[i]);
        if (pause->flushes)
            RC_MPI(MPI_Win_flush(rc_epoch_target(&sequence.epoch, 0), sequence.epoch.window->win));
        if (pause->ends_epoch) {
            rc_epoch_leave(&sequence.epoch);
            rc_epoch_enter(&sequence.epoch);
        }
        if (pause != pauses)
            rc_sequence_check_pending(&sequence);
    }
    rc_epoch_close(&sequence.epoch);
    rc_sequence_close(&sequence);
}

static bool is_legal(const struct rc_case *c)
{
    const struct change *change = RC_PARAM(c, change);
    const struct pause *pause = RC_PARAM(c, pause);
    struct rc_case call = *c;

    if (pause->flushes && !rc_sync_is_passive(c->sync))
        return false;
    if (c->call->one_element && (change->counts[0] || change->strides[0]))
        return false;
    for (size_t i = 0; i < VARIANTS; i++) {
        call.op = &rc_ops[change->ops[i]];
        call.type = change->types[i] ? rc_type_named(change->types[i]) : NULL;
        if (!rc_is_legal(&call) || (c->call->effect == RC_SWAPS && !call.type))
            return false;
    }
    return true;
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    for (size_t i = 0; i < VARIANTS; i++) {
        const struct rc_step step = step_of(c, i);
        rc_state(traits, "%sop=%s type=%s elements=%zu%s%s", i ? "+ " : "", step.op->name,
                 step.type->name, step.count, step.stride > 1 ? " target_layout=vector" : "",
                 RC_PARAM(c, pause)->flushes ? " finish=flush" : "");
    }
}

RC_TEST(c_changing_arguments,
        {
            .section = "12.3",
            .run = each_call_uses_its_own,
            .describe = describe,
            .axes = {RC_FLAVOURS, RC_SYNCS, RC_CALLS, RC_PARAM_AXIS("change", change, changes),
                     RC_PARAM_AXIS("between", pause, pauses)},
            .applies = is_legal,
            .quick = {"call:4 change"},
            .quick_native = {"call change"},
            .covered = {"call change between", "sync change between"},
        });
