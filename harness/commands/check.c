/* The command behind "make check". Automake's unit is a transport, so each gets what "rmacheck run
 * --transport NAME --out DIR/NAME" would give it, with the summary in DIR/NAME.summary and the exit
 * status in DIR/NAME.status. But all of them are on one schedule, and so can share the cores.
 * Each is judged against its last green run, which is kept below DIR/last-green.
 * DIR/summary.txt and DIR/report.html cover them all. */
#include "harness/base/files.h"
#include "harness/commands/commands.h"
#include "harness/commands/last_green.h"
#include "harness/commands/run_folder.h"
#include "harness/commands/stored.h"
#include "harness/commands/testing.h"
#include "harness/job/workers.h"
#include "harness/report/reports.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct transport_run {
    const char *stem; /* DIR/NAME */
    struct options options;
    struct campaign *campaign;
    struct last_green green;
};

/* The name "given" stands for the transport that flags or the environment describe. */
static struct options options_of_run(const struct options *options, const char *name,
                                     bool among_all)
{
    struct strings words = {0};

    PUSH(&words, "--out");
    PUSH(&words, path_join(options->out, name));
    if (among_all)
        PUSH(&words, "--among-all");
    if (!equal(name, "given")) {
        PUSH(&words, "--transport");
        PUSH(&words, name);
    }
    add_all(&words, &options->operands);
    const struct options parsed = options_parse(FOR_RUN, &words);
    if (parsed.help)
        die(STATUS_USAGE, "--help runs no case; \"rmacheck run --help\" lists the options");
    return parsed;
}

static void renew_baseline(const struct last_green *green, const char *directory,
                           enum status status)
{
    if (status == STATUS_OK && green->own) {
        last_green_keep(green, directory);
        puts("This run is green, and is the baseline of the next one like it.");
    } else if (status == STATUS_NEW_FAILURE && green->baseline) {
        printf("The last green run stays the baseline. To do without it: rm -r %s\n",
               shell_quote(green->baseline));
    }
}

static bool conclude(void *subject)
{
    struct transport_run *run = subject;
    const char *summary = format("%s.summary", run->stem);
    const char *directory = run->campaign->run.directory;

    if (!freopen(summary, "we", stdout))
        die(STATUS_UNTRUSTED, "cannot write %s: %s", summary, strerror(errno));
    if (run->green.baseline)
        run->campaign->sources.baseline = stored_baseline(run->green.baseline);
    const enum status status = testing_conclude(run->campaign, &run->options);
    renew_baseline(&run->green, directory, status);
    struct replacement file = replacement_begin(format("%s.status", run->stem));

    fprintf(file.file, "%d\n", status);
    replacement_commit(&file);
    return true;
}

/* Writing the reports takes seconds for each transport, so that is done side by side too. */
static void conclude_all(struct transport_run *runs, size_t count)
{
    const struct cores cores = cores_given(runs->campaign->site.allocation.cpus);
    const size_t most_at_once = runs->options.jobs ? runs->options.jobs : SIZE_MAX;
    struct tasks tasks = {0};

    for (size_t i = 0; i < count; i++)
        PUSH(&tasks, (struct task){&runs[i], .ranks = 1});
    workers_run(&(struct workers){&cores, most_at_once, .run = conclude}, &tasks);
    /* An interruption keeps workers from starting, but what was observed is still reported. */
    FOR_EACH (task, &tasks)
        if (!task->succeeded)
            conclude(task->subject);
    free(tasks.items);
    free(cores.items);
}

static void summarise_all(const struct transport_run *runs, size_t count, const char *folder)
{
    struct strings directories = {0};

    for (size_t i = 0; i < count; i++)
        PUSH(&directories, runs[i].campaign->run.directory);
    struct run joined = run_folder_join(folder, &directories);
    const char *page = run_folder_write_page(&joined, folder);
    struct replacement summary = replacement_begin(path_join(folder, "summary.txt"));

    overview_write(&joined, summary.file);
    fprintf(summary.file, "results: %s\n", absolute_path(page));
    replacement_commit(&summary);
    run_free(&joined);
    free(directories.items);
}

enum status command_check(struct options *options)
{
    const size_t count = options->transports.count;
    bool sm_runs = false;

    if (count == 0 || !options->out)
        die(STATUS_USAGE, "check needs --out DIR and a --transport");
    struct transport_run *runs = allocate(count, sizeof *runs);
    struct campaign *campaigns = allocate(count, sizeof *campaigns);

    for (size_t i = 0; i < count; i++) {
        const char *name = options->transports.items[i];

        runs[i] = (struct transport_run){path_join(options->out, name),
                                         options_of_run(options, name, sm_runs),
                                         .campaign = &campaigns[i]};
        campaigns[i] = run_prepare(&runs[i].options);
        testing_open(&campaigns[i], &runs[i].options);
        runs[i].green = last_green_find(path_join(options->out, "last-green"), name, &campaigns[i],
                                        &runs[i].options);
        FOR_EACH (job, &campaigns[i].jobs)
            if (equal(job->stack.transport, "sm") && stack_is_usable(&job->stack))
                sm_runs = options->among_all;
    }
    testing_run_plans(campaigns, count, runs->options.jobs);
    conclude_all(runs, count);
    summarise_all(runs, count, options->out);
    free(runs);
    free(campaigns);
    return interrupted() ? STATUS_UNTRUSTED : STATUS_OK;
}
