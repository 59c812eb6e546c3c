#include "harness/launch/stream.h"

#include "harness/base/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_BACKTRACE_BYTES = 1 << 14 };

struct stream stream_open(const char *directory, size_t case_count, int np)
{
    /* The probe's directory is used again by each attempt, and may still hold the streams of a
     * harness that was killed. */
    struct strings stale = list_directory(directory, ".stream");

    FOR_EACH (path, &stale)
        unlink(*path);
    free(stale.items);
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

const char *rank_name(int rank)
{
    return rank < 0 ? "a rank" : format("rank %d", rank);
}

/* Failures are kept in the order of their ranks, so that the one reported first does not depend on
 * timing. */
static void add_failure(struct case_log *log, int rank, const struct failure *failure)
{
    size_t position = log->failures.count;

    PUSH(&log->failures, *failure);
    PUSH(&log->failed_ranks, rank);
    for (; position > 0 && log->failed_ranks.items[position - 1] > rank; position--) {
        log->failures.items[position] = log->failures.items[position - 1];
        log->failed_ranks.items[position] = log->failed_ranks.items[position - 1];
    }
    log->failures.items[position] = *failure;
    log->failed_ranks.items[position] = rank;
}

static void take_failure(struct stream *stream, struct rank_log *rank, char *rest)
{
    const int outcome = name_index(rc_outcome_names, OUTCOME_COUNT, next_field(&rest));
    const char *check = printable(next_field(&rest));
    struct case_log *log = current_case(stream, rank);
    struct failure failure = {
        .outcome = outcome < (int)OUTCOME_LEAK ? OUTCOME_ERROR : (enum outcome)outcome,
        .message = printable(format("%s, %s", rank_name(rank->rank), or_else(rest, ""))),
    };

    if (!log) {
        rank->call = check;
        rank->signal = intern(or_else(rest, "an error"));
        return;
    }
    if (failure.outcome == OUTCOME_ERROR)
        failure.call = check;
    else
        failure.check = check;
    failure.section = rank->section;
    failure.class = failure.outcome == OUTCOME_ERROR ? rank->class : NULL;
    failure.bytes = failure.outcome == OUTCOME_LEAK ? rank->growth : 0;
    add_failure(log, rank->rank, &failure);
}

static void take_trouble(struct stream *stream, const struct rank_log *rank, const char *message)
{
    struct case_log *log = current_case(stream, rank);
    const char **trouble = log ? &log->trouble : &stream->trouble;

    if (!*trouble)
        *trouble = printable(or_else(message, "the test program gave up"));
}

static void take_most(uint64_t *most, char **rest)
{
    uint64_t number = 0;

    if (parse_number(next_field(rest), &number) && number > *most)
        *most = number;
}

static void take_case_event(struct stream *stream, struct rank_log *rank, const char *kind,
                            char *rest)
{
    struct case_log *log = current_case(stream, rank);

    if (!log)
        return;
    if (equal(kind, "end")) {
        stream->ended += !log->ended;
        log->ended = true;
        rank->in_case = rank->slow = false;
    } else if (equal(kind, "skip")) {
        log->skip = printable(or_else(rest, "skipped"));
    } else if (equal(kind, "by_chance")) {
        log->by_chance = true;
    } else if (equal(kind, "attempt")) {
        log->attempt = rest && *rest ? printable(rest) : NULL;
    } else if (equal(kind, "growth")) {
        parse_number(next_field(&rest), &rank->growth);
    } else if (equal(kind, "section")) {
        rank->section = or_else(printable(rest), NULL);
    } else if (equal(kind, "class")) {
        rank->class = printable(rest);
    } else if (equal(kind, "made")) {
        take_most(&log->usage.calls, &rest);
        take_most(&log->usage.windows, &rest);
        take_most(&log->usage.attachments, &rest);
    } else if (equal(kind, "action")) {
        text_add(&log->traits, "%s%s", log->traits.count ? " + " : "", or_else(rest, ""));
    } else if (equal(kind, "left")) {
        log->left_halfway = true;
    } else if (equal(kind, "slow")) {
        rank->slow = true;
    }
}

/* These lines can be about any case that the launch has begun. */
static void take_origin(struct stream *stream, bool holds, char *rest)
{
    const int number = number_field(&rest);

    if (number < 0 || (size_t)number >= stream->case_count || !rest)
        return;
    struct case_log *log = &stream->cases[number];
    log->origins_changed = true;
    if (holds) {
        PUSH(&log->origins, intern(rest));
        return;
    }
    FOR_EACH (held, &log->origins) {
        if (equal(*held, rest)) {
            *held = log->origins.items[--log->origins.count];
            break;
        }
    }
}

static void take_frame(struct rank_log *rank, const char *line)
{
    /* The frames of support/runtime/mark.h and their callers say nothing about the crash, so the
     * backtrace ends there. */
    if (strstr(line, "(rc_mark_") && !strstr(text_view(&rank->backtrace), "...\n"))
        text_add(&rank->backtrace, "...\n");
    const char *frame = intern_part(line, strcspn(line, "["));
    /* Every abort starts with the same frames of libc. */
    if (equal(rank->signal, "SIGABRT") && rank->backtrace.count == 0 &&
        starts_with(base_name(frame), "libc.so"))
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
    /* Any other line shows that the rank has left the call that it stalled in. */
    if (rank->stalled)
        rank->call = NULL;
    rank->stalled = equal(kind, "stalled");
    if (equal(kind, "begin")) {
        const int number = number_field(&line);
        rank->in_case = number >= 0 && (size_t)number < stream->case_count;
        rank->begun = rank->in_case ? (size_t)number + 1 : rank->begun;
        rank->call = NULL;
    } else if (equal(kind, "finalize") && rank->begun > 0) {
        stream->case_count = rank->begun;
        stream->culprit = stream->culprit < rank->begun ? stream->culprit : rank->begun;
    } else if (equal(kind, "fail")) {
        take_failure(stream, rank, line);
    } else if (equal(kind, "holds") || equal(kind, "freed")) {
        take_origin(stream, equal(kind, "holds"), line);
    } else if (equal(kind, "trouble")) {
        take_trouble(stream, rank, line);
    } else if (equal(kind, "process")) {
        rank->host = printable(next_field(&line));
    } else if (equal(kind, "rank")) {
        rank->rank = number_field(&line);
        rank->size = number_field(&line);
    } else if (equal(kind, "stalled")) {
        rank->share_without_core = number_field(&line) / 100.0;
        rank->call = or_else(intern(next_field(&line)), NULL);
    } else if (equal(kind, "crash")) {
        rank->signal = intern(next_field(&line));
        rank->call = or_else(intern(next_field(&line)), NULL);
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

/* The file is opened anew each time, because only then does NFS show what another host has
 * written. */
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

static void add_rank_if_new(struct stream *stream, const char *name)
{
    struct text path = {0};

    FOR_EACH (rank, &stream->ranks)
        if (equal(base_name(rank->path), name))
            return;
    text_add(&path, "%s/%s", stream->directory, name);
    PUSH(&stream->ranks, (struct rank_log){.path = path.items, .host = "unknown", .rank = -1});
}

static void find_new_ranks(struct stream *stream)
{
    DIR *listing = opendir(stream->directory);

    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (ends_with(entry->d_name, ".stream"))
            add_rank_if_new(stream, entry->d_name);
    closedir(listing);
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
        free(rank->path);
    }
    for (size_t i = 0; i < stream->case_count; i++) {
        free(stream->cases[i].failures.items);
        free(stream->cases[i].failed_ranks.items);
        free(stream->cases[i].origins.items);
        text_clear(&stream->cases[i].traits);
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

bool stream_is_under_way(const struct stream *stream)
{
    FOR_EACH (log, &stream->ranks)
        if (log->rank < 0 || log->begun == 0 || log->done)
            return false;
    return stream->ranks.count >= (size_t)stream->np;
}

double stream_share_without_core(const struct stream *stream)
{
    double most = 0;

    FOR_EACH (log, &stream->ranks)
        if (log->stalled && log->share_without_core > most)
            most = log->share_without_core;
    return most;
}

bool stream_has_begun(const struct stream *stream)
{
    FOR_EACH (log, &stream->ranks)
        if (log->begun > 0)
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
