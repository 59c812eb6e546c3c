#include "harness/exec/call_sites.h"

#include "common/pattern.h"
#include "harness/base/files.h"
#include "harness/base/process.h"
#include "harness/memory/owner.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { ADDRESSES_A_COMMAND = 4096 };

/* A return address is that of the next instruction, which may belong to the next line. */
static struct frame frame_at(const struct trace_file *file, uint64_t address)
{
    const struct module *module = module_at(file, address);

    if (!module)
        return (struct frame){0};
    return (struct frame){.address = address - module->bias - 1, .object = module->path};
}

struct frame_key {
    char text[48];
};

/* The object's name is interned, so its address stands for it. */
static struct frame_key key_of(const struct frame *frame)
{
    struct frame_key key;

    snprintf(key.text, sizeof key.text, "%p %" PRIx64, (const void *)frame->object, frame->address);
    return key;
}

static bool is_not_the_programs(const struct frame *frame)
{
    const struct frame_class class = classify_frame(&(struct frame){.object = frame->object});

    return !frame->object || class.roles & (ROLE_WRAPPER | ROLE_RELAY) ||
           is_mpi_owner(class.owner) ||
           rc_pattern_matches("libmpifort.*", base_name(frame->object));
}

static void want(struct symbols *symbols, const struct trace_file *file, uint64_t address)
{
    const struct frame frame = frame_at(file, address);

    if (is_not_the_programs(&frame))
        return;
    size_t *index = table_at(&symbols->by_address, key_of(&frame).text);
    if (!*index) {
        PUSH(&symbols->frames, frame);
        *index = symbols->frames.count;
    }
}

/* "solver.c:42 (discriminator 1)", or "??:0". */
static void take_answer(struct frame *frame, const char *function, const char *line)
{
    const char *colon = strrchr(line, ':');

    frame->function = equal(function, "??") ? NULL : printable(function);
    frame->line = colon ? (unsigned)strtoul(colon + 1, NULL, 10) : 0;
    if (colon && frame->line)
        frame->source = printable(intern_part(line, (size_t)(colon - line)));
}

/* Looks up the frame, and as many later ones of its object as one command can take. */
static void look_up(struct symbols *symbols, size_t first, bool *asked)
{
    const char *object = symbols->frames.items[first].object;
    const char *start[] = {"addr2line", "--functions", "--demangle", "--basenames", "-e", object};
    struct strings words = {0};
    struct text answer = {0};
    const char *complaint = NULL;
    size_t chosen[ADDRESSES_A_COMMAND];
    size_t count = 0;

    add_all(&words, &(struct strings){start, COUNT(start), COUNT(start)});
    for (size_t i = first; i < symbols->frames.count && count < COUNT(chosen); i++) {
        if (!equal(symbols->frames.items[i].object, object))
            continue;
        PUSH(&words, format("%" PRIx64, symbols->frames.items[i].address));
        asked[i] = true;
        chosen[count++] = i;
    }
    process_answer(&words, &answer, &complaint);
    struct strings lines = split(text_view(&answer), "\n");
    for (size_t i = 0; lines.count == 2 * count && i < count; i++)
        take_answer(&symbols->frames.items[chosen[i]], lines.items[2 * i], lines.items[2 * i + 1]);
    free(lines.items);
    free(words.items);
    text_clear(&answer);
}

struct symbols symbols_find(const struct trace_files *files)
{
    struct symbols symbols = {0};

    FOR_EACH (file, files) {
        want(&symbols, file, file->header.caller);
        FOR_EACH (record, &file->records)
            for (size_t i = 0; i < RC_RECORD_FRAMES && record->frames[i]; i++)
                want(&symbols, file, record->frames[i]);
    }
    bool *asked = allocate(symbols.frames.count + 1, sizeof *asked);
    for (size_t i = 0; i < symbols.frames.count; i++)
        if (!asked[i])
            look_up(&symbols, i, asked);
    free(asked);
    return symbols;
}

void symbols_free(struct symbols *symbols)
{
    table_free(&symbols->by_address);
    free(symbols->frames.items);
}

/* Without debug information, this is what addr2line takes once there is some. */
static const char *source_line_of(const struct frame *frame)
{
    if (frame->source)
        return format("%s:%u", frame->source, frame->line);
    return printable(format("%s+0x%" PRIx64, base_name(frame->object), frame->address));
}

static const char *owner_of(const struct frame *frame)
{
    return or_else(classify_frame(frame).owner, "program");
}

static const char *site_of(const struct frame *caller, const struct frame *with_line)
{
    if (with_line && !equal(owner_of(with_line), owner_of(caller)))
        return printable(format("%s through %s", source_line_of(with_line), owner_of(caller)));
    return source_line_of(with_line ? with_line : caller);
}

/* Parts of a library call its public functions too, as MPI-IO does. Its bindings do so for the
 * program. */
static bool is_inside_library(const struct frame *frame)
{
    return frame->object && is_mpi_owner(classify_frame(frame).owner) &&
           !rc_pattern_matches("*{fort,mpifh,usempi,cxx,java}*", base_name(frame->object));
}

struct call_site call_site_of(const struct symbols *symbols, const struct trace_file *file,
                              const uint64_t *addresses, size_t count)
{
    const struct frame *caller = NULL;
    const struct frame *with_line = NULL;
    struct text backtrace = {0};

    for (size_t i = 0; i < count && addresses[i]; i++) {
        const struct frame bare = frame_at(file, addresses[i]);
        const size_t index = table_get(&symbols->by_address, key_of(&bare).text);
        if (i == 0 && is_inside_library(&bare))
            break;
        if (!index)
            continue;
        const struct frame *frame = AT_POSITION(&symbols->frames, index);
        if (!caller)
            caller = frame;
        /* The author of a program wants its line, rather than one of a library that it uses. */
        if (frame->source && (!with_line || (equal(owner_of(frame), "program") &&
                                             !equal(owner_of(with_line), "program"))))
            with_line = frame;
        if (!equal(frame->function, "_start"))
            text_add(&backtrace, "%.200s (%s)\n", or_else(frame->function, "???"),
                     source_line_of(frame));
    }
    if (!caller)
        return (struct call_site){0};
    return (struct call_site){site_of(caller, with_line), owner_of(caller),
                              text_finish(&backtrace)};
}
