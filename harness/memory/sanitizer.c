#include "harness/memory/sanitizer.h"

#include "harness/base/files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static struct sanitizer_output *output_for(struct sanitizer_log *log, const char *tag)
{
    size_t *position = table_at(&log->positions, tag);

    if (!*position) {
        PUSH(&log->outputs, (struct sanitizer_output){0});
        *position = log->outputs.count;
    }
    return AT_POSITION(&log->outputs, *position);
}

static void end_record(struct sanitizer_log *log, struct sanitizer_output *output)
{
    if (output->record)
        log->reader->take(output->record, log->reader->context);
    free(output->record);
    output->record = NULL;
}

static struct record *begin_record(struct sanitizer_log *log, struct sanitizer_output *output,
                                   const char *kind)
{
    end_record(log, output);
    /* A pasted log may start below the line that names the process. */
    if (!output->process)
        output->process = ++log->reader->processes;
    output->record = allocate(1, sizeof *output->record);
    output->record->kind = kind;
    output->record->process = output->process;
    output->stacks = output->block_stack = 0;
    return output->record;
}

/* An error gets the kind that Valgrind gives to the same mistake. That of a bad access follows from
 * the report's next line. */
static void begin_error(struct sanitizer_log *log, struct sanitizer_output *output,
                        const char *headline)
{
    static const char *const kinds[][2] = {
        {"attempting double-free", "invalid-free"},
        {"attempting free", "invalid-free"},
        {"alloc-dealloc-mismatch", "mismatched-free"},
        {"new-delete-type-mismatch", "mismatched-allocate-deallocate-size"},
        {"-param-overlap", "overlap"},
    };
    const char *signal = regex_first("^([A-Z]+) on unknown address", headline);
    struct record *record = begin_record(log, output, signal ? fatal_signal_kind : "error");

    /* The addresses that follow the error's name differ from one run to the next. */
    const char *rest = or_else(regex_first("( on (address )?0x.*|: .*| \\(.*)", headline), "");
    record->what = signal ? format("The process died of SIG%s", signal)
                          : intern_part(headline, strlen(headline) - strlen(rest));
    for (size_t i = 0; i < COUNT(kinds); i++)
        if (strstr(headline, kinds[i][0]))
            record->kind = kinds[i][1];
}

/* Takes a line with a "==PID==" marker, if the process has a sanitizer. Valgrind uses the same
 * marker, so that is known only from the first line of a report. */
static bool take_marked_line(struct sanitizer_log *log, const char *line)
{
    const char *marker = strstr(line, "==");

    while (marker && !isdigit((unsigned char)marker[2]))
        marker = strstr(marker + 1, "==");
    const char *text = marker ? strstr(marker + 2, "==") : NULL;
    if (!text || (log->processes.count == 0 && !strstr(text, "Sanitizer")))
        return false;
    const char *tag = launcher_tag(line, marker);
    const char *key = format("%s %.*s", tag, (int)(text - marker), marker);
    const char *headline = regex_first("^== ?ERROR: (Address|Leak)Sanitizer: ", text)
                               ? strstr(text, "Sanitizer: ")
                               : NULL;
    const bool gave_up = starts_with(text, "==LeakSanitizer has encountered a fatal error");

    if (!headline && !gave_up)
        return table_get(&log->processes, key) != 0;
    struct sanitizer_output *output = output_for(log, tag);
    size_t *process = table_at(&log->processes, key);
    if (!*process)
        *process = ++log->reader->processes;
    end_record(log, output);
    output->process = *process;
    if (gave_up) {
        log->reader->breakdown = "LeakSanitizer could not check for leaks, as under a debugger";
        return true;
    }
    if (output->open_reports++ > 0)
        log->reader->has_mixed_reports = true;
    headline += strlen("Sanitizer: ");
    if (!starts_with(headline, "detected memory leaks"))
        begin_error(log, output, headline);
    return true;
}

