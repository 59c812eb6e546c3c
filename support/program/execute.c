/* Runs a program: its windows, epochs and traffic. run_steps.c makes its calls. */
#include "support/program/run.h"
#include "support/runtime/runner.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

bool fz_is_rank(const struct rc_window *window, unsigned rank)
{
    return window->size > 0 && (int)rank % window->size == window->rank;
}

static MPI_Comm communicator_for(const struct fz_window *w, MPI_Comm all)
{
    MPI_Comm comm;
    MPI_Comm node;
    int rank = 0;
    int color = 0;

    RC_MPI(MPI_Comm_rank(all, &rank));
    if (w->comm == FZ_SIBLINGS)
        color = rank % 2;
    else if (w->comm == FZ_ONE_RANK)
        color = rank;
    RC_MPI(MPI_Comm_split(all, color, w->comm == FZ_REVERSED ? -rank : rank, &comm));
    if (w->flavour != RC_SHARED)
        return comm;
    RC_MPI(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
    RC_MPI(MPI_Comm_free(&comm));
    return node;
}

static struct fz_elements elements_of(const struct fz_run *run, unsigned region,
                                      unsigned char *image)
{
    return (struct fz_elements){image + run->anchors[region], run->program->regions[region],
                                .outcomes = &run->outcomes[region]};
}

static bool owns(const struct fz_run *run, unsigned window, unsigned region)
{
    const struct fz_region *r = &run->program->regions[region];
    return r->window == window && fz_is_rank(&run->windows[window], r->rank);
}

static void attach_more(struct fz_run *run, unsigned index)
{
    const size_t count = run->program->windows[index].attachments;

    if (count > 0)
        RC_MPI(MPI_Alloc_mem((MPI_Aint)((count + 1) * FZ_ATTACHMENT_STRIDE), MPI_INFO_NULL,
                             &run->attachments[index]));
    for (size_t i = 1; i <= count; i++)
        RC_MPI(MPI_Win_attach(run->windows[index].win,
                              run->attachments[index] + i * FZ_ATTACHMENT_STRIDE,
                              FZ_ATTACHMENT_BYTES));
}

static void detach_more(struct fz_run *run, unsigned index)
{
    const size_t count = run->program->windows[index].attachments;

    for (size_t i = 1; i <= count; i++)
        RC_MPI(MPI_Win_detach(run->windows[index].win,
                              run->attachments[index] + i * FZ_ATTACHMENT_STRIDE));
    if (count > 0)
        RC_MPI(MPI_Free_mem(run->attachments[index]));
}

/* With blanks between them, as rc_info_from takes them. The text holds until the next call. */
static const char *hints_for(const struct fz_window *window)
{
    static char hints[1 << 11];

    if (!fz_hints_of(window))
        return NULL;
    snprintf(hints, sizeof hints, "%s", fz_hints_of(window));
    for (char *separator = hints; (separator = strchr(separator, ';'));)
        *separator = ' ';
    return hints;
}

static void make_window(struct fz_run *run, unsigned index)
{
    const struct fz_program *p = run->program;
    const struct fz_window *w = &p->windows[index];
    const size_t bytes = fz_lay_out(p, index, run->anchors);
    struct fz_memory *memory = &run->window_memories[index];
    unsigned char *image = memset(rc_alloc(bytes, 1), FZ_TARGET_GAP, bytes);

    *memory =
        (struct fz_memory){fz_true_memory(w->memory, bytes), bytes, w->skewed ? FZ_SKEW : 0, NULL};
    if (memory->kind != FZ_USUAL)
        fz_memory_obtain(memory, run->stack, FZ_WINDOW_SLOTS, index);
    run->windows[index] = rc_window_open(&(struct rc_window_spec){
        &rc_flavours[w->flavour], communicator_for(w, run->all), bytes, fz_unit_of(w), memory->skew,
        .hints = hints_for(w), .memory = memory->start});
    attach_more(run, index);
    for (unsigned i = 0; i < p->region_count; i++) {
        if (!owns(run, index, i))
            continue;
        const struct fz_elements elements = elements_of(run, i, image);
        fz_fill(&elements, &run->outcomes[i].old);
    }
    rc_window_store(&run->windows[index], fz_owner_sync(p, index, false), 0, image, bytes);
    free(image);
}

static void check_region(const struct fz_run *run, unsigned region, unsigned char *image)
{
    const struct fz_elements elements = elements_of(run, region, image);
    fz_check_and_wipe("target", &elements, &run->outcomes[region].stored, FZ_TARGET_GAP);
}

/* Some libraries hang if locks with and without MPI_MODE_NOCHECK are mixed. A replay must not do
 * that for a program that does not. The assert is true, since a barrier has followed the last
 * epoch. */
static void load_at_end(const struct fz_run *run, unsigned index, unsigned char *image)
{
    const struct rc_window *window = &run->windows[index];
    const struct rc_sync *sync = fz_owner_sync(run->program, index, true);

    if (!run->program->windows[index].unchecked || !rc_sync_is_passive(sync)) {
        rc_window_load(window, sync, 0, image, window->bytes);
        return;
    }
    RC_MPI(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, window->rank, MPI_MODE_NOCHECK, window->win));
    memcpy(image, window->base, window->bytes);
    RC_MPI(MPI_Win_unlock(window->rank, window->win));
}

