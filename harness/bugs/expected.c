#include "harness/bugs/expected.h"

#include "common/pattern.h"
#include "harness/base/files.h"
#include "harness/base/ranges.h"

#include <stdlib.h>
#include <string.h>

#define CONDITIONS "versions transports component arch np nodes"

static const struct block_kind block_kinds[] = {
    [ENTRY_CASE] = {"case", "name bytes build pass intermittent link",
                    "also except outcome check signal call reason " CONDITIONS},
    [ENTRY_FINDING] = {"finding", "name frames symbols nature bytes blocks build intermittent link",
                       "owner phase call in except reason " CONDITIONS},
    [ENTRY_BASELINE] = {"baseline", "name build", "in reason " CONDITIONS},
    [ENTRY_CANCEL] = {"cancel", "", "reason"},
    {0},
};

static struct strings lower_words(const char *text)
{
    return split(lower_case(text), " ");
}

static struct strings choices(const struct block *block, const char *key, const char *allowed)
{
    const struct strings given = block_words(block, key);
    const struct strings words = lower_words(join(&given, " "));
    struct strings known = split(allowed, " ");

    FOR_EACH (word, &words)
        if (!contains(&known, *word))
            block_reject(block, key, "unknown %s \"%s\"; it is one of: %s", key, *word, allowed);
    free(known.items);
    free(given.items);
    return words;
}

static const char *choice(const struct block *block, const char *key, const char *allowed)
{
    const struct strings words = choices(block, key, allowed);
    const char *word = words.count ? words.items[0] : NULL;

    if (words.count > 1)
        block_reject(block, key, "%s takes one word", key);
    free(words.items);
    return word;
}

/* Names are compared in lower case, on both sides. */
static struct strings lower_patterns(const struct block *block, const char *key)
{
    const struct strings patterns = block_patterns(block, key);

    FOR_EACH (pattern, &patterns)
        *pattern = lower_case(*pattern);
    return patterns;
}

static struct strings head_patterns(const struct block *block, const char *what)
{
    const struct strings patterns = lower_words(block->head.value);

    if (patterns.count == 0)
        block_reject(block, NULL, "%s needs %s", block->head.key, what);
    FOR_EACH (pattern, &patterns)
        if (rc_pattern_problem(*pattern))
            block_reject(block, NULL, "%s: %s", *pattern, rc_pattern_problem(*pattern));
    return patterns;
}

static void read_conditions(struct entry *entry, const struct block *block)
{
    entry->versions = block_ranges(block, "versions");
    entry->np = block_ranges(block, "np");
    entry->nodes = block_ranges(block, "nodes");
    entry->transports = lower_patterns(block, "transports");
    entry->arches = lower_patterns(block, "arch");
    entry->components = lower_patterns(block, "component");
    FOR_EACH (fact, &entry->components)
        if (!regex_first("^[^=]+=[^=]+$", *fact))
            block_reject(block, "component", "a component is written like osc=rdma, not \"%s\"",
                         *fact);
    entry->build = block_value(block, "build");
    entry->pass = choice(block, "pass", "native valgrind");
    entry->intermittent = block_flag(block, "intermittent");
}

static void read_case(struct entry *entry, const struct block *block)
{
    const struct strings more = lower_patterns(block, "also");

    entry->cases = head_patterns(block, "a pattern");
    add_all(&entry->cases, &more);
    free(more.items);
    entry->outcomes = choices(block, "outcome", "wrong error crash hang leak");
    entry->checks = lower_patterns(block, "check");
    entry->signals = lower_patterns(block, "signal");
    entry->hazardous = contains(&entry->outcomes, "crash") || contains(&entry->outcomes, "hang") ||
                       contains(&entry->outcomes, "error") ||
                       any_matches(&entry->checks, "overrun");
    if (entry->outcomes.count == 0)
        block_reject(block, NULL, "the entry needs an outcome: wrong, error, crash, hang or leak");
    if (contains(&entry->outcomes, "leak") && !block_value(block, "bytes"))
        block_reject(block, NULL,
                     "an entry for growth needs bytes, the most it may grow in a cycle");
}

static void read_finding(struct entry *entry, const struct block *block)
{
    entry->kinds = head_patterns(block, "a kind, such as definite, reachable or invalid-read");
    entry->owners = lower_patterns(block, "owner");
    entry->phases = choices(block, "phase", "load init finalize case run thread unknown");
    entry->grows = equal(choice(block, "nature", "one-time grows"), "grows");
    entry->needs_symbols = block_flag(block, "symbols");
    if (block_value(block, "frames")) {
        const struct strings frames = lower_patterns(block, "frames");
        entry->frames = join(&frames, " ");
        free(frames.items);
    }
    if (entry->owners.count == 0)
        block_reject(block, NULL, "the entry needs an owner");
    FOR_EACH (kind, &entry->kinds)
        if ((is_leak_kind(*kind) || strpbrk(*kind, "*{")) && !block_value(block, "bytes"))
            block_reject(block, NULL, "an entry for a leak needs bytes, a bound on its size");
}

