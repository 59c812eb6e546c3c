#include "harness/launch/preset.h"

#include "harness/base/files.h"
#include "harness/base/home.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wordexp.h>

/* Where the library is installed, going by the launcher that came with it. */
static const char *library_prefix(void)
{
    const char *command = or_else(home()->mpiexec, "");
    const char *launcher = find_program(command);

    if (!launcher)
        launcher = find_program(intern_part(command, strcspn(command, " ")));
    char *real = launcher ? realpath(launcher, NULL) : NULL;
    const char *prefix = real ? directory_of(directory_of(real)) : "/usr";
    free(real);
    return prefix;
}

static void add_names_in_file(struct strings *names, const char *path)
{
    struct text contents = {0};

    if (access(path, R_OK) != 0 || is_directory(path))
        return;
    read_input_file(path, &contents);
    struct strings found =
        regex_matches("^[[:blank:]]*([A-Za-z0-9_]+)[[:blank:]]*=", text_view(&contents));
    add_all(names, &found);
    free(found.items);
    text_clear(&contents);
}

static void add_names_in_files(struct strings *names, const char *pattern)
{
    static const char prefix[] = "$prefix";
    wordexp_t expanded;

    if (starts_with(pattern, prefix))
        pattern = format("%s%s", shell_quote(library_prefix()), pattern + strlen(prefix));
    if (wordexp(pattern, &expanded, WRDE_NOCMD) != 0)
        return;
    for (size_t i = 0; i < expanded.we_wordc; i++) {
        struct strings paths = split(expanded.we_wordv[i], ",:");
        FOR_EACH (path, &paths)
            add_names_in_file(names, *path);
        free(paths.items);
    }
    wordfree(&expanded);
}

struct strings presets_find(const struct library *library, const struct strings *launcher_words)
{
    struct strings patterns = block_words(library->family, "settings-files");
    struct strings names = {0};

    FOR_EACH (pattern, &patterns)
        add_names_in_files(&names, *pattern);
    FOR_EACH (word, launcher_words)
        PUSH(&names, intern_part(*word, strcspn(*word, "=")));
    free(patterns.items);
    return names;
}

bool is_preset(const struct site *site, const struct settings *given, const char *name)
{
    const char *bare = or_else(mca_name(name), name);
    const char *const spellings[] = {bare, mca_variable(bare)};

    for (size_t i = 0; i < COUNT(spellings); i++)
        if (getenv(spellings[i]) || contains(&site->presets, spellings[i]) ||
            (given && (setting_value(&given->env, spellings[i]) ||
                       setting_value(&given->mca, spellings[i]))))
            return true;
    return false;
}

static void add_line(struct strings *words, const struct site *site, const struct settings *given,
                     const char *line)
{
    const char *unless = strstr(line, " unless ");
    struct strings flags = split(unless ? intern_part(line, (size_t)(unless - line)) : line, " ");
    struct strings subjects = split(unless ? unless + strlen(" unless ") : "", " ");
    bool wanted = flags.count > 0;

    /* A flag is left out if the site has set the same thing. For "--mca plm isolated" that thing is
     * plm, and for "--bind-to none" it is --bind-to. */
    if (wanted) {
        const char *subject = flags.items[flags.count > 2 ? 1 : 0];
        PUSH(&subjects, intern_part(subject, strcspn(subject, "=")));
    }
    FOR_EACH (subject, &subjects)
        wanted = wanted && !is_preset(site, given, *subject);
    if (wanted)
        add_all(words, &flags);
    free(flags.items);
    free(subjects.items);
}

void add_launcher_flags(struct strings *words, const struct site *site,
                        const struct settings *given, const char *key)
{
    FOR_EACH (field, &site->launcher->fields)
        if (equal(field->key, key))
            add_line(words, site, given, field->value);
}
