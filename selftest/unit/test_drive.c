/* Planning and launching, with this program as the test program; see actor.c. */
#include "config.h"
#include "harness/base/files.h"
#include "harness/commands/stale.h"
#include "harness/detect/library.h"
#include "harness/job/memory.h"
#include "harness/suite/pass.h"
#include "harness/suite/plan.h"
#include "harness/suite/sampling.h"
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
    plan_thin_for_valgrind(&plan, false);
    assert_string_equal(outline(plan), "three+ a+ b+ c d+ e f+");
}

struct stage {
    struct site site;
    struct transport transport;
    struct plan plan;
    struct run run;
    struct journal journal;
    struct job job;
};

static int set_stage(void **state)
{
    struct stage *stage = allocate(1, sizeof *stage);
    const struct library none = library_identify("");

    /* Only tests of hangs wait for the time-out, so a loaded machine cannot fail the others. */
    stage->site =
        site_without_mpi(&(struct site_request){.timeout = 60, .no_valgrind = true}, &none);
    stage->site.valgrind = actor;
    stage->run.directory = path_join(scratch, "run");
    make_directories(stage->run.directory);
    stage->journal = journal_open(journal_path(stage->run.directory, 0));
    stage->job = (struct job){&stage->site,       &stage->transport,
                              &stage->plan,       .journal = &stage->journal,
                              .run = &stage->run, .stack = sample_stack};
    stage->job.stack.np = 1;
    stage->job.stack.finished = false;
    *state = stage;
    return 0;
}

static int clear_stage(void **state)
{
    struct stage *stage = *state;

    journal_close(&stage->journal);
    remove_tree(stage->run.directory);
    job_free(&stage->job);
    run_free(&stage->run);
    free(stage->plan.items);
    free(stage);
    return 0;
}

static void plan_case(struct stage *stage, const char *name)
{
    const char *traits = starts_with(name, "dear") ? "call=put pieces=1000" : "call=put";

    PUSH(&stage->plan,
         (struct test_case){format("c_t/%s", name), traits, .planned = true, .wants_valgrind = true,
                            .program = actor, .holder = actor, .runner = "plain"});
}

/* Runs the cases, and judges the journal, so that what was never committed does not count. */
static enum status perform(struct stage *stage, const char *names, const char *expected)
{
    struct strings list = split(names, " ");
    struct run stored = {.directory = stage->run.directory, .complete = true};

    stage->job.rules = rules_from(expected);
    journal_stack(&stage->journal, &stage->job.stack);
    FOR_EACH (name, &list) {
        plan_case(stage, *name);
        job_add_case(&stage->job, LAST(&stage->plan));
    }
    free(list.items);
    passes_run(&stage->job);
    journal_read(&stored, stage->journal.path);
    run_free(&stage->run);
    stage->run = stored;
    judge_stack(&stage->run, stage->run.stacks.items, &stage->job.rules);
    return run_status(&stage->run);
}

/* The outcomes of the observations in order: "v-" marks Valgrind's, "+" a leak check. */
static const char *history(const struct stage *stage, const char *name)
{
    const struct case_file *file = run_case(&stage->run, format("c_t/%s", name));
    struct text text = {0};

    FOR_EACH_OBSERVATION (seen, &stage->run, file, sample_stack.transport)
        text_add(&text, "%s%s%s%s", text.count ? " " : "", seen->pass == PASS_VALGRIND ? "v-" : "",
                 rc_outcome_names[seen->outcome], seen->leak_checked ? "+" : "");
    return text_finish(&text);
}

static const struct diagnosis *diagnosis(const struct stage *stage, const char *id)
{
    const struct result *result = run_result(&stage->run, sample_stack.transport, id);

    assert_non_null(result);
    return diagnosis_of(result);
}

