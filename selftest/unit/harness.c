#include "selftest/unit/unit.h"

const struct stack sample_stack = {.transport = "tcp",
                                   .state = STACK_USABLE,
                                   .mpi = "mpich",
                                   .version = "5.0.2",
                                   .arch = "x86_64",
                                   .np = 2,
                                   .nodes = 1,
                                   .carriers = {{.facts = "osc=rdma"}, {.facts = "osc=sm"}},
                                   .finished = true};

struct run sample_run(void)
{
    struct run run = {.complete = true};

    PUSH(&run.stacks, sample_stack);
    return run;
}

struct rules rules_from(const char *expected_text)
{
    struct entries entries = {0};

    expected_parse(&entries, "sample", expected_text, false);
    return rules_for(entries, &sample_stack);
}

void judge_by(struct run *run, const char *expected_text)
{
    struct rules rules = rules_from(expected_text);

    run_drop_results(run);
    run->stacks.items->problem = NULL;
    judge_stack(run, run->stacks.items, &rules);
    rules_free(&rules);
}

struct observation observation_of(const char *id, enum pass pass, struct failure failure)
{
    struct observation seen = {id, sample_stack.transport, .outcome = failure.outcome, .pass = pass,
                               .ended_launch = failure.outcome >= OUTCOME_HANG};

    seen.leak_checked = pass == PASS_VALGRIND && !seen.ended_launch;
    if (rc_is_failure(failure.outcome))
        observation_add_failure(&seen, &failure);
    return seen;
}

void observe(struct run *run, const char *id, enum pass pass, struct failure failure)
{
    const struct observation seen = observation_of(id, pass, failure);

    run_observe(run, &seen);
}

enum verdict failure_verdict(const char *expected_text, struct test_case each,
                             struct failure failure)
{
    struct run run = sample_run();

    run_add_case(&run, &each);
    observe(&run, each.id, PASS_NATIVE, failure);
    judge_by(&run, expected_text);

    const enum verdict verdict = run_result(&run, sample_stack.transport, each.id)->verdict;

    run_free(&run);
    return verdict;
}

enum verdict finding_verdict(const char *expected_text, const char *traits, struct finding finding)
{
    struct run run = sample_run();

    finding.id = "c_x";
    finding.transport = sample_stack.transport;
    run_add_case(&run, &(struct test_case){.id = finding.id, .traits = traits});
    PUSH(&run.findings, finding);
    judge_by(&run, expected_text);

    const enum verdict verdict = run.findings.items->verdict;

    run_free(&run);
    return verdict;
}

size_t draw(uint64_t *state, size_t limit)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*state >> 33) % limit;
}

int main(int count, char **words)
{
    if (count > 1)
        act(count, words);

    /* First the tests that fork, which is slow with a large heap. */
    int failures = run_parser_tests();

    failures += run_suite_tests() + run_workers_tests();
    failures += run_text_tests();
    failures += run_site_tests();
    failures += run_trait_tests();
    failures += run_triage_tests();
    failures += run_judge_tests();
    failures += run_bug_tests() + run_warning_tests();
    failures += run_advice_tests();
    failures += run_journal_tests();
    failures += run_merge_tests();
    failures += run_release_tests() + run_status_tests();
    failures += run_accept_tests() + run_baseline_tests();
    return failures != 0;
}
