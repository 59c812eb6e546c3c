#include "harness/judge/findings.h"

#include "common/pattern.h"
#include "common/traits.h"
#include "harness/judge/places.h"

#include <stdlib.h>

/* A stripped library has no function names, so an entry's frames cannot match there. Ignoring them
 * would let the entry cover any finding of that owner, so they are ignored only if the entry also
 * names the MPI call. */
static bool frames_match(const struct entry *entry, const struct finding *finding)
{
    return !entry->frames ||
           rc_pattern_matches(entry->frames, lower_case(or_else(finding->frames, "none"))) ||
           (entry->needs_symbols && finding->stripped && entry->calls.count > 0);
}

/* A user's program has no traits, and may trigger anything. */
static bool may_trigger(const struct rule *rule, const struct test_case *each)
{
    return each->traits ? rule_covers(rule, each) : rule_covers_id(rule, each);
}

static bool describes(const struct rule *rule, const struct finding *finding,
                      const struct test_case *each, const struct place *place)
{
    const struct entry *entry = rule->entry;

    if (entry->kind == ENTRY_PLACE)
        return entry_is_for_place(entry, place) && rule_covers_id(rule, each);
    if (entry->advisory && finding->growth_class != GROWTH_ONE_TIME)
        return false;
    return entry->kinds.count > 0 && (finding->in_driver || !entry->only_drivers) &&
           patterns_allow(&entry->kinds, finding->kind) &&
           patterns_allow(&entry->owners, finding->owner) &&
           (!entry->phases || entry->phases >> finding->phase & 1) &&
           patterns_allow(&entry->calls, or_else(finding->call, "none")) &&
           frames_match(entry, finding) && may_trigger(rule, each);
}

const struct entry *baseline_for(const struct rules *rules, const struct test_case *each)
{
    const struct entry *baseline = NULL;

    FOR_EACH (rule, rules)
        if (rule->entry->kind == ENTRY_BASELINE && rule->this_version && rule_covers(rule, each) &&
            (!baseline || rule->entry->exact))
            baseline = rule->entry;
    return baseline;
}

static uint64_t largest_trait(const struct test_case *each, const char *key)
{
    uint64_t most = 1;

    for (const char *action = each->traits; action; action = rc_action_next(action))
        for (struct rc_trait trait; rc_trait_next(&action, &trait);)
            if (rc_trait_has_key(&trait, key) && strtoull(trait.value, NULL, 10) > most)
                most = strtoull(trait.value, NULL, 10);
    return most;
}

/* Returns 0 for a unit that is not a call, or a part of one. */
static uint64_t units_in_a_call(enum unit unit, const struct test_case *each)
{
    enum { PAGE_BYTES = 4096 };

    if (unit == PER_PAGE)
        return (largest_trait(each, "bytes") + PAGE_BYTES - 1) / PAGE_BYTES;
    return unit == PER_PIECE ? largest_trait(each, "pieces") : unit == PER_CALL;
}

/* Returns the number of units, such as calls or windows, that a finding's size is divided by. A
 * growth case spends half of its calls on warming up, so only the other half counts, and at least
 * one unit for each cycle. Where calls and windows were not counted, as in a user's program, each
 * block is taken to be the loss of one unit. */
static double units_of(const struct entry *entry, const struct finding *finding,
                       const struct test_case *each)
{
    const struct usage *usage = &finding->usage;
    const uint64_t in_a_call = units_in_a_call(entry->unit, each);
    const uint64_t others[UNIT_COUNT] = {
        [PER_CASE] = 1, [PER_WINDOW] = usage->windows, [PER_ATTACHMENT] = usage->attachments};
    uint64_t count = in_a_call ? usage->calls : others[entry->unit];

    if (finding->cycles)
        count = in_a_call && count / 2 > finding->cycles ? count / 2 : finding->cycles;
    if (count == 0)
        return usage->calls + usage->windows == 0 && finding->blocks ? (double)finding->blocks : 1;
    return (double)count * (double)(in_a_call ? in_a_call : 1);
}

double finding_share(const struct entry *entry, const struct finding *finding,
                     const struct test_case *each)
{
    return (double)finding->bytes / units_of(entry, finding, each);
}

/* An entry's bounds hold for the sum of the findings that it matches in one case of one launch.
 * These are the sums so far, of bytes and of blocks. */
struct totals {
    struct table sums;
    struct text key;
};

/* Adds the finding to the entry's sums, unless that would exceed a bound. A growth case has one
 * leak check after its measured span and another at exit, and the two have separate sums. So have a
 * place's definite losses and its other blocks, which must not crowd out the losses. */
