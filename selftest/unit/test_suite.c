/* Planning and launching, with this program as the test program; see actor.c. */
#include "config.h"
#include "harness/base/files.h"
#include "harness/commands/stale.h"
#include "harness/detect/library.h"
#include "harness/job/memory.h"
#include "harness/suite/omissions.h"
#include "harness/suite/plan.h"
#include "harness/suite/stages.h"
#include "selftest/unit/unit.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *scratch;
static const char *actor;

/* Lays out a build directory whose only test program is the actor. */
static int make_home(void **state)
{
    struct text path = {0};

    (void)state;
    text_add(&path, "%s/rmacheck-unit-XXXXXX", or_else(getenv("TMPDIR"), "/tmp"));
    assert_non_null(mkdtemp(path.items));
    scratch = absolute_path(text_finish(&path));
    actor = path_join(scratch, "support/all_cases");
    make_directories(path_join(scratch, "support"));
    make_directories(path_join(scratch, "harness"));

    struct replacement settings = replacement_begin(path_join(scratch, "harness/rmacheck.conf"));

    fputs("build\n", settings.file);
    replacement_commit(&settings);
    return symlink(absolute_path("/proc/self/exe"), actor) || setenv("RMACHECK_HOME", scratch, 1);
}

static int remove_home(void **state)
{
    (void)state;
    remove_tree(scratch);
    return unsetenv("RMACHECK_HOME");
}

/* The last parts of the ids, with + for a case that wants Valgrind. It frees the plan. */
static const char *outline(struct plan plan)
{
    struct text text = {0};

    FOR_EACH (each, &plan)
        text_add(&text, "%s%s%s", text.count ? " " : "", base_name(each->id),
                 each->wants_valgrind ? "+" : "");
    free(plan.items);
    return text_finish(&text);
}

static const char *selected(const char *pattern, const char *where)
{
    return outline(plan_select(
        &(struct selection){.patterns = {&pattern, pattern != NULL, 1}, .where = where}));
}

static void the_catalog_is_what_the_program_describes(void **state)
{
    const struct plan *catalog = catalog_of_level(false);

    (void)state;
    assert_int_equal(catalog->count, 3);
    assert_int_equal(catalog->items[1].flavour, FLAVOUR_DYNAMIC);
    assert_string_equal(catalog->items[1].traits, "call=put width=8");
    assert_string_equal(catalog->items[1].program, path_join(scratch, "onesided/c_put"));
    assert_false(catalog->items[1].at_startup || catalog->items[1].advisory);
    assert_true(catalog->items[2].at_startup && catalog->items[2].advisory);
}

static void a_selection_leaves_the_quick_level_only_if_it_must(void **state)
{
    (void)state;
    assert_string_equal(selected(NULL, NULL), "a+ b pass+");
    assert_string_equal(selected("onesided/c_put", NULL), "a+ b");
    assert_string_equal(selected("init_finalize", NULL), "pass+");
    assert_string_equal(selected("c_put/*/c", NULL), "c+");
    assert_string_equal(selected(NULL, "width=8.."), "b c+");
}

static void an_entry_is_stale_only_if_no_level_has_its_case(void **state)
{
    const char *site = path_join(scratch, "site");
    const char *path = expected_path(site, sample_stack.mpi, sample_stack.transport);
    struct run run = sample_run();

    (void)state;
    make_directories(directory_of(path));
    struct replacement file = replacement_begin(path);
    fputs("bug full\n when width=16\n outcome wrong\n reason r\n"
          "bug none\n when width=32\n outcome wrong\n reason r\n"
          "case c_put/*/c\n outcome wrong\n reason r\n"
          "case c_put/pass/d\n outcome wrong\n reason r\n"
          "case c_fuzz/1\n outcome wrong\n reason r\n",
          file.file);
    replacement_commit(&file);
    note_stale_entries(&run, &(struct sources){.users = {&site, 1, 1}}, true);
    assert_string_equal(
        run.stacks.items->stale,
        format("%s:5: no case has such traits\n%s:12: no case has such an id\n", path, path));
    note_stale_entries(&run, &(struct sources){.users = {&site, 1, 1}}, false);
    assert_null(run.stacks.items->stale);
    assert_true(names_a_case("c_put/*/c"));
    assert_false(names_a_case("c_put/*/d"));
    run_free(&run);
}

