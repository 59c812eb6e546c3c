/* Host files, placement and proof, for launchers and libraries that need not be installed. */
#include "selftest/unit/unit.h"

#include "common/job_limits.h"
#include "harness/base/definitions.h"
#include "harness/detect/proof.h"
#include "harness/launch/launch.h"
#include "harness/launch/placement.h"

#include <stdlib.h>
#include <string.h>

static void assert_has(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("\"%s\" lacks \"%s\"", text, part);
}

static void host_entries_are_read_as_the_launchers_read_them(void **state)
{
    const struct hosts plain = hosts_from_list("a slots = 2,b cpu=3 max_cpu=9,c count =4");
    const struct hosts detailed = hosts_from_list("a:2 ifhn=a-ib,b port=22");
    const struct hosts engine = hosts_mentioned("a 4 all.q UNDEFINED\nb 2 all.q UNDEFINED\n");

    (void)state;
    assert_string_equal(hosts_argument(&plain, 9, true), "a:2,b:3,c:4");
    assert_false(plain.has_details);
    assert_true(detailed.has_details);
    assert_string_equal(hosts_argument(&engine, 6, true), "a:4,b:2");
    free(plain.items);
    free(detailed.items);
    free(engine.items);
}

static struct site site_with(const char *launcher, const char *command, struct site_request request)
{
    struct site site = {.library = library_identify("MPICH Version: 5.0.2"),
                        .launcher = definition_named("launcher", launcher),
                        .launcher_words = split(command, " ")};

    placement_plan(&site, &request);
    return site;
}

static const char *command_of(struct site site, int np)
{
    struct strings words = command_prefix(&site, &(struct transport){0}, np, false);
    const char *command = join(&words, " ");

    free(words.items);
    free(site.launcher_words.items);
    free(site.hosts.items);
    return command;
}

static void each_launcher_spreads_ranks_in_its_own_way(void **state)
{
    const struct site_request any = {0};

    (void)state;
    setenv("LSB_MCPU_HOSTS", "a 64 b 64", 1);
    assert_string_equal(command_of(site_with("prrte", "m", any), 8), "m --map-by node -n 8");
    assert_string_equal(command_of(site_with("hydra", "m", any), 8), "m -ppn 1 -n 8");
    assert_string_equal(command_of(site_with("pals", "m", any), 8), "m --ppn 4 -n 8");
    assert_string_equal(command_of(site_with("prrte", "m --map-by=numa", any), 8),
                        "m --map-by=numa -n 8");
    assert_string_equal(
        command_of(site_with("hydra", "m", (struct site_request){.per_node = 3}), 6),
        "m -ppn 3 -n 6");
    unsetenv("LSB_MCPU_HOSTS");
}

static void more_ranks_than_slots_share_them_or_are_refused(void **state)
{
    const struct site_request two = {.hosts = "a,b"};
    struct site unknown = site_with("generic", "m --hosts=a,b", (struct site_request){0});

    (void)state;
    assert_has(command_of(site_with("hydra", "m", two), 4), "-hosts a:2,b:2 -n 4");
    assert_has(command_of(site_with("hydra", "m", two), 4), "PROGRESS_THROTTLE=1");
    assert_has(command_of(site_with("srun", "m", two), 4), "--overcommit");
    assert_null(site_refusal(&unknown, 2));
    assert_non_null(site_refusal(&unknown, 4));
    assert_non_null(placement_problem(&unknown, 1));
    assert_null(placement_problem(&unknown, 2));
    free(unknown.launcher_words.items);
}

static void ranks_under_srun_share_the_cpus_of_one_task(void **state)
{
    static const char *const job[][2] = {
        {"SLURM_JOB_NUM_NODES", "1"}, {"SLURM_NTASKS", "1"}, {"SLURM_CPUS_ON_NODE", "16"}};
    const struct site_request any = {0};

    (void)state;
    for (size_t i = 0; i < COUNT(job); i++)
        setenv(job[i][0], job[i][1], 1);
    assert_string_equal(command_of(site_with("srun", "m", any), 2),
                        "m --distribution=cyclic --overcommit --cpu-bind=none -n 2");
    assert_has(command_of(site_with("srun", "m", any), 17), "PROGRESS_THROTTLE=1");
    for (size_t i = 0; i < COUNT(job); i++)
        unsetenv(job[i][0]);
}

