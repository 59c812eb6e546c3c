/* Sums of narrow unsigned integers wrap, as in C. The standard does not say what an overflow
 * gives, and some libraries saturate on purpose, so this is advisory. */
#include "support/test.h"

struct parameters {
    const struct width *width;
};

enum { BYTES = 128 };

static const struct width {
    const char *name;
} widths[] = {{"uint8"}, {"uint16"}};

static void sum_wraps(const struct rc_case *c)
{
    const struct rc_type *type = rc_type_named(RC_PARAM(c, width)->name);
    const int count = BYTES / (int)type->extent;
    struct rc_window window = rc_window_zeroed(c, BYTES);
    const struct rc_epoch epoch = rc_epoch_of(c, &window);
    unsigned char *data = memset(rc_buffer_new(BYTES), 0xff, BYTES);

    rc_window_store(&window, c->sync, 0, data, BYTES);
    rc_epoch_open(&epoch);
    RC_MPI(MPI_Accumulate(data, count, type->mpi, rc_epoch_target(&epoch, 0), 0, count, type->mpi,
                          MPI_SUM, window.win));
    rc_epoch_close(&epoch);
    rc_window_load(&window, c->sync, 0, data, BYTES);

    const uint64_t largest = rc_field_extend(type->fields[0], UINT64_MAX);

    for (int i = 0; i < count; i++) {
        const uint64_t sum = rc_value_load(type, data + (size_t)i * type->extent).fields[0].bits;

        RC_CHECK("target", sum == largest - 1,
                 "%" PRIu64 " SUM itself should wrap to %" PRIu64 ", found %" PRIu64, largest,
                 largest - 1, sum);
    }
    rc_buffer_free(data, BYTES, "origin buffer");
    rc_window_close(&window);
}

RC_TEST(c_wraparound, {
                          .section = "12.3.4",
                          .run = sum_wraps,
                          .traits = "overflows=yes",
                          .axes = {RC_PARAM_AXIS("type", width, widths)},
                          .advisory = true,
                          .native_only = true,
                      });
