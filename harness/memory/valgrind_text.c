/* Reads Valgrind's text logs. The logs that people paste have ranks interleaved, launcher prefixes,
 * time stamps, surrounding prose and no indentation, so a line is recognised by its "==PID=="
 * marker alone. Lines of other checkers are passed on to their readers. */
#include "harness/memory/mpich_debug.h"
#include "harness/memory/sanitizer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LINE = 1 << 14, MAX_PROCESSES = 1 << 16, MAX_HEADLINE = 256 };
enum { DEFINITE, POSSIBLE, INDIRECT, REACHABLE, LEAK_KINDS };

/* What was read of one process. It is compared with the summaries, to notice missing records. */
struct tally {
    uint64_t errors[2]; /* [0] as they happened, and [1] as -v repeats them */
    uint64_t leaks[LEAK_KINDS];
    uint64_t listed[LEAK_KINDS]; /* bytes in the records since the last summary */
    uint64_t pointed_to;         /* bytes that those records call indirect */
    uint64_t stray_stacks;       /* stacks whose headline is missing */
    uint64_t contexts;
    bool has_summary;
};

struct process_log {
    struct record *record; /* NULL between records */
    uint64_t number;
    uint64_t leak_checks;
    struct tally tally;
    char last_line[MAX_HEADLINE]; /* outside a record */
    int stacks;                   /* of the record */
    int block_stack;
    bool repeating;
    bool finished;
};

struct text_log {
    struct log_reader *reader;
    char unmarked[MAX_HEADLINE]; /* the line before, if it had no marker */
    struct table positions;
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
        {"\xc2\xa0", " "}, {"&nbsp;", " "},       {"&lt;", "<"},         {"&gt;", ">"},
        {"&amp;", "&"},    {"\xe2\x80\xaf", " "}, {"\xe2\x80\x87", " "}, {"\xe2\x80\x89", " "},
        {"&#160;", " "},   {"&#39;", "'"},        {"\xe2\x80\x99", "'"}};
    char *out = line;

    for (const char *in = line; *in;) {
        char c = *in++;
        if (c == '\033') {
            in += strspn(in, "[0123456789;");
            in += *in != '\0';
            continue;
        }
        for (size_t i = 0; strchr("&\xc2\xe2", c) && i < COUNT(replacements); i++) {
            if (starts_with(in - 1, replacements[i][0])) {
                in += strlen(replacements[i][0]) - 1;
                c = replacements[i][1][0];
                break;
            }
        }
        /* After a letter, this byte is no part of a character, but Latin-1's no-break space. */
        if (c == '\xa0' && (out == line || (unsigned char)out[-1] < 0x80))
            c = ' ';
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

/* Process ids repeat across hosts, so a launcher's tag counts too. */
static struct process_log *process_for(struct text_log *log, const char *line, const char *pid)
{
    char key[128];

    snprintf(key, sizeof key, "%.100s %.20s", launcher_tag(line, pid), pid);
    size_t *position = table_at(&log->positions, key);
    if (!*position) {
        PUSH(&log->processes, (struct process_log){.number = ++log->reader->processes});
        *position = log->processes.count;
    }
    return &log->processes.items[*position - 1];
}

static void end_record(struct text_log *log, struct process_log *process)
{
    if (!process->record)
        return;
    if (process->record->kind)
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
    process->record->leak_check = process->leak_checks;
    process->stacks = process->block_stack = 0;
    return process->record;
}

/* "at 0x4848899: name(int, char) (in /lib/x.so)" or "by 0x10916D: main (x.c:5)". */
static void parse_frame(struct frame *frame, char *text)
{
    frame->address = strtoull(text + strlen("at "), &text, 16);
    text += strspn(text, ": ");
    char *location = NULL;
    for (char *found = text; (found = strstr(found, " (")); found++)
        if (!location || !starts_with(location, " (in "))
            location = found;
    if (location && ends_with(location, ")")) {
        char *colon = strrchr(location, ':');
        location[strlen(location) - 1] = '\0';
        if (starts_with(location, " (in ")) {
            frame->object = intern(location + strlen(" (in "));
            *location = '\0';
        } else if (colon && isdigit((unsigned char)colon[1])) {
            frame->line = (unsigned)strtoul(colon + 1, NULL, 10);
            frame->source = intern_part(location + 2, (size_t)(colon - location - 2));
            *location = '\0';
        }
    }
    frame->function = *text && !equal(text, "???") ? intern(text) : NULL;
}

static bool begin_leak(struct text_log *log, struct process_log *process, const char *text)
{
    static const char *const kinds[LEAK_KINDS][2] = {{" are definitely lost", "definite"},
                                                     {" are possibly lost", "possible"},
                                                     {" are indirectly lost", "indirect"},
                                                     {" are still reachable", "reachable"}};
    static struct record loss;
    const char *rest = read_loss(&loss, text);

    for (size_t i = 0; rest && i < LEAK_KINDS; i++) {
        if (!strstr(rest, kinds[i][0]))
            continue;
        struct record *record = begin_record(log, process, kinds[i][1]);
        record->bytes = loss.bytes;
        record->indirect_bytes = loss.indirect_bytes;
        record->blocks = loss.blocks;
        process->tally.leaks[i]++;
        process->tally.listed[i] += loss.bytes;
        process->tally.pointed_to += loss.indirect_bytes;
        return true;
    }
    return false;
}

static void begin_error(struct text_log *log, struct process_log *process, const char *kind,
                        const char *headline)
{
    struct record *record = begin_record(log, process, kind);

    record->what = error_headline(headline);
    record->is_repeat = process->repeating;
    process->tally.errors[process->repeating]++;
}

/* Returns the name that error_kind gives to the same error in XML, or NULL. */
static const char *kind_of(const char *headline)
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
        {"Invalid size", "invalid-size"},
        {"Illegal memory pool", "invalid-mem-pool"},
        {"Possible data race", "race"},
        {"Conflicting load", "conflicting-access"},
        {"Conflicting store", "conflicting-access"},
    };

    for (size_t i = 0; i < COUNT(kinds); i++)
        if (starts_with(headline, kinds[i][0]))
            return kinds[i][1];
    return NULL;
}

