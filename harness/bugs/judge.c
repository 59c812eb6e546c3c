#include "harness/bugs/judge.h"

#include "common/pattern.h"
#include "harness/base/ranges.h"
#include "harness/detect/proof.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool allows(const struct strings *patterns, const char *text)
{
    return patterns->count == 0 || any_matches(patterns, lower_case(or_else(text, "")));
}

static bool holds_on(const struct entry *entry, const struct stack *stack)
{
    return allows(&entry->transports, stack->transport) && allows(&entry->arches, stack->arch) &&
           ranges_include(&entry->np, format("%" PRIu64, stack->np)) &&
           ranges_include(&entry->nodes, format("%" PRIu64, stack->nodes)) &&
           (!entry->build || strcasestr(or_else(stack->library, ""), entry->build));
}

struct judge judge_for(const struct entries *entries, const struct stack *stack)
{
    struct judge judge = {0};

    FOR_EACH (entry, entries) {
        if (!holds_on(entry, stack))
            continue;
        struct ruling ruling = {.entry = entry,
                                .this_version = ranges_include(&entry->versions, stack->version)};
        for (size_t i = 0; i < FLAVOUR_COUNT; i++)
            ruling.flavours[i] = facts_show(stack->carriers[i].facts, &entry->components);
        PUSH(&judge.rulings, ruling);
    }
    return judge;
}

static bool covers(const struct ruling *ruling, const char *id, const char *flavour)
{
    const struct entry *entry = ruling->entry;
    const int index = name_index(flavour_names, FLAVOUR_COUNT, flavour);

    return ruling->flavours[index < 0 ? 0 : index] &&
           (entry->cases.count == 0 || any_matches(&entry->cases, id)) &&
           !any_matches(&entry->excepted, id);
}

bool judge_expects(const struct judge *judge, const struct entry *entry, const char *id,
                   const char *flavour)
{
    FOR_EACH (ruling, &judge->rulings)
        if (ruling->entry == entry)
            return covers(ruling, id, flavour);
    return false;
}

const struct entry *judge_hazard(const struct judge *judge, const char *id, const char *flavour,
                                 bool valgrind)
{
    const struct entry *elsewhere = NULL;
    FOR_EACH (ruling, &judge->rulings) {
        const struct entry *entry = ruling->entry;
        if (!entry->hazardous || (entry->pass && equal(entry->pass, "valgrind") != valgrind) ||
            !covers(ruling, id, flavour))
            continue;
        if (ruling->this_version)
            return entry;
        elsewhere = elsewhere ? elsewhere : entry;
    }
    return elsewhere;
}

/* Writing outside the data is never covered by silence: the entry has to name that check. */
static bool check_matches(const struct entry *entry, const struct result *result)
{
    const char *check = detail_of(result)->check;

    if (result->outcome != OUTCOME_WRONG)
        return true;
    if (entry->checks.count == 0)
        return !equal(check, "overrun") && !equal(check, "stray");
    return allows(&entry->checks, check);
}

/* In a hang, ranks pile up in several calls behind the one that is stuck. Its message has them all.
 */
static bool call_matches(const struct entry *entry, const struct result *result)
{
    const struct detail *detail = detail_of(result);
    bool matches = result->outcome == OUTCOME_WRONG || result->outcome == OUTCOME_LEAK ||
                   allows(&entry->calls, detail->call);

    if (matches || result->outcome != OUTCOME_HANG)
        return matches;
    struct strings waits =
        regex_matches("rank[ 0-9]* in (MPI_[A-Za-z_]+)", or_else(detail->message, ""));
    FOR_EACH (call, &waits)
        matches = matches || allows(&entry->calls, *call);
    free(waits.items);
    return matches;
}

static bool fails_alike(const struct entry *entry, const struct result *result)
{
    const struct detail *detail = detail_of(result);

    return contains(&entry->outcomes, outcome_names[result->outcome]) &&
           check_matches(entry, result) &&
           (result->outcome != OUTCOME_CRASH || allows(&entry->signals, detail->signal)) &&
           call_matches(entry, result) && detail->bytes <= entry->bytes &&
           (!entry->pass || equal(entry->pass, result->from_valgrind ? "valgrind" : "native"));
}

static struct explanation explain(const struct entry *entry, const char *note)
{
    return (struct explanation){entry->reason, entry->link, entry->place, note};
}

static const char *known_on(const struct entry *entry)
{
    return format("known on %s", join(&entry->versions, ", "));
}

static enum verdict known_verdict(const struct entry *entry)
{
    return entry->intermittent ? VERDICT_FLAKY : VERDICT_KNOWN;
}

static void judge_pass(const struct judge *judge, struct result *result)
{
    FOR_EACH (ruling, &judge->rulings) {
        const struct entry *entry = ruling->entry;
        if (entry->kind == ENTRY_CASE && ruling->this_version && !entry->intermittent &&
            equal(entry->pass, "valgrind") == result->from_valgrind &&
            covers(ruling, result->id, result->flavour)) {
            result->verdict = VERDICT_FIXED;
            detail_for(result)->why = explain(entry, NULL);
            return;
        }
    }
}

