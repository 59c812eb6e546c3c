/* The part of the writer of C that makes calls, and fills and checks elements. */
#include "support/program/source.h"

#include <ctype.h>

enum side { ORIGIN, RESULT, TARGET, SIDES };

bool fz_has_own_comm(const struct fz_window *window)
{
    return window->comm != FZ_SAME || window->flavour == RC_SHARED;
}

struct fz_phrase fz_own_rank(const struct fz_writer *w, unsigned window)
{
    return fz_has_own_comm(&w->program->windows[window]) ? fz_phrase("rank%u", window)
                                                         : fz_phrase("rank");
}

struct fz_phrase fz_rank_in(const struct fz_writer *w, unsigned window, unsigned rank)
{
    if (fz_has_own_comm(&w->program->windows[window]) && rank > 0)
        return fz_phrase("%u %% size%u", rank, window);
    return fz_phrase("%u", rank % w->program->ranks);
}

struct fz_phrase fz_being_rank(const struct fz_writer *w, unsigned window, unsigned rank)
{
    return fz_phrase("%s == %s", fz_own_rank(w, window).text, fz_rank_in(w, window, rank).text);
}

size_t fz_anchor_of(const struct fz_writer *w, unsigned region)
{
    size_t anchors[FZ_MAX_ITEMS];

    fz_lay_out(w->program, w->program->regions[region].window, anchors);
    return anchors[region];
}

static struct fz_phrase offset_of(struct fz_form form, unsigned count)
{
    const struct rc_recipe *recipe = rc_layouts[form.layout].recipe;
    const struct fz_cell *cell = &fz_cells[form.cell];

    if (!recipe)
        return fz_phrase("i");
    if (form.datatype)
        return fz_datatype_place(form);
    if (!form.cell)
        return fz_phrase("place_%s(i, %u)", recipe->name, count);
    return fz_phrase("(place_%s(i / %u, %u) * %u + i %% %u) * %u", recipe->name, cell->elements,
                     count / cell->elements, cell->elements, cell->elements, cell->stride);
}

void fz_write_room(struct fz_writer *w, const char *name, unsigned memory, size_t bytes)
{
    if (memory == FZ_STACK || memory == FZ_STATIC) {
        fz_line(w, "%s_Alignas(16) char %s_room[%zu];", memory == FZ_STATIC ? "static " : "", name,
                bytes);
    } else if (memory == FZ_ALLOC_MEM) {
        fz_line(w, "char *%s_room;", name);
        fz_line(w, "MPI_Alloc_mem(%zu, MPI_INFO_NULL, &%s_room);", bytes, name);
    } else if (memory == FZ_MAPPED) {
        fz_line(w, "char *%s_room = mmap(NULL, %zu, PROT_READ | PROT_WRITE, %s, -1, 0);", name,
                bytes, "MAP_PRIVATE | MAP_ANONYMOUS");
    } else {
        fz_line(w, "char *%s_room = malloc(%zu);", name, bytes);
    }
}

void fz_write_room_end(struct fz_writer *w, const char *name, unsigned memory, size_t bytes)
{
    if (memory == FZ_MAPPED)
        fz_line(w, "munmap(%s_room, %zu);", name, bytes);
    else if (memory != FZ_STACK && memory != FZ_STATIC)
        fz_line(w, "%s(%s_room);", memory == FZ_ALLOC_MEM ? "MPI_Free_mem" : "free", name);
}

/* A C expression for the row of values that element i takes. */
static struct fz_phrase row_of(const struct fz_outcomes *o)
{
    return o->last_element
               ? fz_phrase("i == %u ? %u : i %% %u", o->last_element, o->period, o->period)
               : fz_phrase("i %% %u", o->period);
}

static unsigned count_of(const struct fz_writer *w, const struct fz_array *array)
{
    return w->program->regions[array->region].count - array->first;
}