static void free_window(struct fz_run *run, unsigned index)
{
    const struct fz_program *p = run->program;
    struct rc_window *window = &run->windows[index];
    unsigned char *image = rc_alloc(window->bytes, 1);
    MPI_Comm comm = window->comm;

    load_at_end(run, index, image);
    for (unsigned i = 0; i < p->region_count; i++)
        if (owns(run, index, i))
            check_region(run, i, image);
    fz_check_gaps("window", image, window->bytes, FZ_TARGET_GAP);
    free(image);
    detach_more(run, index);
    rc_window_close(window);
    if (run->window_memories[index].start)
        fz_memory_release(&run->window_memories[index], "window");
    RC_MPI(MPI_Comm_free(&comm));
}

/* A chained epoch may already be writing to other parts of the window, so only the region's own
 * memory is read. */
static void inspect(struct fz_run *run, unsigned epoch)
{
    const struct fz_program *p = run->program;
    const struct fz_epoch *e = &p->epochs[epoch];

    for (unsigned i = 0; i < p->region_count; i++) {
        if (!owns(run, e->window, i) || !fz_is_inspected(p, epoch, i))
            continue;
        const struct fz_span span = fz_span_of(&p->regions[i], p->regions[i].form);
        const size_t start = run->anchors[i] + span.data_start - span.anchor;
        const size_t bytes = span.data_end - span.data_start;
        unsigned char *image = rc_alloc(start + bytes, 1);
        rc_window_load(&run->windows[e->window], &rc_syncs[e->mode], start, image + start, bytes);
        check_region(run, i, image);
        free(image);
    }
}

static const struct rc_window *window_of(const struct fz_run *run, unsigned epoch)
{
    return &run->windows[run->program->epochs[epoch].window];
}

static void sync_barrier(struct fz_run *run, unsigned epoch)
{
    RC_MPI(MPI_Barrier(window_of(run, epoch)->comm));
}

static void reattach(struct fz_run *run, unsigned epoch)
{
    const struct rc_window *window = window_of(run, epoch);
    const bool locks = fz_is_passive(&run->program->epochs[epoch]);

    if (locks)
        RC_MPI(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, window->rank, 0, window->win));
    RC_MPI(MPI_Win_detach(window->win, window->base));
    RC_MPI(MPI_Win_attach(window->win, window->base, (MPI_Aint)window->bytes));
    if (locks)
        RC_MPI(MPI_Win_unlock(window->rank, window->win));
    sync_barrier(run, epoch);
}

/* A bit for each rank that this one locks or starts on, or else posts to. */
static unsigned ranks_named(const struct fz_run *run, unsigned epoch, bool as_origin)
{
    const struct fz_epoch *e = &run->program->epochs[epoch];
    const struct rc_window *window = window_of(run, epoch);
    const unsigned everyone = (1U << window->size) - 1;

    if (e->locks_all && e->mode == RC_LOCK)
        return fz_is_rank(window, fz_first_origin(run->program, epoch)) ? everyone : 0;
    if (e->locks_all || (e->mode == RC_PSCW && e->group == FZ_EVERYONE))
        return everyone;
    return fz_partners(run->program, epoch, (unsigned)window->rank, (unsigned)window->size,
                       as_origin);
}

static bool takes_part(const struct fz_run *run, unsigned epoch, bool as_origin)
{
    return run->program->epochs[epoch].group != FZ_INVOLVED || ranks_named(run, epoch, as_origin);
}

