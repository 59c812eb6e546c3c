#include "harness/launch/hosts.h"

#include "common/pattern.h"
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

/* Open MPI allows blanks around "=". */
static struct strings words_of(const char *entry)
{
    struct strings pieces = split(entry, " \t\r");
    struct strings words = {0};

    FOR_EACH (piece, &pieces) {
        if (words.count > 0 && (**piece == '=' || ends_with(*LAST(&words), "=")))
            *LAST(&words) = format("%s%s", *LAST(&words), *piece);
        else
            PUSH(&words, *piece);
    }
    free(pieces.items);
    return words;
}

/* The keys are those of PRRTE's hostfile_lex.l and of Hydra's HYDU_process_mfile_token. */
static const char *take_word(struct hosts *hosts, const char *word, uint64_t *slots)
{
    const char *key = lower_case(intern_part(word, strcspn(word, "=")));

    if (strchr(word, '=') && rc_pattern_matches("{slots,cpu,count}", key))
        return parse_slots(strchr(word, '=') + 1, slots);
    if (regex_first("^(max[-_](slots|cpu|count)|(slots|cpu|count)[-_]max)=[0-9]+$",
                    lower_case(word)))
        return NULL;
    if (!strchr(word, '=') ||
        !rc_pattern_matches("{port,ifhn,binding,user,user*name,boards,sockets*,cores*}", key))
        return format("\"%s\" is not understood; write slots=N, or pass the file inside --mpiexec",
                      word);
    hosts->has_details = true;
    return NULL;
}

static void add_slots(struct hosts *hosts, const char *name, uint64_t slots)
{
    FOR_EACH (host, hosts) {
        if (equal(host->name, name)) {
            host->slots += slots;
            return;
        }
    }
    PUSH(hosts, (struct host){name, slots});
}

/* Returns what is wrong with the entry, or NULL. If its name is valid, the host is added even
 * so. */
static const char *add_host(struct hosts *hosts, const char *entry)
{
    struct strings words = words_of(entry);
    const char *first = words.count ? words.items[0] : "";
    const char *name = intern_part(first, strcspn(first, ":"));
    const char *problem = NULL;
    uint64_t slots = 1;

    if (!regex_first("^[A-Za-z0-9_][A-Za-z0-9_.@-]*$", name)) {
        free(words.items);
        return format("\"%s\" is not a host name", name);
    }
    if (first[strlen(name)])
        problem = parse_slots(first + strlen(name) + 1, &slots);
    for (size_t i = 1; !problem && i < words.count; i++)
        problem = take_word(hosts, words.items[i], &slots);
    free(words.items);
    add_slots(hosts, name, slots);
    return hosts->count > MAX_HOSTS ? format("more than %d hosts", MAX_HOSTS) : problem;
}

struct hosts hosts_mentioned(const char *text)
{
    struct strings entries = split(text, strchr(text, '\n') ? "\n" : ",");
    struct hosts hosts = {0};

    for (size_t i = 0; i < entries.count && hosts.count < MAX_HOSTS; i++) {
        const char *entry = intern_part(entries.items[i], strcspn(entries.items[i], "#"));
        struct strings words = words_of(entry);
        uint64_t number = 0;
        if (words.count > 1 && parse_number(words.items[1], &number))
            add_host(&hosts, format("%s:%s", words.items[0], words.items[1]));
        else if (words.count > 0 && !parse_number(words.items[0], &number))
            add_host(&hosts, entry);
        free(words.items);
    }
    free(entries.items);
    return hosts;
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
