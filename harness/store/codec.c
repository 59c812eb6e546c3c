#include "harness/store/codec.h"

#include "harness/store/members.h"

#include <string.h>

/* clang-format off */
static const struct member header_members[] = {
    MEMBER(run, complete, FLAG),            MEMBER(run, suite, TEXT),
    MEMBER(run, host, TEXT),                MEMBER(run, started, TEXT),
    MEMBER(run, seconds, NUMBER),           MEMBER(run, command, TEXT),
    MEMBER(run, environment, TEXT),         MEMBER(run, level, TEXT),
    MEMBER(run, plan, TEXT),                MEMBER(run, seed, TEXT),
    MEMBER(run, shard, OPTIONAL_NUMBER),    MEMBER(run, shards, OPTIONAL_NUMBER),
    MEMBER(run, strict, FLAG),              MEMBER(run, expected, TEXT),
    MEMBER(run, no_expected, OPTIONAL_FLAG), MEMBER(run, baseline, TEXT),
    MEMBER(run, silenced, TEXT),
    {0},
};

static const struct member stack_members[] = {
    MEMBER(stack, transport, TEXT),         ENUM_MEMBER(stack, state, stack_state_names),
    MEMBER(stack, problem, TEXT),           MEMBER(stack, mpi, TEXT),
    MEMBER(stack, title, TEXT),             MEMBER(stack, version, TEXT),
    MEMBER(stack, library, TEXT),           MEMBER(stack, library_path, TEXT),
    MEMBER(stack, library_hash, TEXT),      MEMBER(stack, valgrind, TEXT),
    MEMBER(stack, arch, TEXT),              MEMBER(stack, placement, TEXT),
    MEMBER(stack, command, TEXT),           MEMBER(stack, options, TEXT),
    MEMBER(stack, sanitizer, TEXT),         MEMBER(stack, sanitizer_checks_leaks, OPTIONAL_FLAG),
    MEMBER(stack, calls_unseen, OPTIONAL_FLAG),
    MEMBER(stack, touched_bugs, TEXT),      MEMBER(stack, advice, TEXT),
    MEMBER(stack, stale, TEXT),             MEMBER(stack, np, NUMBER),
    MEMBER(stack, nodes, NUMBER),           MEMBER(stack, planned, NUMBER),
    MEMBER(stack, valgrind_checked, NUMBER), MEMBER(stack, requested, FLAG),
    MEMBER(stack, finished, FLAG),          MEMBER(stack, condition, TEXT),
    MEMBER(stack, ignored, TEXT),           MEMBER(stack, probe_death, TEXT),
    MEMBER(stack, baseline, TEXT),          MEMBER(stack, presumed_not_shown, TEXT),
    {0},
};

/* Only of a stack on which a user's program has failed. */
static const struct member whose_failure_members[] = {
    ENUM_MEMBER(stack, whose_failure, whose_failure_names),
    MEMBER(stack, whose_failure_reason, TEXT), {0},
};

static const struct member warning_members[] = {
    MEMBER(warning, name, TEXT),            MEMBER(warning, transport, TEXT),
    ENUM_MEMBER(warning, severity, severity_names), ENUM_MEMBER(warning, evidence, evidence_names),
    ENUM_MEMBER(warning, outcome, rc_outcome_names), MEMBER(warning, symptom, TEXT),
    MEMBER(warning, sites, TEXT),           MEMBER(warning, message, TEXT),
    MEMBER(warning, program, TEXT),         MEMBER(warning, again, TEXT),
    MEMBER(warning, reason, TEXT),          MEMBER(warning, avoid, TEXT),
    MEMBER(warning, link, TEXT),            MEMBER(warning, on_record, OPTIONAL_FLAG),
    MEMBER(warning, presumed, OPTIONAL_FLAG), MEMBER(warning, silenced, OPTIONAL_FLAG),
    {0},
};

static const struct member carrier_members[] = {
    ENUM_MEMBER(carrier, path, path_names), MEMBER(carrier, facts, TEXT),
    MEMBER(carrier, problem, TEXT),         {0},
};

