#include "harness/exec/exit_analysis.h"

#include "harness/base/files.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_RANKS_NAMED = 8 };

static bool has(const struct trace_file *file, unsigned events)
{
    return file->header.events & events;
}

static bool is_rank(const struct trace_file *file)
{
    return has(file, RC_EVENT_STARTED) && !has(file, RC_EVENT_SPAWNED);
}

const char *job_problem(const struct trace *trace, const struct stack *stack)
{
    FOR_EACH (file, &trace->files) {
        const char *library = file->header.library;
        if (has(file, RC_EVENT_OTHER_MPI) ||
            (*library && stack->library_path && !equal(printable(library), stack->library_path)))
            return format("refused: the program uses %s, but this rmacheck is built for, and has "
                          "proved, %s %s (%s). Use one that is built with the program's MPI",
                          printable(library), stack->title, stack->version,
                          or_else(stack->library_path, "linked statically"));
        if (is_rank(file) && file->header.size != trace->launch->np)
            return format(
                "the program's ranks formed a job of %d, not one of %d. If it is a script "
                "that calls a launcher itself, give exec the program that it launches",
                file->header.size, trace->launch->np);
    }
    return NULL;
}

static const char *position_of(const struct trace *trace, const struct trace_file *file)
{
    const struct rc_trace_header *header = &file->header;
    const char *site = call_site_of(&trace->symbols, file, &header->caller, 1).name;

    if (has(file, RC_EVENT_EXITED) && !header->in_call)
        return format("ended with status %d", header->status);
    return format("%s %s%s%s", header->in_call ? "in" : "after", printable(header->call),
                  site ? " at " : "", or_else(site, ""));
}

static void add_ranks_at(struct text *text, const struct trace *trace, const struct strings *all,
                         const char *position)
{
    struct strings ranks = {0};
    size_t count = 0;

    for (size_t i = 0; i < all->count; i++) {
        const int rank = trace->files.items[i].header.rank;
        if (equal(all->items[i], position) && count++ < MOST_RANKS_NAMED && rank >= 0)
            PUSH(&ranks, format("%d", rank));
    }
    text_add(text, "%s", text->count ? "; " : "");
    if (ranks.count == 0)
        text_add(text, "%zu rank%s", count, plural(count));
    else
        text_add(text, "rank%s %s%s", plural(count), join(&ranks, ", "),
                 count > ranks.count ? format(" and %zu more", count - ranks.count) : "");
    text_add(text, " %s", position);
    free(ranks.items);
}

const char *rank_positions(const struct trace *trace)
{
    struct strings all = {0};
    struct strings distinct = {0};
    struct text text = {0};

    FOR_EACH (file, &trace->files) {
        PUSH(&all, position_of(trace, file));
        add_once(&distinct, *LAST(&all));
    }
    FOR_EACH (position, &distinct)
        add_ranks_at(&text, trace, &all, *position);
    free(all.items);
    free(distinct.items);
    return text_finish(&text);
}

static const char *calls_of(const struct trace *trace)
{
    struct text calls = {0};

    FOR_EACH (file, &trace->files)
        text_add(&calls, "%s%s", calls.count ? " " : "",
                 file->header.in_call ? printable(file->header.call) : "-");
    return or_else(text_finish(&calls), NULL);
}

static bool has_status(const struct trace_file *file)
{
    return has(file, RC_EVENT_EXITED | RC_EVENT_ABORTED);
}

/* A launcher gives one status for all ranks: the first, the largest, or all of their bits. */
static const char *own_failure(const struct trace *trace)
{
    FOR_EACH (file, &trace->files) {
        const struct rc_trace_header *header = &file->header;
        if (!has_status(file) || header->status == STATUS_ABSENT)
            continue;
        if (has(file, RC_EVENT_ABORTED))
            return format("%s was %s, with code %d", rank_name(header->rank),
                          position_of(trace, file), header->status);
        if (header->status != 0)
            return format("%s ended with status %d%s%s", rank_name(header->rank), header->status,
                          header->in_call ? " " : "",
                          header->in_call ? position_of(trace, file) : "");
        if (!has(file, RC_EVENT_FINALIZED))
            return format("%s ended without MPI_Finalize", rank_name(header->rank));
    }
    return NULL;
}

/* A launcher may report success although a rank never started or never finished. */
static const char *unfinished_rank(const struct trace *trace)
{
    int ranks = 0;

    FOR_EACH (file, &trace->files) {
        if (!has(file, RC_EVENT_FINALIZED))
            return format("%s never got through MPI_Finalize: it was last %s",
                          rank_name(file->header.rank), position_of(trace, file));
        ranks += is_rank(file);
    }
    if (ranks > 0 && ranks < trace->launch->np)
        return format("only %d of %d ranks started MPI", ranks, trace->launch->np);
    return NULL;
}

/* A rank that exits with 77 before MPI_Finalize has the launcher end the others, and that is a
 * skip. If it does so afterwards, all ranks must have ended by themselves, or one may have crashed.
 */
static bool is_skip(const struct trace *trace)
{
    bool all_ended = true;
    bool cut_short = false;

    FOR_EACH (file, &trace->files) {
        all_ended = all_ended && has_status(file);
        cut_short = cut_short || (has_status(file) && !has(file, RC_EVENT_FINALIZED));
    }
    return cut_short || (all_ended && trace->launch->status == STATUS_ABSENT);
}

static const char *with_positions(const struct trace *trace, const char *message)
{
    return trace->files.count ? format("%s\n%s", message, rank_positions(trace)) : message;
}

void observe_ending(struct observation *seen, const struct trace *trace)
{
    const struct launch *launch = trace->launch;
    struct failure failure = {OUTCOME_ERROR, .calls = calls_of(trace)};
    const char *own = own_failure(trace);

    if (launch->ending == ENDED_STALLED) {
        failure.outcome = OUTCOME_HANG;
        failure.message = with_positions(
            trace, format("it did not end within its time limit of %.0f s", launch->limit));
    } else if (own) {
        failure.message = launch->status ? format("%s\n%s", own, launch_ending(launch)) : own;
    } else if (is_skip(trace)) {
        seen->outcome = OUTCOME_SKIP;
        details_for(seen)->message = launch_ending(launch);
    } else if (launch->status != 0) {
        failure.outcome = launch_died_of_signal(launch) ? OUTCOME_CRASH : OUTCOME_ERROR;
        failure.message = with_positions(trace, launch_ending(launch));
    } else {
        failure.message = unfinished_rank(trace);
    }
    if (failure.message)
        observation_add_failure(seen, &failure);
    seen->ended_launch = seen->outcome >= OUTCOME_HANG;
}
