#include "harness/detect/probe.h"

#include "harness/base/files.h"
#include "harness/base/home.h"
#include "harness/detect/proof.h"
#include "harness/launch/launch.h"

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

/* The fields that follow `kind` in the remarks of one process that have it. */
static struct strings remarks_of(const struct rank_log *rank, const char *kind)
{
    const char *prefix = format("%s\t", kind);
    struct strings values = {0};

    FOR_EACH (remark, &rank->remarks)
        if (starts_with(*remark, prefix))
            PUSH(&values, *remark + strlen(prefix));
    return values;
}

static const char *remark_of(const struct rank_log *rank, const char *kind)
{
    struct strings values = remarks_of(rank, kind);
    const char *first = values.count ? values.items[0] : NULL;

    free(values.items);
    return first;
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

static void explain_failed_start(struct stack *stack, const struct site *site,
                                 const struct launch *launch)
{
    const char *output = text_view(&launch->output);
    const char *cause = NULL;

    FOR_EACH (field, &site->library.family->fields)
        if (!cause && equal(field->key, "absent"))
            cause = regex_first(field->value, output);
    if (cause)
        refuse(stack, STACK_ABSENT, format("%s says: %s", stack->title, cause));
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
    }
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
        add_all(&facts, &common);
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

static void refuse_if_unused(struct stack *stack)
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
        PUSH(&fates,
             carrier->problem
                 ? format("%s windows fail with %s", flavour_names[i], carrier->problem)
                 : format("%s windows use %s", flavour_names[i], describe_facts(carrier->facts)));
    }
    refuse(stack, fails ? STACK_BROKEN : STACK_ABSENT,
           format("no RMA goes through this transport: %s%s", join(&fates, "; "),
                  fails ? ". \"rmacheck transports\" lists flags that work" : ""));
    free(fates.items);
}

static void judge_transport(struct stack *stack, const struct site *site,
                            const struct transport *transport)
{
    const struct transports named = transports_defined(&site->library);

    assign_paths(stack, site, transport);
    refuse_if_unused(stack);
    const struct transport *twin =
        transport->hand_typed && stack_is_usable(stack) && !stack->carriers[0].problem
            ? same_stack(&named, site->library.family, stack->carriers[0].facts)
            : NULL;
    if (twin) {
        stack->transport = twin->name;
        assign_paths(stack, site, twin);
    }
    free(named.items);
}

static bool has_more_to_tell(struct launch *launch, void *context)
{
    (void)context;
    return !launch->site->local || !stream_all_done(&launch->stream);
}

static void launch_probe(struct stack *stack, const struct site *site,
                         const struct transport *transport, const char *directory)
{
    /* One rank would leave no traffic to see. */
    struct launch launch = {.site = site,
                            .transport = transport,
                            .directory = directory,
                            .probing = true,
                            .on_progress = has_more_to_tell,
                            .np = site->np < 2 ? 2 : site->np};

    PUSH(&launch.program, home_program("support/probe"));
    launch_run(&launch);
    if (check_start(stack, site, &launch)) {
        const struct rank_log *first = stream_rank(&launch.stream, 0);
        const struct library loaded = library_identify(version_seen_by(first));
        set_library(stack, &loaded);
        stack->library_path =
            remark_of(first, "library") ? absolute_path(remark_of(first, "library")) : NULL;
        struct strings objects = remarks_of(first, "object");
        stack->library_hash = library_hash(&objects, stack->library_path);
        free(objects.items);
        record_placement(stack, &launch.stream);
        record_carriers(stack, site, transport, &launch);
        judge_transport(stack, site, transport);
    }
    launch_free(&launch);
}

struct stack probe_stack(const struct site *site, const struct transport *transport,
                         const char *directory)
{
    struct stack stack = {.transport = transport->name,
                          .np = (uint64_t)site->np,
                          .nodes = 1,
                          .valgrind = site->valgrind_version,
                          .requested = transport->requested};
    struct utsname machine;

    uname(&machine);
    stack.arch = intern(machine.machine);
    stack.command = command_for_people(site, transport);
    set_library(&stack, &site->library);
    if (missing_device(transport))
        refuse(&stack, STACK_ABSENT,
               format("no such hardware: nothing matches %s", missing_device(transport)));
    else if (transport->one_node && site->host_count > 1)
        refuse(&stack, STACK_ABSENT, "this transport cannot span nodes");
    else
        launch_probe(&stack, site, transport, directory);
    return stack;
}
