#include "harness/commands/testing.h"

#include "harness/base/files.h"
#include "harness/base/home.h"
#include "harness/commands/expectations.h"
#include "harness/commands/named_bugs.h"
#include "harness/commands/stale.h"
#include "harness/commands/stored.h"
#include "harness/judge/judge.h"
#include "harness/report/reports.h"
#include "harness/report/safety.h"
#include "harness/store/directory.h"
#include "harness/suite/omissions.h"
#include "harness/suite/plan.h"
#include "harness/suite/stages.h"

#include <stdlib.h>
#include <unistd.h>

struct campaign testing_prepare(const struct options *options, const char *command, bool uses_mpi)
{
    struct campaign campaign = {
        .options = options_for_jobs(options),
        .run = {.command = format("rmacheck %s %s", command, shell_join(&options->words)),
                .level = options->level,
                .shard = options->shard,
                .shards = options->shards},
    };

    /* A copy of the harness alone has no shipped files, and a program without MPI needs none. */
    if (uses_mpi || home_exists())
        campaign.sources = sources_from(options);
    else if (!options->no_expected)
        add_all(&campaign.sources.users, &options->expected);
    options_load_definitions(options);
    campaign.site.library =
        uses_mpi ? library_detect(&options->site.settings.env) : library_identify("");
    const struct transport_request request =
        options_transports(options, equal(command, "run") ? FOR_RUN : FOR_EXEC);
    if (uses_mpi)
        campaign.transports = transports_requested(&campaign.site.library, &request);
    else
        PUSH(&campaign.transports,
             (struct transport){.name = "none", .settings.env = options->site.settings.env});
    check_expected_files(&campaign.sources, uses_mpi ? campaign.site.library.mpi : "none");
    run_stamp(&campaign.run);
    return campaign;
}

/* The reports cover all shards that are there. */
static struct run publish(const char *directory, const struct sources *sources,
                          const struct options *options, bool whole_plan)
{
    const int lock = lock_file(directory, true);
    struct run run = stored_observations(directory);

    note_how_judged(&run, options, sources);
    judge_run(&run, sources);
    note_stale_entries(&run, sources, whole_plan);
    reports_write_all(&run, directory);
    close(lock);
    return run;
}

/* These speak of known bugs by name, so they need the entries even with --no-expected. */
static void write_answers(struct run *run, const struct options *options)
{
    if (!options->where && options->bugs.count == 0)
        return;
    const struct sources sources = sources_from(&(struct options){.expected = options->expected});
    if (options->no_expected)
        judge_run(run, &sources);
    if (options->where)
        safety_write(run, options->where, stdout);
    if (options->bugs.count > 0)
        write_fate_of_bugs(run, options, &sources);
}

void testing_open(struct campaign *campaign, const struct options *options)
{
    campaign->run.directory = directory_create(options->out);
    note_how_judged(&campaign->run, options, &campaign->sources);
    if (!campaign_open(campaign))
        die(STATUS_UNTRUSTED, "interrupted; %s is as it was", campaign->run.directory);
}

/* Only ranks that this process starts on its own host can be given cores, so the launches of any
 * other site take turns. */
void testing_run_plans(struct campaign *campaigns, size_t count, size_t most_at_once)
{
    struct jobs jobs = {0};
    size_t limit = most_at_once ? most_at_once : SIZE_MAX;

    for (struct campaign *campaign = campaigns; campaign < campaigns + count; campaign++) {
        FOR_EACH (job, &campaign->jobs) {
            if (!stack_is_usable(&job->stack))
                continue;
            PUSH(&jobs, job);
            if (!campaign->site.local)
                limit = 1;
        }
    }
    const struct cores cores = cores_given(campaigns->site.allocation.cpus);
    stages_run(&jobs, &cores, limit);
    free(cores.items);
    free(jobs.items);
}

