#include "harness/launch/breakdown.h"

#include "harness/launch/backtrace.h"
#include "harness/launch/sanitizer.h"

#include <stdlib.h>
#include <string.h>

static const char *calls_of(const struct stream *stream)
{
    struct text calls = {0};

    for (int number = 0; number < stream->np; number++) {
        const struct rank_log *rank = stream_rank(stream, number);
        text_add(&calls, "%s%s", number ? " " : "", or_else(rank ? rank->call : NULL, "-"));
    }
    /* Ranks that hang in MPI_Init do not know their numbers yet, so the loop above missed them. */
    FOR_EACH (rank, &stream->ranks)
        if (rank->rank < 0 && rank->call)
            text_add(&calls, " %s", rank->call);
    return text_finish(&calls);
}

/* The runner calls MPI_Barrier and MPI_Allreduce between cases, and a rank in one of those is only
 * waiting for the rank that is stuck. So the hang is named after another call. */
static struct failure hang_of(const struct launch *launch)
{
    struct failure hang = {OUTCOME_HANG, .calls = calls_of(&launch->stream)};
    struct strings waits = {0};

    FOR_EACH (rank, &launch->stream.ranks) {
        const bool only_waits =
            equal(rank->call, "MPI_Barrier") || equal(rank->call, "MPI_Allreduce");
        if (rank->call && !only_waits && (!hang.call || strcmp(rank->call, hang.call) < 0))
            hang.call = rank->call;
        if (rank->call)
            PUSH(&waits, format("%s in %s", rank_name(rank->rank), rank->call));
    }
    SORT(&waits, compare_strings);
    hang.message = stream_all_done(&launch->stream)
                       ? format("all ranks finished, but the launcher did not end within %.0f s",
                                launch->limit)
                       : format("no progress for %.0f s%s%s", launch->limit,
                                waits.count ? ": " : "", join(&waits, ", "));
    free(waits.items);
    return hang;
}

static const char *signal_of(const struct rank_log *rank)
{
    return starts_with(rank->signal, "SIG") ? rank->signal : "exit";
}

static struct failure crash_of(const struct launch *launch, const struct rank_log *rank)
{
    const bool is_first = rank == stream_crashed_rank(&launch->stream);

    return (struct failure){
        OUTCOME_CRASH,
        .call = rank->call,
        .calls = calls_of(&launch->stream),
        .signal = signal_of(rank),
        .backtrace = printable(backtrace_with_names(text_view(&rank->backtrace))),
        .message =
            format("%s: %s", rank_name(rank->rank),
                   is_first ? launch_ending(launch)
                            : format("%s in %s", rank->signal, or_else(rank->call, "the program"))),
    };
}

/* One bug often kills several ranks with the same signal, each in whichever call it had reached. So
 * only one crash is recorded for each signal. */
static void add_crashes(struct observation *seen, const struct launch *launch,
                        const struct rank_log *first)
{
    struct strings signals = {0};
    struct failure crash = crash_of(launch, first);

    PUSH(&signals, crash.signal);
    observation_add_failure(seen, &crash);
    FOR_EACH (rank, &launch->stream.ranks) {
        if (!rank->signal || rank->begun != first->begun || contains(&signals, signal_of(rank)))
            continue;
        crash = crash_of(launch, rank);
        PUSH(&signals, crash.signal);
        observation_add_failure(seen, &crash);
    }
    free(signals.items);
}

/* Ranks that wait for one that has given up, or has met an error, are not hanging. */
static bool is_explained(const struct observation *seen, const struct launch *launch)
{
    const struct details *details = details_of(seen);
    bool explained = details->trouble || (launch->stream.broken && details->failures.count > 0);

    FOR_EACH (failure, &details->failures)
        explained = explained || failure->outcome == OUTCOME_ERROR;
    return explained;
}

void observe_breakdown(struct observation *seen, const struct launch *launch)
{
    const struct rank_log *crashed = stream_crashed_rank(&launch->stream);
    const char *error = launch->site->library.sanitizer ? sanitizer_fatal_error(launch) : NULL;

    seen->ended_launch = true;
    if (error) {
        observation_add_failure(
            seen, &(struct failure){OUTCOME_CRASH, .call = crashed ? crashed->call : NULL,
                                    .signal = ended_by_sanitizer, .message = error});
    } else if (crashed && launch->valgrind && equal(crashed->signal, "SIGILL")) {
        details_for(seen)->trouble = unknown_instruction;
    } else if (crashed) {
        add_crashes(seen, launch, crashed);
    } else if (!is_explained(seen, launch)) {
        const struct failure failure = launch->ending == ENDED_STALLED
                                           ? hang_of(launch)
                                           : (struct failure){OUTCOME_CRASH, .signal = "exit",
                                                              .message = launch_ending(launch)};
        observation_add_failure(seen, &failure);
    }
}