static void post_or_start(const struct fz_run *run, unsigned epoch, bool as_origin, int asserts)
{
    const struct rc_window *window = window_of(run, epoch);
    const unsigned named = ranks_named(run, epoch, as_origin);
    int ranks[FZ_MAX_RANKS] = {0};
    int count = 0;
    MPI_Group everyone;
    MPI_Group group;

    if (!takes_part(run, epoch, as_origin))
        return;
    for (int rank = 0; rank < window->size; rank++)
        if (named >> rank & 1)
            ranks[count++] = rank;
    RC_MPI(MPI_Win_get_group(window->win, &everyone));
    RC_MPI(MPI_Group_incl(everyone, count, ranks, &group));
    if (as_origin)
        RC_MPI(MPI_Win_start(group, asserts, window->win));
    else
        RC_MPI(MPI_Win_post(group, asserts, window->win));
    if (group != MPI_GROUP_EMPTY)
        RC_MPI(MPI_Group_free(&group));
    RC_MPI(MPI_Group_free(&everyone));
}

static void open_epoch(struct fz_run *run, unsigned epoch)
{
    const unsigned mode = run->program->epochs[epoch].mode;
    const int asserts = fz_mpi_asserts(fz_true_asserts(run->program, epoch)) & ~MPI_MODE_NOSUCCEED;
    const struct rc_window *window = window_of(run, epoch);

    if (mode == RC_FENCE) {
        RC_MPI(MPI_Win_fence(asserts, window->win));
    } else if (mode == RC_LOCK_ALL) {
        RC_MPI(MPI_Win_lock_all(asserts, window->win));
    } else if (mode == RC_PSCW) {
        post_or_start(run, epoch, false, asserts);
        if (asserts & MPI_MODE_NOCHECK)
            sync_barrier(run, epoch);
        post_or_start(run, epoch, true, asserts & MPI_MODE_NOCHECK);
    } else {
        for (int rank = 0; rank < window->size; rank++)
            if (ranks_named(run, epoch, true) >> rank & 1)
                RC_MPI(MPI_Win_lock(mode == RC_LOCK ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, rank,
                                    asserts, window->win));
    }
}

static void complete_and_wait(const struct fz_run *run, unsigned epoch)
{
    MPI_Win win = window_of(run, epoch)->win;

    if (takes_part(run, epoch, true))
        RC_MPI(MPI_Win_complete(win));
    if (!takes_part(run, epoch, false))
        return;
    if (!run->program->epochs[epoch].polls)
        RC_MPI(MPI_Win_wait(win));
    for (int done = !run->program->epochs[epoch].polls; !done; sched_yield())
        RC_MPI_POLL(MPI_Win_test(win, &done));
}

static void close_epoch(struct fz_run *run, unsigned epoch)
{
    const unsigned mode = run->program->epochs[epoch].mode;
    const int asserts = fz_mpi_asserts(fz_true_asserts(run->program, epoch)) & MPI_MODE_NOSUCCEED;
    const struct rc_window *window = window_of(run, epoch);

    if (mode == RC_FENCE) {
        RC_MPI(MPI_Win_fence(asserts, window->win));
    } else if (mode == RC_LOCK_ALL) {
        RC_MPI(MPI_Win_unlock_all(window->win));
    } else if (mode == RC_PSCW) {
        complete_and_wait(run, epoch);
    } else {
        for (int rank = 0; rank < window->size; rank++)
            if (ranks_named(run, epoch, true) >> rank & 1)
                RC_MPI(MPI_Win_unlock(rank, window->win));
    }
}

static int word_of(int rank, unsigned step, int index)
{
    return rank + FZ_MAX_RANKS * ((int)step + index);
}

static void end_traffic(struct fz_run *run, unsigned step)
{
    const struct fz_traffic *traffic = &fz_traffics[run->program->steps[step].traffic];
    const struct rc_window *window = window_of(run, run->program->steps[step].epoch);
    const int sender = ((traffic->reduces ? 0 : window->rank) + window->size - 1) % window->size;
    struct fz_messages *m = &run->messages[step];
    int i = 0;

    for (size_t k = 0; traffic->pending && k < RC_COUNT(m->requests); k++)
        RC_MPI(MPI_Wait(&m->requests[k], MPI_STATUS_IGNORE));
    while (i + 1 < traffic->ints && m->received[i] == word_of(sender, step, i))
        i++;
    RC_CHECK("message", m->received[i] == word_of(sender, step, i),
             "element %d of the %s should be %d, found %d", i, traffic->name,
             word_of(sender, step, i), m->received[i]);
    free(m->sent);
    free(m->received);
}

