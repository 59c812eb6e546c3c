#include "harness/suite/stages.h"

#include "common/job_limits.h"
#include "harness/job/workers.h"
#include "harness/judge/hints.h"
#include "harness/suite/confirm.h"
#include "harness/suite/omissions.h"
#include "harness/suite/progress.h"

#include <stdlib.h>
#include <sys/statvfs.h>

/* Ranks that share a core slow each other down, so too many would make a healthy call look hung. */
enum { MOST_SHARING_CORES = 16 };

static bool starts_mpi_itself(const struct queue *queue)
{
    return queue->cases.items[0]->at_startup;
}

static bool shares_a_start(const struct queue *queue)
{
    return !starts_mpi_itself(queue);
}

/* Advisory cases provoke the library, which often hangs then. */
static bool may_hang(const struct queue *queue)
{
    return shares_a_start(queue) &&
           (hint_is_hang(queue->expected_fatal) || queue->cases.items[0]->advisory);
}

static bool is_ordinary(const struct queue *queue)
{
    return shares_a_start(queue) && !may_hang(queue);
}

/* A stage begins when the one before it has ended on all transports. Races need cores of their own,
 * but two kinds of case mostly wait: for MPI to start, or for the time-out. Under Valgrind,
 * start-up comes first, so that its blocks are known when they turn up again in the other launches.
 */
static const struct stage {
    const char *name; /* in the Valgrind pass, the checker's name follows */
    bool (*takes)(const struct queue *queue);
    enum pass pass;
    bool share_cores;
} stages[] = {
    {"natively", is_ordinary, PASS_NATIVE, false},
    {"of start-up, on shared cores", starts_mpi_itself, PASS_NATIVE, true},
    {"that may hang, on shared cores", may_hang, PASS_NATIVE, true},
    {"of start-up under", starts_mpi_itself, PASS_VALGRIND, false},
    {"under", shares_a_start, PASS_VALGRIND, false},
};

struct schedule {
    const struct jobs *jobs;
    struct workers workers;
    struct progress progress;
};

/* A worker tells its parent all that it has to say through the journal. */
static bool finish_work(struct job *job)
{
    if (job->stack.problem)
        journal_stack(job->journal, &job->stack);
    journal_commit(job->journal);
    return !job->stopped;
}

static bool run_queue(void *subject)
{
    struct queue *queue = subject;

    queue_run(queue);
    return finish_work(queue->job);
}

static bool run_queue_on_shared_cores(void *subject)
{
    struct queue *queue = subject;
    struct site site = *queue->job->site;

    site.shares_cores = true;
    queue->job->site = &site;
    return run_queue(queue);
}

static bool rerun_new_failures(void *subject)
{
    const struct queue *queue = subject;

    confirm_new_failures(queue->job, queue->pass);
    return finish_work(queue->job);
}

static bool task_ended(const struct task *task, void *context)
{
    struct schedule *schedule = context;
    struct job *job = ((const struct queue *)task->subject)->job;

    progress_task_ended(&schedule->progress, task);
    if (task->succeeded)
        return true;
    job->stopped = true;
    if (job->options.fail_fast)
        FOR_EACH (other, schedule->jobs)
            (*other)->stopped = true;
    return !job->options.fail_fast;
}

/* The parent reads the journal only between stages. So each worker of a stage starts from the same
 * knowledge, and what it does cannot depend on how many others have run before it. */
static void run_tasks(struct schedule *schedule, const char *name, const struct tasks *tasks)
{
    FOR_EACH (job, schedule->jobs)
        journal_mark_read((*job)->journal);
    progress_begin(&schedule->progress, name, tasks);
    workers_run(&schedule->workers, tasks);
    FOR_EACH (job, schedule->jobs) {
        journal_catch_up((*job)->journal, (*job)->run);
        (*job)->stack.problem = run_stack((*job)->run, (*job)->stack.transport)->problem;
    }
    free(tasks->items);
}

static size_t busy_threads(const struct queue *queue)
{
    const struct test_case *first = queue->cases.items[0];

    return (size_t)job_ranks(queue->job, first) * (equal(first->runner, "threads") ? 2 : 1);
}

