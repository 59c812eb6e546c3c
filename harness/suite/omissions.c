#include "harness/suite/omissions.h"

#include "common/traits.h"
#include "harness/judge/hints.h"
#include "harness/suite/covering.h"
#include "harness/suite/leak_screen.h"

/* What the rules look at, as they go through the cases in the order of the plan. */
struct sweep {
    const struct job_options *options;
    struct job *job; /* NULL while the plan is made */
    enum pass pass;
    struct covering covering;
    struct table entries_seen;
    struct table chosen_by_screen;
    const struct tallies *tallies;
    const char *stand_in; /* a rule sets it to the case whose failure stands for this one */
};

static bool lacks_ranks(struct sweep *sweep, const struct test_case *each)
{
    return each->ranks && site_refusal(sweep->job->site, (int)each->ranks);
}

static bool sm_runs_it(const struct sweep *sweep)
{
    return sweep->options->sm_runs_too && !equal(base_transport(sweep->job->stack.transport), "sm");
}

static bool ignores_transport(struct sweep *sweep, const struct test_case *each)
{
    const bool bypasses = sweep->job->stack.carriers[each->flavour].path == PATH_BYPASSED &&
                          each->flavour != FLAVOUR_CREATE && !each->at_startup;

    return sm_runs_it(sweep) && (bypasses || rc_condition_holds("carrier=none", each->traits));
}

static bool is_expected_to_hang_in_smoke(struct sweep *sweep, const struct test_case *each)
{
    return sweep->options->level == LEVEL_SMOKE && sweep->options->whole_level &&
           hint_is_hang(hint_expected_fatal(&sweep->job->rules, each, PASS_NATIVE));
}

/* Some libraries send each piece of a datatype, and each element that has padding, on its own. Over
 * a network such a case takes as long as a thousand others. */
static bool repeats_many_pieces(struct sweep *sweep, const struct test_case *each)
{
    return sweep->options->whole_level && !sweep->job->transport->shared_memory &&
           (rc_condition_holds("pieces=1000..", each->traits) ||
            rc_condition_holds("padded=yes elements=1000..", each->traits)) &&
           !covering_picks(&sweep->covering, each);
}

/* Nothing else checks a way of starting MPI for leaks, so no failure stands for such a case. */
static bool repeats_known_failure(struct sweep *sweep, const struct test_case *each)
{
    FOR_EACH (tally, sweep->tallies)
        if (tally->rule && tally->count >= (tally->outcome == OUTCOME_HANG ? 1U : 2U) &&
            tally->rule->entry->passes >> sweep->pass & 1 && !each->at_startup &&
            rule_covers(tally->rule, each))
            sweep->stand_in = tally->last_id;
    return sweep->stand_in != NULL;
}

/* Without an entry, the trigger is a guess from what the failed cases have in common, which gets
 * better with each of them. Half a minute buys 3 hangs or 150 crashes. */
static bool repeats_new_failure(struct sweep *sweep, const struct test_case *each)
{
    size_t crashes = 0;

    FOR_EACH (tally, sweep->tallies)
        if (!tally->rule && tally->outcome != OUTCOME_HANG)
            crashes += tally->count;
    FOR_EACH (tally, sweep->tallies)
        if (!tally->rule && tally->count >= 3 &&
            (tally->outcome == OUTCOME_HANG || crashes >= 150) && !each->at_startup &&
            rc_condition_holds(tally->condition, each->traits))
            sweep->stand_in = tally->last_id;
    return sweep->stand_in != NULL;
}

/* One more launch under Valgrind would cost as much as all other cases together. */
static bool needs_launch_of_more_ranks(struct sweep *sweep, const struct test_case *each)
{
    (void)sweep;
    return each->ranks && !each->in_depth;
}

/* What Valgrind adds to the native pass is stray accesses and leaks. Those follow from the kind of
 * call and one more trait, such as a layout, a size or a type. */
static bool repeats_traits(struct sweep *sweep, const struct test_case *each)
{
    return sweep->options->whole_level && !each->at_startup &&
           !covering_picks(&sweep->covering, each);
}

/* A case that grew has leak checks of its own under Valgrind, which cost as much as hundreds of
 * other cases. One is enough to show whose blocks they are. */