static const struct member case_members[] = {
    MEMBER(test_case, id, TEXT),                  ENUM_MEMBER(test_case, flavour, flavour_names),
    MEMBER(test_case, advisory, OPTIONAL_FLAG),   MEMBER(test_case, at_startup, OPTIONAL_FLAG),
    MEMBER(test_case, planned, OPTIONAL_FLAG),    MEMBER(test_case, wants_valgrind, OPTIONAL_FLAG),
    MEMBER(test_case, traits, TEXT),              MEMBER(test_case, ranks, OPTIONAL_NUMBER),
    {0},
};

/* A result has all but the first as keys of its own, from its worst failure. */
static const struct member failure_members[] = {
    ENUM_MEMBER(failure, outcome, rc_outcome_names), MEMBER(failure, message, TEXT),
    MEMBER(failure, check, TEXT),           MEMBER(failure, call, TEXT),
    MEMBER(failure, calls, TEXT),           MEMBER(failure, signal, TEXT),
    MEMBER(failure, backtrace, TEXT),       MEMBER(failure, bytes, OPTIONAL_NUMBER),
    MEMBER(failure, class, TEXT),           MEMBER(failure, section, TEXT),
    {0},
};

static const struct member judged_failure_members[] = {
    ENUM_MEMBER(failure, pass, pass_names), ENUM_MEMBER(failure, verdict, verdict_names),
    MEMBER(failure, entry, TEXT),           MEMBER(failure, by_site, OPTIONAL_FLAG),
    MEMBER(failure, old, OPTIONAL_FLAG),    {0},
};

static const struct member observation_members[] = {
    MEMBER(observation, id, TEXT),              MEMBER(observation, transport, TEXT),
    ENUM_MEMBER(observation, pass, pass_names), ENUM_MEMBER(observation, outcome, rc_outcome_names),
    MEMBER(observation, leak_checked, OPTIONAL_FLAG),
    MEMBER(observation, ended_launch, OPTIONAL_FLAG),
    MEMBER(observation, rerun, OPTIONAL_FLAG),  MEMBER(observation, omitted, OPTIONAL_FLAG),
    MEMBER(observation, by_chance, OPTIONAL_FLAG),
    {0},
};

static const struct member origins_members[] = {
    MEMBER(observation, id, TEXT),              MEMBER(observation, transport, TEXT),
    MEMBER(observation, origins, TEXT),         {0},
};

static const struct member details_members[] = {
    MEMBER(details, message, TEXT),         MEMBER(details, trouble, TEXT),
    MEMBER(details, stand_in, TEXT),        MEMBER(details, traits, TEXT),
    MEMBER(details, program, TEXT),         MEMBER(details, again, TEXT),
    MEMBER(details, log, TEXT),             MEMBER(details, uses, TEXT),
    {0},
};

static const struct member result_members[] = {
    MEMBER(result, id, TEXT),                   MEMBER(result, transport, TEXT),
    ENUM_MEMBER(result, flavour, flavour_names), MEMBER(result, valgrind_checked, OPTIONAL_FLAG),
    MEMBER(result, advisory, OPTIONAL_FLAG),    MEMBER(result, at_startup, OPTIONAL_FLAG),
    ENUM_MEMBER(result, pass, pass_names),      ENUM_MEMBER(result, outcome, rc_outcome_names),
    ENUM_MEMBER(result, verdict, verdict_names), MEMBER(result, omitted, OPTIONAL_FLAG),
    MEMBER(result, by_chance, OPTIONAL_FLAG),
    {0},
};

static const struct member diagnosis_members[] = {
    MEMBER(diagnosis, again, TEXT),            MEMBER(diagnosis, log, TEXT),
    MEMBER(diagnosis, program, TEXT),          MEMBER(diagnosis, traits, TEXT),
    MEMBER(diagnosis, cause, TEXT),            {0},
};

