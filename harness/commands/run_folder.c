#include "harness/commands/run_folder.h"

#include "harness/base/files.h"
#include "harness/commands/stored.h"
#include "harness/report/reports.h"
#include "harness/store/directory.h"
#include "harness/store/load.h"

#include <stdlib.h>
#include <string.h>

static const char joined_plan[] = "folder";

struct runs {
    VECTOR_OF(struct run);
};

static bool is_newer(const struct run *a, const struct run *b)
{
    const int order = strcmp(or_else(a->started, ""), or_else(b->started, ""));

    return order > 0 || (order == 0 && a > b);
}

static bool is_superseded(const struct runs *runs, const struct run *run, const struct stack *stack)
{
    FOR_EACH (other, runs)
        if (is_newer(other, run) && run_stack(other, stack->transport))
            return true;
    return false;
}

/* A folder may hold a year of nights, which must not all be in memory. Returns how many it frees.
 */
static size_t free_superseded(struct runs *runs)
{
    size_t count = 0;

    FOR_EACH (run, runs) {
        bool is_needed = run->stacks.count == 0;
        FOR_EACH (stack, &run->stacks)
            is_needed = is_needed || !is_superseded(runs, run, stack);
        if (!is_needed) {
            run_free(run);
            count++;
        }
    }
    return count;
}

static void move_stack(struct run *joined, struct run *run, const struct stack *stack)
{
    PUSH(&joined->stacks, *stack);
    FOR_EACH (result, &run->results) {
        if (!equal(result->transport, stack->transport))
            continue;
        run_put_result(joined, result);
        result->diagnosis = NULL;
    }
    FOR_EACH (finding, &run->findings)
        if (equal(finding->transport, stack->transport))
            PUSH(&joined->findings, *finding);
}

static void take_header(struct run *joined, const struct run *run)
{
    joined->complete = joined->complete && run->complete;
    joined->strict = joined->strict || run->strict;
    if (strcmp(or_else(run->started, ""), or_else(joined->started, "")) < 0)
        return;
    joined->started = run->started;
    joined->suite = run->suite;
    joined->host = run->host;
    joined->level = run->level;
    joined->environment = run->environment;
}

struct run run_folder_join(const char *folder, const struct strings *directories)
{
    struct run joined = {.directory = folder,
                         .command = format("rmacheck report %s", shell_quote(folder)),
                         .plan = joined_plan,
                         .format = RESULTS_FORMAT,
                         .complete = true};
    struct runs runs = {0};
    size_t left_out = 0;

    FOR_EACH (directory, directories) {
        PUSH(&runs, stored_results(*directory));
        left_out += free_superseded(&runs);
    }
    if (left_out > 0)
        notify("%s: %zu run%s left out for a later one over the same transport; to take them all, "
               "name each",
               folder, left_out, left_out == 1 ? " is" : "s are");
    FOR_EACH (run, &runs) {
        if (run->directory)
            take_header(&joined, run);
        FOR_EACH (stack, &run->stacks)
            if (!is_superseded(&runs, run, stack))
                move_stack(&joined, run, stack);
    }
    FOR_EACH (run, &runs)
        run_free(run);
    free(runs.items);
    return joined;
}

struct run run_folder_results(const char *path)
{
    struct strings directories = runs_in_folder(path);
    const struct run run =
        directories.count > 0 ? run_folder_join(path, &directories) : stored_results(path);

    free(directories.items);
    return run;
}

bool run_is_joined(const struct run *run)
{
    return equal(run->plan, joined_plan);
}

const char *run_folder_write_page(const struct run *run, const char *directory)
{
    const char *path = path_join(directory, report_file_names[REPORT_PAGE]);

    if (is_run_directory(directory))
        die(STATUS_USAGE, "--out %s holds another run, whose reports would be lost", directory);
    directory_check_reports(directory, NULL);
    make_directories(directory);
    struct replacement page = replacement_begin(path);
    html_write(run, page.file);
    replacement_commit(&page);
    return path;
}
