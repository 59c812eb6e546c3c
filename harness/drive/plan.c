#include "harness/drive/plan.h"

#include "common/pattern.h"
#include "harness/base/home.h"
#include "harness/base/process.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *test_of(const char *id)
{
    return intern_part(id, strcspn(id, "/"));
}

static void add_case(struct plan *plan, const char *program, const char *line, size_t length)
{
    enum { ID, FOLDER, RUNNER, TIER, PASSES, STATUS, FLAVOUR, FIELDS };
    char copy[512];
    char *rest = copy;
    const char *fields[FIELDS];

    snprintf(copy, sizeof copy, "%.*s", (int)length, line);
    for (size_t i = 0; i < FIELDS; i++)
        fields[i] = strsep(&rest, "\t");
    /* Libraries may print warnings as they load. */
    if (!fields[FLAVOUR] || !starts_with(fields[ID], "c_"))
        return;
    PUSH(plan,
         (struct planned_case){
             .id = intern(fields[ID]),
             .program = program ? program : format("%s/%s", fields[FOLDER], test_of(fields[ID])),
             .runner = intern(fields[RUNNER]),
             .flavour = intern(fields[FLAVOUR]),
             .native_only = equal(fields[PASSES], "native"),
             .quick = !equal(fields[TIER], "full"),
             .quick_under_valgrind = equal(fields[TIER], "quick"),
             .advisory = equal(fields[STATUS], "advisory"),
         });
}

static void add_program(struct plan *plan, const char *program, bool holds_all_tests, bool full)
{
    struct strings command = {0};
    const char *output = NULL;
    const size_t before = plan->count;

    PUSH(&command, home_program(program));
    PUSH(&command, "--describe");
    PUSH(&command, full ? "--level=full" : "--level=quick");
    const bool listed = process_capture(&command, NULL, &output);
    for (const char *line = output, *end; (end = strchr(line, '\n')); line = end + 1)
        add_case(plan, holds_all_tests ? NULL : program, line, (size_t)(end - line));
    if (!listed || plan->count == before)
        die(STATUS_UNTRUSTED, "%s does not list its cases:\n%.2000s", command.items[0],
            printable(output));
    free(command.items);
}

struct plan plan_catalog(bool full)
{
    static struct plan catalogs[2];
    struct plan *plan = &catalogs[full];

    if (plan->count == 0) {
        FOR_EACH (program, &home()->own_programs)
            add_program(plan, *program, false, full);
        add_program(plan, "support/all_cases", true, full);
    }
    return *plan;
}

static bool selects_any(const struct plan *catalog, const char *pattern)
{
    FOR_EACH (each, catalog)
        if (rc_pattern_selects(pattern, each->id))
            return true;
    return false;
}

/* People name a program as the shell completes it: "onesided/c_get". */
static const char *without_folder(const char *pattern)
{
    return or_else(regex_first("^(onesided|init_finalize)/", pattern) ? strchr(pattern, '/') + 1
                                                                      : NULL,
                   pattern);
}

static bool selects(const char *pattern, const struct planned_case *each)
{
    const size_t length = strlen(pattern) - ends_with(pattern, "/");
    const bool is_folder =
        strncmp(each->program, pattern, length) == 0 && each->program[length] == '/';

    return is_folder || rc_pattern_selects(pattern, each->id);
}

static bool is_selected(const struct strings *patterns, const struct planned_case *each)
{
    FOR_EACH (pattern, patterns)
        if (selects(*pattern, each))
            return true;
    return false;
}

static void check_pattern(const char *pattern)
{
    if (rc_pattern_problem(pattern))
        die(STATUS_USAGE, "pattern \"%s\": %s", printable(pattern), rc_pattern_problem(pattern));
}

struct plan plan_select(bool full, const struct strings *patterns)
{
    struct plan catalog = plan_catalog(full);
    struct strings at_level = {0};
    struct strings beyond = {0};
    struct plan plan = {0};

    FOR_EACH (given, patterns) {
        const char *pattern = without_folder(*given);
        check_pattern(pattern);
        const bool is_folder = regex_first("^(onesided|init_finalize)/?$", pattern) != NULL;
        struct strings *list = is_folder || selects_any(&catalog, pattern) ? &at_level : &beyond;
        PUSH(list, pattern);
    }
    if (beyond.count > 0)
        catalog = plan_catalog(true);
    FOR_EACH (pattern, &beyond)
        if (!selects_any(&catalog, *pattern))
            die(STATUS_USAGE, "no case matches \"%s\"; \"rmacheck list\" prints the ids",
                printable(*pattern));
    FOR_EACH (each, &catalog) {
        if (patterns->count > 0 && !is_selected(&beyond, each) &&
            !((full || each->quick) && is_selected(&at_level, each)))
            continue;
        PUSH(&plan, *each);
        /* A case that is asked for by its id gets both passes. */
        if (full || contains(&at_level, each->id) || !each->quick)
            LAST(&plan)->quick_under_valgrind = true;
    }
    free(at_level.items);
    free(beyond.items);
    return plan;
}

const char *plan_hash(const struct plan *plan)
{
    uint64_t hash = 0;

    FOR_EACH (each, plan)
        hash = hash_text(hash, each->id);
    return format("%016" PRIx64, hash);
}

/* Neighbours share windows, so they are dealt out in runs, though never so long that a shard of a
 * small plan is left without any. */
void plan_keep_shard(struct plan *plan, uint64_t shard, uint64_t shards)
{
    const size_t run = plan->count / shards >= 1024 ? 32 : 1;
    size_t kept = 0;

    for (size_t i = 0; i < plan->count; i++)
        if (i / run % shards == shard - 1)
            plan->items[kept++] = plan->items[i];
    plan->count = kept;
}