static bool begin_fatal_signal(struct text_log *log, struct process_log *process, const char *text)
{
    const char *name = strstr(text, "(SIG");

    if (!name || !starts_with(text, "Process terminating with default action"))
        return false;
    begin_record(log, process, fatal_signal_kind)->what =
        format("The process died of %.*s", (int)strcspn(name + 1, ")"), name + 1);
    return true;
}

static bool begin_known(struct text_log *log, struct process_log *process, const char *text)
{
    const char *kind = kind_of(text);

    if (kind)
        begin_error(log, process, kind, text);
    return kind || begin_leak(log, process, text) || begin_fatal_signal(log, process, text);
}

/* Whether a line that has a stack below it is a part of another error, and so starts
 * no error of its own. */
static bool is_supplementary(const char *headline)
{
    static const char *const marks[] = {
        " was created",  " was first observed", "This conflicts with",
        "Other segment", "Required order",      "followed by a later",
        "Address 0x",    "Block was alloc'd",   "Unrecognised instruction"};

    for (size_t i = 0; i < COUNT(marks); i++)
        if (strstr(headline, marks[i]))
            return true;
    return false;
}

/* Someone who copies a log often starts in the middle of a line, so the first headline may lack its
 * marker. If a stack has no headline, the unmarked line before it is searched for one. */
static bool begin_unmarked(struct text_log *log, struct process_log *process)
{
    for (const char *start = log->unmarked; *start; start++)
        if ((start == log->unmarked || strchr(" =`>\"", start[-1])) &&
            begin_known(log, process, start))
            return true;
    return false;
}

