/* Properties of the judge, over random runs that are green but full of known bugs. */
#include "selftest/unit/unit.h"

#include <stdlib.h>

enum { ROUNDS = 400, CASES = 12 };

static const char expected[] =
    "bug wrong\n when bug=wrong\n outcome wrong\n check target\n reason r\n"
    "bug race\n when bug=race\n outcome wrong\n intermittent yes\n reason r\n"
    "bug error\n when bug=error\n outcome error\n call MPI_Put\n reason r\n"
    "bug crash\n when bug=crash\n outcome crash\n signal SIGSEGV\n call MPI_Put\n reason r\n"
    "bug hang\n when bug=hang\n outcome hang\n call MPI_Win_fence\n reason r\n"
    "bug growth\n when bug=growth\n outcome leak\n bytes 64\n reason r\n"
    "bug leak\n kind definite\n owner ucx\n call MPI_Put\n bytes 64\n reason r\n"
    "bug old\n when bug=*\n outcome crash hang\n versions ..4\n reason r\n";

/* Parsed once: that takes far longer than judging. */
static struct rules rules;

static const struct bug {
    const char *traits;
    struct failure failure;
} bugs[] = {
    {"bug=none", {.outcome = OUTCOME_PASS}},
    {"bug=wrong", {OUTCOME_WRONG, .check = "target"}},
    {"bug=race", {OUTCOME_WRONG, .check = "result"}},
    {"bug=error", {OUTCOME_ERROR, .call = "MPI_Put"}},
    {"bug=crash", {OUTCOME_CRASH, .call = "MPI_Put", .signal = "SIGSEGV"}},
    {"bug=hang", {OUTCOME_HANG, .call = "MPI_Win_fence", .calls = "MPI_Win_fence -"}},
    {"bug=growth", {OUTCOME_LEAK, .check = "growth", .bytes = 64}},
};

/* Each misses an entry by one detail. */
static const struct failure strange_failures[] = {
    {OUTCOME_WRONG, .check = "overrun"},
    {OUTCOME_ERROR, .call = "MPI_Get"},
    {OUTCOME_CRASH, .call = "MPI_Put", .signal = "SIGABRT"},
    {OUTCOME_CRASH, .call = "MPI_Get", .signal = "SIGSEGV"},
    {OUTCOME_HANG, .call = "MPI_Win_wait", .calls = "MPI_Win_wait -"},
    {OUTCOME_LEAK, .check = "growth", .bytes = 65},
};

static const struct finding known_leak = {"definite", "ucx", .growth_class = GROWTH_GROWS,
                                          .call = "MPI_Put", .bytes = 64};

static const struct finding strange_findings[] = {
    {"definite", "ucx", .growth_class = GROWTH_GROWS, .call = "MPI_Put", .bytes = 65},
    {"definite", "ucx", .growth_class = GROWTH_UNKNOWN, .call = "MPI_Get", .bytes = 1},
    {"definite", "hwloc", .growth_class = GROWTH_GROWS, .call = "MPI_Put", .bytes = 1},
    {"reachable", "ucx", .growth_class = GROWTH_GROWS, .call = "MPI_Put", .bytes = 1},
    {"invalid-write", "ucx", .call = "MPI_Put"},
};

static void add_finding(struct run *run, const char *id, struct finding finding)
{
    finding.id = id;
    finding.transport = sample_stack.transport;
    finding.frames = "f";
    finding.blocks = finding.usage.calls = 1;
    PUSH(&run->findings, finding);
}

static void add_random_case(struct run *run, const struct bug *bug, uint64_t *seed)
{
    const char *id = format("c_t/%zu", run->cases.count);
    const bool shows = draw(seed, 3) > 0;

    run_add_case(run, &(struct test_case){id, bug->traits, .planned = true, .wants_valgrind = true,
                                          .at_startup = draw(seed, 4) == 0});
    observe(run, id, PASS_NATIVE, shows ? bug->failure : bugs->failure);
    if (draw(seed, 3) == 0) {
        observe(run, id, PASS_NATIVE, bugs->failure);
        LAST(&run->observations)->rerun = true;
    }
    if (shows && bug->failure.outcome > OUTCOME_LEAK)
        return;
    /* An attempt whose launch another case broke. */
    if (draw(seed, 3) == 0) {
        observe(run, id, PASS_VALGRIND, bugs->failure);
        LAST(&run->observations)->leak_checked = false;
    }
    observe(run, id, PASS_VALGRIND, bugs->failure);
    if (draw(seed, 2))
        add_finding(run, id, known_leak);
}

/* Puts observations and findings into a random order, and judges. */
static enum status status_of(struct run *run, uint64_t *seed)
{
    __typeof__(run->observations) observations = run->observations;

