#include "support/program/script.h"

struct phase {
    const struct fz_program *program;
    fz_event_handler *act;
    void *context;
    unsigned first; /* of its epochs */
    unsigned end;
    unsigned first_step;
    unsigned step_end;
};

bool fz_is_inspected(const struct fz_program *program, unsigned epoch, unsigned region)
{
    return program->epochs[epoch].inspected && fz_last_step(program, region)->epoch == epoch;
}

static void act_if(const struct phase *phase, bool holds, enum fz_event event, unsigned index)
{
    const bool is_idle =
        event >= FZ_PREPARE && event <= FZ_RELEASE && phase->program->steps[index].idle;

    if (holds && !is_idle)
        phase->act(phase->context, event, index);
}

static bool is_brief(const struct fz_program *p, unsigned window)
{
    for (unsigned i = 0; i < p->epoch_count; i++)
        if (p->epochs[i].window == window)
            return p->windows[window].brief;
    return false;
}

/* At the first (-1) or last (1) epoch of a brief window. */
static void act_on_brief_windows(const struct phase *phase, enum fz_event event, int direction)
{
    const struct fz_program *p = phase->program;

    for (unsigned i = phase->first; i < phase->end; i++)
        act_if(phase, p->windows[p->epochs[i].window].brief && !fz_beside(p, i, direction), event,
               p->epochs[i].window);
}

static void open_epochs(const struct phase *phase)
{
    const struct fz_program *p = phase->program;

    for (unsigned i = phase->first; i < phase->end; i++) {
        act_if(phase, fz_reattaches(p, i), FZ_REATTACH, i);
        act_if(phase, fz_is_passive(&p->epochs[i]), FZ_SYNC_BARRIER, i);
    }
    for (unsigned i = phase->first; i < phase->end; i++)
        act_if(phase, !fz_is_chained(p, i), FZ_OPEN, i);
}

static void take_step(const struct phase *phase, unsigned index)
{
    const struct fz_program *p = phase->program;
    const struct fz_step *step = &p->steps[index];

    act_if(phase, true, FZ_ISSUE, index);
    act_if(phase, fz_finisher(p, step) == step, step->finish == FZ_WAIT ? FZ_AWAIT : FZ_FINISH,
           index);
    for (unsigned i = phase->first_step; i <= index; i++)
        act_if(phase, fz_finisher(p, &p->steps[i]) == step, FZ_CHECK, i);
    act_if(phase, step->traffic, FZ_START_TRAFFIC, index);
}

static bool is_awaited_in_epoch(const struct fz_step *step)
{
    return rc_calls[step->call].has_request && step->finish != FZ_WAIT && step->finish != FZ_TEST &&
           step->finish != FZ_WAIT_LATE;
}

/* A barrier would give late data the time to arrive, and so hide the bug. Buffers are therefore
 * checked before any barrier. */
static void close_epoch(const struct phase *phase, unsigned epoch)
{
    const struct fz_program *p = phase->program;

    for (unsigned i = phase->first_step; i < phase->step_end; i++)
        act_if(phase, p->steps[i].epoch == epoch && is_awaited_in_epoch(&p->steps[i]), FZ_AWAIT, i);
    phase->act(phase->context, FZ_CLOSE, epoch);
    for (unsigned i = phase->first_step; i < phase->step_end; i++) {
        if (p->steps[i].epoch != epoch)
            continue;
        act_if(phase, p->steps[i].finish == FZ_WAIT_LATE, FZ_AWAIT, i);
        act_if(phase, !fz_finisher(p, &p->steps[i]), FZ_CHECK, i);
    }
}

static void close_epochs(const struct phase *phase)
{
    const struct fz_epoch *epochs = phase->program->epochs;

    for (unsigned i = phase->end; i-- > phase->first;)
        if (epochs[i].overlap == FZ_INSIDE)
            close_epoch(phase, i);
    for (unsigned i = phase->first; i < phase->end; i++)
        if (epochs[i].overlap != FZ_INSIDE)
            close_epoch(phase, i);
    for (unsigned i = phase->first; i < phase->end; i++) {
        act_if(phase, fz_is_passive(&epochs[i]), FZ_SYNC_BARRIER, i);
        act_if(phase, epochs[i].inspected, FZ_INSPECT, i);
    }
}

static void run_phase(const struct phase *phase)
{
    act_on_brief_windows(phase, FZ_MAKE_WINDOW, -1);
    for (unsigned i = phase->first_step; i < phase->step_end; i++)
        act_if(phase, true, FZ_PREPARE, i);
    open_epochs(phase);
    for (unsigned i = phase->first_step; i < phase->step_end; i++)
        take_step(phase, i);
    close_epochs(phase);
    for (unsigned i = phase->first_step; i < phase->step_end; i++) {
        act_if(phase, fz_traffics[phase->program->steps[i].traffic].pending, FZ_END_TRAFFIC, i);
        act_if(phase, true, FZ_RELEASE, i);
    }
    act_on_brief_windows(phase, FZ_FREE_WINDOW, 1);
}

void fz_follow(const struct fz_program *program, fz_event_handler *act, void *context)
{
    struct phase phase = {program, act, .context = context};

    for (unsigned i = 0; i < program->window_count; i++)
        act_if(&phase, !is_brief(program, i), FZ_MAKE_WINDOW, i);
    act(context, FZ_BEGIN_PHASES, 0);
    for (; phase.first < program->epoch_count; phase.first = phase.end) {
        phase.end = fz_phase_end(program, phase.first);
        phase.first_step = phase.step_end;
        while (phase.step_end < program->step_count &&
               program->steps[phase.step_end].epoch < phase.end)
            phase.step_end++;
        run_phase(&phase);
    }
    act(context, FZ_END_PHASES, 0);
    for (unsigned i = 0; i < program->window_count; i++)
        act_if(&phase, !is_brief(program, i), FZ_FREE_WINDOW, i);
}