/* kind_of cannot know the errors of every tool and release of Valgrind. All of them are a headline
 * with a stack below it, so a stack outside a record starts an error of a general kind. */
static void begin_by_stack(struct text_log *log, struct process_log *process)
{
    const char *headline = process->last_line;

    if (!*headline) {
        process->tally.stray_stacks += !begin_unmarked(log, process) && !log->reader->breakdown;
    } else if (strstr(headline, "Warning: ")) {
        if (log->reader->warnings++ == 0)
            log->reader->first_warning = intern(headline);
    } else if (!is_supplementary(headline)) {
        const bool is_about_file = strstr(headline, "ile descriptor") || strstr(headline, "socket");
        begin_error(log, process, is_about_file ? "file-descriptor" : "error", headline);
    }
}

static void take_frame(struct text_log *log, struct process_log *process, char *text)
{
    if (!process->record && *text == 'a')
        begin_by_stack(log, process);
    struct record *record = process->record;
    if (!record)
        return;
    process->stacks += *text == 'a' || process->stacks == 0;
    if (process->stacks == 1 && record->frame_count < MAX_FRAMES)
        parse_frame(&record->frames[record->frame_count++], text);
    else if (process->stacks == process->block_stack &&
             record->block_frame_count < MAX_BLOCK_FRAMES)
        parse_frame(&record->block_frames[record->block_frame_count++], text);
}

static uint64_t excess(uint64_t counted, uint64_t read)
{
    return counted > read ? counted - read : 0;
}

/* Returns how many errors the summary counts beyond those that were read. By default it counts
 * definite and possible losses as errors, but --errors-for-leak-kinds can choose any kinds, and the
 * log does not say which. So nothing is missing if any choice of kinds gives the summary's
 * count. */
static uint64_t unread_errors(const struct tally *tally)
{
    const uint64_t errors = tally->errors[tally->errors[1] > tally->errors[0]];

    if (!tally->has_summary)
        return tally->stray_stacks;
    for (unsigned chosen = 0; chosen < 1U << LEAK_KINDS; chosen++) {
        uint64_t read = errors;
        for (size_t i = 0; i < LEAK_KINDS; i++)
            read += chosen >> i & 1 ? tally->leaks[i] : 0;
        if (read == tally->contexts)
            return 0;
    }
    return excess(tally->contexts, errors + tally->leaks[DEFINITE] + tally->leaks[POSSIBLE]);
}

static void end_process(struct text_log *log, struct process_log *process)
{
    end_record(log, process);
    log->reader->unfinished += !process->finished;
    log->reader->unread_errors += unread_errors(&process->tally);
}

/* Without --leak-check=full, the summary is all that tells of a loss. */
static void take_lost_bytes(struct text_log *log, struct tally *tally, const char *text)
{
    uint64_t *listed = tally->listed;

    if (starts_with(text, "definitely lost: ")) {
        log->reader->unlisted_bytes += excess(amount_after(text, ": "), listed[DEFINITE]);
        listed[DEFINITE] = 0;
    } else if (starts_with(text, "indirectly lost: ")) {
        log->reader->unlisted_bytes +=
            excess(amount_after(text, ": "),
                   listed[INDIRECT] > tally->pointed_to ? listed[INDIRECT] : tally->pointed_to);
        listed[INDIRECT] = tally->pointed_to = 0;
    }
}

/* Returns whether the line is about the whole process, and so ends any record. */
static bool take_summary_line(struct text_log *log, struct process_log *process, const char *text)
{
    if (starts_with(text, "ERROR SUMMARY")) {
        process->tally.contexts = amount_after(text, " errors from ");
        process->tally.has_summary = process->finished = true;
    } else if (starts_with(text, "LEAK SUMMARY") || starts_with(text, "All heap blocks were")) {
        process->leak_checks++;
        process->finished = true;
    } else if (isdigit((unsigned char)*text) && strstr(text, " errors in context ")) {
        process->repeating = true;
    } else if (starts_with(text, "Command: ") && process->tally.has_summary) {
        /* In containers, one run after another has the same process id. */
        end_process(log, process);
        *process = (struct process_log){.number = ++log->reader->processes};
    } else {
        take_lost_bytes(log, &process->tally, text);
        return starts_with(text, "HEAP SUMMARY");
    }
    return true;
}

