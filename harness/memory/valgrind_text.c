/* Reads Valgrind's text as people have it: ranks interleaved, behind launcher prefixes and time
 * stamps, inside prose, with its indentation gone. Each line is known by its "==PID==" alone. */
#include "harness/memory/record.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LINE = 1 << 14, MAX_PROCESSES = 1 << 16 };

struct process_log {
    struct record *record; /* NULL between records */
    uint64_t number;
    uint64_t listed_lost; /* bytes in its records since the last summary */
    bool first_stack_over;
    bool finished;
};

struct text_log {
    struct log_reader *reader;
    struct table places;
    struct {
        VECTOR_OF(struct process_log);
    } processes;
};

/* A longer line comes in pieces, which is harmless: only its start can be Valgrind's. */
bool next_line(struct line_source *source)
{
    size_t length = 0;

    for (int byte; length < MAX_LINE - 1 && (byte = getc_unlocked(source->file)) != EOF;) {
        /* Dropping NUL bytes also turns UTF-16, as PowerShell saves it, into ASCII. */
        if (byte)
            source->line[length++] =
                (char)((byte < ' ' && byte != '\n' && byte != '\r' && byte != '\033') ? ' ' : byte);
        if (byte == '\n' || byte == '\r') {
            const int next = byte == '\r' ? getc_unlocked(source->file) : '\n';
            if (next != '\n' && next != EOF)
                ungetc(next, source->file);
            break;
        }
    }
    source->line[length] = '\0';
    source->number++;
    return length > 0;
}

/* In place: single spaces, no colour codes, and the entities of a web page decoded. */
static void normalise(char *line)
{
    static const char *const replacements[][2] = {
        {"\xc2\xa0", " "}, {"&nbsp;", " "}, {"&lt;", "<"}, {"&gt;", ">"}, {"&amp;", "&"}};
    char *out = line;

    for (const char *in = line; *in;) {
        char c = *in++;
        if (c == '\033') {
            in += strspn(in, "[0123456789;");
            in += *in != '\0';
            continue;
        }
        for (size_t i = 0; (c == '&' || c == '\xc2') && i < COUNT(replacements); i++) {
            if (starts_with(in - 1, replacements[i][0])) {
                in += strlen(replacements[i][0]) - 1;
                c = replacements[i][1][0];
                break;
            }
        }
        if (!isspace((unsigned char)c))
            *out++ = c;
        else if (out > line && out[-1] != ' ')
            *out++ = ' ';
    }
    out -= out > line && out[-1] == ' ';
    *out = '\0';
}

/* Finds "==123==" or, with --time-stamp, "==00:00:00:01.250 123==". Returns what follows it. */
static char *after_marker(char *line, char **pid)
{
    for (char *start = line; (start = strstr(start, "==")); start++) {
        char *end = start + 2 + strspn(start + 2, "0123456789:. ");
        if (end == start + 2 || !isdigit((unsigned char)end[-1]) || !starts_with(end, "=="))
            continue;
        for (*pid = end; isdigit((unsigned char)(*pid)[-1]);)
            --*pid;
        *end = '\0';
        return end + 2 + (end[2] == ' ');
    }
    return NULL;
}

/* Process ids repeat across hosts, so a launcher's tag, like "[1,0]<stderr>:" or "3: ", counts too.
 */
static struct process_log *process_for(struct text_log *log, const char *line, const char *pid)
{
    const size_t tag = strspn(line + (*line == '['), "0123456789,") + (*line == '[');
    const bool tagged =
        *line == '[' ? line[tag] == ']' && tag < 9 : starts_with(line + tag, ": ") && tag < 7;
    char key[64];

    snprintf(key, sizeof key, "%.*s %.20s", tagged ? (int)tag : 0, line, pid);
    size_t *place = table_at(&log->places, key);
    if (!*place) {
        PUSH(&log->processes, (struct process_log){.number = ++log->reader->processes});
        *place = log->processes.count;
    }
    return &log->processes.items[*place - 1];
}

static void end_record(struct text_log *log, struct process_log *process)
{
    if (!process->record)
        return;
    log->reader->take(process->record, log->reader->context);
    free(process->record);
    process->record = NULL;
}

static struct record *begin_record(struct text_log *log, struct process_log *process,
                                   const char *kind)
{
    end_record(log, process);
    process->record = allocate(1, sizeof *process->record);
    process->record->kind = kind;
    process->record->process = process->number;
    process->first_stack_over = false;
    return process->record;
}

/* "at 0x4848899: name(int, char) (in /lib/x.so)" or "by 0x10916D: main (x.c:5)". */
static void parse_frame(struct frame *frame, char *text)
{
    frame->address = strtoull(text + strlen("at "), &text, 16);
    text += strspn(text, ": ");
    char *place = NULL;
    for (char *found = text; (found = strstr(found, " (")); found++)
        if (!place || !starts_with(place, " (in "))
            place = found;
    if (place && ends_with(place, ")")) {
        char *colon = strrchr(place, ':');
        place[strlen(place) - 1] = '\0';
        if (starts_with(place, " (in ")) {
            frame->object = intern(place + strlen(" (in "));
            *place = '\0';
        } else if (colon && isdigit((unsigned char)colon[1])) {
            frame->line = (unsigned)strtoul(colon + 1, NULL, 10);
            frame->source = intern_part(place + 2, (size_t)(colon - place - 2));
            *place = '\0';
        }
    }
    frame->function = *text && !equal(text, "???") ? intern(text) : NULL;
}

