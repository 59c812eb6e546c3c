/* Writes a program's main as C: its windows, epochs and traffic. source_steps.c writes its calls.
 */
#include "support/program/source.h"

#include <stdlib.h>
#include <string.h>

static struct fz_phrase comm_of(const struct fz_writer *w, unsigned window)
{
    return fz_has_own_comm(&w->program->windows[window]) ? fz_phrase("comm%u", window)
                                                         : fz_phrase("MPI_COMM_WORLD");
}

static struct fz_phrase size_of(const struct fz_writer *w, unsigned window)
{
    return fz_has_own_comm(&w->program->windows[window]) ? fz_phrase("size%u", window)
                                                         : fz_phrase("%u", w->program->ranks);
}

static void write_comm(struct fz_writer *w, unsigned i)
{
    const struct fz_window *window = &w->program->windows[i];
    const bool splits_twice = window->comm != FZ_SAME && window->flavour == RC_SHARED;
    const struct fz_phrase split = fz_phrase("%s%u", splits_twice ? "split" : "comm", i);

    fz_line(w, "MPI_Comm comm%u%s;", i, splits_twice ? fz_phrase(", split%u", i).text : "");
    if (window->comm != FZ_SAME)
        fz_line(w, "MPI_Comm_split(MPI_COMM_WORLD, %s, &%s);", fz_comms[window->comm].text,
                split.text);
    if (window->flavour == RC_SHARED)
        fz_line(w, "MPI_Comm_split_type(%s, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm%u);",
                splits_twice ? split.text : "MPI_COMM_WORLD", i);
    if (splits_twice)
        fz_line(w, "MPI_Comm_free(&split%u);", i);
    fz_line(w, "int rank%u, size%u;", i, i);
    fz_line(w, "MPI_Comm_rank(comm%u, &rank%u);", i, i);
    fz_line(w, "MPI_Comm_size(comm%u, &size%u);", i, i);
}

static size_t bytes_of(const struct fz_writer *w, unsigned window)
{
    size_t anchors[FZ_MAX_ITEMS];
    return fz_lay_out(w->program, window, anchors);
}

static bool has_room(const struct fz_window *window)
{
    return window->flavour == RC_CREATE || window->flavour == RC_DYNAMIC;
}

static void write_window_room(struct fz_writer *w, unsigned i, bool making)
{
    const struct fz_window *window = &w->program->windows[i];
    const unsigned memory = fz_true_memory(window->memory, bytes_of(w, i));

    (making ? fz_write_room : fz_write_room_end)(w, fz_phrase("win%u", i).text,
                                                 memory == FZ_USUAL ? FZ_ALLOC_MEM : memory,
                                                 bytes_of(w, i) + (window->skewed ? FZ_SKEW : 0));
}

static void write_creation(struct fz_writer *w, unsigned i, const char *where)
{
    const struct fz_window *window = &w->program->windows[i];
    const size_t bytes = bytes_of(w, i);
    const int unit = fz_unit_of(window);

    fz_line(w, "MPI_Win win%u;", i);
    if (!has_room(window)) {
        fz_line(w, "char *base%u;", i);
        fz_line(w, "MPI_Win_allocate%s(%zu, %d, %s, &base%u, &win%u);",
                window->flavour == RC_SHARED ? "_shared" : "", bytes, unit, where, i, i);
        return;
    }
    write_window_room(w, i, true);
    fz_line(w, "char *base%u = win%u_room%s;", i, i,
            window->skewed ? fz_phrase(" + %d", FZ_SKEW).text : "");
    if (window->flavour == RC_CREATE) {
        fz_line(w, "MPI_Win_create(base%u, %zu, %d, %s, &win%u);", i, bytes, unit, where, i);
        return;
    }
    fz_line(w, "MPI_Aint address%u, start%u[%u];", i, i, w->program->ranks);
    fz_line(w, "MPI_Win_create_dynamic(%s, &win%u);", where, i);
    fz_line(w, "MPI_Win_attach(win%u, base%u, %zu);", i, i, bytes);
    fz_line(w, "MPI_Get_address(base%u, &address%u);", i, i);
    fz_line(w, "MPI_Allgather(&address%u, 1, MPI_AINT, start%u, 1, MPI_AINT, %s);", i, i,
            comm_of(w, i).text);
    if (window->attachments == 0)
        return;
    fz_line(w, "char *more%u = malloc(%u * %dL);", i, window->attachments + 1,
            FZ_ATTACHMENT_STRIDE);
    fz_line(w, "for (long i = 1; i <= %u; i++) MPI_Win_attach(win%u, more%u + i * %d, %d);",
            window->attachments, i, i, FZ_ATTACHMENT_STRIDE, FZ_ATTACHMENT_BYTES);
}

