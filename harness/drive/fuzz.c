#include "harness/drive/fuzz.h"

#include "harness/base/process.h"
#include "harness/drive/hunt.h"
#include "harness/drive/shrink.h"
#include "harness/drive/steering.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PROGRAMS_A_LAUNCH = 5000, PROGRAMS_UNDER_VALGRIND = 200, MOST_UNREPEATABLE = 10 };

struct fuzzing {
    struct job *job;
    const char *known;    /* lines of steering from the expected files */
    const char *steering; /* the file with those and the rules */
    struct strings names; /* of the findings */
    struct strings rules; /* one for each of them: its name, widened by what else shrank to it */
    uint64_t tried;
    uint64_t skipped;
    size_t unrepeatable;
    double seconds_running; /* as opposed to shrinking */
};

/* "type={int64,long}" from "type=int64" and "type=long"; NULL if the keys differ. */
static const char *widen_trait(const char *trait, const char *other)
{
    const size_t key = strcspn(trait, "=") + 1;

    if (equal(trait, other))
        return trait;
    if (strncmp(trait, other, key) != 0)
        return NULL;

    struct strings values = split(trait + key, "{,}");

    add_once(&values, other + key);
    trait = format("%.*s{%s}", (int)key, trait, join(&values, ","));
    free(values.items);
    return trait;
}

/* A program with the same kinds of traits that shrank to this finding has the same cause. */
static const char *widen_rule(const char *rule, const char *name)
{
    struct strings traits = split(rule, "/");
    struct strings others = split(name, "/");
    bool same_keys = traits.count == others.count;

    for (size_t i = 0; same_keys && i < traits.count; i++)
        same_keys = (traits.items[i] = widen_trait(traits.items[i], others.items[i])) != NULL;
    rule = same_keys ? join(&traits, "/") : rule;
    free(traits.items);
    free(others.items);
    return rule;
}

static void write_steering(struct fuzzing *f)
{
    struct text text = {0};

    text_add(&text, "%s", f->known);
    FOR_EACH (rule, &f->rules)
        text_add(&text, "avoid create,allocate,dynamic,shared %s\n", *rule);
    f->steering = input_write(f->job, text_finish(&text));
}

static void learn(struct fuzzing *f, const struct shrunk *shrunk)
{
    if (!contains(&f->names, shrunk->name)) {
        PUSH(&f->names, shrunk->name);
        PUSH(&f->rules, shrunk->name);
    }

    const size_t place = (size_t)name_index(f->names.items, f->names.count, shrunk->name) + 1;
    const char **rule = AT_PLACE(&f->rules, place);

    FOR_EACH (name, &shrunk->earlier_names)
        *rule = widen_rule(*rule, *name);
    write_steering(f);
}

static void record(struct job *job, struct result *result)
{
    if (run_result(job->run, result->transport, result->id))
        return;
    judge_result(&job->judge, result);
    job_record(job, result);
    journal_commit(job->journal);
    if (is_failure(result->outcome))
        fprintf(stderr, "%s: %s %s\n", result->transport, outcome_names[result->outcome],
                result->id);
}

static void record_unrepeatable(struct fuzzing *f, struct result *failure, const char *program)
{
    const char *cases = format("%s/%s/cases.txt", f->job->run->directory, failure->detail->log);

    f->job->input = f->steering;
    failure->detail->program = program;
    failure->detail->message =
        format("%s (it does not fail alone: it is intermittent, or needs the programs before it)",
               failure->detail->message);
    failure->detail->again =
        job_command(f->job, "onesided/c_fuzz", format("--cases-from %s", shell_quote(cases)),
                    failure->from_valgrind);
    record(f->job, failure);
    f->unrepeatable++;
}

static void investigate(struct fuzzing *f, const char *known_only, struct result *failure)
{
    const char *text = ask_tool("generate", failure->id + strlen("c_fuzz/"),
                                format("%d", f->job->site->np), f->steering, NULL);
    const char *program = intern_part(text, strcspn(text, "\n"));
    const char *tries[] = {program, program, program};
    struct shrunk shrunk = {0};

    if (shrink(f->job, &(struct strings){tries, COUNT(tries), COUNT(tries)}, failure, known_only,
               &shrunk)) {
        shrunk.result.id = shrunk.name;
        shrunk.result.flavour = or_else(regex_first("/flavour=([a-z]+)", shrunk.name), "create");
        record(f->job, &shrunk.result);
        learn(f, &shrunk);
    } else {
        record_unrepeatable(f, failure, program);
    }
    free(shrunk.earlier_names.items);
}

static void record_total(const struct fuzzing *f, const struct fuzz_request *request)
{
    const uint64_t ran = f->tried - f->skipped;
    const struct planned_case all = {format("c_fuzz/seed/%" PRIu64, request->seed),
                                     .flavour = "create"};
    struct result result = job_result(f->job, &all, false);

    result.outcome = ran > 0 ? OUTCOME_PASS : OUTCOME_SKIP;
    detail_for(&result)->message =
        format("%s program%s, %s a second; %zu finding%s", with_commas(ran), plural(ran),
               with_commas((uint64_t)((double)ran / f->seconds_running)),
               f->names.count + f->unrepeatable, plural(f->names.count + f->unrepeatable));
    printf("%s: seed %" PRIu64 ": %s\n", result.transport, request->seed, result.detail->message);
    record(f->job, &result);
}

void fuzz_run(struct job *job, const struct fuzz_request *request)
{
    const uint64_t most = request->programs ? request->programs : PROGRAMS_A_SEED;
    const size_t at_once = request->under_valgrind ? PROGRAMS_UNDER_VALGRIND : PROGRAMS_A_LAUNCH;
    const double deadline = request->seconds > 0 ? now() + request->seconds : 0;
    struct fuzzing f = {job, .known = request->no_steering ? "" : steering_for(&job->judge),
                        .seconds_running = 1e-9};

    write_steering(&f);

    const char *known_only = f.steering;

    while (f.tried < most && (deadline == 0 || now() < deadline) && !job->stopped &&
           !interrupted() && f.unrepeatable < MOST_UNREPEATABLE) {
        struct hunt hunt = {job, request->seed * PROGRAMS_A_SEED + f.tried,
                            most - f.tried < at_once ? most - f.tried : at_once, deadline,
                            .valgrind = request->under_valgrind};
        const double start = now();

        job->input = f.steering;
        hunt_run(&hunt);
        f.seconds_running += now() - start;
        f.tried += hunt.passed + hunt.failed;
        f.skipped += hunt.skipped;
        if (hunt.failed)
            investigate(&f, known_only, &hunt.failure);
    }
    record_total(&f, request);
    job->stack.finished = !interrupted() && !job->stack.problem;
    journal_stack(job->journal, &job->stack);
    journal_commit(job->journal);
    free(f.names.items);
    free(f.rules.items);
}
