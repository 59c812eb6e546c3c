#include "harness/launch/command.h"

#include "harness/base/files.h"
#include "harness/launch/placement.h"
#include "harness/launch/preset.h"

#include <stdlib.h>
#include <string.h>

/* Definitions write every setting as an environment variable. One that names an MCA parameter of
 * Open MPI is put with the other MCA parameters instead. */
static void add_variable(struct settings *settings, const char *assignment)
{
    if (mca_name(assignment))
        setting_put(&settings->mca, mca_name(assignment));
    else
        setting_put(&settings->env, assignment);
}

static bool is_needless(const struct site *site, const struct settings *settings,
                        const char *unless)
{
    if (*unless == '~')
        return regex_first(unless + 1, format("%s\n%s\n%s", join(&settings->mca, "\n"),
                                              join(&settings->env, "\n"), site->library.text));
    if (*unless != '/')
        return is_preset(site, settings, intern_part(unless, strcspn(unless, "=")));
    struct strings devices = list_directory(unless, "");
    free(devices.items);
    return devices.count > 0;
}

/* Adds the settings of the library's lines "KEY NAME=VALUE [UNLESS...]". A setting is left out if
 * the site has set NAME itself, or if any UNLESS holds. That is the name of a variable that is set,
 * the path of a directory that has entries, or ~ and a regular expression that matches one of the
 * transport's settings or a line of the library's version. A ! in front of one turns it round.
 * `given` are the settings so far, and may be those that it adds to. */
static void add_where_needed(struct settings *settings, const struct settings *given,
                             const struct site *site, const char *key)
{
    FOR_EACH (field, &site->library.family->fields) {
        if (!equal(field->key, key))
            continue;
        struct strings words = split(field->value, " ");
        bool wanted = words.count > 0;
        FOR_EACH (word, &words) {
            const bool is_negated = **word == '!';
            wanted = wanted && is_needless(site, given, *word + is_negated) == is_negated;
        }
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
            setting_put(&settings->env, mca_variable(*setting));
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

static struct strings stored_prefix_for(const struct site *site, int np)
{
    struct strings words = {0};

    FOR_EACH (word, &site->stored_prefix) {
        const bool is_count = word > site->stored_prefix.items && equal(word[-1], "-n") &&
                              equal(*word, format("%d", site->np));
        PUSH(&words, is_count ? format("%d", np) : *word);
    }
    return words;
}

static void add_launcher(struct strings *words, const struct site *site, struct settings *settings,
                         int np)
{
    add_all(words, &site->launcher_words);
    if (site->local)
        add_launcher_flags(words, site, settings, "local-flags");
    placement_add_flags(words, site, np);
    PUSH(words, or_else(block_value(site->launcher, "ranks"), "-n"));
    PUSH(words, format("%d", np));
    if (site->host_count == 1)
        add_where_needed(settings, settings, site, "loopback");
    if (placement_is_crowded(site, np))
        add_where_needed(settings, settings, site, "crowded");
}

struct strings command_prefix(const struct site *site, const struct transport *transport, int np,
                              bool probing)
{
    struct settings settings = {0};
    struct strings words = {0};

    if (site->stored_prefix.count > 0)
        return stored_prefix_for(site, np);
    add_all(&settings.mca, &transport->settings.mca);
    add_all(&settings.env, &transport->settings.env);
    if (site->launcher_words.count > 0)
        add_launcher(&words, site, &settings, np);
    FOR_EACH (field, &site->library.family->fields)
        if (probing && equal(field->key, "probe-env"))
            add_variable(&settings, field->value);
    add_settings(&words, site, &settings);
    free(settings.mca.items);
    free(settings.env.items);
    return words;
}

void command_add_fast_start(struct strings *words, const struct site *site,
                            const struct transport *transport)
{
    struct settings settings = {0};

    if (site->local)
        add_where_needed(&settings, transport ? &transport->settings : &settings, site, "haste");
    add_settings(words, site, &settings);
    free(settings.mca.items);
    free(settings.env.items);
}

int ranks_for(const struct site *site, const struct transport *transport)
{
    return transport->ranks > site->np ? transport->ranks : site->np;
}

const char *command_for_people(const struct site *site, const struct transport *transport)
{
    struct strings words = command_prefix(site, transport, ranks_for(site, transport), false);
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
    /* The first two only make Valgrind translate code faster, which pays because most code runs
     * only once. */
    static const char *const for_harness[] = {"--vex-guest-chase=no",
                                              "--expensive-definedness-checks=no",
                                              "--num-callers=64",
                                              "--error-limit=no",
                                              "--child-silent-after-fork=yes",
                                              "--vgdb=no",
                                              "--fair-sched=try",
                                              "--quiet",
                                              "--xml=yes"};
    const bool names_host = directory && !site->local;

    /* A program that has a sanitizer checks itself. */
    if (site->library.sanitizer)
        return;
    /* Process ids repeat across hosts. Valgrind can put a variable into a file's name, but dies if
     * it is not set, and no launcher's variable is sure to be. */
    if (names_host) {
        PUSH(words, "sh");
        PUSH(words, "-c");
        PUSH(words, "RMACHECK_HOST=$(uname -n) exec \"$@\"");
        PUSH(words, "sh");
    }
    /* With this variable, which Fedora sets, Valgrind asks a server about each object that it
     * loads. Only its newer releases have an option against that. Another host may set it by
     * itself. */
    if (names_host || (directory && getenv("DEBUGINFOD_URLS"))) {
        PUSH(words, "env");
        PUSH(words, "-u");
        PUSH(words, "DEBUGINFOD_URLS");
    }
    PUSH(words, site->valgrind);
    for (size_t i = 0; i < COUNT(common); i++)
        PUSH(words, common[i]);
    if (!directory)
        return;
    for (size_t i = 0; i < COUNT(for_harness); i++)
        PUSH(words, for_harness[i]);
    PUSH(words, format("--xml-file=%s/valgrind.%s%%p.xml", without_expansion(directory),
                       names_host ? "%q{RMACHECK_HOST}." : ""));
}
