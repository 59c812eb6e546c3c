/* Hundreds of datatypes can be in use at once, and again in later epochs. When some are freed and
 * others get their handles, each still means its own layout. */
#include "support/test.h"

enum { TYPES = 300 };

/* Type i reaches words i and TYPES + 2 * i, or the one after that once it has been replaced. */
struct vector {
    MPI_Datatype type;
    size_t stride;
};

static struct vector new_vector(size_t stride)
{
    struct vector vector = {.stride = stride};

    RC_MPI(MPI_Type_vector(2, 1, (int)stride, MPI_INT32_T, &vector.type));
    RC_MPI(MPI_Type_commit(&vector.type));
    return vector;
}

static void use_all(const struct rc_case *c, struct rc_sequence *sequence,
                    const struct vector *vectors, bool backwards)
{
    rc_epoch_open(&sequence->epoch);
    for (size_t n = 0; n < TYPES; n++) {
        const size_t i = backwards ? TYPES - 1 - n : n;
        rc_sequence_issue(sequence, (struct rc_step){c->call, .at = i * sizeof(int32_t), .count = 2,
                                                     vectors[i].stride, &vectors[i].type});
    }
    rc_epoch_close(&sequence->epoch);
    rc_sequence_check_pending(sequence);
    rc_sequence_check_windows(sequence);
}

static void each_type_keeps_its_meaning(const struct rc_case *c)
{
    struct rc_sequence sequence = rc_sequence_of(c, sizeof(int32_t) * 3 * TYPES);
    struct vector vectors[TYPES];

    for (size_t i = 0; i < TYPES; i++)
        vectors[i] = new_vector(TYPES + i);
    use_all(c, &sequence, vectors, false);
    use_all(c, &sequence, vectors, true);
    for (size_t i = 0; i < TYPES; i += 3)
        RC_MPI(MPI_Type_free(&vectors[i].type));
    for (size_t i = 0; i < TYPES; i += 3)
        vectors[i] = new_vector(TYPES + i + 1);
    use_all(c, &sequence, vectors, false);
    for (size_t i = 0; i < TYPES; i++)
        RC_MPI(MPI_Type_free(&vectors[i].type));
    rc_sequence_close(&sequence);
}

RC_TEST(c_many_datatypes, {
                              .section = "5.1.9",
                              .run = each_type_keeps_its_meaning,
                              .traits = "elements=2 target_layout=vector outstanding=300",
                              .axes = {RC_SYNCS, RC_AXIS_SLICE("call", call, rc_calls, RC_RPUT)},
                              .quick = {"call"},
                              .native_only = true,
                          });
