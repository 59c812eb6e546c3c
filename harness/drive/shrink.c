#include "harness/drive/shrink.h"

#include "harness/base/home.h"
#include "harness/drive/hunt.h"
#include "harness/drive/steering.h"

#include <stdlib.h>
#include <string.h>

/* Candidates that fail in another way each cost a launch, and bring nothing. */
enum { MOST_ROUNDS = 60, MOST_DETOURS = 12 };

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

static const char *list_programs(struct job *job, const struct strings *programs)
{
    return input_write(job, format("program %s\n", join(programs, "\nprogram ")));
}

/* Returns the first of the programs that fails like `seen`, which it then replaces; or NULL. */
static const char *first_alike(struct job *job, const struct strings *programs,
                               struct observation *seen, bool impatient)
{
    size_t next = 0;

    if (programs->count > 0)
        job->input = list_programs(job, programs);
    for (int detours = 0; next < programs->count && detours < MOST_DETOURS && job_goes_on(job);
         detours++) {
        struct hunt hunt = {job, home_program("onesided/c_fuzz"), next, programs->count - next,
                            .impatient = impatient};
        hunt_run(&hunt);
        if (!hunt.failed)
            break;
        next += hunt.passed + 1;
        if (fails_alike(main_failure(&hunt.failure), main_failure(seen))) {
            observation_free(seen);
            *seen = hunt.failure;
            return programs->items[next - 1];
        }
        observation_free(&hunt.failure);
    }
    return NULL;
}

static bool fails_alone(struct job *job, const char *program, struct observation *seen,
                        bool impatient)
{
    const char *tries[] = {program, program, program};

    return first_alike(job, &(struct strings){tries, COUNT(tries), COUNT(tries)}, seen,
                       impatient) != NULL;
}

/* A crash may come from what the candidates before it did to the heap. */
static const char *find_simpler(struct job *job, struct strings rest, struct observation *seen)
{
    const char *simpler = NULL;

    for (int detours = 0;
         !simpler && detours < MOST_DETOURS && (simpler = first_alike(job, &rest, seen, true));
         detours++) {
        if (seen->outcome != OUTCOME_CRASH || simpler == rest.items[0] ||
            fails_alone(job, simpler, seen, true))
            break;
        do
            rest.count--;
        while (*rest.items++ != simpler);
        simpler = NULL;
    }
    return simpler;
}

static const char *simplify(struct job *job, const char *program, const char *steering,
                            struct shrunk *shrunk)
{
    const char *simpler = program;

    for (int round = 0; simpler && round < MOST_ROUNDS; round++) {
        /* The program's name, its trigger, and then the candidates. */
        struct strings lines = split(ask_tool("reduce", simpler, steering, NULL), "\n");
        program = lines.count >= 2 ? simpler : NULL;
        simpler = NULL;
        if (program) {
            shrunk->name = lines.items[0];
            shrunk->trigger = lines.items[1];
            add_once(&shrunk->earlier_triggers, shrunk->trigger);
            simpler = find_simpler(job, (struct strings){lines.items + 2, lines.count - 2, 0},
                                   &shrunk->seen);
        }
        free(lines.items);
    }
    return program;
}

bool shrink(struct job *job, const struct strings *programs, const struct failure *failure,
            const char *steering, struct shrunk *shrunk)
{
    observation_add_failure(&shrunk->seen, failure);
    const char *program = first_alike(job, programs, &shrunk->seen, true);

    program = program ? simplify(job, program, steering, shrunk) : NULL;
    if (!program)
        return false;
    const char *on_one_rank = format("ranks=1%s", program + strcspn(program, " "));
    if (fails_alone(job, on_one_rank, &shrunk->seen, true))
        program = on_one_rank;
    /* With the whole time-out, which an impatient hang has not had yet. */
    if (!fails_alone(job, program, &shrunk->seen, false))
        return false;
    shrunk->seen.id = shrunk->name;
    shrunk->seen.account->program = program;
    return true;
}