/* What is said when two ranks each find themselves in a job of one. */
static const char *advice_for_lone_ranks(const char *configure_options, const char *own_launcher)
{
    const char *version = format("MPICH Version: 4.2.0\nMPICH configure: %s", configure_options);
    const struct site site = {.library = library_identify(version),
                              .launcher_words = {(const char *[]){"mpiexec"}, 1, 1},
                              .own_launcher = own_launcher};

    return launch_size_problem(
        &(struct launch){&site, .np = 2, .stream.ranks = {&(struct rank_log){.size = 1}, 1, 1}});
}

static void lone_ranks_are_not_sent_to_the_launcher_that_they_have(void **state)
{
    (void)state;
    assert_has(advice_for_lone_ranks("--with-pmix=/usr/lib/x86_64-linux-gnu/pmix2", NULL),
               "built for PMIx");
    assert_has(advice_for_lone_ranks("--with-pmix=no", NULL), "Pass another with");
    assert_has(advice_for_lone_ranks("", "/opt/mpiexec"), "Pass /opt/mpiexec with");
}

/* No Cray is at hand. The lines are worded as in published logs of Cray MPICH 8.1. */
static void cray_mpich_proves_cxi_by_its_settings(void **state)
{
    const struct library cray =
        library_identify("MPI VERSION    : CRAY MPICH version 8.1.28.2 (ANL base 3.4a2)");
    struct transport cxi;

    (void)state;
    assert_string_equal(cray.family_version, "3.4");
    assert_true(transport_find(&cray, "cxi", &cxi));
    struct strings facts = facts_from_output(cray.family,
                                             "PE 0: MPICH/OFI environment settings =====\n"
                                             "PE 0:   MPICH_OFI_USE_PROVIDER       = cxi\n",
                                             &cxi.settings);
    const char *shown = join(&facts, " ");
    assert_int_equal(path_for(cray.family, &cxi, format("%s neighbours=no", shown)), PATH_PROVED);
    assert_int_equal(path_for(cray.family, &cxi, format("%s neighbours=yes", shown)),
                     PATH_BYPASSED);
    transport_free(&cxi);
    free(facts.items);
}

static void derivatives_get_the_definitions_of_what_they_are_built_on(void **state)
{
    const struct library spectrum =
        library_identify("Open MPI v10.3.1.03rtm0, package: IBM Spectrum MPI, ident: 10.3");
    const struct library mvapich = library_identify("MVAPICH2 Version      :\t2.3.7");
    struct strings facts = facts_from_output(mvapich.family, "MVAPICH2 Device       :\tch3:mrail",
                                             &(struct settings){0});
    struct transport sm;

    (void)state;
    assert_true(transport_find(&spectrum, "sm", &sm));
    assert_string_equal(setting_value(&sm.settings.mca, "btl"), "self,vader");
    assert_true(contains(&facts, "netmod=ch3"));
    transport_free(&sm);
    free(facts.items);
}

static void the_btl_that_carries_rma_is_named(void **state)
{
    const struct block *family = definition_named("family", "openmpi");
    struct strings facts = facts_from_output(family,
                                             "init of component ofi returned success\n"
                                             "mca: bml: Using tcp btl for send to 1\n",
                                             &(struct settings){0});

    (void)state;
    PUSH(&facts, "osc=rdma");
    facts_prefer(&facts, family);
    assert_string_equal(describe_facts(join(&facts, " ")), "osc rdma over btl ofi");
    free(facts.items);
}

static void hardware_is_proved_only_by_its_counters(void **state)
{
    const struct library library = library_identify("Open MPI v5.0.11");
    struct transport ib;

    (void)state;
    assert_true(transport_find(&library, "ucx-ib", &ib));
    assert_string_equal(path_names[path_for(library.family, &ib, "osc=ucx rdma=yes")], "proved");
    assert_string_equal(path_names[path_for(library.family, &ib, "osc=ucx")], "unproved");
    assert_string_equal(path_names[path_for(library.family, &ib, "osc=ucx rdma=no")], "bypassed");
    transport_free(&ib);
}