static void write_own_lock(struct fz_writer *w, unsigned window, const struct rc_sync *sync,
                           bool opening)
{
    if (rc_sync_is_passive(sync) && opening)
        fz_line(w, "MPI_Win_lock(MPI_LOCK_EXCLUSIVE, %s, 0, win%u);", fz_own_rank(w, window).text,
                window);
    else if (rc_sync_is_passive(sync))
        fz_line(w, "MPI_Win_unlock(%s, win%u);", fz_own_rank(w, window).text, window);
}

static void write_region_access(struct fz_writer *w, unsigned region, bool checking)
{
    const struct fz_region *r = &w->program->regions[region];
    const struct fz_outcomes *o = &w->outcomes[region];
    const struct fz_array array = {fz_phrase("target%u", region), region, .form = r->form};
    const bool only_read =
        o->step_count == 1 && rc_calls[o->steps[0].step->call].effect == RC_READS;

    w->guard = fz_being_rank(w, r->window, r->rank);
    if (!checking)
        fz_write_fill(w, &array, fz_phrase("before%u", region).text);
    else if (w->checks_targets)
        fz_write_check(w, &array, fz_phrase("%s%u", only_read ? "before" : "after", region).text,
                       o->stored.count);
    w->guard = (struct fz_phrase){""};
}

static void write_filling(struct fz_writer *w, unsigned window)
{
    const struct fz_program *p = w->program;

    write_own_lock(w, window, fz_owner_sync(p, window, false), true);
    fz_line(w, "memset(base%u, GAP, %zu);", window, bytes_of(w, window));
    for (unsigned i = 0; i < p->region_count; i++)
        if (p->regions[i].window == window)
            fz_line(w, "T%u *target%u = (T%u *)(base%u + %zu);", i, i, i, window,
                    fz_anchor_of(w, i));
    for (unsigned i = 0; i < p->region_count; i++)
        if (p->regions[i].window == window)
            write_region_access(w, i, false);
    write_own_lock(w, window, fz_owner_sync(p, window, false), false);
}

static void write_window(struct fz_writer *w, unsigned i)
{
    const char *hint = fz_hints_of(&w->program->windows[i]);

    if (fz_has_own_comm(&w->program->windows[i]))
        write_comm(w, i);
    if (hint) {
        fz_line(w, "MPI_Info info%u;", i);
        fz_line(w, "MPI_Info_create(&info%u);", i);
    }
    for (const char *key = hint; key && *key; key += strspn(key, ";")) {
        const char *value = strchr(key, '=') + 1;
        fz_line(w, "MPI_Info_set(info%u, \"%.*s\", \"%.*s\");", i, (int)(value - 1 - key), key,
                (int)strcspn(value, ";"), value);
        key += strcspn(key, ";");
    }
    write_creation(w, i,
                   fz_phrase("%s, %s", hint ? fz_phrase("info%u", i).text : "MPI_INFO_NULL",
                             comm_of(w, i).text)
                       .text);
    if (hint)
        fz_line(w, "MPI_Info_free(&info%u);", i);
    write_filling(w, i);
}

