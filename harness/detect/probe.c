#include "harness/detect/probe.h"

#include "harness/base/files.h"
#include "harness/base/home.h"
#include "harness/detect/proof.h"
#include "harness/detect/remarks.h"
#include "harness/detect/uptake.h"
#include "harness/launch/placement.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

static void refuse(struct stack *stack, enum stack_state state, const char *problem)
{
    stack->state = state;
    stack->problem = problem;
}

static void set_library(struct stack *stack, const struct library *library)
{
    stack->mpi = library->mpi;
    stack->title = library->title;
    stack->version = library->version;
    stack->library = library->text;
}

static const char *missing_device(const struct transport *transport)
{
    FOR_EACH (path, &transport->needs) {
        glob_t found;
        const bool exists = glob(*path, 0, NULL, &found) == 0;
        globfree(&found);
        if (!exists)
            return *path;
    }
    return NULL;
}

static const char *version_seen_by(const struct rank_log *rank)
{
    struct strings lines = remarks_of(rank, "version");
    const char *text = join(&lines, "\n");

    free(lines.items);
    return text;
}

static void record_placement(struct stack *stack, const struct stream *stream)
{
    struct strings hosts = {0};
    struct text text = {0};

    FOR_EACH (rank, &stream->ranks)
        add_once(&hosts, rank->host);
    SORT(&hosts, compare_strings);
    FOR_EACH (host, &hosts) {
        text_add(&text, "%s%s:", host == hosts.items ? "" : "; ", *host);
        for (int number = 0; number < (int)stack->np; number++)
            if (stream_rank(stream, number) && equal(stream_rank(stream, number)->host, *host))
                text_add(&text, " %d", number);
    }
    stack->nodes = hosts.count;
    stack->placement = text_finish(&text);
    free(hosts.items);
}

/* Such as "[1798230067.9] [host:6211 :0]   select.c:657  ". */
static const char *without_log_prefix(const char *line)
{
    enum { MOST_BYTES = 240 };
    const char *prefix = regex_first("^( *(\\[[^]]*\\] *)*([a-z_]+\\.c:[0-9]+ +)?)", line);

    return printable(format("%.*s", MOST_BYTES, line + strlen(or_else(prefix, ""))));
}

static void explain_failed_start(struct stack *stack, const struct site *site,
                                 const struct launch *launch)
{
    const char *output = text_view(&launch->output);
    const char *cause = NULL;

    FOR_EACH (field, &site->library.family->fields)
        if (!cause && equal(field->key, "absent"))
            cause = regex_first(format("(.*(%s).*)", field->value), output);
    if (cause)
        refuse(stack, STACK_ABSENT, format("%s says: %s", stack->title, without_log_prefix(cause)));
    else
        refuse(stack, STACK_BROKEN, format("MPI does not start: %s", launch_ending(launch)));
}

/* Returns false, with the stack refused, unless one job of the right size started. */
static bool check_start(struct stack *stack, const struct site *site, const struct launch *launch)
{
    const char *mismatch = launch_size_problem(launch);

    if (mismatch) {
        refuse(stack, STACK_BROKEN, mismatch);
        return false;
    }
    for (int rank = 0; rank < launch->np; rank++) {
        if (!stream_rank(&launch->stream, rank)) {
            explain_failed_start(stack, site, launch);
            return false;
        }
        if (!equal(version_seen_by(stream_rank(&launch->stream, rank)),
                   version_seen_by(stream_rank(&launch->stream, 0)))) {
            refuse(stack, STACK_BROKEN,
                   format("ranks 0 and %d load different MPI libraries", rank));
            return false;
        }
    }
    return true;
}

/* Ranks on one host reach each other differently from ranks on two, so all of them are heard. */
static void add_window_facts(struct strings *facts, const struct block *family,
                             const struct stream *stream, const char *flavour)
{
    FOR_EACH (rank, &stream->ranks) {
        const char *window = remark_of(rank, format("window\t%s", flavour));
        if (!window)
            continue;
        const char *wire = regex_first("^([a-z]+)\t", window);
        const char *component = or_else(regex_first("\t([a-z0-9]+) window [0-9]", window),
                                        block_value(family, "unnamed-window"));
        if (wire)
            add_once(facts, format("wire=%s", wire));
        if (component)
            add_once(facts, format("osc=%s", component));
        add_once(facts, strstr(window, "\tshared\t") ? "memory=shared" : "memory=private");
        add_once(facts,
                 equal(remark_of(rank, "neighbours"), "0") ? "neighbours=no" : "neighbours=yes");
        add_once(facts,
                 equal(remark_of(rank, "strangers"), "0") ? "strangers=no" : "strangers=yes");
    }
}

/* Between nodes, a silent device did not carry the data. On one node it may have, since a device
 * need not count what it loops back. */
