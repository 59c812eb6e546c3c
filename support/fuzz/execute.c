/* Runs a program. source.c writes the same calls as C, and must be kept in step. */
#include "support/buffer.h"
#include "support/check.h"
#include "support/fuzz/outcomes.h"
#include "support/runner.h"
#include "support/valgrind.h"

#include <stdlib.h>
#include <string.h>

struct buffer {
    struct fz_form form;
    struct fz_span span;
    unsigned char *memory;
};

struct issued {
    struct buffer origin;
    struct buffer result;
    MPI_Request request;
    MPI_Datatype derived[3];
    size_t derived_count;
    bool checked;
};

struct run {
    const struct fz_program *program;
    struct fz_outcomes *outcomes;
    struct rc_window windows[FZ_MAX_ITEMS];
    size_t anchors[FZ_MAX_ITEMS];
    struct issued issued[FZ_MAX_ITEMS];
};

static unsigned char *element_at(unsigned char *anchor, const struct fz_region *region,
                                 struct fz_form form, unsigned index)
{
    return anchor + fz_place(form, region->count, index) * (ptrdiff_t)rc_types[region->type].extent;
}

static void fill(unsigned char *anchor, const struct fz_region *region, struct fz_form form,
                 const struct fz_table *table)
{
    for (unsigned i = 0; i < region->count; i++)
        memcpy(element_at(anchor, region, form, i), table->rows[i % RC_BOUNDARY_PAIRS],
               rc_types[region->type].extent);
}

static bool is_allowed(const struct rc_type *type, const unsigned char *element,
                       const struct fz_allowed *allowed, unsigned row)
{
    for (unsigned i = 0; i < allowed->count; i++)
        if (memcmp(element, allowed->tables[i].rows[row], type->extent) == 0 ||
            rc_elements_equal(type, element, allowed->tables[i].rows[row]))
            return true;
    return false;
}

/* Wipes each element once it is checked, so that what is left must be all gap. */
static void check_and_wipe(const char *role, unsigned char *anchor, const struct fz_region *region,
                           struct fz_form form, const struct fz_allowed *allowed, int gap)
{
    const struct rc_type *type = &rc_types[region->type];
    unsigned wrong = 0;

    for (unsigned i = 0; i < region->count; i++) {
        unsigned char *element = element_at(anchor, region, form, i);
        const unsigned row = i % RC_BOUNDARY_PAIRS;
        if (!is_allowed(type, element, allowed, row) && wrong++ == 0)
            rc_fail("wrong", role, "%s element %u of %u should be %s%s, found %s", role, i,
                    region->count, rc_element_text(type, allowed->tables[0].rows[row]).text,
                    allowed->count > 1 ? " or what another order gives" : "",
                    rc_element_text(type, element).text);
        memset(element, gap, type->extent);
    }
}

static void check_gaps(const char *role, const unsigned char *memory, size_t bytes, int gap)
{
    size_t offset = 0;

    while (offset < bytes && memory[offset] == gap)
        offset++;
    RC_CHECK("gap", offset == bytes,
             "byte %zu of the %s belongs to no element, and was overwritten", offset, role);
}

static bool is_rank(const struct rc_window *window, unsigned rank)
{
    return window->size > 0 && (int)rank % window->size == window->rank;
}

