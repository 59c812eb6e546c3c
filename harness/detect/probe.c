#include "harness/detect/probe.h"

#include "harness/base/files.h"
#include "harness/base/home.h"
#include "harness/detect/ignored_settings.h"
#include "harness/detect/proof.h"
#include "harness/detect/remarks.h"
#include "harness/detect/variants_in_effect.h"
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

/* Removes a prefix such as "[1798230067.9] [host:6211 :0]   select.c:657  ". */
static const char *without_log_prefix(const char *line)
{
    enum { MOST_BYTES = 240 };
    const char *prefix = regex_first("^( *(\\[[^]]*\\] *)*([a-z_]+\\.c:[0-9]+ +)?)", line);

    return printable(format("%.*s", MOST_BYTES, line + strlen(or_else(prefix, ""))));
}

/* The probe turns on the library's debug output, in which many lines speak of harmless failures. So
 * a line that reports a fatal error is looked for first. MPICH follows that line with a stack of
 * errors, from the MPI call down to the cause, which is the last. */
static const char *line_with_cause(const char *output)
{
    struct strings errors = regex_matches("^[A-Za-z0-9_]+\\([0-9]+\\)\\.*: .*[^ ].*", output);
    const char *innermost = errors.count ? *LAST(&errors) : NULL;

    free(errors.items);
    return or_else(innermost, regex_first("^(.*(UCX +(ERROR|FATAL)|[Aa]ssertion|Fatal( error|:)|"
                                          "MPI_ERR_|(free|alloc)\\(\\): ).*)",
                                          output));
}

