#include "harness/judge/expected.h"

#include "common/pattern.h"
#include "common/traits.h"
#include "harness/base/ranges.h"

#include <stdlib.h>
#include <string.h>

#define STACKS "versions transports component arch np nodes"
#define PROSE "reason avoid cause"

const char *const unit_names[] = {"case", "call", "piece", "page", "window", "attachment"};
const char *const whose_names[] = {"library",    "dependency", "compiler",
                                   "limitation", "disputed",   "nobody"};

static const struct block_kind block_kinds[] = {
    [ENTRY_BUG] = {"bug",
                   "pass frames symbols nature bytes blocks per build intermittent link whose "
                   "cure instead reproducer",
                   "when in except outcome check signal call kind owner phase was fixed " PROSE
                   " " STACKS,
                   PROSE},
    [ENTRY_CASE] = {"case", "name bytes build pass intermittent link",
                    "also except outcome check signal call reason " STACKS, PROSE},
    [ENTRY_FINDING] = {"finding",
                       "name frames symbols nature bytes blocks build intermittent link driver "
                       "advisory whose",
                       "owner phase call in except was reason " STACKS, PROSE},
    [ENTRY_PLACE] = {"places", "name build", "at below was reason " STACKS, PROSE},
    [ENTRY_BASELINE] = {"baseline", "name build stripped", "in reason " STACKS, PROSE},
    [ENTRY_CANCEL] = {"cancel", "", "reason", PROSE},
    [ENTRY_GONE] = {"gone", "build", "reason versions transports arch np nodes", PROSE},
    {0},
};

/* All lines with the key, as one; NULL if there is none. */
static const char *joined(const struct block *block, const char *key)
{
    struct strings values = block_values(block, key);
    const char *text = or_else(join(&values, " "), NULL);

    free(values.items);
    return text;
}

/* The set of the names that are given, out of those in `allowed`. */
static unsigned choices(const struct block *block, const char *key, const char *const *names,
                        size_t count, unsigned allowed)
{
    struct strings words = split(lower_case(or_else(joined(block, key), "")), " ");
    struct text known = {0};
    unsigned set = 0;

    FOR_EACH (word, &words) {
        const int index = name_index(names, count, *word);
        for (size_t i = 0; (index < 0 || !(allowed >> index & 1)) && i < count; i++)
            if (allowed >> i & 1)
                text_add(&known, " %s", names[i]);
        if (index < 0 || known.count > 0)
            block_reject(block, key, "unknown %s \"%s\"; it is one of:%s", key, *word,
                         text_view(&known));
        set |= 1U << index;
    }
    free(words.items);
    return set;
}

static unsigned choice(const struct block *block, const char *key, const char *const *names,
                       size_t count, unsigned allowed, unsigned fallback)
{
    const unsigned set = choices(block, key, names, count, allowed);

    if (set & (set - 1))
        block_reject(block, key, "%s takes one word", key);
    return set ? (unsigned)__builtin_ctz(set) : fallback;
}

/* Names are compared in lower case, on both sides. */
static struct strings lower_patterns(const struct block *block, const char *key)
{
    const struct strings patterns = block_patterns(block, key);

    FOR_EACH (pattern, &patterns)
        *pattern = lower_case(*pattern);
    return patterns;
}

static void add_head_patterns(struct strings *patterns, const struct block *block, const char *what)
{
    struct strings words = split(lower_case(block->head.value), " ");

    if (words.count == 0)
        block_reject(block, NULL, "%s needs %s", block->head.key, what);
    FOR_EACH (pattern, &words)
        if (rc_pattern_problem(*pattern))
            block_reject(block, NULL, "%s: %s", *pattern, rc_pattern_problem(*pattern));
    add_all(patterns, &words);
    free(words.items);
}

