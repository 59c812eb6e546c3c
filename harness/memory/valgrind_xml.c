/* Reads Valgrind's XML, one document for each process, without holding more than one record. */
#include "harness/memory/record.h"

#include "harness/model/finding.h"

#include <expat.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TEXT_BYTES = 1 << 12, MAX_DEPTH = 32 };

struct xml {
    struct log_reader *reader;
    XML_Parser parser;
    struct record record;
    struct frame frame;
    struct text text;
    const char *executable;
    uint64_t pid;
    uint64_t cycles;
    size_t growth_checks;
    int depth;
    int stacks; /* an error's later stacks tell where the block was made or freed */
    int block_stack;
    bool in_error;
    bool running;
    bool closed;
};

static void XMLCALL on_start(void *context, const XML_Char *name, const XML_Char **attributes)
{
    struct xml *xml = context;
    struct record *record = &xml->record;

    (void)attributes;
    xml->text.count = 0;
    if (++xml->depth > MAX_DEPTH) {
        XML_StopParser(xml->parser, XML_FALSE);
    } else if (equal(name, "error") || equal(name, "fatal_signal")) {
        memset(record, 0, offsetof(struct record, frames));
        xml->in_error = true;
        xml->stacks = 0;
    } else if (equal(name, "stack")) {
        xml->stacks++;
    } else if (equal(name, "frame")) {
        xml->frame = (struct frame){0};
    }
}

static void XMLCALL on_text(void *context, const XML_Char *bytes, int count)
{
    struct xml *xml = context;

    if (xml->text.count < MAX_TEXT_BYTES)
        text_add_bytes(&xml->text, bytes, (size_t)count);
}

static void keep_frame(struct xml *xml)
{
    struct record *record = &xml->record;

    if (xml->stacks == 1 && record->frame_count < MAX_FRAMES)
        record->frames[record->frame_count++] = xml->frame;
    else if (record->detail && xml->stacks == xml->block_stack &&
             record->block_frame_count < MAX_BLOCK_FRAMES)
        record->block_frames[record->block_frame_count++] = xml->frame;
}

static void end_frame_part(struct xml *xml, const char *name, const char *text)
{
    struct frame *frame = &xml->frame;

    if (equal(name, "ip"))
        frame->address = strtoull(text, NULL, 16);
    else if (equal(name, "obj"))
        frame->object = intern(text);
    else if (equal(name, "fn"))
        frame->function = intern(text);
    else if (equal(name, "file"))
        frame->source = intern(text);
    else if (equal(name, "line"))
        frame->line = (unsigned)strtoul(text, NULL, 10);
    else if (equal(name, "frame"))
        keep_frame(xml);
}

static void end_error(struct xml *xml)
{
    struct record *record = &xml->record;

    xml->in_error = false;
    record->process = xml->reader->processes;
    record->executable = xml->executable;
    record->pid = xml->pid;
    record->cycles = xml->cycles;
    record->growth_check = xml->growth_checks;
    if (record->kind)
        xml->reader->take(record, xml->reader->context);
}

static void end_error_part(struct xml *xml, const char *name, const char *text)
{
    struct record *record = &xml->record;

    if (equal(name, "error") || equal(name, "fatal_signal")) {
        end_error(xml);
    } else if (equal(name, "kind")) {
        record->kind = error_kind(text);
    } else if (equal(name, "signame")) {
        record->kind = fatal_signal_kind;
        record->what = format("The process died of %.20s", text);
    } else if (equal(name, "event") && equal(text, "Illegal opcode")) {
        xml->reader->breakdown = valgrind_lacks_instruction;
        record->kind = NULL;
    } else if (equal(name, "what")) {
        record->what = error_headline(text);
    } else if (equal(name, "auxwhat") && !record->detail) {
        record->detail = address_detail(text);
        xml->block_stack = xml->stacks + 1;
    } else if (equal(name, "text") && xml->stacks == 0) {
        if (!read_loss(record, text) && !is_leak_kind(record->kind))
            record->what = error_headline(text);
    } else if (equal(name, "leakedbytes") && record->bytes == 0) {
        parse_number(text, &record->bytes);
    } else if (equal(name, "leakedblocks")) {
        parse_number(text, &record->blocks);
    } else {
        end_frame_part(xml, name, text);
    }
}

static void end_process_part(struct xml *xml, const char *name, const char *text)
{
    if (equal(name, "state"))
        xml->running = equal(text, "RUNNING");
    else if (equal(name, "exe"))
        xml->executable = intern(text); /* the last one counts; the first is Valgrind's */
    else if (equal(name, "pid"))
        parse_number(text, &xml->pid);
}

static void XMLCALL on_end(void *context, const XML_Char *name)
{
    static const char growth[] = "rmacheck: growth ";
    struct xml *xml = context;
    const char *text = text_view(&xml->text);

    if (xml->in_error) {
        end_error_part(xml, name, text);
    } else if (equal(name, "text") && starts_with(text, growth)) {
        xml->cycles = strtoull(text + strcspn(text, "0123456789"), NULL, 10);
        xml->growth_checks += xml->cycles > 0;
    } else {
        end_process_part(xml, name, text);
    }
    xml->closed = --xml->depth == 0;
    xml->text.count = 0;
}

void read_valgrind_xml(struct log_reader *reader, struct line_source *source, const char *start)
{
    struct xml *xml = allocate(1, sizeof *xml);

    xml->reader = reader;
    /* Valgrind copies paths and arguments as they are, so any byte must be allowed. */
    xml->parser = XML_ParserCreate("ISO-8859-1");
    XML_SetUserData(xml->parser, xml);
    XML_SetElementHandler(xml->parser, on_start, on_end);
    XML_SetCharacterDataHandler(xml->parser, on_text);
    reader->processes++;
    for (const char *line = start; line && !xml->closed;) {
        if (XML_Parse(xml->parser, line, (int)strlen(line), XML_FALSE) != XML_STATUS_OK &&
            !xml->closed) {
            reader->problem =
                format("%zu: %s", source->number,
                       xml->depth > MAX_DEPTH ? "elements are nested more than 32 deep"
                                              : XML_ErrorString(XML_GetErrorCode(xml->parser)));
            break;
        }
        line = !xml->closed && next_line(source) ? source->line : NULL;
        /* A log that was cut off, with the next one after it. */
        if (line && strstr(line, "<?xml"))
            break;
    }
    reader->unfinished += !xml->closed || xml->running;
    /* Valgrind closes the document even when it crashes, but then its last state is RUNNING. */
    if (xml->closed && xml->running)
        reader->breakdown = valgrind_crashed;
    XML_ParserFree(xml->parser);
    text_clear(&xml->text);
    free(xml);
}