static void cases_share_one_launch_a_pass(void **state)
{
    struct stage *stage = *state;

    stage->job.stack.valgrind = "3.19";
    assert_int_equal(perform(stage, "a skip b", ""), STATUS_OK);
    assert_int_equal(stage->job.launches, 2);
    assert_string_equal(history(stage, "b"), "pass v-pass+");
    assert_string_equal(history(stage, "skip"), "skip");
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
    struct stage *stage = *state;

    stage->site.timeout = 1;
    assert_int_equal(perform(stage, "hang a", ""), STATUS_NEW_FAILURE);
    assert_string_equal(symptom_name(&diagnosis(stage, "c_t/hang")->worst),
                        "hang in MPI_Win_fence");
    assert_string_equal(history(stage, "a"), "pass");
}

/* Whether the launch is set aside depends on the machine's load; the outcomes must not. */
static void a_rank_that_polls_for_good_hangs(void **state)
{
    struct stage *stage = *state;

    stage->site.timeout = 1;
    assert_int_equal(perform(stage, "spin a", ""), STATUS_NEW_FAILURE);
    assert_string_equal(symptom_name(&diagnosis(stage, "c_t/spin")->worst), "hang in MPI_Win_wait");
    assert_string_equal(history(stage, "a"), "pass");
}

static void a_pause_is_no_hang_whatever_is_expected(void **state)
{
    assert_int_equal(perform(*state, "spin/briefly b", "case c_t/*\n outcome hang\n reason r"),
                     STATUS_OK);
    assert_string_equal(history(*state, "spin/briefly"), "pass");
    assert_true(starts_with(history(*state, "b"), "pass"));
}

static void one_known_hang_stands_for_its_like(void **state)
{
    struct stage *stage = *state;

    stage->site.timeout = 1;
    assert_int_equal(perform(stage, "hang/1 a hang/2", "case c_t/hang/*\n outcome hang\n reason r"),
                     STATUS_OK);
    assert_string_equal(history(stage, "hang/1"), "hang");
    assert_string_equal(history(stage, "hang/2"), rc_outcome_names[OUTCOME_NOT_RUN]);
    assert_string_equal(history(stage, "a"), "pass");

    /* Once the entry covers only the one that ran, the other is owed a run. */
    judge_by(&stage->run, "case c_t/hang/1\n outcome hang\n reason r");
    assert_int_equal(run_status(&stage->run), STATUS_UNTRUSTED);
}

static void a_hang_is_foretold_only_in_the_call_of_its_entry(void **state)
{
    struct stage *stage = *state;
    struct rank_log rank = {.call = "MPI_Win_wait"};
    const struct stream stream = {.ranks = {&rank, 1, 1}};
    const struct test_case each = {"c_t/a", .traits = "elements=1"};

    stage->job.rules = rules_from("case c_t/*\n outcome hang\n call MPI_Win_wait\n reason r");
    assert_int_equal(sampling_omen(&stage->job, &each, stage->job.rules.items, &stream),
                     OMEN_FORETOLD);
    rank.call = "MPI_Win_fence";
    assert_int_equal(sampling_omen(&stage->job, &each, stage->job.rules.items, &stream), OMEN_NONE);
}

static void after_a_new_hang_only_a_case_with_much_data_gets_a_long_hearing(void **state)
{
    struct job *job = &((struct stage *)*state)->job;
    const struct test_case small = {"c_t/a", .traits = "elements=1"};
    const struct test_case large = {"c_t/b", .traits = "elements=1 elements=1000"};
    const struct stream stream = {0};

    assert_int_equal(sampling_omen(job, &small, NULL, &stream), OMEN_NONE);
    PUSH(&job->tallies, (struct tally){"another program", .outcome = OUTCOME_HANG, .count = 1});
    assert_int_equal(sampling_omen(job, &small, NULL, &stream), OMEN_FORETOLD);
    assert_int_equal(sampling_omen(job, &large, NULL, &stream), OMEN_PRECEDENT);
    ((struct stage *)*state)->transport.shared_memory = true;
    assert_int_equal(sampling_omen(job, &large, NULL, &stream), OMEN_FORETOLD);
}

