#include "harness/judge/causes.h"

#include "common/vocabulary.h"

#include <stdlib.h>
#include <string.h>

/* Each split costs a walk over all passes, so past this many the rest of a kind stay together. */
enum { MOST_SPLITS = 60, MOST_WORDS = 6, MOST_CANDIDATES = 64 };

/* A race passes at times, so a group need not be pure. Asking for more would split it by chance. */
static const double pure_enough = 0.75;

/* A case, with a number for each word of its traits. */
struct sample {
    struct result *result;
    size_t first_word;
    size_t word_count;
    uint64_t has; /* which of the candidates */
};

struct samples {
    VECTOR_OF(struct sample);
};

struct cause {
    struct strings words;
    struct samples members;
};

struct causes {
    VECTOR_OF(struct cause);
};

struct analysis {
    struct table numbers;
    struct strings words; /* by number */
    struct {
        VECTOR_OF(uint32_t);
    } uses;
    struct samples passes;
    size_t splits;
};

/* Two tests may each have an axis "amount", and mean different things by it. So a private word
 * stands for itself together with the name of its test. */
static struct sample sample_of(struct analysis *analysis, struct result *result, const char *traits)
{
    struct sample sample = {result, .first_word = analysis->uses.count};
    struct text word = {0};

    for (const char *action = traits; action; action = rc_action_next(action)) {
        for (struct rc_trait trait; rc_trait_next(&action, &trait); sample.word_count++) {
            word.count = 0;
            if (!rc_trait_is_public(&trait))
                text_add(&word, "test=%s ", test_of(result->id));
            text_add_bytes(&word, trait.key, (size_t)(action - trait.key));
            size_t *index = table_at(&analysis->numbers, word.items);
            if (!*index) {
                PUSH(&analysis->words, intern(word.items));
                *index = analysis->words.count;
            }
            PUSH(&analysis->uses, (uint32_t)(*index - 1));
        }
    }
    text_clear(&word);
    return sample;
}

static void mark(const struct analysis *analysis, struct samples *samples, const uint64_t *bits)
{
    FOR_EACH (sample, samples) {
        sample->has = 0;
        for (size_t i = 0; i < sample->word_count; i++)
            sample->has |= bits[analysis->uses.items[sample->first_word + i]];
    }
}

static double count_with(const struct samples *samples, uint64_t set)
{
    size_t count = 0;

    FOR_EACH (sample, samples)
        count += (sample->has & set) == set;
    return (double)count;
}

static double purity(const struct analysis *analysis, const struct samples *failures, uint64_t set)
{
    return count_with(failures, set) /
           (count_with(failures, set) + count_with(&analysis->passes, set));
}

/* Adds, one at a time, the candidate that keeps most failures while shedding most passes. One that
 * sheds no pass is never taken: a trait that was not varied explains nothing. */
static uint64_t separating_set(const struct analysis *analysis, const struct samples *failures,
                               size_t candidates, bool may_split)
{
    uint64_t set = 0;

    for (size_t words = 0; words < MOST_WORDS && purity(analysis, failures, set) < pure_enough;
         words++) {
        const double before = purity(analysis, failures, set);
        uint64_t best = set;
        double best_gain = 0;
        for (size_t i = 0; i < candidates; i++) {
            const uint64_t larger = set | UINT64_C(1) << i;
            const double kept = count_with(failures, larger);
            const double gain = kept * (1 - before / purity(analysis, failures, larger));
            if (gain > best_gain && (may_split || kept == (double)failures->count)) {
                best = larger;
                best_gain = gain;
            }
        }
        set = best;
    }
    return set;
}

/* Moves the first failure, and those that share the traits that set it apart, into a cause. */
static struct cause take_cause(struct analysis *analysis, struct samples *failures, bool may_split)
{
    const struct sample first = failures->items[0];
    const size_t candidates =
        first.word_count < MOST_CANDIDATES ? first.word_count : MOST_CANDIDATES;
    uint64_t *bits = allocate(analysis->words.count, sizeof *bits);
    struct cause cause = {0};
    size_t kept = 0;

    for (size_t i = 0; i < candidates; i++)
        bits[analysis->uses.items[first.first_word + i]] |= UINT64_C(1) << i;
    mark(analysis, failures, bits);
    mark(analysis, &analysis->passes, bits);
    const uint64_t set = separating_set(analysis, failures, candidates, may_split);
    for (size_t i = 0; i < candidates; i++)
        if (set >> i & 1)
            PUSH(&cause.words, analysis->words.items[analysis->uses.items[first.first_word + i]]);
    SORT(&cause.words, compare_strings);
    FOR_EACH (failure, failures) {
        if ((failure->has & set) == set)
            PUSH(&cause.members, *failure);
        else
            failures->items[kept++] = *failure;
    }
    failures->count = kept;
    free(bits);
    return cause;
}

