#include "support/fuzz/outcomes.h"

#include "support/check.h"

#include <string.h>

/* From 0 to 3: any three operators leave such values exact in every type. */
static void store_small(const struct rc_type *type, unsigned char *row, uint64_t random)
{
    struct rc_value value = {0};

    for (size_t i = 0; i < 2; i++, random >>= 8) {
        value.fields[i].bits = random % (type->fields[i].number == RC_TRUTH ? 2 : 4);
        value.fields[i].real = (long double)value.fields[i].bits;
    }
    rc_value_store(type, row, &value);
}

/* Values follow from their index alone, so that they stay when a program is shrunk. */
static void choose_row(struct fz_outcomes *o, const struct fz_region *region, unsigned row)
{
    const struct rc_type *type = &rc_types[region->type];
    const unsigned index = (region->first_value + row) % RC_BOUNDARY_PAIRS;
    struct rc_value old;
    struct rc_value operand;

    if (o->step_count > 1) {
        store_small(type, o->old.rows[row], rc_mix(index, 0));
        for (uint64_t i = 0; i < o->step_count; i++) {
            store_small(type, o->steps[i].operand.rows[row], rc_mix(index, 1 + 2 * i));
            store_small(type, o->steps[i].compare.rows[row], rc_mix(index, i % 2 ? 2 * i - 1 : 0));
        }
        return;
    }
    rc_value_pair(fz_op_of(o->steps[0].step), type, 0, index, &old, &operand);
    rc_value_store(type, o->old.rows[row], &old);
    rc_value_store(type, o->steps[0].operand.rows[row], &operand);
    old.fields[0].bits ^= index % 2;
    rc_value_store(type, o->steps[0].compare.rows[row], &old);
}

static bool must_precede(const struct fz_program *p, const struct fz_step *a,
                         const struct fz_step *b)
{
    if (a > b || a->epoch != b->epoch)
        return a < b;
    const bool keeps_order = p->windows[p->epochs[a->epoch].window].hint != FZ_NO_ORDERING;
    return a->rank == b->rank &&
           (keeps_order || a->finish == FZ_FLUSH || a->finish == FZ_FLUSH_ALL);
}

static void allow(struct fz_allowed *allowed, const struct fz_table *table)
{
    for (unsigned i = 0; i < allowed->count; i++)
        if (memcmp(&allowed->tables[i], table, sizeof *table) == 0)
            return;
    allowed->tables[allowed->count++] = *table;
}

static void apply(const struct rc_type *type, const struct fz_step_values *values, unsigned period,
                  struct fz_table *state)
{
    for (unsigned row = 0; row < period; row++) {
        const struct rc_value old = rc_value_load(type, state->rows[row]);
        const struct rc_value operand = rc_value_load(type, values->operand.rows[row]);
        const struct rc_value stored = rc_op_apply(fz_op_of(values->step), type, &old, &operand);
        if (rc_calls[values->step->call].effect != RC_SWAPS ||
            rc_elements_equal(type, state->rows[row], values->compare.rows[row]))
            rc_value_store(type, state->rows[row], &stored);
    }
}

static void try_order(struct fz_outcomes *o, const struct fz_program *p, const struct rc_type *type,
                      const unsigned order[FZ_STEPS_A_REGION])
{
    struct fz_table state = o->old;

    for (unsigned i = 0; i < o->step_count; i++) {
        if (order[i] >= o->step_count)
            return;
        for (unsigned k = 0; k < i; k++)
            if (must_precede(p, o->steps[order[i]].step, o->steps[order[k]].step))
                return;
    }
    for (unsigned i = 0; i < o->step_count; i++) {
        allow(&o->steps[order[i]].fetched, &state);
        apply(type, &o->steps[order[i]], o->period, &state);
    }
    allow(&o->stored, &state);
}

struct fz_outcomes *fz_outcomes_of(const struct fz_program *program)
{
    static const unsigned orders[FZ_MAX_ORDERS][FZ_STEPS_A_REGION] = {
        {0, 1, 2}, {1, 0, 2}, {0, 2, 1}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    struct fz_outcomes *all = rc_alloc(program->region_count, sizeof *all);

    for (const struct fz_step *step = program->steps; step < program->steps + program->step_count;
         step++)
        all[step->region].steps[all[step->region].step_count++].step = step;
    for (unsigned i = 0; i < program->region_count; i++) {
        const struct fz_region *region = &program->regions[i];
        all[i].period = region->count < RC_BOUNDARY_PAIRS ? region->count : RC_BOUNDARY_PAIRS;
        for (unsigned row = 0; row < all[i].period; row++)
            choose_row(&all[i], region, row);
        for (size_t k = 0; k < FZ_MAX_ORDERS; k++)
            try_order(&all[i], program, &rc_types[region->type], orders[k]);
    }
    return all;
}

const struct fz_step_values *fz_values_of(const struct fz_outcomes *all, const struct fz_step *step)
{
    const struct fz_step_values *values = all[step->region].steps;

    while (values->step != step)
        values++;
    return values;
}
