/* Transfers are right on both sides of the sizes at which libraries change protocol. */
#include "support/test.h"

struct parameters {
    const struct alignment *alignment;
};

/* Here `count` is in bytes. */
static const struct rc_amount limits[] = {
    {"16", 16},       {"32", 32},       {"64", 64},       {"128", 128},      {"256", 256},
    {"512", 512},     {"1k", 1 << 10},  {"2k", 1 << 11},  {"4k", 1 << 12},   {"8k", 1 << 13},
    {"16k", 1 << 14}, {"32k", 1 << 15}, {"64k", 1 << 16}, {"128k", 1 << 17},
};
static const struct rc_amount large_limits[] = {
    {"256k", 1 << 18},
    {"512k", 1 << 19},
    {"1m", 1 << 20},
    {"4m", 1 << 22},
};

static void check_count(const struct rc_case *c, size_t count)
{
    struct rc_transfer transfer = rc_transfer_of(c);

    transfer.count = count;
    transfer.seed = rc_mix(c->seed, count);
    rc_transfer_check_case(&transfer, c);
}

/* Headers take up part of a packet, so the real limits lie a little below the round numbers. */
enum { HEADER_BYTES = 48 };

static void sizes_around_limit_arrive(const struct rc_case *c)
{
    const size_t count = c->amount->count / c->type->extent;
    const size_t header = HEADER_BYTES / c->type->extent;

    check_count(c, (count + count / 2) | 1);
    check_count(c, count + 1);
    check_count(c, count);
    check_count(c, count - 1);
    if (count > header)
        check_count(c, count - header);
}

/* No two protocols have the same header, and some packets are a little over the round number. So
 * this goes through that whole range, in bytes, with the last size that fits beside a header of
 * whole words and the first that does not. */
enum { LONGEST_HEADER = 160, MOST_EXCESS = 64 };

static void sizes_beside_any_header_arrive(const struct rc_case *c)
{
    const size_t word = (size_t)rc_rounds(8, 2);

    for (size_t bytes = c->amount->count - LONGEST_HEADER; bytes <= c->amount->count + MOST_EXCESS;
         bytes += word) {
        check_count(c, bytes);
        check_count(c, bytes + 1);
    }
}

static void large_sizes_arrive(const struct rc_case *c)
{
    /* Some libraries send each element of a padded type on its own. */
    if (c->type == &rc_types[RC_DOUBLE_INT])
        rc_expect_slow_calls();
    check_count(c, c->amount->count / c->type->extent + 3);
}

static void smallest_sizes_arrive(const struct rc_case *c)
{
    for (size_t count = 0; count <= 16; count++)
        check_count(c, count);
}

/* Each side starts this many elements past a 16-byte boundary. */
static const struct alignment {
    const char *name;
    size_t local;
    size_t target;
} alignments[] = {{"both_off", 1, 1}, {"local_off", 3, 0}, {"target_off", 0, 3}, {"unequal", 1, 2}};

static void any_alignment_arrives(const struct rc_case *c)
{
    const struct alignment *alignment = RC_PARAM(c, alignment);
    struct rc_transfer transfer = rc_transfer_of(c);

    transfer.skew = alignment->local * c->type->extent;
    transfer.offset = alignment->target * c->type->extent;
    transfer.count++;
    rc_transfer_check_case(&transfer, c);
}

static void describe_around(const struct rc_case *c, struct rc_traits *traits)
{
    const size_t count = c->amount->count / c->type->extent;

    rc_state(traits, "elements=%zu elements=%zu elements=%zu", count - 1, count + 1,
             (count + count / 2) | 1);
    if (count > HEADER_BYTES / c->type->extent)
        rc_state(traits, "elements=%zu", count - HEADER_BYTES / c->type->extent);
}

static void describe_headers(const struct rc_case *c, struct rc_traits *traits)
{
    rc_state(traits, "elements=%zu elements=%zu elements=%zu", c->amount->count - LONGEST_HEADER,
             c->amount->count + 1, c->amount->count + MOST_EXCESS + 1);
}

static void describe_large(const struct rc_case *c, struct rc_traits *traits)
{
    rc_state(traits, "elements=%zu", c->amount->count / c->type->extent + 3);
}

RC_TEST(c_sizes,
        {
            .section = "12.3",
            .run = sizes_around_limit_arrive,
            .describe = describe_around,
            .axes = {RC_BULK_CALLS, RC_FLAVOURS, RC_SYNCS, RC_SAMPLE_TYPES,
                     RC_AXIS("limit", amount, limits)},
            .quick = {"call limit"},
            .quick_native = {"call flavour limit", "call type limit", "sync limit"},
        },
        {
            .name = "headers",
            .section = "12.3",
            .run = sizes_beside_any_header_arrive,
            .describe = describe_headers,
            .fixed.type = &rc_types[RC_UINT8],
            .axes = {RC_AXIS_SLICE("call", call, rc_calls, RC_RPUT), RC_SYNCS,
                     RC_AXIS_SLICE("limit", amount, limits + 4, 9)},
            .quick = {""},
            .native_only = true,
        },
        {
            .name = "large",
            .section = "12.3",
            .run = large_sizes_arrive,
            .describe = describe_large,
            .axes = {RC_BULK_CALLS, RC_FLAVOURS, RC_SAMPLE_TYPES,
                     RC_AXIS("limit", amount, large_limits)},
            .quick = {"call"},
            .quick_native = {"call limit", "call flavour", "call type"},
        },
        {
            .name = "small",
            .section = "12.3",
            .run = smallest_sizes_arrive,
            .traits = "elements=0 elements=1 elements=16",
            .axes = {RC_BULK_CALLS, RC_FLAVOURS, RC_SAMPLE_TYPES},
            .quick = {"call"},
            .quick_native = {"call type", "call flavour"},
        },
        {
            .name = "unaligned",
            .section = "12.3",
            .run = any_alignment_arrives,
            .axes = {RC_BULK_CALLS, RC_FLAVOURS, RC_PARAM_AXIS("alignment", alignment, alignments),
                     RC_AXIS_SLICE("type", type, rc_types, RC_INT64), RC_AMOUNTS},
            .quick = {"call type"},
            .quick_native = {"call alignment type amount", "call flavour amount"},
        });
