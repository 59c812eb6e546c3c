#include "harness/exec/conduct.h"

#include "harness/base/files.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_RANKS_NAMED = 8 };

static bool has(const struct notebook *notebook, unsigned events)
{
    return notebook->book.events & events;
}

static bool is_rank(const struct notebook *notebook)
{
    return has(notebook, RC_EVENT_STARTED) && !has(notebook, RC_EVENT_SPAWNED);
}

const char *job_problem(const struct story *story, const struct stack *stack)
{
    FOR_EACH (notebook, &story->notebooks) {
        const char *library = notebook->book.library;
        if (has(notebook, RC_EVENT_OTHER_MPI) ||
            (*library && stack->library_path && !equal(printable(library), stack->library_path)))
            return format("refused: the program uses %s, but this rmacheck is built for, and has "
                          "proved, %s %s (%s). Use one that is built with the program's MPI",
                          printable(library), stack->title, stack->version,
                          or_else(stack->library_path, "linked statically"));
        if (is_rank(notebook) && notebook->book.size != story->launch->np)
            return format(
                "the program's ranks formed a job of %d, not one of %d. If it is a script "
                "that calls a launcher itself, give exec the program that it launches",
                notebook->book.size, story->launch->np);
    }
    return NULL;
}

static const char *whereabouts_of(const struct story *story, const struct notebook *notebook)
{
    const struct rc_notebook *book = &notebook->book;
    const char *site = origin_of(&story->places, notebook, &book->caller, 1).site;

    if (has(notebook, RC_EVENT_EXITED) && !book->in_call)
        return format("ended with status %d", book->status);
    return format("%s %s%s%s", book->in_call ? "in" : "after", printable(book->call),
                  site ? " at " : "", or_else(site, ""));
}

static void add_ranks_at(struct text *text, const struct story *story, const struct strings *all,
                         const char *place)
{
    struct strings ranks = {0};
    size_t count = 0;

    for (size_t i = 0; i < all->count; i++) {
        const int rank = story->notebooks.items[i].book.rank;
        if (equal(all->items[i], place) && count++ < MOST_RANKS_NAMED && rank >= 0)
            PUSH(&ranks, format("%d", rank));
    }
    text_add(text, "%s", text->count ? "; " : "");
    if (ranks.count == 0)
        text_add(text, "%zu rank%s", count, plural(count));
    else
        text_add(text, "rank%s %s%s", plural(count), join(&ranks, ", "),
                 count > ranks.count ? format(" and %zu more", count - ranks.count) : "");
    text_add(text, " %s", place);
    free(ranks.items);
}

const char *whereabouts(const struct story *story)
{
    struct strings all = {0};
    struct strings distinct = {0};
    struct text text = {0};

    FOR_EACH (notebook, &story->notebooks) {
        PUSH(&all, whereabouts_of(story, notebook));
        add_once(&distinct, *LAST(&all));
    }
    FOR_EACH (place, &distinct)
        add_ranks_at(&text, story, &all, *place);
    free(all.items);
    free(distinct.items);
    return text_finish(&text);
}

static const char *calls_of(const struct story *story)
{
    struct text calls = {0};

    FOR_EACH (notebook, &story->notebooks)
        text_add(&calls, "%s%s", calls.count ? " " : "",
                 notebook->book.in_call ? printable(notebook->book.call) : "-");
    return or_else(text_finish(&calls), NULL);
}

/* Launchers pass a rank's signal on as 128 plus its number, or only print it. */
static bool died_of_signal(const struct launch *launch)
{
    return (launch->status > 128 && launch->status < 128 + 32) ||
           regex_first("EXIT STRING: .*signal|exited on signal", text_view(&launch->output));
}

static bool has_status(const struct notebook *notebook)
{
    return has(notebook, RC_EVENT_EXITED | RC_EVENT_ABORTED);
}

/* A launcher gives one status for all ranks: the first, the largest, or all of their bits. */
static const char *own_failure(const struct story *story)
{
    FOR_EACH (notebook, &story->notebooks) {
        const struct rc_notebook *book = &notebook->book;
        if (!has_status(notebook) || book->status == STATUS_ABSENT)
            continue;
        if (has(notebook, RC_EVENT_ABORTED))
            return format("%s was %s, with code %d", rank_name(book->rank),
                          whereabouts_of(story, notebook), book->status);
        if (book->status != 0)
            return format("%s ended with status %d%s%s", rank_name(book->rank), book->status,
                          book->in_call ? " " : "",
                          book->in_call ? whereabouts_of(story, notebook) : "");
        if (!has(notebook, RC_EVENT_FINALIZED))
            return format("%s ended without MPI_Finalize", rank_name(book->rank));
    }
    return NULL;
}

/* What a launcher's success may hide. */
static const char *unfinished_rank(const struct story *story)
{
    int ranks = 0;

    FOR_EACH (notebook, &story->notebooks) {
        if (!has(notebook, RC_EVENT_FINALIZED))
            return format("%s never got through MPI_Finalize: it was last %s",
                          rank_name(notebook->book.rank), whereabouts_of(story, notebook));
        ranks += is_rank(notebook);
    }
    if (ranks > 0 && ranks < story->launch->np)
        return format("only %d of %d ranks started MPI", ranks, story->launch->np);
    return NULL;
}

/* A rank that skips in the midst of MPI takes the others with it. One that skips after MPI_Finalize
 * does not speak for a rank that the launcher then ended. */
static bool is_skip(const struct story *story)
{
    bool all_ended = true;
    bool cut_short = false;

    FOR_EACH (notebook, &story->notebooks) {
        all_ended = all_ended && has_status(notebook);
        cut_short = cut_short || (has_status(notebook) && !has(notebook, RC_EVENT_FINALIZED));
    }
    return cut_short || (all_ended && story->launch->status == STATUS_ABSENT);
}

static const char *with_whereabouts(const struct story *story, const char *message)
{
    return story->notebooks.count ? format("%s\n%s", message, whereabouts(story)) : message;
}

void observe_ending(struct observation *seen, const struct story *story)
{
    const struct launch *launch = story->launch;
    struct failure failure = {OUTCOME_ERROR, .calls = calls_of(story)};
    const char *own = own_failure(story);

    if (launch->ending == ENDED_STALLED) {
        failure.outcome = OUTCOME_HANG;
        failure.message = with_whereabouts(
            story, format("it did not end within its time limit of %.0f s", launch->limit));
    } else if (own) {
        failure.message = launch->status ? format("%s\n%s", own, launch_ending(launch)) : own;
    } else if (is_skip(story)) {
        seen->outcome = OUTCOME_SKIP;
        details_for(seen)->message = launch_ending(launch);
    } else if (launch->status != 0) {
        failure.outcome = died_of_signal(launch) ? OUTCOME_CRASH : OUTCOME_ERROR;
        failure.message = with_whereabouts(story, launch_ending(launch));
    } else {
        failure.message = unfinished_rank(story);
    }
    if (failure.message)
        observation_add_failure(seen, &failure);
    seen->ended_launch = seen->outcome >= OUTCOME_HANG;
}
