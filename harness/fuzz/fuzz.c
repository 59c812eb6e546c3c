#include "harness/fuzz/fuzz.h"

#include "common/traits.h"
#include "harness/base/home.h"
#include "harness/fuzz/fuzz_batch.h"
#include "harness/fuzz/shrink.h"
#include "harness/job/catalog.h"
#include "harness/job/memory.h"
#include "harness/job/programs.h"
#include "harness/judge/hints.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PROGRAMS_A_LAUNCH = 5000, PROGRAMS_UNDER_VALGRIND = 200, MOST_UNREPEATABLE = 10 };

struct fuzzing {
    struct job *job;
    const char *program;
    const char *known;    /* the steering lines that come from the expected files */
    const char *steering; /* the path of the file that holds `known` and `rules` */
    struct strings names; /* the ids of the failures found so far */
    struct strings rules; /* for each id, the condition that later programs avoid */
    uint64_t tried;
    uint64_t skipped;
    size_t unrepeatable;
    double seconds_running; /* not counting the time spent on shrinking */
};

/* Makes "type=int64|long" from "type=int64" and "type=long". Returns NULL if the keys differ. */
static const char *widen_word(const char *word, const char *other)
{
    const size_t key = strcspn(word, "=") + 1;

    if (equal(word, other))
        return word;
    if (strncmp(word, other, key) != 0)
        return NULL;
    struct strings values = split(word + key, "|");
    add_once(&values, other + key);
    word = format("%.*s%s", (int)key, word, join(&values, "|"));
    free(values.items);
    return word;
}

/* A shrunk program shows only one form of its bug, and the search would keep finding the others. If
 * a program with "op=bor type=long" shrank to "op=bor type=int64", both have the same cause, so the
 * rule becomes "op=bor type=int64|long". A trigger with other keys leaves the rule as it is. */
static const char *widen_rule(const char *rule, const char *trigger)
{
    struct strings words = split(rule, " ");
    struct strings others = split(trigger, " ");
    bool same_keys = words.count == others.count;

    for (size_t i = 0; same_keys && i < words.count; i++) {
        words.items[i] = widen_word(words.items[i], others.items[i]);
        same_keys = words.items[i] != NULL;
    }
    if (same_keys)
        rule = join(&words, " ");
    free(words.items);
    free(others.items);
    return rule;
}

static void write_steering(struct fuzzing *f)
{
    struct text text = {0};

    text_add(&text, "%s", f->known);
    FOR_EACH (rule, &f->rules)
        text_add(&text, "steer %s\n", *rule);
    f->steering = input_write(f->job, text_finish(&text));
}

static void steer_away_from(struct fuzzing *f, const struct shrunk *shrunk)
{
    if (!contains(&f->names, shrunk->name)) {
        PUSH(&f->names, shrunk->name);
        PUSH(&f->rules, shrunk->trigger);
    }

    const size_t position = (size_t)name_index(f->names.items, f->names.count, shrunk->name) + 1;
    const char **rule = AT_POSITION(&f->rules, position);

    FOR_EACH (trigger, &shrunk->earlier_triggers)
        *rule = widen_rule(*rule, *trigger);
    write_steering(f);
}

/* Takes over the observation's details. */
static void record(struct job *job, struct observation *seen)
{
    const char *traits = details_of(seen)->traits;
    struct test_case each = {seen->id, .traits = traits};

    while (traits && each.flavour + 1 < FLAVOUR_COUNT &&
           !rc_condition_holds(format("flavour=%s", flavour_names[each.flavour]), traits))
        each.flavour++;
    if (rc_is_failure(seen->outcome) &&
        !first_observation(job->run, run_case(job->run, seen->id), seen->transport))
        fprintf(stderr, "%s: %s %s\n", seen->transport, rc_outcome_names[seen->outcome], seen->id);
    job_add_case(job, &each);
    job_observe(job, seen);
    journal_commit(job->journal);
    seen->details = NULL;
}

static void record_unrepeatable(struct fuzzing *f, struct observation *seen, const char *program)
{
    struct details *details = seen->details;
    const char *cases = format("%s/%s/cases.txt", f->job->run->directory, details->log);

    f->job->input = f->steering;
    details->program = program;
    details->again =
        job_command(f->job, f->program, format("--cases-from %s", shell_quote(cases)), seen->pass);
    FOR_EACH (failure, &details->failures)
        failure->message = format(
            "%s (it does not fail alone: it is intermittent, or needs the programs before it)",
            failure->message);
    record(f->job, seen);
    f->unrepeatable++;
}