static struct entry read_entry(const struct block *block, bool shipped)
{
    struct strings reasons = block_values(block, "reason");
    struct entry entry = {
        .place = format("%s:%u", block->file, block->head.line),
        .name = block_value(block, "name") ? lower_case(block_value(block, "name")) : NULL,
        .shipped = shipped,
        .cases = lower_patterns(block, "in"),
        .excepted = lower_patterns(block, "except"),
        .calls = lower_patterns(block, "call"),
        .bytes = block_number(block, "bytes", UINT64_MAX),
        .blocks = block_number(block, "blocks", UINT64_MAX),
        .reason = printable(join(&reasons, " ")),
        .link = printable(block_value(block, "link")),
    };

    free(reasons.items);
    while (!equal(block_kinds[entry.kind].name, block->head.key))
        entry.kind++;
    read_conditions(&entry, block);
    if (entry.kind == ENTRY_CASE)
        read_case(&entry, block);
    if (entry.kind == ENTRY_FINDING)
        read_finding(&entry, block);
    if (entry.kind == ENTRY_CANCEL)
        entry.cases = head_patterns(block, "the name of an entry, or a case pattern");
    entry.exact = equal(lower_case(block->head.value), "exact");
    if (entry.kind == ENTRY_BASELINE && *block->head.value && !entry.exact)
        block_reject(block, NULL, "only \"exact\" may follow \"baseline\"");
    if (!*entry.reason && (entry.kind == ENTRY_CASE || entry.kind == ENTRY_FINDING))
        block_reject(block, NULL, "the entry needs a reason");
    return entry;
}

static void add_entries(struct entries *entries, struct blocks *blocks, bool shipped)
{
    FOR_EACH (block, blocks) {
        PUSH(entries, read_entry(block, shipped));
        free(block->fields.items);
    }
    free(blocks->items);
}

void expected_parse(struct entries *entries, const char *file, const char *text, bool shipped)
{
    struct blocks blocks = {0};

    blocks_parse(&blocks, file, text, strlen(text), block_kinds);
    add_entries(entries, &blocks, shipped);
}

static void read_file(struct entries *entries, const char *path, bool shipped)
{
    struct blocks blocks = {0};

    if (path_exists(path))
        blocks_read(&blocks, path, block_kinds);
    add_entries(entries, &blocks, shipped);
}

const char *expected_path(const char *directory, const char *mpi, const char *transport)
{
    return path_join(directory, format("%s/%s.expected", mpi, transport));
}

void expected_check_all(const struct strings *directories, const char *mpi)
{
    struct entries entries = {0};

    FOR_EACH (directory, directories) {
        struct strings paths = list_directory(path_join(*directory, mpi), ".expected");
        struct strings misplaced = list_directory(*directory, ".expected");
        FOR_EACH (path, &misplaced) {
            read_file(&entries, *path, false);
            if (!equal(base_name(*path), "common.expected"))
                die(STATUS_USAGE, "%s:1: this file would never be read; it belongs in %s/", *path,
                    path_join(*directory, mpi));
        }
        FOR_EACH (path, &paths)
            read_file(&entries, *path, false);
        free(paths.items);
        free(misplaced.items);
    }
    free(entries.items);
}

/* A cancel block takes a shipped entry out by its name, or takes cases out of all of them. */
static struct entries without_cancelled(const struct entries *all)
{
    struct strings cancelled = {0};
    struct entries kept = {0};

    FOR_EACH (entry, all)
        if (entry->kind == ENTRY_CANCEL)
            add_all(&cancelled, &entry->cases);
    FOR_EACH (entry, all) {
        if (entry->kind == ENTRY_CANCEL || (entry->shipped && any_matches(&cancelled, entry->name)))
            continue;
        if (entry->shipped && entry->kind != ENTRY_BASELINE)
            add_all(&entry->excepted, &cancelled);
        PUSH(&kept, *entry);
    }
    free(cancelled.items);
    return kept;
}

struct entries expected_load(const struct strings *directories, const char *mpi,
                             const char *transport)
{
    struct entries all = {0};

    for (size_t i = directories->count; i-- > 0;) {
        const char *directory = directories->items[i];
        read_file(&all, expected_path(directory, mpi, transport), i == 0);
        read_file(&all, expected_path(directory, mpi, "common"), i == 0);
        read_file(&all, path_join(directory, "common.expected"), i == 0);
    }
    const struct entries kept = without_cancelled(&all);
    free(all.items);
    return kept;
}