const struct entry *judge_result(const struct judge *judge, struct result *result)
{
    const struct entry *elsewhere = NULL;
    const struct entry *otherwise = NULL;

    result->verdict = VERDICT_OK;
    if (result->outcome == OUTCOME_PASS)
        judge_pass(judge, result);
    if (!is_failure(result->outcome))
        return NULL;
    FOR_EACH (ruling, &judge->rulings) {
        const struct entry *entry = ruling->entry;
        if (entry->kind != ENTRY_CASE || !covers(ruling, result->id, result->flavour))
            continue;
        const bool alike = fails_alike(entry, result);
        if (alike && ruling->this_version) {
            result->verdict = known_verdict(entry);
            detail_for(result)->why = explain(entry, NULL);
            return entry;
        }
        elsewhere = !elsewhere && alike ? entry : elsewhere;
        otherwise = !otherwise && ruling->this_version ? entry : otherwise;
    }
    result->verdict = result->advisory ? VERDICT_ADVISORY : VERDICT_NEW;
    if (otherwise)
        detail_for(result)->why =
            explain(otherwise, format("known to fail, but not in this way (%s)",
                                      join(&otherwise->outcomes, ", ")));
    else if (elsewhere)
        detail_for(result)->why = explain(elsewhere, known_on(elsewhere));
    return otherwise ? NULL : elsewhere;
}

static bool frames_match(const struct entry *entry, const struct finding *finding)
{
    if (!entry->frames ||
        rc_pattern_matches(entry->frames, lower_case(or_else(finding->frames, "none"))))
        return true;
    /* The first line may be Valgrind's own malloc or memmove. */
    const char *first = or_else(finding->backtrace, "");
    const char *second = or_else(strchr(first, '\n'), "");
    return entry->needs_symbols && (starts_with(first, "???") || starts_with(second, "\n???"));
}

static bool describes(const struct ruling *ruling, const struct finding *finding)
{
    const struct entry *entry = ruling->entry;

    return entry->kind == ENTRY_FINDING && allows(&entry->kinds, finding->kind) &&
           allows(&entry->owners, finding->owner) && allows(&entry->phases, finding->phase) &&
           allows(&entry->calls, or_else(finding->call, "none")) && frames_match(entry, finding) &&
           covers(ruling, finding->id, NULL);
}

/* Returns the strictest baseline that covers the finding's case, or NULL. */
static const struct entry *baseline_for(const struct judge *judge, const struct finding *finding)
{
    const struct entry *baseline = NULL;

    FOR_EACH (ruling, &judge->rulings)
        if (ruling->entry->kind == ENTRY_BASELINE && ruling->this_version && finding->at_startup &&
            covers(ruling, finding->id, NULL) && (!baseline || ruling->entry->exact))
            baseline = ruling->entry;
    return baseline;
}

/* Each entry has its bound to spend in each case. Growth is bounded by the cycle. */
static bool charge(struct table *spent, const struct entry *entry, const struct finding *finding)
{
    const uint64_t cycles = finding->cycles ? finding->cycles : 1;
    const char *bytes_key = format("bytes %s %s", entry->place, finding->id);
    const char *blocks_key = format("blocks %s %s", entry->place, finding->id);
    const uint64_t bytes = table_get(spent, bytes_key) + finding->bytes / cycles;
    const uint64_t blocks = table_get(spent, blocks_key) + finding->blocks / cycles;

    if (bytes > entry->bytes || blocks > entry->blocks)
        return false;
    *table_at(spent, bytes_key) = bytes;
    *table_at(spent, blocks_key) = blocks;
    return true;
}

static enum verdict unexplained_verdict(const struct finding *finding, const struct entry *baseline)
{
    if (!is_leak_kind(finding->kind) || equal(finding->nature, "grows") || baseline)
        return VERDICT_NEW;
    return equal(finding->nature, "unknown") && is_lost_kind(finding->kind) ? VERDICT_NEW
                                                                            : VERDICT_ADVISORY;
}

static void judge_finding(const struct judge *judge, struct finding *finding, struct table *spent)
{
    const struct entry *baseline = baseline_for(judge, finding);
    const bool exact = baseline && baseline->exact && is_leak_kind(finding->kind);

    finding->verdict = unexplained_verdict(finding, baseline);
    finding->why = (struct explanation){0};
    FOR_EACH (ruling, &judge->rulings) {
        const struct entry *entry = ruling->entry;
        if ((exact && entry->shipped) || !describes(ruling, finding))
            continue;
        if (!ruling->this_version) {
            finding->why = finding->why.note ? finding->why : explain(entry, known_on(entry));
        } else if (equal(finding->nature, "grows") && !entry->grows) {
            finding->why = explain(entry, "known as a one-time leak, but it grows");
        } else if (!charge(spent, entry, finding)) {
            finding->why =
                explain(entry, format("known, but now over its bound of %s bytes%s",
                                      with_commas(entry->bytes),
                                      entry->blocks == UINT64_MAX
                                          ? ""
                                          : format(" in %s blocks", with_commas(entry->blocks))));
        } else {
            finding->verdict = VERDICT_KNOWN;
            finding->why = explain(entry, NULL);
            return;
        }
    }
}

void judge_findings(const struct judge *judge, struct finding *findings, size_t count)
{
    struct table spent = {0};

    for (size_t i = 0; i < count; i++)
        judge_finding(judge, &findings[i], &spent);
    table_free(&spent);
}
