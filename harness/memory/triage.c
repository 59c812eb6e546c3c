#include "harness/memory/triage.h"

#include "harness/base/files.h"
#include "harness/memory/owner.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { NAMED_FRAMES = 3, SHOWN_FRAMES = 14, MARK_DIGITS = 4 };

/* What one walk over a record's stack finds. */
struct stack_view {
    size_t asker; /* the first frame past allocators and their wrappers */
    size_t end;   /* where the frames of the suite's runner start */
    struct frame_class owner;
    unsigned roles;
    const char *call;
    size_t case_number;
    bool marked;
    bool in_growth_span;
    bool reaches_main;
};

static const char *mpi_call_name(const char *function)
{
    function += function[0] == 'P';
    const bool is_call = starts_with(function, "MPI_") && function[4] >= 'A' && function[4] <= 'Z';
    return is_call ? intern_part(function, strcspn(function, ".@")) : NULL;
}

/* The suite's programs pass each call of the allocator on, under the same name. That frame says
 * nothing about who asked, and a user's program does not have it. */
static bool only_forwards(const struct record *record, size_t index)
{
    const struct frame *frame = &record->frames[index];
    const struct frame_class class = classify_frame(frame);

    return index > 0 && class.roles & ROLE_WRAPPER && equal(class.owner, "program") &&
           frame->function && equal(frame->function, frame[-1].function);
}

static void read_mark(struct stack_view *view, const struct record *record, size_t index)
{
    size_t number = 0;

    for (size_t digit = 1; digit <= MARK_DIGITS; digit++) {
        const char *function = index >= digit ? record->frames[index - digit].function : NULL;
        if (!function || !starts_with(function, "rc_mark_"))
            return;
        number = 16 * number + strtoul(function + strlen("rc_mark_"), NULL, 16);
    }
    view->marked = true;
    view->case_number = number;
    view->end = index - MARK_DIGITS;
}

/* A frame with only a source file belongs with the nearest caller that is known and lies close to
 * it in memory. Failing that, its function's prefix or namespace is the best name there is. */
static struct frame_class guess_owner(const struct record *record, size_t asker)
{
    static const uint64_t library_span = 1 << 19;
    /* Newer Valgrinds load the executable higher up, but still below their own libraries. */
    static const uint64_t first_preloaded_address = 0x4800000;
    const struct frame *frame = &record->frames[asker];

    for (size_t i = asker + 1; i < record->frame_count; i++) {
        const struct frame *caller = &record->frames[i];
        const struct frame_class class = classify_frame(caller);
        const uint64_t distance = caller->address > frame->address
                                      ? caller->address - frame->address
                                      : frame->address - caller->address;
        if (!class.owner || class.roles & (ROLE_WRAPPER | ROLE_LOAD) ||
            equal(class.owner, "loader"))
            continue;
        if (!frame->function)
            return (struct frame_class){.owner =
                                            equal(class.owner, "program") ? "unknown" : class.owner,
                                        .part = "unloaded plug-in"};
        if (distance < library_span ||
            (equal(class.owner, "program") && frame->address < first_preloaded_address))
            return class;
        break;
    }
    if (!frame->function)
        return (struct frame_class){.owner = "unknown"};
    const char *name = frame->function + strspn(frame->function, "_");
    return (struct frame_class){.owner =
                                    or_else(intern_part(name, strcspn(name, "_:(< ")), "unknown"),
                                .part = "by its function's name"};
}

static struct stack_view view_stack(const struct record *record)
{
    struct stack_view view = {
        .asker = record->frame_count, .end = record->frame_count, .owner.owner = "unknown"};

    for (size_t i = 0; i < record->frame_count; i++) {
        const char *function = or_else(record->frames[i].function, "");
        const struct frame_class class = classify_frame(&record->frames[i]);
        if (only_forwards(record, i))
            continue;
        if (view.asker == record->frame_count && !(class.roles & ROLE_WRAPPER)) {
            view.asker = i;
            view.owner = class.owner ? class : guess_owner(record, i);
        }
        view.roles |= class.roles;
        view.call = or_else(mpi_call_name(function), view.call);
        view.in_growth_span = view.in_growth_span || equal(function, "rc_growth_span");
        view.reaches_main =
            view.reaches_main || equal(function, "main") || equal(class.owner, "program");
        if (equal(function, "rc_mark"))
            read_mark(&view, record, i);
    }
    if (view.asker == record->frame_count && record->frame_count > 1)
        view.owner.owner = "libc";
    return view;
}