static MPI_Comm communicator_for(const struct fz_window *w, MPI_Comm all)
{
    MPI_Comm comm;
    MPI_Comm node;
    int rank = 0;

    RC_MPI(MPI_Comm_rank(all, &rank));
    RC_MPI(MPI_Comm_split(all,
                          w->comm == FZ_SIBLINGS   ? rank % 2
                          : w->comm == FZ_ONE_RANK ? rank
                                                   : 0,
                          w->comm == FZ_REVERSED ? -rank : rank, &comm));
    if (w->flavour != RC_SHARED)
        return comm;
    RC_MPI(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
    RC_MPI(MPI_Comm_free(&comm));
    return node;
}

static void open_window(struct run *run, unsigned index, MPI_Comm all)
{
    const struct fz_program *p = run->program;
    const struct fz_window *w = &p->windows[index];
    const struct fz_epoch *first = fz_outer_epoch(p, index, false);
    struct rc_window *window = &run->windows[index];

    *window = rc_window_open(&(struct rc_window_spec){
        &rc_flavours[w->flavour], communicator_for(w, all), fz_lay_out(p, index, run->anchors),
        fz_units[w->unit].bytes, w->skewed ? FZ_SKEW : 0, .hints = fz_hints[w->hint].text});
    unsigned char *image = memset(rc_alloc(window->bytes, 1), FZ_TARGET_GAP, window->bytes);
    for (unsigned i = 0; i < p->region_count; i++)
        if (p->regions[i].window == index && is_rank(window, p->regions[i].rank))
            fill(image + run->anchors[i], &p->regions[i], p->regions[i].form,
                 &run->outcomes[i].old);
    if (first)
        rc_window_store(window, &rc_syncs[first->mode], 0, image, window->bytes);
    free(image);
}

static void close_window(struct run *run, unsigned index)
{
    const struct fz_program *p = run->program;
    const struct fz_epoch *last = fz_outer_epoch(p, index, true);
    struct rc_window *window = &run->windows[index];
    unsigned char *image = memset(rc_alloc(window->bytes, 1), FZ_TARGET_GAP, window->bytes);
    MPI_Comm comm = window->comm;

    if (last)
        rc_window_load(window, &rc_syncs[last->mode], 0, image, window->bytes);
    for (unsigned i = 0; i < p->region_count; i++)
        if (p->regions[i].window == index && is_rank(window, p->regions[i].rank))
            check_and_wipe("target", image + run->anchors[i], &p->regions[i], p->regions[i].form,
                           &run->outcomes[i].stored, FZ_TARGET_GAP);
    check_gaps("window", image, window->bytes, FZ_TARGET_GAP);
    free(image);
    rc_window_close(window);
    RC_MPI(MPI_Comm_free(&comm));
}

static struct buffer new_buffer(const struct fz_region *region, struct fz_form form, int gap)
{
    struct buffer buffer = {form, fz_span_of(region, form), NULL};

    buffer.memory = memset(rc_buffer_new(buffer.span.bytes), gap, buffer.span.bytes);
    (void)VALGRIND_MAKE_MEM_NOACCESS(buffer.memory, buffer.span.data_start);
    (void)VALGRIND_MAKE_MEM_NOACCESS(buffer.memory + buffer.span.data_end,
                                     buffer.span.bytes - buffer.span.data_end);
    return buffer;
}

static struct rc_shape build(const struct fz_region *region, struct fz_form form)
{
    const struct fz_cell *cell = &fz_cells[form.cell];
    struct rc_type element = rc_types[region->type];
    MPI_Datatype spaced;

    if (form.cell) {
        element.extent *= (size_t)cell->elements * cell->stride;
        RC_MPI(MPI_Type_vector((int)cell->elements, 1, (int)cell->stride, element.mpi, &spaced));
        RC_MPI(MPI_Type_create_resized(spaced, 0, (MPI_Aint)element.extent, &element.mpi));
        RC_MPI(MPI_Type_free(&spaced));
    }
    const struct rc_shape shape =
        rc_layout_build(&rc_layouts[form.layout], &element, (int)(region->count / cell->elements));
    if (form.cell)
        RC_MPI(MPI_Type_free(&element.mpi));
    return shape;
}

static struct rc_side describe(const struct fz_region *region, struct fz_form form, void *address)
{
    if (form.layout == RC_PLAIN)
        return (struct rc_side){address, region->count, rc_types[region->type].mpi};
    struct rc_shape shape = build(region, form);
    if (rc_layouts[form.layout].absolute)
        shape = rc_shape_at_address(shape, address);
    RC_MPI(MPI_Type_commit(&shape.type));
    return (struct rc_side){rc_layouts[form.layout].absolute ? MPI_BOTTOM : address, shape.count,
                            shape.type};
}

static void keep_or_free(struct issued *call, struct fz_form form, MPI_Datatype type)
{
    if (rc_layouts[form.layout].freed_at_once)
        RC_MPI(MPI_Type_free(&type));
    else if (form.layout != RC_PLAIN)
        call->derived[call->derived_count++] = type;
}

static void check_buffers(struct run *run, const struct fz_step *step)
{
    const struct fz_region *region = &run->program->regions[step->region];
    const struct fz_step_values *values = fz_values_of(run->outcomes, step);
    struct issued *call = &run->issued[step - run->program->steps];

    if (call->checked)
        return;
    call->checked = true;
    (void)VALGRIND_MAKE_MEM_DEFINED(call->origin.memory, call->origin.span.bytes);
    (void)VALGRIND_MAKE_MEM_DEFINED(call->result.memory, call->result.span.bytes);
    if (rc_calls[step->call].fetches)
        check_and_wipe("result", call->result.memory + call->result.span.anchor, region,
                       step->result, &values->fetched, FZ_RESULT_GAP);
    check_gaps("result", call->result.memory, call->result.span.bytes, FZ_RESULT_GAP);
    check_and_wipe("origin", call->origin.memory + call->origin.span.anchor, region, step->origin,
                   &(struct fz_allowed){1, {values->operand}}, FZ_ORIGIN_GAP);
    check_gaps("origin", call->origin.memory, call->origin.span.bytes, FZ_ORIGIN_GAP);
}

static void finish(const struct fz_step *step, struct issued *call, int target, MPI_Win win)
{
    if (step->finish == FZ_WAIT)
        RC_MPI(MPI_Wait(&call->request, MPI_STATUS_IGNORE));
    else if (step->finish == FZ_FLUSH)
        RC_MPI(MPI_Win_flush(target, win));
    else if (step->finish == FZ_FLUSH_ALL)
        RC_MPI(MPI_Win_flush_all(win));
    else if (step->finish == FZ_FLUSH_LOCAL)
        RC_MPI(MPI_Win_flush_local(target, win));
    else
        RC_MPI(MPI_Win_flush_local_all(win));
}

static void issue(struct run *run, const struct fz_step *step, const struct rc_window *window)
{
    const struct fz_region *region = &run->program->regions[step->region];
    const struct fz_step_values *values = fz_values_of(run->outcomes, step);
    struct issued *call = &run->issued[step - run->program->steps];
    struct rc_operation o = {.rank = (int)region->rank % window->size,
                             .op = fz_op_of(step)->mpi,
                             .win = window->win,
                             .compare = values->compare.rows[0]};

    call->origin = new_buffer(region, step->origin, FZ_ORIGIN_GAP);
    call->result = new_buffer(region, step->result, FZ_RESULT_GAP);
    fill(call->origin.memory + call->origin.span.anchor, region, step->origin, &values->operand);
    o.displacement = rc_displacement(window, o.rank, run->anchors[step->region]);
    o.origin = describe(region, step->origin, call->origin.memory + call->origin.span.anchor);
    o.result = describe(region, step->result, call->result.memory + call->result.span.anchor);
    o.target = describe(region, region->form, NULL);
    if (!rc_calls[step->call].issue(&o, &call->request))
        rc_case_leave();
    keep_or_free(call, step->origin, o.origin.type);
    keep_or_free(call, step->result, o.result.type);
    keep_or_free(call, region->form, o.target.type);
    if (step->finish != FZ_AT_END) {
        finish(step, call, o.rank, o.win);
        check_buffers(run, step);
    }
}

static void release(struct run *run, const struct fz_step *step)
{
    struct issued *call = &run->issued[step - run->program->steps];

    check_buffers(run, step);
    for (size_t i = 0; i < call->derived_count; i++)
        RC_MPI(MPI_Type_free(&call->derived[i]));
    rc_buffer_free(call->origin.memory, call->origin.span.bytes, "origin buffer");
    rc_buffer_free(call->result.memory, call->result.span.bytes, "result buffer");
}

/* `target` is what a single lock locks; -1 if this rank has nothing to do there. */
static void open_epoch(const struct rc_window *window, unsigned mode, unsigned asserts, int target)
{
    const int opening = fz_mpi_asserts(asserts) & ~MPI_MODE_NOSUCCEED;
    MPI_Group everyone;

    if (mode < RC_FENCE)
        RC_MPI(MPI_Barrier(window->comm));
    if (mode == RC_FENCE) {
        RC_MPI(MPI_Win_fence(opening, window->win));
    } else if (mode == RC_LOCK_ALL) {
        RC_MPI(MPI_Win_lock_all(opening, window->win));
    } else if (mode == RC_PSCW) {
        RC_MPI(MPI_Win_get_group(window->win, &everyone));
        RC_MPI(MPI_Win_post(everyone, opening, window->win));
        if (asserts & FZ_NOCHECK)
            RC_MPI(MPI_Barrier(window->comm));
        RC_MPI(MPI_Win_start(everyone, opening & MPI_MODE_NOCHECK, window->win));
        RC_MPI(MPI_Group_free(&everyone));
    } else if (target >= 0) {
        RC_MPI(MPI_Win_lock(mode == RC_LOCK ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, target, opening,
                            window->win));
    }
}

static void close_epoch(const struct rc_window *window, unsigned mode, unsigned asserts, int target)
{
    if (mode == RC_FENCE) {
        RC_MPI(MPI_Win_fence(asserts & FZ_NOSUCCEED ? MPI_MODE_NOSUCCEED : 0, window->win));
    } else if (mode == RC_LOCK_ALL) {
        RC_MPI(MPI_Win_unlock_all(window->win));
    } else if (mode == RC_PSCW) {
        RC_MPI(MPI_Win_complete(window->win));
        RC_MPI(MPI_Win_wait(window->win));
    } else if (target >= 0) {
        RC_MPI(MPI_Win_unlock(target, window->win));
    }
    if (mode < RC_FENCE)
        RC_MPI(MPI_Barrier(window->comm));
}

static void run_epoch(struct run *run, unsigned index)
{
    const struct fz_program *p = run->program;
    const struct rc_window *window = &run->windows[p->epochs[index].window];
    const unsigned asserts = fz_true_asserts(p, index);
    unsigned own[FZ_MAX_ITEMS];
    unsigned count = 0;

    for (unsigned i = 0; i < p->step_count; i++)
        if (p->steps[i].epoch == index && is_rank(window, p->steps[i].rank))
            own[count++] = i;
    const int target = count ? (int)p->regions[p->steps[own[0]].region].rank % window->size : -1;
    open_epoch(window, p->epochs[index].mode, asserts, target);
    for (unsigned i = 0; i < count; i++)
        issue(run, &p->steps[own[i]], window);
    for (unsigned i = 0; i < count; i++)
        if (run->issued[own[i]].request != MPI_REQUEST_NULL)
            RC_MPI(MPI_Wait(&run->issued[own[i]].request, MPI_STATUS_IGNORE));
    close_epoch(window, p->epochs[index].mode, asserts, target);
    for (unsigned i = 0; i < count; i++)
        release(run, &p->steps[own[i]]);
}

void fz_execute(const struct fz_program *program, MPI_Comm world)
{
    struct rc_case everyone = {.comm = world};
    struct run run = {.program = program};

    /* Other communicators would go on without this one, so a failed call has to end the launch. */
    rc_case_exit = NULL;
    RC_MPI(MPI_Comm_rank(world, &everyone.rank));
    MPI_Comm all = rc_first_ranks(&everyone, (int)program->ranks);
    if (all == MPI_COMM_NULL)
        return;
    run.outcomes = fz_outcomes_of(program);
    for (unsigned i = 0; i < program->window_count; i++)
        open_window(&run, i, all);
    for (unsigned i = 0; i < program->epoch_count; i++)
        run_epoch(&run, i);
    for (unsigned i = 0; i < program->window_count; i++)
        close_window(&run, i);
    free(run.outcomes);
    RC_MPI(MPI_Comm_free(&all));
}
