#include "harness/launch/placement.h"

#include "harness/base/files.h"
#include "harness/base/home.h"
#include "harness/launch/cores.h"
#include "harness/launch/launch.h"
#include "harness/launch/preset.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

enum { FEWEST_RANKS = 2, MOST_RANKS = 8 };

const char *own_host(void)
{
    struct utsname machine;

    uname(&machine);
    return intern(machine.nodename);
}

static size_t divide_up(size_t count, size_t parts)
{
    return (count + parts - 1) / parts;
}

/* A launcher of a batch system may start ranks anywhere, and they are never its descendants. */
static bool is_remote(const struct block *launcher)
{
    return block_flag(launcher, "remote") || block_value(launcher, "list-option");
}

static const char *option_for(const struct site *site, const char *key, const char *subject)
{
    const char *option = block_value(site->launcher, key);

    if (!option)
        die(STATUS_USAGE, "rmacheck does not know how %s takes %s; put that into --mpiexec",
            site->launcher_words.items[0], subject);
    return option;
}

static void take_named_hosts(struct site *site, const struct site_request *request)
{
    const struct hosts hosts =
        request->hosts ? hosts_from_list(request->hosts) : hosts_from_file(request->hostfile);

    site->allocation = (struct allocation){request->hosts ? "--host" : "--hostfile", hosts.count,
                                           .slots = hosts_slots(&hosts)};
    if (hosts.has_details && request->hostfile) {
        PUSH(&site->launcher_words, option_for(site, "host-file", "a host file"));
        PUSH(&site->launcher_words, request->hostfile);
        free(hosts.items);
        return;
    }
    option_for(site, "hosts", "hosts");
    site->hosts = hosts;
}

static int default_ranks(const struct site *site)
{
    const size_t hosts = site->allocation.hosts ? site->allocation.hosts : 1;

    if (site->per_node)
        return site->per_node * (int)(hosts < MOST_RANKS ? hosts : MOST_RANKS);
    /* On one node, a run is to be the same whatever the machine has. */
    if (hosts == 1)
        return FEWEST_RANKS;
    return site->slots < MOST_RANKS ? (int)site->slots : MOST_RANKS;
}

static void keep_to_ranks_per_node(struct site *site)
{
    const size_t needed = divide_up((size_t)site->np, (size_t)site->per_node);

    if (site->allocation.hosts && needed > site->allocation.hosts)
        die(STATUS_USAGE, "%d ranks, %d on each node, need %zu nodes, and %s has %zu", site->np,
            site->per_node, needed, site->allocation.source, site->allocation.hosts);
    if (needed > 1 && !site->allocation.source)
        site->allocation.source = "-N";
    site->allocation.hosts = needed;
    FOR_EACH (host, &site->hosts)
        host->slots = (size_t)site->per_node;
}

void placement_plan(struct site *site, const struct site_request *request)
{
    struct allocation *meant = &site->allocation;

    if (request->hosts || request->hostfile)
        take_named_hosts(site, request);
    else
        *meant = allocation_find(site->launcher, &site->launcher_words);
    site->slots = meant->slots > meant->hosts ? meant->slots : meant->hosts;
    /* mpiexec can start more ranks than a job has tasks. srun cannot: after "sbatch -n1 -c16" it
     * would ask for 16 CPUs for each rank, unless it is told that the ranks share the one slot. */
    if (site->slots < FEWEST_RANKS && site->hosts.count == 0 &&
        !(meant->is_batch_job && is_remote(site->launcher)))
        site->slots = (size_t)usable_cpus();
    site->per_node = request->per_node;
    site->np = request->np ? request->np : default_ranks(site);
    if (site->per_node)
        keep_to_ranks_per_node(site);
    if (meant->hosts > (size_t)site->np)
        meant->hosts = (size_t)site->np;
    /* Some cases need more ranks than the run has. They must not spread to hosts that were never
     * probed, so those are dropped from the list. */
    if (site->hosts.count > meant->hosts)
        site->hosts.count = meant->hosts;
    site->local = !meant->source && !is_remote(site->launcher);
    site->host_count = site->local ? 1 : 0;
}

