#include "harness/store/old_formats.h"

#include "common/traits.h"
#include "harness/store/codec.h"

#include <stdlib.h>
#include <string.h>

bool old_group_begin(struct old_group *group, const char *line)
{
    const bool is_format_3 = starts_with(line, "{\"begin\": \"ditto\"}");

    if (!is_format_3 && !starts_with(line, "{\"begin\": true}"))
        return false;
    old_group_free(group);
    group->omits_members = is_format_3;
    return true;
}

void old_group_free(struct old_group *group)
{
    json_decref(group->last_record);
    text_clear(&group->last_traits);
    *group = (struct old_group){0};
}

/* The length of the first word, with the blank after it. */
static size_t word_span(const char *words)
{
    const size_t length = strcspn(words, " ");

    return length + (words[length] == ' ');
}

static void expand_traits(struct text *text, const char *words, const char *before)
{
    for (; *words; words += word_span(words)) {
        if (*words != '^') {
            text_add_bytes(text, words, word_span(words));
            before += word_span(before);
            continue;
        }
        for (unsigned long same = strtoul(words + 1, NULL, 10); same > 0 && *before; same--) {
            text_add_bytes(text, before, word_span(before));
            before += word_span(before);
        }
    }
}

static const char *traits_of(const json_t *record)
{
    return json_string_value(json_object_get(record, "traits"));
}

/* Around each limit, c_sizes makes a call that is one element longer. Releases up to 0.2 did not
 * store the remainder of that call, which today's entries ask for. */
static void add_remainder(json_t *record)
{
    const char *traits = or_else(traits_of(record), "");

    if (rc_condition_holds("test=c_sizes limit=* bytes=4097.. remainder!=*", traits))
        json_object_set_new_nocheck(
            record, "traits",
            json_sprintf("%s remainder=%d", traits,
                         rc_condition_holds("claim=large", traits) ? 3 : 1));
}

void old_group_expand(struct old_group *group, const char *kind, json_t *record)
{
    struct text traits = {0};

    if (equal(kind, "case") && traits_of(record)) {
        expand_traits(&traits, traits_of(record), text_view(&group->last_traits));
        json_object_set_new_nocheck(record, "traits", json_string_nocheck(text_view(&traits)));
        text_clear(&traits);
    }
    if (group->omits_members && equal(kind, group->last_kind))
        json_object_update_missing(record, group->last_record);
    if (equal(kind, "case")) {
        text_set(&group->last_traits, "%s", or_else(traits_of(record), ""));
        add_remainder(record);
    }
    json_decref(group->last_record);
    group->last_record = json_incref(record);
    group->last_kind = kind;
}

/* Format 1 has the ranks' calls only in the message of a hang, so they are parsed from it. */
static struct failure only_failure(const struct result *result)
{
    struct failure failure = diagnosis_of(result)->worst;
    struct strings calls =
        regex_matches("rank[ 0-9]* in (MPI_[A-Za-z_]+)",
                      result->outcome == OUTCOME_HANG ? or_else(failure.message, "") : "");

    failure.calls = or_else(join(&calls, " "), NULL);
    free(calls.items);
    return failure;
}

static void observe_pass(struct run *run, const struct result *result, enum pass pass)
{
    const struct diagnosis *diagnosis = diagnosis_of(result);
    struct observation seen = {result->id,
                               result->transport,
                               .pass = pass,
                               .omitted = result->omitted,
                               .by_chance = result->by_chance,
                               .leak_checked = pass == PASS_VALGRIND && result->valgrind_checked};

    FOR_EACH (failure, &diagnosis->failures)
        if (failure->pass == pass)
            observation_add_failure(&seen, failure);
    if (diagnosis->failures.count == 0 && result->pass == pass && rc_is_failure(result->outcome) &&
        !rests_on_findings(result)) {
        const struct failure failure = only_failure(result);
        observation_add_failure(&seen, &failure);
    }
    if (result->pass == pass && !rc_is_failure(result->outcome))
        seen.outcome = result->outcome;
    if (seen.outcome != OUTCOME_PASS) {
        struct details *details = details_for(&seen);
        details->message = rc_is_failure(seen.outcome) ? NULL : diagnosis->worst.message;
        details->traits = diagnosis->traits;
        details->program = diagnosis->program;
        details->again = diagnosis->again;
        details->log = diagnosis->log;
    }
    seen.ended_launch = seen.outcome >= OUTCOME_HANG;
    run_observe(run, &seen);
}

static void add_case(struct run *run, const struct result *result)
{
    if (!run_case(run, result->id))
        run_add_case(run, &(struct test_case){result->id, .flavour = result->flavour,
                                              .advisory = result->advisory,
                                              .at_startup = result->at_startup});
}

void observe_result(struct run *run, const struct result *result)
{
    bool under_valgrind = result->pass == PASS_VALGRIND || result->valgrind_checked;

    FOR_EACH (failure, &diagnosis_of(result)->failures)
        under_valgrind = under_valgrind || failure->pass == PASS_VALGRIND;
    add_case(run, result);
    observe_pass(run, result, PASS_NATIVE);
    if (under_valgrind)
        observe_pass(run, result, PASS_VALGRIND);
}

/* In format 1, a later result of the native pass was a correction of the earlier one. */
static bool supersedes(const struct result *later, const struct result *earlier)
{
    if (later->pass == PASS_NATIVE)
        return true;
    if (rc_is_failure(earlier->outcome) && earlier->pass == PASS_NATIVE)
        return false;
    return rc_is_failure(later->outcome) || later->verdict == VERDICT_FIXED;
}

/* Format 1 kept one result for each case, into which it merged every later one. */
static void merge_result(struct run *run, struct result *result)
{
    struct result *earlier = run_result(run, result->transport, result->id);

    add_case(run, result);
    observe_pass(run, result, result->pass);
    if (earlier) {
        result->valgrind_checked = result->valgrind_checked || earlier->valgrind_checked;
        earlier->valgrind_checked = result->valgrind_checked;
    }
    if (!earlier || supersedes(result, earlier))
        run_put_result(run, result);
    else
        result_free(result);
}

/* A resumed journal may hold results of several formats, and only those of format 1 have verdicts.
 */
const char *decode_old_result(struct run *run, const json_t *object)
{
    struct result result = {0};

    if (!json_object_get(object, "verdict"))
        return decode_observation(run, object);
    const char *problem = decode_result(run, object, &result);
    if (!problem)
        merge_result(run, &result);
    return problem;
}

void complete_old_findings(struct findings *findings)
{
    struct table stripped = {0};

    /* One backtrace stood for all findings of a signature. Its first line may be Valgrind's own. */
    FOR_EACH (finding, findings)
        if (!finding->log && finding->backtrace)
            *table_at(&stripped, finding_signature(finding)) |=
                starts_with(finding->backtrace, "???") ||
                starts_with(or_else(strchr(finding->backtrace, '\n'), ""), "\n???");
    FOR_EACH (finding, findings)
        if (!finding->log)
            finding->stripped = table_get(&stripped, finding_signature(finding));
    table_free(&stripped);
}
