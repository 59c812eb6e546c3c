#include "harness/drive/pass.h"

#include "harness/base/process.h"
#include "harness/base/ranges.h"
#include "harness/drive/confirm.h"
#include "harness/drive/memory.h"
#include "harness/drive/progress.h"
#include "harness/drive/sampling.h"

#include <stdlib.h>
#include <string.h>

/* Well within what the marks in Valgrind's stacks can number. It also bounds the work that an
 * interrupted Valgrind launch loses. */
enum { MOST_CASES_A_LAUNCH = 20000 };

static const struct entry *judge(struct job *job, struct result *result)
{
    const struct entry *entry = judge_result(&job->judge, result);

    if (entry)
        ++*table_at(&job->hits, entry->place);
    return entry;
}

static void record_native_until(struct batch *batch, size_t end)
{
    for (; batch->recorded < end; batch->recorded++, batch->job->done++) {
        struct result result = batch_result(batch, batch->recorded);
        judge(batch->job, &result);
        job_record(batch->job, &result);
    }
    journal_commit(batch->job->journal);
}

/* Valgrind has its say only when the launch ends, as does a case that starts MPI itself. */
static bool on_progress(struct launch *launch, void *context)
{
    struct batch *batch = context;
    struct job *job = batch->job;

    if (!batch->valgrind && !launch->starts_mpi_itself && !launch_size_problem(launch))
        record_native_until(batch, batch_settled(batch));
    progress_show(job->stack.transport, batch->valgrind,
                  job->done - batch->recorded + launch->stream.ended, job->total);
    return !job->stopped;
}

static void record_valgrind_results(struct batch *batch)
{
    struct job *job = batch->job;
    struct findings findings = memory_findings(batch);
    struct table worst = {0};

    /* Without a leak check, the cases stay to be done by a resumed run. */
    if (job->stopped || interrupted())
        findings.count = batch->reached = 0;
    FOR_EACH (finding, &findings) {
        size_t *place = table_at(&worst, finding->id);
        if (memory_outranks(finding, *place ? &findings.items[*place - 1] : NULL))
            *place = (size_t)(finding - findings.items) + 1;
        job_record_finding(job, finding);
    }
    for (size_t i = 0; i < batch->reached && batch->fate != BATCH_CASE_BROKE_IT; i++, job->done++) {
        struct result result = batch_result(batch, i);
        const size_t place = table_get(&worst, result.id);
        judge(job, &result);
        memory_apply(&result, place ? &findings.items[place - 1] : NULL);
        result.valgrind_checked = batch->fate == BATCH_CLEAN;
        job_record(job, &result);
    }
    table_free(&worst);
    free(findings.items);
}

/* Valgrind's limits are not the library's bugs. Returns whether the failure was one of them. */
static bool excuse_valgrind(const struct batch *batch, const struct result *result)
{
    struct job *job = batch->job;

    if (equal(detail_of(result)->signal, "SIGILL")) {
        struct result native = *run_result(job->run, result->transport, batch->cases.items[0]->id);
        if (batch->fate == BATCH_CASE_BROKE_IT)
            native = *run_result(job->run, result->transport, result->id);
        detail_for(&native)->message =
            "not checked by Valgrind, which does not know an instruction that it uses";
        job_record(job, &native);
        ++*table_at(&job->hits, "instructions that Valgrind lacks");
        if (table_get(&job->hits, "instructions that Valgrind lacks") > 8)
            job_give_up(job, "this Valgrind does not know instructions that the library uses; try "
                             "a newer one, or --no-valgrind");
        return true;
    }
    if (result->outcome == OUTCOME_CRASH && !stream_crashed_rank(&batch->launch.stream)) {
        job_give_up(job, format("a rank under Valgrind ended without a word, in %s: %s", result->id,
                                launch_ending(&batch->launch)));
        return true;
    }
    return false;
}

/* Damage from a hazardous entry's cases may show only at exit, and is then put down to the last. */
static void blame_last_case(const struct batch *batch, struct result *result)
{
    const struct planned_case *last = *LAST(&batch->cases);

    result->id = last->id;
    result->flavour = last->flavour;
    result->detail->message = format("after it, at exit: %s", result->detail->message);
}

