#include "harness/launch/allocation.h"

#include "harness/base/definitions.h"
#include "harness/base/files.h"
#include "harness/launch/hosts.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The option's value if `word` is that option, as in "--hosts a", "--hosts=a" or "-N2"; or NULL. */
static const char *value_of(const char *option, const char *word, const char *next)
{
    if (strncmp(word, option, strlen(option)) != 0)
        return NULL;
    const char *rest = word + strlen(option);
    if (!*rest)
        return next;
    if (*rest == '=')
        return rest + 1;
    return strlen(option) == 2 && *rest >= '0' && *rest <= '9' ? rest : NULL;
}

const char *launcher_option(const struct block *launcher, const char *key,
                            const struct strings *words)
{
    struct strings options = block_words(launcher, key);
    const char *value = NULL;

    if (options.count == 0)
        options = block_words(definition_named("launcher", "generic"), key);
    for (size_t i = 1; !value && i < words->count; i++)
        FOR_EACH (option, &options)
            if (!value)
                value = value_of(*option, words->items[i],
                                 i + 1 < words->count ? words->items[i + 1] : "");
    free(options.items);
    return value;
}

static struct allocation from_text(const char *source, const char *text)
{
    const struct hosts hosts = hosts_mentioned(text);
    const struct allocation allocation = {source, hosts.count, .slots = hosts_slots(&hosts)};

    free(hosts.items);
    return allocation;
}

static bool is_readable_file(const char *path)
{
    return access(path, R_OK) == 0 && !is_directory(path);
}

static struct allocation from_file(const char *source, const char *path)
{
    struct text contents = {0};

    if (is_readable_file(path))
        read_input_file(path, &contents);
    const struct allocation allocation = from_text(source, text_view(&contents));
    text_clear(&contents);
    return allocation;
}

/* Reads pairs of a host and its slots, like "a 4 b 4", by making each a line of a host file. */
static struct allocation from_pairs(const char *source, const char *pairs)
{
    struct strings words = split(pairs, " ");
    struct text text = {0};

    for (size_t i = 0; i < words.count; i++)
        text_add(&text, "%s%c", words.items[i], i % 2 ? '\n' : ' ');
    free(words.items);
    return from_text(source, text_finish(&text));
}

static const char *variable_value(const struct block *block, const char *key)
{
    return block_value(block, key) ? or_else(getenv(block_value(block, key)), NULL) : NULL;
}

static size_t variable_number(const struct block *block, const char *key)
{
    uint64_t number = 0;
    return parse_number(or_else(variable_value(block, key), ""), &number) ? (size_t)number : 0;
}

static struct allocation from_environment(const struct block *block)
{
    if (variable_value(block, "host-file"))
        return from_file(block_value(block, "host-file"), variable_value(block, "host-file"));
    if (variable_value(block, "host-pairs"))
        return from_pairs(block_value(block, "host-pairs"), variable_value(block, "host-pairs"));
    if (variable_value(block, "nodes"))
        return (struct allocation){block_value(block, "nodes"), variable_number(block, "nodes"),
                                   .slots = variable_number(block, "tasks")};
    return (struct allocation){.source =
                                   variable_value(block, "job") ? block_value(block, "job") : NULL};
}

static size_t cpus_of_job(const struct block *block, const struct allocation *allocation)
{
    if (variable_number(block, "cpus"))
        return variable_number(block, "cpus");
    return allocation->hosts == 1 ? allocation->slots : 0;
}

struct allocation allocation_find(const struct block *launcher, const struct strings *words)
{
    const char *named = launcher_option(launcher, "host-options", words);
    struct allocation allocation = {0};

    if (named)
        return is_readable_file(named) ? from_file("--mpiexec", named)
                                       : from_text("--mpiexec", named);

    const struct blocks known = definitions_of("allocation");
    FOR_EACH (block, &known) {
        const char *reader = block_value(block, "read-by");
        if (!allocation.source && (!reader || equal(reader, launcher->head.value))) {
            allocation = from_environment(block);
            allocation.is_batch_job = allocation.source && !reader;
            allocation.cpus = allocation.is_batch_job ? cpus_of_job(block, &allocation) : 0;
        }
    }
    free(known.items);
    return allocation;
}
