#include "harness/store/directory.h"

#include "config.h"

#include "harness/base/files.h"
#include "harness/report/reports.h"
#include "harness/store/journal.h"
#include "harness/store/results.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const char *const reports[] = {"results.json", "junit.xml", "results.tap", "report.html"};

static const char *time_now(bool for_a_file_name)
{
    const time_t seconds = time(NULL);
    char text[64];
    struct tm parts;

    gmtime_r(&seconds, &parts);
    strftime(text, sizeof text, for_a_file_name ? "%Y%m%d-%H%M%S" : "%Y-%m-%dT%H:%M:%SZ", &parts);
    return intern(text);
}

const char *directory_create(const char *name)
{
    if (name && path_exists(name) && !is_directory(name))
        die(STATUS_USAGE, "--out %s: this is a file, not a directory", name);
    if (name) {
        make_directories(name);
        return absolute_path(name);
    }
    for (unsigned attempt = 1;; attempt++) {
        name =
            format("rmacheck-run-%s%s", time_now(true), attempt > 1 ? format("-%u", attempt) : "");
        if (mkdir(name, 0777) == 0)
            return absolute_path(name);
        if (errno != EEXIST)
            die(STATUS_UNTRUSTED, "cannot create %s here: %s; name a place with --out DIR", name,
                strerror(errno));
    }
}

static void move_into(const char *directory, const char *path)
{
    const char *destination = path_join(directory, base_name(path));

    if (!path_exists(path))
        return;
    make_directories(directory);
    remove_tree(destination);
    if (rename(path, destination) != 0)
        die(STATUS_UNTRUSTED, "cannot move %s aside: %s", path, strerror(errno));
}

/* A directory that never held a run may have files of the user's under any name. */
static void set_earlier_run_aside(const struct run *run)
{
    const char *previous = path_join(run->directory, "previous");
    const struct strings journals = journal_paths(run->directory);

    FOR_EACH (path, &journals)
        if (!run->shard || equal(*path, journal_path(run->directory, run->shard)) ||
            equal(*path, journal_path(run->directory, 0)))
            move_into(previous, *path);
    if (journals.count > 0 && !run->shard)
        move_into(previous, path_join(run->directory, "logs"));
    for (size_t i = 0; i < COUNT(reports); i++)
        move_into(previous, path_join(run->directory, reports[i]));
}

void directory_claim(const struct run *run, bool resume)
{
    const char *journal = journal_path(run->directory, run->shard);

    if (lock_file(format("%s/.%s.lock", run->directory, base_name(journal)), false) < 0)
        die(STATUS_USAGE, "%s: another rmacheck is running there; give this one its own --out",
            run->directory);
    const int lock = lock_file(run->directory, true);
    if (!resume)
        set_earlier_run_aside(run);
    /* Should this attempt be killed, readers must turn to the journal, and not to older reports. */
    for (size_t i = 0; resume && i < COUNT(reports); i++)
        unlink(path_join(run->directory, reports[i]));
    close(lock);
}

/* Reports get shared, so nothing that looks like a credential is kept. */
static const char *mpi_environment(void)
{
    static const char wanted[] = "^(OMPI_MCA_|PRTE_MCA_|PMIX_MCA_|MPIR_CVAR_|MPICH_|HYDRA_|I_MPI_|"
                                 "MV2_|MVP_|FI_|UCX_|PSM[23]?_|HWLOC_|"
                                 "SLURM_(JOB_ID|JOB_NODELIST|NTASKS|MPI_TYPE)=)";
    struct strings variables = {0};

    for (char **variable = environ; *variable; variable++) {
        const char *name =
            intern_part(*variable, strcspn(*variable, "=") + (strchr(*variable, '=') != NULL));
        if (regex_first(wanted, name) &&
            !regex_first("key=|secret|token|passw|credential|precondition", lower_case(name)))
            PUSH(&variables, *variable);
    }
    SORT(&variables, compare_strings);
    return join(&variables, "\n");
}

void run_stamp(struct run *run)
{
    char host[256] = "";

    gethostname(host, sizeof host - 1);
    run->suite = PACKAGE_VERSION;
    run->host = intern(host);
    run->started = time_now(false);
    run->environment = mpi_environment();
    run->seed = "case-id";
}

struct run directory_publish(const char *directory)
{
    const int lock = lock_file(directory, true);
    const struct run run = run_from_journals(directory);

    reports_write_all(&run, directory);
    close(lock);
    return run;
}
