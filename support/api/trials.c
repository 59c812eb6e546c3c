#include "support/api/trials.h"

#include "support/test.h"

/* Calls between flushes. How many may be under way is the subject of other tests. */
enum { BATCH = 16 };

const struct rc_amount rc_runs[] = {{"single", 1}, {"long", 37}};

bool rc_trials_apply(const struct rc_case *c)
{
    return !c->call->one_element || c->amount == rc_runs;
}

/* The type's first field as an unsigned integer, so that no bit is lost to a conversion. */
static struct rc_type bits_of(const struct rc_type *type)
{
    return (struct rc_type){.fields = {{RC_UNSIGNED, type->fields[0].width, 0}}};
}

static size_t run_bytes(const struct rc_case *c)
{
    return c->amount->count * c->type->extent;
}

static void fill_run(const struct rc_case *c, unsigned char *run, uint64_t bits)
{
    const struct rc_type raw = bits_of(c->type);

    for (size_t offset = 0; offset < run_bytes(c); offset += raw.fields[0].width)
        rc_value_store(&raw, run + offset, &(struct rc_value){{{.bits = bits}}});
}

static bool is_nan(uint64_t bits, size_t width)
{
    return width == sizeof(float) ? (bits & 0x7fffffff) > 0x7f800000
                                  : (bits & INT64_MAX) > 0x7ff0000000000000;
}

static void check_run(const struct rc_case *c, const char *check, const unsigned char *run,
                      const struct rc_trial *trial, uint64_t wanted, bool any_nan)
{
    const struct rc_type raw = bits_of(c->type);
    const struct rc_field field = raw.fields[0];

    for (size_t offset = 0; offset < run_bytes(c); offset += field.width) {
        const uint64_t found = rc_value_load(&raw, run + offset).fields[0].bits;
        if (!RC_CHECK(check,
                      any_nan ? is_nan(found, field.width)
                              : found == rc_field_extend(field, wanted),
                      "%s of the bits 0x%" PRIx64 " to 0x%" PRIx64 " should leave 0x%" PRIx64
                      " in the %s, found 0x%" PRIx64,
                      c->call->effect == RC_ACCUMULATES ? c->op->symbol : c->call->name,
                      rc_field_extend(field, trial->operand), rc_field_extend(field, trial->old),
                      rc_field_extend(field, wanted), check, found))
            return;
    }
}

void rc_trials_check(const struct rc_case *c, const struct rc_trial *trials, size_t count)
{
    const size_t run = run_bytes(c);
    const size_t bytes = count * run;
    const struct rc_window *window = rc_window_borrow(c, bytes);
    const struct rc_epoch epoch = rc_epoch_of(c, window);
    unsigned char *target = rc_buffer_new(4 * bytes);
    unsigned char *origin = target + bytes;
    unsigned char *compare = origin + bytes;
    unsigned char *result = compare + bytes;

    for (size_t i = 0; i < count; i++) {
        fill_run(c, target + i * run, trials[i].old);
        fill_run(c, origin + i * run, trials[i].operand);
        fill_run(c, compare + i * run, trials[i].compare);
        fill_run(c, result + i * run, ~trials[i].old);
    }
    rc_window_store(window, c->sync, 0, target, bytes);
    rc_epoch_open(&epoch);
    for (size_t at = 0; at < bytes; at += run) {
        struct rc_operation operation =
            rc_plain_operation(window, rc_epoch_target(&epoch, 0), at, (MPI_Count)c->amount->count,
                               c->type->mpi, c->op->mpi, origin + at, result + at);
        operation.compare = compare + at;
        rc_call_and_wait(c->call, &operation);
        if (at / run % BATCH == BATCH - 1)
            RC_MPI(MPI_Win_flush(operation.rank, window->win));
    }
    rc_epoch_close(&epoch);
    rc_window_load(window, c->sync, 0, target, bytes);
    for (size_t i = 0; i < count; i++) {
        check_run(c, "target", target + i * run, &trials[i], trials[i].stored, trials[i].any_nan);
        if (c->call->fetches)
            check_run(c, "result", result + i * run, &trials[i], trials[i].old, false);
    }
    rc_buffer_free(target, 4 * bytes, "buffers");
}
