#include "harness/memory/triage.h"

#include "harness/base/files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { NAMED_FRAMES = 3, SHOWN_FRAMES = 14 };

/* A function's name as one word, without parameters and compiler suffixes. */
static const char *plain_name(const char *function)
{
    static const char anonymous[] = "(anonymous namespace)::";
    struct text name = {0};

    for (int depth = 0; *function; function++) {
        if (starts_with(function, anonymous))
            function += strlen(anonymous);
        if (depth == 0 && strchr("(.@", *function))
            break;
        depth += *function == '<';
        if (depth == 0 && !strchr("*{},", *function))
            text_add_bytes(&name, *function == ' ' ? "_" : function, 1);
        depth -= *function == '>' && depth > 0;
    }
    return text_finish(&name);
}

/* "solve" from "ns::Matrix::solve(int)". */
static const char *unqualified_name(const char *function)
{
    return or_else(regex_first("([A-Za-z_][A-Za-z0-9_]*)$", plain_name(function)), "");
}

static const char *nearest_names(const struct record *record, const struct stack_view *view)
{
    struct strings names = {0};

    for (size_t i = view->owner_frame; i < view->end && names.count < NAMED_FRAMES; i++) {
        const struct frame *frame = &record->frames[i];
        /* How the program got to the library is no part of the library's leak. */
        if (!equal(view->owner.owner, "program") && equal(classify_frame(frame).owner, "program"))
            break;
        if (!only_forwards(record, i) && frame->function && *plain_name(frame->function))
            PUSH(&names, plain_name(frame->function));
        else if (!frame->function && frame->source)
            PUSH(&names, frame->source);
    }
    const char *joined = join(&names, " ");
    free(names.items);
    return joined;
}

static const char *backtrace_of(const struct record *record, const struct stack_view *view)
{
    struct text text = {0};

    for (size_t i = view->first_shown; i < view->end && i < view->owner_frame + SHOWN_FRAMES; i++) {
        const struct frame *frame = &record->frames[i];
        if (only_forwards(record, i))
            continue;
        text_add(&text, "%.200s", or_else(frame->function, "???"));
        if (frame->source)
            text_add(&text, " (%s:%u)", frame->source, frame->line);
        else if (frame->object)
            text_add(&text, " (in %s)", base_name(frame->object));
        text_add(&text, "\n");
    }
    return text_finish(&text);
}

/* A suppression needs mangled names, which logs do not have, so a C++ frame is matched by its
 * object. Frames that only pass a call on become "...", because a program that runs without
 * rmacheck does not have them. */
static const char *suppression_of(const struct record *record, const struct stack_view *view)
{
    struct text text = {0};
    size_t named = 0;

    if (!is_leak_kind(record->kind) || !record->frames[0].address)
        return NULL;
    text_add(&text, "Memcheck:Leak\nmatch-leak-kinds: %s\n", record->kind);
    for (size_t i = 0; i < view->end && named < NAMED_FRAMES; i++) {
        const struct frame *frame = &record->frames[i];
        const bool is_c = frame->function && !strpbrk(frame->function, " :(<");
        if (only_forwards(record, i))
            text_add(&text, "...\n");
        else if (is_c)
            text_add(&text, "fun:%.*s%s\n", (int)strcspn(frame->function, "@"), frame->function,
                     strchr(frame->function, '@') ? "*" : "");
        else if (frame->object)
            text_add(&text, "obj:*/%s\n", base_name(frame->object));
        else if (frame->function && strpbrk(frame->function, ":("))
            text_add(&text, "fun:_Z*%s*\n", i == 0 ? "" : unqualified_name(frame->function));
        else
            text_add(&text, "obj:*\n");
        named += i >= view->owner_frame && frame->function;
        if (i + 1 == 24) /* the most that Valgrind takes */
            break;
    }
    const char *suppression = text_finish(&text);
    return named > 0 ? suppression : NULL;
}