static void read_trigger(struct entry *entry, const struct block *block)
{
    entry->cases = lower_patterns(block, entry->kind == ENTRY_CASE ? "also" : "in");
    entry->excepted = lower_patterns(block, "except");
    if (entry->kind == ENTRY_CASE)
        add_head_patterns(&entry->cases, block, "a pattern");
    if (entry->kind == ENTRY_CANCEL)
        add_head_patterns(&entry->cases, block, "the name of an entry, or a case pattern");
    if (entry->kind == ENTRY_GONE)
        add_head_patterns(&entry->cases, block, "the name of a bug");
    FOR_EACH (field, &block->fields) {
        const char *condition = equal(field->key, "when") ? lower_case(field->value) : NULL;
        if (condition && rc_condition_problem(condition))
            die(STATUS_USAGE, "%s:%u: when %.200s: %s", block->file, field->line,
                printable(condition), rc_condition_problem(condition));
        if (condition && regex_first("(^| )crosses!?=", condition) &&
            !regex_first("^[^+]*(^| )crosses=(yes|always)( |$)", condition))
            die(STATUS_USAGE, "%s:%u: write crosses=yes or crosses=always, before any +",
                block->file, field->line);
        if (condition)
            PUSH(&entry->conditions, condition);
    }
}

static void read_stacks(struct entry *entry, const struct block *block)
{
    entry->versions = block_ranges(block, "versions");
    entry->fixed = block_ranges(block, "fixed");
    entry->np = block_ranges(block, "np");
    entry->nodes = block_ranges(block, "nodes");
    entry->transports = lower_patterns(block, "transports");
    entry->arches = lower_patterns(block, "arch");
    entry->build = block_value(block, "build");
    entry->component = lower_case(or_else(joined(block, "component"), ""));
    if (*entry->component && rc_condition_problem(entry->component))
        block_reject(block, "component", "a component is written like osc=rdma, not \"%s\"",
                     entry->component);
}

static void read_case_symptom(struct entry *entry, const struct block *block)
{
    const unsigned failures = ~0U << OUTCOME_LEAK & ~(1U << OUTCOME_MEMORY);
    const unsigned pass = choice(block, "pass", pass_names, PASS_COUNT, ~0U, PASS_COUNT);

    entry->outcomes = choices(block, "outcome", rc_outcome_names, OUTCOME_COUNT, failures);
    entry->passes = pass == PASS_COUNT ? ~0U : 1U << pass;
    entry->checks = lower_patterns(block, "check");
    entry->signals = lower_patterns(block, "signal");
    if (!entry->outcomes &&
        (entry->kind == ENTRY_CASE || (entry->kind == ENTRY_BUG && !block_value(block, "kind"))))
        block_reject(block, NULL, "the entry needs an outcome: wrong, error, crash, hang or leak%s",
                     entry->kind == ENTRY_BUG ? "; or the kind of a finding" : "");
    if (entry->outcomes && entry->conditions.count + entry->cases.count == 0)
        block_reject(block, NULL, "the entry needs a trigger: when TRAITS, or in PATTERN");
    if (entry_lists(entry, OUTCOME_LEAK) && !block_value(block, "bytes"))
        block_reject(block, NULL,
                     "an entry for growth needs bytes, the most it may grow in a cycle");
}

static void read_finding_symptom(struct entry *entry, const struct block *block)
{
    const bool is_bug = entry->kind == ENTRY_BUG;

    entry->kinds = lower_patterns(block, "kind");
    if (entry->kind == ENTRY_FINDING)
        add_head_patterns(&entry->kinds, block,
                          "a kind, such as definite, reachable or invalid-read");
    entry->owners = lower_patterns(block, "owner");
    entry->phases = choices(block, "phase", phase_names, PHASE_COUNT, ~0U);
    entry->unit = choice(block, "per", unit_names, UNIT_COUNT, ~0U, is_bug ? PER_CALL : PER_CASE);
    entry->grows =
        choice(block, "nature", growth_class_names, GROWTH_COUNT, ~(1U << GROWTH_UNKNOWN),
               entry->unit == PER_CASE ? GROWTH_ONE_TIME : GROWTH_GROWS) == GROWTH_GROWS;
    entry->needs_symbols = block_flag(block, "symbols");
    entry->stripped = block_flag(block, "stripped");
    entry->only_drivers = block_flag(block, "driver");
    entry->advisory = block_flag(block, "advisory");
    struct strings frames = lower_patterns(block, "frames");
    entry->frames = or_else(join(&frames, " "), NULL);
    free(frames.items);
    if (entry->kinds.count > 0 && entry->owners.count == 0)
        block_reject(block, NULL, "the entry needs an owner");
    FOR_EACH (kind, &entry->kinds)
        if ((is_leak_kind(*kind) || strpbrk(*kind, "*{")) && !block_value(block, "bytes") &&
            !entry->advisory)
            block_reject(block, NULL, "an entry for a leak needs bytes, a bound on its size");
}