static void add_device_facts(struct strings *facts, const struct stack *stack,
                             const struct stream *stream, const char *flavour)
{
    bool has_devices = false;

    FOR_EACH (rank, &stream->ranks) {
        struct strings busy = remarks_of(rank, format("busy-device\t%s", flavour));
        FOR_EACH (device, &busy) {
            add_once(facts, "rdma=yes");
            add_once(facts, format("device=%s", printable(*device)));
        }
        free(busy.items);
        has_devices = has_devices || remark_of(rank, format("idle-device\t%s", flavour));
    }
    if (has_devices && stack->nodes > 1 && !contains(facts, "rdma=yes"))
        PUSH(facts, "rdma=no");
}

static void record_carriers(struct stack *stack, const struct site *site,
                            const struct transport *transport, const struct launch *launch)
{
    const struct block *family = site->library.family;
    const char *evidence = format("%s\n%s", stack->library, text_view(&launch->output));
    const struct strings common = facts_from_output(family, evidence, &transport->settings);

    for (size_t i = 0; i < FLAVOUR_COUNT; i++) {
        struct strings facts = {0};
        add_window_facts(&facts, family, &launch->stream, flavour_names[i]);
        add_device_facts(&facts, stack, &launch->stream, flavour_names[i]);
        add_all(&facts, &common);
        facts_prefer(&facts, family);
        if (strchr(transport->name, '+'))
            PUSH(&facts, format("variant=%s", strchr(transport->name, '+') + 1));
        PUSH(&facts, format("flavour=%s", flavour_names[i]));
        PUSH(&facts, stack->nodes > 1 ? "nodes=many" : "nodes=1");
        stack->carriers[i].facts = join(&facts, " ");
        stack->carriers[i].problem =
            remark_of(stream_rank(&launch->stream, 0), format("no-window\t%s", flavour_names[i]));
        free(facts.items);
    }
    free(common.items);
}

static void assign_paths(struct stack *stack, const struct site *site,
                         const struct transport *transport)
{
    for (size_t i = 0; i < FLAVOUR_COUNT; i++) {
        struct carrier *carrier = &stack->carriers[i];
        carrier->probed = true;
        carrier->path = carrier->problem
                            ? PATH_UNPROVED
                            : path_for(site->library.family, transport, carrier->facts);
    }
}

static const char *fate_of(const struct carrier *carrier, const struct transport *transport)
{
    const char *denied = contradicted_fact(transport, carrier->facts);

    if (carrier->problem)
        return format("fail with %s", carrier->problem);
    return format("use %s%s", describe_facts(carrier->facts),
                  denied ? format(", without %s", denied) : "");
}

static void refuse_if_unused(struct stack *stack, const struct transport *transport)
{
    struct strings fates = {0};
    bool fails = false;

    /* Shared windows say nothing about a transport. */
    for (size_t i = 0; i < FLAVOUR_COUNT - 1; i++) {
        const struct carrier *carrier = &stack->carriers[i];
        if (!carrier->problem && carrier->path != PATH_BYPASSED) {
            free(fates.items);
            return;
        }
        fails = fails || carrier->problem;
        PUSH(&fates, format("%s windows %s", flavour_names[i], fate_of(carrier, transport)));
    }
    refuse(stack, fails ? STACK_BROKEN : STACK_ABSENT,
           format("no RMA goes through this transport: %s%s", join(&fates, "; "),
                  fails ? ". \"rmacheck transports\" lists flags that work" : ""));
    free(fates.items);
}

/* The named transports send everything one way. A stack that takes shared memory to some ranks and
 * the network to others is like one of them, and has its known bugs, but is not the same. */
static void settle_twin(struct stack *stack, const struct site *site,
                        const struct transport *transport, const struct transport *twin)
{
    if (!transport->yields_to_twin) {
        stack->transport = twin->name;
        assign_paths(stack, site, twin);
    } else if (stack->nodes > 1 && strstr(stack->carriers[0].facts, "neighbours=yes")) {
        stack->transport = format("%s+default", twin->name);
    } else {
        refuse(stack, STACK_ABSENT,
               format("it is the same stack as %s, and is tested under that name", twin->name));
    }
}

static void judge_transport(struct stack *stack, const struct site *site,
                            const struct transport *transport)
{
    const struct transports named = transports_defined(&site->library);

    assign_paths(stack, site, transport);
    refuse_if_unused(stack, transport);
    const struct transport *twin =
        transport->hand_typed && stack_is_usable(stack) && !stack->carriers[0].problem
            ? same_stack(&named, site->library.family, stack->carriers[0].facts)
            : NULL;
    if (twin)
        settle_twin(stack, site, transport, twin);
    free(named.items);
}

