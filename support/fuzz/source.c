/* Writes a program's main as C. It makes the calls of execute.c, and must be kept in step. */
#include "support/fuzz/source.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct phrase {
    char text[320];
};

RC_PRINTF(1) static struct phrase phrase(const char *format, ...)
{
    struct phrase result;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

static bool has_own_comm(const struct fz_window *w)
{
    return w->comm != FZ_SAME || w->flavour == RC_SHARED;
}

static struct phrase comm_of(const struct fz_writer *w, unsigned window)
{
    return has_own_comm(&w->program->windows[window]) ? phrase("comm%u", window)
                                                      : phrase("MPI_COMM_WORLD");
}

static struct phrase own_rank(const struct fz_writer *w, unsigned window)
{
    return has_own_comm(&w->program->windows[window]) ? phrase("rank%u", window) : phrase("rank");
}

static struct phrase rank_in(const struct fz_writer *w, unsigned window, unsigned rank)
{
    if (has_own_comm(&w->program->windows[window]) && rank > 0)
        return phrase("%u %% size%u", rank, window);
    return phrase("%u", rank % w->program->ranks);
}

static struct phrase is_rank(const struct fz_writer *w, unsigned window, unsigned rank)
{
    return phrase("%s == %s", own_rank(w, window).text, rank_in(w, window, rank).text);
}

static size_t anchor_of(const struct fz_writer *w, unsigned region)
{
    size_t anchors[FZ_MAX_ITEMS];

    fz_lay_out(w->program, w->program->regions[region].window, anchors);
    return anchors[region];
}

static struct phrase place_of(struct fz_form form, unsigned count)
{
    const struct rc_recipe *recipe = rc_layouts[form.layout].recipe;
    const struct fz_cell *cell = &fz_cells[form.cell];

    if (!recipe)
        return phrase("i");
    if (!form.cell)
        return phrase("place_%s(i, %u)", recipe->name, count);
    return phrase("(place_%s(i / %u, %u) * %u + i %% %u) * %u", recipe->name, cell->elements,
                  count / cell->elements, cell->elements, cell->elements, cell->stride);
}

static void write_fill(struct fz_writer *w, unsigned region, const char *buffer,
                       struct fz_form form, const char *table)
{
    const unsigned count = w->program->regions[region].count;

    if (count == 1)
        fz_line(w, "%s[0] = %s[0];", buffer, table);
    else
        fz_line(w, "for (long i = 0; i < %u; i++) %s[%s] = %s[i %% %u];", count, buffer,
                place_of(form, count).text, table, w->outcomes[region].period);
}

static void write_check(struct fz_writer *w, unsigned region, const char *buffer,
                        struct fz_form form, const char *table, unsigned orders)
{
    const unsigned count = w->program->regions[region].count;
    const struct phrase more = phrase(", %u", orders);
    const char *last = w->outcomes[region].step_count > 1 ? more.text : "";

    if (count == 1)
        fz_line(w, "check%u(\"%s\", 0, %s, %s%s);", region, buffer, buffer, table, last);
    else
        fz_line(w, "for (long i = 0; i < %u; i++) check%u(\"%s\", i, &%s[%s], &%s[i %% %u]%s);",
                count, region, buffer, buffer, place_of(form, count).text, table,
                w->outcomes[region].period, last);
}

static void write_comm(struct fz_writer *w, unsigned i)
{
    const struct fz_window *window = &w->program->windows[i];

    fz_line(w, "MPI_Comm comm%u = MPI_COMM_WORLD;", i);
    if (window->comm != FZ_SAME)
        fz_line(w, "MPI_Comm_split(comm%u, %s, &comm%u);", i, fz_comms[window->comm].text, i);
    if (window->flavour == RC_SHARED)
        fz_line(w, "MPI_Comm_split_type(comm%u, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm%u);",
                i, i);
    fz_line(w, "int rank%u, size%u;", i, i);
    fz_line(w, "MPI_Comm_rank(comm%u, &rank%u);", i, i);
    fz_line(w, "MPI_Comm_size(comm%u, &size%u);", i, i);
}

static void write_creation(struct fz_writer *w, unsigned i, size_t bytes)
{
    const struct fz_window *window = &w->program->windows[i];
    const char *hint = fz_hints[window->hint].text;
    const struct phrase where =
        phrase("%s, %s", hint ? phrase("info%u", i).text : "MPI_INFO_NULL", comm_of(w, i).text);
    const int unit = fz_units[window->unit].bytes;

    if (hint) {
        fz_line(w, "MPI_Info info%u;", i);
        fz_line(w, "MPI_Info_create(&info%u);", i);
        fz_line(w, "MPI_Info_set(info%u, \"%.*s\", \"%s\");", i, (int)strcspn(hint, "="), hint,
                strchr(hint, '=') + 1);
    }
    fz_line(w, "MPI_Win win%u;", i);
    fz_line(w, "char *base%u;", i);
    if (window->flavour == RC_ALLOCATE || window->flavour == RC_SHARED) {
        fz_line(w, "MPI_Win_allocate%s(%zu, %d, %s, &base%u, &win%u);",
                window->flavour == RC_SHARED ? "_shared" : "", bytes, unit, where.text, i, i);
        return;
    }
    fz_line(w, "MPI_Alloc_mem(%zu, MPI_INFO_NULL, &base%u);",
            bytes + (window->skewed ? FZ_SKEW : 0), i);
    if (window->skewed)
        fz_line(w, "base%u += %d;", i, FZ_SKEW);
    if (window->flavour == RC_CREATE) {
        fz_line(w, "MPI_Win_create(base%u, %zu, %d, %s, &win%u);", i, bytes, unit, where.text, i);
        return;
    }
    fz_line(w, "MPI_Aint address%u, start%u[%u];", i, i, w->program->ranks);
    fz_line(w, "MPI_Win_create_dynamic(%s, &win%u);", where.text, i);
    fz_line(w, "MPI_Win_attach(win%u, base%u, %zu);", i, i, bytes);
    fz_line(w, "MPI_Get_address(base%u, &address%u);", i, i);
    fz_line(w, "MPI_Allgather(&address%u, 1, MPI_AINT, start%u, 1, MPI_AINT, %s);", i, i,
            comm_of(w, i).text);
}

static void write_target_check(struct fz_writer *w, unsigned region)
{
    const struct fz_outcomes *o = &w->outcomes[region];
    const bool only_read =
        o->step_count == 1 && rc_calls[o->steps[0].step->call].effect == RC_READS;

    write_check(w, region, phrase("target%u", region).text, w->program->regions[region].form,
                phrase("%s%u", only_read ? "before" : "after", region).text, o->stored.count);
}

/* The owner fills its memory before the first epoch, and checks it after the last. */
static void write_owner_access(struct fz_writer *w, unsigned window, size_t bytes, bool last)
{
    const struct fz_program *p = w->program;
    const struct fz_epoch *epoch = fz_outer_epoch(p, window, last);

    if (!epoch || (last && !w->checks_targets))
        return;
    if (fz_is_passive(epoch))
        fz_line(w, "MPI_Win_lock(MPI_LOCK_EXCLUSIVE, %s, 0, win%u);", own_rank(w, window).text,
                window);
    if (!last)
        fz_line(w, "memset(base%u, GAP, %zu);", window, bytes);
    for (unsigned i = 0; i < p->region_count; i++) {
        if (p->regions[i].window != window)
            continue;
        if (!last)
            fz_line(w, "T%u *target%u = (T%u *)(base%u + %zu);", i, i, i, window, anchor_of(w, i));
        fz_line(w, "if (%s)", is_rank(w, window, p->regions[i].rank).text);
        w->depth++;
        if (last)
            write_target_check(w, i);
        else
            write_fill(w, i, phrase("target%u", i).text, p->regions[i].form,
                       phrase("before%u", i).text);
        w->depth--;
    }
    if (last && w->checks_gaps)
        fz_line(w, "check_gaps(\"window\", base%u, %zu, GAP);", window, bytes);
    if (fz_is_passive(epoch))
        fz_line(w, "MPI_Win_unlock(%s, win%u);", own_rank(w, window).text, window);
}

/* Declares a datatype if the side needs one, and returns its count and type. */
static struct phrase write_type(struct fz_writer *w, const struct fz_region *region,
                                struct fz_form form, const char *side)
{
    const struct rc_layout *layout = &rc_layouts[form.layout];
    const struct fz_cell *cell = &fz_cells[form.cell];
    const struct rc_type *type = &rc_types[region->type];
    const unsigned n = region->count / cell->elements;

    if (!layout->recipe)
        return phrase("%u, %s", region->count, type->mpi_source);
    fz_line(w, "MPI_Datatype %s_type = %s(%u, %s, %zu);", side, layout->recipe->name, n,
            form.cell ? phrase("cell(%u, %u, %s, %zu)", cell->elements, cell->stride,
                               type->mpi_source, type->extent)
                            .text
                      : type->mpi_source,
            type->extent * cell->elements * cell->stride);
    if (layout->absolute)
        fz_line(w, "%s_type = at_address(%d, %s_type, %s);", side,
                layout->recipe->instances((int)n), side, side);
    return phrase("%d, %s_type", layout->absolute ? 1 : layout->recipe->instances((int)n), side);
}

static struct phrase write_local_side(struct fz_writer *w, const struct fz_region *region,
                                      struct fz_form form, const char *side)
{
    const struct phrase type = write_type(w, region, form, side);

    return phrase("%s, %s, ", rc_layouts[form.layout].absolute ? "MPI_BOTTOM" : side, type.text);
}

static void write_buffer(struct fz_writer *w, const struct fz_step *step, struct fz_form form,
                         const char *name)
{
    const struct fz_span span = fz_span_of(&w->program->regions[step->region], form);

    fz_line(w, "T%u *%s = (T%u *)((char *)memset(malloc(%zu), GAP, %zu) + %zu);", step->region,
            name, step->region, span.bytes, span.bytes, span.anchor);
}

static void write_buffers(struct fz_writer *w, unsigned index)
{
    const struct fz_step *step = &w->program->steps[index];
    const struct phrase origin = phrase("origin%u", index);

    if (rc_calls[step->call].effect != RC_READS) {
        write_buffer(w, step, step->origin, origin.text);
        write_fill(w, step->region, origin.text, step->origin, phrase("sent%u", index).text);
    }
    if (rc_calls[step->call].fetches)
        write_buffer(w, step, step->result, phrase("result%u", index).text);
    if (rc_calls[step->call].has_request)
        fz_line(w, "MPI_Request request%u;", index);
}

static void write_buffer_checks(struct fz_writer *w, unsigned index)
{
    const struct fz_step *step = &w->program->steps[index];
    const struct fz_region *region = &w->program->regions[step->region];
    const struct fz_span results = fz_span_of(region, step->result);
    const struct fz_span origins = fz_span_of(region, step->origin);
    const bool is_only_step = w->outcomes[step->region].step_count == 1;

    if (rc_calls[step->call].fetches && w->checks_results)
        write_check(
            w, step->region, phrase("result%u", index).text, step->result,
            (is_only_step ? phrase("before%u", step->region) : phrase("fetched%u", index)).text,
            fz_values_of(w->outcomes, step)->fetched.count);
    if (rc_calls[step->call].fetches && w->checks_gaps)
        fz_line(w, "check_gaps(\"result\", (char *)result%u - %zu, %zu, GAP);", index,
                results.anchor, results.bytes);
    if (rc_calls[step->call].effect == RC_READS)
        return;
    if (w->checks_origins)
        write_check(w, step->region, phrase("origin%u", index).text, step->origin,
                    phrase("sent%u", index).text, 1);
    if (step->finish != FZ_AT_END)
        fz_line(w, "memset((char *)origin%u - %zu, 0, %zu); /* it is free for reuse */", index,
                origins.anchor, origins.bytes);
}

static struct phrase target_place(const struct fz_writer *w, unsigned region)
{
    const struct fz_region *r = &w->program->regions[region];
    const struct fz_window *window = &w->program->windows[r->window];
    const struct phrase rank = rank_in(w, r->window, r->rank);

    if (window->flavour == RC_DYNAMIC)
        return phrase("%s, start%u[%s] + %zu", rank.text, r->window, rank.text,
                      anchor_of(w, region));
    return phrase("%s, %zu", rank.text,
                  anchor_of(w, region) / (size_t)fz_units[window->unit].bytes);
}

static struct phrase write_arguments(struct fz_writer *w, unsigned index)
{
    const struct fz_step *step = &w->program->steps[index];
    const struct fz_region *region = &w->program->regions[step->region];
    const struct rc_call *call = &rc_calls[step->call];
    const struct phrase place = target_place(w, step->region);
    struct phrase origin = {""};
    struct phrase result = {""};

    if (call->one_element)
        return phrase("origin%u, %sresult%u, %s, %s", index,
                      call->effect == RC_SWAPS ? phrase("compare%u, ", index).text : "", index,
                      rc_types[region->type].mpi_source, place.text);
    if (call->effect != RC_READS)
        origin = write_local_side(w, region, step->origin, phrase("origin%u", index).text);
    if (call->fetches)
        result = write_local_side(w, region, step->result, phrase("result%u", index).text);

    const struct phrase target =
        write_type(w, region, region->form, phrase("target%u", index).text);

    return phrase("%s%s%s, %s", origin.text, result.text, place.text, target.text);
}

static void write_step(struct fz_writer *w, unsigned index)
{
    const struct fz_step *step = &w->program->steps[index];
    const struct fz_region *region = &w->program->regions[step->region];
    const struct rc_call *call = &rc_calls[step->call];
    const struct phrase arguments = write_arguments(w, index);
    const struct fz_form forms[] = {step->origin, step->result, region->form};
    static const char *const sides[] = {"origin", "result", "target"};

    fz_line(w, "MPI_%c%s(%s%s%s, win%u%s);", toupper(call->name[0]), call->name + 1, arguments.text,
            call->effect == RC_ACCUMULATES ? ", MPI_" : "",
            call->effect == RC_ACCUMULATES ? rc_ops[step->op].symbol : "", region->window,
            call->has_request ? phrase(", &request%u", index).text : "");
    for (size_t i = 0; i < RC_COUNT(forms); i++)
        if (rc_layouts[forms[i].layout].freed_at_once)
            fz_line(w, "MPI_Type_free(&%s%u_type);", sides[i], index);
    if (step->finish == FZ_WAIT)
        fz_line(w, "MPI_Wait(&request%u, MPI_STATUS_IGNORE);", index);
    else if (step->finish == FZ_FLUSH || step->finish == FZ_FLUSH_LOCAL)
        fz_line(w, "%s(%s, win%u);", fz_finishes[step->finish].text,
                rank_in(w, region->window, region->rank).text, region->window);
    else if (step->finish != FZ_AT_END)
        fz_line(w, "%s(win%u);", fz_finishes[step->finish].text, region->window);
    if (step->finish != FZ_AT_END)
        write_buffer_checks(w, index);
}

static struct phrase asserts_of(unsigned asserts)
{
    static const char *const names[] = {"NOCHECK", "NOSTORE", "NOPUT", "NOPRECEDE", "NOSUCCEED"};
    struct phrase text = {""};

    for (size_t i = 0; i < RC_COUNT(names); i++)
        if (asserts >> i & 1)
            text = phrase("%s%sMPI_MODE_%s", text.text, text.text[0] ? " | " : "", names[i]);
    return asserts ? text : phrase("0");
}

/* Only ranks that have a step in the epoch take a single lock. */
static void write_lock(struct fz_writer *w, unsigned index, bool opening)
{
    const struct fz_program *p = w->program;
    const struct fz_epoch *epoch = &p->epochs[index];
    struct phrase origins = {""};
    struct phrase target = {""};

    for (const struct fz_step *step = p->steps; step < p->steps + p->step_count; step++) {
        const struct phrase origin = is_rank(w, epoch->window, step->rank);

        if (step->epoch != index || strstr(origins.text, origin.text))
            continue;
        origins = phrase("%s%s%s", origins.text, origins.text[0] ? " || " : "", origin.text);
        target = rank_in(w, epoch->window, p->regions[step->region].rank);
    }
    if (origins.text[0] && opening)
        fz_line(w, "if (%s) MPI_Win_lock(MPI_LOCK_%s, %s, %s, win%u);", origins.text,
                epoch->mode == RC_LOCK ? "EXCLUSIVE" : "SHARED", target.text,
                asserts_of(fz_true_asserts(p, index)).text, epoch->window);
    else if (origins.text[0])
        fz_line(w, "if (%s) MPI_Win_unlock(%s, win%u);", origins.text, target.text, epoch->window);
}

static void write_opening(struct fz_writer *w, unsigned index)
{
    const struct fz_epoch *epoch = &w->program->epochs[index];
    const unsigned asserts = fz_true_asserts(w->program, index) & ~(unsigned)FZ_NOSUCCEED;

    if (fz_is_passive(epoch))
        fz_line(w, "MPI_Barrier(%s);", comm_of(w, epoch->window).text);
    if (epoch->mode == RC_FENCE || epoch->mode == RC_LOCK_ALL) {
        fz_line(w, "MPI_Win_%s(%s, win%u);", rc_syncs[epoch->mode].name, asserts_of(asserts).text,
                epoch->window);
    } else if (epoch->mode == RC_PSCW) {
        fz_line(w, "MPI_Group group%u;", index);
        fz_line(w, "MPI_Win_get_group(win%u, &group%u);", epoch->window, index);
        fz_line(w, "MPI_Win_post(group%u, %s, win%u);", index, asserts_of(asserts).text,
                epoch->window);
        if (asserts & FZ_NOCHECK)
            fz_line(w, "MPI_Barrier(%s);", comm_of(w, epoch->window).text);
        fz_line(w, "MPI_Win_start(group%u, %s, win%u);", index,
                asserts_of(asserts & FZ_NOCHECK).text, epoch->window);
    } else {
        write_lock(w, index, true);
    }
}

static void write_closing(struct fz_writer *w, unsigned index)
{
    const struct fz_epoch *epoch = &w->program->epochs[index];

    if (epoch->mode == RC_FENCE) {
        fz_line(w, "MPI_Win_fence(%s, win%u);",
                asserts_of(fz_true_asserts(w->program, index) & FZ_NOSUCCEED).text, epoch->window);
    } else if (epoch->mode == RC_LOCK_ALL) {
        fz_line(w, "MPI_Win_unlock_all(win%u);", epoch->window);
    } else if (epoch->mode == RC_PSCW) {
        fz_line(w, "MPI_Win_complete(win%u);", epoch->window);
        fz_line(w, "MPI_Win_wait(win%u);", epoch->window);
    } else {
        write_lock(w, index, false);
    }
    if (fz_is_passive(epoch))
        fz_line(w, "MPI_Barrier(%s);", comm_of(w, epoch->window).text);
}

static void write_epoch(struct fz_writer *w, unsigned index)
{
    const struct fz_program *p = w->program;
    const unsigned window = p->epochs[index].window;
    unsigned first = 0;

    while (first < p->step_count && p->steps[first].epoch < index)
        first++;

    unsigned end = first;

    for (; end < p->step_count && p->steps[end].epoch == index; end++)
        write_buffers(w, end);
    write_opening(w, index);
    for (unsigned i = first; i < end; i++) {
        fz_line(w, "if (%s) {", is_rank(w, window, p->steps[i].rank).text);
        write_step(w, i);
        fz_line(w, "}");
    }
    for (unsigned i = first; i < end; i++)
        if (rc_calls[p->steps[i].call].has_request && p->steps[i].finish != FZ_WAIT)
            fz_line(w, "if (%s) MPI_Wait(&request%u, MPI_STATUS_IGNORE);",
                    is_rank(w, window, p->steps[i].rank).text, i);
    write_closing(w, index);
    for (unsigned i = first; i < end; i++) {
        if (p->steps[i].finish != FZ_AT_END ||
            !(w->checks_origins || (rc_calls[p->steps[i].call].fetches && w->checks_results)))
            continue;
        fz_line(w, "if (%s) {", is_rank(w, window, p->steps[i].rank).text);
        write_buffer_checks(w, i);
        fz_line(w, "}");
    }
}

void fz_write_source(const struct fz_program *program, const char *check, FILE *file)
{
    struct fz_outcomes *outcomes = fz_outcomes_of(program);
    struct fz_writer w = {program,
                          outcomes,
                          file,
                          .checks_targets = strcmp(check, "result") != 0,
                          .checks_results = strcmp(check, "target") != 0,
                          .checks_gaps = strcmp(check, "gap") == 0 || strcmp(check, "overrun") == 0,
                          .checks_origins = strcmp(check, "origin") == 0};
    size_t anchors[FZ_MAX_ITEMS];

    fz_write_prelude(&w);
    fz_line(&w, "int main(int argc, char **argv) {");
    fz_line(&w, "int rank;");
    fz_line(&w, "MPI_Init(&argc, &argv);");
    fz_line(&w, "MPI_Comm_rank(MPI_COMM_WORLD, &rank);");
    for (unsigned i = 0; i < program->window_count; i++) {
        if (has_own_comm(&program->windows[i]))
            write_comm(&w, i);
        write_creation(&w, i, fz_lay_out(program, i, anchors));
        write_owner_access(&w, i, fz_lay_out(program, i, anchors), false);
    }
    for (unsigned i = 0; i < program->epoch_count; i++)
        write_epoch(&w, i);
    for (unsigned i = 0; i < program->window_count; i++) {
        write_owner_access(&w, i, fz_lay_out(program, i, anchors), true);
        fz_line(&w, "MPI_Win_free(&win%u);", i);
    }
    fz_line(&w, "MPI_Finalize();");
    fz_line(&w, "return wrong != 0;");
    fz_line(&w, "}");
    free(outcomes);
}
