#include "harness/job/catalog.h"

#include "harness/base/files.h"
#include "harness/base/home.h"
#include "harness/base/process.h"

#include <stdlib.h>
#include <string.h>

struct scan {
    void (*visit)(const struct plan *some, void *context);
    void *context;
    const char *holder;
    size_t count;
};

static bool have_one_test(const char *id, const char *other)
{
    const size_t length = strcspn(id, "/");

    return strcspn(other, "/") == length && strncmp(id, other, length) == 0;
}

static void add_case(struct plan *plan, const char *holder, char *line)
{
    enum { ID, FOLDER, RUNNER, TIER, PASSES, STATUS, FLAVOUR, TRAITS, RANKS, FIELDS };
    const char *fields[FIELDS];

    for (size_t i = 0; i < FIELDS; i++)
        fields[i] = strsep(&line, "\t");
    const int flavour = name_index(flavour_names, FLAVOUR_COUNT, fields[FLAVOUR]);
    /* A library may print a banner as it loads. */
    if (!fields[TRAITS] || flavour < 0)
        return;
    struct test_case each = {
        .id = fields[ID],
        .traits = fields[TRAITS],
        .flavour = (enum flavour)flavour,
        .ranks = strtoull(or_else(fields[RANKS], "0"), NULL, 10),
        .advisory = equal(fields[STATUS], "advisory"),
        .at_startup = equal(fields[RUNNER], "own"),
        .planned = true,
        .wants_valgrind = equal(fields[TIER], "quick") && !equal(fields[PASSES], "native"),
        .holder = holder,
        .runner = intern(fields[RUNNER]),
        .quick = !equal(fields[TIER], "full"),
        .native_only = equal(fields[PASSES], "native"),
    };
    if (plan->count > 0 && have_one_test(LAST(plan)->id, each.id))
        each.program = LAST(plan)->program;
    else
        each.program = format("%s/%s/%s", home()->root, fields[FOLDER], test_of(each.id));
    /* The program that holds all tests links libraries that would add to the leaks of start-up. So
     * a case that starts MPI itself runs in its own test's program. */
    if (each.at_startup)
        each.holder = each.program;
    PUSH(plan, each);
}

static void take_lines(char *lines, void *context)
{
    struct scan *scan = context;
    struct plan some = {0};

    while (lines)
        add_case(&some, scan->holder, strsep(&lines, "\n"));
    if (some.count > 0)
        scan->visit(&some, scan->context);
    scan->count += some.count;
    free(some.items);
}

static void scan_program(struct scan scan, const char *program, const struct selection *asked)
{
    const char *complaint = NULL;
    struct strings words = {0};

    scan.holder = home_program(program);
    PUSH(&words, scan.holder);
    PUSH(&words, "--describe");
    PUSH(&words, asked->full ? "--level=full" : "--level=quick");
    if (asked->where)
        PUSH(&words, format("--where=%s", asked->where));
    FOR_EACH (pattern, &asked->patterns) {
        PUSH(&words, "--case");
        PUSH(&words, *pattern);
    }
    const bool listed = process_lines(&words, take_lines, &scan, &complaint);
    if (!listed || (scan.count == 0 && asked->patterns.count == 0 && !asked->where))
        die(STATUS_UNTRUSTED, "%s does not list its cases:\n%s", scan.holder, printable(complaint));
    free(words.items);
}

/* Some libraries take half a second to load, so a program is asked only if it may have a case. */
static bool may_have_cases(const char *program, const struct strings *patterns)
{
    const char *test = base_name(program);

    FOR_EACH (pattern, patterns)
        if (strncmp(*pattern, test, strcspn(*pattern, "*{/")) == 0)
            return true;
    return patterns->count == 0;
}

void catalog_scan(const struct selection *asked,
                  void (*visit)(const struct plan *some, void *context), void *context)
{
    const struct scan scan = {visit, .context = context};

    FOR_EACH (program, &home()->own_programs)
        if (may_have_cases(*program, &asked->patterns))
            scan_program(scan, *program, asked);
    scan_program(scan, "support/all_cases", asked);
}

static void keep_cases(const struct plan *some, void *context)
{
    struct plan *plan = context;

    FOR_EACH (each, some) {
        PUSH(plan, *each);
        LAST(plan)->id = intern(each->id);
        LAST(plan)->traits = intern(each->traits);
    }
}

struct plan catalog_ask(const struct selection *asked)
{
    struct plan plan = {0};

    catalog_scan(asked, keep_cases, &plan);
    return plan;
}

const struct plan *catalog_of_level(bool full)
{
    static struct plan catalogs[2];

    if (catalogs[full].count == 0)
        catalogs[full] = catalog_ask(&(struct selection){.full = full});
    return &catalogs[full];
}

struct test_case finalize_case(const char *runner)
{
    return (struct test_case){format("finalize/%s", runner),
                              format("test=finalize runner=%s", runner), .runner = runner};
}
