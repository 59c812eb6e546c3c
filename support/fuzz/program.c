#include "support/fuzz/program.h"

#include "support/transfer.h"

const struct fz_choice fz_comms[] = {{"same", NULL},
                                     {"reversed", "0, -rank"},
                                     {"siblings", "rank % 2, rank"},
                                     {"one_rank", "rank, 0"}};

const struct fz_choice fz_hints[] = {
    {"none", NULL},
    {"no_locks", "no_locks=true"},
    {"no_ordering", "accumulate_ordering=none"},
    {"same_op", "accumulate_ops=same_op"},
    {"same_size", "same_size=true"},
    {"noncontig", "alloc_shared_noncontig=true"},
};

const struct fz_choice fz_finishes[] = {
    {"at_end", NULL},
    {"wait", NULL},
    {"flush", "MPI_Win_flush"},
    {"flush_all", "MPI_Win_flush_all"},
    {"flush_local", "MPI_Win_flush_local"},
    {"flush_local_all", "MPI_Win_flush_local_all"},
};

const struct fz_unit fz_units[] = {{"1", 1}, {"4", 4}, {"2", 2}, {"8", 8}, {"3", 3}, {"96", 96}};

const struct fz_cell fz_cells[] = {
    {"single", 1, 1}, {"two", 2, 1}, {"two_apart", 2, 2}, {"three_apart", 3, 2}};

bool fz_is_passive(const struct fz_epoch *epoch)
{
    return rc_sync_is_passive(&rc_syncs[epoch->mode]);
}

int fz_mpi_asserts(unsigned asserts)
{
    return (asserts & FZ_NOCHECK ? MPI_MODE_NOCHECK : 0) |
           (asserts & FZ_NOSTORE ? MPI_MODE_NOSTORE : 0) |
           (asserts & FZ_NOPUT ? MPI_MODE_NOPUT : 0) |
           (asserts & FZ_NOPRECEDE ? MPI_MODE_NOPRECEDE : 0) |
           (asserts & FZ_NOSUCCEED ? MPI_MODE_NOSUCCEED : 0);
}

const struct rc_op *fz_op_of(const struct fz_step *step)
{
    const enum rc_effect effect = rc_calls[step->call].effect;
    return &rc_ops[effect == RC_ACCUMULATES ? step->op
                   : effect == RC_READS     ? RC_NO_OP
                                            : RC_REPLACE];
}

const struct fz_epoch *fz_outer_epoch(const struct fz_program *program, unsigned window, bool last)
{
    const struct fz_epoch *found = NULL;

    for (unsigned i = 0; i < program->epoch_count; i++)
        if (program->epochs[i].window == window && (last || !found))
            found = &program->epochs[i];
    return found;
}

unsigned fz_true_asserts(const struct fz_program *program, unsigned epoch)
{
    static const unsigned taken[RC_MODE_COUNT] = {FZ_NOCHECK, FZ_NOCHECK, FZ_NOCHECK,
                                                  FZ_ALL_ASSERTS & ~FZ_NOCHECK,
                                                  FZ_NOCHECK | FZ_NOSTORE | FZ_NOPUT};
    const struct fz_epoch *e = &program->epochs[epoch];
    const struct fz_step *first = NULL;
    unsigned asserts = e->asserts & taken[e->mode];

    if (fz_outer_epoch(program, e->window, false) == e)
        asserts &= ~(unsigned)FZ_NOSTORE;
    for (const struct fz_step *s = program->steps; s < program->steps + program->step_count; s++) {
        if (s->epoch != epoch)
            continue;
        first = first ? first : s;
        if (rc_calls[s->call].effect != RC_READS)
            asserts &= ~(unsigned)FZ_NOPUT;
        if (e->mode == RC_LOCK && s->rank != first->rank)
            asserts &= ~(unsigned)FZ_NOCHECK;
    }
    return asserts;
}

unsigned fz_granule(struct fz_form form)
{
    const struct rc_recipe *recipe = rc_layouts[form.layout].recipe;
    return fz_cells[form.cell].elements * (recipe ? recipe->granule : 1);
}

ptrdiff_t fz_place(struct fz_form form, unsigned count, unsigned index)
{
    const struct rc_recipe *recipe = rc_layouts[form.layout].recipe;
    const ptrdiff_t elements = fz_cells[form.cell].elements;
    const ptrdiff_t stride = fz_cells[form.cell].stride;

    if (!recipe)
        return index;
    return (recipe->place(index / elements, count / elements) * elements + index % elements) *
           stride;
}

static size_t with_margin(size_t bytes)
{
    return (bytes + 2 * (size_t)RC_SLOT_GRANULE - 1) / RC_SLOT_GRANULE * RC_SLOT_GRANULE;
}

struct fz_span fz_span_of(const struct fz_region *region, struct fz_form form)
{
    const size_t extent = rc_types[region->type].extent;
    ptrdiff_t lowest = 0;
    ptrdiff_t end = form.layout == RC_PLAIN ? region->count : 0;

    for (unsigned i = 0; form.layout != RC_PLAIN && i < region->count; i++) {
        const ptrdiff_t place = fz_place(form, region->count, i);
        lowest = place < lowest ? place : lowest;
        end = place >= end ? place + 1 : end;
    }
    const size_t anchor = with_margin((size_t)-lowest * extent);
    return (struct fz_span){anchor, anchor + with_margin((size_t)end * extent),
                            anchor - (size_t)-lowest * extent, anchor + (size_t)end * extent};
}

/* Elements stay aligned in a window whose base is not. */
size_t fz_lay_out(const struct fz_program *program, unsigned window, size_t anchors[FZ_MAX_ITEMS])
{
    size_t bytes = program->windows[window].skewed ? RC_SLOT_GRANULE - FZ_SKEW : 0;

    for (unsigned i = 0; i < program->region_count; i++) {
        if (program->regions[i].window != window)
            continue;
        const struct fz_span span = fz_span_of(&program->regions[i], program->regions[i].form);
        anchors[i] = bytes + span.anchor;
        bytes += span.bytes;
    }
    return bytes ? bytes : RC_SLOT_GRANULE;
}
