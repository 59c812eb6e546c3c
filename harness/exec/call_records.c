#include "harness/exec/call_records.h"

#include "common/pattern.h"
#include "harness/base/files.h"
#include "harness/model/use.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The records of all ranks that are about the same calls. */
struct call_record {
    struct rc_trace_record record;
    struct call_site site;
    uint64_t ranks;
    bool is_left_locked; /* it is a lock, which some rank still held at MPI_Finalize */
};

struct call_records {
    VECTOR_OF(struct call_record);
};

static void merge(struct rc_trace_record *sum, const struct rc_trace_record *record)
{
    sum->flags |= record->flags;
    if (record->count > sum->count)
        sum->count = record->count;
    if (record->bytes > sum->bytes)
        sum->bytes = record->bytes;
    for (enum rc_measure i = 0; i < RC_MEASURE_COUNT; i++) {
        if (record->least[i] > record->most[i])
            continue;
        rc_add_measure(sum, i, record->least[i]);
        rc_add_measure(sum, i, record->most[i]);
    }
}

/* Records with equal keys are merged. Sizes with different numbers of digits stay apart, or one
 * record would span any range that a condition asks for. The text of a mistake is left out, because
 * it has numbers that differ by rank. */
static const char *key_of(struct text *key, const struct rc_trace_record *record, const char *site)
{
    return text_set(key, "%s %s %d %s", record->call, site,
                    snprintf(NULL, 0, "%" PRIu64, record->most[RC_MEASURE_BYTES]),
                    record->kind == RC_RECORD_MISTAKE ? "" : record->text);
}

/* Maps each location that atomic calls go to, to the number of the process that makes them, from
 * 1, or to SIZE_MAX if several do. */
static struct table users_of_locations(const struct trace_files *files)
{
    struct table users = {0};
    struct text key = {0};

    for (size_t i = 1; i <= files->count; i++) {
        FOR_EACH (record, &AT_POSITION(files, i)->records) {
            if (!record->location)
                continue;
            size_t *user = table_at(&users, text_set(&key, "%" PRIx64, record->location));
            *user = !*user || *user == i ? i : SIZE_MAX;
        }
    }
    text_clear(&key);
    return users;
}

static bool counts(const struct trace_file *file, const struct rc_trace_record *record)
{
    return record->kind != RC_RECORD_MAKER ||
           (record->count > 0 && file->header.events & (RC_EVENT_FINALIZED | RC_EVENT_FINALIZING));
}

static struct call_records merged_records(const struct trace *trace, enum rc_record_kind kind)
{
    struct table users = users_of_locations(&trace->files);
    struct table indexes = {0};
    struct text key = {0};
    struct call_records calls = {0};

    FOR_EACH (file, &trace->files) {
        FOR_EACH (record, &file->records) {
            if (record->kind != kind || !counts(file, record))
                continue;
            struct call_site site =
                call_site_of(&trace->symbols, file, record->frames, RC_RECORD_FRAMES);
            if (!site.name && kind != RC_RECORD_USE)
                continue;
            site.name = or_else(site.name, "a place in the library itself");
            size_t *index = table_at(&indexes, key_of(&key, record, site.name));
            if (!*index) {
                PUSH(&calls, (struct call_record){*record, .site = site});
                *index = calls.count;
            }
            struct call_record *call = AT_POSITION(&calls, *index);
            merge(&call->record, record);
            call->is_left_locked |= record->held && file->header.events & RC_EVENT_FINALIZING;
            call->ranks += call->ranks < trace->files.count;
            if (table_get(&users, text_set(&key, "%" PRIx64, record->location)) == SIZE_MAX)
                call->record.flags |= 1U << RC_FLAG_CONTENDED;
        }
    }
    table_free(&users);
    table_free(&indexes);
    text_clear(&key);
    return calls;
}

static const char *traits_of(const struct rc_trace_record *record)
{
    struct text traits = {0};

    text_add(&traits, "%s made=%" PRIu64, record->text, record->count);
    for (size_t i = 0; i < RC_MEASURE_COUNT; i++) {
        if (record->least[i] <= record->most[i])
            text_add(&traits, " %s=%" PRIu64, rc_measure_keys[i], record->least[i]);
        if (record->least[i] < record->most[i])
            text_add(&traits, " %s=%" PRIu64, rc_measure_keys[i], record->most[i]);
    }
    for (size_t i = 0; i < RC_FLAG_COUNT; i++)
        if (record->flags >> i & 1)
            text_add(&traits, " %s", rc_flag_traits[i]);
    return printable(text_finish(&traits));
}

/* The layer lies below the Fortran bindings, and so can tell no more than that they are loaded. */
static void add_bindings(struct uses *uses, const struct trace_file *file)
{
    static const char *const bindings[][2] = {
        {"libmpi_mpifh*", "binding=mpi"},
        {"libmpi_usempif08*", "binding=mpi_f08"},
        {"libmpi{,ch}fort.*", "binding=mpi binding=mpi_f08"},
    };

    FOR_EACH (module, &file->modules)
        for (size_t i = 0; i < COUNT(bindings); i++)
            if (rc_pattern_matches(bindings[i][0], base_name(module->path)))
                PUSH(uses,
                     (struct use){"Fortran", printable(base_name(module->path)), bindings[i][1]});
}