/* Taking the lock may be what hangs, so the owner takes it even if it has nothing to check. */
static void write_window_end(struct fz_writer *w, unsigned window)
{
    const struct fz_program *p = w->program;

    if (p->windows[window].unchecked && rc_sync_is_passive(fz_owner_sync(p, window, true)))
        fz_line(w, "MPI_Win_lock(MPI_LOCK_EXCLUSIVE, %s, MPI_MODE_NOCHECK, win%u);",
                fz_own_rank(w, window).text, window);
    else
        write_own_lock(w, window, fz_owner_sync(p, window, true), true);
    for (unsigned i = 0; i < p->region_count; i++)
        if (p->regions[i].window == window)
            write_region_access(w, i, true);
    if (w->checks_gaps)
        fz_line(w, "check_gaps(\"window\", base%u, %zu, GAP);", window, bytes_of(w, window));
    write_own_lock(w, window, fz_owner_sync(p, window, true), false);
    if (p->windows[window].flavour == RC_DYNAMIC) {
        fz_line(w, "MPI_Barrier(%s);", comm_of(w, window).text);
        fz_line(w, "MPI_Win_detach(win%u, base%u);", window, window);
    }
    fz_line(w, "MPI_Win_free(&win%u);", window);
    if (p->windows[window].attachments)
        fz_line(w, "free(more%u);", window);
    if (has_room(&p->windows[window]))
        write_window_room(w, window, false);
    if (fz_has_own_comm(&p->windows[window]))
        fz_line(w, "MPI_Comm_free(&comm%u);", window);
}

/* A check that looks at gaps wipes the elements, and so can be made only once. */
static void write_inspection(struct fz_writer *w, unsigned epoch)
{
    const struct fz_program *p = w->program;
    const struct fz_epoch *e = &p->epochs[epoch];

    write_own_lock(w, e->window, &rc_syncs[e->mode], true);
    for (unsigned i = 0; i < p->region_count; i++)
        if (fz_is_inspected(p, epoch, i) && !w->checks_gaps)
            write_region_access(w, i, true);
    write_own_lock(w, e->window, &rc_syncs[e->mode], false);
}

static void write_sync_barrier(struct fz_writer *w, unsigned epoch)
{
    fz_line(w, "MPI_Barrier(%s);", comm_of(w, w->program->epochs[epoch].window).text);
}

static void write_reattachment(struct fz_writer *w, unsigned epoch)
{
    const struct fz_epoch *e = &w->program->epochs[epoch];

    write_own_lock(w, e->window, &rc_syncs[e->mode], true);
    fz_line(w, "MPI_Win_detach(win%u, base%u);", e->window, e->window);
    fz_line(w, "MPI_Win_attach(win%u, base%u, %zu);", e->window, e->window, bytes_of(w, e->window));
    write_own_lock(w, e->window, &rc_syncs[e->mode], false);
    write_sync_barrier(w, epoch);
}

static struct fz_phrase asserts_of(unsigned asserts)
{
    static const char *const names[] = {"NOCHECK", "NOSTORE", "NOPUT", "NOPRECEDE", "NOSUCCEED"};
    struct fz_phrase text = {""};

    for (size_t i = 0; i < RC_COUNT(names); i++)
        if (asserts >> i & 1)
            text = fz_phrase("%s%sMPI_MODE_%s", text.text, text.text[0] ? " | " : "", names[i]);
    return asserts ? text : fz_phrase("0");
}

/* A C condition that holds on the origins, or else the targets, of the epoch's steps; "" if it has
 * no steps. */
static struct fz_phrase taking_part(const struct fz_writer *w, unsigned epoch, bool as_origin)
{
    const struct fz_program *p = w->program;
    struct fz_phrase any = {""};

    for (const struct fz_step *step = p->steps; step < p->steps + p->step_count; step++) {
        const struct fz_phrase one = fz_being_rank(
            w, p->epochs[epoch].window, as_origin ? step->rank : p->regions[step->region].rank);
        if (step->epoch == epoch && !strstr(any.text, one.text))
            any = fz_phrase("%s%s%s", any.text, any.text[0] ? " || " : "", one.text);
    }
    return any;
}

