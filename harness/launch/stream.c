#include "harness/launch/stream.h"

#include "harness/base/files.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_BACKTRACE_BYTES = 1 << 14 };

struct stream stream_open(const char *directory, size_t case_count, int np)
{
    return (struct stream){directory, np, .cases = allocate(case_count, sizeof(struct case_log)),
                           .case_count = case_count, .culprit = case_count};
}

static char *next_field(char **rest)
{
    static char none[] = "";
    return *rest ? strsep(rest, "\t") : none;
}

static int number_field(char **rest)
{
    return (int)strtol(next_field(rest), NULL, 10);
}

static struct case_log *current_case(const struct stream *stream, const struct rank_log *rank)
{
    return rank->in_case ? &stream->cases[rank->begun - 1] : NULL;
}

static void mark_broken(struct stream *stream, const struct rank_log *rank)
{
    stream->broken = true;
    if (rank->in_case && rank->begun - 1 < stream->culprit)
        stream->culprit = rank->begun - 1;
}

/* An error comes before the wrong values that follow from it, and writes outside the data before
 * both. Among equals the lowest rank speaks, so that the choice does not depend on timing. */
static int weight_of(enum outcome outcome, const char *check)
{
    if (!is_failure(outcome))
        return 0;
    if (equal(check, "overrun") || equal(check, "stray"))
        return equal(check, "overrun") ? 5 : 4;
    return outcome == OUTCOME_ERROR ? 3 : outcome == OUTCOME_WRONG ? 2 : 1;
}

static void take_failure(struct stream *stream, struct rank_log *rank, char *rest)
{
    const int outcome = name_index(outcome_names, OUTCOME_COUNT, next_field(&rest));
    const char *check = intern(next_field(&rest));
    struct case_log *log = current_case(stream, rank);

    if (!log) {
        rank->call = check;
        rank->signal = intern(or_else(rest, "an error"));
        return;
    }
    const enum outcome failure = outcome < 0 ? OUTCOME_ERROR : (enum outcome)outcome;
    const int lead = weight_of(failure, check) - weight_of(log->outcome, log->check);
    if (lead > 0 || (lead == 0 && rank->rank < log->rank))
        *log = (struct case_log){
            failure, rank->rank, log->ended, check, printable(or_else(rest, "")), log->bytes};
    if (equal(check, "overrun")) {
        mark_broken(stream, rank);
        stream->abandoned = true;
    }
}

static void take_case_event(struct stream *stream, struct rank_log *rank, const char *kind,
                            char *rest)
{
    struct case_log *log = current_case(stream, rank);
    uint64_t bytes = 0;

    if (!log)
        return;
    if (equal(kind, "end")) {
        stream->ended += !log->ended;
        log->ended = true;
        rank->in_case = rank->slow = false;
    } else if (equal(kind, "skip") && !is_failure(log->outcome)) {
        log->outcome = OUTCOME_SKIP;
        log->message = printable(rest);
    } else if (equal(kind, "growth") && parse_number(next_field(&rest), &bytes) &&
               bytes > log->bytes) {
        log->bytes = bytes;
    } else if (equal(kind, "slow")) {
        rank->slow = true;
    }
}

static void take_frame(struct rank_log *rank, const char *line)
{
    /* The frames that spell the case number, and all below them, are the same in every case. */
    if (strstr(line, "(rc_mark_") && !strstr(text_view(&rank->backtrace), "...\n"))
        text_add(&rank->backtrace, "...\n");
    const char *frame = base_name(intern_part(line, strcspn(line, "[")));
    /* Every abort starts with the same frames of libc. */
    if (equal(rank->signal, "SIGABRT") && rank->backtrace.count == 0 &&
        starts_with(frame, "libc.so"))
        return;
    if (rank->backtrace.count < MAX_BACKTRACE_BYTES &&
        !strstr(text_view(&rank->backtrace), "...\n"))
        text_add(&rank->backtrace, "%s\n", frame);
}

