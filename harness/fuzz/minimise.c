#include "harness/fuzz/minimise.h"

#include "common/trace.h"
#include "harness/base/files.h"
#include "harness/base/home.h"
#include "harness/fuzz/shrink.h"
#include "harness/job/programs.h"
#include "harness/judge/hints.h"

#include <stdlib.h>
#include <string.h>

/* Shrinking can turn a program that shows one bug into a program that shows another. So a shorter
 * program must still meet the trigger of the entry that explains the case, and must not meet the
 * trigger of any other bug with the same outcome, unless the case itself did. */
static const char *write_steering(struct job *job, const struct test_case *each,
                                  const struct result *result)
{
    struct rules others = {0};
    struct text text = {0};

    FOR_EACH (rule, &job->rules) {
        const bool covers = rule_covers(rule, each);
        if (!covers && entry_lists(rule->entry, result->outcome))
            PUSH(&others, *rule);
        if (!covers || !equal(rule->entry->name, diagnosis_of(result)->why.name))
            continue;
        FOR_EACH (trigger, &rule->triggers)
            if (trigger->at_stack_ranks)
                text_add(&text, "keep %s\n", trigger->traits);
    }
    text_add(&text, "%s", hint_steering(&others, &(struct plan){0}));
    free(others.items);
    return input_write(job, text_finish(&text));
}

/* In runs that release 0.2.0 stored, an input file steered the generated programs, and only the
 * rerun command names it. The run directory may have been moved, so only the end of that path is
 * used. */
static const char *steering_of_run(const struct run *run, const char *again)
{
    const char *log = regex_first("--input .*/(logs/[^/]*/[^/]*input\\.txt)", or_else(again, ""));

    return log ? path_join(run->directory, log) : "/dev/null";
}

/* Runs the case again below the layer, and returns the directory of its trace files. */
static const char *record_case(struct job *job, const struct run *run, const char *program,
                               const char *id)
{
    struct strings env = {0};
    struct launch launch = {job->site,
                            job->transport,
                            path_join(job->run->directory, job_next_log(job, "recording")),
                            .case_count = 1,
                            .np = job->site->np,
                            .impatient = true,
                            .fast_start = true};

    FOR_EACH (word, &job->site->stored_prefix)
        if (starts_with(*word, "LD_") || starts_with(*word, "ASAN_OPTIONS="))
            setting_put(&env, *word);
    layer_preload(&env, launch.directory);
    PUSH(&launch.program, "env");
    add_all(&launch.program, &env);
    free(env.items);
    PUSH(&launch.program, home_program(program));
    PUSH(&launch.program, format("--case=%s", id));
    PUSH(&launch.program, equal(run->level, "full") ? "--level=full" : "--level=quick");
    launch_run(&launch);
    launch_free(&launch);
    return launch.directory;
}

/* A case that makes no window has only the start and end of MPI to replay. */
static struct strings replays_of_case(struct job *job, const struct run *run, const char *program,
                                      const char *id, const char *steering)
{
    struct strings programs = {0};

    if (!layer_path())
        return programs;
    struct replays replays = replays_from(record_case(job, run, program, id), steering);
    FOR_EACH (replay, &replays)
        if (replay->program)
            PUSH(&programs, replay->program);
    if (replays.count == 0)
        PUSH(&programs,
             format("ranks=%d", job->site->np < RC_REPLAY_RANKS ? job->site->np : RC_REPLAY_RANKS));
    free(replays.items);
    return programs;
}

static struct strings programs_for(struct job *job, const struct run *run,
                                   const struct test_case *each, const char *again,
                                   const char *steering)
{
    const char *ranks = format("%d", job->site->np);

    if (!starts_with(each->id, "c_fuzz/")) {
        const struct strings own = split(ask_tool("program-of", each->id, NULL), "\n");
        return own.count ? own : replays_of_case(job, run, each->program, each->id, steering);
    }
    /* The failure may be a race, so the program gets three tries. */
    const char *program = ask_tool("generate", each->id + strlen("c_fuzz/"), ranks,
                                   steering_of_run(run, again), NULL);
    return split(format("%s%s%s", program, program, program), "\n");
}

static const char *check_for(const struct result *result, const char *check)
{
    if (rests_on_findings(result))
        return "none";
    if (result->outcome == OUTCOME_LEAK)
        return "growth";
    return result->outcome == OUTCOME_WRONG ? or_else(check, "") : "none";
}

/* Shrinking needs c_fuzz to show the failure. It cannot show heap growth, a failure before or after
 * all cases, or one that needs the slow timing of Valgrind. For those, the first program that makes
 * a call is used as it is. */
static bool can_be_shrunk(const struct result *result)
{
    if (result->at_startup)
        return false;
    return rests_on_findings(result) ||
           (result->pass == PASS_NATIVE && result->outcome != OUTCOME_LEAK);
}

static const char *first_with_a_call(const struct strings *programs)
{
    FOR_EACH (program, programs)
        if (strstr(*program, " step") && !strstr(*program, " idle=1"))
            return *program;
    return *LAST(programs);
}

struct minimal_program minimise(struct job *job, const struct run *run, const struct result *result,
                                const struct test_case *each, const struct finding *finding)
{
    const struct diagnosis *diagnosis = diagnosis_of(result);
    struct minimal_program found = {diagnosis->program,
                                    .check = check_for(result, diagnosis->worst.check)};

    if (found.program)
        return found;
    const struct target_failure target = {&diagnosis->worst, finding,
                                          write_steering(job, each, result), true};
    struct strings programs =
        programs_for(job, run, each, finding ? finding->again : diagnosis->again, target.steering);
    struct shrunk shrunk = {0};

    if (!can_be_shrunk(result) && programs.count > 0)
        found.program = first_with_a_call(&programs);
    else if (shrink(job, &programs, &target, &shrunk))
        found = (struct minimal_program){shrunk.seen.details->program,
                                         check_for(result, shrunk.check), shrunk.first};
    observation_free(&shrunk.seen);
    free(shrunk.earlier_triggers.items);
    free(programs.items);
    return found;
}