/* "op=band width=8" and "op=bor width=8" become "op=band|bor width=8". */
static bool absorb(struct cause *cause, struct cause *other)
{
    size_t differences = 0;
    size_t differing = 0;

    for (size_t i = 0; i < cause->words.count && i < other->words.count; i++) {
        if (!equal(cause->words.items[i], other->words.items[i])) {
            differences++;
            differing = i;
        }
    }
    if (differences != 1 || cause->words.count != other->words.count)
        return false;
    const char **word = &cause->words.items[differing];
    const size_t key_length = (size_t)(strrchr(*word, '=') - *word) + 1;
    if (strncmp(*word, other->words.items[differing], key_length) != 0)
        return false;
    *word = format("%s|%s", *word, other->words.items[differing] + key_length);
    FOR_EACH (member, &other->members)
        PUSH(&cause->members, *member);
    other->words.count = other->members.count = 0;
    return true;
}

static const char *condition_of(const struct cause *cause)
{
    struct strings all = split(join(&cause->words, " "), " ");
    struct strings distinct = {0};

    FOR_EACH (word, &all)
        add_once(&distinct, *word);
    const char *condition = or_else(join(&distinct, " "), NULL);
    free(all.items);
    free(distinct.items);
    return condition;
}

/* Wrong values all look alike, so only their traits can tell their causes apart. */
static void name_causes(struct analysis *analysis, struct samples *failures)
{
    const bool alike = failures->items[0].result->outcome == OUTCOME_WRONG;
    struct causes causes = {0};

    while (failures->count > 0)
        PUSH(&causes, take_cause(analysis, failures, alike && ++analysis->splits < MOST_SPLITS));
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < causes.count; i++)
            for (size_t k = i + 1; k < causes.count; k++)
                changed = absorb(&causes.items[i], &causes.items[k]) || changed;
    }
    FOR_EACH (cause, &causes) {
        const char *condition = condition_of(cause);
        FOR_EACH (member, &cause->members)
            member->result->diagnosis->cause = condition;
        free(cause->words.items);
        free(cause->members.items);
    }
    free(causes.items);
}

const char *cause_key(const struct result *result)
{
    const struct diagnosis *diagnosis = diagnosis_of(result);
    const struct failure *failure = &diagnosis->worst;

    if (diagnosis->why.entry)
        return format("%s %d %s %s", result->transport, result->verdict, diagnosis->why.entry,
                      or_else(diagnosis->why.note, ""));
    if (result->outcome == OUTCOME_SKIP)
        return format("%s skip %s", result->transport, or_else(failure->message, ""));
    /* Shrinking has told these apart already. */
    if (diagnosis->program)
        return format("%s %s", result->transport, result->id);
    if (result->verdict == VERDICT_ADVISORY)
        return format("%s advisory %s", result->transport, test_of(result->id));
    return format("%s %d %s %s %s %s%s", result->transport, result->outcome,
                  rc_check_kind(failure->check) == CHECK_DATA ? "data"
                                                              : or_else(failure->check, ""),
                  or_else(failure->signal, ""), or_else(failure->call, ""),
                  or_else(diagnosis->cause, ""), diagnosis->why.old ? " old" : "");
}

static bool needs_a_cause(const struct result *result, const char *transport)
{
    const struct diagnosis *diagnosis = diagnosis_of(result);

    return result->verdict == VERDICT_NEW && equal(result->transport, transport) &&
           diagnosis->traits && !diagnosis->why.entry && !diagnosis->program;
}

void find_causes(struct run *run, const char *transport)
{
    struct {
        VECTOR_OF(struct samples);
    } kinds = {0};
    struct table kind_of_key = {0};
    struct analysis analysis = {0};

    FOR_EACH (result, &run->results) {
        if (!needs_a_cause(result, transport))
            continue;
        size_t *index = table_at(&kind_of_key, cause_key(result));
        if (!*index) {
            PUSH(&kinds, (struct samples){0});
            *index = kinds.count;
        }
        struct samples *kind = AT_POSITION(&kinds, *index);
        PUSH(kind, sample_of(&analysis, result, result->diagnosis->traits));
    }
    FOR_EACH (result, &run->results)
        if (kinds.count > 0 && result->outcome == OUTCOME_PASS &&
            equal(result->transport, transport))
            PUSH(&analysis.passes,
                 sample_of(&analysis, result, run_case(run, result->id)->each.traits));
    FOR_EACH (kind, &kinds) {
        name_causes(&analysis, kind);
        free(kind->items);
    }
    free(kinds.items);
    free(analysis.words.items);
    free(analysis.uses.items);
    free(analysis.passes.items);
    table_free(&analysis.numbers);
    table_free(&kind_of_key);
}

const char *common_traits(const char *traits, const char *others)
{
    struct text common = {0};
    struct text word = {0};

    for (struct rc_trait trait; rc_trait_next(&traits, &trait);)
        if (rc_condition_holds(text_set(&word, "%.*s", (int)(traits - trait.key), trait.key),
                               others))
            text_add(&common, "%s%s", common.count ? " " : "", word.items);
    text_clear(&word);
    return text_finish(&common);
}
