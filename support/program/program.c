#include "support/program/program.h"

#include "support/api/transfer.h"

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
    {"test", NULL},
    {"later", NULL},
    {"wait_late", NULL},
};

const struct fz_unit fz_units[] = {{"1", 1}, {"4", 4}, {"2", 2}, {"8", 8}, {"3", 3}, {"96", 96}};

const struct fz_cell fz_cells[] = {
    {"single", 1, 1}, {"two", 2, 1}, {"two_apart", 2, 2}, {"three_apart", 3, 2}};

const struct fz_choice fz_overlaps[] = {{"none", NULL}, {"inside", NULL}, {"across", NULL}};
const struct fz_choice fz_groups[] = {{"everyone", NULL}, {"partners", NULL}, {"involved", NULL}};
const struct fz_choice fz_parts[] = {{"whole", NULL}, {"last", NULL}, {"each", NULL}};

const struct fz_choice fz_places[] = {
    {"apart", NULL}, {"next", NULL}, {"far", NULL}, {"level", NULL}};

const struct fz_choice fz_memories[] = {{"usual", NULL}, {"heap", NULL},   {"alloc_mem", NULL},
                                        {"stack", NULL}, {"static", NULL}, {"mapped", NULL}};

const struct fz_traffic fz_traffics[] = {
    {.name = "none"},
    {.name = "barrier"},
    {"message", .ints = 2},
    {"allreduce", .ints = 2, .reduces = true},
    {"long_message", .ints = 20000},
    {"pending_message", .ints = 2, .pending = true},
    {"pending_allreduce", .ints = 2, .reduces = true, .pending = true},
    {"pending_long_message", .ints = 20000, .pending = true},
};

const struct rc_op *fz_op_of(const struct fz_step *step)
{
    const enum rc_effect effect = rc_calls[step->call].effect;
    if (effect == RC_ACCUMULATES)
        return &rc_ops[step->op];
    return &rc_ops[effect == RC_READS ? RC_NO_OP : RC_REPLACE];
}

unsigned fz_first_element(const struct fz_program *program, const struct fz_step *step)
{
    return step->part == FZ_LAST ? program->regions[step->region].count - 1 : 0;
}

struct fz_region fz_view_of(const struct fz_program *program, const struct fz_step *step)
{
    struct fz_region view = program->regions[step->region];

    view.count -= fz_first_element(program, step);
    return view;
}

unsigned fz_call_length(const struct fz_program *program, const struct fz_step *step)
{
    if (step->part == FZ_WHOLE)
        return program->regions[step->region].count;
    return step->length ? step->length : 1;
}

unsigned fz_call_count(const struct fz_program *program, const struct fz_step *step)
{
    if (step->part != FZ_EACH)
        return !step->idle;
    return program->regions[step->region].count / fz_call_length(program, step);
}

int fz_unit_of(const struct fz_window *window)
{
    return window->unit_bytes ? (int)window->unit_bytes : fz_units[window->unit].bytes;
}

const char *fz_hints_of(const struct fz_window *window)
{
    return window->info ? fz_text_at(window->info) : fz_hints[window->hint].text;
}

bool fz_frees_at_once(const struct fz_step *step, struct fz_form form)
{
    return form.layout != RC_PLAIN && (step->frees || rc_layouts[form.layout].freed_at_once);
}

unsigned fz_true_memory(unsigned memory, size_t bytes)
{
    return (memory == FZ_STACK || memory == FZ_STATIC) && bytes > FZ_SLOT_BYTES ? FZ_USUAL : memory;
}

unsigned fz_granule(struct fz_form form)
{
    const struct rc_recipe *recipe = rc_layouts[form.layout].recipe;
    return fz_cells[form.cell].elements * (recipe ? recipe->granule : 1);
}

unsigned fz_capacity(struct fz_form form, unsigned count)
{
    return form.datatype ? (unsigned)fz_datatype_at(form.datatype)->elements : count;
}

/* The addresses in a datatype for MPI_BOTTOM are those of the program that was recorded. It is
 * moved so that its lowest element is the buffer's first. */
