/* The two sides of a call match as a send and a receive do: the side that is read may name an
 * element twice, and the side that is written may have room to spare. */
#include "support/test.h"

struct parameters {
    const struct repetition *repetition;
    const struct room *room;
    const struct room *source; /* the spacing of the side that is read */
};

/* Blocks of `length` elements, `stride` apart: one vector, or many instances of one block. */
static const struct repetition {
    const char *name;
    int length;
    int stride;
    bool instances;
} repetitions[] = {
    {"one_element", 1, 0, false}, {"one_block", 4, 0, false},   {"overlapping_blocks", 3, 2, false},
    {"zero_extent", 1, 0, true},  {"short_extent", 3, 1, true},
};

static enum rc_side_index read_side(const struct rc_case *c)
{
    return c->call->effect == RC_READS ? RC_TARGET_SIDE : RC_ORIGIN_SIDE;
}

static size_t repeated_index(const struct rc_case *c, enum rc_side_index side, size_t i)
{
    const struct repetition *r = RC_PARAM(c, repetition);
    const size_t length = (size_t)r->length;

    return side == read_side(c) ? i / length * (size_t)r->stride + i % length : i;
}

static void repeat(const struct repetition *r, struct rc_side *side)
{
    const int blocks = (int)side->count / r->length;
    MPI_Datatype block;

    RC_MPI(MPI_Type_vector(r->instances ? 1 : blocks, r->length, r->stride, side->type, &block));
    side->type = block;
    side->count = r->instances ? blocks : 1;
    if (r->instances) {
        RC_MPI(MPI_Type_create_resized(block, 0, (MPI_Aint)RC_INTS(r->stride), &side->type));
        RC_MPI(MPI_Type_free(&block));
    }
    RC_MPI(MPI_Type_commit(&side->type));
}

static void elements_are_read_twice(const struct rc_case *c)
{
    struct rc_transfer transfer = rc_one_call_of(c);

    transfer.span = transfer.count;
    transfer.index = repeated_index;
    struct rc_transfer_run *run = rc_transfer_begin_case(&transfer, c);
    struct rc_operation operation = rc_transfer_operation(run, 0);
    struct rc_side *side = read_side(c) == RC_TARGET_SIDE ? &operation.target : &operation.origin;
    repeat(RC_PARAM(c, repetition), side);
    rc_transfer_end_with(run, &operation);
    RC_MPI(MPI_Type_free(&side->type));
}

static void describe_repeated(const struct rc_case *c, struct rc_traits *traits)
{
    const char *side = read_side(c) == RC_TARGET_SIDE ? "target" : "origin";
    const int length = RC_PARAM(c, repetition)->length;

    rc_state(traits, "derived=%s scattered=%s piece=%d pieces=%zu", side, side, length,
             c->amount->count / (size_t)length);
}

static const struct room {
    const char *name;
    size_t stride;
} rooms[] = {{"plain", 1}, {"strided", 2}};

static enum rc_side_index written_side(const struct rc_case *c)
{
    return c->call->fetches ? RC_RESULT_SIDE : RC_TARGET_SIDE;
}

static size_t roomy_index(const struct rc_case *c, enum rc_side_index side, size_t i)
{
    if (side == written_side(c))
        return i * RC_PARAM(c, room)->stride;
    return side == read_side(c) ? i * RC_PARAM(c, source)->stride : i;
}

/* Returns the datatype, which the caller frees. */
static MPI_Datatype space_out(struct rc_side *side, int count, const struct room *spacing)
{
    MPI_Datatype strided;

    RC_MPI(MPI_Type_vector(count, 1, (int)spacing->stride, MPI_INT32_T, &strided));
    RC_MPI(MPI_Type_commit(&strided));
    side->count = spacing->stride > 1 ? 1 : count;
    side->type = spacing->stride > 1 ? strided : MPI_INT32_T;
    return strided;
}

static void spare_room_is_left_alone(const struct rc_case *c)
{
    const int count = (int)c->amount->count;
    const int room = count + 5;
    struct rc_transfer transfer = rc_one_call_of(c);

    transfer.span = 2 * (size_t)room;
    transfer.index = roomy_index;
    struct rc_transfer_run *run = rc_transfer_begin_case(&transfer, c);
    struct rc_operation operation = rc_transfer_operation(run, 0);
    MPI_Datatype written = space_out(c->call->fetches ? &operation.result : &operation.target, room,
                                     RC_PARAM(c, room));
    MPI_Datatype read =
        space_out(read_side(c) == RC_TARGET_SIDE ? &operation.target : &operation.origin, count,
                  RC_PARAM(c, source));
    rc_transfer_end_with(run, &operation);
    RC_MPI(MPI_Type_free(&written));
    RC_MPI(MPI_Type_free(&read));
}

static void describe_room(const struct rc_case *c, struct rc_traits *traits)
{
    const char *side = c->call->fetches ? "result" : "target";
    const char *source = read_side(c) == RC_TARGET_SIDE ? "target" : "origin";

    rc_state(traits, "roomy=%s", side);
    if (RC_PARAM(c, room) != rooms)
        rc_state(traits, "derived=%s scattered=%s", side, side);
    if (RC_PARAM(c, source) != rooms)
        rc_state(traits, "derived=%s scattered=%s", source, source);
    if (RC_PARAM(c, room) != rooms || RC_PARAM(c, source) != rooms)
        rc_state(traits, "piece=1 pieces=%zu", c->amount->count);
}

static bool copies(const struct rc_case *c)
{
    return c->call->effect != RC_ACCUMULATES;
}

static bool accumulates(const struct rc_case *c)
{
    return !copies(c);
}

#define AMOUNTS RC_AXIS_SLICE("amount", amount, rc_amounts, 2)

RC_TEST(c_signatures,
        {
            .name = "repeated",
            .section = "12.3.1",
            .run = elements_are_read_twice,
            .describe = describe_repeated,
            .axes = {RC_FLAVOURS, RC_BULK_CALLS,
                     RC_PARAM_AXIS("repetition", repetition, repetitions), AMOUNTS},
            .quick = {"repetition"},
            .quick_native = {"call repetition"},
        },
        {
            .name = "roomy",
            .section = "12.3.1",
            .run = spare_room_is_left_alone,
            .describe = describe_room,
            .axes = {RC_FLAVOURS, RC_BULK_CALLS, RC_PARAM_AXIS("spacing", room, rooms), AMOUNTS,
                     RC_LATER_PARAM_AXIS("source", source, rooms)},
            .applies = copies,
            .quick_native = {"call spacing source"},
        },
        {
            /* The standard's words allow it, but libraries take these sides to be equal. */
            .name = "roomy_accumulate",
            .section = "12.3.4",
            .run = spare_room_is_left_alone,
            .describe = describe_room,
            .fixed.amount = rc_amounts,
            RC_FIXED_PARAM(source, rooms),
            .axes = {RC_BULK_CALLS, RC_PARAM_AXIS("spacing", room, rooms)},
            .applies = accumulates,
            .advisory = true,
            .native_only = true,
            .full_only = true,
        });
