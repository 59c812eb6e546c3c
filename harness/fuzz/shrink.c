#include "harness/fuzz/shrink.h"

#include "harness/base/home.h"
#include "harness/fuzz/fuzz_batch.h"
#include "harness/job/programs.h"

#include <stdlib.h>
#include <string.h>

/* A candidate that fails in another way than the target ends its launch, and the remaining
 * candidates need a new one. MOST_OTHER_FAILURES limits the launches that are spent so. */
enum { MOST_ROUNDS = 60, MOST_OTHER_FAILURES = 12 };

/* A launch under Valgrind has to run to its end, which takes seconds, so it gets lower limits. */
enum { MOST_ROUNDS_UNDER_VALGRIND = 4, MOST_PROGRAMS_UNDER_VALGRIND = 60 };

struct search {
    struct job *job;
    const struct target_failure *target;
    struct observation *seen; /* of the last program that showed the target failure */
};

static bool checks_data(const char *check)
{
    return rc_check_kind(check) == CHECK_DATA || rc_check_kind(check) == CHECK_STRAY;
}

/* One bug can surface in different calls: an error may come from MPI_Win_unlock in one kind of
 * epoch and from MPI_Win_fence in another. Which signal a damaged heap leads to is chance. So
 * neither the call nor the signal is compared. */
static bool fails_alike(const struct failure *a, const struct failure *b)
{
    if (a->outcome != b->outcome)
        return false;
    if (a->outcome == OUTCOME_ERROR)
        return !a->class || !b->class || equal(a->class, b->class);
    return a->outcome != OUTCOME_WRONG || equal(a->check, b->check) ||
           (checks_data(a->check) && checks_data(b->check));
}

/* Fixed cases have checks that generated programs lack, such as "order" and "completion". Any check
 * of data in the program (`own`) may stand for one of those. A check that both have must be the
 * same. */
static bool can_stand_for(const char *own, const char *check)
{
    static const char *const shared[] = {"target", "result", "origin", "gap", "overrun", "message"};

    if (equal(check, "stray"))
        return equal(own, "gap");
    return name_index(shared, COUNT(shared), check) >= 0 ? equal(own, check) : checks_data(own);
}

/* Returns the failure of `seen` that matches the target, or NULL. The fuzzer takes all wrong data
 * for one symptom. A reproducer must be stricter, because a wrong fetched value and a wrong value
 * at the target are usually different bugs. */
static const struct failure *failure_like(const struct target_failure *target,
                                          const struct observation *seen)
{
    const struct failure *wanted = target->failure;

    if (!target->keep_calls || wanted->outcome != OUTCOME_WRONG || seen->outcome != OUTCOME_WRONG)
        return fails_alike(main_failure(seen), wanted) ? main_failure(seen) : NULL;
    FOR_EACH (failure, &details_of(seen)->failures)
        if (failure->outcome == OUTCOME_WRONG && can_stand_for(failure->check, wanted->check))
            return failure;
    return NULL;
}

/* Returns the first of the programs that shows the target failure, or NULL. */
static const char *first_that_fails(const struct search *s, struct strings programs, bool impatient)
{
    const struct finding *finding = s->target->finding;
    size_t next = 0;

    if (finding && programs.count > MOST_PROGRAMS_UNDER_VALGRIND)
        programs.count = MOST_PROGRAMS_UNDER_VALGRIND;
    if (programs.count > 0)
        s->job->input = input_of_programs(s->job, &programs);
    for (int others = 0;
         next < programs.count && others < MOST_OTHER_FAILURES && job_goes_on(s->job); others++) {
        struct fuzz_batch fuzz = {s->job,
                                  home_program("onesided/c_fuzz"),
                                  next,
                                  programs.count - next,
                                  .valgrind = finding != NULL,
                                  .impatient = impatient,
                                  .wanted = finding};
        fuzz_batch_run(&fuzz);
        if (!fuzz.failed)
            break;
        next += fuzz.passed + 1;
        if (finding ? fuzz.found : failure_like(s->target, &fuzz.failure) != NULL) {
            observation_free(s->seen);
            *s->seen = fuzz.failure;
            return programs.items[next - 1];
        }
        observation_free(&fuzz.failure);
    }
    return NULL;
}

static bool fails_alone(const struct search *s, const char *program, bool impatient)
{
    const char *tries[] = {program, program, program};

    return first_that_fails(s, (struct strings){tries, COUNT(tries), COUNT(tries)}, impatient) !=
           NULL;
}

/* The candidates share a launch, so one may crash only because an earlier one damaged the heap. A
 * candidate that crashes is therefore accepted only if it also crashes alone. */
static const char *first_that_fails_alone(const struct search *s, struct strings rest)
{
    const char *found = NULL;

    for (int others = 0;
         !found && others < MOST_OTHER_FAILURES && (found = first_that_fails(s, rest, true));
         others++) {
        if (s->seen->outcome != OUTCOME_CRASH || found == rest.items[0] ||
            fails_alone(s, found, true))
            break;
        do
            rest.count--;
        while (*rest.items++ != found);
        found = NULL;
    }
    return found;
}

static bool should_simplify(const struct target_failure *target, const char *program, int round)
{
    if (!target->finding)
        return round < MOST_ROUNDS;
    return round < MOST_ROUNDS_UNDER_VALGRIND &&
           regex_first(" (window .* window|epoch .* epoch|step .* step)", program);
}

static const char *simplify(const struct search *s, const char *program, struct shrunk *shrunk)
{
    const char *simpler = program;

    for (int round = 0; simpler && should_simplify(s->target, simpler, round); round++) {
        /* The program's name, its trigger, and then the candidates. */
        struct strings lines = split(
            ask_tool(s->target->keep_calls ? "trim" : "reduce", simpler, s->target->steering, NULL),
            "\n");
        program = lines.count >= 2 ? simpler : NULL;
        simpler = NULL;
        if (program) {
            shrunk->name = lines.items[0];
            shrunk->trigger = lines.items[1];
            add_once(&shrunk->earlier_triggers, shrunk->trigger);
            simpler =
                first_that_fails_alone(s, (struct strings){lines.items + 2, lines.count - 2, 0});
        }
        free(lines.items);
    }
    return s->target->keep_calls ? or_else(simpler, program) : program;
}

/* The id of a failure says whether it needs a peer, so the program is tried on one rank too. It is
 * then run once more with the whole time-out, because shrinking takes a short stall for a hang.
 * Returns NULL if it does not fail then. */
static const char *confirm(const struct search *s, const char *program)
{
    const char *on_one_rank = format("ranks=1%s", program + strcspn(program, " "));

    if (fails_alone(s, on_one_rank, true))
        program = on_one_rank;
    return fails_alone(s, program, false) ? program : NULL;
}

bool shrink(struct job *job, const struct strings *programs, const struct target_failure *target,
            struct shrunk *shrunk)
{
    const struct search search = {job, target, &shrunk->seen};
    const char *program = first_that_fails(&search, *programs, true);

    shrunk->first = program;
    if (program)
        program = simplify(&search, program, shrunk);
    if (program && !target->keep_calls)
        program = confirm(&search, program);
    if (!program)
        return false;
    shrunk->seen.id = shrunk->name;
    details_for(&shrunk->seen)->program = program;
    shrunk->check = target->finding ? NULL : failure_like(target, &shrunk->seen)->check;
    return true;
}
