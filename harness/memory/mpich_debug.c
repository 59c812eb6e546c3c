#include "harness/memory/mpich_debug.h"

#include "harness/model/finding.h"

#include <inttypes.h>
#include <string.h>

static void take(struct mpich_log *log, struct record *record, uint64_t rank)
{
    size_t *process = table_at(&log->processes, format("%" PRIu64, rank));

    if (!*process)
        *process = ++log->reader->processes;
    record->process = *process;
    log->reader->take(record, log->reader->context);
}

/* "[0] 56 at [0x55d0c8], src/mpi/info/infoutil.c[23]". It names one place in MPICH's source. */
static bool take_block(struct mpich_log *log, const char *line)
{
    const char *text =
        regex_first("(\\[-?[0-9]+\\] [0-9]+) at \\[ ?[0-9a-fx]+\\], .*\\[[0-9]+\\]$", line);

    if (!text)
        return false;
    struct record record = {
        .kind = "definite", .bytes = amount_after(text, "] "), .blocks = 1, .frame_count = 1};
    record.frames[0] = (struct frame){.object = "libmpich.so",
                                      .source = regex_first("([^ /]*)\\[[0-9]+\\]$", line),
                                      .line = (unsigned)amount_after(strrchr(line, '['), "[")};
    take(log, &record, amount_after(text, "["));
    return true;
}

/* These lines name no rank, but each rank prints a given line at most once. They have no stack
 * either, so they cannot tell whether the program or MPICH should have freed the handles. */
static bool take_handles(struct mpich_log *log, const char *line)
{
    static const struct {
        const char *report;
        const char *count;
        const char *subject;
    } forms[] = {
        {"In (in)?direct memory block .*handles are still allocated", " ([0-9]+) handles",
         "handle type ([A-Za-z_]+)"},
        {"yaksa: [0-9]+ leaked [a-z]+ pool objects", "([0-9]+) leaked", "yaksa"},
        {"leaked context IDs detected", NULL, "context"},
    };

    for (size_t i = 0; i < COUNT(forms); i++) {
        struct record record = {.kind = unfreed_handle_kind,
                                .what = regex_first(format("(%s)", forms[i].report), line)};
        if (!record.what)
            continue;
        record.subject = regex_first(forms[i].subject, record.what);
        if (forms[i].count)
            parse_number(regex_first(forms[i].count, record.what), &record.blocks);
        /* There is a line for each word of the mask of context ids. */
        const char *key = format("%s %s", record.what, or_else(strstr(line, "mask["), ""));
        take(log, &record, (*table_at(&log->repetitions, key))++);
        return true;
    }
    return false;
}

bool mpich_is_report(const char *line)
{
    return strstr(line, " at [") || strstr(line, "handles are still") || strstr(line, "leaked ");
}

bool mpich_take_line(struct mpich_log *log, const char *line)
{
    return mpich_is_report(line) && (take_block(log, line) || take_handles(log, line));
}

void mpich_finish(struct mpich_log *log)
{
    table_free(&log->processes);
    table_free(&log->repetitions);
}