static bool repeats_known_growth(struct sweep *sweep, const struct test_case *each)
{
    const struct job *job = sweep->job;
    const struct observation *seen =
        first_observation(job->run, run_case(job->run, each->id), job->stack.transport);

    if (!sweep->options->whole_level || !seen || seen->outcome != OUTCOME_LEAK ||
        hint_is_new(&job->rules, job->run, seen))
        return false;
    const struct rule *rule = explain_failure(&job->rules, each, seen, main_failure(seen)).rule;
    return rule && (*table_at(&sweep->entries_seen, rule->entry->location))++ > 0;
}

/* One leak may show in ten thousand cases, and Valgrind would say the same of each. */
static bool repeats_origins(struct sweep *sweep, const struct test_case *each)
{
    const struct job *job = sweep->job;

    FOR_EACH_OBSERVATION (seen, job->run, run_case(job->run, each->id), job->stack.transport)
        if (left_blocks(seen))
            return !table_get(&sweep->chosen_by_screen, each->id);
    return false;
}

/* What a transport leaks at start-up, it leaks at any level of thread support. */
static bool repeats_start_with_threads(struct sweep *sweep, const struct test_case *each)
{
    return sweep->options->whole_level && sweep->options->level != LEVEL_FULL &&
           sm_runs_it(sweep) && equal(test_of(each->id), "c_init_thread");
}

enum moment { IN_PLAN_FOR_VALGRIND, BEFORE_NATIVE_PASS, BEFORE_VALGRIND_PASS, BEFORE_LAUNCH };

static const struct omission {
    enum moment moment;
    enum outcome outcome;
    bool is_sampling; /* --no-sampling turns it off */
    bool (*leaves_out)(struct sweep *sweep, const struct test_case *each);
    const char *reason; /* for the case's result */
    const char *when;   /* these two are for the manual */
    const char *what;
} omissions[] = {
    {BEFORE_NATIVE_PASS, OUTCOME_SKIP, false, lacks_ranks,
     "it needs more ranks than there are slots, and rmacheck does not know how this launcher "
     "starts those",
     "the launcher cannot start more ranks than it has slots", "the cases that need more"},
    {BEFORE_NATIVE_PASS, OUTCOME_SKIP, false, ignores_transport,
     "it would bypass this transport; it runs over sm", "all transports of one node are run",
     "everywhere but on `sm`, the cases that do not use the transport"},
    {BEFORE_NATIVE_PASS, OUTCOME_NOT_RUN, true, is_expected_to_hang_in_smoke,
     "an entry expects it to hang, for which the smoke level has no time", "the whole smoke level",
     "the cases that an entry expects to hang"},
    {BEFORE_NATIVE_PASS, OUTCOME_NOT_RUN, true, repeats_many_pieces,
     "it moves a thousand separate blocks or more, and others that do have its traits",
     "a whole level, over any transport but shared memory",
     "of the cases that move 1,000 pieces or padded elements, those that bring their test no new "
     "trait"},
    {BEFORE_LAUNCH, OUTCOME_NOT_RUN, true, repeats_known_failure,
     "the same known bug ended the launch of",
     "1 hang or 2 crashes of a known bug have ended a launch", "the other cases of that entry"},
    {BEFORE_LAUNCH, OUTCOME_NOT_RUN, true, repeats_new_failure,
     "it has the traits of cases that ended their launch, such as",
     "a test has had 3 new hangs; or 3 new crashes, and its queue 150",
     "the cases with all the traits that those have in common"},
    {IN_PLAN_FOR_VALGRIND, OUTCOME_NOT_RUN, false, needs_launch_of_more_ranks, NULL,
     "under Valgrind, below the full level",
     "the cases that need more ranks than the run has, unless you name their id"},
    {IN_PLAN_FOR_VALGRIND, OUTCOME_NOT_RUN, true, repeats_traits, NULL,
     "under Valgrind, a whole level",
     "the cases in which no trait meets a new effect (read, write, accumulate or swap) within "
     "their test; at the full level, a new call, flavour or synchronisation"},
    {BEFORE_VALGRIND_PASS, OUTCOME_NOT_RUN, true, repeats_known_growth,
     "Valgrind looks at another case with the same known growth", "under Valgrind, a whole level",
     "all but one of the cases with the same known growth"},
    {BEFORE_VALGRIND_PASS, OUTCOME_NOT_RUN, false, repeats_origins,
     "Valgrind looks at another case that leaves the same blocks", "under Valgrind",
     "of the cases that come back because they [left blocks](leaks.md#the-leak-screen), all but "
     "one for each origin"},
    {BEFORE_VALGRIND_PASS, OUTCOME_NOT_RUN, true, repeats_start_with_threads,
     "Valgrind looks at it over sm, and here at plain MPI_Init",
     "under Valgrind, all transports below the full level",
     "everywhere but on `sm`, the start with `MPI_Init_thread`"},
};