static const struct member explanation_members[] = {
    MEMBER(explanation, reason, TEXT),      MEMBER(explanation, link, TEXT),
    MEMBER(explanation, entry, TEXT),       MEMBER(explanation, name, TEXT),
    MEMBER(explanation, avoid, TEXT),       MEMBER(explanation, note, TEXT),
    MEMBER(explanation, whose, TEXT),       MEMBER(explanation, presumed, OPTIONAL_FLAG),
    MEMBER(explanation, intermittent, OPTIONAL_FLAG),
    MEMBER(explanation, by_site, OPTIONAL_FLAG), MEMBER(explanation, old, OPTIONAL_FLAG),
    {0},
};

static const struct member finding_members[] = {
    MEMBER(finding, kind, TEXT),            MEMBER(finding, bytes, NUMBER),
    MEMBER(finding, blocks, NUMBER),        MEMBER(finding, owner, TEXT),
    MEMBER(finding, part, TEXT),            ENUM_MEMBER(finding, phase, phase_names),
    {"nature", CHOICE, offsetof(struct finding, growth_class), growth_class_names, GROWTH_COUNT},
    MEMBER(finding, frames, TEXT),
    MEMBER(finding, call, TEXT),            MEMBER(finding, transport, TEXT),
    MEMBER(finding, id, TEXT),              MEMBER(finding, ranks, NUMBER),
    MEMBER(finding, cycles, OPTIONAL_NUMBER), MEMBER(finding, at_startup, FLAG),
    MEMBER(finding, stripped, OPTIONAL_FLAG), MEMBER(finding, message, TEXT),
    MEMBER(finding, backtrace, TEXT),       MEMBER(finding, suppression, TEXT),
    MEMBER(finding, in_driver, OPTIONAL_FLAG), MEMBER(finding, unnamed_place, OPTIONAL_FLAG),
    MEMBER(finding, again, TEXT),           MEMBER(finding, log, TEXT),
    {0},
};

static const struct member usage_members[] = {
    MEMBER(usage, calls, OPTIONAL_NUMBER),       MEMBER(usage, windows, OPTIONAL_NUMBER),
    MEMBER(usage, attachments, OPTIONAL_NUMBER), {0},
};

static const struct member verdict_members[] = {
    ENUM_MEMBER(finding, verdict, verdict_names), MEMBER(finding, place, TEXT), {0},
};
/* clang-format on */

json_t *encode_header(const struct run *run, int format)
{
    return encode_members(json_pack("{si}", "format", format), header_members, run);
}

const char *decode_header(struct run *run, const json_t *object)
{
    const json_int_t version = json_integer_value(json_object_get(object, "format"));

    if (version > JOURNAL_FORMAT)
        return format("the run has format %lld; this rmacheck reads up to %d, so use a newer one",
                      (long long)version, JOURNAL_FORMAT);
    if (version < 1)
        return "\"format\" is missing; this is not a stored run";
    run->format = (uint64_t)version;
    run_set_plan(run, printable(json_string_value(json_object_get(object, "plan"))));
    run->expected = run->silenced = NULL;
    run->no_expected = false;
    return decode_members(object, header_members, run);
}

json_t *encode_stack(const struct stack *stack)
{
    json_t *object = encode_members(json_object(), stack_members, stack);
    json_t *windows = json_object();

    if (stack->whose_failure != FAILURE_NONE)
        encode_members(object, whose_failure_members, stack);
    for (size_t i = 0; i < FLAVOUR_COUNT; i++)
        if (stack->carriers[i].probed)
            json_object_set_new(
                windows, flavour_names[i],
                encode_members(json_object(), carrier_members, &stack->carriers[i]));
    json_object_set_new(object, "windows", windows);
    return object;
}

