#include "harness/store/directory.h"

#include "config.h"

#include "harness/base/files.h"
#include "harness/store/journal.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

const char *const report_file_names[] = {"results.json", "junit.xml", "results.tap", "report.html"};

const char schedule_log[] = "logs/schedule.tsv";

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
            die(STATUS_UNTRUSTED, "cannot create %s here: %s; name a directory with --out DIR",
                name, strerror(errno));
    }
}

static bool has_mark(const char *directory, enum report_file report)
{
    static const char *const marks[] = {
        [REPORT_RESULTS] = "^\\{\"format\": ?[0-9]+, ?\"complete\":",
        [REPORT_JUNIT] = "^<testsuites name=\"rmacheck\"",
        [REPORT_TAP] = "^(not )?ok 1 - ",
        [REPORT_PAGE] = "^<title>rmacheck report</title>",
    };

    return regex_first(marks[report], file_start(path_join(directory, report_file_names[report])));
}

/* A TAP file does not show who wrote it, so it is ours only if our junit.xml is beside it. */
static bool is_own_report(const char *directory, enum report_file report)
{
    return has_mark(directory, report) &&
           (report != REPORT_TAP || has_mark(directory, REPORT_JUNIT));
}

static _Noreturn void refuse(const char *directory, const char *name)
{
    die(STATUS_USAGE,
        "%s holds a %s that rmacheck did not write; move it, or name another directory with --out",
        directory, name);
}

void directory_check_reports(const char *directory, const char *exempt)
{
    for (enum report_file report = 0; report < REPORT_FILE_COUNT; report++)
        if (path_exists(path_join(directory, report_file_names[report])) &&
            !equal(report_file_names[report], exempt) && !is_own_report(directory, report))
            refuse(directory, report_file_names[report]);
}

/* Adds the entries of `folder` that a run writes, as paths relative to the run directory. */
static void add_own_logs(struct strings *own, const char *directory, const char *folder)
{
    static const char layout[] =
        "^logs/[^/]+/(probe(-[0-9]+)?|(shard[0-9]+-)?[0-9]{3,}-(native|valgrind|input\\.txt))"
        "(/(output\\.log|cases\\.txt|first-[0-9]+-bytes\\.txt|valgrind\\.[^/]+\\.xml(\\.gz)?|"
        "sanitizer\\.[0-9]+(\\.[^/]+)?|[^/]+\\.[0-9]+\\.stream))?$";
    struct strings entries = list_directory(path_join(directory, folder), "");

    FOR_EACH (entry, &entries) {
        const char *name = path_join(folder, base_name(*entry));
        if (regex_first(layout, name))
            PUSH(own, name);
    }
    free(entries.items);
}

/* The files of the run in a directory, and then the folders that held them, innermost first. */
static struct strings own_logs(const char *directory)
{
    struct strings transports = list_directory(path_join(directory, "logs"), "");
    struct strings own = {0};

    FOR_EACH (transport, &transports) {
        const char *folder = path_join("logs", base_name(*transport));
        struct strings launches = {0};
        add_own_logs(&launches, directory, folder);
        FOR_EACH (launch, &launches) {
            add_own_logs(&own, directory, *launch);
            PUSH(&own, *launch);
        }
        if (launches.count > 0)
            PUSH(&own, folder);
        free(launches.items);
    }
    if (path_exists(path_join(directory, schedule_log)))
        PUSH(&own, schedule_log);
    if (own.count > 0)
        PUSH(&own, "logs");
    free(transports.items);
    return own;
}

static void add_own_reports(struct strings *own, const char *directory)
{
    for (enum report_file report = 0; report < REPORT_FILE_COUNT; report++)
        if (is_own_report(directory, report))
            PUSH(own, report_file_names[report]);
}

/* A folder that still holds a file of the user's stays. */
static void remove_all(const char *directory, struct strings *names)
{
    FOR_EACH (name, names)
        remove(path_join(directory, *name));
    free(names->items);
}

void directory_drop_launch(const struct run *run, const char *log)
{
    remove_tree(path_join(run->directory, log));
}

