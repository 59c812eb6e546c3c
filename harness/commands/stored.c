#include "harness/commands/stored.h"

#include "harness/base/files.h"
#include "harness/base/home.h"
#include "harness/commands/expectations.h"
#include "harness/commands/run_folder.h"
#include "harness/job/programs.h"
#include "harness/judge/judge.h"
#include "harness/report/reports.h"
#include "harness/store/directory.h"
#include "harness/store/journal.h"
#include "harness/store/load.h"
#include "harness/suite/plan.h"

#include <stdlib.h>
#include <string.h>

static void lend_traits(struct run *run, const struct test_case *described)
{
    struct case_file *file = run_case(run, described->id);

    if (file && !file->each.traits)
        file->each.traits = described->traits;
}

/* The cases of "exec" and "fuzz" are not the suite's, so there are no traits to look up. */
static bool lacks_traits(const struct run *run)
{
    if (equal(run->plan, "exec") || equal(run->plan, "fuzz"))
        return false;
    FOR_EACH (file, &run->cases)
        if (!file->each.traits)
            return true;
    return false;
}

static void supply_traits(struct run *run)
{
    const struct test_case at_exit[] = {finalize_case("world"), finalize_case("threads")};

    for (size_t i = 0; i < COUNT(at_exit); i++)
        lend_traits(run, &at_exit[i]);
    FOR_EACH (seen, &run->observations) {
        if (!details_of(seen)->program || seen->details->traits)
            continue;
        const char *traits = ask_tool("traits", seen->details->program, NULL);
        seen->details->traits = intern_part(traits, strcspn(traits, "\n"));
    }
    for (int full = 0; full <= 1 && lacks_traits(run); full++)
        FOR_EACH (each, catalog_of_level(full))
            lend_traits(run, each);
}

struct run stored_observations(const char *path)
{
    struct run run = run_load_observations(path);

    if (home_exists())
        supply_traits(&run);
    return run;
}

struct run stored_results(const char *path)
{
    struct run run = run_load_results(path);

    if (run.format == 1)
        return run;
    struct sources sources = sources_from(&(struct options){.no_expected = run.no_expected});
    sources_add_stored(&sources, &run);
    if (home_exists())
        supply_traits(&run);
    judge_run(&run, &sources);
    free(sources.users.items);
    return run;
}

const struct run *stored_baseline(const char *path)
{
    if (!path)
        return NULL;
    if (!path_exists(path))
        die(STATUS_USAGE, "--baseline %s: no such run directory", path);
    struct run *baseline = allocate(1, sizeof *baseline);
    *baseline = run_folder_results(path);
    return baseline;
}

const char *stored_write_reports(const struct run *run, const char *out)
{
    const char *directory = or_else(out, run->directory);

    if (!equal(absolute_path(directory), absolute_path(run->directory))) {
        struct strings journals = journal_paths(directory);
        if (journals.count > 0)
            die(STATUS_USAGE, "--out %s holds another run, whose reports would be lost", directory);
        directory_check_reports(directory, NULL);
    } else {
        directory_check_reports(directory, report_file_names[REPORT_RESULTS]);
    }
    make_directories(directory);
    reports_write_all(run, directory);
    return directory;
}