enum status testing_conclude(struct campaign *campaign, const struct options *options)
{
    const char *directory = campaign->run.directory;
    const bool whole_plan = campaign->options.whole_level && !options->shard;
    const bool is_exec = equal(campaign->run.plan, "exec");

    campaign_close(campaign);
    struct run run = publish(directory, &campaign->sources, options, whole_plan && !interrupted());

    /* A shard answers for its own share. */
    if (run.shards > 1) {
        run_free(&run);
        run.directory = directory;
        journal_read(&run, journal_path(directory, options->shard));
        judge_run(&run, &campaign->sources);
    }
    summary_write(&run, stdout);
    printf("results: %s\n", path_join(directory, "report.html"));
    const enum status status = run_status(&run);
    if (status == STATUS_NEW_FAILURE && !is_exec && !options->no_expected)
        printf("For a bug report: rmacheck repro %s CASE\n"
               "If a failure is the library's, record it: rmacheck accept %s%s --expected DIR "
               "--reason TEXT\n",
               shell_quote(directory), shell_quote(directory),
               run.baseline ? format(" --baseline %s", shell_quote(run.baseline)) : "");
    write_answers(&run, options);
    return status;
}

/* The same command selects other cases in another release of the suite. So a run that an earlier
 * release began may go on if its cases were asked for in the same words. */
static bool has_same_cases(const struct run *earlier, const struct campaign *campaign,
                           const struct options *options)
{
    if (!equal(earlier->level, options->level) || earlier->shards != options->shards)
        return false;
    const bool same_words = equal(earlier->command, campaign->run.command) ||
                            (options->selects_as_before && options->bugs.count == 0);
    return equal(earlier->plan, campaign->run.plan) ||
           (earlier->format < JOURNAL_FORMAT && same_words);
}

/* The release that began a run may have had another default. Only variants have more ranks. */
static int ranks_of_run(const struct run *run)
{
    FOR_EACH (stack, &run->stacks)
        if (!stack_is_variant(stack))
            return (int)stack->np;
    return 0;
}

/* With a sanitizer there is no leak screen to pick out cases, and it is fast enough for all that
 * share a start of MPI. */
static void give_all_to_sanitizer(struct plan *plan)
{
    FOR_EACH (each, plan)
        each->wants_valgrind =
            each->wants_valgrind || (!each->at_startup && !each->advisory && each->quick);
}

struct campaign testing_prepare_suite(const struct options *options, const char *command,
                                      const struct strings *patterns, const struct run *earlier)
{
    struct campaign campaign = testing_prepare(options, command, true);

    campaign.plan = plan_asked_for(options, patterns, campaign.site.library.mpi);
    campaign.run.plan = plan_hash(&campaign.plan);
    campaign.options.whole_level = asks_for_whole_level(options, patterns);
    struct site_request request = options->site;
    if (earlier && !request.np)
        request.np = ranks_of_run(earlier);
    campaign.site = site_find(&request, &campaign.site.library);
    plan_fit_ranks(&campaign.plan, (uint64_t)campaign.site.np, options->site.np > 0);
    if (campaign.site.library.sanitizer)
        give_all_to_sanitizer(&campaign.plan);
    else
        omit_from_valgrind(&campaign.plan, &campaign.options);
    if (options->shard)
        plan_keep_shard(&campaign.plan, options->shard, options->shards);
    if (earlier && !has_same_cases(earlier, &campaign, options))
        die(STATUS_USAGE, "cannot resume %s: it has other cases; it was started as: %s",
            options->out, earlier->command);
    if (earlier) {
        const char *plan = campaign.run.plan;
        campaign.resume = true;
        campaign.run = *earlier;
        run_set_plan(&campaign.run, plan);
        run_drop_results(&campaign.run);
    }
    return campaign;
}

enum status testing_run_suite(struct campaign campaign, const struct options *options)
{
    testing_open(&campaign, options);
    testing_run_plans(&campaign, 1, options->jobs);
    return testing_conclude(&campaign, options);
}
