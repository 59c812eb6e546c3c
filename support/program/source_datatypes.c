/* The part of the writer of C for recorded datatypes. Each level of one gets two functions: typeN
 * makes it, and placeN tells where a byte of its data lies. */
#include "support/program/source.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

static struct fz_phrase number_text(char kind, int64_t number)
{
    if (kind == 'o')
        return fz_phrase("MPI_ORDER_%s", number == MPI_ORDER_C ? "C" : "FORTRAN");
    if (kind == 'M')
        return fz_phrase("MPI_DISTRIBUTE_%s", number == MPI_DISTRIBUTE_NONE    ? "NONE"
                                              : number == MPI_DISTRIBUTE_BLOCK ? "BLOCK"
                                                                               : "CYCLIC");
    if (kind == 'D' && number == MPI_DISTRIBUTE_DFLT_DARG)
        return fz_phrase("MPI_DISTRIBUTE_DFLT_DARG");
    return fz_phrase("%" PRId64, number);
}

/* Writes the arrays that the constructor takes, and returns its arguments that are numbers. C has
 * no empty arrays, so each ends with a 0. */
static struct fz_phrase write_arrays(struct fz_writer *w, const struct fz_node *node,
                                     const char *name)
{
    struct fz_phrase arguments = {""};
    size_t list = 0;

    for (const char *kind = fz_signatures[node->constructor].arguments; *kind;
         list += *kind++ != '#') {
        const struct fz_phrase argument = *kind == '#' ? fz_phrase("%zu", node->length)
                                          : isupper(*kind)
                                              ? fz_phrase("list%s_%zu", name, list)
                                              : number_text(*kind, node->lists[list][0]);
        arguments = fz_phrase("%s%s, ", arguments.text, argument.text);
        if (!isupper(*kind))
            continue;
        int column =
            fprintf(w->file, "%s %s[] = {", *kind == 'A' ? "MPI_Aint" : "int", argument.text);
        for (size_t i = 0; i < node->length; i++) {
            if (column > 85)
                column = fprintf(w->file, "\n    ");
            column += fprintf(w->file, "%s, ", number_text(*kind, node->lists[list][i]).text);
        }
        fputs("0};\n", w->file);
    }
    return arguments;
}

/* Expressions for byte `i` of one instance of a part, and of a run of them. */
static struct fz_phrase place_in(const struct fz_node *part, const char *name, const char *byte)
{
    return part->constructor == FZ_PREDEFINED ? fz_phrase("%s", byte)
                                              : fz_phrase("place%s(%s)", name, byte);
}

static struct fz_phrase place_in_run(const struct fz_node *part, const char *name)
{
    if (part->constructor == FZ_PREDEFINED)
        return fz_phrase("i");
    return fz_phrase("i / %" PRId64 " * %" PRId64 " + place%s(i %% %" PRId64 ")", part->bytes,
                     part->extent, name, part->bytes);
}

static struct fz_phrase part_name(const char *name, size_t part)
{
    return fz_phrase("%s_%zu", name, part);
}

static void write_array_place(struct fz_writer *w, const struct fz_node *node, const char *name)
{
    const struct fz_node *part = node->parts[0];
    int64_t stride = part->extent;

    fz_line(
        w, "long at = %s;",
        place_in(part, part_name(name, 0).text, fz_phrase("i %% %" PRId64, part->bytes).text).text);
    fz_line(w, "i /= %" PRId64 ";", part->bytes);
    for (const struct fz_dimension *d = node->dimensions; d < node->dimensions + node->length;
         stride *= d++->size)
        fz_line(w,
                "at += (%" PRId64 " + i %% %" PRId64 " / %" PRId64 " * %" PRId64 " + i %% %" PRId64
                " %% %" PRId64 ") * %" PRId64 ", i /= %" PRId64 ";",
                d->first, d->count, d->block, d->period, d->count, d->block, stride, d->count);
    fz_line(w, "return at;");
}

static void write_struct_place(struct fz_writer *w, const struct fz_node *node, const char *name)
{
    for (size_t i = 0; i < node->length; i++) {
        const int64_t bytes = node->lists[0][i] * node->parts[i]->bytes;
        if (bytes == 0)
            continue;
        fz_line(w, "if (i < %" PRId64 ") return %" PRId64 " + %s; else i -= %" PRId64 ";", bytes,
                node->lists[1][i], place_in_run(node->parts[i], part_name(name, i).text).text,
                bytes);
    }
    fz_line(w, "abort();");
}

