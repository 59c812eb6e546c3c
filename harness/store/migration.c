#include "harness/store/migration.h"

#include <stdlib.h>
#include <string.h>

/* Format 1 has the ranks' calls only in the message of a hang, whose wording is fixed for good. */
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
    struct observation seen = {result->id, result->transport, .pass = pass,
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

/* A later record of the native pass corrected the earlier one. */
static bool supersedes(const struct result *later, const struct result *earlier)
{
    if (later->pass == PASS_NATIVE)
        return true;
    if (rc_is_failure(earlier->outcome) && earlier->pass == PASS_NATIVE)
        return false;
    return rc_is_failure(later->outcome) || later->verdict == VERDICT_FIXED;
}

void take_journalled_result(struct run *run, struct result *result)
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

void migrate_findings(struct findings *findings)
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
