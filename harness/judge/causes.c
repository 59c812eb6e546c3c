#include "harness/judge/causes.h"

#include "common/traits.h"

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

struct study {
    struct table numbers;
    struct strings words; /* by number */
    struct {
        VECTOR_OF(uint32_t);
    } uses;
    struct samples passes;
    size_t splits;
};

static struct sample sample_of(struct study *study, struct result *result, const char *traits)
{
    struct sample sample = {result, .first_word = study->uses.count};
    struct text word = {0};

    for (const char *action = traits; action; action = rc_action_next(action)) {
        for (struct rc_trait trait; rc_trait_next(&action, &trait); sample.word_count++) {
            word.count = 0;
            text_add_bytes(&word, trait.key, (size_t)(action - trait.key));
            size_t *place = table_at(&study->numbers, word.items);
            if (!*place) {
                PUSH(&study->words, intern(word.items));
                *place = study->words.count;
            }
            PUSH(&study->uses, (uint32_t)(*place - 1));
        }
    }
    text_clear(&word);
    return sample;
}

static void mark(const struct study *study, struct samples *samples, const uint64_t *bits)
{
    FOR_EACH (sample, samples) {
        sample->has = 0;
        for (size_t i = 0; i < sample->word_count; i++)
            sample->has |= bits[study->uses.items[sample->first_word + i]];
    }
}

static double count_with(const struct samples *samples, uint64_t set)
{
    size_t count = 0;

    FOR_EACH (sample, samples)
        count += (sample->has & set) == set;
    return (double)count;
}

static double purity(const struct study *study, const struct samples *failures, uint64_t set)
{
    return count_with(failures, set) /
           (count_with(failures, set) + count_with(&study->passes, set));
}

/* Adds, one at a time, the candidate that keeps most failures while shedding most passes. One that
 * sheds no pass is never taken: a trait that was not varied explains nothing. */
static uint64_t telling_set(const struct study *study, const struct samples *failures,
                            size_t candidates, bool may_split)
{
    uint64_t set = 0;

    for (size_t words = 0; words < MOST_WORDS && purity(study, failures, set) < pure_enough;
         words++) {
        const double before = purity(study, failures, set);
        uint64_t best = set;
        double best_gain = 0;
        for (size_t i = 0; i < candidates; i++) {
            const uint64_t larger = set | UINT64_C(1) << i;
            const double kept = count_with(failures, larger);
            const double gain = kept * (1 - before / purity(study, failures, larger));
            if (gain > best_gain && (may_split || kept == (double)failures->count)) {
                best = larger;
                best_gain = gain;
            }
        }
        set = best;
    }
    return set;
}

/* Moves the first failure, and those that share its telling traits, into a cause. */
static struct cause take_cause(struct study *study, struct samples *failures, bool may_split)
{
    const struct sample first = failures->items[0];
    const size_t candidates =
        first.word_count < MOST_CANDIDATES ? first.word_count : MOST_CANDIDATES;
    uint64_t *bits = allocate(study->words.count, sizeof *bits);
    struct cause cause = {0};
    size_t kept = 0;

    for (size_t i = 0; i < candidates; i++)
        bits[study->uses.items[first.first_word + i]] |= UINT64_C(1) << i;
    mark(study, failures, bits);
    mark(study, &study->passes, bits);
    const uint64_t set = telling_set(study, failures, candidates, may_split);
    for (size_t i = 0; i < candidates; i++)
        if (set >> i & 1)
            PUSH(&cause.words, study->words.items[study->uses.items[first.first_word + i]]);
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
    size_t place = 0;

    for (size_t i = 0; i < cause->words.count && i < other->words.count; i++) {
        if (!equal(cause->words.items[i], other->words.items[i])) {
            differences++;
            place = i;
        }
    }
    if (differences != 1 || cause->words.count != other->words.count)
        return false;
    const char **word = &cause->words.items[place];
    const size_t key_length = strcspn(*word, "=") + 1;
    if (strncmp(*word, other->words.items[place], key_length) != 0)
        return false;
    *word = format("%s|%s", *word, other->words.items[place] + key_length);
    FOR_EACH (member, &other->members)
        PUSH(&cause->members, *member);
    other->words.count = other->members.count = 0;
    return true;
}

/* Wrong values all look alike, so only their traits can tell their causes apart. */
static void name_causes(struct study *study, struct samples *failures)
{
    const bool alike = failures->items[0].result->outcome == OUTCOME_WRONG;
    struct causes causes = {0};

    while (failures->count > 0)
        PUSH(&causes, take_cause(study, failures, alike && ++study->splits < MOST_SPLITS));
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < causes.count; i++)
            for (size_t k = i + 1; k < causes.count; k++)
                changed = absorb(&causes.items[i], &causes.items[k]) || changed;
    }
    FOR_EACH (cause, &causes) {
        FOR_EACH (member, &cause->members)
            member->result->diagnosis->cause = or_else(join(&cause->words, " "), NULL);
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
    /* Shrinking has told these apart already. */
    if (diagnosis->program)
        return format("%s %s", result->transport, result->id);
    if (result->verdict == VERDICT_ADVISORY)
        return format("%s advisory %s", result->transport, test_of(result->id));
    return format(
        "%s %d %s %s %s %s", result->transport, result->outcome,
        rc_check_kind(failure->check) == CHECK_DATA ? "data" : or_else(failure->check, ""),
        or_else(failure->signal, ""), or_else(failure->call, ""), or_else(diagnosis->cause, ""));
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
    struct table places = {0};
    struct study study = {0};

    FOR_EACH (result, &run->results) {
        if (!needs_a_cause(result, transport))
            continue;
        size_t *place = table_at(&places, cause_key(result));
        if (!*place) {
            PUSH(&kinds, (struct samples){0});
            *place = kinds.count;
        }
        struct samples *kind = AT_PLACE(&kinds, *place);
        PUSH(kind, sample_of(&study, result, result->diagnosis->traits));
    }
    FOR_EACH (result, &run->results)
        if (kinds.count > 0 && result->outcome == OUTCOME_PASS &&
            equal(result->transport, transport))
            PUSH(&study.passes, sample_of(&study, result, run_case(run, result->id)->each.traits));
    FOR_EACH (kind, &kinds) {
        name_causes(&study, kind);
        free(kind->items);
    }
    free(kinds.items);
    free(study.words.items);
    free(study.uses.items);
    free(study.passes.items);
    table_free(&study.numbers);
    table_free(&places);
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