static void shards_have_each_case_once(void **state)
{
    static const size_t sizes[] = {3, 100, 5000};
    enum { SHARDS = 3 };

    (void)state;
    for (size_t i = 0; i < COUNT(sizes); i++) {
        struct table kept = {0};

        for (uint64_t shard = 1; shard <= SHARDS; shard++) {
            struct plan plan = {0};

            while (plan.count < sizes[i])
                PUSH(&plan, (struct test_case){.id = format("%zu", plan.count)});
            plan_keep_shard(&plan, shard, SHARDS);
            assert_in_range(plan.count, 1, sizes[i] / 2);
            FOR_EACH (each, &plan)
                assert_int_equal(++*table_at(&kept, each->id), 1);
            free(plan.items);
        }
        assert_int_equal(kept.count, sizes[i]);
        table_free(&kept);
    }
}

static void valgrind_gets_each_trait_with_each_effect(void **state)
{
    static const char *const cases[][2] = {
        {"c_t/a", "effect=read type=int op=sum"},  {"c_t/b", "effect=read type=long op=max"},
        {"c_t/c", "effect=read type=int op=max"},  {"c_t/d", "effect=write type=int op=max"},
        {"c_t/e", "effect=write type=int op=max"}, {"c_other/f", "effect=read type=int op=sum"}};
    struct plan plan = {0};

    (void)state;
    PUSH(&plan, (struct test_case){"c_t/three", cases[0][1], .ranks = 3, .wants_valgrind = true});
    for (size_t i = 0; i < COUNT(cases); i++)
        PUSH(&plan, (struct test_case){cases[i][0], cases[i][1], .wants_valgrind = true});
    omit_from_valgrind(&plan, &(struct job_options){LEVEL_QUICK, .whole_level = true});
    assert_string_equal(outline(plan), "three a+ b+ c d+ e f+");
}

static void the_smoke_level_has_broad_cases_first(void **state)
{
    static const char *const cases[][2] = {
        {"c_t/a", "call=put type=int"},     {"c_t/b", "call=put type=int"},
        {"c_u/c", "call=put type=int"},     {"c_u/d", "call=get type=long"},
        {"c_u/e", "call=get rounds=66000"}, {"c_u/f", "call=put rounds=66000"}};
    struct plan plan = {0};

    (void)state;
    for (size_t i = 0; i < COUNT(cases); i++)
        PUSH(&plan, (struct test_case){cases[i][0], .traits = cases[i][1]});
    plan_keep_smoke(&plan);
    assert_string_equal(outline(plan), "a d e c");
}

struct fixture {
    struct site site;
    struct transport transport;
    struct plan plan;
    struct run run;
    struct journal journal;
    struct job job;
    struct cores cores;
};

static int set_up(void **state)
{
    struct fixture *fixture = allocate(1, sizeof *fixture);
    const struct library none = library_identify("");

    /* Only tests of hangs wait for the time-out, so a loaded machine cannot fail the others. */
    fixture->site =
        site_without_mpi(&(struct site_request){.timeout = 60, .no_valgrind = true}, &none);
    fixture->site.valgrind = actor;
    fixture->run.directory = path_join(scratch, "run");
    make_directories(fixture->run.directory);
    fixture->journal = journal_open(journal_path(fixture->run.directory, 0));
    fixture->job = (struct job){&fixture->site,       &fixture->transport,
                                &fixture->plan,       .journal = &fixture->journal,
                                .run = &fixture->run, .stack = sample_stack};
    fixture->job.stack.np = 1;
    fixture->job.stack.finished = false;
    fixture->cores = cores_given(0);
    *state = fixture;
    return 0;
}

