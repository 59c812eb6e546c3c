/* Reads Valgrind's XML, one document for each process, without holding more than one record. */
#include "harness/memory/record.h"

#include <ctype.h>
#include <expat.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TEXT_BYTES = 1 << 12, MAX_DEPTH = 32 };

struct xml {
    struct log_reader *reader;
    XML_Parser parser;
    struct record record;
    struct text text;
    uint64_t cycles;
    size_t growth_checks;
    int depth;
    int stacks; /* an error's later stacks tell where the block was made or freed */
    bool in_error;
    bool closed;
};

const char *error_kind(const char *xml_kind)
{
    static const char *const renamed[][2] = {
        {"Leak_DefinitelyLost", "definite"}, {"Leak_IndirectlyLost", "indirect"},
        {"Leak_PossiblyLost", "possible"},   {"Leak_StillReachable", "reachable"},
        {"UninitValue", "uninitialised"},    {"UninitCondition", "uninitialised"},
    };
    struct text kind = {0};

    for (size_t i = 0; i < COUNT(renamed); i++)
        if (equal(xml_kind, renamed[i][0]))
            return renamed[i][1];
    for (const char *p = xml_kind; *p; p++)
        if (isalnum((unsigned char)*p))
            text_add(&kind, "%s%c", p > xml_kind && isupper((unsigned char)*p) ? "-" : "",
                     tolower((unsigned char)*p));
    return text_finish(&kind);
}

const char *address_detail(const char *text)
{
    const char *is = starts_with(text, "Address 0x") ? strstr(text, " is ") : NULL;
    return is ? intern(is + strlen(" is ")) : NULL;
}

static void XMLCALL on_start(void *context, const XML_Char *name, const XML_Char **attributes)
{
    struct xml *xml = context;
    struct record *record = &xml->record;

    (void)attributes;
    xml->text.count = 0;
    if (++xml->depth > MAX_DEPTH) {
        XML_StopParser(xml->parser, XML_FALSE);
    } else if (equal(name, "error")) {
        memset(record, 0, offsetof(struct record, frames));
        xml->in_error = true;
        xml->stacks = 0;
    } else if (equal(name, "stack")) {
        xml->stacks++;
    } else if (equal(name, "frame") && record->frame_count < MAX_FRAMES) {
        record->frames[record->frame_count] = (struct frame){0};
    }
}

static void XMLCALL on_text(void *context, const XML_Char *bytes, int count)
{
    struct xml *xml = context;

    if (xml->text.count < MAX_TEXT_BYTES)
        text_add_bytes(&xml->text, bytes, (size_t)count);
}

static void end_frame_part(struct record *record, const char *name, const char *text)
{
    struct frame *frame = &record->frames[record->frame_count];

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
        record->frame_count++;
}

/* The sentence has the direct bytes: "72 (16 direct, 56 indirect) bytes in 1 blocks". */
static void take_direct_bytes(struct record *record, const char *sentence)
{
    const char *direct = strstr(sentence, " direct, ");
    const char *start = direct ? memrchr(sentence, '(', (size_t)(direct - sentence)) : NULL;

    char number[32] = "";

    if (!start)
        return;
    snprintf(number, sizeof number, "%.*s", (int)(direct - start - 1), start + 1);
    parse_number(number, &record->bytes);
}

static void end_error_part(struct xml *xml, const char *name, const char *text)
{
    struct record *record = &xml->record;

    if (equal(name, "error")) {
        xml->in_error = false;
        record->process = xml->reader->processes;
        record->cycles = xml->cycles;
        record->growth_check = xml->growth_checks;
        if (record->kind)
            xml->reader->take(record, xml->reader->context);
    } else if (equal(name, "kind")) {
        record->kind = error_kind(text);
    } else if (equal(name, "what")) {
        record->what = intern_part(text, strcspn(text, "("));
    } else if (equal(name, "auxwhat") && !record->detail) {
        record->detail = address_detail(text);
    } else if (equal(name, "text")) {
        take_direct_bytes(record, text);
    } else if (equal(name, "leakedbytes") && record->bytes == 0) {
        parse_number(text, &record->bytes);
    } else if (equal(name, "leakedblocks")) {
        parse_number(text, &record->blocks);
    } else if (xml->stacks == 1 && record->frame_count < MAX_FRAMES) {
        end_frame_part(record, name, text);
    }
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
    reader->unfinished += !xml->closed;
    XML_ParserFree(xml->parser);
    text_clear(&xml->text);
    free(xml);
}
