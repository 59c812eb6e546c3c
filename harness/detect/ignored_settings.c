#include "harness/detect/ignored_settings.h"

#include "harness/base/home.h"
#include "harness/detect/remarks.h"

#include <stdlib.h>
#include <string.h>

static const char *name_in(const char *assignment)
{
    const char *name = intern_part(assignment, strcspn(assignment, "="));
    return or_else(mca_name(name), name);
}

static bool is_control_variable(const struct block *family, const char *name)
{
    struct strings patterns = block_patterns(family, "control-variables");
    const bool matches = any_matches(&patterns, lower_case(name));

    free(patterns.items);
    return matches;
}

struct strings control_variables_to_read(const struct block *family,
                                         const struct transport *transport)
{
    struct strings names = {0};

    FOR_EACH (setting, &transport->to_verify)
        if (is_control_variable(family, name_in(*setting)))
            add_once(&names, name_in(*setting));
    return names;
}

static const char *as_number(const char *value)
{
    if (regex_first("^(true|yes|on|enabled)$", lower_case(value)))
        return "1";
    if (regex_first("^(false|no|off|disabled)$", lower_case(value)))
        return "0";
    return regex_first("^(0|-?[1-9][0-9]*)$", value);
}

/* `reading` is "text\tTEXT", or "number\tN" and the name that an enumeration has for it. A spelling
 * that only the library can read, such as 4k or a subnet, is taken on trust. */
static bool agrees(const char *wanted, const char *reading)
{
    struct strings fields = split(reading, "\t");
    const char *value = fields.count > 1 ? fields.items[1] : "";
    const char *label = fields.count > 2 ? fields.items[2] : NULL;

    free(fields.items);
    if (starts_with(reading, "text"))
        return equal(wanted, value) || regex_first("[0-9]/[0-9]", wanted);
    if (!starts_with(reading, "number") || (label && equal(lower_case(wanted), lower_case(label))))
        return true;
    return as_number(wanted) ? equal(as_number(wanted), value) : !label;
}

static const char *problem_on_rank(const struct rank_log *rank, const char *setting)
{
    const char *name = name_in(setting);
    const char *reading = remark_of(rank, format("setting\t%s", name));

    if (!reading)
        return format("the library cannot say whether it took %s", name);
    if (equal(reading, "unknown"))
        return format("the library does not know %s", name);
    if (!agrees(strchr(setting, '=') + 1, reading))
        return format("the library did not take %s, and has %s", setting,
                      strrchr(reading, '\t') + 1);
    return NULL;
}

/* Unlike agrees(), this takes nothing on trust. */
static bool is_read_as(const char *wanted, const char *reading)
{
    struct strings fields = split(lower_case(or_else(reading, "")), "\t");
    bool same = false;

    for (size_t i = 1; i < fields.count; i++)
        same = same || equal(fields.items[i], lower_case(wanted)) ||
               equal(fields.items[i], as_number(wanted));
    free(fields.items);
    return same;
}

bool probe_ran_with(const struct launch *probe, const char *setting)
{
    const struct settings *given = &probe->transport->settings;
    const char *variable = intern_part(setting, strcspn(setting, "="));
    const char *wanted = strchr(setting, '=') + 1;
    const char *name = name_in(setting);

    if (!is_control_variable(probe->site->library.family, name))
        return equal(wanted,
                     or_else(setting_value(&given->mca, name),
                             or_else(setting_value(&given->env, variable), getenv(variable))));
    FOR_EACH (rank, &probe->stream.ranks)
        if (!is_read_as(wanted, remark_of(rank, format("setting\t%s", name))))
            return false;
    return true;
}

/* After MPI_Init, Open MPI knows only the variables of the components that it has loaded. For
 * example, btl_tcp_if_include is unknown on shared memory, though it is spelt right. Without
 * MPI_Init it knows them all, so the probe is asked again that way. */
static bool is_for_another_component(const struct launch *probe, const char *name)
{
    struct strings command = {0};
    const char *output = NULL;

    if (strchr(probe->transport->name, '+') ||
        !equal(remark_of(&probe->stream.ranks.items[0], format("setting\t%s", name)), "unknown"))
        return false;
    PUSH(&command, home_program("support/probe"));
    PUSH(&command, "--knows");
    PUSH(&command, name);
    const bool known = process_capture(&command, &probe->transport->settings.env, &output);
    free(command.items);
    return known;
}

/* The settings of layers below MPI cannot be read through MPI_T, but some layers, such as UCX,
 * print a warning about a variable that they do not know. */
static bool is_complained_of(const struct launch *probe, const char *name)
{
    bool complained = false;

    FOR_EACH (field, &probe->site->library.family->fields)
        if (equal(field->key, "unknown-setting"))
            complained = complained || regex_first(format("%s.*[ ,]%s([ ,]|$)", field->value, name),
                                                   text_view(&probe->output));
    return complained;
}

const char *ignored_settings(const struct launch *probe)
{
    struct strings problems = {0};

    FOR_EACH (setting, &probe->transport->to_verify) {
        const char *name = name_in(*setting);
        if (is_complained_of(probe, name))
            add_once(&problems, format("the library does not know %s", name));
        if (!is_control_variable(probe->site->library.family, name) ||
            is_for_another_component(probe, name))
            continue;
        FOR_EACH (rank, &probe->stream.ranks)
            if (problem_on_rank(rank, *setting))
                add_once(&problems, problem_on_rank(rank, *setting));
    }
    const char *problem = problems.count ? printable(join(&problems, "; ")) : NULL;
    free(problems.items);
    return problem;
}