static int tear_down(void **state)
{
    struct fixture *fixture = *state;

    journal_close(&fixture->journal);
    remove_tree(fixture->run.directory);
    job_free(&fixture->job);
    run_free(&fixture->run);
    free(fixture->plan.items);
    free(fixture->cores.items);
    free(fixture);
    return 0;
}

static void plan_case(struct fixture *fixture, const char *name)
{
    const char *traits = starts_with(name, "pieces") ? "call=put pieces=1000" : "call=put";

    PUSH(&fixture->plan,
         (struct test_case){format("c_t/%s", name), traits, .planned = true, .wants_valgrind = true,
                            .program = actor, .holder = actor, .runner = "plain"});
}

/* Runs the cases, and judges the journal, so that what was never committed does not count. */
static enum status perform(struct fixture *fixture, const char *names, const char *expected)
{
    struct strings list = split(names, " ");
    struct run stored = {.directory = fixture->run.directory, .complete = true};

    fixture->job.rules = rules_from(expected);
    journal_stack(&fixture->journal, &fixture->job.stack);
    FOR_EACH (name, &list) {
        plan_case(fixture, *name);
        job_add_case(&fixture->job, LAST(&fixture->plan));
    }
    free(list.items);
    PUSH(&fixture->run.stacks, fixture->job.stack);
    journal_commit(&fixture->journal);
    stages_run(&(struct jobs){&(struct job *){&fixture->job}, 1, 1}, &fixture->cores, SIZE_MAX);
    journal_read(&stored, fixture->journal.path);
    run_free(&fixture->run);
    fixture->run = stored;
    judge_stack(&fixture->run, fixture->run.stacks.items, &fixture->job.rules);
    return run_status(&fixture->run);
}

/* The outcomes of the observations in order: "v-" marks Valgrind's, "+" a leak check. */
static const char *history(const struct fixture *fixture, const char *name)
{
    const struct case_file *file = run_case(&fixture->run, format("c_t/%s", name));
    struct text text = {0};

    FOR_EACH_OBSERVATION (seen, &fixture->run, file, sample_stack.transport)
        text_add(&text, "%s%s%s%s", text.count ? " " : "", seen->pass == PASS_VALGRIND ? "v-" : "",
                 rc_outcome_names[seen->outcome], seen->leak_checked ? "+" : "");
    return text_finish(&text);
}

static const struct diagnosis *diagnosis(const struct fixture *fixture, const char *id)
{
    const struct result *result = run_result(&fixture->run, sample_stack.transport, id);

    assert_non_null(result);
    return diagnosis_of(result);
}

static size_t launches_of(const struct fixture *fixture)
{
    const struct strings launches =
        list_directory(format("%s/logs/%s", fixture->run.directory, sample_stack.transport), "");

    free(launches.items);
    return launches.count;
}

static void cases_share_one_launch_a_pass(void **state)
{
    struct fixture *fixture = *state;

    fixture->job.stack.valgrind = "3.19";
    assert_int_equal(perform(fixture, "a skip b", ""), STATUS_OK);
    assert_int_equal(launches_of(fixture), 2);
    assert_string_equal(history(fixture, "b"), "pass v-pass+");
    assert_string_equal(history(fixture, "skip"), "skip");
}

static void every_failed_check_is_kept(void **state)
{
    assert_int_equal(
        perform(*state, "wrong a", "case c_t/wrong\n outcome wrong\n check target\n reason r"),
        STATUS_NEW_FAILURE);
    assert_int_equal(diagnosis(*state, "c_t/wrong")->failures.count, 2);
    assert_string_equal(diagnosis(*state, "c_t/wrong")->worst.check, "result");
}