static enum growth_class growth_class_of(const struct record *record, const struct stack_view *view)
{
    /* A program may open any number of sessions, so what a later one loses is lost again. */
    if (record->cycles || (view->in_later_session && is_lost_kind(record->kind)))
        return GROWTH_GROWS;
    if (is_leak_kind(record->kind) &&
        view->roles & (ROLE_LOAD | ROLE_INIT | ROLE_FINALIZE | ROLE_ONCE))
        return GROWTH_ONE_TIME;
    return GROWTH_UNKNOWN;
}

static bool has_unnamed_place(const struct record *record, const struct stack_view *view)
{
    size_t i = view->owner_frame;

    while (i < view->end && classify_frame(&record->frames[i]).roles & ROLE_HELPER)
        i++;
    return i < view->end && !record->frames[i].function;
}

static struct finding describe(const struct triage *triage, const struct record *record,
                               const struct stack_view *view)
{
    const bool has_id = view->marked && triage->ids && view->case_number < triage->ids->count;

    return (struct finding){
        .kind = record->kind,
        .owner = triage->mpi && is_mpi_owner(view->owner.owner) ? triage->mpi : view->owner.owner,
        .part = view->owner.part,
        .phase = phase_of(view),
        .growth_class = growth_class_of(record, view),
        .frames = or_else(record->subject, nearest_names(record, view)),
        .call = view->call,
        .id = has_id ? triage->ids->items[view->case_number] : NULL,
        .cycles = record->cycles,
        .unnamed_place = has_unnamed_place(record, view),
        .in_driver = view->roles & ROLE_DRIVER,
        .stripped =
            view->owner_frame < record->frame_count && !record->frames[view->owner_frame].function,
    };
}

enum counter {
    RECORDS,
    BYTES,
    BLOCKS,
    LISTED_INDIRECT_BYTES, /* of all findings together */
    INDIRECT_POSITION,     /* in triage->indirect */
    FIRST_GROWTH_CHECK,
};

/* The counter for the finding, process and leak check of `where`. */
static size_t *counter_for(struct triage *triage, enum counter counter, const struct amount *where)
{
    char key[80];

    snprintf(key, sizeof key, "%d %zu %" PRIu64 " %" PRIu64, counter, where->finding,
             where->process, where->leak_check);
    return table_at(&triage->counters, key);
}

/* A finding's size is that of its worst process. This adds to the sum for one leak check of one
 * process, and keeps the largest such sum in `most`. */
static void add_up(struct triage *triage, enum counter counter, const struct amount *amount,
                   uint64_t *most)
{
    size_t *sum = counter_for(triage, counter, amount);

    *sum += amount->bytes;
    if (*sum > *most)
        *most = *sum;
}

static void add_record(struct triage *triage, size_t index, const struct record *record)
{
    struct finding *finding = &triage->findings.items[index];
    struct amount amount = {index, record->process, record->leak_check, record->bytes};
    const bool is_first =
        (*counter_for(triage, RECORDS, &(struct amount){index, .process = amount.process}))++ == 0;

    if (record->is_repeat && !is_first)
        return;
    finding->ranks += is_first;
    add_up(triage, BYTES, &amount, &finding->bytes);
    amount.bytes = record->blocks ? record->blocks : 1;
    add_up(triage, BLOCKS, &amount, &finding->blocks);
}

/* By default Valgrind prints no records for indirect losses. It only says how many bytes each
 * definitely lost block points to. Those bytes are noted here. At the end of the log, what no
 * record of an indirect loss has listed is added to the finding that points to it. */
static void note_indirect_bytes(struct triage *triage, size_t index, const struct record *record)
{
    const struct amount whole = {0, record->process, .leak_check = record->leak_check};

    if (equal(record->kind, "indirect"))
        *counter_for(triage, LISTED_INDIRECT_BYTES, &whole) += record->bytes;
    if (record->indirect_bytes == 0)
        return;
    const struct amount amount = {index, whole.process, .leak_check = whole.leak_check};
    size_t *position = counter_for(triage, INDIRECT_POSITION, &amount);
    if (!*position) {
        PUSH(&triage->indirect, amount);
        *position = triage->indirect.count;
    }
    AT_POSITION(&triage->indirect, *position)->bytes += record->indirect_bytes;
}

