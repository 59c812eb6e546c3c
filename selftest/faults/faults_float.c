/* Faults with the special values of floating point, in the operands of doubles. */
#include "fault.h"
#include "scratch.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define ANY_UPDATE \
    (ANY_ACCUMULATE | CALLS(GET_ACCUMULATE) | CALLS(RGET_ACCUMULATE) | CALLS(FETCH_AND_OP))

static double flushed(double value)
{
    return fpclassify(value) == FP_SUBNORMAL ? 0 : value;
}

static double unsigned_zero(double value)
{
    return value == 0 ? 0 : value;
}

static double canonical(double value)
{
    return isnan(value) ? (double)NAN : value;
}

static double finite_value(double value)
{
    if (isinf(value))
        return value > 0 ? DBL_MAX : -DBL_MAX;
    return value;
}

static bool spoils_any(const struct call *call, double (*spoil)(double))
{
    for (size_t i = 0; i < (size_t)call->origin.count; i++) {
        uint64_t before, after;
        double value;

        memcpy(&before, (const char *)call->origin_address + i * sizeof value, sizeof before);
        memcpy(&value, &before, sizeof value);
        value = spoil(value);
        memcpy(&after, &value, sizeof after);
        if (after != before)
            return true;
    }
    return false;
}

static int forward_spoilt(struct call *call, double (*spoil)(double))
{
    double *const values = scratch_copy_origin(call);

    for (int i = 0; i < call->origin.count; i++)
        values[i] = spoil(values[i]);
    call->origin_address = values;
    return forward(call);
}

static bool has_subnormal(const struct call *call)
{
    return spoils_any(call, flushed);
}

static int flush_subnormals(struct call *call)
{
    return forward_spoilt(call, flushed);
}

static bool has_negative_zero(const struct call *call)
{
    return spoils_any(call, unsigned_zero);
}

static int drop_sign_of_zero(struct call *call)
{
    return forward_spoilt(call, unsigned_zero);
}

static bool has_payload(const struct call *call)
{
    return spoils_any(call, canonical);
}

static int drop_payloads(struct call *call)
{
    return forward_spoilt(call, canonical);
}

static bool has_infinity(const struct call *call)
{
    return spoils_any(call, finite_value);
}

static int clamp_infinities(struct call *call)
{
    return forward_spoilt(call, finite_value);
}

const struct fault float_faults[] = {
    {
        /* Vector units and network adapters can run with denormals as zero. */
        .name = "sum-flushes-subnormals",
        .description = "MPI_SUM takes subnormal operands for zero",
        .when = {.calls = ANY_UPDATE, .op = MPI_SUM, .type = MPI_DOUBLE, .only_if = has_subnormal},
        .inject = flush_subnormals,
    },
    {
        /* The value is stored by arithmetic, as 0 + x, where it should be copied. */
        .name = "replace-drops-sign-of-zero",
        .description = "MPI_REPLACE stores -0.0 as 0.0",
        .when = {.calls = ANY_UPDATE,
                 .op = MPI_REPLACE,
                 .type = MPI_DOUBLE,
                 .only_if = has_negative_zero},
        .inject = drop_sign_of_zero,
    },
    {
        /* The value is converted on its way, as on a unit that has only one NaN. */
        .name = "replace-drops-nan-payload",
        .description = "MPI_REPLACE stores every NaN as the default one",
        .when =
            {.calls = ANY_UPDATE, .op = MPI_REPLACE, .type = MPI_DOUBLE, .only_if = has_payload},
        .inject = drop_payloads,
    },
    {
        /* The reduction starts from the largest finite value, as if that were its identity. */
        .name = "min-clamps-infinity",
        .description = "MPI_MIN takes infinite operands for the largest finite ones",
        .when = {.calls = ANY_UPDATE, .op = MPI_MIN, .type = MPI_DOUBLE, .only_if = has_infinity},
        .inject = clamp_infinities,
    },
    {0},
};
