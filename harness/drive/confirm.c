#include "harness/drive/confirm.h"

#include "harness/base/files.h"
#include "harness/base/process.h"
#include "harness/drive/batch.h"
#include "harness/report/groups.h"

#include <stdlib.h>
#include <string.h>

/* The summary shows no more groups than this. */
enum { MOST_RERUNS = 10 };

/* The cases of its launch up to and including the failed one. Returns NULL if it was the first. */
static const char *write_history(const struct job *job, const struct result *result)
{
    const char *directory = path_join(job->run->directory, result->detail->log);
    struct text all = {0};

    read_input_file(path_join(directory, "cases.txt"), &all);
    const char *line = strstr(text_view(&all), format("\n%s\n", result->id));
    const size_t length = line ? (size_t)(line - all.items) + strlen(result->id) + 2 : 0;
    const char *path = line ? path_join(directory, format("first-%zu-bytes.txt", length)) : NULL;
    if (path) {
        struct replacement history = replacement_begin(path);
        fwrite(all.items, 1, length, history.file);
        replacement_commit(&history);
    }
    text_clear(&all);
    return path;
}

static void confirm(struct job *job, const struct planned_case *each, struct result result)
{
    const char *history = write_history(job, &result);

    if (!history)
        return;
    struct batch batch = {job, {&each, 1, 1}, .valgrind = result.from_valgrind};
    batch_launch(&batch, NULL);
    if (batch.fate == BATCH_CLEAN && !is_failure(batch_result(&batch, 0).outcome)) {
        result.detail->message = format(
            "%s (it passed when run alone: it is intermittent, or needs the cases before it)",
            result.detail->message);
        result.detail->again =
            job_command(job, "support/all_cases", format("--cases-from %s", shell_quote(history)),
                        result.from_valgrind);
        job_record(job, &result);
        journal_commit(job->journal);
    }
    batch_free(&batch);
}

void confirm_new_failures(struct job *job, const struct cases *cases, bool valgrind)
{
    struct groups groups = groups_of(job->run);
    size_t reruns = 0;

    FOR_EACH (group, &groups) {
        const struct result result = *group->results.items[0];
        if (result.verdict != VERDICT_NEW || result.transport != job->stack.transport ||
            result.from_valgrind != valgrind)
            continue;
        FOR_EACH (each, cases)
            if ((*each)->id == result.id && !job->stopped && !interrupted() &&
                reruns++ < MOST_RERUNS)
                confirm(job, *each, result);
    }
    groups_free(&groups);
}
