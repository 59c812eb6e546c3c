/* Makes programs of a recording. */
#include "support/program/recording.h"

#include "support/runtime/check.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

_Static_assert((int)RC_REPLAY_RANKS == FZ_MAX_RANKS && (int)RC_REPLAY_ELEMENTS <= FZ_MAX_COUNT,
               "what the layer records must fit a program");

/* These keep a replay to seconds and megabytes. A call that is too large for a sequence is still
 * replayed alone. */
enum {
    MOST_CALL_BYTES = 1 << 25,
    MOST_PIECES = 100000, /* some libraries take so long over more that it would count as a hang */
    MOST_REPEATS = 4096,
    MOST_REPEATED_BYTES = 1 << 22,
    MOST_BYTES_IN_SEQUENCE = 1 << 18,
    WINDOWS_OF_A_LOOP = 16,
};

/* A program that is being put together. */
struct draft {
    struct fz_program program;
    uint64_t calls[FZ_MAX_ITEMS];        /* the record that each step stands for */
    int64_t displacements[FZ_MAX_ITEMS]; /* of each region, as it was recorded */
};

/* Processes mostly make the same calls, so lines with equal keys are printed as one. */
struct line {
    struct line *next;
    const char *kind;
    char *key;
    char *text;
    uint64_t *ids;
    size_t id_count;
};

struct maker {
    const struct fz_recording *recording;
    const struct fz_input *input;
    struct line *lines;
};

static char *copy_of(const char *text)
{
    return memcpy(rc_alloc(strlen(text) + 1, 1), text, strlen(text) + 1);
}

static void add_line(struct maker *m, const char *kind, const char *key, const char *text,
                     uint64_t id)
{
    struct line **link = &m->lines;

    while (*link && strcmp((*link)->key, key) != 0)
        link = &(*link)->next;
    if (!*link) {
        *link = rc_alloc(1, sizeof **link);
        **link = (struct line){.kind = kind, .key = copy_of(key), .text = copy_of(text)};
    }
    struct line *line = *link;
    line->ids = realloc(line->ids, ++line->id_count * sizeof id);
    if (!line->ids)
        rc_die("out of memory for the replays");
    line->ids[line->id_count - 1] = id;
}

static void leave_out(struct maker *m, uint64_t id, const char *preface, const char *reason)
{
    char text[RC_RECORD_TEXT];

    snprintf(text, sizeof text, RC_LEFT_OUT "%s%s", preface, reason);
    add_line(m, "alone", text, text, id);
}

static bool has_failed(const struct maker *m, uint64_t id)
{
    for (const char *line = NULL; (line = fz_input_next(m->input, "failed", line));)
        if (strtoull(line, NULL, 16) == id)
            return true;
    return false;
}

static bool is_left_out(const struct fz_record *record)
{
    return record->words[0] == RC_LEFT_OUT[0];
}

/* A call alone is replayed between one pair of ranks, whichever others made it. */
static void add_program(struct maker *m, const char *kind, struct fz_program program,
                        const uint64_t *ids, size_t id_count)
{
    static char text[FZ_MAX_TEXT];
    static char key[FZ_MAX_TEXT];
    struct fz_program other = program;

    if (fz_steer(m->input, &other))
        return;
    fz_print(&program, text);
    for (unsigned i = 0; strcmp(kind, "alone") == 0 && i < program.step_count; i++) {
        other.regions[program.steps[i].region].rank =
            program.regions[program.steps[i].region].rank != program.steps[i].rank;
        other.steps[i].rank = 0;
    }
    fz_print(&other, key);
    for (size_t i = 0; i < id_count; i++)
        if (ids[i])
            add_line(m, kind, key, text, ids[i]);
}

static bool begin_draft(struct draft *draft, const struct fz_record *window)
{
    *draft = (struct draft){0};
    if (!window || is_left_out(window) || fz_parse_more(window->words, &draft->program))
        return false;
    draft->program.windows[0].brief = window->made >= WINDOWS_OF_A_LOOP;
    return true;
}

static struct fz_epoch epoch_of(const struct rc_trace_epoch_head *head)
{
    static const unsigned groups[] = {[RC_GROUP_OF_ALL] = FZ_EVERYONE,
                                      [RC_GROUP_OF_SOME] = FZ_INVOLVED,
                                      [RC_GROUP_OF_NONE] = FZ_PARTNERS};
    struct fz_epoch epoch = {.mode = head->mode - 1U,
                             .group = groups[head->group % RC_COUNT(groups)]};