static uint64_t limit_with(uint64_t (*limit_under)(const char *root), const char *commands)
{
    char root[] = "/tmp/rmacheck-cgroup-XXXXXX";

    assert_non_null(mkdtemp(root));
    /* NOLINTNEXTLINE(cert-env33-c) */
    assert_int_equal(
        system(format("cd %s && mkdir -p proc/self sys/fs/cgroup/job/task "
                      "sys/fs/cgroup/memory/job sys/fs/cgroup/cpu/job && cd sys/fs/cgroup && (%s) "
                      ">../../../proc/self/cgroup",
                      root, commands)),
        0);
    const uint64_t limit = limit_under(root);
    /* NOLINTNEXTLINE(cert-env33-c) */
    assert_int_equal(system(format("rm -r %s", root)), 0);
    return limit;
}

static void memory_is_limited_by_any_cgroup_above_the_process(void **state)
{
    const uint64_t node = limit_with(rc_memory_limit, "true");

    (void)state;
    assert_true(node > 1 << 20);
    assert_int_equal(
        limit_with(rc_memory_limit, "echo 0::/job/task; echo max >job/task/memory.max"), node);
    assert_int_equal(limit_with(rc_memory_limit,
                                "echo 0::/job/task; echo 9000 >job/task/memory.max; "
                                "echo 5000 >job/memory.max"),
                     5000);
    /* A container sees its own cgroup as the root. */
    assert_int_equal(limit_with(rc_memory_limit, "echo 0::/; echo 6000 >memory.max"), 6000);
    assert_int_equal(limit_with(rc_memory_limit, "echo 5:cpu:/other; echo 4:memory:/job; "
                                                 "echo 7000 >memory/job/memory.limit_in_bytes"),
                     7000);
}

static void cpus_are_limited_by_any_cgroup_above_the_process(void **state)
{
    const char *v1 = "cd cpu; echo -1 >cpu.cfs_quota_us; echo 100000 >cpu.cfs_period_us; "
                     "echo 200000 >job/cpu.cfs_quota_us; echo 50000 >job/cpu.cfs_period_us";

    (void)state;
    assert_int_equal(limit_with(rc_cpu_limit, "true"), 0);
    assert_int_equal(limit_with(rc_cpu_limit, "echo 0::/job/task; echo 800000 100000 >cpu.max; "
                                              "echo 250000 100000 >job/cpu.max; "
                                              "echo max 100000 >job/task/cpu.max"),
                     3);
    assert_int_equal(limit_with(rc_cpu_limit, format("%s; echo 2:cpuacct,cpu:/job/step", v1)), 4);
    assert_int_equal(limit_with(rc_cpu_limit, format("%s; echo 3:cpuset:/job; echo 2:cpu:/", v1)),
                     0);
    /* A container sees its own cgroup as the root, under a path that does not exist there. */
    assert_int_equal(limit_with(rc_cpu_limit, format("%s; echo 200000 >cpu.cfs_quota_us; "
                                                     "echo 2:cpu,cpuacct:/docker/1f",
                                                     v1)),
                     2);
}

int run_site_tests(void)
{
    const struct CMUnitTest sites[] = {
        cmocka_unit_test(host_entries_are_read_as_the_launchers_read_them),
        cmocka_unit_test(each_launcher_spreads_ranks_in_its_own_way),
        cmocka_unit_test(more_ranks_than_slots_share_them_or_are_refused),
        cmocka_unit_test(ranks_under_srun_share_the_cpus_of_one_task),
        cmocka_unit_test(lone_ranks_are_not_sent_to_the_launcher_that_they_have),
        cmocka_unit_test(cray_mpich_proves_cxi_by_its_settings),
        cmocka_unit_test(derivatives_get_the_definitions_of_what_they_are_built_on),
        cmocka_unit_test(the_btl_that_carries_rma_is_named),
        cmocka_unit_test(hardware_is_proved_only_by_its_counters),
        cmocka_unit_test(memory_is_limited_by_any_cgroup_above_the_process),
        cmocka_unit_test(cpus_are_limited_by_any_cgroup_above_the_process),
    };

    return cmocka_run_group_tests(sites, NULL, NULL);
}
