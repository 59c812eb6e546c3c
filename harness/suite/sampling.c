#include "harness/suite/sampling.h"

#include "common/traits.h"
#include "harness/judge/causes.h"
#include "harness/judge/pending.h"

#include <stdlib.h>
#include <string.h>

/* A known bug need only show that it is still there; among chosen cases, a crash twice. Without
 * an entry, the group is a guess from what the failures have in common, so it takes as many as half
 * a minute buys. The full level has the time for more of each, though not for thousands. */
enum { KNOWN_SAMPLES = 1, CHOSEN_CRASHES = 2, NEW_HANGS = 3, NEW_CRASHES = 150, FULL_FACTOR = 10 };

/* A stack on which every put crashes would spend that half minute on each of a hundred programs. So
 * once two programs' worth of new crashes have been seen, each further one gets only a few. */
enum { AMPLE_CRASHES = 2 * NEW_CRASHES, FURTHER_CRASHES = 3 };

static const char *key_for(const struct test_case *each, const struct rule *rule,
                           enum outcome outcome)
{
    return rule ? rule->entry->place : format("%d %s", outcome, test_of(each->id));
}

static struct tally *find_tally(const struct tallies *tallies, const char *key)
{
    FOR_EACH (tally, tallies)
        if (equal(tally->key, key))
            return tally;
    return NULL;
}

static struct tally *count_in(struct tallies *tallies, const struct test_case *each,
                              const struct rule *rule, enum outcome outcome)
{
    const char *key = key_for(each, rule, outcome);

    if (!find_tally(tallies, key))
        PUSH(tallies, (struct tally){key, rule, each->traits, .count = 0});
    struct tally *tally = find_tally(tallies, key);
    tally->condition = common_traits(tally->condition, each->traits);
    tally->sample = each->id;
    tally->outcome = outcome;
    tally->count++;
    return tally;
}

static bool can_stand_in(const struct test_case *each)
{
    return !each->advisory && each->planned && each->traits;
}

static bool has_call(const struct tally *tally, const char *call)
{
    return tally->calls && call && strstr(tally->calls, format(" %s ", call));
}

void sampling_count(struct job *job, const struct observation *seen)
{
    const struct ruling ruling = explain_breakdown(&job->rules, job->run, seen);
    const struct test_case *each = &run_case(job->run, seen->id)->each;

    if (ruling.verdict == VERDICT_OK || !can_stand_in(each))
        return;
    /* The entry of another release has no lane here, so what resembles it counts as new. */
    const struct rule *rule = ruling.verdict == VERDICT_NEW ? NULL : ruling.rule;
    struct tally *tally = count_in(&job->tallies, each, rule, seen->outcome);
    const char *call = main_failure(seen)->call;
    if (call && !has_call(tally, call))
        tally->calls = format("%s%s ", or_else(tally->calls, " "), call);
}

static const struct rule *foreteller(const struct rule *hazard)
{
    return hazard && entry_lists(hazard->entry, OUTCOME_HANG) ? hazard : NULL;
}

void sampling_suspect(struct job *job, const struct test_case *each, const struct rule *hazard)
{
    const char *key = key_for(each, foreteller(hazard), OUTCOME_HANG);

    if (!can_stand_in(each))
        return;
    if (find_tally(&job->tallies, key) && !find_tally(&job->suspicions, key))
        PUSH(&job->suspicions, *find_tally(&job->tallies, key));
    count_in(&job->suspicions, each, foreteller(hazard), OUTCOME_HANG);
}

static bool has_new_hang(const struct tallies *tallies)
{
    FOR_EACH (tally, tallies)
        if (!tally->rule && tally->outcome == OUTCOME_HANG)
            return true;
    return false;
}

enum omen sampling_omen_of_lane(const struct job *job, const struct rule *hazard)
{
    if (foreteller(hazard))
        return OMEN_FORETOLD;
    return has_new_hang(&job->tallies) || has_new_hang(&job->suspicions) ? OMEN_PRECEDENT
                                                                         : OMEN_NONE;
}

/* A case that is merely slow in another call than the entry's would be a new hang. */
static bool waits_as_foretold(const struct rule *hazard, const struct stream *stream)
{
    FOR_EACH (rank, &stream->ranks)
        if (foreteller(hazard) && patterns_allow(&hazard->entry->calls, rank->call))
            return true;
    return false;
}

/* What takes a long hearing is to see a call at work that crawls through a buffer. */
static bool moves_little(const struct test_case *each)
{
    return each->traits && rc_condition_holds("elements=*", each->traits) &&
           !rc_condition_holds("elements=100..", each->traits) &&
           !rc_condition_holds("outstanding=100..", each->traits);
}