static void a_hang_repeats_another_only_in_the_same_call(void **state)
{
    struct stage *stage = *state;
    struct rank_log rank = {.call = "MPI_Win_fence"};
    const struct stream stream = {.ranks = {&rank, 1, 1}};
    const struct test_case small = {"c_t/a", .traits = "elements=1"};

    stage->site.timeout = 1;
    assert_int_equal(perform(stage, "hang/1 hang/2", ""), STATUS_NEW_FAILURE);
    assert_string_equal(history(stage, "hang/1"), "hang");
    assert_int_equal(sampling_omen(&stage->job, &small, NULL, &stream), OMEN_REPEAT);
    rank.call = "MPI_Win";
    assert_int_equal(sampling_omen(&stage->job, &small, NULL, &stream), OMEN_FORETOLD);
}

static void hangs_that_resemble_a_bug_of_another_release_are_sampled_as_new(void **state)
{
    struct stage *stage = *state;

    stage->site.timeout = 1;
    assert_int_equal(perform(stage, "hang/1 hang/2 hang/3 hang/4",
                             "bug b\n when call=put\n outcome hang\n versions 9.0.0\n reason r"),
                     STATUS_NEW_FAILURE);
    assert_string_equal(history(stage, "hang/3"), "hang");
    assert_string_equal(history(stage, "hang/4"), rc_outcome_names[OUTCOME_NOT_RUN]);
}

static void after_hundreds_of_new_crashes_a_program_gets_a_few(void **state)
{
    struct stage *stage = *state;

    PUSH(&stage->job.tallies, (struct tally){"another program", .condition = "call=get",
                                             .outcome = OUTCOME_CRASH, .count = 300});
    assert_int_equal(perform(stage, "crash/1 crash/2 crash/3 crash/4", ""), STATUS_NEW_FAILURE);
    assert_string_equal(history(stage, "crash/3"), "crash");
    assert_string_equal(history(stage, "crash/4"), rc_outcome_names[OUTCOME_NOT_RUN]);
}

static void over_a_network_one_case_in_many_pieces_stands_for_its_like(void **state)
{
    struct stage *stage = *state;

    stage->job.options.whole_level = true;
    assert_int_equal(perform(stage, "dear/1 dear/2 a b", ""), STATUS_OK);
    assert_string_equal(history(stage, "dear/1"), "pass");
    assert_string_equal(history(stage, "dear/2"), rc_outcome_names[OUTCOME_NOT_RUN]);
    assert_non_null(strstr(diagnosis(stage, "c_t/dear/2")->worst.message, "--no-sampling"));
    assert_string_equal(history(stage, "b"), "pass");
}

static void cases_in_many_pieces_all_run_if_they_were_chosen(void **state)
{
    assert_int_equal(perform(*state, "dear/1 dear/2", ""), STATUS_OK);
    assert_string_equal(history(*state, "dear/2"), "pass");
}

static void valgrind_sees_a_known_growth_once_and_each_new_one(void **state)
{
    struct stage *stage = *state;

    stage->job.stack.valgrind = "3.19";
    stage->job.options.whole_level = true;
    assert_int_equal(perform(stage, "grows/old/1 grows/old/2 grows/1 grows/2",
                             "case c_t/grows/old/*\n outcome leak\n bytes 64\n reason r"),
                     STATUS_NEW_FAILURE);
    assert_string_equal(history(stage, "grows/old/1"), "leak v-leak+");
    assert_string_equal(history(stage, "grows/old/2"), "leak v-not-run");
    assert_string_equal(history(stage, "grows/2"), "leak v-leak+");
    assert_null(stage->run.stacks.items->problem);
}

static void the_suites_trouble_is_not_the_librarys_failure(void **state)
{
    assert_int_equal(perform(*state, "trouble a", ""), STATUS_UNTRUSTED);
    assert_string_equal(history(*state, "trouble"), rc_outcome_names[OUTCOME_NOT_RUN]);
    assert_string_equal(history(*state, "a"), "pass");
}

