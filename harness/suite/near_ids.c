#include "harness/suite/near_ids.h"

#include "common/pattern.h"
#include "harness/base/definitions.h"
#include "harness/base/files.h"
#include "harness/base/spelling.h"
#include "harness/job/catalog.h"

#include <stdlib.h>
#include <string.h>

/* The part after `stem` of each id that starts with it. */
static struct strings parts_after(const struct plan *cases, const char *stem)
{
    struct strings parts = {0};

    FOR_EACH (each, cases) {
        if (!starts_with(each->id, stem))
            continue;
        const char *rest = each->id + strlen(stem);
        add_once(&parts, intern_part(rest, strcspn(rest, "/")));
    }
    return parts;
}

static const char *nearest_part(const struct plan *cases, const char *stem, const char *typed)
{
    struct strings parts = parts_after(cases, stem);
    const char *nearest = nearest_word(typed, &parts);

    free(parts.items);
    return nearest;
}

/* People name a test by the MPI call, or by its source file. */
static const char *nearest_test(const char *typed)
{
    const char *name = regex_first("^([^.]*)", lower_case(typed));
    const char *test = starts_with(or_else(name, ""), "mpi_")
                           ? or_else(regex_first("^mpi_win_(.+)", name), name + strlen("mpi_"))
                           : or_else(name, "");

    return nearest_part(catalog_of_level(false), "",
                        starts_with(test, "c_") ? test : format("c_%s", test));
}

/* Corrects the parts in turn, and ends at the first that resembles nothing, or has a wildcard. */
static const char *nearest_pattern(const char *pattern)
{
    struct strings parts = split(pattern, "/");
    const char *found = parts.count > 0 ? nearest_test(parts.items[0]) : NULL;

    if (found && parts.count > 1) {
        const struct plan cases = catalog_ask(&(struct selection){true, {&found, 1, 1}, NULL});
        for (size_t i = 1; i < parts.count; i++) {
            const char *part = nearest_part(&cases, format("%s/", found), parts.items[i]);
            if (!part)
                break;
            found = format("%s/%s", found, part);
        }
        free(cases.items);
    }
    free(parts.items);
    return found;
}

const char *hint_for_pattern(const char *pattern)
{
    const char *word = shell_quote(printable(pattern));

    if (definition_named("transport", pattern) || equal(pattern, "all"))
        return format(" (for a transport, give --transport %s)", word);
    if (rc_pattern_matches("{smoke,quick,full}", pattern))
        return format(" (for a level, give --level %s)", word);
    if (regex_first("^[A-Z][A-Z0-9_]*(_[A-Za-z0-9_]+)?=", pattern))
        return format(" (to set a variable for the ranks, give --env %s)", word);
    if (path_exists(pattern) && starts_with(base_name(pattern), "c_"))
        pattern = base_name(pattern);
    else if (find_program(path_join(".", pattern)) || (*pattern == '/' && find_program(pattern)))
        return format(" (for a program of your own, use \"rmacheck exec %s\")", word);
    const char *nearest = nearest_pattern(pattern);
    return nearest ? format(" (did you mean %s?)", nearest) : "";
}