/* "Direct leak of 112 byte(s) in 1 object(s) allocated from:" */
static void begin_leak(struct sanitizer_log *log, struct sanitizer_output *output, const char *text,
                       const char *kind)
{
    struct record *record = begin_record(log, output, kind);

    record->bytes = amount_after(text, " leak of ");
    record->blocks = amount_after(text, " byte(s) in ");
    output->listed_bytes += record->bytes;
}

static void take_summary(struct sanitizer_log *log, struct sanitizer_output *output,
                         const char *text)
{
    const bool is_of_leaks = strstr(text, " byte(s) leaked in ") != NULL;
    const bool was_read =
        output->open_reports > 0 && regex_first("^SUMMARY: (Address|Leak)Sanitizer", text);

    end_record(log, output);
    if (!output->process)
        output->process = ++log->reader->processes;
    if (is_of_leaks)
        output->summed_bytes += amount_after(text, "Sanitizer: ");
    else if (!was_read)
        log->reader->unread_errors++;
    output->open_reports -= was_read;
}

static void cut_at(const char *text, char *end)
{
    while (end > text && end[-1] == ' ')
        end--;
    *end = '\0';
}

/* Cuts "(/lib/x.so+0x1b2)" or "(<unknown module>)" off the end of `text`. */
static void cut_object(struct frame *frame, char *text)
{
    char *build_id = strstr(text, " (BuildId: ");

    if (build_id)
        *build_id = '\0';
    char *offset = strstr(text, "+0x");
    char *start = strstr(text, " (<unknown module>)");
    if (!start && offset) {
        *offset = '\0';
        start = strstr(text, " (/") ? strstr(text, " (/") : strrchr(text, '(');
        if (start)
            frame->object = intern(start + strspn(start, " ("));
    }
    if (start)
        cut_at(text, start);
}

/* Cuts "/src/x.c:5:3" off the end of `text`. The word after "in" is a function, though it may have
 * a dot too. */
static void cut_source(struct frame *frame, char *text)
{
    char *start = strstr(text, " /") ? strstr(text, " /") : strrchr(text, ' ');
    const char *name = start ? base_name(start + 1) : "";
    const size_t length = strcspn(name, ":");

    if (!start || !memchr(name, '.', length) || strpbrk(name, "()") ||
        (starts_with(text, " in ") && start == text + strlen(" in")))
        return;
    frame->source = intern_part(name, length);
    frame->line = name[length] ? (unsigned)strtoul(name + length + 1, NULL, 10) : 0;
    cut_at(text, start);
}

/* "0x7f12 in name(int, char) /src/x.c:5", "0x7f12 (/lib/x.so+0x1b2)", or both locations */
static struct frame parse_frame(char *text)
{
    struct frame frame = {.address = strtoull(text, &text, 16)};

    cut_object(&frame, text);
    cut_source(&frame, text);
    if (starts_with(text, " in ")) {
        const char *intercepted = strstr(text, "__interceptor_");
        frame.function =
            intern(intercepted ? intercepted + strlen("__interceptor_") : text + strlen(" in "));
    }
    return frame;
}

/* Valgrind leaves out the frames of libc below main, and so does this. */
static void take_frame(struct sanitizer_output *output, char *text)
{
    struct record *record = output->record;

    if (strtoul(text + 1, &text, 10) == 0) {
        output->stacks++;
        output->past_main = false;
    }
    if (output->past_main)
        return;
    const struct frame frame = parse_frame(text);
    output->past_main = equal(frame.function, "main");
    if (output->stacks == 1 && record->frame_count < MAX_FRAMES)
        record->frames[record->frame_count++] = frame;
    else if (output->stacks == output->block_stack && record->block_frame_count < MAX_BLOCK_FRAMES)
        record->block_frames[record->block_frame_count++] = frame;
}

