#include "harness/job/campaign.h"

#include "harness/base/files.h"
#include "harness/base/process.h"
#include "harness/detect/probe.h"
#include "harness/detect/variant.h"
#include "harness/job/workers.h"
#include "harness/store/directory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

/* Runs in format 1 did not store a hash of the library. For those, we tell that the library has
 * changed from the modification time of its file. */
static bool is_newer_than_run(const struct stack *stack, const struct run *run)
{
    struct tm started = {0};
    struct stat info;

    return stack->library_path && stat(stack->library_path, &info) == 0 &&
           strptime(or_else(run->started, ""), "%Y-%m-%dT%H:%M:%SZ", &started) &&
           info.st_mtime > timegm(&started);
}

static const char *change_in(const struct campaign *campaign, const struct stack *old)
{
    if (!stack_is_usable(old))
        return NULL;
    if (!old->library_hash && is_newer_than_run(old, &campaign->run))
        return "the library has been written since the run began";
    FOR_EACH (job, &campaign->jobs)
        if (equal(job->stack.transport, old->transport))
            return stack_difference(old, &job->stack);
    return "it is not among the transports now";
}

static void check_same_stacks(const struct campaign *campaign)
{
    FOR_EACH (old, &campaign->run.stacks) {
        const char *difference = change_in(campaign, old);
        if (difference)
            die(STATUS_USAGE, "cannot resume %s: the library or settings of %s have changed: %s",
                campaign->run.directory, old->transport, difference);
    }
}

static struct stack find_stack(struct campaign *campaign, const struct transport *transport)
{
    struct site *site = &campaign->site;
    struct stack stack = {.transport = transport->name,
                          .mpi = "none",
                          .title = "no MPI",
                          .version = "0",
                          .valgrind = site->valgrind_version,
                          .command = command_for_people(site, transport),
                          .np = 1,
                          .nodes = 1};
    const char *log = format("logs/%s/probe%s", transport->name,
                             campaign->run.shard ? format("-%" PRIu64, campaign->run.shard) : "");

    if (site->launcher_words.count > 0)
        stack = probe_stack(site, transport, path_join(campaign->run.directory, log));
    stack.transport = intern(stack.transport);
    stack.options =
        format("%s %s", shell_join(&transport->settings.mca), shell_join(&transport->settings.env));
    stack.planned = campaign->plan.count;
    stack.finished = !stack_is_usable(&stack);
    return stack;
}

static void add_job(struct campaign *campaign, const struct transport *transport,
                    const struct stack *stack)
{
    bool is_repeat = interrupted();

    FOR_EACH (job, &campaign->jobs)
        is_repeat = is_repeat || equal(job->stack.transport, stack->transport);
    if (is_repeat)
        return;
    if (equal(stack->transport, "sm") && stack_is_usable(stack) && !transport->requested)
        campaign->options.sm_runs_too = true;
    const struct entries entries = sources_load(&campaign->sources, stack);
    PUSH(&campaign->jobs, (struct job){&campaign->site, transport, &campaign->plan,
                                       campaign->options, &campaign->journal, &campaign->run,
                                       *stack, .rules = rules_for(entries, stack)});
}

/* Shards can be merged only if they have the same stacks, so each has every variant. */
static bool has_cases_for(const struct campaign *campaign, const struct transport *variant)
{
    const struct stack stack = {.condition = variant->condition};

    FOR_EACH (each, &campaign->plan)
        if (stack_bears_on(&stack, each))
            return true;
    return campaign->plan.count == 0 || campaign->run.shards > 1;
}

static void probe_all(struct campaign *campaign)
{
    FOR_EACH (transport, &campaign->transports) {
        const struct stack base = find_stack(campaign, transport);
        if (!transport->variants_alone || !stack_is_usable(&base))
            add_job(campaign, transport, &base);
        /* The jobs point into this list, so it is never freed. */
        const struct transports variants = variants_of(&campaign->site.library, transport, &base);
        FOR_EACH (variant, &variants) {
            if (interrupted() || !(variant->requested || has_cases_for(campaign, variant)))
                continue;
            const struct stack stack = find_stack(campaign, variant);
            add_job(campaign, variant, &stack);
        }
    }
}