/* The first rule that leaves the case out, or NULL. */
static const struct omission *omission_of(struct sweep *sweep, enum moment moment,
                                          const struct test_case *each)
{
    sweep->stand_in = NULL;
    for (const struct omission *rule = omissions; rule < omissions + COUNT(omissions); rule++)
        if (rule->moment == moment && !(rule->is_sampling && sweep->options->no_sampling) &&
            rule->leaves_out(sweep, each))
            return rule;
    return NULL;
}

static void record(const struct sweep *sweep, const struct omission *rule,
                   const struct test_case *each)
{
    struct observation seen = {each->id, sweep->job->stack.transport, .outcome = rule->outcome,
                               .pass = sweep->pass, .omitted = true};
    const char *reason =
        sweep->stand_in ? format("%s %s", rule->reason, sweep->stand_in) : rule->reason;

    details_for(&seen)->stand_in = sweep->stand_in;
    seen.details->message = rule->is_sampling
                                ? format("left out to save time: %s; --no-sampling runs it", reason)
                                : reason;
    job_observe(sweep->job, &seen);
}

void omit_from_valgrind(struct plan *plan, const struct job_options *options)
{
    struct sweep sweep = {
        options,
        .covering = covering_open(options->level == LEVEL_FULL ? "call flavour sync" : "effect")};

    FOR_EACH (each, plan)
        if (each->wants_valgrind && omission_of(&sweep, IN_PLAN_FOR_VALGRIND, each))
            each->wants_valgrind = false;
    covering_free(&sweep.covering);
}

/* The rules also see the cases that a resumed run has done, so that they choose as they did then.
 */
void omit_before_pass(struct job *job, enum pass pass)
{
    const enum moment moment = pass == PASS_NATIVE ? BEFORE_NATIVE_PASS : BEFORE_VALGRIND_PASS;
    struct sweep sweep = {&job->options, job, pass,
                          .covering =
                              covering_open(job->options.level == LEVEL_FULL ? "call" : "")};

    if (pass == PASS_VALGRIND)
        sweep.chosen_by_screen = leak_screen_choose(job);
    FOR_EACH (each, job->plan) {
        const struct omission *rule =
            stack_bears_on(&job->stack, each) ? omission_of(&sweep, moment, each) : NULL;

        if (rule && job_is_pending(job, each, pass))
            record(&sweep, rule, each);
    }
    covering_free(&sweep.covering);
    table_free(&sweep.entries_seen);
    table_free(&sweep.chosen_by_screen);
    journal_commit(job->journal);
}

void omit_repeats_of_failures(struct job *job, struct cases *cases, enum pass pass,
                              const struct tallies *tallies)
{
    struct sweep sweep = {&job->options, job, pass, .tallies = tallies};
    size_t kept = 0;

    FOR_EACH (each, cases) {
        const struct omission *rule = omission_of(&sweep, BEFORE_LAUNCH, *each);

        if (rule)
            record(&sweep, rule, *each);
        else
            cases->items[kept++] = *each;
    }
    cases->count = kept;
    journal_commit(job->journal);
}

void omissions_write_table(FILE *file)
{
    fputs("| when | what is left out | with `--no-sampling` too |\n|---|---|---|\n", file);
    for (size_t i = 0; i < COUNT(omissions); i++)
        fprintf(file, "| %s | %s | %s |\n", omissions[i].when, omissions[i].what,
                omissions[i].is_sampling ? "no" : "yes");
}
