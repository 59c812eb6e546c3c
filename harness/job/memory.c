#include "harness/job/memory.h"

#include "harness/base/files.h"
#include "harness/base/gzip.h"
#include "harness/job/growth.h"
#include "harness/launch/breakdown.h"
#include "harness/memory/triage.h"

#include <stdlib.h>
#include <sys/stat.h>

/* Not every block that a growth case adds during its measured cycles is a leak. A few small ones
 * may just be still in use at the end, such as those of a communicator that a pending request keeps
 * alive. A real leak leaves a block in most cycles, or one large table that has grown. */
static bool was_in_flight(const struct finding *finding)
{
    enum { SMALLEST_TABLE = 4096 };

    return finding->cycles && finding->blocks < finding->cycles * 3 / 4 &&
           finding->bytes < SMALLEST_TABLE;
}

/* A library's own threads allocate outside any case, so no case can be repeated to see whether
 * their blocks grow. We go by the number instead: a dozen or so are the threads' tables, whereas a
 * leak would leave more blocks the more cases the launch has. */
static bool is_too_few_to_grow(const struct finding *finding, size_t cases)
{
    enum { TABLES = 16, CASES_A_BLOCK = 16 };

    return finding->blocks < TABLES + cases / CASES_A_BLOCK;
}

/* A leak in MPI_Init or MPI_Finalize shows in every launch. It is judged only in the cases that do
 * nothing but start and end MPI, and dropped from the others. */
static bool is_from_startup(const struct job *job, const struct finding *finding)
{
    if (finding->growth_class == GROWTH_ONE_TIME || finding->phase == PHASE_INIT ||
        finding->phase == PHASE_LOAD)
        return true;
    FOR_EACH (other, &job->run->findings)
        if (other->at_startup && equal(other->transport, job->stack.transport) &&
            is_leak_kind(other->kind) == is_leak_kind(finding->kind) &&
            equal(finding_site(other), finding_site(finding)))
            return true;
    return false;
}

static bool was_left_halfway(const struct batch *batch, const char *id)
{
    for (size_t i = 0; i < batch->cases.count; i++)
        if (batch->launch.stream.cases[i].left_halfway && equal(batch->cases.items[i]->id, id))
            return true;
    return false;
}

/* Returns whether the finding belongs to this batch at all. */
static bool attribute(const struct batch *batch, struct finding *finding)
{
    const bool is_leak = is_leak_kind(finding->kind);

    if (batch->cases.items[0]->at_startup) {
        finding->id = batch->cases.items[0]->id;
        finding->at_startup = true;
        if (is_leak && finding->growth_class == GROWTH_UNKNOWN)
            finding->growth_class = GROWTH_ONE_TIME;
        return true;
    }
    if (finding->id)
        return !was_in_flight(finding) && !(is_leak && was_left_halfway(batch, finding->id));
    if (is_from_startup(batch->job, finding))
        return false;
    finding->id = batch_add_finalize_case(batch);
    if (is_leak && is_too_few_to_grow(finding, batch->cases.count))
        finding->growth_class = GROWTH_ONE_TIME;
    return true;
}

static const char *why_unchecked(const struct batch *batch)
{
    const struct rank_log *crashed = stream_crashed_rank(&batch->launch.stream);

    if (crashed && equal(crashed->signal, "SIGILL"))
        return unknown_instruction;
    return format("its launch did not end well: %s", launch_ending(&batch->launch));
}

void memory_compress_long_logs(const struct batch *batch)
{
    enum { LONGEST_PLAIN_LOG = 1 << 16 };
    struct strings paths = list_directory(batch->launch.directory, "");

    FOR_EACH (path, &paths) {
        struct stat info;
        const bool is_valgrinds =
            starts_with(base_name(*path), "valgrind.") && ends_with(*path, ".xml");
        if ((is_valgrinds || is_sanitizer_log(*path)) && stat(*path, &info) == 0 &&
            info.st_size > LONGEST_PLAIN_LOG)
            gzip_compress(*path);
    }
    free(paths.items);
}

/* Sets `*problem` to why there was no leak check, or to NULL. */
static struct findings read_findings(const struct batch *batch, const char **problem)
{
    struct strings ids = {0};
    struct triage triage = {.ids = &ids, .mpi = batch->job->stack.mpi};
    struct findings findings = {0};

    FOR_EACH (each, &batch->cases)
        PUSH(&ids, (*each)->id);
    *problem = triage_read_launch(&triage, batch->launch.directory, batch->launch.np);
    if (batch->fate != BATCH_CLEAN)
        *problem = why_unchecked(batch);
    FOR_EACH (finding, &triage.findings)
        if ((!*problem || !is_leak_kind(finding->kind)) && attribute(batch, finding))
            PUSH(&findings, *finding);
    if (!*problem)
        memory_compress_long_logs(batch);
    triage_free(&triage);
    free(ids.items);
    return findings;
}

/* Adds the transport, log and command to each finding, and sets `has_findings` for its case. */
static void complete_findings(const struct batch *batch, struct findings *findings,
                              bool *has_findings)
{
    struct table positions = {0};

    for (size_t i = 0; findings->count > 0 && i < batch->cases.count; i++)
        *table_at(&positions, batch->cases.items[i]->id) = i + 1;
    FOR_EACH (finding, findings) {
        const size_t position = table_get(&positions, finding->id);
        finding->id = intern(finding->id);
        finding->transport = batch->job->stack.transport;
        finding->log = batch->log;
        if (!position)
            continue;
        finding->again =
            job_case_command(batch->job, batch->cases.items[position - 1], PASS_VALGRIND);
        finding->usage = batch->launch.stream.cases[position - 1].usage;
        has_findings[position - 1] = true;
    }
    table_free(&positions);
}

static void record_case(const struct batch *batch, size_t index, const char *problem,
                        bool has_findings)
{
    const struct text *traits = &batch->launch.stream.cases[index].traits;
    struct observation seen = batch_observation(batch, index);

    seen.id = intern(seen.id);
    seen.leak_checked = !problem;
    /* If a case crashed or hung, the cases before it will be run again, so their missing leak check
     * does not make the run untrusted. */
    if (problem && batch->fate != BATCH_CASE_BROKE_IT && !details_of(&seen)->trouble)
        details_for(&seen)->trouble = problem;
    if (has_findings && traits->count > 0)
        details_for(&seen)->traits = printable(text_view(traits));
    job_observe(batch->job, &seen);
}

bool memory_record(struct batch *batch, bool all)
{
    const char *problem = NULL;
    struct findings findings = read_findings(batch, &problem);
    bool *has_findings = allocate(batch->cases.count, sizeof *has_findings);

    if (!problem)
        problem = find_growth_classes(batch, &findings);
    complete_findings(batch, &findings, has_findings);
    /* Nothing of an interrupted launch is recorded, so that --resume runs all of it again. */
    if (!interrupted()) {
        for (; batch->recorded < batch->reached; batch->recorded++)
            if (all || has_findings[batch->recorded])
                record_case(batch, batch->recorded, problem, has_findings[batch->recorded]);
        if (all || batch->fate == BATCH_FAILED_AT_EXIT)
            batch_record(batch, batch_observed(batch), false);
        job_add_findings(batch->job, &findings);
    }
    free(has_findings);
    free(findings.items);
    return !problem;
}
