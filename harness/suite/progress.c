#include "harness/suite/progress.h"

#include "harness/base/files.h"
#include "harness/store/directory.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool can_redraw(void)
{
    return isatty(STDERR_FILENO) && !equal(getenv("TERM"), "dumb");
}

static const struct queue *queue_of(const struct task *task)
{
    return task->subject;
}

static void show_counter(const struct progress *progress)
{
    size_t done = 0;
    size_t all = 0;

    FOR_EACH (task, progress->tasks) {
        all += queue_of(task)->cases.count;
        done += task->seconds > 0 ? queue_of(task)->cases.count : 0;
    }
    if (done < all && can_redraw())
        fprintf(stderr, "\r%s of %s cases %s\033[K", with_commas(done), with_commas(all),
                progress->stage);
}

/* A line for a transport, once the last of its queues in this stage has ended. */
static void show_transport(const struct progress *progress, const struct job *job)
{
    size_t cases = 0;
    double started = now();

    FOR_EACH (task, progress->tasks) {
        if (queue_of(task)->job != job)
            continue;
        if (task->seconds == 0 || !task->succeeded)
            return;
        cases += queue_of(task)->cases.count;
        if (task->started < started)
            started = task->started;
    }
    if (cases > 0 && job_goes_on(job))
        fprintf(stderr, "%s%s: %s case%s %s in %.1f s\n", can_redraw() ? "\r\033[K" : "",
                job->stack.transport, with_commas(cases), plural(cases), progress->stage,
                now() - started);
}

static void add_to_schedule(const struct progress *progress, const struct task *task)
{
    const struct queue *queue = queue_of(task);
    const char *path = path_join(queue->job->run->directory, schedule_log);
    const char *separator = "";

    FILE *file = fopen(path, "ae");
    if (!file)
        return;
    fprintf(file, "%.2f\t%.2f\t%s\t%s\t%zu\t", task->started - progress->origin, task->seconds,
            progress->stage, queue->job->stack.transport, task->ranks);
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, &task->cpus)) {
            fprintf(file, "%s%zu", separator, cpu);
            separator = ",";
        }
    }
    fprintf(file, "\t%zu\t%s\n", queue->cases.count,
            queue->cases.count ? queue->cases.items[0]->id : "-");
    fclose(file);
}

void progress_begin(struct progress *progress, const char *stage, const struct tasks *tasks)
{
    progress->stage = stage;
    progress->tasks = tasks;
    show_counter(progress);
}

void progress_task_ended(const struct progress *progress, const struct task *task)
{
    add_to_schedule(progress, task);
    show_transport(progress, queue_of(task)->job);
    show_counter(progress);
}