void fz_write_fill(struct fz_writer *w, const struct fz_array *array, const char *table)
{
    const struct fz_outcomes *o = &w->outcomes[array->region];
    const unsigned count = count_of(w, array);

    if (count == 1 && !array->form.layout)
        fz_line(w, "%s[0] = %s[%u];", array->name.text, table, fz_row(o, array->first));
    else
        fz_line(w, "for (long i = 0; i < %u; i++) %s[%s] = %s[%s];", count, array->name.text,
                offset_of(array->form, count).text, table, row_of(o).text);
}

void fz_write_check(struct fz_writer *w, const struct fz_array *array, const char *table,
                    unsigned orders)
{
    const struct fz_outcomes *o = &w->outcomes[array->region];
    const unsigned count = count_of(w, array);
    const char *name = array->name.text;
    const struct fz_phrase more = fz_phrase(", %u", orders);
    const char *last = o->step_count > 1 ? more.text : "";

    if (count == 1 && !array->form.layout)
        fz_line(w, "check%u(\"%s\", 0, %s, &%s[%u]%s);", array->region, name, name, table,
                fz_row(o, array->first), last);
    else
        fz_line(w, "for (long i = 0; i < %u; i++) check%u(\"%s\", i, &%s[%s], &%s[%s]%s);", count,
                array->region, name, name, offset_of(array->form, count).text, table,
                row_of(o).text, last);
}

static struct fz_array array_of(const struct fz_writer *w, unsigned index, enum side side)
{
    static const char *const names[SIDES] = {"origin", "result", "target"};
    const struct fz_step *step = &w->program->steps[index];
    const struct fz_form forms[SIDES] = {step->origin, step->result,
                                         w->program->regions[step->region].form};

    return (struct fz_array){fz_phrase("%s%u", names[side], index), step->region, forms[side],
                             fz_first_element(w->program, step)};
}

static bool has_buffer(const struct fz_step *step, enum side side)
{
    return side == ORIGIN ? rc_calls[step->call].effect != RC_READS
                          : side == RESULT && rc_calls[step->call].fetches;
}

static struct fz_span span_of(const struct fz_writer *w, unsigned index, enum side side)
{
    const struct fz_region view = fz_view_of(w->program, &w->program->steps[index]);
    return fz_span_of(&view, array_of(w, index, side).form);
}

static int instances_of(const struct fz_writer *w, const struct fz_array *array)
{
    if (array->form.datatype)
        return (int)fz_datatype_at(array->form.datatype)->instances;
    return rc_layouts[array->form.layout].recipe->instances(
        (int)(count_of(w, array) / fz_cells[array->form.cell].elements));
}

static void write_type(struct fz_writer *w, const struct fz_array *array)
{
    const struct rc_layout *layout = &rc_layouts[array->form.layout];
    const struct fz_cell *cell = &fz_cells[array->form.cell];
    const struct rc_type *type = &rc_types[w->program->regions[array->region].type];
    const char *name = array->name.text;

    if (array->form.cell)
        fz_line(w, "MPI_Datatype %s_cell = cell(%u, %u, %s, %zu);", name, cell->elements,
                cell->stride, type->mpi_source, type->extent);
    fz_line(w, "MPI_Datatype %s_type = %s(%u, %s, %zu);", name, layout->recipe->name,
            count_of(w, array) / cell->elements,
            array->form.cell ? fz_phrase("%s_cell", name).text : type->mpi_source,
            type->extent * cell->elements * cell->stride);
    if (array->form.cell)
        fz_line(w, "MPI_Type_free(&%s_cell);", name);
    if (layout->absolute)
        fz_line(w, "%s_type = at_address(%d, %s_type, %s);", name, instances_of(w, array), name,
                name);
}

/* Makes or frees the step's datatypes that are, or are not, freed as soon as the call returns. */
static void write_types(struct fz_writer *w, unsigned index, bool at_once, bool making)
{
    for (enum side side = ORIGIN; side < SIDES; side++) {
        const struct fz_array array = array_of(w, index, side);
        if (!array.form.layout ||
            fz_frees_at_once(&w->program->steps[index], array.form) != at_once)
            continue;
        if (making && array.form.datatype)
            fz_write_datatype_use(w, &array);
        else if (making)
            write_type(w, &array);
        else
            fz_line(w, "MPI_Type_free(&%s_type);", array.name.text);
    }
}

