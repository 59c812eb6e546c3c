#include "support/program/source.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

enum { WIDTH = 100 };

struct fz_phrase fz_phrase(const char *format, ...)
{
    struct fz_phrase result;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

static void print_line(struct fz_writer *writer, const char *line)
{
    writer->depth -= line[0] == '}';
    fprintf(writer->file, "%*s%s\n", 4 * writer->depth, "", line);
    writer->depth += line[strlen(line) - 1] == '{';
}

/* Lines that follow one another under the same guard share a block. */
void fz_line(struct fz_writer *writer, const char *format, ...)
{
    char line[2 * sizeof writer->guard.text];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (strcmp(writer->guard.text, writer->open_guard.text) != 0) {
        if (writer->open_guard.text[0])
            print_line(writer, "}");
        if (writer->guard.text[0])
            print_line(writer, fz_phrase("if (%s) {", writer->guard.text).text);
        writer->open_guard = writer->guard;
    }
    print_line(writer, line);
}

static int print_scalar(FILE *file, struct rc_field field, struct rc_scalar scalar)
{
    if (field.number == RC_REAL)
        return field.width > sizeof(double) ? fprintf(file, "%#.21LgL", scalar.real)
                                            : fprintf(file, "%.17Lg", scalar.real);
    if (field.number != RC_SIGNED)
        return fprintf(file, "%#" PRIx64, scalar.bits);
    if (scalar.bits == (uint64_t)INT64_MIN)
        return fprintf(file, "INT64_MIN");
    return fprintf(file, "%" PRId64, (int64_t)scalar.bits);
}

static int print_element(FILE *file, const struct rc_type *type, const unsigned char *element)
{
    const struct rc_value value = rc_value_load(type, element);
    int width = 0;

    if (!type->second_source)
        return print_scalar(file, type->fields[0], value.fields[0]);
    width += fprintf(file, "{");
    width += print_scalar(file, type->fields[0], value.fields[0]);
    width += fprintf(file, ", ");
    width += print_scalar(file, type->fields[1], value.fields[1]);
    return width + fprintf(file, "}");
}

static void write_table(const struct fz_writer *w, unsigned region, const char *name,
                        ptrdiff_t number, const struct fz_table *tables, unsigned count)
{
    const struct rc_type *type = &rc_types[w->program->regions[region].type];
    const unsigned period = fz_row_count(&w->outcomes[region]);
    int column = fprintf(w->file, "const T%u %s%td[] = {", region, name, number);

    for (unsigned i = 0; i < count * period; i++) {
        if (i > 0 && column > WIDTH - (type->second_source ? 30 : 15))
            column = fprintf(w->file, ",\n    ");
        else if (i > 0)
            column += fprintf(w->file, ", ");
        column += print_element(w->file, type, tables[i / period].rows[i % period]);
    }
    fputs("};\n", w->file);
}

static void write_values(const struct fz_writer *w, unsigned region)
{
    const struct fz_outcomes *o = &w->outcomes[region];

    write_table(w, region, "before", region, &o->old, 1);
    for (const struct fz_step_values *v = o->steps; v < o->steps + o->step_count; v++) {
        const struct rc_call *call = &rc_calls[v->step->call];
        const ptrdiff_t step = v->step - w->program->steps;

        if (call->effect != RC_READS)
            write_table(w, region, "sent", step, &v->operand, 1);
        if (call->effect == RC_SWAPS)
            write_table(w, region, "compare", step, &v->compare, 1);
        if (call->fetches && o->step_count > 1 && w->checks_results)
            write_table(w, region, "fetched", step, v->fetched.tables, v->fetched.count);
    }
    if (w->checks_targets &&
        (o->step_count > 1 || rc_calls[o->steps[0].step->call].effect != RC_READS))
        write_table(w, region, "after", region, o->stored.tables, o->stored.count);
}

static void write_check(struct fz_writer *w, unsigned region)
{
    const bool pair = rc_types[w->program->regions[region].type].second_source != NULL;
    const char *differs = pair ? "(got->a != want->a || got->b != want->b)" : "*got != *want";

    fz_line(w, "void check%u(const char *what, long i, T%u *got, const T%u *want%s) {", region,
            region, region, w->outcomes[region].step_count > 1 ? ", int orders" : "");
    if (w->outcomes[region].step_count > 1)
        fz_line(w, "while (--orders && %s) want += %u; /* another legal order */", differs,
                fz_row_count(&w->outcomes[region]));
    fz_line(w, "if (%s && !wrong++)", differs);
    if (pair) {
        fz_line(w, "    printf(\"not ok - %%s[%%ld]: expected (%%.20Lg, %%.20Lg), found (%%.20Lg, "
                   "%%.20Lg)\\n\", what, i,");
        fz_line(w, "           1.L * want->a, 1.L * want->b, 1.L * got->a, 1.L * got->b);");
    } else {
        fz_line(
            w,
            "    printf(\"not ok - %%s[%%ld]: expected %%.20Lg, found %%.20Lg\\n\", what, i, 1.L * "
            "*want, 1.L * *got);");
    }
    if (w->checks_gaps)
        fz_line(w, "memset(got, GAP, sizeof *got); /* so that only gap bytes are left */");
    fz_line(w, "}");
}

static bool is_checked(const struct fz_writer *w, const struct fz_outcomes *o)
{
    bool fetches = false;

    for (unsigned i = 0; i < o->step_count; i++)
        fetches = fetches || (rc_calls[o->steps[i].step->call].fetches && !o->steps[i].step->idle);
    return w->checks_targets || w->checks_origins || (w->checks_results && fetches);
}

static void write_region(struct fz_writer *w, unsigned region)
{
    const struct rc_type *type = &rc_types[w->program->regions[region].type];

    if (type->second_source)
        fz_line(w, "typedef struct { %s a; %s b; } T%u;", type->first_source, type->second_source,
                region);
    else
        fz_line(w, "typedef %s T%u;", type->first_source, region);
    write_values(w, region);
    if (is_checked(w, &w->outcomes[region]))
        write_check(w, region);
}

static void write_recipe(struct fz_writer *w, const struct rc_recipe *recipe)
{
    fz_line(w, "long place_%s(long i, long n) { return %s; }", recipe->name, recipe->place_source);
    fz_line(w, "MPI_Datatype %s(int n, MPI_Datatype old, MPI_Aint extent) {", recipe->name);
    fz_line(w, "MPI_Datatype type;");
    for (const char *rest = recipe->make_source; *rest; rest += strspn(rest, "; ")) {
        /* A loop's head has semicolons of its own. */
        const char *body = strncmp(rest, "for", 3) == 0 ? strchr(rest, ')') : rest;
        const int length = (int)(body - rest) + (int)strcspn(body, ";");

        fz_line(w, "%.*s;", length, rest);
        rest += length;
    }
    fz_line(w, "MPI_Type_commit(&type);");
    fz_line(w, "return type;");
    fz_line(w, "}");
}

static void write_cell_and_address(struct fz_writer *w, bool cells, bool addresses)
{
    if (cells) {
        fz_line(w, "MPI_Datatype cell(int n, int stride, MPI_Datatype old, MPI_Aint extent) {");
        fz_line(w, "MPI_Datatype spaced, type;");
        fz_line(w, "MPI_Type_vector(n, 1, stride, old, &spaced);");
        fz_line(w, "MPI_Type_create_resized(spaced, 0, n * stride * extent, &type);");
        fz_line(w, "MPI_Type_free(&spaced);");
        fz_line(w, "return type;");
        fz_line(w, "}");
    }
    if (addresses) {
        fz_line(w, "MPI_Datatype at_address(int n, MPI_Datatype old, const void *buffer) {");
        fz_line(w, "MPI_Datatype type;");
        fz_line(w, "MPI_Aint address;");
        fz_line(w, "MPI_Get_address(buffer, &address);");
        fz_line(w, "MPI_Type_create_hindexed(1, &n, &address, old, &type);");
        fz_line(w, "MPI_Type_free(&old);");
        fz_line(w, "MPI_Type_commit(&type);");
        fz_line(w, "return type;");
        fz_line(w, "}");
    }
}

/* Whether the same functions serve both. */
static bool is_made_alike(struct fz_form a, struct fz_form b)
{
    if (a.datatype || b.datatype)
        return a.datatype == b.datatype &&
               rc_layouts[a.layout].absolute == rc_layouts[b.layout].absolute;
    return rc_layouts[a.layout].recipe == rc_layouts[b.layout].recipe;
}

static void write_layouts(struct fz_writer *w)
{
    const struct fz_program *p = w->program;
    struct fz_form forms[RC_SIDE_COUNT * FZ_MAX_ITEMS];
    size_t count = 0;
    bool cells = false;
    bool addresses = false;

    for (const struct fz_step *step = p->steps; step < p->steps + p->step_count; step++) {
        forms[count++] = step->origin;
        forms[count++] = step->result;
        forms[count++] = p->regions[step->region].form;
    }
    for (size_t i = 0; i < count; i++) {
        bool is_new = forms[i].layout != RC_PLAIN;

        for (size_t k = 0; k < i; k++)
            is_new = is_new && !is_made_alike(forms[k], forms[i]);
        if (is_new && forms[i].datatype)
            fz_write_datatype(w, forms[i]);
        else if (is_new)
            write_recipe(w, rc_layouts[forms[i].layout].recipe);
        cells = cells || forms[i].cell;
        addresses = addresses || (rc_layouts[forms[i].layout].absolute && !forms[i].datatype);
    }
    write_cell_and_address(w, cells, addresses);
}

static void write_group_helper(struct fz_writer *w)
{
    fz_line(w, "void with_ranks(int bits, int (*call)(MPI_Group, int, MPI_Win), int asserts, "
               "MPI_Win win) {");
    fz_line(w, "int ranks[%u], count = 0, size;", w->program->ranks);
    fz_line(w, "MPI_Group all, group;");
    fz_line(w, "MPI_Win_get_group(win, &all);");
    fz_line(w, "MPI_Group_size(all, &size);");
    fz_line(w, "for (int i = 0; i < size; i++) if (bits >> i & 1) ranks[count++] = i;");
    fz_line(w, "MPI_Group_incl(all, count, ranks, &group);");
    fz_line(w, "call(group, asserts, win);");
    fz_line(w, "if (count > 0) MPI_Group_free(&group);");
    fz_line(w, "MPI_Group_free(&all);");
    fz_line(w, "}");
}

static void write_other_checks(struct fz_writer *w)
{
#ifdef HAVE_MALLINFO2
    static const char statistics[] = "mallinfo2()";
#else
    static const char statistics[] = "mallinfo()";
#endif

    if (w->checks_gaps) {
        fz_line(w, "void check_gaps(const char *what, const char *bytes, long count, char gap) {");
        fz_line(w, "for (long i = 0; i < count; i++)");
        fz_line(w, "    if (bytes[i] != gap && !wrong++) printf(\"not ok - %%s: byte %%ld was "
                   "overwritten\\n\", what, i);");
        fz_line(w, "}");
    }
    if (w->checks_messages) {
        fz_line(w, "void check_word(int i, int got, int want) {");
        fz_line(w,
                "if (got != want && !wrong++) printf(\"not ok - message[%%d]: expected %%d, found "
                "%%d\\n\", i, want, got);");
        fz_line(w, "}");
    }
    if (w->checks_growth)
        fz_line(w, "long heap_in_use(void) { return %s.uordblks + %s.hblkhd; }", statistics,
                statistics);
}

static void write_headers(struct fz_writer *w)
{
    static const char *const headers[] = {"mpi", "stdbool", "stdint", "stdio", "stdlib", "string"};
    const struct fz_program *p = w->program;
    bool maps = false;

    for (unsigned i = 0; i < p->window_count; i++)
        maps = maps || p->windows[i].memory == FZ_MAPPED;
    for (unsigned i = 0; i < p->step_count; i++)
        maps = maps || p->steps[i].memory == FZ_MAPPED;
    for (size_t i = 0; i < RC_COUNT(headers); i++)
        fz_line(w, "#include <%s.h>", headers[i]);
    if (maps)
        fz_line(w, "#include <sys/mman.h>");
    if (w->checks_growth)
        fz_line(w, "#include <malloc.h>");
}

void fz_write_prelude(struct fz_writer *writer)
{
    const struct fz_program *p = writer->program;
    bool posts = false;

    fz_line(writer, "/* Run with %u rank%s. Exits 0, printing nothing, if the library is right. */",
            p->ranks, p->ranks == 1 ? "" : "s");
    write_headers(writer);
    if (p->window_count > 0)
        fz_line(writer, "enum { GAP = %#x }; /* every byte that belongs to no element */",
                FZ_TARGET_GAP);
    fz_line(writer, "int wrong;");
    for (unsigned region = 0; region < p->region_count; region++)
        write_region(writer, region);
    write_other_checks(writer);
    write_layouts(writer);
    for (unsigned i = 0; i < p->epoch_count; i++)
        posts = posts || p->epochs[i].mode == RC_PSCW;
    if (posts)
        write_group_helper(writer);
}