static void add_unlisted_indirect_bytes(struct triage *triage)
{
    FOR_EACH (amount, &triage->indirect) {
        size_t *listed =
            counter_for(triage, LISTED_INDIRECT_BYTES,
                        &(struct amount){0, amount->process, .leak_check = amount->leak_check});
        const uint64_t covered = *listed < amount->bytes ? *listed : amount->bytes;
        *listed -= covered;
        amount->bytes -= covered;
        add_up(triage, BYTES, amount, &triage->findings.items[amount->finding].bytes);
    }
    triage->indirect.count = 0;
}

/* A growth case asks for a leak check after each span of cycles, and each check lists the blocks of
 * the earlier spans again. So a finding is counted only in the first check that has it. */
static bool is_repeated(struct triage *triage, size_t index, const struct record *record)
{
    size_t *first_check = counter_for(triage, FIRST_GROWTH_CHECK,
                                      &(struct amount){index, .process = record->process});

    if (!*first_check)
        *first_check = record->growth_check;
    return *first_check != record->growth_check;
}

static void take_record(const struct record *record, void *context)
{
    struct triage *triage = context;
    struct stack_view view = view_stack(record);

    if ((record->cycles && !view.in_growth_span) || is_no_finding(triage->user, record, &view))
        return;
    const char *message = message_and_blame(triage->user, record, &view);
    struct finding finding = describe(triage, record, &view);
    /* Only their messages tell errors without a stack apart. */
    size_t *position =
        table_at(&triage->positions,
                 text_set(&triage->key, "%s\t%d\t%s\t%s", finding_signature(&finding),
                          finding.growth_class, or_else(finding.id, ""),
                          record->frame_count || record->subject ? "" : or_else(message, "")));
    if (!*position) {
        finding.backtrace = backtrace_of(record, &view);
        finding.suppression = suppression_of(record, &view);
        finding.message = message;
        PUSH(&triage->findings, finding);
        *position = triage->findings.count;
    }
    const size_t index = *position - 1;
    if (!record->cycles || !is_repeated(triage, index, record))
        add_record(triage, index, record);
    if (triage->user)
        note_indirect_bytes(triage, index, record);
}

static void read_with(struct triage *triage, FILE *file,
                      void (*read_log)(struct log_reader *reader, FILE *file))
{
    triage->reader.take = take_record;
    triage->reader.context = triage;
    read_log(&triage->reader, file);
    add_unlisted_indirect_bytes(triage);
}

void triage_read(struct triage *triage, FILE *file)
{
    read_with(triage, file, read_checker_log);
}

static const char *sanitizers_problem(const struct log_reader *reader, const char *directory,
                                      int np)
{
    if (reader->sanitizer_leak_checks >= (uint64_t)np && !reader->unfinished)
        return reader->breakdown;
    return format("LeakSanitizer finished its check for fewer than %d ranks in %s", np, directory);
}

const char *triage_read_launch(struct triage *triage, const char *directory, int np)
{
    struct strings paths = list_directory(directory, "");
    bool has_sanitizer = false;

    FOR_EACH (path, &paths) {
        const bool is_sanitizers = is_sanitizer_log(*path);
        FILE *file = is_sanitizers || ends_with(*path, ".xml") ? fopen(*path, "re") : NULL;
        if (file) {
            read_with(triage, file, is_sanitizers ? read_sanitizer_log : read_checker_log);
            fclose(file);
        }
        has_sanitizer = has_sanitizer || is_sanitizers;
    }
    free(paths.items);
    if (has_sanitizer)
        return sanitizers_problem(&triage->reader, directory, np);
    const uint64_t whole = triage->reader.processes - triage->reader.unfinished;
    if (whole < (uint64_t)np)
        return format("Valgrind left whole logs for only %" PRIu64 " of %d ranks in %s", whole, np,
                      directory);
    return NULL;
}

void triage_free(struct triage *triage)
{
    free(triage->findings.items);
    free(triage->indirect.items);
    table_free(&triage->positions);
    table_free(&triage->counters);
    text_clear(&triage->key);
}
