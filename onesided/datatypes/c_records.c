/* Puts and gets move records of mixed types between any two layouts of one signature. */
#include "support/test.h"

struct parameters {
    const struct record *origin_record;
    const struct record *target_record;
};

enum { FIELDS = 4, GAP = 0xc3 };
static const size_t widths[FIELDS] = {1, 2 * sizeof(double), sizeof(int16_t), sizeof(int32_t)};

static const struct record {
    const char *name;
    MPI_Aint offsets[FIELDS];
    MPI_Aint extent;
} records[] = {
    {"natural", {0, 8, 24, 28}, 32},
    {"packed", {0, 1, 17, 19}, 23},
    {"reordered", {22, 0, 20, 16}, 24},
};

static MPI_Datatype type_of(const struct record *record)
{
    const MPI_Datatype types[FIELDS] = {MPI_CHAR, MPI_DOUBLE, MPI_INT16_T, MPI_INT32_T};
    MPI_Datatype fields;
    MPI_Datatype type;

    RC_MPI(MPI_Type_create_struct(FIELDS, (int[]){1, 2, 1, 1}, record->offsets, types, &fields));
    RC_MPI(MPI_Type_create_resized(fields, 0, record->extent, &type));
    RC_MPI(MPI_Type_commit(&type));
    RC_MPI(MPI_Type_free(&fields));
    return type;
}

/* The records that `rank` has to give, in this layout; with no rank, only gaps. */
static unsigned char *draw(const struct rc_case *c, const struct record *record, int rank, int gap,
                           size_t bytes)
{
    unsigned char *memory = memset(rc_alloc(bytes, 1), gap, bytes);
    uint64_t drawn = 0;

    for (size_t i = 0; rank != MPI_PROC_NULL && i < c->amount->count * FIELDS; i++) {
        unsigned char *field =
            memory + (MPI_Aint)(i / FIELDS) * record->extent + record->offsets[i % FIELDS];
        for (size_t k = 0; k < widths[i % FIELDS]; k++)
            field[k] = (unsigned char)(rc_mix(c->seed + (uint64_t)rank, drawn++) % 0x7f);
    }
    return memory;
}

static void fields_find_their_places(const struct rc_case *c)
{
    const bool gets = c->call->fetches;
    const struct record *from = gets ? RC_PARAM(c, target_record) : RC_PARAM(c, origin_record);
    const struct record *to = gets ? RC_PARAM(c, origin_record) : RC_PARAM(c, target_record);
    const size_t bytes = c->amount->count * (size_t)records[0].extent;
    const struct rc_window *window = rc_window_borrow(c, bytes);
    const struct rc_epoch epoch = rc_epoch_of(c, window);
    const int target = rc_epoch_target(&epoch, 0);
    unsigned char *given = draw(c, from, c->rank, ~GAP, bytes);
    unsigned char *taken = draw(c, to, MPI_PROC_NULL, GAP, bytes);
    unsigned char *wanted = draw(c, to, gets ? target : rc_epoch_origin(&epoch, 0), GAP, bytes);
    struct rc_operation operation =
        rc_plain_operation(window, target, 0, (MPI_Count)c->amount->count,
                           type_of(RC_PARAM(c, origin_record)), MPI_OP_NULL, given, taken);

    operation.target.type = type_of(RC_PARAM(c, target_record));
    rc_window_store(window, c->sync, 0, gets ? given : taken, bytes);
    rc_epoch_open(&epoch);
    rc_call_and_wait(c->call, &operation);
    rc_epoch_close(&epoch);
    if (!gets)
        rc_window_load(window, c->sync, 0, taken, bytes);
    size_t at = 0;
    while (at + 1 < bytes && taken[at] == wanted[at])
        at++;
    RC_CHECK(gets ? "result" : "target", taken[at] == wanted[at],
             "byte %zu of the %s records should be 0x%x, found 0x%x", at, to->name, wanted[at],
             taken[at]);
    RC_MPI(MPI_Type_free(&operation.origin.type));
    RC_MPI(MPI_Type_free(&operation.target.type));
    free(given);
    free(taken);
    free(wanted);
}

static const struct rc_amount amounts[] = {{"few", 5}, {"one", 1}, {"many", 1000}};

static bool copies(const struct rc_case *c)
{
    return c->call->effect != RC_ACCUMULATES;
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    const char *local = c->call->fetches ? "result" : "origin";

    rc_state(traits,
             "type=byte mixed=yes elements=%zu piece=1 pieces=%zu derived=%s derived=target",
             23 * c->amount->count, 3 * c->amount->count, local);
    if (RC_PARAM(c, origin_record) != &records[1])
        rc_state(traits, "scattered=%s", local);
    if (RC_PARAM(c, target_record) != &records[1])
        rc_state(traits, "scattered=target");
}

RC_TEST(c_records, {
                       .section = "12.3.1",
                       .run = fields_find_their_places,
                       .describe = describe,
                       .axes = {RC_FLAVOURS, RC_BULK_CALLS,
                                RC_PARAM_AXIS("origin_record", origin_record, records),
                                RC_PARAM_AXIS("target_record", target_record, records),
                                RC_AXIS("amount", amount, amounts)},
                       .applies = copies,
                       .quick = {"call"},
                   });