static void a_crash_costs_only_its_own_case(void **state)
{
    assert_int_equal(perform(*state, "a crash b vanish c", ""), STATUS_NEW_FAILURE);
    assert_string_equal(history(*state, "a"), "pass");
    assert_string_equal(history(*state, "b"), "pass");
    assert_string_equal(history(*state, "c"), "pass");
    /* The second is the rerun that confirms a new failure. */
    assert_string_equal(history(*state, "crash"), "crash crash");
    assert_string_equal(symptom_name(&diagnosis(*state, "c_t/crash")->worst),
                        "crash SIGSEGV in MPI_Put");
    assert_string_equal(symptom_name(&diagnosis(*state, "c_t/vanish")->worst), "crash exit");
}

static void a_crash_at_exit_is_no_cases_fault(void **state)
{
    assert_int_equal(perform(*state, "a at_exit", ""), STATUS_NEW_FAILURE);
    assert_string_equal(history(*state, "at_exit"), "pass");
    assert_string_equal(diagnosis(*state, "finalize/plain")->worst.call, "MPI_Finalize");
}

static void a_hang_costs_only_its_own_case(void **state)
{
    struct fixture *fixture = *state;

    fixture->site.timeout = 1;
    assert_int_equal(perform(fixture, "hang a", ""), STATUS_NEW_FAILURE);
    assert_string_equal(symptom_name(&diagnosis(fixture, "c_t/hang")->worst),
                        "hang in MPI_Win_fence");
    assert_string_equal(history(fixture, "a"), "pass");
}

static void a_rank_that_polls_for_good_hangs(void **state)
{
    struct fixture *fixture = *state;

    fixture->site.timeout = 1;
    assert_int_equal(perform(fixture, "spin a", ""), STATUS_NEW_FAILURE);
    assert_string_equal(symptom_name(&diagnosis(fixture, "c_t/spin")->worst),
                        "hang in MPI_Win_wait");
    assert_string_equal(history(fixture, "a"), "pass");
}

static void one_known_hang_stands_for_its_like(void **state)
{
    struct fixture *fixture = *state;

    fixture->site.timeout = 1;
    assert_int_equal(
        perform(fixture, "hang/1 a hang/2", "case c_t/hang/*\n outcome hang\n reason r"),
        STATUS_OK);
    assert_string_equal(history(fixture, "hang/1"), "hang");
    assert_string_equal(history(fixture, "hang/2"), rc_outcome_names[OUTCOME_NOT_RUN]);
    assert_string_equal(history(fixture, "a"), "pass");

    /* Once the entry covers only the one that ran, the other is pending again. */
    judge_by(&fixture->run, "case c_t/hang/1\n outcome hang\n reason r");
    assert_int_equal(run_status(&fixture->run), STATUS_UNTRUSTED);
}

static void hangs_that_resemble_a_bug_of_another_release_are_sampled_as_new(void **state)
{
    struct fixture *fixture = *state;

    fixture->site.timeout = 1;
    assert_int_equal(perform(fixture, "hang/1 hang/2 hang/3 hang/4",
                             "bug b\n when call=put\n outcome hang\n versions 9.0.0\n reason r"),
                     STATUS_NEW_FAILURE);
    assert_string_equal(history(fixture, "hang/3"), "hang");
    assert_string_equal(history(fixture, "hang/4"), rc_outcome_names[OUTCOME_NOT_RUN]);
}

static void after_150_new_crashes_the_rest_are_left_out(void **state)
{
    struct text names = {0};

    for (int i = 1; i <= 151; i++)
        text_add(&names, "crash/%d ", i);
    assert_int_equal(perform(*state, text_finish(&names), ""), STATUS_NEW_FAILURE);
    assert_string_equal(history(*state, "crash/150"), "crash");
    assert_string_equal(history(*state, "crash/151"), rc_outcome_names[OUTCOME_NOT_RUN]);
}

