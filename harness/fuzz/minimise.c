#include "harness/fuzz/minimise.h"

#include "harness/base/files.h"
#include "harness/fuzz/shrink.h"
#include "harness/fuzz/steering.h"
#include "harness/judge/hints.h"

#include <stdlib.h>
#include <string.h>

/* A shorter program must keep the trigger of the entry that explains the case, and stay clear of
 * every bug with the same outcome that the case itself was clear of. */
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

/* The run may have been moved since it named the file. */
static const char *steering_of_run(const struct run *run, const char *again)
{
    const char *log = regex_first("--input .*/(logs/[^/]*/[^/]*input\\.txt)", or_else(again, ""));

    return log ? path_join(run->directory, log) : "/dev/null";
}

static struct strings programs_for(const struct job *job, const struct run *run,
                                   const struct test_case *each, const char *again,
                                   const char *steering)
{
    const char *ranks = format("%d", job->site->np);

    if (!starts_with(each->id, "c_fuzz/"))
        return split(
            ask_tool("from-case", each->id, or_else(each->traits, ""), ranks, steering, NULL),
            "\n");
    /* It may be a race, so it gets several tries. */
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

/* Where the interpreter cannot show it, the simplest program is the only one that is tried: growth,
 * what happens before or after all cases, and a failure that needs Valgrind's pace. */
static bool can_be_sought(const struct result *result)
{
    if (result->at_startup)
        return false;
    return rests_on_findings(result) ||
           (result->pass == PASS_NATIVE && result->outcome != OUTCOME_LEAK);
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

    if (!can_be_sought(result) && programs.count > 0)
        found.program = programs.items[0];
    else if (shrink(job, &programs, &target, &shrunk))
        found = (struct minimal_program){shrunk.seen.details->program,
                                         check_for(result, shrunk.check), shrunk.first};
    observation_free(&shrunk.seen);
    free(shrunk.earlier_triggers.items);
    free(programs.items);
    return found;
}