static void a_missed_leak_check_is_tried_again(void **state)
{
    struct stage *stage = *state;

    stage->job.stack.valgrind = "3.19";
    assert_int_equal(perform(stage, "a unlogged/3", ""), STATUS_OK);
    assert_string_equal(history(stage, "a"), "pass v-pass v-pass v-pass+");
}

static void a_leak_check_that_never_happens_is_not_trusted(void **state)
{
    struct stage *stage = *state;

    stage->job.stack.valgrind = "3.19";
    assert_int_equal(perform(stage, "a unlogged/99", ""), STATUS_UNTRUSTED);
    assert_int_equal(stage->job.launches, 1 + LEAK_CHECK_ATTEMPTS);
    assert_non_null(strstr(stage->run.stacks.items->problem, "2 cases have no leak check"));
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
    struct stage *stage = *state;
    size_t least = SIZE_MAX;

    while (stage->plan.count < (size_t)CASES * LAUNCHES)
        plan_case(stage,
                  format("%s/%zu", stage->plan.count % 2 ? "wrong" : "pass", stage->plan.count));
    for (size_t launch = 0; launch < LAUNCHES; launch++) {
        const size_t before = heap_bytes();
        struct batch batch = {&stage->job, .pass = PASS_NATIVE};

        for (size_t i = 0; i < CASES; i++)
            PUSH(&batch.cases, &stage->plan.items[launch * CASES + i]);
        batch_run(&batch);
        assert_int_equal(batch.reached, CASES);
        assert_true(heap_bytes() > before + CASES * sizeof(struct case_log));
        batch_free(&batch);

        const size_t growth = heap_bytes() > before ? heap_bytes() - before : 0;

        least = growth < least ? growth : least;
    }
    assert_in_range(least, 0, 4 * CASES);
}

#define STAGED(test) cmocka_unit_test_setup_teardown(test, set_stage, clear_stage)

int run_drive_tests(void)
{
    const struct CMUnitTest drive[] = {
        cmocka_unit_test(the_catalog_is_what_the_program_describes),
        cmocka_unit_test(a_selection_leaves_the_quick_level_only_if_it_must),
        cmocka_unit_test(an_entry_is_stale_only_if_no_level_has_its_case),
        cmocka_unit_test(shards_have_each_case_once),
        cmocka_unit_test(valgrind_gets_each_trait_with_each_effect),
        STAGED(cases_share_one_launch_a_pass),
        STAGED(every_failed_check_is_kept),
        STAGED(a_crash_costs_only_its_own_case),
        STAGED(a_crash_at_exit_is_no_cases_fault),
        STAGED(a_hang_costs_only_its_own_case),
        STAGED(a_rank_that_polls_for_good_hangs),
        STAGED(a_pause_is_no_hang_whatever_is_expected),
        STAGED(one_known_hang_stands_for_its_like),
        STAGED(a_hang_is_foretold_only_in_the_call_of_its_entry),
        STAGED(after_a_new_hang_only_a_case_with_much_data_gets_a_long_hearing),
        STAGED(a_hang_repeats_another_only_in_the_same_call),
        STAGED(hangs_that_resemble_a_bug_of_another_release_are_sampled_as_new),
        STAGED(after_hundreds_of_new_crashes_a_program_gets_a_few),
        STAGED(over_a_network_one_case_in_many_pieces_stands_for_its_like),
        STAGED(cases_in_many_pieces_all_run_if_they_were_chosen),
        STAGED(valgrind_sees_a_known_growth_once_and_each_new_one),
        STAGED(the_suites_trouble_is_not_the_librarys_failure),
        STAGED(a_missed_leak_check_is_tried_again),
        STAGED(a_leak_check_that_never_happens_is_not_trusted),
        STAGED(a_launch_takes_its_memory_with_it),
    };

    return cmocka_run_group_tests(drive, make_home, remove_home);
}