const char *uses_in(const struct trace *trace)
{
    struct call_records calls = merged_records(trace, RC_RECORD_USE);
    struct uses uses = {0};
    bool is_whole = true;

    FOR_EACH (call, &calls)
        PUSH(&uses,
             (struct use){printable(call->record.call), call->site.name, traits_of(&call->record)});
    FOR_EACH (file, &trace->files) {
        add_bindings(&uses, file);
        is_whole = is_whole && (file->header.events & (RC_EVENT_FINALIZED | RC_EVENT_FULL)) ==
                                   RC_EVENT_FINALIZED;
    }
    const char *text = format("%s%s", uses_text(&uses), is_whole ? "" : uses_cut_short);
    free(uses.items);
    free(calls.items);
    return trace->files.count ? text : uses_unseen;
}

static struct finding finding_of(const struct call_record *call, const char *kind,
                                 const char *message)
{
    return (struct finding){.kind = kind,
                            .owner = call->site.owner,
                            .phase = PHASE_RUN,
                            .frames = call->site.name, /* so that two in one function stay apart */
                            .call = printable(call->record.call),
                            .message = printable(message),
                            .backtrace = call->site.backtrace,
                            .bytes = call->record.bytes,
                            .blocks = call->record.count,
                            .ranks = call->ranks};
}

/* A runtime such as mpi4py keeps a few objects until the process ends, and its user can do nothing
 * about them. Nor do a few of the program's own do any harm. Many from one call site are a leak,
 * whoever made them, and so is much memory of the program's. */
static struct finding unfreed(const struct call_record *call)
{
    enum { MOST_KEPT = 64, MOST_BYTES = 1 << 20 };
    const struct rc_trace_record *record = &call->record;
    struct finding finding =
        finding_of(call, "definite",
                   format("%s %s%s%s from %s at %s %s never freed", with_commas(record->count),
                          record->text, plural(record->count),
                          record->bytes ? format(" of %s bytes", with_commas(record->bytes)) : "",
                          record->call, call->site.name, record->count == 1 ? "is" : "are"));

    if (record->count < MOST_KEPT &&
        (record->bytes < MOST_BYTES || !equal(finding.owner, "program")))
        finding.growth_class = GROWTH_ONE_TIME;
    return finding;
}

struct findings mistakes_in(const struct trace *trace)
{
    struct call_records mistakes = merged_records(trace, RC_RECORD_MISTAKE);
    struct call_records makers = merged_records(trace, RC_RECORD_MAKER);
    struct call_records uses = merged_records(trace, RC_RECORD_USE);
    struct findings findings = {0};

    FOR_EACH (call, &uses)
        if (call->is_left_locked)
            PUSH(&findings,
                 finding_of(
                     call, "left-locked",
                     format("%s: the window that %s locks here is still locked at MPI_Finalize",
                            call->site.name, call->record.call)));
    FOR_EACH (call, &mistakes)
        PUSH(&findings, finding_of(call, "outside-window",
                                   format("%s: %s", call->site.name, call->record.text)));
    FOR_EACH (call, &makers)
        PUSH(&findings, unfreed(call));
    free(mistakes.items);
    free(makers.items);
    free(uses.items);
    return findings;
}

bool makes_rma_calls(const struct trace *trace)
{
    FOR_EACH (file, &trace->files)
        FOR_EACH (record, &file->records)
            if (record->kind == RC_RECORD_USE && starts_with(record->text, "call="))
                return true;
    return false;
}

bool is_part_of_unfreed(const struct findings *mistakes, const struct finding *finding)
{
    /* By the call that made an object: the calls whose blocks it may hold on to. A window keeps
     * a communicator, and a communicator what its collectives set up. */
    static const char *const holdings[][2] = {
        {"MPI_Alloc_mem", "MPI_Alloc_mem"},
        {"MPI_Type_*", "MPI_Type_*"},
        {"MPI_Win_{create,allocate}*", "MPI_{Win_,Comm_}*"},
        {"MPI_{Comm_dup,Comm_create,Comm_split,Cart_,Intercomm_}*",
         "MPI_{Comm_,Cart_,Intercomm_,Group_,Barrier,Bcast,All,Reduce,Gather,Scatter}*"},
        {"MPI_{Group_,Comm_group,Win_get_group}*", "MPI_{Group_,Comm_,Win_get_group}*"},
        {"MPI_{Info_,Win_get_info}*", "MPI_{Info_,Win_get_info}*"},
        {"MPI_Op_create", "MPI_Op_create"},
    };

    if (!is_leak_kind(finding->kind) || !finding->call || equal(finding->owner, "program"))
        return false;
    FOR_EACH (mistake, mistakes)
        for (size_t i = 0; is_leak_kind(mistake->kind) && i < COUNT(holdings); i++)
            if (rc_pattern_matches(holdings[i][0], mistake->call) &&
                rc_pattern_matches(holdings[i][1], finding->call))
                return true;
    return false;
}
