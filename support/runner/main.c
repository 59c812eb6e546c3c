/* The command line of every test program. */
#include "common/pattern.h"
#include "common/traits.h"
#include "support/api/description.h"
#include "support/api/window.h"
#include "support/runner/catalog.h"
#include "support/runtime/record.h"
#include "support/runtime/runner.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: mpiexec -n N %s [OPTIONS]\n"
    "  --list             print the case ids and exit\n"
    "  --case PATTERN     only the cases that match; * matches anything, / too; repeatable\n"
    "  --cases-from FILE  the cases whose ids are in FILE, one a line, in that order\n"
    "  --level LEVEL      quick (the default) or full\n"
    "  --input FILE       for c_fuzz: programs to run, or failures to steer around\n"
    "This is an rmacheck test program.\n"
    "Prints TAP. Exit status: 0 passed, 1 failed, 2 bad usage, 77 all skipped.\n";

static void add_entry(struct rc_plan *plan, const struct rc_entry *entry)
{
    if (plan->count == plan->capacity) {
        plan->capacity = 2 * plan->capacity + 16;
        struct rc_entry *grown = realloc(plan->entries, plan->capacity * sizeof *grown);
        if (!grown)
            rc_die("out of memory for %zu cases", plan->capacity);
        plan->entries = grown;
    }
    plan->entries[plan->count++] = *entry;
}

struct selection {
    struct rc_plan *plan;
    const char *pattern; /* NULL selects everything that is not advisory */
};

static void add_if_selected(const struct rc_entry *entry, enum rc_tier tier, void *context)
{
    const struct selection *selection = context;
    char id[RC_MAX_ID];

    (void)tier;
    rc_entry_id(entry, id);
    if (selection->pattern ? rc_pattern_selects(selection->pattern, id) : !entry->claim->advisory)
        add_entry(selection->plan, entry);
}

static enum rc_tier level_limit(void)
{
    return rc_full_level ? RC_TIER_FULL : RC_TIER_QUICK_NATIVE;
}

/* A pattern that selects nothing at the quick level reaches into the full one, so that any id
 * from a report can be pasted. */
static void select_pattern(struct rc_plan *plan, const char *pattern)
{
    struct selection selection = {plan, pattern};
    const size_t before = plan->count;
    struct rc_entry entry;

    if (rc_pattern_problem(pattern))
        rc_die("--case %s: %s", pattern, rc_pattern_problem(pattern));
    rc_catalog_walk(level_limit(), add_if_selected, &selection);
    if (plan->count == before && rc_catalog_find(pattern, &entry))
        add_entry(plan, &entry);
    if (plan->count == before)
        rc_catalog_walk(RC_TIER_FULL, add_if_selected, &selection);
    if (plan->count == before)
        rc_die("no case matches %s; --list prints the ids", pattern);
}

static void select_from_file(struct rc_plan *plan, const char *path)
{
    FILE *file = fopen(path, "r");
    char id[RC_MAX_ID + 2];

    if (!file)
        rc_die("%s: %s", path, strerror(errno));
    for (unsigned line = 1; fgets(id, sizeof id, file); line++) {
        struct rc_entry entry;
        id[strcspn(id, "\r\n")] = '\0';
        if (!*id)
            continue;
        if (!rc_catalog_find(id, &entry))
            rc_die("%s:%u: no case has the id %s", path, line, id);
        add_entry(plan, &entry);
    }
    fclose(file);
}

/* Whether a --case pattern selects the id, or there is none. The harness gives the same patterns to
 * several programs to describe, so one that matches nothing is no error here. */
static bool is_asked_for(const char *id, char *const *arguments)
{
    bool any = false;

    for (; arguments[0] && arguments[1]; arguments++) {
        if (strcmp(arguments[0], "--case") != 0)
            continue;
        if (rc_pattern_selects(arguments[1], id))
            return true;
        any = true;
    }
    return !any;
}

static const char *described_traits; /* the value of --where, or NULL */

