/* Workarounds as data, and the ranking of "rmacheck advise". */
#include "harness/judge/workarounds.h"
#include "harness/report/choices.h"
#include "harness/report/known.h"
#include "selftest/unit/unit.h"

#include <stdlib.h>

#define MAX_BUG "bug max\nwhen op=max type=offset\noutcome wrong\nreason r\n"

static const struct failure pass = {.outcome = OUTCOME_PASS};
static const struct failure wrong = {OUTCOME_WRONG, .check = "target"};

static void add_case(struct run *run, const char *traits, struct failure failure)
{
    const char *id = format("c_t/%zu", run->cases.count);

    run_add_case(run, &(struct test_case){.id = id, .traits = traits});
    observe(run, id, PASS_NATIVE, failure);
}

static size_t rules_with_facts(const char *facts)
{
    struct stack stack = sample_stack;
    struct entries entries = {0};

    for (size_t i = 0; i < FLAVOUR_COUNT; i++)
        stack.carriers[i].facts = facts;
    expected_parse(&entries, "bugs", MAX_BUG "cure mended", true);
    struct rules rules = rules_for(entries, &stack);
    const size_t count = rules.count;
    rules_free(&rules);
    return count;
}

static void an_entry_does_not_hold_under_its_cure(void **state)
{
    (void)state;
    assert_int_equal(rules_with_facts("osc=rdma"), 1);
    assert_int_equal(rules_with_facts("osc=rdma variant=other"), 1);
    assert_int_equal(rules_with_facts("osc=rdma variant=other variant=mended"), 0);
}

static void a_cure_brings_the_bugs_that_need_its_variant(void **state)
{
    struct entries entries = {0};

    (void)state;
    expected_parse(&entries, "bugs",
                   MAX_BUG "when op=min variant=other|mended\n"
                           "bug cured\nwhen op=sum variant!=mended\noutcome wrong\nreason r\n",
                   true);
    struct strings names = bugs_brought_by(&entries, "mended");
    assert_string_equal(join(&names, " "), "max");
    free(names.items);
    entries_free(&entries);
}

static void other_traits_are_tried_and_the_bugs_that_they_meet_are_named(void **state)
{
    static const char expected[] =
        MAX_BUG "avoid a\ninstead type=int64\n"
                "bug short\nwhen type=int64 elements=1\noutcome wrong\nreason r\n";
    struct rules rules = rules_from(expected);
    struct run run = sample_run();

    (void)state;
    add_case(&run, "op=max type=offset elements=9", wrong);
    add_case(&run, "op=max type=int64 elements=9", pass);
    add_case(&run, "op=max type=int64 elements=1", wrong);
    add_case(&run, "op=sum type=int64 elements=9", pass);
    judge_by(&run, expected);
    const struct instead_trial trial = trial_of_instead(&run, run.stacks.items, &rules, "max");
    assert_int_equal(trial.passed, 1);
    assert_int_equal(trial.failed, 1);
    assert_string_equal(join(&trial.bugs, " "), "short");
    free(trial.bugs.items);
    rules_free(&rules);
    run_free(&run);
}

static void what_is_no_fault_is_known_but_not_counted(void **state)
{
    struct run run = sample_run();

    (void)state;
    add_case(&run, "op=max type=offset", wrong);
    judge_by(&run, MAX_BUG "whose nobody");
    assert_int_equal(run_status(&run), STATUS_OK);
    assert_int_equal(known_bugs_of(&run, run.stacks.items).count, 0);
    run_free(&run);
}

static struct choice choice_of(const char *transport, const char *expected, struct failure failure)
{
    struct choice choice = {transport, .run = sample_run(), .rules = rules_from(expected)};

    add_case(&choice.run, "op=max type=offset", failure);
    judge_by(&choice.run, expected);
    choice_assess(&choice);
    return choice;
}

static void free_choices(struct choices *choices)
{
    FOR_EACH (choice, choices) {
        free(choice->hazards.items);
        rules_free(&choice->rules);
        run_free(&choice->run);
    }
    free(choices->items);
}

static void a_bug_counts_until_a_run_rules_it_out(void **state)
{
    struct choices choices = {0};

    (void)state;
    PUSH(&choices, choice_of("seen", MAX_BUG, wrong));
    PUSH(&choices, choice_of("race", MAX_BUG "intermittent yes", pass));
    PUSH(&choices, choice_of("untested", "bug b\nwhen op=min\noutcome hang\nreason r", pass));
    PUSH(&choices, choice_of("gone", MAX_BUG, pass));
    assert_int_equal(choices.items[0].hazards.items->evidence, EVIDENCE_CONFIRMED);
    assert_int_equal(choices.items[1].hazards.items->evidence, EVIDENCE_NOT_SHOWN);
    assert_int_equal(choices.items[2].hazards.items->evidence, EVIDENCE_NOT_TESTED);
    assert_int_equal(choices.items[3].hazards.count, 0);
    free_choices(&choices);
}

static void a_site_keeps_its_transport_and_an_empty_run_ranks_last(void **state)
{
    struct choices choices = {0};

    (void)state;
    PUSH(&choices, choice_of("skips", "", (struct failure){.outcome = OUTCOME_SKIP}));
    PUSH(&choices, choice_of("default", MAX_BUG, wrong));
    PUSH(&choices, choice_of("tcp", "", pass));
    choices_rank(&choices);
    assert_string_equal(choices.items[0].transport, "tcp");
    assert_string_equal(choices.items[2].transport, "skips");
    assert_string_equal(recommended_choice(&choices)->transport, "default");
    free_choices(&choices);
}

int run_advice_tests(void)
{
    const struct CMUnitTest advice[] = {
        cmocka_unit_test(an_entry_does_not_hold_under_its_cure),
        cmocka_unit_test(a_cure_brings_the_bugs_that_need_its_variant),
        cmocka_unit_test(other_traits_are_tried_and_the_bugs_that_they_meet_are_named),
        cmocka_unit_test(what_is_no_fault_is_known_but_not_counted),
        cmocka_unit_test(a_bug_counts_until_a_run_rules_it_out),
        cmocka_unit_test(a_site_keeps_its_transport_and_an_empty_run_ranks_last),
    };

    return cmocka_run_group_tests(advice, NULL, NULL);
}