void fz_write_preparation(struct fz_writer *w, unsigned step)
{
    const struct fz_step *s = &w->program->steps[step];

    for (enum side side = ORIGIN; side < SIDES; side++) {
        if (!has_buffer(s, side))
            continue;
        const struct fz_array array = array_of(w, step, side);
        const struct fz_span span = span_of(w, step, side);
        fz_write_room(w, array.name.text, fz_true_memory(s->memory, span.bytes), span.bytes);
        fz_line(w, "T%u *%s = (T%u *)((char *)memset(%s_room, GAP, %zu) + %zu);", s->region,
                array.name.text, s->region, array.name.text, span.bytes, span.anchor);
        if (side == ORIGIN)
            fz_write_fill(w, &array, fz_phrase("sent%u", step).text);
    }
    write_types(w, step, false, true);
    if (rc_calls[s->call].has_request)
        fz_line(w, "MPI_Request request%u[%u];", step, fz_call_count(w->program, s));
}

void fz_write_release(struct fz_writer *w, unsigned step)
{
    const struct fz_step *s = &w->program->steps[step];

    write_types(w, step, false, false);
    for (enum side side = ORIGIN; side < SIDES; side++) {
        const size_t bytes = span_of(w, step, side).bytes;
        if (has_buffer(s, side))
            fz_write_room_end(w, array_of(w, step, side).name.text,
                              fz_true_memory(s->memory, bytes), bytes);
    }
}

static struct fz_phrase target_arguments(const struct fz_writer *w, const struct fz_step *step)
{
    const struct fz_region *r = &w->program->regions[step->region];
    const struct fz_window *window = &w->program->windows[r->window];
    const struct fz_phrase rank = fz_rank_in(w, r->window, r->rank);
    const size_t unit = (size_t)fz_unit_of(window);
    const size_t extent = rc_types[r->type].extent;
    const size_t offset =
        fz_anchor_of(w, step->region) + fz_first_element(w->program, step) * extent;

    return fz_phrase(
        "%s, %s%zu%s", rank.text,
        window->flavour == RC_DYNAMIC ? fz_phrase("start%u[%s] + ", r->window, rank.text).text : "",
        offset / unit,
        step->part == FZ_EACH
            ? fz_phrase(" + i * %zu", fz_call_length(w->program, step) * extent / unit).text
            : "");
}

/* With a comma at the end, unless it is the target's. */
static struct fz_phrase side_arguments(const struct fz_writer *w, unsigned index, enum side side)
{
    const struct fz_step *step = &w->program->steps[index];
    const struct fz_array array = array_of(w, index, side);
    const bool absolute = rc_layouts[array.form.layout].absolute;
    const char *element = rc_types[w->program->regions[step->region].type].mpi_source;
    const struct fz_phrase address =
        fz_phrase("%s%s", absolute ? "MPI_BOTTOM" : array.name.text,
                  step->length            ? fz_phrase(" + i * %u", step->length).text
                  : step->part == FZ_EACH ? " + i"
                                          : "");
    const struct fz_phrase type =
        array.form.layout
            ? fz_phrase("%d, %s_type",
                        absolute && !array.form.datatype ? 1 : instances_of(w, &array),
                        array.name.text)
            : fz_phrase("%u, %s", fz_capacity(array.form, fz_call_length(w->program, step)),
                        element);

    if (side == TARGET)
        return rc_calls[step->call].one_element
                   ? fz_phrase("%s, %s", element, target_arguments(w, step).text)
                   : fz_phrase("%s, %s", target_arguments(w, step).text, type.text);
    if (!has_buffer(step, side))
        return (struct fz_phrase){""};
    return rc_calls[step->call].one_element ? fz_phrase("%s, ", address.text)
                                            : fz_phrase("%s, %s, ", address.text, type.text);
}