    for (unsigned bit = 1; bit <= FZ_ALL_ASSERTS; bit *= 2)
        epoch.asserts |= head->asserts & (uint32_t)fz_mpi_asserts(bit) ? bit : 0;
    epoch.polls = head->polls && epoch.mode == RC_PSCW;
    epoch.chained = epoch.mode == RC_FENCE && !(epoch.asserts & FZ_NOPRECEDE);
    return epoch;
}

static void add_epoch(struct draft *draft, struct fz_epoch epoch)
{
    draft->program.epochs[draft->program.epoch_count++] = epoch;
    draft->program.windows[0].unchecked |= fz_is_passive(&epoch) && epoch.asserts & FZ_NOCHECK;
}

static unsigned finish_of(unsigned flag)
{
    static const unsigned finishes[] = {[RC_FLAG_AT_END] = FZ_AT_END,
                                        [RC_FLAG_WAIT] = FZ_WAIT,
                                        [RC_FLAG_FLUSH] = FZ_FLUSH,
                                        [RC_FLAG_FLUSH_ALL] = FZ_FLUSH_ALL,
                                        [RC_FLAG_FLUSH_LOCAL] = FZ_FLUSH_LOCAL,
                                        [RC_FLAG_FLUSH_LOCAL_ALL] = FZ_FLUSH_LOCAL_ALL,
                                        [RC_FLAG_FINISHED_LATER] = FZ_LATER};

    return finishes[flag % RC_COUNT(finishes)];
}

/* Calls that were under way together are replayed side by side in one region. That is possible only
 * for plain elements. */
static void repeat_last_step(struct fz_program *p, size_t repeats, size_t most_bytes)
{
    struct fz_step *step = &p->steps[p->step_count - 1];
    struct fz_region *region = &p->regions[step->region];
    const size_t bytes = region->count * rc_types[region->type].extent;

    if (bytes == 0 || region->form.datatype || step->origin.datatype || step->result.datatype ||
        bytes % (size_t)fz_unit_of(p->windows) != 0)
        return;
    repeats = repeats < MOST_REPEATS ? repeats : MOST_REPEATS;
    repeats = repeats < most_bytes / bytes ? repeats : most_bytes / bytes;
    if (repeats < 2)
        return;
    step->part = FZ_EACH;
    step->length = region->count > 1 ? region->count : 0;
    region->count *= (unsigned)repeats;
}

/* Adds a step, with a region of its own, to the last epoch. Returns what is wrong, or NULL. In a
 * large job ranks are folded, but a peer stays a peer. */
static const char *add_step(struct draft *draft, const char *words, int rank,
                            const struct rc_trace_step *recorded)
{
    struct fz_program *p = &draft->program;
    const unsigned origin = (unsigned)rank % FZ_MAX_RANKS;
    unsigned target = (unsigned)recorded->target % FZ_MAX_RANKS;
    const unsigned steps = p->step_count;
    const char *problem = fz_parse_more(words, p);

    if (problem || p->step_count != steps + 1 || p->region_count == 0)
        return problem ? problem : "a record that is damaged";
    if (target == origin && recorded->target != rank)
        target = (target + 1) % FZ_MAX_RANKS;
    struct fz_step *step = &p->steps[steps];
    step->epoch = p->epoch_count - 1;
    step->region = p->region_count - 1;
    step->rank = origin;
    step->finish = finish_of(recorded->first_finish);
    p->regions[step->region].rank = target;
    draft->calls[steps] = recorded->call;
    draft->displacements[step->region] = recorded->displacement;
    return fz_broken_rule(p);
}

static size_t bytes_of_last_step(const struct fz_program *p)
{
    const struct fz_step *step = &p->steps[p->step_count - 1];
    const struct fz_region *region = &p->regions[step->region];
    const struct fz_form forms[] = {region->form, step->origin, step->result};
    size_t most = 0;

    for (size_t i = 0; i < RC_COUNT(forms); i++)
        if (fz_span_of(region, forms[i]).bytes > most)
            most = fz_span_of(region, forms[i]).bytes;
    return most;
}