static void journal_plan(struct campaign *campaign)
{
    FOR_EACH (each, &campaign->plan) {
        const struct case_file *earlier = run_case(&campaign->run, each->id);
        /* The release that began the run may have picked other cases for Valgrind. */
        if (earlier && earlier->each.planned)
            each->wants_valgrind = earlier->each.wants_valgrind;
        else
            journal_case(&campaign->journal, each);
        run_add_case(&campaign->run, each);
    }
    journal_commit(&campaign->journal);
}

static void open_journal(struct campaign *campaign)
{
    bool any_is_usable = false;

    campaign->journal = journal_open(journal_path(campaign->run.directory, campaign->run.shard));
    campaign->run.complete = false;
    journal_header(&campaign->journal, &campaign->run);
    FOR_EACH (job, &campaign->jobs) {
        any_is_usable = any_is_usable || stack_is_usable(&job->stack);
        journal_stack(&campaign->journal, &job->stack);
        if (run_stack(&campaign->run, job->stack.transport))
            *run_stack(&campaign->run, job->stack.transport) = job->stack;
        else
            PUSH(&campaign->run.stacks, job->stack);
    }
    /* The list of cases may take megabytes, and the disk may fill up while it is written. The
     * header is committed first, so that --resume can still learn what to run. */
    journal_commit(&campaign->journal);
    if (any_is_usable)
        journal_plan(campaign);
}

bool campaign_open(struct campaign *campaign)
{
    campaign->started = now();
    catch_interrupts();
    if (!campaign->resume)
        directory_claim(&campaign->run, false);
    probe_all(campaign);
    if (campaign->resume && interrupted())
        return false;
    if (campaign->resume) {
        check_same_stacks(campaign);
        directory_claim(&campaign->run, true);
    }
    open_journal(campaign);
    return true;
}

struct assignment {
    struct job *job;
    void (*work)(struct job *job, const void *subject);
    const void *subject;
};

/* Returns whether other jobs are to go on. */
static bool carry_out(void *subject)
{
    const struct assignment *assignment = subject;
    struct job *job = assignment->job;

    assignment->work(job, assignment->subject);
    return !job->options.fail_fast || !job->stopped;
}

static bool has_succeeded(const struct task *task, void *context)
{
    (void)context;
    return task->succeeded;
}

static void work_side_by_side(struct campaign *campaign, size_t most_at_once,
                              const struct tasks *tasks)
{
    const struct cores cores = cores_given(campaign->site.allocation.cpus);

    journal_mark_read(&campaign->journal);
    workers_run(&(struct workers){&cores, most_at_once, .run = carry_out, .ended = has_succeeded},
                tasks);
    journal_catch_up(&campaign->journal, &campaign->run);
    FOR_EACH (job, &campaign->jobs)
        job->stack = *run_stack(&campaign->run, job->stack.transport);
    free(cores.items);
}

void campaign_work(struct campaign *campaign, size_t most_at_once,
                   void (*work)(struct job *job, const void *subject), const void *subject)
{
    struct assignment *assignments = allocate(campaign->jobs.count + 1, sizeof *assignments);
    struct tasks tasks = {0};

    FOR_EACH (job, &campaign->jobs) {
        if (!stack_is_usable(&job->stack))
            continue;
        assignments[tasks.count] = (struct assignment){job, work, subject};
        PUSH(&tasks, (struct task){&assignments[tasks.count], .ranks = job->stack.np});
    }
    if (most_at_once > 1 && campaign->site.local)
        work_side_by_side(campaign, most_at_once, &tasks);
    else
        for (size_t i = 0; i < tasks.count && !interrupted() && carry_out(&assignments[i]);)
            i++;
    free(tasks.items);
    free(assignments);
}

void campaign_close(struct campaign *campaign)
{
    struct run *run = &campaign->run;

    run->complete = !interrupted();
    FOR_EACH (job, &campaign->jobs)
        run->complete = run->complete && job->stack.finished;
    run->seconds += (uint64_t)(now() - campaign->started + 0.5);
    journal_header(&campaign->journal, run);
    journal_close(&campaign->journal);
    FOR_EACH (job, &campaign->jobs)
        job_free(job);
    free(campaign->jobs.items);
    run_free(run);
}