static void read_names(struct entry *entry, const struct block *block)
{
    const char *name = entry->kind == ENTRY_BUG ? block->head.value : block_value(block, "name");

    entry->name = name ? printable(lower_case(name)) : NULL;
    entry->former_names = lower_patterns(block, "was");
    entry->exact = equal(lower_case(block->head.value), "exact");
    if (entry->kind == ENTRY_BUG && !regex_first("^[a-z0-9][a-z0-9_.-]*$", entry->name))
        block_reject(block, NULL, "a bug needs a name of letters, digits and -, in one word");
    if (entry->kind == ENTRY_BASELINE && *block->head.value && !entry->exact)
        block_reject(block, NULL, "only \"exact\" may follow \"baseline\"");
}

static void read_workarounds(struct entry *entry, const struct block *block)
{
    entry->avoid = printable(joined(block, "avoid"));
    entry->cure = or_else(lower_case(or_else(block_value(block, "cure"), "")), NULL);
    entry->instead = or_else(lower_case(or_else(block_value(block, "instead"), "")), NULL);
    if (entry->cure && !regex_first("^[a-z0-9][a-z0-9_.-]*$", entry->cure))
        block_reject(block, "cure", "cure takes the name of one variant, such as no-atomics");
    if (entry->instead && (rc_condition_problem(entry->instead) || rc_action_next(entry->instead)))
        block_reject(block, "instead", "instead takes the traits of one call, such as type=int64");
    if (entry->instead && (!entry->avoid || entry->conditions.count == 0))
        block_reject(block, "instead", "instead needs a when line, and avoid to say it in words");
}

static void read_reproducer(struct entry *entry, const struct block *block)
{
    const char *line = or_else(lower_case(or_else(block_value(block, "reproducer"), "")), NULL);
    struct strings words = split(or_else(line, ""), " ");

    if (line && (!regex_first("^[a-z0-9_]+\\.(c|f90) +[^ ]+ +[0-9]+( +with-workaround)?$", line) ||
                 !parse_number(words.items[2], &entry->reproducer.ranks)))
        block_reject(block, "reproducer",
                     "write a file, a transport and a number of ranks, such as put.c sm 2");
    if (line) {
        entry->reproducer.file = words.items[0];
        entry->reproducer.transport = words.items[1];
        entry->reproducer.has_workaround = words.count > 3;
    }
    free(words.items);
}

static struct entry read_entry(const struct block *block, bool shipped)
{
    struct entry entry = {
        .file = block->file,
        .location = format("%s:%u", block->file, block->head.line),
        .shipped = shipped,
        .calls = lower_patterns(block, "call"),
        .bytes = block_number(block, "bytes", UINT64_MAX),
        .blocks = block_number(block, "blocks", UINT64_MAX),
        .intermittent = block_flag(block, "intermittent"),
        .whose = choice(block, "whose", whose_names, WHOSE_COUNT, ~0U, WHOSE_LIBRARY),
        .reason = printable(joined(block, "reason")),
        .cause = printable(joined(block, "cause")),
        .link = printable(block_value(block, "link")),
    };

    while (!equal(block_kinds[entry.kind].name, block->head.key))
        entry.kind++;
    read_names(&entry, block);
    read_trigger(&entry, block);
    read_stacks(&entry, block);
    read_case_symptom(&entry, block);
    read_finding_symptom(&entry, block);
    read_workarounds(&entry, block);
    read_reproducer(&entry, block);
    if (!entry.reason && entry.kind != ENTRY_BASELINE && entry.kind != ENTRY_CANCEL &&
        entry.kind != ENTRY_GONE)
        block_reject(block, NULL, "the entry needs a reason");
    return entry;
}

/* Each line "at FUNCTION BYTES" or "below FUNCTION BYTES" is an entry with a bound of its own. */
static void add_places(struct entries *entries, const struct block *block, bool shipped)
{
    FOR_EACH (field, &block->fields) {
        if (!equal(field->key, "at") && !equal(field->key, "below"))
            continue;
        struct entry entry = read_entry(block, shipped);
        struct strings words = split(lower_case(field->value), " \t");
        if (words.count != 2 || !parse_number(words.items[1], &entry.bytes))
            die(STATUS_USAGE, "%s:%u: write a function and its most bytes, as in \"%s setup 400\"",
                block->file, field->line, field->key);
        entry.location = format("%s:%u", block->file, field->line);
        entry.place = words.items[0];
        entry.stripped = equal(field->key, "below");
        add_head_patterns(&entry.owners, block, "an owner");
        PUSH(entries, entry);
        free(words.items);
    }
}

