#include "harness/commands/commands.h"

#include "harness/base/files.h"
#include "harness/base/gzip.h"
#include "harness/memory/triage.h"
#include "harness/report/reports.h"
#include "harness/store/codec.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum { MOST_SHOWN = 20 };

/* A run compresses its longer logs. zlib reads those and plain files alike. */
static ssize_t read_unpacked(void *source, char *buffer, size_t size)
{
    return gzread(source, buffer, (unsigned)size);
}

static void read_log(struct triage *triage, const char *path)
{
    const bool is_standard_input = equal(path, "-");
    gzFile source = is_standard_input ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path, "rbe");
    const char *name = is_standard_input ? "standard input" : path;
    const uint64_t processes_before = triage->reader.processes;

    if (!source)
        die(STATUS_USAGE, "%s: %s", name, strerror(errno));
    FILE *file = fopencookie(source, "r", (cookie_io_functions_t){.read = read_unpacked});
    triage_read(triage, file);
    fclose(file);
    gzip_finish_reading(source);
    if (triage->reader.problem)
        die(STATUS_USAGE, "%s:%s", name, triage->reader.problem);
    if (triage->reader.processes == processes_before)
        die(STATUS_USAGE,
            "%s: no Valgrind output: no line has a ==PID== prefix, and there is no "
            "<valgrindoutput>. Nor has a sanitizer or a debug build of MPICH reported anything",
            name);
}

/* This command reads no expected files. It counts memory errors, leaks that grow, and lost blocks
 * that are not known to be one-time. */
static bool matters(const struct finding *finding)
{
    return !is_leak_kind(finding->kind) || finding->growth_class == GROWTH_GROWS ||
           (finding->growth_class != GROWTH_ONE_TIME && is_lost_kind(finding->kind));
}

static void print_json(const struct triage *triage)
{
    const struct log_reader *reader = &triage->reader;

    printf("{\"format\": %d, \"complete\": %s, \"processes\": %" PRIu64
           ", \"unlisted_bytes\": %" PRIu64 ", \"unread_errors\": %" PRIu64 ",\n",
           RESULTS_FORMAT, reader->unfinished || reader->breakdown ? "false" : "true",
           reader->processes, reader->unlisted_bytes, reader->unread_errors);
    if (reader->breakdown)
        printf(" \"breakdown\": \"%s\",\n", reader->breakdown);
    printf(" \"warnings\": %" PRIu64 ", \"mixed\": %s,\n", reader->warnings,
           reader->has_mixed_reports ? "true" : "false");
    fputs(" \"findings\": [", stdout);
    FOR_EACH (finding, &triage->findings) {
        struct text line = {0};
        add_json(&line, encode_judged_finding(finding));
        printf("%s\n  %s", finding == triage->findings.items ? "" : ",", text_view(&line));
        text_clear(&line);
    }
    puts("\n ]\n}");
}

static void print_one_time(const struct findings *findings)
{
    struct findings one_time = {0};

    FOR_EACH (finding, findings)
        if (finding->growth_class == GROWTH_ONE_TIME)
            PUSH(&one_time, *finding);
    const struct finding_groups groups = finding_groups_of(&one_time);
    const struct owner_totals totals = owner_totals_of(&groups);
    if (totals.count > 0)
        puts("\nOne-time blocks, which do not grow with use:");
    FOR_EACH (total, &totals) {
        const struct finding *largest = total->largest;
        printf("  %s: %s byte%s in %s block%s; %s at %s%s\n",
               printable(total->sites == 1 ? finding_owner(largest) : total->owner),
               with_commas(total->bytes), plural(total->bytes), with_commas(total->blocks),
               plural(total->blocks),
               total->sites == 1 ? largest->kind : format("the largest %s", largest->kind),
               phase_names[largest->phase],
               *largest->frames
                   ? printable(
                         format(", from %.*s", (int)strcspn(largest->frames, " "), largest->frames))
                   : "");
    }
}

static void print_gaps(const struct log_reader *reader)
{
    if (reader->unlisted_bytes)
        printf("\n%s bytes are lost with no call stack in the log; it is cut off, or Valgrind ran "
               "without --leak-check=full\n",
               with_commas(reader->unlisted_bytes));
    if (reader->unread_errors)
        printf("\nIts summaries count %s more error%s than this log shows in full.\n",
               with_commas(reader->unread_errors), plural(reader->unread_errors));
    if (reader->has_mixed_reports)
        puts("\nSeveral processes printed at once, so their sizes may be added up and their call "
             "stacks mixed. Set ASAN_OPTIONS=log_path=FILE, or have the launcher tag the output.");
    if (reader->warnings)
        printf("\nValgrind gave %s warning%s with a call stack, which it does not count as errors. "
               "The first:\n  %s\n",
               with_commas(reader->warnings), plural(reader->warnings),
               printable(reader->first_warning));
    if (reader->breakdown)
        printf("\nNOT CHECKED TO THE END: %s.\n", reader->breakdown);
    else if (reader->unfinished)
        printf("\nThe log of %" PRIu64 " process%s has no summary: it is cut off or was made with "
               "-q, and findings may be missing.\n",
               reader->unfinished, reader->unfinished == 1 ? "" : "es");
}

static void print_text(const struct triage *triage)
{
    const struct log_reader *reader = &triage->reader;
    size_t serious = 0;
    size_t shown = 0;

    FOR_EACH (finding, &triage->findings)
        serious += finding->verdict == VERDICT_NEW;
    printf("%zu finding%s in %" PRIu64 " process%s; %zu need%s attention\n", triage->findings.count,
           plural(triage->findings.count), reader->processes, reader->processes == 1 ? "" : "es",
           serious, serious == 1 ? "s" : "");
    FOR_EACH (finding, &triage->findings) {
        struct finding clean = *finding;
        clean.owner = printable(finding->owner);
        clean.message = printable(finding->message);
        clean.backtrace = printable(finding->backtrace);
        clean.call = printable(finding->call);
        if (finding->growth_class != GROWTH_ONE_TIME && shown++ < MOST_SHOWN)
            summary_write_finding(&(struct finding_group){.first = &clean}, "", stdout);
    }
    if (shown > MOST_SHOWN)
        printf("\nand %zu lesser findings; --json has them all\n", shown - MOST_SHOWN);
    print_one_time(&triage->findings);
    print_gaps(reader);
}

enum status command_leaks(struct options *options)
{
    struct triage triage = {.user = &(struct user_program){.reports_signals = true}};
    bool serious = false;

    if (options->operands.count == 0)
        die(STATUS_USAGE, "leaks needs a log of Valgrind or a sanitizer; - is standard input");
    options_load_definitions(options);
    FOR_EACH (path, &options->operands)
        read_log(&triage, *path);
    SORT(&triage.findings, compare_findings);
    FOR_EACH (finding, &triage.findings) {
        finding->verdict = matters(finding) ? VERDICT_NEW : VERDICT_ADVISORY;
        serious = serious || matters(finding);
    }
    if (options->json)
        print_json(&triage);
    else
        print_text(&triage);
    if (options->suppressions) {
        struct replacement replacement = replacement_begin(options->suppressions);
        suppressions_write(&triage.findings, replacement.file);
        replacement_commit(&replacement);
    }
    if (serious || triage.reader.unlisted_bytes || triage.reader.unread_errors)
        return STATUS_NEW_FAILURE;
    if (triage.reader.breakdown)
        return STATUS_UNTRUSTED;
    return triage.reader.unfinished && triage.findings.count == 0 ? STATUS_UNTRUSTED : STATUS_OK;
}