    run->observations = (__typeof__(observations)){0};
    FOR_EACH (file, &run->cases)
        file->first = file->last = 0;
    while (observations.count > 0) {
        struct observation *seen = &observations.items[draw(seed, observations.count)];

        run_observe(run, seen);
        *seen = observations.items[--observations.count];
    }
    free(observations.items);
    FOR_EACH (finding, &run->findings) {
        struct finding *other =
            &run->findings.items[draw(seed, (size_t)(finding - run->findings.items) + 1)];
        const struct finding swapped = *other;

        *other = *finding;
        *finding = swapped;
    }
    run_drop_results(run);
    judge_stack(run, run->stacks.items, &rules);
    return run_status(run);
}

/* A run that was not green to begin with would prove nothing. */
static struct run green_run(uint64_t *seed)
{
    struct run run = sample_run();

    run.stacks.items->valgrind = "3.19";
    add_random_case(&run, bugs, seed);
    for (size_t more = draw(seed, CASES); more > 0; more--)
        add_random_case(&run, &bugs[draw(seed, COUNT(bugs))], seed);
    assert_int_equal(status_of(&run, seed), STATUS_OK);
    return run;
}

static struct observation *any_observation(const struct run *run, uint64_t *seed)
{
    return &run->observations.items[draw(seed, run->observations.count)];
}

static void an_unexplained_failure_always_fails_the_run(void **state)
{
    uint64_t seed = 1;

    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < COUNT(strange_failures); i++) {
            struct run run = green_run(&seed);
            const char *id = any_observation(&run, &seed)->id;

            /* Beside other failures, in a launch of its own, or in a case that was not planned. */
            if (round % 3 == 0) {
                observation_add_failure(any_observation(&run, &seed), &strange_failures[i]);
            } else {
                observe(&run, round % 3 == 1 ? id : "finalize/x",
                        (enum pass)draw(&seed, PASS_COUNT), strange_failures[i]);
                LAST(&run.observations)->rerun = draw(&seed, 2);
            }
            if (status_of(&run, &seed) != STATUS_NEW_FAILURE)
                fail_msg("round %d hid %s", round, symptom_name(&strange_failures[i]));
            run_free(&run);
        }
    }
}

static void an_unexplained_finding_always_fails_the_run(void **state)
{
    uint64_t seed = 2;

    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < COUNT(strange_findings); i++) {
            struct run run = green_run(&seed);

            add_finding(&run, round % 4 ? any_observation(&run, &seed)->id : "finalize/x",
                        strange_findings[i]);
            if (status_of(&run, &seed) != STATUS_NEW_FAILURE)
                fail_msg("round %d hid finding %zu", round, i);
            run_free(&run);
        }
    }
}

static void a_run_that_lacks_a_leak_check_is_never_trusted(void **state)
{
    uint64_t seed = 3;

    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        struct run run = green_run(&seed);
        struct observation *seen = any_observation(&run, &seed);

        while (!seen->leak_checked)
            seen = any_observation(&run, &seed);
        /* The check did not happen, or it cannot be relied on, or the case never got that far. */
        if (round % 3 == 0)
            seen->leak_checked = false;
        else if (round % 3 == 1)
            details_for(seen)->trouble = "no whole log";
        else
            *seen = run.observations.items[--run.observations.count];
        if (status_of(&run, &seed) != STATUS_UNTRUSTED)
            fail_msg("round %d was trusted", round);
        run_free(&run);
    }
}

static void results_do_not_depend_on_the_order(void **state)
{
    uint64_t seed = 4;

    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        struct run run = green_run(&seed);
        struct result before[CASES] = {0};

        for (int i = 0; i < 6; i++)
            observation_add_failure(any_observation(&run, &seed),
                                    &strange_failures[draw(&seed, COUNT(strange_failures))]);
        status_of(&run, &seed);
        FOR_EACH (result, &run.results)
            before[result - run.results.items] = *result;
        status_of(&run, &seed);
        FOR_EACH (result, &run.results) {
            assert_int_equal(result->verdict, before[result - run.results.items].verdict);
            assert_int_equal(result->outcome, before[result - run.results.items].outcome);
        }
        run_free(&run);
    }
}

static int parse_rules(void **state)
{
    (void)state;
    rules = rules_from(expected);
    return 0;
}

static int free_rules(void **state)
{
    (void)state;
    rules_free(&rules);
    return 0;
}

int run_status_tests(void)
{
    const struct CMUnitTest status_tests[] = {
        cmocka_unit_test(an_unexplained_failure_always_fails_the_run),
        cmocka_unit_test(an_unexplained_finding_always_fails_the_run),
        cmocka_unit_test(a_run_that_lacks_a_leak_check_is_never_trusted),
        cmocka_unit_test(results_do_not_depend_on_the_order),
    };

    return cmocka_run_group_tests(status_tests, parse_rules, free_rules);
}