static void time_without_a_core_does_not_count_towards_a_hang(void **state)
{
    struct fixture *fixture = *state;

    fixture->site.timeout = 1;
    assert_int_equal(perform(fixture, "slow/starved slow/running", ""), STATUS_NEW_FAILURE);
    assert_string_equal(history(fixture, "slow/starved"), "pass");
    assert_string_equal(history(fixture, "slow/running"), "hang hang");
}

static void a_signal_during_an_attempt_is_a_crash(void **state)
{
    assert_int_equal(perform(*state, "attempt/vanish attempt/crash", ""), STATUS_NEW_FAILURE);
    assert_string_equal(history(*state, "attempt/vanish"), "skip");
    assert_string_equal(history(*state, "attempt/crash"), "crash");
}

static void over_a_network_one_case_in_many_pieces_stands_for_its_like(void **state)
{
    struct fixture *fixture = *state;

    fixture->job.options.whole_level = true;
    assert_int_equal(perform(fixture, "pieces/1 pieces/2 a b", ""), STATUS_OK);
    assert_string_equal(history(fixture, "pieces/1"), "pass");
    assert_string_equal(history(fixture, "pieces/2"), rc_outcome_names[OUTCOME_NOT_RUN]);
    assert_non_null(strstr(diagnosis(fixture, "c_t/pieces/2")->worst.message, "--no-sampling"));
    assert_string_equal(history(fixture, "b"), "pass");
}

static void cases_in_many_pieces_all_run_if_they_were_chosen(void **state)
{
    assert_int_equal(perform(*state, "pieces/1 pieces/2", ""), STATUS_OK);
    assert_string_equal(history(*state, "pieces/2"), "pass");
}

static void valgrind_sees_a_known_growth_once_and_each_new_one(void **state)
{
    struct fixture *fixture = *state;

    fixture->job.stack.valgrind = "3.19";
    fixture->job.options.whole_level = true;
    assert_int_equal(perform(fixture, "grows/old/1 grows/old/2 grows/1 grows/2",
                             "case c_t/grows/old/*\n outcome leak\n bytes 64\n reason r"),
                     STATUS_NEW_FAILURE);
    assert_string_equal(history(fixture, "grows/old/1"), "leak v-leak+");
    assert_string_equal(history(fixture, "grows/old/2"), "leak v-not-run");
    assert_string_equal(history(fixture, "grows/2"), "leak v-leak+");
    assert_null(fixture->run.stacks.items->problem);
}

static void a_skip_says_whether_it_came_by_chance(void **state)
{
    const struct fixture *fixture = *state;

    assert_int_equal(perform(*state, "unmet skip a", ""), STATUS_OK);
    FOR_EACH (result, &fixture->run.results)
        assert_int_equal(result->by_chance, ends_with(result->id, "/unmet"));
    assert_int_equal(fixture->run.results.count, 3);
}

static void the_suites_trouble_is_not_the_librarys_failure(void **state)
{
    assert_int_equal(perform(*state, "trouble a", ""), STATUS_UNTRUSTED);
    assert_string_equal(history(*state, "trouble"), rc_outcome_names[OUTCOME_NOT_RUN]);
    assert_string_equal(history(*state, "a"), "pass");
}

static void a_missed_leak_check_is_tried_again(void **state)
{
    struct fixture *fixture = *state;

    fixture->job.stack.valgrind = "3.19";
    assert_int_equal(perform(fixture, "a unlogged/2", ""), STATUS_OK);
    assert_string_equal(history(fixture, "a"), "pass v-pass v-pass v-pass+");
}

static void a_leak_check_that_never_happens_is_not_trusted(void **state)
{
    struct fixture *fixture = *state;

    fixture->job.stack.valgrind = "3.19";
    assert_int_equal(perform(fixture, "a unlogged/99", ""), STATUS_UNTRUSTED);
    assert_int_equal(launches_of(fixture), 1 + LEAK_CHECK_ATTEMPTS);
    assert_non_null(strstr(fixture->run.stacks.items->problem, "2 cases have no leak check"));
}