static void take_record_line(struct text_log *log, struct process_log *process, const char *text)
{
    struct record *record = process->record;

    if (starts_with(text, "Address 0x") && !record->detail) {
        record->detail = address_detail(text);
        process->block_stack = process->stacks + 1;
    } else if (starts_with(text, "Illegal opcode")) {
        log->reader->breakdown = valgrind_lacks_instruction;
        record->kind = NULL;
    }
}

static void take_line(struct text_log *log, struct process_log *process, char *text)
{
    if (starts_with(text, "at 0x") || starts_with(text, "by 0x")) {
        take_frame(log, process, text);
    } else if (begin_known(log, process, text)) {
        *process->last_line = '\0';
    } else if (!*text || take_summary_line(log, process, text)) {
        end_record(log, process);
        *process->last_line = '\0';
    } else if (process->record) {
        take_record_line(log, process, text);
    } else if (!starts_with(text, "Locks held")) {
        snprintf(process->last_line, sizeof process->last_line, "%s", text);
    }
}

/* The messages that Valgrind prints when it fails itself have no "==PID==" marker. */
static void look_for_breakdown(struct log_reader *reader, const char *line)
{
    if (strstr(line, "the 'impossible' happened") || strstr(line, "VALGRIND INTERNAL ERROR") ||
        strstr(line, "host stacktrace:") || strstr(line, "Valgrind's memory management: out of"))
        reader->breakdown = valgrind_crashed;
    else if (strstr(line, "valgrind: Unrecognised instruction") && !reader->breakdown)
        reader->breakdown = valgrind_lacks_instruction;
}

void read_sanitizer_log(struct log_reader *reader, FILE *file)
{
    struct line_source source = {file, allocate(MAX_LINE, 1), 0};
    struct sanitizer_log sanitizer = {.reader = reader};
    bool has_leak_check = false;

    while (next_line(&source)) {
        normalise(source.line);
        has_leak_check = has_leak_check || strstr(source.line, "==Processing thread ");
        sanitizer_take_line(&sanitizer, source.line);
    }
    sanitizer_finish(&sanitizer);
    reader->sanitizer_leak_checks += has_leak_check;
    free(source.line);
}

void read_checker_log(struct log_reader *reader, FILE *file)
{
    struct line_source source = {file, allocate(MAX_LINE, 1), 0};
    struct text_log log = {.reader = reader};
    struct sanitizer_log sanitizer = {.reader = reader};
    struct mpich_log mpich = {.reader = reader};

    while (!reader->problem && next_line(&source)) {
        const char *xml = strstr(source.line, "<valgrindoutput>");
        char *pid = NULL;
        if (xml) {
            read_valgrind_xml(reader, &source, xml);
            continue;
        }
        normalise(source.line);
        if (sanitizer_take_line(&sanitizer, source.line) || mpich_take_line(&mpich, source.line))
            continue;
        look_for_breakdown(reader, source.line);
        char *text = after_marker(source.line, &pid);
        if (text)
            take_line(&log, process_for(&log, source.line, pid), text);
        if (*source.line)
            snprintf(log.unmarked, sizeof log.unmarked, "%s", text ? "" : source.line);
        if (log.processes.count > MAX_PROCESSES)
            reader->problem =
                format("%zu: more than %d processes in one log", source.number, MAX_PROCESSES);
    }
    FOR_EACH (process, &log.processes)
        end_process(&log, process);
    sanitizer_finish(&sanitizer);
    mpich_finish(&mpich);
    free(log.processes.items);
    table_free(&log.positions);
    free(source.line);
}