static uint64_t number_at(const char *text)
{
    char digits[32];
    uint64_t number = 0;

    snprintf(digits, sizeof digits, "%.*s", (int)strspn(text, "0123456789,"), text);
    parse_number(digits, &number);
    return number;
}

static bool begin_leak(struct text_log *log, struct process_log *process, const char *text)
{
    static const char *const kinds[][2] = {{" are definitely lost", "definite"},
                                           {" are indirectly lost", "indirect"},
                                           {" are possibly lost", "possible"},
                                           {" are still reachable", "reachable"}};
    const char *blocks = isdigit((unsigned char)*text) ? strstr(text, " bytes in ") : NULL;

    for (size_t i = 0; blocks && i < COUNT(kinds); i++) {
        if (!strstr(blocks, kinds[i][0]))
            continue;
        struct record *record = begin_record(log, process, kinds[i][1]);
        const char *direct = strstr(text, " direct, ") ? strchr(text, '(') : NULL;
        record->bytes = number_at(direct ? direct + 1 : text);
        record->blocks = number_at(blocks + strlen(" bytes in "));
        process->listed_lost += i == 0 ? record->bytes : 0;
        return true;
    }
    return false;
}

static bool begin_error(struct text_log *log, struct process_log *process, const char *text)
{
    static const char *const kinds[][2] = {
        {"Invalid read", "invalid-read"},
        {"Invalid write", "invalid-write"},
        {"Invalid free", "invalid-free"},
        {"Mismatched free", "mismatched-free"},
        {"Mismatched new", "mismatched-allocate-deallocate-size"},
        {"Conditional jump", "uninitialised"},
        {"Use of uninitialised", "uninitialised"},
        {"Syscall param", "syscall-param"},
        {"Source and destination overlap", "overlap"},
        {"Jump to the invalid", "invalid-jump"},
        {"Argument '", "fishy-value"},
        {"Unaddressable byte", "client-check"},
        {"Uninitialised byte", "client-check"},
        {"realloc() with size 0", "realloc-size-zero"},
        {"Invalid alignment", "invalid-alignment"},
    };

    for (size_t i = 0; i < COUNT(kinds); i++) {
        if (starts_with(text, kinds[i][0])) {
            begin_record(log, process, kinds[i][1])->what = intern_part(text, strcspn(text, "("));
            return true;
        }
    }
    return false;
}

/* Without --leak-check=full, the summary is all that tells of a loss. */
static void take_summary_line(struct text_log *log, struct process_log *process, const char *text)
{
    if (starts_with(text, "definitely lost: ")) {
        const uint64_t lost = number_at(text + strlen("definitely lost: "));
        log->reader->unlisted_bytes +=
            lost > process->listed_lost ? lost - process->listed_lost : 0;
        process->listed_lost = 0;
    }
    if (starts_with(text, "LEAK SUMMARY") || starts_with(text, "ERROR SUMMARY") ||
        starts_with(text, "All heap blocks were freed"))
        process->finished = true;
}

static void take_line(struct text_log *log, struct process_log *process, char *text)
{
    struct record *record = process->record;

    if (starts_with(text, "at 0x") || starts_with(text, "by 0x")) {
        process->first_stack_over =
            process->first_stack_over || (record && *text == 'a' && record->frame_count > 0);
        if (record && !process->first_stack_over && record->frame_count < MAX_FRAMES)
            parse_frame(&record->frames[record->frame_count++], text);
    } else if (record && starts_with(text, "Address 0x")) {
        record->detail = address_detail(text);
    } else if (!begin_leak(log, process, text) && !begin_error(log, process, text)) {
        end_record(log, process);
        take_summary_line(log, process, text);
    }
}

void read_valgrind_log(struct log_reader *reader, FILE *file)
{
    struct line_source source = {file, allocate(MAX_LINE, 1), 0};
    struct text_log log = {.reader = reader};

    while (!reader->problem && next_line(&source)) {
        const char *xml = strstr(source.line, "<valgrindoutput>");
        char *pid = NULL;
        if (xml) {
            read_valgrind_xml(reader, &source, xml);
            continue;
        }
        normalise(source.line);
        char *text = after_marker(source.line, &pid);
        if (text)
            take_line(&log, process_for(&log, source.line, pid), text);
        if (log.processes.count > MAX_PROCESSES)
            reader->problem =
                format("%zu: more than %d processes in one log", source.number, MAX_PROCESSES);
    }
    FOR_EACH (process, &log.processes) {
        end_record(&log, process);
        reader->unfinished += !process->finished;
    }
    free(log.processes.items);
    table_free(&log.places);
    free(source.line);
}
