/* How cores are found and given out. The cores here are made up, so no test needs a large machine.
 */
#include "harness/base/files.h"
#include "harness/job/workers.h"
#include "selftest/unit/unit.h"

#include <stdlib.h>
#include <unistd.h>

static void write_in(const char *directory, const char *name, const char *text)
{
    make_directories(directory_of(path_join(directory, name)));
    struct replacement file = replacement_begin(path_join(directory, name));
    fputs(text, file.file);
    replacement_commit(&file);
}

static void hardware_threads_of_a_core_stay_together(void **state)
{
    char topology[] = "/tmp/rmacheck-unit-XXXXXX";
    cpu_set_t allowed;

    (void)state;
    assert_non_null(mkdtemp(topology));
    CPU_ZERO(&allowed);
    for (size_t cpu = 0; cpu < 16; cpu++) {
        write_in(topology, format("cpu%zu/topology/thread_siblings_list", cpu),
                 format("%zu,%zu\n", cpu % 8, cpu % 8 + 8));
        if (cpu % 8 != 7)
            CPU_SET(cpu, &allowed);
    }
    const struct cores cores = cores_among(&allowed, topology);
    remove_tree(topology);
    assert_int_equal(cores.count, 7);
    assert_int_equal(CPU_COUNT(&cores.items[1]), 2);
    assert_true(CPU_ISSET(1, &cores.items[1]) && CPU_ISSET(9, &cores.items[1]));
    free(cores.items);
}

static bool do_nothing(void *subject)
{
    (void)subject;
    return true;
}

/* The most tasks that ran at once. Those must have had the cores that they need, and none in
 * common. */
static size_t most_at_once(size_t core_count, size_t limit, bool share_cores)
{
    static const size_t ranks[] = {2, 2, 2, 2, 3, 2, 66, 2, 4, 2};
    struct cores cores = {0};
    struct tasks tasks = {0};
    size_t most = 0;

    for (size_t i = 0; i < core_count; i++) {
        PUSH(&cores, (cpu_set_t){0});
        CPU_SET(i, LAST(&cores));
    }
    for (size_t i = 0; i < COUNT(ranks); i++)
        PUSH(&tasks, (struct task){.ranks = ranks[i]});
    workers_run(&(struct workers){&cores, limit, share_cores, .run = do_nothing}, &tasks);
    FOR_EACH (task, &tasks) {
        size_t running = 1;

        assert_true(task->succeeded);
        assert_in_range(CPU_COUNT(&task->cpus), task->ranks < core_count ? task->ranks : core_count,
                        core_count);
        for (const struct task *earlier = tasks.items; earlier < task; earlier++) {
            cpu_set_t common;

            if (earlier->started + earlier->seconds <= task->started)
                continue;
            running++;
            CPU_AND(&common, &earlier->cpus, &task->cpus);
            assert_true(share_cores || CPU_COUNT(&common) == 0);
        }
        most = running > most ? running : most;
    }
    free(cores.items);
    free(tasks.items);
    return most;
}

static void tasks_fill_the_cores_up_to_the_limit(void **state)
{
    (void)state;
    assert_int_equal(most_at_once(2, SIZE_MAX, false), 1);
    assert_int_equal(most_at_once(8, SIZE_MAX, false), 4);
    assert_int_equal(most_at_once(8, 2, false), 2);
    assert_int_equal(most_at_once(2, SIZE_MAX, true), 10);
}

int run_workers_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hardware_threads_of_a_core_stay_together),
        cmocka_unit_test(tasks_fill_the_cores_up_to_the_limit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
