#include "harness/launch/command.h"

#include "harness/base/files.h"

#include <stdlib.h>
#include <string.h>

static const char mca_prefix[] = "OMPI_MCA_";

/* A setting is written as a variable; Open MPI's parameters go back among the MCA ones. */
static void add_variable(struct settings *settings, const char *assignment)
{
    if (starts_with(assignment, mca_prefix))
        setting_put(&settings->mca, assignment + strlen(mca_prefix));
    else
        setting_put(&settings->env, assignment);
}

static bool is_set(const struct settings *settings, const char *variable)
{
    return getenv(variable) || setting_value(&settings->env, variable) ||
           (starts_with(variable, mca_prefix) &&
            setting_value(&settings->mca, variable + strlen(mca_prefix)));
}

static bool is_needless(const struct settings *settings, const char *library, const char *unless)
{
    if (*unless == '~')
        return regex_first(unless + 1, format("%s\n%s\n%s", join(&settings->mca, "\n"),
                                              join(&settings->env, "\n"), library));
    if (*unless != '/')
        return is_set(settings, intern_part(unless, strcspn(unless, "=")));
    struct strings devices = list_directory(unless, "");
    free(devices.items);
    return devices.count > 0;
}

/* "loopback NAME=VALUE [UNLESS...]": each further word turns it off. It is a variable that is set,
 * a directory that has entries, or ~ and an expression that matches one of the transport's
 * settings or a line of the library's version. */
static void keep_to_loopback(struct settings *settings, const struct library *library)
{
    FOR_EACH (field, &library->family->fields) {
        if (!equal(field->key, "loopback"))
            continue;
        struct strings words = split(field->value, " ");
        bool wanted = true;
        FOR_EACH (word, &words)
            wanted = wanted && !is_needless(settings, library->text, *word);
        if (wanted)
            add_variable(settings, words.items[0]);
        free(words.items);
    }
}

static void add_settings(struct strings *words, const struct site *site, struct settings *settings)
{
    const char *mca_option = block_value(site->launcher, "mca");

    FOR_EACH (setting, &settings->mca) {
        const size_t span = strcspn(*setting, "=");
        if (!mca_option) {
            setting_put(&settings->env, format("%s%s", mca_prefix, *setting));
            continue;
        }
        PUSH(words, mca_option);
        PUSH(words, intern_part(*setting, span));
        PUSH(words, *setting + span + 1);
    }
    /* env(1) reaches the ranks, and only them, under every launcher. */
    if (settings->env.count > 0)
        PUSH(words, "env");
    add_all(words, &settings->env);
}

struct strings command_prefix(const struct site *site, const struct transport *transport, int np,
                              bool probing)
{
    struct settings settings = {0};
    struct strings words = {0};

    add_all(&words, &site->stored_prefix);
    for (size_t i = 1; i < words.count; i++) {
        if (equal(words.items[i - 1], "-n") && equal(words.items[i], format("%d", site->np)))
            words.items[i] = format("%d", np);
    }
    if (words.count > 0)
        return words;
    add_all(&settings.mca, &transport->settings.mca);
    add_all(&settings.env, &transport->settings.env);
    if (site->host_count == 1 && site->launcher_words.count > 0)
        keep_to_loopback(&settings, &site->library);
    FOR_EACH (field, &site->library.family->fields)
        if (probing && equal(field->key, "probe-env"))
            add_variable(&settings, field->value);

    add_all(&words, &site->launcher_words);
    if (words.count > 0) {
        PUSH(&words, or_else(block_value(site->launcher, "ranks"), "-n"));
        PUSH(&words, format("%d", np));
    }
    add_settings(&words, site, &settings);
    free(settings.mca.items);
    free(settings.env.items);
    return words;
}

const char *command_for_people(const struct site *site, const struct transport *transport)
{
    struct strings words = command_prefix(site, transport, site->np, false);
    const char *command = shell_join(&words);

    free(words.items);
    return command;
}

/* Valgrind expands % in file names. */
static const char *without_expansion(const char *path)
{
    struct text text = {0};

    for (; *path; path++)
        text_add(&text, "%c%s", *path, *path == '%' ? "%" : "");
    return text_finish(&text);
}

void command_add_valgrind(struct strings *words, const struct site *site, const char *directory)
{
    /* Valgrind cannot see what another process or a NIC writes, so it would take received data for
     * undefined. Plug-ins are unloaded before the leak check, and their names must outlast them.
     * VALGRIND_OPTS and .valgrindrc could suppress findings, and leave no trace in the run. */
    static const char *const common[] = {"--command-line-only=yes", "--leak-check=full",
                                         "--show-leak-kinds=all", "--undef-value-errors=no",
                                         "--keep-debuginfo=yes"};
    static const char *const for_harness[] = {
        "--num-callers=64", "--error-limit=no", "--child-silent-after-fork=yes",
        "--vgdb=no",        "--fair-sched=try", "--quiet",
        "--xml=yes"};
    const char *variable = block_value(site->launcher, "rank-variable");

    PUSH(words, site->valgrind);
    for (size_t i = 0; i < COUNT(common); i++)
        PUSH(words, common[i]);
    if (!directory)
        return;
    for (size_t i = 0; i < COUNT(for_harness); i++)
        PUSH(words, for_harness[i]);
    /* Process ids repeat across hosts, and ranks do not. */
    PUSH(words, format("--xml-file=%s/valgrind.%s%%p.xml", without_expansion(directory),
                       variable ? format("%%q{%s}.", variable) : ""));
}
