#include "harness/memory/triage.h"

#include "harness/base/files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { NAMED_FRAMES = 3, SHOWN_FRAMES = 14 };

/* Without parameters and compiler suffixes, and with no blank, so that it is one word. */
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

static const char *nearest_names(const struct record *record, const struct stack_view *view)
{
    struct strings names = {0};

    for (size_t i = view->asker; i < view->end && names.count < NAMED_FRAMES; i++) {
        const struct frame *frame = &record->frames[i];
        /* How the program got to the library is no part of the library's leak. */
        if (!equal(view->owner.owner, "program") && equal(classify_frame(frame).owner, "program"))
            break;
        if (!only_forwards(record, i) && frame->function && *plain_name(frame->function))
            PUSH(&names, plain_name(frame->function));
    }
    const char *joined = join(&names, " ");
    free(names.items);
    return joined;
}

static const char *backtrace_of(const struct record *record, const struct stack_view *view)
{
    struct text text = {0};

    for (size_t i = view->first_shown; i < view->end && i < view->asker + SHOWN_FRAMES; i++) {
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

/* Suppressions take mangled names, which logs do not have, so a C++ frame is known by its object.
 * Parts are left to "..." so that the suppression holds with and without debug symbols. */
static const char *suppression_of(const struct record *record, const struct stack_view *view)
{
    struct text text = {0};
    size_t named = 0;

    if (!is_leak_kind(record->kind))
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
            text_add(&text, "fun:_Z*%s*\n",
                     i == 0 ? ""
                            : or_else(regex_first("([A-Za-z_][A-Za-z0-9_]*)$",
                                                  plain_name(frame->function)),
                                      ""));
        else
            text_add(&text, "obj:*\n");
        named += i >= view->asker && frame->function;
        if (i + 1 == 24) /* the most that Valgrind takes */
            break;
    }
    const char *suppression = text_finish(&text);
    return named > 0 ? suppression : NULL;
}

static struct finding describe(const struct triage *triage, const struct record *record,
                               const struct stack_view *view)
{
    const bool once = view->roles & (ROLE_LOAD | ROLE_INIT | ROLE_FINALIZE | ROLE_ONCE);
    const bool has_id = view->marked && triage->ids && view->case_number < triage->ids->count;

    return (struct finding){
        .kind = record->kind,
        .owner = triage->mpi && is_mpi_owner(view->owner.owner) ? triage->mpi : view->owner.owner,
        .part = view->owner.part,
        .phase = phase_of(view),
        .growth_class = record->cycles                       ? GROWTH_GROWS
                        : once && is_leak_kind(record->kind) ? GROWTH_ONE_TIME
                                                             : GROWTH_UNKNOWN,
        .frames = nearest_names(record, view),
        .call = view->call,
        .id = has_id ? triage->ids->items[view->case_number] : NULL,
        .cycles = record->cycles,
        .stripped = view->asker < record->frame_count && !record->frames[view->asker].function,
    };
}

/* The number that the table keeps under that letter for a finding in one leak check. */
static size_t *share_of(struct triage *triage, char letter, const struct claim *where)
{
    char key[80];

    snprintf(key, sizeof key, "%c%zu %" PRIu64 " %" PRIu64, letter, where->finding, where->process,
             where->leak_check);
    return table_at(&triage->shares, key);
}

/* Sums within a leak check of a process, and keeps the largest sum of any. */
static void add_up(struct triage *triage, char letter, const struct claim *claim, uint64_t *most)
{
    size_t *sum = share_of(triage, letter, claim);

    *sum += claim->bytes;
    if (*sum > *most)
        *most = *sum;
}

static void add_share(struct triage *triage, size_t index, const struct record *record)
{
    struct finding *finding = &triage->findings.items[index];
    struct claim claim = {index, record->process, record->leak_check, record->bytes};
    const bool is_first =
        (*share_of(triage, 'r', &(struct claim){index, .process = claim.process}))++ == 0;

    if (record->is_repeat && !is_first)
        return;
    finding->ranks += is_first;
    add_up(triage, 'b', &claim, &finding->bytes);
    claim.bytes = record->blocks ? record->blocks : 1;
    add_up(triage, 'n', &claim, &finding->blocks);
}

/* By default Valgrind has no records for indirect losses, but only tells how many bytes each
 * definite one points to. Those that no record has listed in the end go to the findings that
 * claim them. */
static void note_indirect_bytes(struct triage *triage, size_t index, const struct record *record)
{
    const struct claim whole = {0, record->process, .leak_check = record->leak_check};

    if (equal(record->kind, "indirect"))
        *share_of(triage, 'i', &whole) += record->bytes;
    if (record->indirect_bytes == 0)
        return;
    const struct claim claim = {index, whole.process, .leak_check = whole.leak_check};
    size_t *place = share_of(triage, 'p', &claim);
    if (!*place) {
        PUSH(&triage->claims, claim);
        *place = triage->claims.count;
    }
    AT_PLACE(&triage->claims, *place)->bytes += record->indirect_bytes;
}

static void settle_claims(struct triage *triage)
{
    FOR_EACH (claim, &triage->claims) {
        size_t *listed = share_of(
            triage, 'i', &(struct claim){0, claim->process, .leak_check = claim->leak_check});
        const uint64_t covered = *listed < claim->bytes ? *listed : claim->bytes;
        *listed -= covered;
        claim->bytes -= covered;
        add_up(triage, 'b', claim, &triage->findings.items[claim->finding].bytes);
    }
    triage->claims.count = 0;
}

/* The check after each span lists the blocks of the earlier spans again. */
static bool is_repeated(struct triage *triage, size_t index, const struct record *record)
{
    size_t *first_check =
        table_at(&triage->shares, text_set(&triage->key, "c%zu %" PRIu64, index, record->process));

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
    size_t *place =
        table_at(&triage->places, text_set(&triage->key, "%s\t%d\t%s", finding_signature(&finding),
                                           finding.growth_class, or_else(finding.id, "")));
    if (!*place) {
        finding.backtrace = backtrace_of(record, &view);
        finding.suppression = suppression_of(record, &view);
        finding.message = message;
        PUSH(&triage->findings, finding);
        *place = triage->findings.count;
    }
    const size_t index = *place - 1;
    if (!record->cycles || !is_repeated(triage, index, record))
        add_share(triage, index, record);
    if (triage->user)
        note_indirect_bytes(triage, index, record);
}

void triage_read(struct triage *triage, FILE *file)
{
    triage->reader.take = take_record;
    triage->reader.context = triage;
    read_valgrind_log(&triage->reader, file);
    settle_claims(triage);
}

const char *triage_read_launch(struct triage *triage, const char *directory, int np)
{
    struct strings paths = list_directory(directory, ".xml");

    FOR_EACH (path, &paths) {
        FILE *file = fopen(*path, "re");
        if (file) {
            triage_read(triage, file);
            fclose(file);
        }
    }
    free(paths.items);
    const uint64_t whole = triage->reader.processes - triage->reader.unfinished;
    if (whole < (uint64_t)np)
        return format("Valgrind left whole logs for only %" PRIu64 " of %d ranks in %s", whole, np,
                      directory);
    return NULL;
}

void triage_free(struct triage *triage)
{
    free(triage->findings.items);
    free(triage->claims.items);
    table_free(&triage->places);
    table_free(&triage->shares);
    text_clear(&triage->key);
}