static const char *ending_with_cause(const struct launch *launch)
{
    const char *cause = line_with_cause(text_view(&launch->output));
    struct launch shortened = *launch;

    if (!cause)
        return launch_ending(launch);
    shortened.output = (struct text){0};
    text_add(&shortened.output, "%s", without_log_prefix(cause));
    const char *ending = launch_ending(&shortened);
    text_clear(&shortened.output);
    return ending;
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
        refuse(stack, STACK_BROKEN, format("MPI does not start: %s", ending_with_cause(launch)));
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

/* Two ranks on one host may use another path than ranks on different hosts, so the facts are
 * collected from every rank. */
static void add_window_facts(struct strings *facts, const struct block *family,
                             const struct stream *stream, const char *flavour)
{
    FOR_EACH (rank, &stream->ranks) {
        const char *window = remark_of(rank, format("window\t%s", flavour));
        if (!window)
            continue;
        const char *wire = remark_of(rank, format("wire\t%s", flavour));
        const char *component = or_else(regex_first("\t([a-z0-9]+) window [0-9]", window),
                                        block_value(family, "unnamed-window"));
        if (wire && *wire)
            add_once(facts, format("wire=%s", wire));
        if (component)
            add_once(facts, format("osc=%s", component));
        add_once(facts, starts_with(window, "shared\t") ? "memory=shared" : "memory=private");
        add_once(facts,
                 equal(remark_of(rank, "neighbours"), "0") ? "neighbours=no" : "neighbours=yes");
        add_once(facts,
                 equal(remark_of(rank, "strangers"), "0") ? "strangers=no" : "strangers=yes");
    }
}

/* A device need not count the traffic that it loops back, so on one node a counter that stays level
 * proves nothing. Only between nodes does it give the fact rdma=no. */
static void add_device_facts(struct strings *facts, const struct stack *stack,
                             const struct stream *stream, const char *flavour)
{
    bool has_devices = false;
    bool is_noisy = false;

    FOR_EACH (rank, &stream->ranks) {
        struct strings busy = remarks_of(rank, format("busy-device\t%s", flavour));
        FOR_EACH (device, &busy) {
            add_once(facts, "rdma=yes");
            add_once(facts, format("device=%s", printable(*device)));
        }
        free(busy.items);
        has_devices = has_devices || remark_of(rank, format("idle-device\t%s", flavour));
        is_noisy = is_noisy || remark_of(rank, format("noisy-device\t%s", flavour));
    }
    if (has_devices && !is_noisy && stack->nodes > 1 && !contains(facts, "rdma=yes"))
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

static const char *describe_carrier(const struct carrier *carrier,
                                    const struct transport *transport)
{
    const char *denied = contradicted_fact(transport, carrier->facts);

    if (carrier->problem)
        return format("fail with %s", carrier->problem);
    return format("use %s%s", describe_facts(carrier->facts),
                  denied ? format(", without %s", denied) : "");
}

static void refuse_if_unused(struct stack *stack, const struct transport *transport)
{
    struct strings descriptions = {0};
    bool fails = false;

    /* Shared windows, the last flavour, always use shared memory, so they are left out. */
    for (size_t i = 0; i < FLAVOUR_COUNT - 1; i++) {
        const struct carrier *carrier = &stack->carriers[i];
        if (!carrier->problem && carrier->path != PATH_BYPASSED) {
            free(descriptions.items);
            return;
        }
        fails = fails || carrier->problem;
        PUSH(&descriptions,
             format("%s windows %s", flavour_names[i], describe_carrier(carrier, transport)));
    }
    refuse(stack, fails ? STACK_BROKEN : STACK_ABSENT,
           format("no RMA goes through this transport: %s%s", join(&descriptions, "; "),
                  fails ? ". \"rmacheck transports\" lists flags that work" : ""));
    free(descriptions.items);
}

/* Handles flags that turned out to give the stack of a named transport. A named transport sends all
 * traffic one way. The default stack on several nodes may use shared memory within a node and the
 * network between nodes. It then has the known bugs of the named transport but runs other code too,
 * so it is tested as "tcp+default" or the like. */
static void take_name_of_equivalent(struct stack *stack, const struct site *site,
                                    const struct transport *transport,
                                    const struct transport *equivalent)
{
    if (!transport->absent_if_duplicate) {
        stack->transport = equivalent->name;
        assign_paths(stack, site, equivalent);
    } else if (stack->nodes > 1 && strstr(stack->carriers[0].facts, "neighbours=yes")) {
        stack->transport = format("%s+default", equivalent->name);
    } else {
        refuse(stack, STACK_ABSENT,
               format("it uses the same components as %s, and is tested under that name",
                      equivalent->name));
    }
}

/* The named transports that this one is compared with. */
static struct transports possible_equivalents(const struct library *library,
                                              const struct transport *transport)
{
    struct transports named = {0};
    struct transport other;

    if (transport->hand_typed)
        return transports_defined(library);
    if (transport->absent_if_duplicate && transport_find(library, transport->may_equal, &other))
        PUSH(&named, other);
    return named;
}

static void judge_transport(struct stack *stack, const struct site *site,
                            const struct transport *transport)
{
    const struct transports named = possible_equivalents(&site->library, transport);

    assign_paths(stack, site, transport);
    refuse_if_unused(stack, transport);
    const struct transport *equivalent =
        stack_is_usable(stack) && !stack->carriers[0].problem
            ? same_stack(&named, site->library.family, stack->carriers[0].facts)
            : NULL;
    if (equivalent)
        take_name_of_equivalent(stack, site, transport, equivalent);
    free(named.items);
}

/* A variant whose settings are ignored would only repeat its transport, so it is absent. Any other
 * stack is still worth testing, but is no longer proved. */
static void check_settings_took_effect(struct stack *stack, const struct launch *launch)
{
    stack->ignored = ignored_settings(launch);
    if (!stack->ignored)
        return;
    if (strchr(launch->transport->name, '+')) {
        refuse(stack, STACK_ABSENT, stack->ignored);
        return;
    }
    notify("%s: %s, so the run may not test what was asked for", stack->transport, stack->ignored);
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

/* A hang in MPI_Finalize is for the tests to find, so the launch is ended once every rank has
 * reported. It is also ended as soon as a rank reports another host although the launch was taken
 * to be local, because its loopback settings could make MPI_Init hang. Ranks report their hosts
 * before MPI_Init. */
static void follow_probe(struct launch *launch)
{
    /* The output of remote ranks passes through the launcher, and arrives later than their
     * records. */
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

/* The cases still run after the probe has died, since they can show which calls are at fault. */
static void note_death(struct stack *stack, const struct launch *launch)
{
    const bool was_cut_short = !launch->site->located && has_rank_elsewhere(launch);

    if (!stream_all_done(&launch->stream) && !was_cut_short && !interrupted())
        stack->probe_death = ending_with_cause(launch);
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
    note_death(stack, launch);
    record_placement(stack, &launch->stream);
    record_carriers(stack, launch->site, launch->transport, launch);
    judge_transport(stack, launch->site, launch->transport);
    note_variants_in_effect(stack, launch);
    if (stack_is_usable(stack))
        check_settings_took_effect(stack, launch);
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
    struct strings names = control_variables_to_read(site->library.family, transport);

    add_variables_of_variants(&names, &site->library);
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

static const char *absence_without_probing(const struct site *site,
                                           const struct transport *transport)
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
                          .sanitizer = site->library.sanitizer,
                          .sanitizer_checks_leaks = site->library.sanitizer && site->checks_leaks,
                          .requested = transport->requested};
    struct utsname machine;

    uname(&machine);
    stack.arch = intern(machine.machine);
    stack.command = command_for_people(site, transport);
    set_library(&stack, &site->library);
    if (placement_problem(site, site->host_count))
        refuse(&stack, STACK_BROKEN, placement_problem(site, site->host_count));
    else if (absence_without_probing(site, transport))
        refuse(&stack, STACK_ABSENT, absence_without_probing(site, transport));
    return stack;
}

struct stack probe_stack(struct site *site, const struct transport *transport,
                         const char *directory)
{
    struct stack stack;

    if (!site->local)
        placement_locate(site, directory);
    /* If the ranks turn out to be on other hosts, the probe is repeated with the corrected site.
     * That happens at most once, because placement_locate succeeds only once. */
    do
        stack = unprobed_stack(site, transport);
    while (stack_is_usable(&stack) && !launch_probe(&stack, site, transport, directory) &&
           !interrupted() && placement_locate(site, directory));
    return stack;
}