static void describe(const struct rc_entry *entry, enum rc_tier tier, void *arguments)
{
    static const char *const tiers[] = {"quick", "quick-native", "full"};
    const char *folder =
        strstr(entry->test->source, "init_finalize/") ? "init_finalize" : "onesided";
    const struct rc_flavour *flavour = rc_entry_case(entry).flavour;
    char id[RC_MAX_ID];

    rc_entry_id(entry, id);
    if (!is_asked_for(id, arguments))
        return;
    const char *traits = rc_entry_traits(entry);
    if (described_traits && !rc_condition_holds(described_traits, traits))
        return;
    printf("%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%d\n", id, folder, entry->test->runner->name,
           tiers[tier], entry->claim->native_only ? "native" : "both",
           entry->claim->advisory ? "advisory" : "required", flavour ? flavour->name : "create",
           traits, rc_entry_ranks(entry));
}

static int list(const struct rc_plan *plan)
{
    for (size_t i = 0; i < plan->count; i++) {
        char id[RC_MAX_ID];
        rc_entry_id(&plan->entries[i], id);
        puts(id);
    }
    return 0;
}

static int run(const struct rc_plan *plan)
{
    if (plan->count == 0) {
        puts("1..0 # SKIP only advisory or full-level cases here; select them with --case '*'");
        return RC_EXIT_SKIP;
    }
    const struct rc_runner *runner = plan->entries[0].test->runner;
    for (size_t i = 1; i < plan->count; i++)
        if (plan->entries[i].test->runner != runner)
            rc_die("%s and %s start MPI differently and cannot share a launch",
                   plan->entries[0].test->name, plan->entries[i].test->name);
    return runner->run(plan);
}

static const struct option options[] = {
    {"list", no_argument, NULL, 'l'},
    {"case", required_argument, NULL, 'c'},
    {"cases-from", required_argument, NULL, 'f'},
    {"level", required_argument, NULL, 'v'},
    {"input", required_argument, NULL, 'i'},
    {"help", no_argument, NULL, 'h'},
    /* For the harness; see docs/internals.md. */
    {"describe", no_argument, NULL, 'd'},
    {"where", required_argument, NULL, 'w'},
    {"watch-heap", no_argument, NULL, 'g'},
    {"stream", required_argument, NULL, 's'},
    {0},
};

/* Reads the options that bear on the others, and returns the letter of the action, or 0. */
static int read_settings(int argc, char **argv)
{
    int action = 0;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option == '?')
            rc_die("see %s --help", argv[0]);
        if (option == 'v' && strcmp(optarg, "quick") != 0 && strcmp(optarg, "full") != 0)
            rc_die("--level is quick or full, not %s", optarg);
        if (option == 'v')
            rc_full_level = strcmp(optarg, "full") == 0;
        if (option == 'i')
            rc_input_path = optarg;
        if (option == 'w')
            described_traits = optarg;
        if (option == 'g')
            rc_watching_heap = true;
        if (option == 's')
            rc_record_to(optarg);
        if (strchr("ldh", option))
            action = option;
    }
    if (optind < argc)
        rc_die("unexpected argument %s; select cases with --case", argv[optind]);
    return action;
}

static void read_selection(int argc, char **argv, struct rc_plan *plan, bool listing)
{
    bool selected = false;
    optind = 1;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option == 'c')
            select_pattern(plan, optarg);
        if (option == 'f')
            select_from_file(plan, optarg);
        selected = selected || option == 'c' || option == 'f';
    }
    if (!selected)
        rc_catalog_walk(level_limit(), add_if_selected,
                        &(struct selection){plan, listing ? "*" : NULL});
}

int main(int argc, char **argv)
{
    const int action = read_settings(argc, argv);
    if (action == 'h') {
        printf(usage, argv[0]);
        return 0;
    }
    if (action == 'd') {
        rc_catalog_walk(level_limit(), describe, argv);
        return 0;
    }

    struct rc_plan plan = {0};
    read_selection(argc, argv, &plan, action == 'l');
    rc_record_arguments(argc, argv);
    const int status = action == 'l' ? list(&plan) : run(&plan);
    free(plan.entries);
    rc_record("done");
    return status;
}