/* What makes the program's one step too large to replay, or NULL. Padding makes each element a
 * piece. */
static const char *excess_of(const struct fz_program *p)
{
    const struct fz_form forms[] = {p->regions[0].form, p->steps[0].origin, p->steps[0].result};
    bool has_too_many =
        rc_type_is_padded(&rc_types[p->regions[0].type]) && p->regions[0].count > MOST_PIECES;

    for (size_t i = 0; i < RC_COUNT(forms); i++)
        has_too_many = has_too_many || (forms[i].datatype &&
                                        fz_datatype_at(forms[i].datatype)->pieces > MOST_PIECES);
    if (has_too_many)
        return "a buffer of more than 100,000 separate pieces";
    return bytes_of_last_step(p) > MOST_CALL_BYTES ? "a buffer of more than 32 MiB" : NULL;
}

/* Whether an operator is right can depend on the values, and a short call has only the first few of
 * the model's. So its epoch is repeated with the others, unless its datatype spreads it over
 * megabytes. */
static void add_other_values(struct fz_program *p)
{
    const struct fz_program first = *p;
    const unsigned count = p->regions[0].count;

    if (rc_calls[p->steps[0].call].effect < RC_ACCUMULATES || p->steps[0].op == RC_NO_OP ||
        count == 0 || bytes_of_last_step(p) > MOST_CALL_BYTES / RC_BOUNDARY_PAIRS)
        return;
    for (unsigned value = count; value < RC_BOUNDARY_PAIRS; value += count) {
        p->epochs[p->epoch_count++] = first.epochs[0];
        p->regions[p->region_count] = first.regions[0];
        p->regions[p->region_count].first_value = value;
        p->steps[p->step_count] = first.steps[first.step_count - 1];
        p->steps[p->step_count].epoch = p->epoch_count - 1;
        p->steps[p->step_count++].region = p->region_count++;
    }
    if (fz_broken_rule(p))
        *p = first;
}

/* Returns what is wrong with the call, or NULL. */
static const char *add_call_alone(struct maker *m, const struct fz_record *call,
                                  const struct rc_trace_epoch_head *head, struct rc_trace_step step)
{
    struct draft draft;

    begin_draft(&draft, fz_record_with(m->recording, head->window));
    add_epoch(&draft, epoch_of(head));
    const char *problem = add_step(&draft, call->words, head->rank, &step);
    struct fz_program *p = &draft.program;

    if (problem || excess_of(p))
        return problem ? problem : excess_of(p);
    repeat_last_step(p, step.repeats, MOST_REPEATED_BYTES);
    if (step.repeats > 1 && p->steps[0].part != FZ_EACH &&
        bytes_of_last_step(p) <= MOST_REPEATED_BYTES) {
        if (p->steps[0].finish >= FZ_FLUSH)
            p->steps[0].finish = FZ_LATER;
        problem = add_step(&draft, call->words, head->rank, &step);
    }
    if (!problem) {
        add_other_values(p);
        add_program(m, "alone", *p, &call->id, 1);
    }
    return problem;
}

/* All that the epochs tell of one call. */
struct usage {
    const struct rc_trace_epoch_head *head; /* of the first epoch that has it, or NULL */
    struct rc_trace_step step;
};

static struct usage *usages_in(const struct fz_recording *r)
{
    struct usage *usages = rc_alloc(r->record_count + 1, sizeof *usages);

    for (const struct rc_trace_epoch *e = r->epochs; e && e < r->epochs + r->epoch_count; e++) {
        for (const struct rc_trace_step *s = e->steps; s < e->steps + e->head.step_count; s++) {
            const struct fz_record *call = fz_record_with(r, s->call);
            if (!call)
                continue;
            struct usage *usage = &usages[call - r->records];
            if (!usage->head)
                *usage = (struct usage){&e->head, *s};
            usage->step.finishes |= (uint8_t)(s->finishes | (s->under_way > 0) << RC_FLAG_AT_END);
            if (s->repeats > usage->step.repeats)
                usage->step.repeats = s->repeats;
        }
    }
    return usages;
}

