#include "harness/exec/replay.h"

#include "harness/base/home.h"
#include "harness/job/batch.h"
#include "harness/job/programs.h"
#include "harness/model/use.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A replay has to take seconds. A crash costs a launch, and a hang a time-out too. */
enum { MOST_REPLAYS = 500, MOST_LAUNCHES = 10, MOST_HANGS = 2, MOST_SECONDS_WITHOUT_PROGRESS = 5 };

struct replayer {
    struct job *job;
    /* For the launches. If they cannot be made, the program's own result is still to be trusted. */
    struct job launcher;
    struct uses calls;
    struct table call_by_id;
    struct table settled; /* the programs, and the ids and reasons, that have their observation */
    struct text failed;   /* lines for the tool, with the ids of what has failed alone */
    size_t observations;
    size_t replays;
    size_t hangs;
};

static void name_calls(struct replayer *r, const struct trace *trace)
{
    FOR_EACH (file, &trace->files) {
        FOR_EACH (record, &file->records) {
            const char *site =
                call_site_of(&trace->symbols, file, record->frames, RC_RECORD_FRAMES).name;
            PUSH(&r->calls, (struct use){printable(record->call),
                                         or_else(site, "a place in the library itself"), "-"});
            *table_at(&r->call_by_id, format("%" PRIx64, record->id)) = r->calls.count;
        }
    }
}

static const char *calls_of(const struct replayer *r, const struct replay *replay)
{
    struct strings ids = split(replay->ids, ",");
    struct strings names = {0};
    struct uses uses = {0};

    FOR_EACH (id, &ids) {
        const size_t position = table_get(&r->call_by_id, *id);
        const struct use *use = position ? AT_POSITION(&r->calls, position) : NULL;
        if (!use || contains(&names, use_name(use)))
            continue;
        PUSH(&names, use_name(use));
        PUSH(&uses, *use);
    }
    const char *text = uses_text(&uses);
    free(uses.items);
    free(names.items);
    free(ids.items);
    return text;
}

static const char *key_of(const struct replay *replay)
{
    return or_else(replay->program, format("%s %s", replay->ids, or_else(replay->reason, "")));
}

/* A failed replay is a warning and not a new failure, so it does not go through job_observe. */
static void settle(struct replayer *r, const struct replay *replay, struct observation seen)
{
    seen.id = format(REPLAY_PREFIX "%zu", r->observations++);
    seen.transport = r->job->stack.transport;
    details_for(&seen)->uses = calls_of(r, replay);
    *table_at(&r->settled, key_of(replay)) = 1;
    journal_observation(r->job->journal, &seen);
    run_observe(r->job->run, &seen);
}

static void leave_untested(struct replayer *r, const struct replay *replay, const char *reason)
{
    struct observation seen = {.outcome = OUTCOME_NOT_RUN};

    details_for(&seen)->message = reason;
    settle(r, replay, seen);
}

/* Entries tell generated programs from real ones by the word "item". A replay stands for a real
 * one. */
static const char *traits_of(const struct case_log *log)
{
    struct text traits = {0};

    for (const char *word = text_view(&log->traits); *word; word += strspn(word, " ")) {
        const size_t length = strcspn(word, " ");
        if (!starts_with(word, "item="))
            text_add(&traits, "%s%.*s", traits.count ? " " : "", (int)length, word);
        word += length;
    }
    return printable(text_finish(&traits));
}

static void take_outcome(struct replayer *r, const struct replay *replay, const struct batch *batch,
                         size_t index)
{
    struct observation seen = batch_observation(batch, index);

    r->replays++;
    if (seen.outcome != OUTCOME_PASS && !rc_is_failure(seen.outcome)) {
        leave_untested(r, replay,
                       format("the replay did not run: %s",
                              or_else(details_of(&seen)->trouble, details_of(&seen)->message)));
        observation_free(&seen);
        return;
    }
    details_for(&seen)->traits = traits_of(&batch->launch.stream.cases[index]);
    seen.details->program = replay->program;
    r->hangs += seen.outcome == OUTCOME_HANG;
    if (seen.outcome != OUTCOME_PASS && !replay->is_sequence) {
        struct strings ids = split(replay->ids, ",");
        text_add(&r->failed, "failed %s\n", join(&ids, "\nfailed "));
        free(ids.items);
    }
    settle(r, replay, seen);
}

/* on_progress is given a pointer to the batch, which is the first member. */
struct round {
    struct batch batch;
    size_t alone; /* how many of its first cases have one window or call alone */
};