/* A variant is nothing but its settings. Any other stack is still worth testing without them. */
static void heed_ignored_settings(struct stack *stack, const struct launch *launch)
{
    stack->ignored = uptake_problem(launch);
    if (!stack->ignored)
        return;
    if (strchr(launch->transport->name, '+')) {
        refuse(stack, STACK_ABSENT, stack->ignored);
        return;
    }
    notify("%s: %s, so the stack is not proved to be what was asked for", stack->transport,
           stack->ignored);
    for (size_t i = 0; i < FLAVOUR_COUNT; i++)
        if (stack->carriers[i].path == PATH_PROVED)
            stack->carriers[i].path = PATH_UNPROVED;
}

static bool has_rank_elsewhere(const struct launch *launch)
{
    FOR_EACH (rank, &launch->stream.ranks)
        if (rank->remarks.count > 0 && !equal(rank->host, own_host()))
            return true;
    return false;
}

/* A fault in MPI_Finalize is for the tests to find, so the probe does not wait long for it. Ranks
 * name their hosts before MPI_Init, so a launch that was wrongly presumed to be local ends at once.
 */
static void follow_probe(struct launch *launch)
{
    /* What ranks on other hosts print comes later than what they write. */
    const double grace_seconds = launch->site->local ? 0 : 1;
    double done = 0;

    launch_start(launch);
    while (launch_step(launch)) {
        if (done == 0 && stream_all_done(&launch->stream))
            done = now();
        if (launch->ending == ENDED_BY_ITSELF &&
            ((done > 0 && now() - done >= grace_seconds) ||
             (!launch->site->located && has_rank_elsewhere(launch))))
            launch_cut_short(launch);
    }
}

static void read_probe(struct stack *stack, const struct launch *launch)
{
    const struct rank_log *first = stream_rank(&launch->stream, 0);
    const struct library loaded = library_identify(version_seen_by(first));
    struct strings objects = remarks_of(first, "object");

    set_library(stack, &loaded);
    stack->library_path =
        remark_of(first, "library") ? absolute_path(remark_of(first, "library")) : NULL;
    stack->library_hash = library_hash(&objects, stack->library_path);
    free(objects.items);
    record_placement(stack, &launch->stream);
    record_carriers(stack, launch->site, launch->transport, launch);
    judge_transport(stack, launch->site, launch->transport);
    if (stack_is_usable(stack))
        heed_ignored_settings(stack, launch);
    if (placement_problem(launch->site, stack->nodes))
        refuse(stack, STACK_BROKEN, placement_problem(launch->site, stack->nodes));
}

/* Returns false if the launch gives reason to doubt that the ranks are on this machine. */
static bool launch_probe(struct stack *stack, const struct site *site,
                         const struct transport *transport, const char *directory)
{
    /* One rank would leave no traffic to see. */
    struct launch launch = {.site = site,
                            .transport = transport,
                            .directory = directory,
                            .probing = true,
                            .np = stack->np < 2 ? 2 : (int)stack->np};
    struct strings names = uptake_names(site->library.family, transport);

    PUSH(&launch.program, home_program("support/probe"));
    add_all(&launch.program, &names);
    follow_probe(&launch);
    if (check_start(stack, site, &launch))
        read_probe(stack, &launch);
    const bool all_here =
        launch.stream.ranks.count >= (size_t)launch.np && !has_rank_elsewhere(&launch);
    launch_free(&launch);
    free(names.items);
    return all_here;
}

static const char *plain_absence(const struct site *site, const struct transport *transport)
{
    if (missing_device(transport))
        return format("no such hardware: nothing matches %s", missing_device(transport));
    if (transport->one_node && site->host_count > 1)
        return "this transport cannot span nodes; to test it, name one with --host";
    return or_else(transport->absence, site_refusal(site, ranks_for(site, transport)));
}

static struct stack unprobed_stack(const struct site *site, const struct transport *transport)
{
    struct stack stack = {.transport = transport->name,
                          .condition = transport->condition,
                          .np = (uint64_t)ranks_for(site, transport),
                          .nodes = 1,
                          .valgrind = site->valgrind_version,
                          .requested = transport->requested};
    struct utsname machine;

    uname(&machine);
    stack.arch = intern(machine.machine);
    stack.command = command_for_people(site, transport);
    set_library(&stack, &site->library);
    if (placement_problem(site, site->host_count))
        refuse(&stack, STACK_BROKEN, placement_problem(site, site->host_count));
    else if (plain_absence(site, transport))
        refuse(&stack, STACK_ABSENT, plain_absence(site, transport));
    return stack;
}

struct stack probe_stack(struct site *site, const struct transport *transport,
                         const char *directory)
{
    struct stack stack;

    if (!site->local)
        placement_locate(site);
    /* Twice at most, since the site is located only once. */
    do
        stack = unprobed_stack(site, transport);
    while (stack_is_usable(&stack) && !launch_probe(&stack, site, transport, directory) &&
           !interrupted() && placement_locate(site));
    return stack;
}
