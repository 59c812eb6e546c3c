#include "support/program/program.h"

bool fz_is_passive(const struct fz_epoch *epoch)
{
    return rc_sync_is_passive(&rc_syncs[epoch->mode]);
}

unsigned fz_phase_of(const struct fz_program *program, unsigned epoch)
{
    while (epoch > 0 && program->epochs[epoch].overlap)
        epoch--;
    return epoch;
}

unsigned fz_phase_end(const struct fz_program *program, unsigned epoch)
{
    do
        epoch++;
    while (epoch < program->epoch_count && program->epochs[epoch].overlap);
    return epoch;
}

const struct fz_epoch *fz_beside(const struct fz_program *program, unsigned epoch, int direction)
{
    for (int i = (int)epoch + direction; i >= 0 && i < (int)program->epoch_count; i += direction)
        if (program->epochs[i].window == program->epochs[epoch].window)
            return &program->epochs[i];
    return NULL;
}

/* Returns the window's first or last epoch, which decides how owners fill and check their memory.
 * With FZ_INVOLVED, some owners make no call in an epoch, so it neither publishes their stores nor
 * shows them what earlier epochs wrote. Such an epoch is skipped. */
static const struct fz_epoch *outer_epoch(const struct fz_program *p, unsigned window, bool last)
{
    const struct fz_epoch *found = NULL;

    for (const struct fz_epoch *e = p->epochs; e < p->epochs + p->epoch_count; e++)
        if (e->window == window && e->group != FZ_INVOLVED && (last || !found))
            found = e;
    return found;
}

const struct rc_sync *fz_owner_sync(const struct fz_program *program, unsigned window, bool last)
{
    const struct fz_epoch *outer = outer_epoch(program, window, last);
    return &rc_syncs[outer ? outer->mode : RC_PSCW];
}

bool fz_is_chained(const struct fz_program *program, unsigned epoch)
{
    const struct fz_epoch *before = fz_beside(program, epoch, -1);
    return program->epochs[epoch].chained && before && before->mode == RC_FENCE;
}

/* To detach and attach its memory, the owner must synchronise with the epochs before and after. In
 * the separate memory model one kind of synchronisation cannot serve both an active and a passive
 * epoch, so the wish to reattach is ignored between those. */
bool fz_reattaches(const struct fz_program *program, unsigned epoch)
{
    const struct fz_epoch *e = &program->epochs[epoch];
    const struct fz_epoch *before = fz_beside(program, epoch, -1);

    if (!e->reattaches || e->group == FZ_INVOLVED || fz_is_chained(program, epoch))
        return false;
    return !before || (before->group != FZ_INVOLVED && fz_is_passive(before) == fz_is_passive(e));
}

int fz_mpi_asserts(unsigned asserts)
{
    return (asserts & FZ_NOCHECK ? MPI_MODE_NOCHECK : 0) |
           (asserts & FZ_NOSTORE ? MPI_MODE_NOSTORE : 0) |
           (asserts & FZ_NOPUT ? MPI_MODE_NOPUT : 0) |
           (asserts & FZ_NOPRECEDE ? MPI_MODE_NOPRECEDE : 0) |
           (asserts & FZ_NOSUCCEED ? MPI_MODE_NOSUCCEED : 0);
}

/* Without MPI_MODE_NOSUCCEED, a fence may open an epoch, and a lock or start would lie inside it.
 */
static unsigned fence_asserts(const struct fz_program *p, unsigned epoch, unsigned wanted)
{
    const struct fz_epoch *next = fz_beside(p, epoch, 1);

    if (fz_is_chained(p, epoch))
        wanted &= FZ_NOSUCCEED;
    if (next && next->mode != RC_FENCE)
        return wanted | FZ_NOSUCCEED;
    if (next && fz_is_chained(p, (unsigned)(next - p->epochs)))
        return wanted & ~(unsigned)FZ_NOSUCCEED;
    return wanted;
}

unsigned fz_true_asserts(const struct fz_program *program, unsigned epoch)
{
    static const unsigned taken[RC_MODE_COUNT] = {FZ_NOCHECK, FZ_NOCHECK, FZ_NOCHECK,
                                                  FZ_ALL_ASSERTS & ~FZ_NOCHECK,
                                                  FZ_NOCHECK | FZ_NOSTORE | FZ_NOPUT};
    const struct fz_epoch *e = &program->epochs[epoch];
    const struct fz_epoch *first = outer_epoch(program, e->window, false);
    unsigned asserts = e->asserts & taken[e->mode];

    if (!first || first >= e)
        asserts &= ~(unsigned)FZ_NOSTORE;
    for (const struct fz_step *s = program->steps; s < program->steps + program->step_count; s++) {
        if (s->epoch != epoch)
            continue;
        if (rc_calls[s->call].effect != RC_READS)
            asserts &= ~(unsigned)FZ_NOPUT;
        if (e->mode == RC_LOCK && s->rank != fz_first_origin(program, epoch))
            asserts &= ~(unsigned)FZ_NOCHECK;
    }
    return e->mode == RC_FENCE ? fence_asserts(program, epoch, asserts) : asserts;
}

unsigned fz_first_origin(const struct fz_program *program, unsigned epoch)
{
    for (unsigned i = 0; i < program->step_count; i++)
        if (program->steps[i].epoch == epoch)
            return program->steps[i].rank;
    return 0;
}

unsigned fz_partners(const struct fz_program *program, unsigned epoch, unsigned rank, unsigned size,
                     bool as_origin)
{
    unsigned partners = 0;

    for (const struct fz_step *s = program->steps; s < program->steps + program->step_count; s++) {
        const unsigned origin = s->rank % size;
        const unsigned target = program->regions[s->region].rank % size;
        if (s->epoch == epoch && rank == (as_origin ? origin : target))
            partners |= 1U << (as_origin ? target : origin);
    }
    return partners;
}

static bool flush_covers(const struct fz_program *p, const struct fz_step *flush,
                         const struct fz_step *step)
{
    if (flush->epoch != step->epoch || flush->rank != step->rank)
        return false;
    if (flush->finish == FZ_FLUSH || flush->finish == FZ_FLUSH_LOCAL)
        return p->regions[flush->region].rank == p->regions[step->region].rank;
    return flush->finish == FZ_FLUSH_ALL || flush->finish == FZ_FLUSH_LOCAL_ALL;
}

const struct fz_step *fz_finisher(const struct fz_program *program, const struct fz_step *step)
{
    if (step->finish != FZ_LATER)
        return step->finish == FZ_AT_END || step->finish == FZ_WAIT_LATE ? NULL : step;
    for (const struct fz_step *s = step; s < program->steps + program->step_count; s++)
        if (flush_covers(program, s, step))
            return s;
    return NULL;
}

/* A get is also complete at its target once its data has arrived. If the second step has another
 * origin, that rank needs a barrier to know of the completion. */
bool fz_is_over_before(const struct fz_program *program, const struct fz_step *first,
                       const struct fz_step *second)
{
    const struct fz_step *finisher = fz_finisher(program, first);

    if (!finisher || (finisher->finish != FZ_FLUSH && finisher->finish != FZ_FLUSH_ALL &&
                      rc_calls[first->call].effect != RC_READS))
        return false;
    for (const struct fz_step *s = finisher; s < second; s++)
        if (first->rank == second->rank || (s->epoch == first->epoch && s->traffic == FZ_BARRIER))
            return true;
    return false;
}

const struct fz_step *fz_last_step(const struct fz_program *program, unsigned region)
{
    const struct fz_step *step = program->steps + program->step_count - 1;

    while (step->region != region)
        step--;
    return step;
}