static void add_entries(struct entries *entries, struct blocks *blocks, bool shipped)
{
    FOR_EACH (block, blocks) {
        if (equal(block->head.key, block_kinds[ENTRY_PLACE].name))
            add_places(entries, block, shipped);
        else
            PUSH(entries, read_entry(block, shipped));
    }
    blocks_free(blocks);
}

void expected_parse(struct entries *entries, const char *file, const char *text, bool shipped)
{
    struct blocks blocks = {0};

    blocks_parse(&blocks, file, text, strlen(text), block_kinds);
    add_entries(entries, &blocks, shipped);
}

void expected_read(struct entries *entries, const char *path, bool shipped)
{
    struct blocks blocks = {0};

    blocks_read(&blocks, path, block_kinds);
    add_entries(entries, &blocks, shipped);
}

bool entry_is_a_bug(const struct entry *entry)
{
    return entry->whose != WHOSE_NOBODY && (entry->kind == ENTRY_BUG || entry->kind == ENTRY_CASE ||
                                            (entry->kind == ENTRY_FINDING && entry->grows));
}

bool explains_no_fault(const struct explanation *why)
{
    return equal(why->whose, whose_names[WHOSE_NOBODY]) && !why->note;
}

bool entry_lists(const struct entry *entry, enum outcome outcome)
{
    return entry->outcomes >> outcome & 1;
}

bool entry_has_symptom(const struct entry *entry, enum outcome outcome)
{
    if (entry_lists(entry, OUTCOME_WRONG))
        FOR_EACH (check, &entry->checks)
            if (rc_symptom_of_check(*check) == outcome)
                return true;
    return entry_lists(entry, outcome) && (outcome != OUTCOME_WRONG || entry->checks.count == 0);
}

/* Ids have _ where names have -, and people mix them up. */
bool entry_is_named(const struct entry *entry, const char *pattern)
{
    struct text dashed = {0};

    text_add(&dashed, "%s", pattern);
    FOR_EACH (c, &dashed)
        if (*c == '_')
            *c = '-';
    bool named = entry->name && (rc_pattern_matches(pattern, entry->name) ||
                                 rc_pattern_matches(text_view(&dashed), entry->name));
    FOR_EACH (name, &entry->former_names)
        named = named || rc_pattern_matches(text_view(&dashed), *name);
    text_clear(&dashed);
    return named;
}

bool entry_has_a_name(const struct entry *entry, const struct strings *patterns)
{
    FOR_EACH (pattern, patterns)
        if (entry_is_named(entry, lower_case(*pattern)))
            return true;
    return false;
}

static void entry_free(struct entry *entry)
{
    struct strings *const lists[] = {
        &entry->former_names, &entry->conditions, &entry->cases, &entry->excepted, &entry->checks,
        &entry->signals,      &entry->calls,      &entry->kinds, &entry->owners,   &entry->versions,
        &entry->arches,       &entry->transports, &entry->np,    &entry->nodes,    &entry->fixed};

    for (size_t i = 0; i < COUNT(lists); i++)
        free(lists[i]->items);
}

void entries_apply_cancels(struct entries *entries)
{
    struct strings cancelled = {0};
    size_t kept = 0;

    FOR_EACH (entry, entries)
        if (entry->kind == ENTRY_CANCEL)
            add_all(&cancelled, &entry->cases);
    FOR_EACH (entry, entries) {
        const bool goes =
            entry->kind == ENTRY_CANCEL || (entry->shipped && entry_has_a_name(entry, &cancelled));
        if (entry->shipped && entry->kind != ENTRY_BASELINE)
            add_all(&entry->excepted, &cancelled);
        if (goes)
            entry_free(entry);
        else
            entries->items[kept++] = *entry;
    }
    entries->count = kept;
    free(cancelled.items);
}

void entries_free(struct entries *entries)
{
    FOR_EACH (entry, entries)
        entry_free(entry);
    free(entries->items);
    *entries = (struct entries){0};
}
