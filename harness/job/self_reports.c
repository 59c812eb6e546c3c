#include "harness/job/self_reports.h"

#include "harness/launch/sanitizer.h"
#include "harness/memory/triage.h"

#include <stdlib.h>

/* MPICH does not say when it allocated a block. With an unknown phase, the entries for start-up
 * would cover it. */
struct findings mpich_findings(const struct launch *launch)
{
    const struct text *lines = &launch->reports;
    FILE *file = lines->count > 0 ? fmemopen(lines->items, lines->count, "r") : NULL;
    struct triage triage = {0};
    struct findings findings = {0};

    if (!file)
        return findings;
    triage_read(&triage, file);
    fclose(file);
    FOR_EACH (finding, &triage.findings) {
        finding->phase = PHASE_RUN;
        PUSH(&findings, *finding);
    }
    triage_free(&triage);
    return findings;
}

/* A case that an error stops halfway cannot free its windows and datatypes, and a few others leave
 * something on purpose. MPICH's list does not tell those from its own. */
static bool freed_everything(const struct batch *batch)
{
    for (size_t i = 0; i < batch->cases.count; i++)
        if (batch->launch.stream.cases[i].left_halfway)
            return false;
    return true;
}

/* When two ranks meet one error, the first to finish its report ends the job. The other's report
 * may then stop before its stack, and tells nothing more. */
static bool is_cut_off_copy(const struct finding *finding, const struct findings *all)
{
    if (*or_else(finding->backtrace, ""))
        return false;
    FOR_EACH (other, all)
        if (equal(other->kind, finding->kind) && *or_else(other->backtrace, ""))
            return true;
    return false;
}

/* An error in a library's own thread has no case in its stack. If it was fatal, it belongs to the
 * case that it cut short. */
static void add_sanitizer_findings(struct findings *findings, const struct batch *batch)
{
    const bool was_fatal =
        batch->fate == BATCH_CASE_BROKE_IT && sanitizer_fatal_error(&batch->launch);
    struct strings ids = {0};
    struct triage triage = {.ids = &ids, .mpi = batch->job->stack.mpi};

    FOR_EACH (each, &batch->cases)
        PUSH(&ids, (*each)->id);
    triage_read_launch(&triage, batch->launch.directory, batch->launch.np);
    FOR_EACH (finding, &triage.findings) {
        if (is_cut_off_copy(finding, &triage.findings))
            continue;
        if (!finding->id && was_fatal)
            finding->id = ids.items[batch->reached];
        PUSH(findings, *finding);
    }
    triage_free(&triage);
    free(ids.items);
}

/* A finding without a case belongs to the launch, unless that had only one. */
static void tie_to_case(const struct batch *batch, struct finding *finding)
{
    const struct test_case *each = batch->cases.count == 1 ? batch->cases.items[0] : NULL;

    FOR_EACH (other, &batch->cases)
        if (equal((*other)->id, finding->id))
            each = *other;
    finding->id = intern(each ? each->id : batch_add_finalize_case(batch));
    finding->at_startup = each && each->at_startup;
    finding->again = each ? job_case_command(batch->job, each, PASS_NATIVE) : batch_command(batch);
    finding->transport = batch->job->stack.transport;
    finding->log = batch->log;
}

bool self_reports_record(const struct batch *batch)
{
    struct findings findings = {0};

    if (freed_everything(batch))
        findings = mpich_findings(&batch->launch);
    /* The cases free all of their own handles. */
    FOR_EACH (finding, &findings)
        finding->owner = batch->job->stack.mpi;
    if (batch->job->stack.sanitizer)
        add_sanitizer_findings(&findings, batch);
    FOR_EACH (finding, &findings)
        tie_to_case(batch, finding);
    job_add_findings(batch->job, &findings);
    free(findings.items);
    return findings.count > 0;
}