/* It is replayed once for each way in which it was completed. */
static void replay_call(struct maker *m, const struct fz_record *call, struct usage usage)
{
    const struct fz_record *window =
        usage.head ? fz_record_with(m->recording, usage.head->window) : NULL;
    const char *problem = NULL;
    struct draft draft;

    if (is_left_out(call) || (window && is_left_out(window))) {
        leave_out(m, call->id, "", (is_left_out(call) ? call : window)->words + 1);
    } else if (!window) {
        leave_out(m, call->id, "",
                  "the call was made outside any epoch, or to no rank of the window");
    } else if (has_failed(m, window->id) || !begin_draft(&draft, window)) {
        leave_out(m, call->id, "", "the replay could not make its window");
    } else {
        for (unsigned flag = 0; flag < RC_FLAG_FINISHED_LATER && !problem; flag++) {
            usage.step.first_finish = (uint8_t)flag;
            if (usage.step.finishes >> flag & 1)
                problem = add_call_alone(m, call, usage.head, usage.step);
        }
    }
    if (problem)
        leave_out(m, call->id, "a replay cannot have ", problem);
}

static void replay_window(struct maker *m, const struct fz_record *window)
{
    struct draft draft;

    if (!begin_draft(&draft, window)) {
        leave_out(m, window->id, "",
                  is_left_out(window) ? window->words + 1
                                      : "the window's displacement unit is too large");
        return;
    }
    draft.program.windows[0].attachments =
        (unsigned)(window->attachments < FZ_MAX_ATTACHMENTS ? window->attachments
                                                            : FZ_MAX_ATTACHMENTS);
    /* A window is brief only around an epoch. This one has no call on any rank. */
    if (draft.program.windows[0].brief)
        add_epoch(&draft, (struct fz_epoch){.mode = RC_PSCW, .group = FZ_INVOLVED});
    if (fz_broken_rule(&draft.program))
        leave_out(m, window->id, "a replay cannot have ", fz_broken_rule(&draft.program));
    else
        add_program(m, "alone", draft.program, &window->id, 1);
    if (window->lacks_epochs)
        leave_out(m, window->id, "",
                  "only the first of the window's many kinds of epoch were replayed in sequence");
}

/* Calls that went to one place go to one region, if the standard then says what they leave there.
 * The model knows no hint about accumulates but the generator's own. */
static void share_region(struct draft *draft)
{
    struct fz_program *p = &draft->program;
    const unsigned own = p->region_count - 1;

    if (strstr(fz_text_at(p->windows[0].info), "accumulate_") || p->steps[p->step_count - 1].idle)
        return;
    for (unsigned i = own; i-- > 0;) {
        struct fz_program shared = *p;
        shared.regions[i].rich = shared.regions[own].rich = 1;
        if (draft->displacements[i] != draft->displacements[own] ||
            memcmp(&shared.regions[i], &shared.regions[own], sizeof *p->regions) != 0)
            continue;
        shared.steps[shared.step_count - 1].region = i;
        shared.region_count--;
        if (!fz_broken_rule(&shared)) {
            *p = shared;
            return;
        }
    }
}

/* Whether the step can be replayed at all, and is fit for a sequence. */
static const char *words_in_sequence(const struct maker *m, const struct rc_trace_epoch *epoch,
                                     const struct rc_trace_step *step)
{
    const struct fz_record *call = fz_record_with(m->recording, step->call);
    struct draft alone;

    if (!step->call)
        return "region count=1 step call=get idle=1";
    if (!call || is_left_out(call) || has_failed(m, call->id) ||
        !begin_draft(&alone, fz_record_with(m->recording, epoch->head.window)))
        return NULL;
    add_epoch(&alone, epoch_of(&epoch->head));
    return add_step(&alone, call->words, epoch->head.rank, step) ||
                   bytes_of_last_step(&alone.program) > MOST_BYTES_IN_SEQUENCE
               ? NULL
               : call->words;
}

/* Adds what one rank did in an epoch to the draft's last epoch, or else to a new one. Leaves the
 * draft as it was if there is no room, or the program would be illegal. */
