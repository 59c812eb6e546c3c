#include "harness/drive/shrink.h"

#include "harness/base/process.h"
#include "harness/drive/hunt.h"
#include "harness/drive/steering.h"

#include <stdlib.h>
#include <string.h>

/* Candidates that fail in another way each cost a launch, and bring nothing. */
enum { MOST_ROUNDS = 60, MOST_DETOURS = 12 };

static bool is_data(const char *check)
{
    return equal(check, "target") || equal(check, "result") || equal(check, "completion") ||
           equal(check, "stray");
}

/* The call that notices a fault changes with the kind of epoch, so it is not compared. Nor is the
 * signal, which is chance once the heap is damaged. */
static bool fails_alike(const struct result *a, const struct result *b)
{
    const struct detail *x = detail_of(a);
    const struct detail *y = detail_of(b);

    if (a->outcome != b->outcome)
        return false;
    if (a->outcome == OUTCOME_ERROR)
        return equal(strrchr(or_else(x->message, " "), ' '),
                     strrchr(or_else(y->message, " "), ' '));
    return a->outcome != OUTCOME_WRONG || equal(x->check, y->check) ||
           (is_data(x->check) && is_data(y->check));
}

static const char *list_programs(struct job *job, const struct strings *programs)
{
    return input_write(job, format("program %s\n", join(programs, "\nprogram ")));
}

/* Returns the first of the programs that fails like `result`, which it then replaces; or NULL. */
static const char *first_alike(struct job *job, const struct strings *programs,
                               struct result *result, bool impatient)
{
    size_t next = 0;

    if (programs->count > 0)
        job->input = list_programs(job, programs);
    for (int detours = 0;
         next < programs->count && detours < MOST_DETOURS && !job->stopped && !interrupted();
         detours++) {
        struct hunt hunt = {job, next, programs->count - next, .impatient = impatient};

        hunt_run(&hunt);
        if (!hunt.failed)
            break;
        next += hunt.passed + 1;
        if (fails_alike(&hunt.failure, result)) {
            *result = hunt.failure;
            return programs->items[next - 1];
        }
    }
    return NULL;
}

static bool fails_alone(struct job *job, const char *program, struct result *result, bool impatient)
{
    const char *tries[] = {program, program, program};

    return first_alike(job, &(struct strings){tries, COUNT(tries), COUNT(tries)}, result,
                       impatient) != NULL;
}

/* A crash may come from what the candidates before it did to the heap. */
static const char *find_simpler(struct job *job, struct strings rest, struct result *result)
{
    const char *simpler = NULL;

    for (int detours = 0;
         !simpler && detours < MOST_DETOURS && (simpler = first_alike(job, &rest, result, true));
         detours++) {
        if (result->outcome != OUTCOME_CRASH || simpler == rest.items[0] ||
            fails_alone(job, simpler, result, true))
            break;
        do
            rest.count--;
        while (*rest.items++ != simpler);
        simpler = NULL;
    }
    return simpler;
}

bool shrink(struct job *job, const struct strings *programs, const struct result *failure,
            const char *steering, struct shrunk *shrunk)
{
    struct result result = *failure;
    const char *program = first_alike(job, programs, &result, true);

    if (!program)
        return false;

    const char *simpler = program;

    for (int round = 0; simpler && round < MOST_ROUNDS; round++) {
        /* The program's name, and then the candidates. */
        struct strings lines = split(ask_tool("reduce", simpler, steering, NULL), "\n");

        if (interrupted())
            return false;
        program = simpler;
        shrunk->name = lines.items[0];
        add_once(&shrunk->earlier_names, shrunk->name);
        simpler = find_simpler(job, (struct strings){lines.items + 1, lines.count - 1, 0}, &result);
        free(lines.items);
    }

    const char *on_one_rank = format("ranks=1%s", program + strcspn(program, " "));

    if (fails_alone(job, on_one_rank, &result, true))
        program = on_one_rank;
    /* With the whole time-out, which an impatient hang has not had yet. */
    if (!fails_alone(job, program, &result, false))
        return false;
    result.detail->program = program;
    shrunk->result = result;
    return true;
}