static void record_breakdown(struct batch *batch, const struct entry *hazard, struct cases *rest)
{
    struct job *job = batch->job;
    struct result result = batch_result(batch, batch->reached);

    job->done += batch->fate == BATCH_CASE_BROKE_IT;
    if (batch->valgrind && excuse_valgrind(batch, &result))
        return;
    if (hazard && batch->fate == BATCH_FAILED_AT_EXIT && result.outcome == OUTCOME_CRASH &&
        contains(&hazard->outcomes, "crash"))
        blame_last_case(batch, &result);

    const struct entry *entry = judge(job, &result);

    job_record(job, &result);
    if (batch->fate == BATCH_CASE_BROKE_IT)
        sample_after(job, &result, entry, rest);
}

static bool expects_hang(const struct job *job, const struct entry *entry)
{
    return entry && contains(&entry->outcomes, "hang") &&
           ranges_include(&entry->versions, job->stack.version);
}

/* Launches the front of `pending`, and leaves in it what is still to do. */
static void run_batch(struct job *job, struct cases *pending, size_t count, bool valgrind,
                      const struct entry *hazard)
{
    struct batch batch = {job, .valgrind = valgrind,
                          .expects_hang = !valgrind && expects_hang(job, hazard)};
    struct cases rest = {0};

    for (size_t i = 0; i < count; i++)
        PUSH(&batch.cases, pending->items[i]);
    batch_launch(&batch, on_progress);
    if (batch.fate == BATCH_NEVER_STARTED)
        job_give_up(job, format("not all ranks started: %s", launch_ending(&batch.launch)));
    if (valgrind && !job->stopped && !interrupted())
        record_valgrind_results(&batch);
    if (!valgrind)
        record_native_until(&batch, batch.reached);

    /* Under Valgrind, the cases before a breakdown have missed their leak check, and go again. */
    const bool broke = batch.fate == BATCH_CASE_BROKE_IT;
    for (size_t i = 0; i < pending->count; i++)
        if (i >= count || (broke && (i > batch.reached || (valgrind && i < batch.reached))))
            PUSH(&rest, pending->items[i]);
    if ((broke || batch.fate == BATCH_FAILED_AT_EXIT) && !interrupted())
        record_breakdown(&batch, hazard, &rest);
    journal_commit(job->journal);
    free(pending->items);
    *pending = rest;
    batch_free(&batch);
    free(batch.cases.items);
}

static void run_group(struct job *job, struct cases *group, const struct entry *hazard,
                      bool valgrind)
{
    while (group->count > 0 && !job->stopped && !interrupted()) {
        const size_t most = equal(group->items[0]->runner, "own") ? 1 : MOST_CASES_A_LAUNCH;
        run_batch(job, group, group->count < most ? group->count : most, valgrind, hazard);
    }
    free(group->items);
}

/* A bug that overwrites the heap brings down whichever case comes next, so the cases of each
 * hazardous entry get launches of their own, after the others. */
static void run_by_hazard(struct job *job, const struct cases *cases, const char *runner,
                          bool valgrind)
{
    struct cases *groups = allocate(job->entries.count + 1, sizeof *groups);

    FOR_EACH (each, cases) {
        if (!equal((*each)->runner, runner))
            continue;
        const struct entry *hazard =
            judge_hazard(&job->judge, (*each)->id, (*each)->flavour, valgrind);
        PUSH(&groups[hazard ? hazard - job->entries.items + 1 : 0], *each);
    }
    for (size_t i = 0; i <= job->entries.count; i++)
        run_group(job, &groups[i], i ? &job->entries.items[i - 1] : NULL, valgrind);
    free(groups);
}

void pass_run(struct job *job, const struct cases *cases, bool valgrind)
{
    /* Natively, the cases that find most come first. Under Valgrind start-up does, so that its
     * findings are known when they turn up again. */
    static const char *const runners[][3] = {{"world", "threads", "own"},
                                             {"own", "world", "threads"}};

    for (size_t i = 0; i < COUNT(runners[0]); i++)
        run_by_hazard(job, cases, runners[valgrind][i], valgrind);
    confirm_new_failures(job, cases, valgrind);
}