#ifdef __SANITIZE_ADDRESS__
size_t __sanitizer_get_current_allocated_bytes(void); /* GCC has no header for it */
#endif

static size_t heap_bytes(void)
{
#ifdef __SANITIZE_ADDRESS__
    return __sanitizer_get_current_allocated_bytes();
#elif defined(HAVE_MALLINFO2)
    return mallinfo2().uordblks + mallinfo2().hblkhd;
#else
    skip();
    return 0;
#endif
}

/* The leak checker cannot see this, because interned strings stay reachable. A launch may keep its
 * few paths, but nothing for each case. The least growth counts, since tables double at times. */
static void a_launch_takes_its_memory_with_it(void **state)
{
    enum { CASES = 2000, LAUNCHES = 4 };
    struct fixture *fixture = *state;
    size_t least = SIZE_MAX;

    while (fixture->plan.count < (size_t)CASES * LAUNCHES)
        plan_case(fixture, format("%s/%zu", fixture->plan.count % 2 ? "wrong" : "pass",
                                  fixture->plan.count));
    for (size_t launch = 0; launch < LAUNCHES; launch++) {
        const size_t before = heap_bytes();
        struct batch batch = {&fixture->job, .pass = PASS_NATIVE};

        for (size_t i = 0; i < CASES; i++)
            PUSH(&batch.cases, &fixture->plan.items[launch * CASES + i]);
        batch_run(&batch);
        assert_int_equal(batch.reached, CASES);
        assert_true(heap_bytes() > before + CASES * sizeof(struct case_log));
        batch_free(&batch);

        const size_t growth = heap_bytes() > before ? heap_bytes() - before : 0;

        least = growth < least ? growth : least;
    }
    assert_in_range(least, 0, 4 * CASES);
}

#define WITH_JOB(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int run_suite_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_catalog_is_what_the_program_describes),
        cmocka_unit_test(a_selection_leaves_the_quick_level_only_if_it_must),
        cmocka_unit_test(an_entry_is_stale_only_if_no_level_has_its_case),
        cmocka_unit_test(shards_have_each_case_once),
        cmocka_unit_test(valgrind_gets_each_trait_with_each_effect),
        cmocka_unit_test(the_smoke_level_has_broad_cases_first),
        WITH_JOB(cases_share_one_launch_a_pass),
        WITH_JOB(every_failed_check_is_kept),
        WITH_JOB(a_crash_costs_only_its_own_case),
        WITH_JOB(a_crash_at_exit_is_no_cases_fault),
        WITH_JOB(a_hang_costs_only_its_own_case),
        WITH_JOB(a_rank_that_polls_for_good_hangs),
        WITH_JOB(one_known_hang_stands_for_its_like),
        WITH_JOB(hangs_that_resemble_a_bug_of_another_release_are_sampled_as_new),
        WITH_JOB(after_150_new_crashes_the_rest_are_left_out),
        WITH_JOB(time_without_a_core_does_not_count_towards_a_hang),
        WITH_JOB(a_signal_during_an_attempt_is_a_crash),
        WITH_JOB(over_a_network_one_case_in_many_pieces_stands_for_its_like),
        WITH_JOB(cases_in_many_pieces_all_run_if_they_were_chosen),
        WITH_JOB(valgrind_sees_a_known_growth_once_and_each_new_one),
        WITH_JOB(a_skip_says_whether_it_came_by_chance),
        WITH_JOB(the_suites_trouble_is_not_the_librarys_failure),
        WITH_JOB(a_missed_leak_check_is_tried_again),
        WITH_JOB(a_leak_check_that_never_happens_is_not_trusted),
        WITH_JOB(a_launch_takes_its_memory_with_it),
    };

    return cmocka_run_group_tests(tests, make_home, remove_home);
}