const char *decode_stack(struct run *run, const json_t *object)
{
    struct stack stack = {.mpi = "unknown", .title = "unknown MPI", .version = "0"};
    const char *problem = or_else(decode_members(object, stack_members, &stack),
                                  decode_members(object, whose_failure_members, &stack));

    for (size_t i = 0; !problem && i < FLAVOUR_COUNT; i++) {
        const json_t *carrier =
            json_object_get(json_object_get(object, "windows"), flavour_names[i]);
        stack.carriers[i].probed = carrier != NULL;
        problem = carrier ? decode_members(carrier, carrier_members, &stack.carriers[i]) : NULL;
    }
    if (problem || !stack.transport)
        return or_else(problem, "a stack has no \"transport\"");
    struct stack *earlier = run_stack(run, stack.transport);
    if (earlier)
        *earlier = stack;
    else
        PUSH(&run->stacks, stack);
    return NULL;
}

json_t *encode_case(const struct test_case *each)
{
    return encode_members(json_object(), case_members, each);
}

const char *decode_case(struct run *run, const json_t *object)
{
    struct test_case each = {0};
    const char *problem = decode_members(object, case_members, &each);

    if (problem || !each.id)
        return or_else(problem, "a case has no \"id\"");
    run_add_case(run, &each);
    return NULL;
}

static void encode_failures(json_t *object, const struct failures *failures, bool judged)
{
    if (failures->count == 0)
        return;
    json_t *list = json_array();
    FOR_EACH (failure, failures) {
        json_t *item = encode_members(json_object(), failure_members, failure);
        json_array_append_new(list, judged ? encode_members(item, judged_failure_members, failure)
                                           : item);
    }
    json_object_set_new(object, "failures", list);
}

static const char *decode_failures(const json_t *object, struct failures *failures)
{
    const json_t *list = json_object_get(object, "failures");

    for (size_t i = 0; i < json_array_size(list); i++) {
        struct failure failure = {0};
        const char *problem =
            or_else(decode_members(json_array_get(list, i), failure_members, &failure),
                    decode_members(json_array_get(list, i), judged_failure_members, &failure));
        if (problem || !rc_is_failure(failure.outcome))
            return or_else(problem, "a failure needs an \"outcome\" that is one");
        PUSH(failures, failure);
    }
    return NULL;
}

json_t *encode_observation(const struct observation *observation)
{
    json_t *object = encode_members(json_object(), observation_members, observation);

    encode_failures(object, &details_of(observation)->failures, false);
    return encode_members(object, details_members, details_of(observation));
}

const char *decode_observation(struct run *run, const json_t *object)
{
    static const struct details none;
    struct observation observation = {0};
    struct details details = none;
    const char *problem = or_else(decode_members(object, observation_members, &observation),
                                  or_else(decode_members(object, details_members, &details),
                                          decode_failures(object, &details.failures)));

    if (problem)
        return problem;
    if (!observation.id || !json_object_get(object, "outcome") ||
        !run_stack(run, observation.transport) ||
        rc_is_failure(observation.outcome) != (details.failures.count > 0))
        return "an observation needs an \"id\", a known \"transport\", and an \"outcome\" that "
               "agrees with its \"failures\"";
    if (memcmp(&details, &none, sizeof none) != 0)
        *details_for(&observation) = details;
    run_observe(run, &observation);
    return NULL;
}

json_t *encode_origins(const struct observation *observation)
{
    return encode_members(json_object(), origins_members, observation);
}

const char *decode_origins(struct run *run, const json_t *object)
{
    struct observation seen = {0};
    const char *problem = decode_members(object, origins_members, &seen);

    if (problem || !seen.id || !run_set_origins(run, seen.transport, seen.id, seen.origins))
        return or_else(problem, "\"holds\" needs the \"id\" and \"transport\" of an observation");
    return NULL;
}