/* A library may wrongly send a window's internal messages on the user's communicator. The receive
 * uses wildcards, so that it would catch one. */
static void send_and_receive(const struct fz_traffic *traffic, const struct rc_window *window,
                             struct fz_messages *m)
{
    const int next = (window->rank + 1) % window->size;
    const int count = traffic->ints;

    if (traffic->reduces && traffic->pending) {
        RC_MPI(MPI_Iallreduce(m->sent, m->received, count, MPI_INT, MPI_MAX, window->comm,
                              m->requests));
    } else if (traffic->reduces) {
        RC_MPI(MPI_Allreduce(m->sent, m->received, count, MPI_INT, MPI_MAX, window->comm));
    } else if (traffic->pending) {
        RC_MPI(MPI_Irecv(m->received, count, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, window->comm,
                         m->requests));
        RC_MPI(MPI_Isend(m->sent, count, MPI_INT, next, 0, window->comm, m->requests + 1));
    } else {
        RC_MPI(MPI_Sendrecv(m->sent, count, MPI_INT, next, 0, m->received, count, MPI_INT,
                            MPI_ANY_SOURCE, MPI_ANY_TAG, window->comm, MPI_STATUS_IGNORE));
    }
}

static void start_traffic(struct fz_run *run, unsigned step)
{
    const struct fz_step *s = &run->program->steps[step];
    const struct fz_traffic *traffic = &fz_traffics[s->traffic];
    const struct rc_window *window = window_of(run, s->epoch);
    struct fz_messages *m = &run->messages[step];

    if (s->traffic == FZ_BARRIER) {
        sync_barrier(run, s->epoch);
        return;
    }
    *m = (struct fz_messages){rc_alloc((size_t)traffic->ints, sizeof(int)),
                              rc_alloc((size_t)traffic->ints, sizeof(int)),
                              {MPI_REQUEST_NULL, MPI_REQUEST_NULL}};
    for (int i = 0; i < traffic->ints; i++)
        m->sent[i] = word_of(window->rank, step, i);
    send_and_receive(traffic, window, m);
    if (!traffic->pending)
        end_traffic(run, step);
}

static void act(void *context, enum fz_event event, unsigned index)
{
    static void (*const actors[FZ_EVENT_COUNT])(struct fz_run *, unsigned) = {
        [FZ_MAKE_WINDOW] = make_window, [FZ_FREE_WINDOW] = free_window,
        [FZ_REATTACH] = reattach,       [FZ_OPEN] = open_epoch,
        [FZ_CLOSE] = close_epoch,       [FZ_SYNC_BARRIER] = sync_barrier,
        [FZ_INSPECT] = inspect,         [FZ_PREPARE] = fz_prepare,
        [FZ_ISSUE] = fz_issue,          [FZ_FINISH] = fz_finish,
        [FZ_AWAIT] = fz_await,          [FZ_CHECK] = fz_check_buffers,
        [FZ_RELEASE] = fz_release,      [FZ_START_TRAFFIC] = start_traffic,
        [FZ_END_TRAFFIC] = end_traffic,
    };
    struct fz_run *run = context;
    const struct fz_step *step = &run->program->steps[index];

    if (event >= FZ_PREPARE && event <= FZ_RELEASE &&
        !fz_is_rank(window_of(run, step->epoch), step->rank))
        return;
    if (actors[event])
        actors[event](run, index);
}

void fz_execute(const struct fz_program *program, MPI_Comm world)
{
    struct rc_case everyone = {.comm = world};
    struct fz_slots stack;
    struct fz_run run = {program, .stack = &stack};

    /* If this rank left the case after a failed call, ranks on the program's other communicators
     * would wait for it forever. So a failed call ends the launch. */
    rc_case_exit = NULL;
    RC_MPI(MPI_Comm_rank(world, &everyone.rank));
    run.all = rc_first_ranks(&everyone, (int)program->ranks);
    if (run.all == MPI_COMM_NULL)
        return;
    run.outcomes = fz_outcomes_of(program);
    fz_follow(program, act, &run);
    free(run.outcomes);
    RC_MPI(MPI_Comm_free(&run.all));
}