static enum phase phase_of(const struct stack_view *view)
{
    if (view->marked)
        return PHASE_CASE;
    if (view->roles & (ROLE_INIT | ROLE_FINALIZE))
        return view->roles & ROLE_FINALIZE ? PHASE_FINALIZE : PHASE_INIT;
    if (view->roles & ROLE_LOAD)
        return PHASE_LOAD;
    if (view->roles & ROLE_THREAD)
        return PHASE_THREAD;
    return view->reaches_main ? PHASE_RUN : PHASE_UNKNOWN;
}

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
        if (frame->function && *plain_name(frame->function))
            PUSH(&names, plain_name(frame->function));
    }
    const char *joined = join(&names, " ");
    free(names.items);
    return joined;
}

static const char *backtrace_of(const struct record *record, const struct stack_view *view)
{
    struct text text = {0};

    for (size_t i = 0; i < view->end && i < view->asker + SHOWN_FRAMES; i++) {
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

static bool is_mpi(const char *owner)
{
    return equal(owner, "mpi") || equal(owner, "mpich") || equal(owner, "openmpi");
}

static struct finding describe(const struct triage *triage, const struct record *record,
                               const struct stack_view *view)
{
    const bool once = view->roles & (ROLE_LOAD | ROLE_INIT | ROLE_FINALIZE | ROLE_ONCE);
    const bool has_id = view->marked && triage->ids && view->case_number < triage->ids->count;

    return (struct finding){
        .kind = record->kind,
        .owner = triage->mpi && is_mpi(view->owner.owner) ? triage->mpi : view->owner.owner,
        .part = view->owner.part,
        .phase = phase_of(view),
        .nature = record->cycles                       ? NATURE_GROWS
                  : once && is_leak_kind(record->kind) ? NATURE_ONE_TIME
                                                       : NATURE_UNKNOWN,
        .frames = nearest_names(record, view),
        .call = view->call,
        .id = has_id ? triage->ids->items[view->case_number] : NULL,
        .cycles = record->cycles,
        .stripped = view->asker < record->frame_count && !record->frames[view->asker].function,
    };
}

/* Sums within a process, and keeps the largest sum of any. */
static void add_share(struct triage *triage, size_t index, const struct record *record)
{
    struct finding *finding = &triage->findings.items[index];
    char key[64];

    snprintf(key, sizeof key, "n%zu %" PRIu64, index, record->process);
    size_t *blocks = table_at(&triage->shares, key);
    finding->ranks += *blocks == 0;
    *blocks += record->blocks ? record->blocks : 1;
    finding->blocks = *blocks > finding->blocks ? *blocks : finding->blocks;
    key[0] = 'b';
    size_t *bytes = table_at(&triage->shares, key);
    *bytes += record->bytes;
    finding->bytes = *bytes > finding->bytes ? *bytes : finding->bytes;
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
    const struct stack_view view = view_stack(record);

    if (record->cycles && !view.in_growth_span)
        return;
    struct finding finding = describe(triage, record, &view);
    size_t *place =
        table_at(&triage->places, text_set(&triage->key, "%s\t%d\t%s", finding_signature(&finding),
                                           finding.nature, or_else(finding.id, "")));
    if (!*place) {
        finding.backtrace = backtrace_of(record, &view);
        finding.suppression = suppression_of(record, &view);
        if (record->what)
            finding.message = format("%s%s%s", record->what, record->detail ? ", " : "",
                                     or_else(record->detail, ""));
        PUSH(&triage->findings, finding);
        *place = triage->findings.count;
    }
    if (!record->cycles || !is_repeated(triage, *place - 1, record))
        add_share(triage, *place - 1, record);
}

void triage_read(struct triage *triage, FILE *file)
{
    triage->reader.take = take_record;
    triage->reader.context = triage;
    read_valgrind_log(&triage->reader, file);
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
    table_free(&triage->places);
    table_free(&triage->shares);
    text_clear(&triage->key);
}