static bool add_within_bounds(struct totals *totals, const struct entry *entry,
                              const struct finding *finding, const struct test_case *each)
{
    const size_t shares[] = {(size_t)finding_share(entry, finding, each),
                             (size_t)((double)finding->blocks / units_of(entry, finding, each))};
    const uint64_t bounds[] = {entry->bytes, entry->blocks};
    const bool is_apart = finding->cycles > 0 || (entry->place && equal(finding->kind, "definite"));

    for (int adding = 0; adding <= 1; adding++) {
        for (size_t i = 0; i < COUNT(bounds); i++) {
            size_t *sum = table_at(&totals->sums, text_set(&totals->key, "%zu %d %s %s %s", i,
                                                           is_apart, entry->location, finding->id,
                                                           or_else(finding->log, "")));
            if (*sum + shares[i] > bounds[i])
                return false;
            *sum += adding ? shares[i] : 0;
        }
    }
    return true;
}

static const char *over_the_bound(const struct entry *entry)
{
    return format("known, but now over its bound of %s bytes%s%s", with_commas(entry->bytes),
                  entry->blocks == UINT64_MAX ? ""
                                              : format(" in %s blocks", with_commas(entry->blocks)),
                  entry->unit == PER_CASE ? "" : format(" for each %s", unit_names[entry->unit]));
}

/* Whether a block that was allocated only once has been lost by the library. An indirect loss is
 * left to the block that points to it. Two kinds of record are in doubt: a stray number that points
 * into a lost block makes it "possibly" lost, and unloading the library, as c_dlopen does, loses
 * all that its variables still pointed to. Healthy libraries have only small blocks of these. */
static bool is_lost_once(const struct finding *finding)
{
    enum { LARGE_BLOCK = 1 << 16 };

    /* Under exec, the program's other libraries and the objects that it keeps are not MPI's. */
    if (starts_with(finding->id, "exec/") && (!finding->call || finding->message))
        return false;
    if (equal(finding->kind, "definite") && !equal(finding->id, "c_dlopen"))
        return true;
    return (equal(finding->kind, "definite") || equal(finding->kind, "possible")) &&
           finding->bytes >= LARGE_BLOCK * finding->blocks;
}

static enum verdict unexplained_verdict(const struct finding *finding, const struct entry *baseline)
{
    if (!is_leak_kind(finding->kind) || finding->growth_class == GROWTH_GROWS || baseline)
        return VERDICT_NEW;
    const bool is_lost = finding->growth_class == GROWTH_ONE_TIME ? is_lost_once(finding)
                                                                  : is_lost_kind(finding->kind);
    return is_lost ? VERDICT_NEW : VERDICT_ADVISORY;
}

/* An exact baseline lists every one-time leak of the machine, so a wider shipped entry must not
 * hide a new one. Shipped entries are then ignored for such leaks, except those in the baseline's
 * own file. */
static bool is_set_aside(const struct entry *entry, const struct entry *baseline,
                         const struct finding *finding)
{
    return baseline && baseline->exact && finding->growth_class == GROWTH_ONE_TIME &&
           entry->shipped && !equal(entry->file, baseline->file);
}

static void judge_finding(const struct rules *rules, const struct test_case *each,
                          struct finding *finding, struct totals *totals)
{
    const struct entry *baseline = finding->at_startup ? baseline_for(rules, each) : NULL;
    const struct place place = known_place_of(rules, finding, baseline);
    const struct rule *advisory = NULL;

    finding->place = finding->growth_class == GROWTH_ONE_TIME ? place_of(finding) : NULL;
    finding->verdict = unexplained_verdict(finding, baseline);
    finding->why = (struct explanation){0};
    FOR_EACH (rule, rules) {
        const struct entry *entry = rule->entry;
        if (is_set_aside(entry, baseline, finding) || !describes(rule, finding, each, &place))
            continue;
        if (!rule->this_version) {
            if (!finding->why.note)
                finding->why = explanation_from(rule, why_not_here(rule));
        } else if (finding->growth_class == GROWTH_GROWS && !entry->grows) {
            finding->why = explanation_from(rule, "known as a one-time leak, but it grows");
        } else if (!add_within_bounds(totals, entry, finding, each)) {
            finding->why = explanation_from(rule, over_the_bound(entry));
        } else if (entry->advisory) {
            advisory = advisory ? advisory : rule;
        } else {
            finding->verdict = VERDICT_KNOWN;
            finding->why = explanation_from(rule, NULL);
            return;
        }
    }
    if (advisory) {
        finding->verdict = VERDICT_ADVISORY;
        finding->why = explanation_from(advisory, NULL);
    }
}

void judge_findings(const struct rules *rules, const struct run *run, struct findings *findings)
{
    struct totals totals = {0};

    SORT(findings, compare_findings);
    FOR_EACH (finding, findings) {
        const struct test_case each = case_as_run(run, finding->transport, finding->id);
        judge_finding(rules, &each, finding, &totals);
    }
    table_free(&totals.sums);
    text_clear(&totals.key);
}
