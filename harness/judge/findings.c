#include "harness/judge/findings.h"

#include "common/pattern.h"
#include "common/traits.h"
#include "harness/judge/releases.h"

#include <stdlib.h>

/* In a stripped library, frames cannot tell the known finding from any other, so there they are
 * waived only if the MPI call takes their place. */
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
                      const struct test_case *each)
{
    const struct entry *entry = rule->entry;

    return entry->kinds.count > 0 && patterns_allow(&entry->kinds, finding->kind) &&
           patterns_allow(&entry->owners, finding->owner) &&
           (!entry->phases || entry->phases >> finding->phase & 1) &&
           patterns_allow(&entry->calls, or_else(finding->call, "none")) &&
           frames_match(entry, finding) && may_trigger(rule, each);
}

bool finding_is_known_to_grow(const struct rules *rules, const struct finding *finding,
                              const struct test_case *each)
{
    FOR_EACH (rule, rules)
        if (rule->this_version && !rule->presumed && rule->entry->grows &&
            describes(rule, finding, each))
            return true;
    return false;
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

/* A growth case makes half of its calls to warm up and half in its span, where a cycle makes at
 * least one of each unit. Where nothing was counted, as in a user's program, each block is taken
 * for what one unit lost. */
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

struct ledger {
    struct table spent;
    struct text key;
};

/* A growth case is checked after its measured span and again at exit, and each check has the bound.
 */
static bool charge(struct ledger *ledger, const struct entry *entry, const struct finding *finding,
                   const struct test_case *each)
{
    const size_t shares[] = {(size_t)finding_share(entry, finding, each),
                             (size_t)((double)finding->blocks / units_of(entry, finding, each))};
    const uint64_t bounds[] = {entry->bytes, entry->blocks};

    for (int spending = 0; spending <= 1; spending++) {
        for (size_t i = 0; i < COUNT(bounds); i++) {
            size_t *spent = table_at(
                &ledger->spent, text_set(&ledger->key, "%zu %d %s %s %s", i, finding->cycles > 0,
                                         entry->place, finding->id, or_else(finding->log, "")));
            if (*spent + shares[i] > bounds[i])
                return false;
            *spent += spending ? shares[i] : 0;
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

static enum verdict unexplained_verdict(const struct finding *finding, const struct entry *baseline)
{
    if (!is_leak_kind(finding->kind) || finding->growth_class == GROWTH_GROWS || baseline)
        return VERDICT_NEW;
    return finding->growth_class == GROWTH_UNKNOWN && is_lost_kind(finding->kind)
               ? VERDICT_NEW
               : VERDICT_ADVISORY;
}

/* An exact baseline replaces the shipped bounds, though not the entries that came with it. */
static bool is_set_aside(const struct entry *entry, const struct entry *baseline,
                         const struct finding *finding)
{
    return baseline && baseline->exact && is_leak_kind(finding->kind) && entry->shipped &&
           !equal(entry->file, baseline->file);
}

static void judge_finding(const struct rules *rules, const struct test_case *each,
                          struct finding *finding, struct ledger *ledger)
{
    const struct entry *baseline = finding->at_startup ? baseline_for(rules, each) : NULL;

    finding->verdict = unexplained_verdict(finding, baseline);
    finding->why = (struct explanation){0};
    FOR_EACH (rule, rules) {
        const struct entry *entry = rule->entry;
        if (is_set_aside(entry, baseline, finding) || !describes(rule, finding, each))
            continue;
        if (!rule->this_version) {
            if (!finding->why.note)
                finding->why = explanation_from(rule, entry_releases(entry));
        } else if (finding->growth_class == GROWTH_GROWS && !entry->grows) {
            finding->why = explanation_from(rule, "known as a one-time leak, but it grows");
        } else if (!charge(ledger, entry, finding, each)) {
            finding->why = explanation_from(rule, over_the_bound(entry));
        } else {
            finding->verdict = VERDICT_KNOWN;
            finding->why = explanation_from(rule, NULL);
            return;
        }
    }
}

void judge_findings(const struct rules *rules, const struct run *run, struct findings *findings)
{
    struct ledger ledger = {0};

    SORT(findings, compare_findings);
    FOR_EACH (finding, findings) {
        const struct test_case each = case_as_run(run, finding->transport, finding->id);
        judge_finding(rules, &each, finding, &ledger);
    }
    table_free(&ledger.spent);
    text_clear(&ledger.key);
}