static bool add_part(const struct maker *m, struct draft *draft, const struct rc_trace_epoch *part,
                     bool joins)
{
    struct draft longer = *draft;
    struct fz_program *p = &longer.program;
    const struct fz_epoch own = epoch_of(&part->head);

    if (!joins && p->epoch_count == FZ_MAX_ITEMS)
        return false;
    if (!joins)
        add_epoch(&longer, own);
    struct fz_epoch *epoch = &p->epochs[p->epoch_count - 1];
    if (epoch->mode != own.mode || (fz_is_passive(epoch) && epoch->asserts != own.asserts))
        return false;
    epoch->asserts |= own.asserts;
    epoch->polls |= own.polls;
    epoch->locks_all |= part->head.locks_all && own.mode <= RC_LOCK_SHARED;
    if (epoch->group != FZ_PARTNERS && own.group != FZ_EVERYONE)
        epoch->group = own.group;
    for (const struct rc_trace_step *s = part->steps; s < part->steps + part->head.step_count;
         s++) {
        const char *words = words_in_sequence(m, part, s);
        if (!words)
            continue;
        if (add_step(&longer, words, part->head.rank, s))
            return false;
        if (s->call)
            repeat_last_step(p, s->repeats, MOST_BYTES_IN_SEQUENCE);
        else
            longer.calls[p->step_count - 1] = part->head.opener;
        share_region(&longer);
    }
    if (fz_broken_rule(p))
        return false;
    *draft = longer;
    return true;
}

/* A sequence without any step is named by the call that opened its first epoch. */
static void end_sequence(struct maker *m, struct draft *draft,
                         const struct rc_trace_epoch_head *first)
{
    struct fz_program *p = &draft->program;

    if (p->epoch_count == 0)
        return;
    if (first->has_other_windows)
        p->windows[p->window_count++] = p->windows[0];
    add_program(m, "sequence", *p, p->step_count ? draft->calls : &first->opener,
                p->step_count + !p->step_count);
}

/* Windows on separate communicators can have the same number, and so a rank can come twice. */
static bool is_repeat(const struct rc_trace_epoch_head *before,
                      const struct rc_trace_epoch_head *head)
{
    return before && before->order == head->order && before->rank == head->rank;
}

static void replay_sequences(struct maker *m, const struct rc_trace_epoch *first,
                             const struct rc_trace_epoch *end)
{
    const struct fz_record *window = fz_record_with(m->recording, first->head.window);
    const struct rc_trace_epoch_head *before = NULL;
    struct draft draft;

    if (!begin_draft(&draft, window) || has_failed(m, window->id))
        return;
    for (const struct rc_trace_epoch *part = first; part < end; part++) {
        if (part->head.rank >= FZ_MAX_RANKS || is_repeat(before, &part->head))
            continue;
        const bool in_step =
            before && before->order == part->head.order && draft.program.epoch_count > 0;
        before = &part->head;
        if ((in_step && add_part(m, &draft, part, true)) || add_part(m, &draft, part, false))
            continue;
        end_sequence(m, &draft, &first->head);
        begin_draft(&draft, window);
        if (!add_part(m, &draft, part, false))
            leave_out(m, part->head.opener, "",
                      "the calls of this epoch were replayed only one by one");
    }
    end_sequence(m, &draft, &first->head);
}

static void print_lines(struct line *line)
{
    for (struct line *next; line; line = next) {
        printf("%s\t", line->kind);
        for (size_t i = 0; i < line->id_count; i++)
            printf("%s%" PRIx64, i ? "," : "", line->ids[i]);
        printf("\t%s\n", line->text);
        next = line->next;
        free(line->ids);
        free(line->key);
        free(line->text);
        free(line);
    }
}

void fz_print_replays(const struct fz_recording *r, const struct fz_input *input)
{
    struct maker maker = {r, .input = input};
    struct usage *usages = usages_in(r);

    for (size_t i = 0; i < r->record_count; i++)
        if (r->records[i].is_window && !has_failed(&maker, r->records[i].id))
            replay_window(&maker, &r->records[i]);
    for (size_t i = 0; i < r->record_count; i++)
        if (!r->records[i].is_window && !has_failed(&maker, r->records[i].id))
            replay_call(&maker, &r->records[i], usages[i]);
    for (size_t first = 0, end = 0; first < r->epoch_count; first = end) {
        while (end < r->epoch_count &&
               r->epochs[end].head.window_number == r->epochs[first].head.window_number)
            end++;
        replay_sequences(&maker, r->epochs + first, r->epochs + end);
    }
    print_lines(maker.lines);
    free(usages);
}