json_t *encode_result(const struct stack *stack, const struct result *result)
{
    const struct diagnosis *diagnosis = diagnosis_of(result);
    json_t *object = encode_members(json_object(), result_members, result);

    json_object_set_new(object, "np",
                        json_integer((json_int_t)(result->ranks ? result->ranks : stack->np)));
    json_object_set_new(object, "path",
                        json_string(path_names[stack->carriers[result->flavour].path]));
    json_object_set_new(object, "message", json_string(""));
    /* Most results have the first flavour, which is what a reader takes a missing one for. */
    if (result->flavour == FLAVOUR_CREATE)
        json_object_del(object, "flavour");
    if (!result->diagnosis)
        return object;
    encode_members(object, failure_members + 1, &diagnosis->worst);
    encode_members(encode_members(object, diagnosis_members, diagnosis), explanation_members,
                   &diagnosis->why);
    /* A thousand cases may be left out for one failure, whose own result has these texts. */
    if (result->omitted) {
        json_object_del(object, "reason");
        json_object_del(object, "avoid");
        json_object_del(object, "link");
    }
    encode_failures(object, &diagnosis->failures, true);
    return object;
}

const char *decode_result(const struct run *run, const json_t *object, struct result *result)
{
    static const struct diagnosis none;
    struct diagnosis diagnosis = none;
    const char *problem = decode_members(object, result_members, result);

    problem = or_else(problem, decode_members(object, failure_members + 1, &diagnosis.worst));
    problem = or_else(problem, decode_members(object, diagnosis_members, &diagnosis));
    problem = or_else(problem, decode_members(object, explanation_members, &diagnosis.why));
    problem = or_else(problem, decode_failures(object, &diagnosis.failures));
    if (problem)
        return problem;
    if (!result->id || !json_object_get(object, "outcome") || !json_object_get(object, "verdict"))
        return "a result needs an \"id\", an \"outcome\" and a \"verdict\"";
    if (!run_stack(run, result->transport))
        return format("the result of %s names a transport that \"stacks\" does not list",
                      result->id);
    diagnosis.worst.message = or_else(diagnosis.worst.message, NULL);
    /* Padding that differs would only keep an empty diagnosis. */
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c) */
    if (rc_is_failure(result->outcome) || memcmp(&diagnosis, &none, sizeof none) != 0) {
        diagnosis.worst.outcome = result->outcome;
        *diagnosis_for(result) = diagnosis;
    }
    return NULL;
}

json_t *encode_finding(const struct finding *finding)
{
    return encode_members(encode_members(json_object(), finding_members, finding), usage_members,
                          &finding->usage);
}

json_t *encode_judged_finding(const struct finding *finding)
{
    return encode_members(encode_members(encode_finding(finding), verdict_members, finding),
                          explanation_members, &finding->why);
}

const char *decode_finding(struct run *run, const json_t *object)
{
    struct finding finding = {.frames = "", .verdict = VERDICT_NEW};
    const char *problem = decode_members(object, finding_members, &finding);

    problem = or_else(problem, decode_members(object, usage_members, &finding.usage));
    problem = or_else(problem, decode_members(object, verdict_members, &finding));
    problem = or_else(problem, decode_members(object, explanation_members, &finding.why));
    if (problem)
        return problem;
    if (!finding.kind || !finding.owner || !finding.id || !run_stack(run, finding.transport))
        return "a finding needs a \"kind\", \"owner\" and \"id\", and a known \"transport\"";
    PUSH(&run->findings, finding);
    return NULL;
}

json_t *encode_warning(const struct warning *warning)
{
    return encode_members(json_object(), warning_members, warning);
}

const char *decode_warning(struct run *run, const json_t *object)
{
    struct warning warning = {0};
    const char *problem = decode_members(object, warning_members, &warning);

    if (problem || !warning.name || !warning.symptom || !run_stack(run, warning.transport))
        return or_else(problem,
                       "a warning needs a \"name\", a \"symptom\" and a known \"transport\"");
    PUSH(&run->warnings, warning);
    return NULL;
}

static int add_piece(const char *bytes, size_t count, void *text)
{
    text_add_bytes(text, bytes, count);
    return 0;
}

void add_json(struct text *text, json_t *object)
{
    json_dump_callback(object, add_piece, text, JSON_PRESERVE_ORDER | JSON_COMPACT);
    json_decref(object);
}