static void write_locks(struct fz_writer *w, unsigned index, bool opening)
{
    const struct fz_program *p = w->program;
    const struct fz_epoch *e = &p->epochs[index];
    struct fz_phrase loop = {""};
    struct fz_phrase target = {""};

    for (const struct fz_step *step = p->steps; step < p->steps + p->step_count; step++)
        if (step->epoch == index)
            target = fz_rank_in(w, e->window, p->regions[step->region].rank);
    if (e->locks_all) {
        loop = fz_phrase("for (int i = 0; i < %s; i++) ", size_of(w, e->window).text);
        target = fz_phrase("i");
    }
    if (!e->locks_all)
        w->guard = taking_part(w, index, true);
    else if (e->mode == RC_LOCK)
        w->guard = fz_being_rank(w, e->window, fz_first_origin(p, index));
    if (target.text[0] && opening)
        fz_line(w, "%sMPI_Win_lock(MPI_LOCK_%s, %s, %s, win%u);", loop.text,
                e->mode == RC_LOCK ? "EXCLUSIVE" : "SHARED", target.text,
                asserts_of(fz_true_asserts(p, index)).text, e->window);
    else if (target.text[0])
        fz_line(w, "%sMPI_Win_unlock(%s, win%u);", loop.text, target.text, e->window);
}

/* Sets the guard of a post or start, or of the call that ends it. False if no rank makes it. */
static bool guard_partners(struct fz_writer *w, unsigned epoch, bool as_origin)
{
    const bool all = w->program->epochs[epoch].group != FZ_INVOLVED;

    w->guard = all ? (struct fz_phrase){""} : taking_part(w, epoch, as_origin);
    return all || w->guard.text[0];
}

/* An expression with a bit for each partner. */
static struct fz_phrase partners_of(const struct fz_writer *w, unsigned epoch, bool as_origin)
{
    const struct fz_program *p = w->program;
    const unsigned window = p->epochs[epoch].window;
    struct fz_phrase all = {""};

    for (const struct fz_step *step = p->steps; step < p->steps + p->step_count; step++) {
        const unsigned target = p->regions[step->region].rank;
        const struct fz_phrase one =
            fz_phrase("(%s) << %s", fz_being_rank(w, window, as_origin ? step->rank : target).text,
                      fz_rank_in(w, window, as_origin ? target : step->rank).text);
        if (step->epoch == epoch && !strstr(all.text, one.text))
            all = fz_phrase("%s%s%s", all.text, all.text[0] ? " | " : "", one.text);
    }
    if (p->epochs[epoch].group == FZ_EVERYONE)
        return fz_phrase("~0");
    return all.text[0] ? all : fz_phrase("0");
}

static void write_post_and_start(struct fz_writer *w, unsigned epoch, unsigned asserts)
{
    const unsigned window = w->program->epochs[epoch].window;

    if (guard_partners(w, epoch, false))
        fz_line(w, "with_ranks(%s, MPI_Win_post, %s, win%u);", partners_of(w, epoch, false).text,
                asserts_of(asserts).text, window);
    w->guard = (struct fz_phrase){""};
    if (asserts & FZ_NOCHECK)
        write_sync_barrier(w, epoch);
    if (guard_partners(w, epoch, true))
        fz_line(w, "with_ranks(%s, MPI_Win_start, %s, win%u);", partners_of(w, epoch, true).text,
                asserts_of(asserts & FZ_NOCHECK).text, window);
}

static void write_complete_and_wait(struct fz_writer *w, unsigned epoch)
{
    const struct fz_epoch *e = &w->program->epochs[epoch];

    if (guard_partners(w, epoch, true))
        fz_line(w, "MPI_Win_complete(win%u);", e->window);
    if (!guard_partners(w, epoch, false))
        return;
    if (e->polls)
        fz_line(w, "for (int done = 0; !done;) MPI_Win_test(win%u, &done);", e->window);
    else
        fz_line(w, "MPI_Win_wait(win%u);", e->window);
}

static void write_opening(struct fz_writer *w, unsigned index)
{
    const struct fz_epoch *epoch = &w->program->epochs[index];
    const unsigned asserts = fz_true_asserts(w->program, index) & ~(unsigned)FZ_NOSUCCEED;

    if (epoch->mode == RC_FENCE || epoch->mode == RC_LOCK_ALL)
        fz_line(w, "MPI_Win_%s(%s, win%u);", rc_syncs[epoch->mode].name, asserts_of(asserts).text,
                epoch->window);
    else if (epoch->mode == RC_PSCW)
        write_post_and_start(w, index, asserts);
    else
        write_locks(w, index, true);
}