static void write_block_place(struct fz_writer *w, const struct fz_node *node, const char *name)
{
    const struct fz_node *part = node->parts[0];
    const int64_t unit = fz_signatures[node->constructor].in_bytes ? 1 : part->extent;
    const bool is_vector = node->constructor <= FZ_HVECTOR;
    const int64_t bytes = node->lists[is_vector][0] * part->bytes;

    if (node->ends) {
        fz_line(w, "long block = 0;");
        fz_line(w,
                "while (i >= list%s_0[block] * %" PRId64 ") i -= list%s_0[block++] * %" PRId64 ";",
                name, part->bytes, name, part->bytes);
    } else {
        fz_line(w, "long block = i / %" PRId64 ";", bytes);
        fz_line(w, "i %%= %" PRId64 ";", bytes);
    }
    fz_line(w, "return %s * %" PRId64 " + %s;",
            is_vector ? fz_phrase("block * %" PRId64, node->lists[2][0]).text
                      : fz_phrase("list%s_1[block]", name).text,
            unit, place_in_run(part, part_name(name, 0).text).text);
}

static void write_place(struct fz_writer *w, const struct fz_node *node, const char *name)
{
    fz_line(w, "long place%s(long i) {", name);
    if (node->dimensions)
        write_array_place(w, node, name);
    else if (node->constructor == FZ_STRUCT)
        write_struct_place(w, node, name);
    else if (node->constructor >= FZ_VECTOR)
        write_block_place(w, node, name);
    else
        fz_line(w, "return %s;", place_in_run(node->parts[0], part_name(name, 0).text).text);
    fz_line(w, "}");
}

/* With `moves`, the function takes the distance by which to move the starts that it lists. */
static void write_maker(struct fz_writer *w, const struct fz_node *node, const char *name,
                        const char *arguments, bool moves)
{
    const char *function = fz_signatures[node->constructor].function;

    fz_line(w, "MPI_Datatype type%s(%s) {", name, moves ? "MPI_Aint shift" : "void");
    fz_line(w, "MPI_Datatype type, parts[%zu];", node->part_count + !node->part_count);
    for (size_t i = 0; i < node->part_count; i++)
        fz_line(w, "parts[%zu] = %s;", i,
                node->parts[i]->constructor == FZ_PREDEFINED
                    ? node->parts[i]->element->mpi_source
                    : fz_phrase("type%s_%zu()", name, i).text);
    if (moves)
        fz_line(w, "for (int i = 0; i < %zu; i++) list%s_1[i] += shift;", node->length, name);
    if (node->constructor == FZ_RESIZED)
        fz_line(w, "%s(*parts, %s&type);", function, arguments);
    else
        fz_line(w, "%s(%s%sparts, &type);", function, arguments,
                node->constructor == FZ_STRUCT ? "" : "*");
    if (moves)
        fz_line(w, "for (int i = 0; i < %zu; i++) list%s_1[i] -= shift;", node->length, name);
    for (size_t i = 0; i < node->part_count; i++)
        if (node->parts[i]->constructor != FZ_PREDEFINED)
            fz_line(w, "MPI_Type_free(&parts[%zu]);", i);
    fz_line(w, "return type;");
    fz_line(w, "}");
}

/* NOLINTNEXTLINE(misc-no-recursion): a datatype is a tree. */
static void write_level(struct fz_writer *w, const struct fz_node *node, const char *name,
                        bool moves)
{
    if (node->constructor == FZ_PREDEFINED)
        return;
    for (size_t i = 0; i < node->part_count; i++)
        write_level(w, node->parts[i], part_name(name, i).text, false);
    const struct fz_phrase arguments = write_arrays(w, node, name);
    if (node->bytes > 0)
        write_place(w, node, name);
    write_maker(w, node, name, arguments.text, moves);
}

/* One text may serve both with and without MPI_BOTTOM. */
static struct fz_phrase name_of(struct fz_form form)
{
    return fz_phrase("%u%s", form.datatype, rc_layouts[form.layout].absolute ? "b" : "");
}

void fz_write_datatype(struct fz_writer *w, struct fz_form form)
{
    write_level(w, fz_datatype_at(form.datatype)->root, name_of(form).text,
                rc_layouts[form.layout].absolute);
}

struct fz_phrase fz_datatype_place(struct fz_form form)
{
    const struct fz_datatype *d = fz_datatype_at(form.datatype);

    if (d->elements == 0)
        return fz_phrase("i");
    const int64_t each = d->root->bytes / d->width;
    return fz_phrase(
        "(i / %" PRId64 " * %" PRId64 " + place%s(i %% %" PRId64 " * %" PRId64 ")%s) / %" PRId64,
        each, d->root->extent, name_of(form).text, each, d->width,
        rc_layouts[form.layout].absolute ? fz_phrase(" - %" PRId64, d->low).text : "", d->width);
}

void fz_write_datatype_use(struct fz_writer *w, const struct fz_array *array)
{
    const char *name = array->name.text;
    const bool absolute = rc_layouts[array->form.layout].absolute;

    if (absolute) {
        fz_line(w, "MPI_Aint %s_address;", name);
        fz_line(w, "MPI_Get_address(%s, &%s_address);", name, name);
    }
    fz_line(w, "MPI_Datatype %s_type = type%s(%s);", name, name_of(array->form).text,
            absolute ? fz_phrase("%s_address - %" PRId64, name,
                                 fz_datatype_at(array->form.datatype)->low)
                           .text
                     : "");
    fz_line(w, "MPI_Type_commit(&%s_type);", name);
}
