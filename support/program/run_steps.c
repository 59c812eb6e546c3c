/* The part of the interpreter that makes calls, and fills and checks elements. */
#include "support/program/run.h"
#include "support/runtime/runner.h"
#include "support/runtime/valgrind.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

static unsigned char *element_at(const struct fz_elements *e, unsigned index)
{
    return e->anchor +
           fz_place(e->view.form, e->view.count, index) * (ptrdiff_t)rc_types[e->view.type].extent;
}

void fz_fill(const struct fz_elements *elements, const struct fz_table *table)
{
    for (unsigned i = 0; i < elements->view.count; i++)
        memcpy(element_at(elements, i),
               table->rows[fz_row(elements->outcomes, elements->first + i)],
               rc_types[elements->view.type].extent);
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

void fz_check_and_wipe(const char *role, const struct fz_elements *elements,
                       const struct fz_allowed *allowed, int gap)
{
    const struct rc_type *type = &rc_types[elements->view.type];
    unsigned wrong = 0;

    for (unsigned i = 0; i < elements->view.count; i++) {
        unsigned char *element = element_at(elements, i);
        const unsigned row = fz_row(elements->outcomes, elements->first + i);
        if (!is_allowed(type, element, allowed, row) && wrong++ == 0)
            rc_fail("wrong", role, "%s element %u of %u should be %s%s, found %s", role, i,
                    elements->view.count, rc_element_text(type, allowed->tables[0].rows[row]).text,
                    allowed->count > 1 ? " or what another order gives" : "",
                    rc_element_text(type, element).text);
        memset(element, gap, type->extent);
    }
    for (unsigned i = elements->view.count; i < fz_capacity(elements->view.form, i); i++)
        if (*element_at(elements, i) != gap && wrong++ == 0)
            rc_fail("wrong", role, "%s element %u was overwritten, although the call moves only %u",
                    role, i, elements->view.count);
}

void fz_check_gaps(const char *role, const unsigned char *memory, size_t bytes, int gap)
{
    size_t offset = memory[0] == gap && memcmp(memory, memory + 1, bytes - 1) == 0 ? bytes : 0;

    while (offset < bytes && memory[offset] == gap)
        offset++;
    RC_CHECK("gap", offset == bytes,
             "byte %zu of the %s belongs to no element, and was overwritten", offset, role);
}

static struct fz_elements elements_in(const struct fz_run *run, const struct fz_step *step,
                                      const struct fz_buffer *buffer, struct fz_form form)
{
    struct fz_elements elements = {buffer->memory.start + buffer->span.anchor,
                                   fz_view_of(run->program, step), &run->outcomes[step->region],
                                   fz_first_element(run->program, step)};

    elements.view.form = form;
    return elements;
}

static struct fz_buffer new_buffer(struct fz_run *run, unsigned index, unsigned slot_kind,
                                   struct fz_form form, int gap)
{
    const struct fz_step *step = &run->program->steps[index];
    const struct fz_region view = fz_view_of(run->program, step);
    const struct fz_span span = fz_span_of(&view, form);
    struct fz_memory memory = {fz_true_memory(step->memory, span.bytes), .bytes = span.bytes};

    fz_memory_obtain(&memory, run->stack, slot_kind, index);
    memset(memory.start, gap, span.bytes);
    (void)VALGRIND_MAKE_MEM_NOACCESS(memory.start, span.data_start);
    (void)VALGRIND_MAKE_MEM_NOACCESS(memory.start + span.data_end, span.bytes - span.data_end);
    return (struct fz_buffer){span, memory};
}

void fz_prepare(struct fz_run *run, unsigned step)
{
    const struct fz_step *s = &run->program->steps[step];
    struct fz_issued *call = &run->issued[step];

    call->origin = new_buffer(run, step, FZ_ORIGIN_SLOTS, s->origin, FZ_ORIGIN_GAP);
    call->result = new_buffer(run, step, FZ_RESULT_SLOTS, s->result, FZ_RESULT_GAP);
    call->requests = rc_alloc(fz_call_count(run->program, s), sizeof(MPI_Request));
    const struct fz_elements origin = elements_in(run, s, &call->origin, s->origin);
    fz_fill(&origin, &fz_values_of(run->outcomes, s)->operand);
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

static struct rc_side describe_recorded(struct fz_form form, void *address)
{
    const struct fz_datatype *datatype = fz_datatype_at(form.datatype);
    const bool absolute = rc_layouts[form.layout].absolute;
    MPI_Aint start = 0;

    if (absolute)
        RC_MPI(MPI_Get_address(address, &start));
    MPI_Datatype type =
        fz_datatype_build(datatype->root, absolute ? start - (MPI_Aint)datatype->low : 0);
    if (form.layout != RC_PLAIN)
        RC_MPI(MPI_Type_commit(&type));
    return (struct rc_side){absolute ? MPI_BOTTOM : address, datatype->instances, type};
}

static struct rc_side describe(const struct fz_region *region, struct fz_form form, void *address)
{
    if (form.datatype)
        return describe_recorded(form, address);
    if (form.layout == RC_PLAIN)
        return (struct rc_side){address, region->count, rc_types[region->type].mpi};
    struct rc_shape shape = build(region, form);
    if (rc_layouts[form.layout].absolute)
        shape = rc_shape_at_address(shape, address);
    RC_MPI(MPI_Type_commit(&shape.type));
    return (struct rc_side){rc_layouts[form.layout].absolute ? MPI_BOTTOM : address, shape.count,
                            shape.type};
}

static void keep_or_free(struct fz_issued *call, const struct fz_step *step, struct fz_form form,
                         MPI_Datatype type)
{
    if (fz_frees_at_once(step, form))
        RC_MPI(MPI_Type_free(&type));
    else if (form.layout != RC_PLAIN)
        call->derived[call->derived_count++] = type;
}

static void make_call(struct fz_run *run, unsigned index, unsigned number)
{
    const struct fz_step *step = &run->program->steps[index];
    struct fz_region view = fz_view_of(run->program, step);
    struct fz_issued *call = &run->issued[index];
    const struct rc_window *window = &run->windows[view.window];
    const unsigned skipped = number * fz_call_length(run->program, step);
    const unsigned element = fz_first_element(run->program, step) + skipped;
    const size_t extent = rc_types[view.type].extent;
    struct rc_operation o = {.rank = (int)view.rank % window->size,
                             .op = fz_op_of(step)->mpi,
                             .win = window->win,
                             .compare =
                                 fz_values_of(run->outcomes, step)
                                     ->compare.rows[fz_row(&run->outcomes[step->region], element)]};

    view.count /= fz_call_count(run->program, step);
    o.displacement = rc_displacement(window, o.rank, run->anchors[step->region] + element * extent);
    o.origin = describe(&view, step->origin,
                        call->origin.memory.start + call->origin.span.anchor + skipped * extent);
    o.result = describe(&view, step->result,
                        call->result.memory.start + call->result.span.anchor + skipped * extent);
    o.target = describe(&view, view.form, NULL);
    if (!rc_calls[step->call].issue(&o, &call->requests[number]))
        rc_case_leave();
    keep_or_free(call, step, step->origin, o.origin.type);
    keep_or_free(call, step, step->result, o.result.type);
    keep_or_free(call, step, view.form, o.target.type);
}

void fz_issue(struct fz_run *run, unsigned step)
{
    for (unsigned i = 0; i < fz_call_count(run->program, &run->program->steps[step]); i++)
        make_call(run, step, i);
}

void fz_await(struct fz_run *run, unsigned step)
{
    for (unsigned i = 0; i < fz_call_count(run->program, &run->program->steps[step]); i++)
        RC_MPI(MPI_Wait(&run->issued[step].requests[i], MPI_STATUS_IGNORE));
}

static void test_until_done(struct fz_run *run, unsigned step)
{
    for (unsigned i = 0; i < fz_call_count(run->program, &run->program->steps[step]); i++)
        for (int done = 0; !done; sched_yield())
            RC_MPI_POLL(MPI_Test(&run->issued[step].requests[i], &done, MPI_STATUS_IGNORE));
}

void fz_finish(struct fz_run *run, unsigned step)
{
    const unsigned finish = run->program->steps[step].finish;
    const struct fz_region *region = &run->program->regions[run->program->steps[step].region];
    const int target = (int)region->rank % run->windows[region->window].size;
    MPI_Win win = run->windows[region->window].win;

    if (finish == FZ_TEST)
        test_until_done(run, step);
    else if (finish == FZ_FLUSH)
        RC_MPI(MPI_Win_flush(target, win));
    else if (finish == FZ_FLUSH_ALL)
        RC_MPI(MPI_Win_flush_all(win));
    else if (finish == FZ_FLUSH_LOCAL)
        RC_MPI(MPI_Win_flush_local(target, win));
    else
        RC_MPI(MPI_Win_flush_local_all(win));
}

void fz_check_buffers(struct fz_run *run, unsigned step)
{
    const struct fz_step *s = &run->program->steps[step];
    const struct fz_step_values *values = fz_values_of(run->outcomes, s);
    const struct fz_issued *call = &run->issued[step];
    const struct fz_elements origin = elements_in(run, s, &call->origin, s->origin);
    const struct fz_elements result = elements_in(run, s, &call->result, s->result);

    (void)VALGRIND_MAKE_MEM_DEFINED(call->origin.memory.start, call->origin.span.bytes);
    (void)VALGRIND_MAKE_MEM_DEFINED(call->result.memory.start, call->result.span.bytes);
    if (rc_calls[s->call].fetches)
        fz_check_and_wipe("result", &result, &values->fetched, FZ_RESULT_GAP);
    fz_check_gaps("result", call->result.memory.start, call->result.span.bytes, FZ_RESULT_GAP);
    fz_check_and_wipe("origin", &origin, &(struct fz_allowed){1, {values->operand}}, FZ_ORIGIN_GAP);
    fz_check_gaps("origin", call->origin.memory.start, call->origin.span.bytes, FZ_ORIGIN_GAP);
}

void fz_release(struct fz_run *run, unsigned step)
{
    struct fz_issued *call = &run->issued[step];

    for (size_t i = 0; i < call->derived_count; i++)
        RC_MPI(MPI_Type_free(&call->derived[i]));
    fz_memory_release(&call->origin.memory, "origin buffer");
    fz_memory_release(&call->result.memory, "result buffer");
    free(call->requests);
}