/* A sequence with a call that fails alone would only show that call's bug again, or blame it on
 * another. So after such a failure the sequences are made anew. */
static size_t cases_that_count(const struct round *round)
{
    for (size_t i = 0; i < round->alone && i < round->batch.launch.stream.case_count; i++)
        if (round->batch.launch.stream.cases[i].failures.count > 0)
            return round->alone;
    return round->batch.cases.count;
}

static bool on_progress(struct launch *launch, void *context)
{
    struct round *round = context;

    round->batch.seen_enough =
        !launch->stream.broken && batch_settled(&round->batch) >= cases_that_count(round);
    return !round->batch.seen_enough;
}

static void run_round(struct replayer *r, const struct replays *replays)
{
    struct test_case *cases = allocate(replays->count, sizeof *cases);
    struct round round = {.batch = {&r->launcher, .on_progress = on_progress}};
    struct strings programs = {0};
    const char *c_fuzz = home_program("onesided/c_fuzz");

    for (size_t i = 0; i < replays->count; i++) {
        cases[i] = (struct test_case){format("c_fuzz/%zu", i), .program = c_fuzz, .holder = c_fuzz,
                                      .runner = "world"};
        PUSH(&round.batch.cases, &cases[i]);
        PUSH(&programs, replays->items[i].program);
        round.alone += !replays->items[i].is_sequence;
    }
    r->launcher.input = input_of_programs(&r->launcher, &programs);
    batch_run(&round.batch);
    const size_t end = cases_that_count(&round);
    for (size_t i = 0;
         i < end && i < replays->count && i < batch_observed(&round.batch) && !interrupted(); i++)
        take_outcome(r, &replays->items[i], &round.batch, i);
    batch_free(&round.batch);
    free(programs.items);
    free(cases);
}

/* Settles what cannot be replayed, and returns the replays that are yet to run. */
static struct replays pending_replays(struct replayer *r, const char *directory,
                                      const char *obstacle)
{
    struct replays replays =
        replays_from(directory, r->failed.count ? input_write(&r->launcher, text_view(&r->failed))
                                                : "/dev/null");
    size_t kept = 0;

    FOR_EACH (replay, &replays) {
        if (table_get(&r->settled, key_of(replay)))
            continue;
        if (replay->reason || obstacle)
            leave_untested(r, replay, or_else(replay->reason, obstacle));
        else if (r->replays + kept >= MOST_REPLAYS)
            leave_untested(r, replay, format("only the first %d replays were run", MOST_REPLAYS));
        else
            replays.items[kept++] = *replay;
    }
    replays.count = kept;
    return replays;
}

static const char *obstacle_to(const struct replayer *r, int launches)
{
    if (r->launcher.stack.problem)
        return format("the replay could not be launched: %s", r->launcher.stack.problem);
    return launches == MOST_LAUNCHES || r->hangs == MOST_HANGS
               ? "the replay was given up after the crashes and hangs of other calls"
               : NULL;
}

static bool has_windows(const struct trace *trace)
{
    FOR_EACH (file, &trace->files)
        FOR_EACH (record, &file->records)
            if (record->kind == RC_RECORD_WINDOW)
                return true;
    return false;
}

void replay_calls(struct job *job, const struct trace *trace)
{
    struct site site = *job->site;
    struct replayer r = {job, .launcher = *job};

    if (!has_windows(trace))
        return;
    if (site.timeout > MOST_SECONDS_WITHOUT_PROGRESS)
        site.timeout = MOST_SECONDS_WITHOUT_PROGRESS;
    r.launcher.site = &site;
    r.launcher.stopped = false;
    r.launcher.stack.problem = NULL;
    if (job->stack.np > RC_REPLAY_RANKS)
        r.launcher.stack.np = RC_REPLAY_RANKS;
    name_calls(&r, trace);
    for (int launches = 0; !interrupted(); launches++) {
        struct replays replays =
            pending_replays(&r, trace->launch->directory, obstacle_to(&r, launches));
        const size_t wanted = r.observations + replays.count;
        const size_t failed_before = r.failed.count;

        if (replays.count > 0)
            run_round(&r, &replays);
        free(replays.items);
        if (r.observations == wanted && r.failed.count == failed_before)
            break;
    }
    job->launches = r.launcher.launches;
    text_clear(&r.failed);
    table_free(&r.settled);
    table_free(&r.call_by_id);
    free(r.calls.items);
}
