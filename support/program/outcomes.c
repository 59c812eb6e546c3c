#include "support/program/outcomes.h"

#include "support/runtime/check.h"

#include <string.h>

unsigned fz_row(const struct fz_outcomes *outcomes, unsigned element)
{
    return outcomes->last_element && element == outcomes->last_element ? outcomes->period
                                                                       : element % outcomes->period;
}

unsigned fz_row_count(const struct fz_outcomes *outcomes)
{
    return outcomes->period + (outcomes->last_element > 0);
}

/* Where several steps combine values, no order of them may overflow or round, or the right result
 * would be unknown. Values from 0 to 3 stay exact under any three operators in every type. Without
 * MPI_PROD (`rich`), it is enough that the sum of four values fits. */
static uint64_t value_limit(struct rc_field field, bool rich)
{
    if (field.number == RC_TRUTH)
        return 2;
    if (!rich || field.number == RC_ABSENT)
        return 4;
    return UINT64_C(1) << (field.number == RC_REAL ? 20 : 8 * field.width - 3);
}

static void store_exact(const struct rc_type *type, bool rich, unsigned char *row, uint64_t random)
{
    struct rc_value value = {0};

    for (size_t i = 0; i < 2; i++, random >>= 8) {
        value.fields[i].bits = random % value_limit(type->fields[i], rich);
        value.fields[i].real = (long double)value.fields[i].bits;
    }
    rc_value_store(type, row, &value);
}

static bool is_rich(const struct fz_outcomes *o, const struct fz_region *region)
{
    for (unsigned i = 0; i < o->step_count; i++)
        if (o->steps[i].step->op == RC_PROD)
            return false;
    return region->rich;
}

/* A failure may depend on the values. They follow from their index alone, so that they do not
 * change when a program is shrunk. */
static void choose_row(struct fz_outcomes *o, const struct fz_region *region, unsigned row)
{
    const struct rc_type *type = &rc_types[region->type];
    const unsigned index = (region->first_value + row) % RC_BOUNDARY_PAIRS;
    struct rc_value old;
    struct rc_value operand;

    if (o->step_count > 1) {
        const bool rich = is_rich(o, region);
        store_exact(type, rich, o->old.rows[row], rc_mix(index, 0));
        for (uint64_t i = 0; i < o->step_count; i++) {
            store_exact(type, rich, o->steps[i].operand.rows[row], rc_mix(index, 1 + 2 * i));
            store_exact(type, rich, o->steps[i].compare.rows[row],
                        rc_mix(index, i % 2 ? 2 * i - 1 : 0));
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
    return (a->rank == b->rank && keeps_order) || fz_is_over_before(p, a, b);
}

static void allow(struct fz_allowed *allowed, const struct fz_table *table)
{
    for (unsigned i = 0; i < allowed->count; i++)
        if (memcmp(&allowed->tables[i], table, sizeof *table) == 0)
            return;
    allowed->tables[allowed->count++] = *table;
}

static void apply(const struct rc_type *type, const struct fz_step_values *values,
                  const struct fz_outcomes *o, struct fz_table *state)
{
    const unsigned first = values->step->part == FZ_LAST ? fz_row(o, o->last_element) : 0;

    for (unsigned row = first; row < fz_row_count(o); row++) {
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
        apply(type, &o->steps[order[i]], o, &state);
    }
    allow(&o->stored, &state);
}

struct fz_outcomes *fz_outcomes_of(const struct fz_program *program)
{
    static const unsigned orders[FZ_MAX_ORDERS][FZ_STEPS_A_REGION] = {
        {0, 1, 2}, {1, 0, 2}, {0, 2, 1}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    struct fz_outcomes *all = rc_alloc(program->region_count, sizeof *all);

    for (const struct fz_step *step = program->steps; step < program->steps + program->step_count;
         step++) {
        all[step->region].steps[all[step->region].step_count++].step = step;
        if (step->part == FZ_LAST)
            all[step->region].last_element = fz_first_element(program, step);
    }
    for (unsigned i = 0; i < program->region_count; i++) {
        const struct fz_region *region = &program->regions[i];
        all[i].period = region->count < RC_BOUNDARY_PAIRS ? region->count : RC_BOUNDARY_PAIRS;
        all[i].period += region->count == 0;
        for (unsigned row = 0; row < fz_row_count(&all[i]); row++)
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