static void write_closing(struct fz_writer *w, unsigned index)
{
    const struct fz_epoch *epoch = &w->program->epochs[index];

    if (epoch->mode == RC_FENCE)
        fz_line(w, "MPI_Win_fence(%s, win%u);",
                asserts_of(fz_true_asserts(w->program, index) & FZ_NOSUCCEED).text, epoch->window);
    else if (epoch->mode == RC_LOCK_ALL)
        fz_line(w, "MPI_Win_unlock_all(win%u);", epoch->window);
    else if (epoch->mode == RC_PSCW)
        write_complete_and_wait(w, index);
    else
        write_locks(w, index, false);
}

static void write_traffic_end(struct fz_writer *w, unsigned step)
{
    const struct fz_traffic *traffic = &fz_traffics[w->program->steps[step].traffic];
    const unsigned window = w->program->epochs[w->program->steps[step].epoch].window;
    const struct fz_phrase size = size_of(w, window);
    const struct fz_phrase sender =
        traffic->reduces
            ? fz_phrase("%s - 1", size.text)
            : fz_phrase("(%s + %s - 1) %% %s", fz_own_rank(w, window).text, size.text, size.text);

    for (int i = 0; traffic->pending && i < (traffic->reduces ? 1 : 2); i++)
        fz_line(w, "MPI_Wait(&pending%u[%d], MPI_STATUS_IGNORE);", step, i);
    if (w->checks_messages)
        fz_line(w, "for (int i = 0; i < %d; i++) check_word(i, in%u[i], %s + %d * (%u + i));",
                traffic->ints, step, sender.text, FZ_MAX_RANKS, step);
}

static void write_exchange(struct fz_writer *w, unsigned step, unsigned window)
{
    const struct fz_traffic *traffic = &fz_traffics[w->program->steps[step].traffic];
    const struct fz_phrase comm = comm_of(w, window);
    const struct fz_phrase out =
        fz_phrase("out%u, %d, MPI_INT, (%s + 1) %% %s, 0", step, traffic->ints,
                  fz_own_rank(w, window).text, size_of(w, window).text);
    const struct fz_phrase in = fz_phrase("in%u, %d, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, %s",
                                          step, traffic->ints, comm.text);

    if (traffic->reduces) {
        fz_line(w, "MPI_%sllreduce(out%u, in%u, %d, MPI_INT, MPI_MAX, %s%s);",
                traffic->pending ? "Ia" : "A", step, step, traffic->ints, comm.text,
                traffic->pending ? fz_phrase(", pending%u", step).text : "");
    } else if (traffic->pending) {
        fz_line(w, "MPI_Irecv(%s, pending%u);", in.text, step);
        fz_line(w, "MPI_Isend(%s, %s, pending%u + 1);", out.text, comm.text, step);
    } else {
        fz_line(w, "MPI_Sendrecv(%s, %s, MPI_STATUS_IGNORE);", out.text, in.text);
    }
}

static void write_traffic(struct fz_writer *w, unsigned step)
{
    const struct fz_step *s = &w->program->steps[step];
    const struct fz_traffic *traffic = &fz_traffics[s->traffic];
    const unsigned window = w->program->epochs[s->epoch].window;

    if (s->traffic == FZ_BARRIER) {
        write_sync_barrier(w, s->epoch);
        return;
    }
    fz_line(w, "static int out%u[%d], in%u[%d];", step, traffic->ints, step, traffic->ints);
    fz_line(w, "for (int i = 0; i < %d; i++) out%u[i] = %s + %d * (%u + i);", traffic->ints, step,
            fz_own_rank(w, window).text, FZ_MAX_RANKS, step);
    if (traffic->pending)
        fz_line(w, "MPI_Request pending%u[2];", step);
    write_exchange(w, step, window);
    if (!traffic->pending)
        write_traffic_end(w, step);
}

/* Writes the loop that looks for heap growth. A pool can take another chunk at any time, but a leak
 * shows in every span of rounds, so the span that grew least counts. Making a window costs far more
 * than an epoch does, so windows get fewer rounds. */