enum omen sampling_omen(const struct job *job, const struct test_case *each,
                        const struct rule *hazard, const struct stream *stream)
{
    const struct tally *of_its_test = find_tally(&job->tallies, key_for(each, NULL, OUTCOME_HANG));

    FOR_EACH (rank, &stream->ranks)
        if (of_its_test && has_call(of_its_test, rank->call) && moves_little(each))
            return OMEN_REPEAT;
    /* The verdict on an advisory case fails no run, so it is not worth a longer hearing. */
    if (each->advisory || waits_as_foretold(hazard, stream) || of_its_test)
        return OMEN_FORETOLD;
    if (!has_new_hang(&job->tallies))
        return OMEN_NONE;
    /* In shared memory even a crawl is fast enough to be seen at once. */
    return moves_little(each) || job->transport->shared_memory ? OMEN_FORETOLD : OMEN_PRECEDENT;
}

void sampling_drop_suspicions(struct job *job)
{
    job->suspicions.count = 0;
}

static size_t in_samples(const struct job *job, size_t count)
{
    return count / (job->options.full ? FULL_FACTOR : 1);
}

static size_t new_crashes_to_sample(const struct job *job)
{
    size_t seen = 0;

    FOR_EACH (tally, &job->tallies)
        seen += !tally->rule && tally->outcome != OUTCOME_HANG ? tally->count : 0;
    return in_samples(job, seen) < AMPLE_CRASHES ? NEW_CRASHES : FURTHER_CRASHES;
}

static bool stands_for(const struct job *job, const struct tally *tally,
                       const struct test_case *each, enum pass pass)
{
    const size_t samples = in_samples(job, tally->count);
    const bool hang = tally->outcome == OUTCOME_HANG;

    if (!tally->rule)
        return samples >= (hang ? NEW_HANGS : new_crashes_to_sample(job)) &&
               rc_condition_holds(tally->condition, each->traits);
    return samples >= (hang || job->options.whole_level ? KNOWN_SAMPLES : CHOSEN_CRASHES) &&
           tally->rule->entry->passes >> pass & 1 && rule_covers(tally->rule, each);
}

/* Nothing else checks start-up for leaks, so none of those cases stands for another. */
static const struct tally *stand_in_for(const struct job *job, const struct tallies *tallies,
                                        const struct test_case *each, enum pass pass)
{
    if (job->options.no_sampling || each->at_startup)
        return NULL;
    FOR_EACH (tally, tallies)
        if (stands_for(job, tally, each, pass))
            return tally;
    return NULL;
}

/* Natively, the cases that an entry expects to end their launch have lanes of their own. So its
 * tally need not be held against the thousands of others before each of their launches. */
static struct tallies bearing_on(const struct tallies *tallies, const struct rule *hazard,
                                 enum pass pass)
{
    struct tallies chosen = {0};

    FOR_EACH (tally, tallies)
        if (!tally->rule || hazard || pass == PASS_VALGRIND)
            PUSH(&chosen, *tally);
    return chosen;
}

void sampling_leave_out(struct job *job, struct cases *cases, const struct rule *hazard,
                        enum pass pass)
{
    const struct tallies tallies = bearing_on(&job->tallies, hazard, pass);
    size_t kept = 0;

    FOR_EACH (each, cases) {
        const struct tally *tally = stand_in_for(job, &tallies, *each, pass);
        if (!tally) {
            cases->items[kept++] = *each;
            continue;
        }
        struct observation seen = {(*each)->id, job->stack.transport, .outcome = OUTCOME_NOT_RUN,
                                   .pass = pass};
        details_for(&seen)->stand_in = tally->sample;
        seen.details->message =
            format("sampled: %s stands for it, with the outcome %s; --no-sampling runs it",
                   tally->sample, rc_outcome_names[tally->outcome]);
        job_observe(job, &seen);
    }
    cases->count = kept;
    free(tallies.items);
    journal_commit(job->journal);
}

size_t sampling_put_off(const struct job *job, struct cases *cases, const struct rule *hazard,
                        enum pass pass)
{
    const struct tallies suspicions = bearing_on(&job->suspicions, hazard, pass);
    struct cases later = {0};
    size_t ready = 0;

    FOR_EACH (each, cases) {
        if (stand_in_for(job, &suspicions, *each, pass))
            PUSH(&later, *each);
        else
            cases->items[ready++] = *each;
    }
    for (size_t i = 0; i < later.count; i++)
        cases->items[ready + i] = later.items[i];
    free(later.items);
    free(suspicions.items);
    return ready;
}