/* "WRITE of size 1 at 0x602000000018 thread T0" */
static void take_access(struct record *record, const char *text)
{
    const bool is_read = *text == 'R';

    record->kind = is_read ? "invalid-read" : "invalid-write";
    record->what = format("Invalid %s of size %s (%s)", is_read ? "read" : "write",
                          with_commas(amount_after(text, " of size ")), record->what);
}

/* Says "is located 0 bytes to the right of 8-byte region" in Valgrind's words. */
static const char *block_detail(const char *text)
{
    const char *size = regex_first(" ([0-9]+)-byte region", text);
    const char *side = regex_first(" (right|after) ", text)   ? "after"
                       : regex_first(" (left|before) ", text) ? "before"
                                                              : "inside";

    return size ? format("%s bytes %s a block of size %s",
                         with_commas(amount_after(text, " is located ")), side, size)
                : NULL;
}

static void take_error_line(struct sanitizer_output *output, const char *text)
{
    struct record *record = output->record;

    if (starts_with(text, "READ") || starts_with(text, "WRITE")) {
        if (output->stacks == 0 && equal(record->kind, "error"))
            take_access(record, text);
    } else if (starts_with(text, " is located ")) {
        record->detail = or_else(record->detail, block_detail(text));
    } else if (record->detail && !output->block_stack) {
        record->detail = format("%s %s", record->detail, *text == 'f' ? "free'd" : "alloc'd");
        output->block_stack = output->stacks + 1;
    }
}

/* Finds "#3 0x". */
static char *find_frame(char *line)
{
    for (char *start = line; (start = strchr(start, '#')); start++) {
        const size_t length = strspn(start + 1, "0123456789");
        if (length > 0 && starts_with(start + 1 + length, " 0x"))
            return start;
    }
    return NULL;
}

/* The lines of a record count only while one is open, as a debugger's frames look much the same. */
static bool take_record_line(struct sanitizer_log *log, char *line)
{
    static const char *const phrases[] = {"READ of size ", "WRITE of size ", " is located ",
                                          "freed by thread ", "allocated by thread "};
    char *frame = find_frame(line);
    const char *text = frame;

    for (size_t i = 0; !text && i < COUNT(phrases); i++)
        text = strstr(line, phrases[i]);
    const size_t position = text ? table_get(&log->positions, launcher_tag(line, text)) : 0;
    struct sanitizer_output *output = position ? AT_POSITION(&log->outputs, position) : NULL;
    if (!output || !output->record)
        return false;
    if (frame)
        take_frame(output, frame);
    else if (output->record->what)
        take_error_line(output, text);
    return true;
}

bool sanitizer_take_line(struct sanitizer_log *log, char *line)
{
    const bool is_leak = strstr(line, " object(s) allocated from") != NULL;
    const char *direct = is_leak ? strstr(line, "Direct leak of ") : NULL;
    const char *indirect = is_leak ? strstr(line, "Indirect leak of ") : NULL;
    const char *summary = strstr(line, "SUMMARY: ");

    if (direct)
        begin_leak(log, output_for(log, launcher_tag(line, direct)), direct, "definite");
    else if (indirect)
        begin_leak(log, output_for(log, launcher_tag(line, indirect)), indirect, "indirect");
    else if (summary && strstr(summary, "Sanitizer: "))
        take_summary(log, output_for(log, launcher_tag(line, summary)), summary);
    else
        return take_marked_line(log, line) ||
               (log->outputs.count > 0 && take_record_line(log, line));
    return true;
}

void sanitizer_finish(struct sanitizer_log *log)
{
    FOR_EACH (output, &log->outputs) {
        end_record(log, output);
        log->reader->unfinished += output->open_reports;
        if (output->summed_bytes > output->listed_bytes)
            log->reader->unlisted_bytes += output->summed_bytes - output->listed_bytes;
    }
    free(log->outputs.items);
    table_free(&log->positions);
    table_free(&log->processes);
}
