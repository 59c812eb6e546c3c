#include "harness/drive/campaign.h"

#include "harness/base/files.h"
#include "harness/base/process.h"
#include "harness/detect/probe.h"
#include "harness/drive/foreign.h"
#include "harness/drive/workers.h"
#include "harness/report/reports.h"
#include "harness/store/directory.h"

#include <inttypes.h>

static const char *stack_difference(const struct stack *old, const struct stack *new)
{
    if (!equal(old->library, printable(new->library)) ||
        !equal(old->library_path, printable(new->library_path)))
        return format("the library was %s %s (%s)", old->title, old->version,
                      or_else(old->library_path, "?"));
    if (old->np != new->np || old->nodes != new->nodes)
        return format("it had %" PRIu64 " ranks on %" PRIu64 " node%s", old->np, old->nodes,
                      plural(old->nodes));
    if (!equal(old->valgrind, new->valgrind))
        return format("Valgrind was %s", or_else(old->valgrind, "off"));
    if (!equal(old->options, printable(new->options)))
        return format("its settings were \"%s\"", or_else(old->options, ""));
    for (size_t i = 0; i < FLAVOUR_COUNT; i++)
        if (!equal(old->carriers[i].path, new->carriers[i].path))
            return format("%s windows were %s", flavour_names[i],
                          or_else(old->carriers[i].path, "not reached"));
    return NULL;
}

static void check_same_stacks(const struct campaign *campaign)
{
    FOR_EACH (old, &campaign->run.stacks) {
        const char *difference = stack_is_usable(old) ? "it is not among the transports now" : NULL;
        FOR_EACH (job, &campaign->pending)
            if (difference && equal(job->stack.transport, old->transport))
                difference = stack_difference(old, &job->stack);
        if (difference)
            die(STATUS_USAGE, "cannot resume %s: the stack of %s has changed: %s",
                campaign->run.directory, old->transport, difference);
    }
}

static struct stack find_stack(const struct campaign *campaign, const struct transport *transport)
{
    const struct site *site = &campaign->site;
    struct stack stack = {.transport = transport->name,
                          .state = "usable",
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

static void probe_all(struct campaign *campaign)
{
    FOR_EACH (transport, &campaign->transports) {
        const struct stack stack = find_stack(campaign, transport);
        bool is_repeat = interrupted();
        FOR_EACH (job, &campaign->pending)
            is_repeat = is_repeat || job->stack.transport == stack.transport;
        if (!is_repeat)
            PUSH(&campaign->pending,
                 (struct job){&campaign->site, transport, &campaign->plan, campaign->options,
                              &campaign->journal, &campaign->run, stack,
                              .entries =
                                  expected_load(&campaign->expected, stack.mpi, stack.transport)});
    }
}

static void open_journal(struct campaign *campaign)
{
    campaign->journal = journal_open(journal_path(campaign->run.directory, campaign->run.shard));
    campaign->run.complete = false;
    journal_header(&campaign->journal, &campaign->run);
    FOR_EACH (job, &campaign->pending) {
        journal_stack(&campaign->journal, &job->stack);
        if (!run_stack(&campaign->run, job->stack.transport))
            PUSH(&campaign->run.stacks, job->stack);
    }
    journal_commit(&campaign->journal);
}

static bool run_job(size_t index, void *context)
{
    struct campaign *campaign = context;
    struct job *job = &campaign->pending.items[index];

    if (!stack_is_usable(&job->stack))
        return true;
    job->judge = judge_for(&job->entries, &job->stack);
    if (campaign->program)
        foreign_run(job, campaign->program);
    else if (campaign->fuzz)
        fuzz_run(job, campaign->fuzz);
    else
        job_run(job);
    return !campaign->options.fail_fast || !job->stopped;
}

/* Workers write only to the journal, so that is where it shows whether all of them finished. */
static void close_journal(struct campaign *campaign, double seconds)
{
    struct run *run = &campaign->run;

    if (campaign->jobs > 1)
        journal_read(run, campaign->journal.path);
    run->complete = !interrupted();
    FOR_EACH (job, &campaign->pending)
        run->complete = run->complete &&
                        (job->stack.finished ||
                         (campaign->jobs > 1 && run_stack(run, job->stack.transport)->finished));
    run->seconds += (uint64_t)(seconds + 0.5);
    journal_header(&campaign->journal, run);
    journal_commit(&campaign->journal);
}

enum status campaign_run(struct campaign *campaign)
{
    const double start = now();
    const char *directory = campaign->run.directory;

    catch_interrupts();
    if (!campaign->resume)
        directory_claim(&campaign->run, false);
    probe_all(campaign);
    if (campaign->resume && !interrupted()) {
        check_same_stacks(campaign);
        directory_claim(&campaign->run, true);
    } else if (campaign->resume) {
        return STATUS_UNTRUSTED;
    }
    open_journal(campaign);
    workers_run(campaign->pending.count, campaign->site.local ? campaign->jobs : 1,
                campaign->site.np, run_job, campaign);
    close_journal(campaign, now() - start);

    /* A shard answers for its own share; the reports cover all shards that are there. */
    struct run run = directory_publish(directory);
    if (run.shards > 1) {
        run = (struct run){.directory = directory};
        journal_read(&run, campaign->journal.path);
    }
    summary_write(&run, stdout);
    printf("results: %s\n", path_join(directory, "report.html"));
    if (run_status(&run) == STATUS_NEW_FAILURE && !campaign->program)
        printf("For a bug report: rmacheck repro %s CASE\n", shell_quote(directory));
    if (run_status(&run) == STATUS_NEW_FAILURE && !campaign->program)
        printf("If a failure is the library's, record it: rmacheck accept %s --expected DIR "
               "--reason TEXT\n",
               shell_quote(directory));
    return run_status(&run);
}