static void add_per_node(struct strings *words, const struct site *site, int np)
{
    const size_t hosts = site->allocation.hosts ? site->allocation.hosts : 1;
    const size_t even = divide_up((size_t)np, hosts);

    PUSH(words, option_for(site, "per-node", "the ranks on each node"));
    PUSH(words, format("%zu", even > (size_t)site->per_node ? even : (size_t)site->per_node));
}

/* Launchers fill one node before they go to the next, so a few ranks would never leave it. */
static void add_spreading(struct strings *words, const struct site *site, int np)
{
    if (site->local || launcher_option(site->launcher, "placement-options", &site->launcher_words))
        return;
    if (!site->per_node && block_value(site->launcher, "spread"))
        add_launcher_flags(words, site, NULL, "spread");
    else if (site->per_node ||
             (site->allocation.hosts > 1 && block_value(site->launcher, "per-node")))
        add_per_node(words, site, np);
}

void placement_add_flags(struct strings *words, const struct site *site, int np)
{
    const bool counts = site->hosts.count > 0 && !is_remote(site->launcher);

    if (site->hosts.count > 0) {
        PUSH(words, block_value(site->launcher, "hosts"));
        PUSH(words, hosts_argument(&site->hosts, np, counts));
    }
    if (!counts)
        add_spreading(words, site, np);
    if (placement_exceeds_slots(site, np))
        add_launcher_flags(words, site, NULL, "crowded-flags");
}

bool placement_exceeds_slots(const struct site *site, int np)
{
    return site->shares_cores || (size_t)np > (site->local ? (size_t)usable_cpus() : site->slots);
}

bool placement_is_crowded(const struct site *site, int np)
{
    return placement_exceeds_slots(site, np) && (site->local || (size_t)np > site->allocation.cpus);
}

static struct strings hosts_of_ranks(const struct site *site, const char *directory)
{
    struct launch launch = {.site = site,
                            .transport = &(struct transport){0},
                            .directory = path_join(directory, "hosts"),
                            .np = site->np < FEWEST_RANKS ? FEWEST_RANKS : site->np};
    struct strings hosts = {0};

    PUSH(&launch.program, home_program("support/probe"));
    PUSH(&launch.program, "--host");
    launch_run(&launch);
    FOR_EACH (rank, &launch.stream.ranks)
        if (launch.status == 0 && rank->host)
            add_once(&hosts, rank->host);
    remove_tree(launch.directory);
    launch_free(&launch);
    return hosts;
}

static void export_spreading(const struct block *launcher)
{
    FOR_EACH (field, &launcher->fields)
        if (equal(field->key, "spread-env"))
            setenv(intern_part(field->value, strcspn(field->value, "=")),
                   strchr(field->value, '=') + 1, 0);
}

bool placement_locate(struct site *site, const char *directory)
{
    const bool presumed = site->local;

    if (site->located)
        return false;
    site->located = true;
    site->local = false;
    export_spreading(site->launcher);
    struct strings hosts = hosts_of_ranks(site, directory);
    const bool all_here = hosts.count == 1 && equal(hosts.items[0], own_host());

    /* If this launch failed, we keep what we presumed. The probe will fail in the same way, and
     * tells the user why. */
    site->local = presumed && (hosts.count == 0 || all_here);
    /* In a batch job of this node alone, mpiexec can start the ranks itself. They then inherit the
     * cores that the harness gives to each launch. */
    if (all_here && site->allocation.is_batch_job && site->allocation.hosts == 1 &&
        !is_remote(site->launcher)) {
        site->local = true;
        add_launcher_flags(&site->launcher_words, site, NULL, "one-node-job-flags");
    }
    if (hosts.count > 0)
        site->host_count = hosts.count;
    else if (site->allocation.hosts > 1)
        site->host_count = site->allocation.hosts;
    free(hosts.items);
    return presumed && !site->local;
}

const char *placement_problem(const struct site *site, size_t hosts_reached)
{
    if (site->allocation.hosts < 2 || hosts_reached != 1)
        return NULL;
    return format("%s asks for %zu nodes, but %s put all ranks on one. If it was built without "
                  "support for this batch system, pass the nodes with --hostfile; to test one "
                  "node, name it with --host",
                  site->allocation.source, site->allocation.hosts, site->launcher_words.items[0]);
}