static struct fz_phrase loop_of(const struct fz_writer *w, const struct fz_step *step)
{
    return step->part == FZ_EACH
               ? fz_phrase("for (long i = 0; i < %u; i++) ", fz_call_count(w->program, step))
               : (struct fz_phrase){""};
}

static struct fz_phrase request_of(const struct fz_writer *w, unsigned step)
{
    return fz_phrase("request%u%s", step, w->program->steps[step].part == FZ_EACH ? " + i" : "");
}

void fz_write_call(struct fz_writer *w, unsigned step)
{
    const struct fz_step *s = &w->program->steps[step];
    const struct rc_call *call = &rc_calls[s->call];
    const struct fz_outcomes *o = &w->outcomes[s->region];
    const struct fz_phrase row = s->part == FZ_EACH
                                     ? row_of(o)
                                     : fz_phrase("%u", fz_row(o, fz_first_element(w->program, s)));

    write_types(w, step, true, true);
    fz_line(w, "%sMPI_%c%s(%s%s%s%s%s, win%u%s);", loop_of(w, s).text, toupper(call->name[0]),
            call->name + 1, side_arguments(w, step, ORIGIN).text,
            call->effect == RC_SWAPS ? fz_phrase("&compare%u[%s], ", step, row.text).text : "",
            side_arguments(w, step, RESULT).text, side_arguments(w, step, TARGET).text,
            call->effect == RC_ACCUMULATES ? fz_phrase(", MPI_%s", rc_ops[s->op].symbol).text : "",
            w->program->regions[s->region].window,
            call->has_request ? fz_phrase(", %s", request_of(w, step).text).text : "");
    write_types(w, step, true, false);
}

void fz_write_wait(struct fz_writer *w, unsigned step)
{
    fz_line(w, "%sMPI_Wait(%s, MPI_STATUS_IGNORE);", loop_of(w, &w->program->steps[step]).text,
            request_of(w, step).text);
}

void fz_write_finish(struct fz_writer *w, unsigned step)
{
    const struct fz_step *s = &w->program->steps[step];
    const struct fz_region *region = &w->program->regions[s->region];

    if (s->finish == FZ_TEST)
        fz_line(w, "%sfor (int done = 0; !done;) MPI_Test(%s, &done, MPI_STATUS_IGNORE);",
                loop_of(w, s).text, request_of(w, step).text);
    else if (s->finish == FZ_FLUSH || s->finish == FZ_FLUSH_LOCAL)
        fz_line(w, "%s(%s, win%u);", fz_finishes[s->finish].text,
                fz_rank_in(w, region->window, region->rank).text, region->window);
    else
        fz_line(w, "%s(win%u);", fz_finishes[s->finish].text, region->window);
}

void fz_write_buffer_checks(struct fz_writer *w, unsigned step)
{
    const struct fz_step *s = &w->program->steps[step];
    const struct fz_array origin = array_of(w, step, ORIGIN);
    const struct fz_array result = array_of(w, step, RESULT);
    const struct fz_phrase fetched = w->outcomes[s->region].step_count == 1
                                         ? fz_phrase("before%u", s->region)
                                         : fz_phrase("fetched%u", step);

    if (has_buffer(s, RESULT) && w->checks_results)
        fz_write_check(w, &result, fetched.text, fz_values_of(w->outcomes, s)->fetched.count);
    if (has_buffer(s, RESULT) && w->checks_gaps)
        fz_line(w, "check_gaps(\"result\", result%u_room, %zu, GAP);", step,
                span_of(w, step, RESULT).bytes);
    if (has_buffer(s, ORIGIN) && w->checks_origins)
        fz_write_check(w, &origin, fz_phrase("sent%u", step).text, 1);
    if (has_buffer(s, ORIGIN) && fz_finisher(w->program, s))
        fz_line(w, "memset(origin%u_room, 0, %zu); /* it is free for reuse */", step,
                span_of(w, step, ORIGIN).bytes);
}