static void add_journal_files(struct strings *own, const char *journal)
{
    struct strings files = journal_files(journal);

    FOR_EACH (file, &files)
        PUSH(own, base_name(*file));
    free(files.items);
}

static void remove_run(const char *directory)
{
    struct strings journals = journal_paths(directory);
    struct strings own = own_logs(directory);

    add_own_reports(&own, directory);
    FOR_EACH (journal, &journals)
        add_journal_files(&own, *journal);
    remove_all(directory, &own);
    free(journals.items);
}

static void move_all(const char *directory, const char *destination, struct strings *names)
{
    FOR_EACH (name, names)
        if (!is_directory(path_join(directory, *name)) &&
            path_exists(path_join(destination, *name)))
            refuse(destination, *name);
    FOR_EACH (name, names) {
        const char *path = path_join(directory, *name);
        if (is_directory(path))
            continue;
        make_directories(directory_of(path_join(destination, *name)));
        if (rename(path, path_join(destination, *name)) != 0)
            die(STATUS_UNTRUSTED, "cannot move %s aside: %s", path, strerror(errno));
    }
    remove_all(directory, names);
}

static const char *lock_path(const char *journal)
{
    return format("%s/.%s.lock", directory_of(journal), base_name(journal));
}

/* The journals of the other harnesses that are at work in the directory, written yet or not. */
static struct strings busy_journals(const struct run *run)
{
    DIR *listing = opendir(run->directory);
    struct strings busy = {0};

    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const char *name = regex_first("^\\.((run|shard-[0-9]+)\\.journal)\\.lock$", entry->d_name);
        const char *journal = name ? path_join(run->directory, name) : NULL;
        if (!journal)
            continue;
        const int lock = lock_file(lock_path(journal), false);
        if (lock < 0)
            PUSH(&busy, journal);
        else
            close(lock);
    }
    if (listing)
        closedir(listing);
    return busy;
}

/* Shards of an earlier run must not be taken for parts of this one. A new shard joins those that
 * are there, unless one has its number, which shows that they are from an earlier run. */
static bool holds_earlier_run(const struct run *run, const struct strings *journals)
{
    return !run->shard || contains(journals, journal_path(run->directory, run->shard)) ||
           contains(journals, journal_path(run->directory, 0));
}

static void set_earlier_run_aside(const struct run *run, const struct strings *busy)
{
    const char *previous = path_join(run->directory, "previous");
    struct strings journals = journal_paths(run->directory);

    if (holds_earlier_run(run, &journals)) {
        /* The logs of a shard that is running are in use. */
        struct strings own =
            busy->count || !journals.count ? (struct strings){0} : own_logs(run->directory);
        add_own_reports(&own, run->directory);
        FOR_EACH (journal, &journals)
            if (!contains(busy, *journal))
                add_journal_files(&own, *journal);
        if (own.count > 0)
            remove_run(previous);
        move_all(run->directory, previous, &own);
    }
    free(journals.items);
}

static void check_nobody_is_in_the_way(const struct run *run, const struct strings *busy)
{
    const char *journal = journal_path(run->directory, run->shard);

    if ((busy->count > 0 && holds_earlier_run(run, busy)) ||
        lock_file(lock_path(journal), false) < 0)
        die(STATUS_USAGE, "%s: another rmacheck is running there; give this one its own --out",
            run->directory);
    if (journal_foreign_file(journal))
        refuse(run->directory, base_name(journal_foreign_file(journal)));
}

void directory_claim(const struct run *run, bool resume)
{
    const int lock = lock_file(run->directory, true);
    struct strings busy = busy_journals(run);
    struct strings reports = {0};

    check_nobody_is_in_the_way(run, &busy);
    directory_check_reports(run->directory, NULL);
    if (!resume)
        set_earlier_run_aside(run, &busy);
    /* Should this attempt be killed, readers must turn to the journal, and not to older reports. */
    add_own_reports(&reports, run->directory);
    remove_all(run->directory, &reports);
    free(busy.items);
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
    const char *lines = join(&variables, "\n");
    free(variables.items);
    return lines;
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