static void write_rounds(struct fz_writer *w, unsigned unused)
{
    (void)unused;
    if (!w->checks_growth)
        return;
    fz_line(w, "long span = %d, least = 1L << 30;", w->program->windows[0].brief ? 50 : 500);
    fz_line(w, "for (long n = 1, level = 0; n <= 4 * span; n++) {");
    fz_line(w, "if (n %% span == 1) level = heap_in_use();");
}

static void write_rounds_end(struct fz_writer *w, unsigned unused)
{
    (void)unused;
    if (!w->checks_growth)
        return;
    fz_line(w,
            "if (n %% span == 0 && heap_in_use() - level < least) least = heap_in_use() - level;");
    fz_line(w, "}");
    fz_line(w, "if (least / span >= 16 && !wrong++)");
    fz_line(w, "    printf(\"not ok - heap: expected no growth, found %%ld bytes a round\\n\", "
               "least / span);");
}

/* Every rank makes the buffers of a step, so that they are in scope wherever they are needed. */
static void act(void *context, enum fz_event event, unsigned index)
{
    static void (*const writers[FZ_EVENT_COUNT])(struct fz_writer *, unsigned) = {
        [FZ_MAKE_WINDOW] = write_window,      [FZ_FREE_WINDOW] = write_window_end,
        [FZ_REATTACH] = write_reattachment,   [FZ_OPEN] = write_opening,
        [FZ_CLOSE] = write_closing,           [FZ_SYNC_BARRIER] = write_sync_barrier,
        [FZ_INSPECT] = write_inspection,      [FZ_PREPARE] = fz_write_preparation,
        [FZ_ISSUE] = fz_write_call,           [FZ_FINISH] = fz_write_finish,
        [FZ_AWAIT] = fz_write_wait,           [FZ_CHECK] = fz_write_buffer_checks,
        [FZ_RELEASE] = fz_write_release,      [FZ_START_TRAFFIC] = write_traffic,
        [FZ_END_TRAFFIC] = write_traffic_end, [FZ_BEGIN_PHASES] = write_rounds,
        [FZ_END_PHASES] = write_rounds_end,
    };
    struct fz_writer *w = context;
    const struct fz_step *step = &w->program->steps[index];

    if (event > FZ_PREPARE && event < FZ_RELEASE)
        w->guard = fz_being_rank(w, w->program->epochs[step->epoch].window, step->rank);
    writers[event](w, index);
    w->guard = (struct fz_phrase){""};
}

static bool is_among(const char *check, const char *checks)
{
    return strstr(checks, fz_phrase(" %s ", check).text) != NULL;
}

static bool has_spare_room(const struct fz_program *p)
{
    for (const struct fz_step *step = p->steps; step < p->steps + p->step_count; step++) {
        const struct fz_region *region = &p->regions[step->region];
        if (fz_capacity(region->form, region->count) > region->count ||
            fz_capacity(step->result, region->count) > region->count)
            return true;
    }
    return false;
}

void fz_write_source(const struct fz_program *program, const char *check, FILE *file)
{
    /* The spare room of a side is checked as a gap. */
    if (has_spare_room(program) && is_among(check, " target result "))
        check = "gap";
    struct fz_outcomes *outcomes = fz_outcomes_of(program);
    struct fz_writer w = {program,
                          outcomes,
                          file,
                          .checks_targets = !is_among(check, " result origin message growth none "),
                          .checks_results = !is_among(check, " target origin message growth none "),
                          .checks_gaps = is_among(check, " gap stray overrun all "),
                          .checks_origins = is_among(check, " origin all "),
                          .checks_messages = is_among(check, " message all "),
                          .checks_growth = is_among(check, " growth ")};

    fz_write_prelude(&w);
    fz_line(&w, "int main(int argc, char **argv) {");
    fz_line(&w, "int rank;");
    fz_line(&w, "MPI_Init(&argc, &argv);");
    fz_line(&w, "MPI_Comm_rank(MPI_COMM_WORLD, &rank);");
    fz_follow(program, act, &w);
    fz_line(&w, "MPI_Finalize();");
    fz_line(&w, "return wrong != 0;");
    fz_line(&w, "}");
    free(outcomes);
}