void stream_take_line(struct stream *stream, struct rank_log *rank, char *line)
{
    if (rank->signal && !starts_with(line, "abandon\t")) {
        take_frame(rank, line);
        return;
    }
    const bool is_remark = stream->case_count == 0;
    if (is_remark)
        PUSH(&rank->remarks, intern(line));

    const char *kind = next_field(&line);
    if (equal(kind, "begin")) {
        const int number = number_field(&line);
        rank->in_case = number >= 0 && (size_t)number < stream->case_count;
        rank->begun = rank->in_case ? (size_t)number + 1 : rank->begun;
        rank->call = NULL;
    } else if (equal(kind, "fail")) {
        take_failure(stream, rank, line);
    } else if (equal(kind, "process")) {
        rank->host = printable(next_field(&line));
    } else if (equal(kind, "rank")) {
        rank->rank = number_field(&line);
        rank->size = number_field(&line);
    } else if (equal(kind, "crash") || equal(kind, "stalled")) {
        const char *detail = intern(next_field(&line));
        rank->call = or_else(intern(next_field(&line)), NULL);
        rank->signal = equal(kind, "crash") ? detail : NULL;
        if (rank->signal)
            mark_broken(stream, rank);
    } else if (equal(kind, "abandon")) {
        mark_broken(stream, rank);
        stream->abandoned = true;
    } else if (equal(kind, "done")) {
        rank->done = true;
    } else {
        take_case_event(stream, rank, kind, line);
    }
}

/* Opened anew each time: that is what makes NFS show what another host has written. */
static bool read_new_lines(struct stream *stream, struct rank_log *rank)
{
    const int descriptor = open(rank->path, O_RDONLY | O_CLOEXEC);
    char block[1 << 16];
    bool progressed = false;
    ssize_t count;

    while (descriptor >= 0 && (count = pread(descriptor, block, sizeof block, rank->offset)) > 0) {
        char *line = block;
        for (char *end; (end = memchr(line, '\n', (size_t)(block + count - line)));
             line = end + 1) {
            *end = '\0';
            progressed = progressed || !starts_with(line, "stalled");
            stream_take_line(stream, rank, line);
        }
        if (line == block)
            break;
        rank->offset += line - block;
    }
    if (descriptor >= 0)
        close(descriptor);
    return progressed;
}

static void find_new_ranks(struct stream *stream)
{
    struct strings paths = list_directory(stream->directory, ".stream");

    FOR_EACH (path, &paths) {
        bool known = false;
        FOR_EACH (rank, &stream->ranks)
            known = known || rank->path == *path;
        if (!known)
            PUSH(&stream->ranks, (struct rank_log){.path = *path, .host = "unknown", .rank = -1});
    }
    free(paths.items);
}

bool stream_poll(struct stream *stream)
{
    bool progressed = false;

    if (stream->ranks.count < (size_t)stream->np)
        find_new_ranks(stream);
    FOR_EACH (rank, &stream->ranks)
        progressed = read_new_lines(stream, rank) || progressed;
    return progressed;
}

void stream_finish(struct stream *stream)
{
    find_new_ranks(stream);
    stream_poll(stream);
    FOR_EACH (rank, &stream->ranks)
        unlink(rank->path);
}

void stream_free(struct stream *stream)
{
    FOR_EACH (rank, &stream->ranks) {
        text_clear(&rank->backtrace);
        free(rank->remarks.items);
    }
    free(stream->ranks.items);
    free(stream->cases);
}

const struct rank_log *stream_rank(const struct stream *stream, int rank)
{
    FOR_EACH (log, &stream->ranks)
        if (log->rank == rank)
            return log;
    return NULL;
}

const struct rank_log *stream_crashed_rank(const struct stream *stream)
{
    const struct rank_log *first = NULL;

    FOR_EACH (log, &stream->ranks)
        if (log->signal && (!first || log->begun < first->begun ||
                            (log->begun == first->begun && log->rank < first->rank)))
            first = log;
    return first;
}

bool stream_is_in_a_case(const struct stream *stream)
{
    FOR_EACH (log, &stream->ranks)
        if (log->in_case)
            return true;
    return false;
}

bool stream_is_slow(const struct stream *stream)
{
    FOR_EACH (log, &stream->ranks)
        if (log->slow)
            return true;
    return false;
}

bool stream_all_done(const struct stream *stream)
{
    size_t done = 0;

    FOR_EACH (log, &stream->ranks)
        done += log->done;
    return done == (size_t)stream->np;
}