static ptrdiff_t recorded_place(struct fz_form form, int64_t offset)
{
    const struct fz_datatype *datatype = fz_datatype_at(form.datatype);

    return (offset - (rc_layouts[form.layout].absolute ? datatype->low : 0)) / datatype->width;
}

ptrdiff_t fz_place(struct fz_form form, unsigned count, unsigned index)
{
    const struct rc_recipe *recipe = rc_layouts[form.layout].recipe;
    const ptrdiff_t elements = fz_cells[form.cell].elements;
    const ptrdiff_t stride = fz_cells[form.cell].stride;

    if (!recipe)
        return index;
    if (form.datatype)
        return recorded_place(form, fz_datatype_offset(fz_datatype_at(form.datatype), index));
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

    if (form.datatype) {
        const ptrdiff_t low = recorded_place(form, fz_datatype_at(form.datatype)->low);
        const ptrdiff_t high = recorded_place(form, fz_datatype_at(form.datatype)->high);
        lowest = low < 0 ? low : 0;
        end = high > 0 ? high : 0;
    }
    for (unsigned i = 0; form.layout != RC_PLAIN && !form.datatype && i < region->count; i++) {
        const ptrdiff_t offset = fz_place(form, region->count, i);
        if (offset < lowest)
            lowest = offset;
        if (offset >= end)
            end = offset + 1;
    }
    const size_t anchor = with_margin((size_t)-lowest * extent);
    return (struct fz_span){anchor, anchor + with_margin((size_t)end * extent),
                            anchor - (size_t)-lowest * extent, anchor + (size_t)end * extent};
}

/* Two regions can share a displacement only if their ranks are sure to differ. */
unsigned fz_true_place(const struct fz_program *program, unsigned region)
{
    const struct fz_region *own = &program->regions[region];
    const struct fz_window *w = &program->windows[own->window];
    const struct fz_region *before = NULL;

    for (const struct fz_region *other = program->regions; other < own; other++)
        if (other->window == own->window)
            before = other;
    if (!before)
        return FZ_APART;
    const bool can_share = w->comm <= FZ_REVERSED && w->flavour != RC_SHARED &&
                           own->rank % program->ranks != before->rank % program->ranks &&
                           before->place != FZ_LEVEL && !before->form.layout && !own->form.layout;
    return own->place != FZ_LEVEL || can_share ? own->place : FZ_APART;
}

/* Returns the first offset from `least` on that is a multiple of the displacement unit, and at
 * which the elements are aligned even if the window's base is not. */
static size_t next_anchor(const struct fz_window *w, const struct fz_region *region, size_t least)
{
    const size_t extent = rc_types[region->type].extent | _Alignof(max_align_t);
    const size_t alignment = extent & -extent;

    while (least % (size_t)fz_unit_of(w) || (least + (w->skewed ? FZ_SKEW : 0)) % alignment)
        least++;
    return least;
}

size_t fz_lay_out(const struct fz_program *program, unsigned window, size_t anchors[FZ_MAX_ITEMS])
{
    enum { FAR_BYTES = 1 << 16 };
    const struct fz_window *w = &program->windows[window];
    const size_t start = w->skewed ? RC_SLOT_GRANULE - FZ_SKEW : 0;
    size_t bytes = start;
    size_t data_end = 0;
    size_t anchor = 0;

    for (unsigned i = 0; i < program->region_count; i++) {
        const struct fz_region *region = &program->regions[i];
        if (region->window != window)
            continue;
        const struct fz_span span = fz_span_of(region, region->form);
        const unsigned place = fz_true_place(program, i);
        if (place == FZ_APART)
            anchor = bytes + span.anchor;
        if (place == FZ_NEXT)
            anchor = data_end + span.anchor - span.data_start;
        while (place == FZ_FAR && anchor < bytes + span.anchor)
            anchor += FAR_BYTES;
        anchors[i] = anchor = next_anchor(w, region, anchor);
        if (anchor + span.data_end - span.anchor > data_end)
            data_end = anchor + span.data_end - span.anchor;
        bytes = start + with_margin(data_end - start);
    }
    return bytes ? bytes : RC_SLOT_GRANULE;
}