/* Shrinks a program that failed, and records the result. The failure may be a race, so the program
 * gets three tries to fail again. */
static void investigate(struct fuzzing *f, const char *known_only, uint64_t number,
                        struct observation *seen)
{
    const char *text = ask_tool("generate", format("%s%" PRIu64, fuzz_series(number), number),
                                format("%d", f->job->site->np), f->steering, NULL);
    const char *program = intern_part(text, strcspn(text, "\n"));
    const char *tries[] = {program, program, program};
    struct shrunk shrunk = {0};

    if (shrink(f->job, &(struct strings){tries, COUNT(tries), COUNT(tries)},
               &(struct target_failure){main_failure(seen), .steering = known_only}, &shrunk)) {
        record(f->job, &shrunk.seen);
        steer_away_from(f, &shrunk);
    } else {
        record_unrepeatable(f, seen, program);
    }
    observation_free(seen);
    observation_free(&shrunk.seen);
    free(shrunk.earlier_triggers.items);
}

static void record_total(const struct fuzzing *f, const struct fuzz_request *request)
{
    const uint64_t ran = f->tried - f->skipped;
    struct observation all = {format("c_fuzz/seed/%" PRIu64, request->seed),
                              f->job->stack.transport,
                              .outcome = ran > 0 ? OUTCOME_PASS : OUTCOME_SKIP};

    details_for(&all)->message =
        format("%s program%s, %s a second; %zu finding%s", with_commas(ran), plural(ran),
               with_commas((uint64_t)((double)ran / f->seconds_running)),
               f->names.count + f->unrepeatable, plural(f->names.count + f->unrepeatable));
    printf("%s: seed %" PRIu64 ": %s\n", all.transport, request->seed, all.details->message);
    record(f->job, &all);
}

/* Valgrind looks for leaks only when a process exits, so the programs that passed in a launch that
 * crashed or hung have had no leak check. They are run again without the one that failed. */
static void repeat_for_leak_check(const struct fuzz_batch *missed)
{
    struct fuzz_batch fuzz = *missed;

    for (int attempt = 1;
         attempt < LEAK_CHECK_ATTEMPTS && !fuzz.leak_checked && job_goes_on(fuzz.job); attempt++) {
        fuzz = (struct fuzz_batch){missed->job, missed->program, missed->first, missed->passed,
                                   .valgrind = true};
        fuzz_batch_run(&fuzz);
        if (fuzz.failed)
            record(fuzz.job, &fuzz.failure);
    }
    if (!fuzz.leak_checked && job_goes_on(fuzz.job))
        job_give_up(fuzz.job, format("%zu programs from number %" PRIu64 " have no leak check",
                                     missed->passed, missed->first));
}

void fuzz_run(struct job *job, const struct fuzz_request *request)
{
    const uint64_t most = request->programs ? request->programs : PROGRAMS_A_SEED;
    const size_t at_once = request->under_valgrind ? PROGRAMS_UNDER_VALGRIND : PROGRAMS_A_LAUNCH;
    const double deadline = request->seconds > 0 ? now() + request->seconds : 0;
    struct fuzzing f = {
        job, home_program("onesided/c_fuzz"),
        .known = request->no_steering ? "" : hint_steering(&job->rules, catalog_of_level(false)),
        .seconds_running = 1e-9};

    write_steering(&f);
    const char *known_only = f.steering;
    while (f.tried < most && (deadline == 0 || now() < deadline) && job_goes_on(job) &&
           f.unrepeatable < MOST_UNREPEATABLE) {
        struct fuzz_batch fuzz = {job,
                                  f.program,
                                  request->seed * PROGRAMS_A_SEED + f.tried,
                                  most - f.tried < at_once ? most - f.tried : at_once,
                                  deadline,
                                  .valgrind = request->under_valgrind};
        const double start = now();
        job->input = f.steering;
        fuzz_batch_run(&fuzz);
        if (fuzz.valgrind && fuzz.passed > 0)
            repeat_for_leak_check(&fuzz);
        f.seconds_running += now() - start;
        f.tried += fuzz.passed + fuzz.failed;
        f.skipped += fuzz.skipped;
        if (fuzz.failed)
            investigate(&f, known_only, fuzz.first + fuzz.passed, &fuzz.failure);
    }
    record_total(&f, request);
    job_finish(job, !job->stack.problem);
    free(f.names.items);
    free(f.rules.items);
}