/* A run must not fail for lack of memory only because it has many cores. A launch of the full level
 * moves gigabytes, one of the quick level may grow by one for each rank, and one on shared cores
 * has few cases. All of them put some megabytes into /dev/shm, of which a container may have
 * just 64. */
static size_t launches_that_fit(const struct stage *stage, enum level level)
{
    const uint64_t mebibyte = 1 << 20;
    const uint64_t each =
        mebibyte * (level == LEVEL_FULL ? 16384 : 2048) / (stage->share_cores ? 8 : 1);
    uint64_t count = rc_memory_limit("") / each;
    struct statvfs shm;

    if (statvfs("/dev/shm", &shm) == 0 && shm.f_bavail * shm.f_frsize / (32 * mebibyte) < count)
        count = shm.f_bavail * shm.f_frsize / (32 * mebibyte);
    if (stage->share_cores && count > MOST_SHARING_CORES)
        count = MOST_SHARING_CORES;
    return count > 0 ? (size_t)count : 1;
}

static const char *name_of(const struct stage *stage, const struct job *job)
{
    if (stage->pass == PASS_NATIVE)
        return stage->name;
    return format("%s %s", stage->name, job->stack.sanitizer ? "LeakSanitizer" : "Valgrind");
}

/* On shared cores, a stage would end with a few slow queues running alone. The slowest are those
 * with further ranks, which wait for each other's turn, and the long ones of advisory cases. */
static bool starts_first(const struct stage *stage, const struct queue *queue)
{
    const struct test_case *first = queue->cases.items[0];

    return stage->share_cores && (first->advisory || first->ranks > 0);
}

static void run_stage(struct schedule schedule, const struct stage *stage,
                      const struct queues *queues)
{
    struct workers *workers = &schedule.workers;
    struct tasks tasks = {0};

    for (int first = 1; first >= 0; first--)
        FOR_EACH (queue, queues)
            if (stage->takes(queue) && job_goes_on(queue->job) &&
                starts_first(stage, queue) == first)
                PUSH(&tasks, (struct task){queue, .ranks = busy_threads(queue)});
    if (tasks.count == 0)
        return;
    const size_t fit = launches_that_fit(stage, queues->items->job->options.level);
    if (fit < workers->most_at_once)
        workers->most_at_once = fit;
    workers->share_cores = stage->share_cores && workers->most_at_once > 1;
    workers->run = workers->share_cores ? run_queue_on_shared_cores : run_queue;
    workers->context = &schedule;
    run_tasks(&schedule, name_of(stage, queues->items->job), &tasks);
}

static void run_confirmations(struct schedule schedule, enum pass pass)
{
    struct queues queues = {0};
    struct tasks tasks = {0};

    FOR_EACH (job, schedule.jobs)
        if (job_goes_on(*job) && has_new_failure_in(*job, pass))
            PUSH(&queues, (struct queue){*job, .pass = pass});
    FOR_EACH (queue, &queues)
        PUSH(&tasks, (struct task){queue, .ranks = queue->job->stack.np});
    schedule.workers.run = rerun_new_failures;
    schedule.workers.context = &schedule;
    run_tasks(&schedule, "new failures again", &tasks);
    free(queues.items);
}

static void run_pass(const struct schedule *schedule, enum pass pass)
{
    struct queues queues = {0};

    FOR_EACH (job, schedule->jobs) {
        if (!job_goes_on(*job))
            continue;
        omit_before_pass(*job, pass);
        queues_add_pending(&queues, *job, pass);
    }
    for (const struct stage *stage = stages; stage < stages + COUNT(stages); stage++)
        if (stage->pass == pass)
            run_stage(*schedule, stage, &queues);
    run_confirmations(*schedule, pass);
    FOR_EACH (queue, &queues)
        free(queue->cases.items);
    free(queues.items);
}

void stages_run(const struct jobs *jobs, const struct cores *cores, size_t most_at_once)
{
    const struct schedule schedule = {
        jobs, {cores, most_at_once, .ended = task_ended}, {.origin = now()}};

    run_pass(&schedule, PASS_NATIVE);
    run_pass(&schedule, PASS_VALGRIND);
    FOR_EACH (job, jobs)
        job_finish(*job, !(*job)->stopped);
}
