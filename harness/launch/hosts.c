#include "harness/launch/hosts.h"

#include "harness/base/blocks.h"
#include "harness/base/files.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SLOTS = 1 << 20, MAX_HOSTS = 1 << 14 };

static const char *parse_slots(const char *text, uint64_t *slots)
{
    if (!parse_number(text, slots) || *slots < 1 || *slots > MAX_SLOTS)
        return format("\"%s\" is not a number of slots", text);
    return NULL;
}

/* Returns what is wrong with the entry, or NULL. */
static const char *add_host(struct hosts *hosts, const char *entry)
{
    struct strings words = split(entry, " ");
    const char *name = words.count ? intern_part(words.items[0], strcspn(words.items[0], ":")) : "";
    const char *problem = NULL;
    uint64_t slots = 1;

    if (!regex_first("^[A-Za-z0-9_][A-Za-z0-9_.@-]*$", name))
        problem = format("\"%s\" is not a host name", name);
    else if (words.items[0][strlen(name)])
        problem = parse_slots(words.items[0] + strlen(name) + 1, &slots);
    for (size_t i = 1; !problem && i < words.count; i++) {
        const char *word = lower_case(words.items[i]);
        if (starts_with(word, "slots="))
            problem = parse_slots(word + strlen("slots="), &slots);
        else if (!regex_first("^max[-_]slots=[0-9]+$", word))
            problem =
                format("\"%s\" is not understood; write slots=N, or pass the file inside --mpiexec",
                       words.items[i]);
    }
    free(words.items);
    FOR_EACH (host, hosts) {
        if (equal(host->name, name)) {
            host->slots += slots;
            return problem;
        }
    }
    PUSH(hosts, (struct host){name, slots});
    return hosts->count > MAX_HOSTS ? format("more than %d hosts", MAX_HOSTS) : problem;
}

struct hosts hosts_from_list(const char *list)
{
    struct strings entries = split(list, ",");
    struct hosts hosts = {0};

    FOR_EACH (entry, &entries) {
        const char *problem = add_host(&hosts, *entry);
        if (problem)
            die(STATUS_USAGE, "--host: %s", printable(problem));
    }
    if (hosts.count == 0)
        die(STATUS_USAGE, "--host names no host");
    free(entries.items);
    return hosts;
}

struct hosts hosts_from_file(const char *path)
{
    struct text contents = {0};
    struct hosts hosts = {0};

    read_input_file(path, &contents);
    struct strings lines = input_lines(path, text_view(&contents), contents.count);
    for (size_t i = 0; i < lines.count; i++) {
        const char *entry = intern_part(lines.items[i], strcspn(lines.items[i], "#"));
        const char *problem = *entry ? add_host(&hosts, entry) : NULL;
        if (problem)
            die(STATUS_USAGE, "%s:%zu: %s", path, i + 1, printable(problem));
    }
    if (hosts.count == 0)
        die(STATUS_USAGE, "%s:1: the file names no host", path);
    free(lines.items);
    text_clear(&contents);
    return hosts;
}

size_t hosts_slots(const struct hosts *hosts)
{
    size_t slots = 0;

    FOR_EACH (host, hosts)
        slots += host->slots;
    return slots;
}

const char *hosts_argument(const struct hosts *hosts, int np, bool counts)
{
    size_t *ranks = allocate(hosts->count, sizeof *ranks);
    const size_t slots = hosts_slots(hosts);
    struct text text = {0};

    for (size_t placed = 0, i = 0; placed < (size_t)np; i = (i + 1) % hosts->count) {
        if (ranks[i] < hosts->items[i].slots || placed >= slots) {
            ranks[i]++;
            placed++;
        }
    }
    for (size_t i = 0; i < hosts->count && ranks[i] > 0; i++)
        text_add(&text, "%s%s%s", i ? "," : "", hosts->items[i].name,
                 counts ? format(":%zu", ranks[i]) : "");
    free(ranks);
    return text_finish(&text);
}
