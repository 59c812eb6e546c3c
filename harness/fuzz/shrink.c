#include "harness/fuzz/shrink.h"

#include "harness/base/home.h"
#include "harness/fuzz/fuzz_batch.h"
#include "harness/fuzz/steering.h"

#include <stdlib.h>
#include <string.h>

/* Candidates that fail in another way each cost a launch, and bring nothing. */
enum { MOST_ROUNDS = 60, MOST_DETOURS = 12 };

/* Such a launch runs to its end, and takes seconds. */
enum { MOST_ROUNDS_UNDER_VALGRIND = 4, MOST_PROGRAMS_UNDER_VALGRIND = 60 };

struct search {
    struct job *job;
    const struct target_failure *target;
    struct observation *seen; /* of the last program that showed it */
};

static bool is_data(const char *check)
{
    return rc_check_kind(check) == CHECK_DATA || rc_check_kind(check) == CHECK_STRAY;
}

/* The call that notices a fault changes with the kind of epoch, so it is not compared. Nor is the
 * signal, which is chance once the heap is damaged. */
static bool fails_alike(const struct failure *a, const struct failure *b)
{
    if (a->outcome != b->outcome)
        return false;
    if (a->outcome == OUTCOME_ERROR)
        return !a->class || !b->class || equal(a->class, b->class);
    return a->outcome != OUTCOME_WRONG || equal(a->check, b->check) ||
           (is_data(a->check) && is_data(b->check));
}

/* Programs have fewer checks than fixed cases: any of these may stand for "order" or "completion".
 */
static bool can_stand_for(const char *own, const char *check)
{
    static const char *const shared[] = {"target", "result", "origin", "gap", "overrun", "message"};

    if (equal(check, "stray"))
        return equal(own, "gap");
    return name_index(shared, COUNT(shared), check) >= 0 ? equal(own, check) : is_data(own);
}

/* For a reproducer, a wrong result is another bug than a wrong target. */
static const struct failure *failure_like(const struct target_failure *target,
                                          const struct observation *seen)
{
    const struct failure *wanted = target->failure;

    if (!target->faithful || wanted->outcome != OUTCOME_WRONG || seen->outcome != OUTCOME_WRONG)
        return fails_alike(main_failure(seen), wanted) ? main_failure(seen) : NULL;
    FOR_EACH (failure, &details_of(seen)->failures)
        if (failure->outcome == OUTCOME_WRONG && can_stand_for(failure->check, wanted->check))
            return failure;
    return NULL;
}

static const char *list_programs(struct job *job, const struct strings *programs)
{
    return input_write(job, format("program %s\n", join(programs, "\nprogram ")));
}

/* Returns the first of the programs that shows the target failure, or NULL. */
static const char *first_alike(const struct search *s, struct strings programs, bool impatient)
{
    const struct finding *finding = s->target->finding;
    size_t next = 0;

    if (finding && programs.count > MOST_PROGRAMS_UNDER_VALGRIND)
        programs.count = MOST_PROGRAMS_UNDER_VALGRIND;
    if (programs.count > 0)
        s->job->input = list_programs(s->job, &programs);
    for (int detours = 0; next < programs.count && detours < MOST_DETOURS && job_goes_on(s->job);
         detours++) {
        struct fuzz_batch fuzz = {s->job,
                                  home_program("onesided/c_fuzz"),
                                  next,
                                  programs.count - next,
                                  .valgrind = finding != NULL,
                                  .impatient = impatient,
                                  .sought = finding};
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

    return first_alike(s, (struct strings){tries, COUNT(tries), COUNT(tries)}, impatient) != NULL;
}

/* A crash may come from what the candidates before it did to the heap. */
static const char *find_first(const struct search *s, struct strings rest)
{
    const char *found = NULL;

    for (int detours = 0; !found && detours < MOST_DETOURS && (found = first_alike(s, rest, true));
         detours++) {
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

static bool is_worth_a_round(const struct target_failure *target, const char *program, int round)
{
    if (!target->finding)
        return round < MOST_ROUNDS;
    return round < MOST_ROUNDS_UNDER_VALGRIND &&
           regex_first(" (window .* window|epoch .* epoch|step .* step)", program);
}

static const char *simplify(const struct search *s, const char *program, struct shrunk *shrunk)
{
    const char *simpler = program;

    for (int round = 0; simpler && is_worth_a_round(s->target, simpler, round); round++) {
        /* The program's name, its trigger, and then the candidates. */
        struct strings lines = split(
            ask_tool(s->target->faithful ? "trim" : "reduce", simpler, s->target->steering, NULL),
            "\n");
        program = lines.count >= 2 ? simpler : NULL;
        simpler = NULL;
        if (program) {
            shrunk->name = lines.items[0];
            shrunk->trigger = lines.items[1];
            add_once(&shrunk->earlier_triggers, shrunk->trigger);
            simpler = find_first(s, (struct strings){lines.items + 2, lines.count - 2, 0});
        }
        free(lines.items);
    }
    return s->target->faithful ? or_else(simpler, program) : program;
}

/* A finding's name says whether it needs a peer, and its verdict needs the whole time-out, which an
 * impatient hang has not had yet. Returns NULL if it does not fail then. */
static const char *settle(const struct search *s, const char *program)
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
    const char *program = first_alike(&search, *programs, true);

    shrunk->first = program;
    if (program)
        program = simplify(&search, program, shrunk);
    if (program && !target->faithful)
        program = settle(&search, program);
    if (!program)
        return false;
    shrunk->seen.id = shrunk->name;
    details_for(&shrunk->seen)->program = program;
    shrunk->check = target->finding ? NULL : failure_like(target, &shrunk->seen)->check;
    return true;
}
