#include "harness/store/codec.h"

#include <string.h>

struct member {
    const char *key;
    enum { TEXT, NUMBER, OPTIONAL_NUMBER, FLAG } type;
    size_t offset;
};

/* clang-format off */
#define MEMBER(record, name, type) {#name, type, offsetof(struct record, name)}
/* clang-format on */

static const struct member header_members[] = {
    MEMBER(run, complete, FLAG),
    MEMBER(run, suite, TEXT),
    MEMBER(run, host, TEXT),
    MEMBER(run, started, TEXT),
    MEMBER(run, seconds, NUMBER),
    MEMBER(run, command, TEXT),
    MEMBER(run, environment, TEXT),
    MEMBER(run, level, TEXT),
    MEMBER(run, plan, TEXT),
    MEMBER(run, seed, TEXT),
    MEMBER(run, shard, OPTIONAL_NUMBER),
    MEMBER(run, shards, OPTIONAL_NUMBER),
    MEMBER(run, strict, FLAG),
    {0},
};

static const struct member stack_members[] = {
    MEMBER(stack, transport, TEXT), MEMBER(stack, state, TEXT),
    MEMBER(stack, problem, TEXT),   MEMBER(stack, mpi, TEXT),
    MEMBER(stack, title, TEXT),     MEMBER(stack, version, TEXT),
    MEMBER(stack, library, TEXT),   MEMBER(stack, library_path, TEXT),
    MEMBER(stack, valgrind, TEXT),  MEMBER(stack, arch, TEXT),
    MEMBER(stack, placement, TEXT), MEMBER(stack, command, TEXT),
    MEMBER(stack, options, TEXT),   MEMBER(stack, stale, TEXT),
    MEMBER(stack, np, NUMBER),      MEMBER(stack, nodes, NUMBER),
    MEMBER(stack, planned, NUMBER), MEMBER(stack, requested, FLAG),
    MEMBER(stack, finished, FLAG),  {0},
};

static const struct member carrier_members[] = {
    MEMBER(carrier, path, TEXT),
    MEMBER(carrier, facts, TEXT),
    MEMBER(carrier, problem, TEXT),
    {0},
};

static const struct member result_members[] = {
    MEMBER(result, id, TEXT),
    MEMBER(result, transport, TEXT),
    MEMBER(result, flavour, TEXT),
    MEMBER(result, valgrind_checked, FLAG),
    MEMBER(result, advisory, FLAG),
    MEMBER(result, at_startup, FLAG),
    {0},
};

static const struct member detail_members[] = {
    MEMBER(detail, message, TEXT),
    MEMBER(detail, check, TEXT),
    MEMBER(detail, call, TEXT),
    MEMBER(detail, signal, TEXT),
    MEMBER(detail, backtrace, TEXT),
    MEMBER(detail, again, TEXT),
    MEMBER(detail, log, TEXT),
    MEMBER(detail, program, TEXT),
    MEMBER(detail, bytes, OPTIONAL_NUMBER),
    {0},
};

static const struct member explanation_members[] = {
    MEMBER(explanation, reason, TEXT),
    MEMBER(explanation, link, TEXT),
    MEMBER(explanation, entry, TEXT),
    MEMBER(explanation, note, TEXT),
    {0},
};

static const struct member finding_members[] = {
    MEMBER(finding, kind, TEXT),
    MEMBER(finding, bytes, NUMBER),
    MEMBER(finding, blocks, NUMBER),
    MEMBER(finding, owner, TEXT),
    MEMBER(finding, part, TEXT),
    MEMBER(finding, phase, TEXT),
    MEMBER(finding, nature, TEXT),
    MEMBER(finding, frames, TEXT),
    MEMBER(finding, call, TEXT),
    MEMBER(finding, transport, TEXT),
    MEMBER(finding, id, TEXT),
    MEMBER(finding, ranks, NUMBER),
    MEMBER(finding, cycles, OPTIONAL_NUMBER),
    MEMBER(finding, at_startup, FLAG),
    MEMBER(finding, message, TEXT),
    MEMBER(finding, backtrace, TEXT),
    MEMBER(finding, suppression, TEXT),
    MEMBER(finding, again, TEXT),
    {0},
};

static void set_text(json_t *object, const char *key, const char *text)
{
    if (text)
        json_object_set_new(object, key, json_string(printable(text)));
}

static json_t *encode(json_t *object, const struct member *member, const void *record)
{
    for (; member->key; member++) {
        const void *value = (const char *)record + member->offset;
        if (member->type == TEXT)
            set_text(object, member->key, *(const char *const *)value);
        else if (member->type == FLAG)
            json_object_set_new(object, member->key, json_boolean(*(const bool *)value));
        else if (member->type == NUMBER || *(const uint64_t *)value)
            json_object_set_new(object, member->key,
                                json_integer((json_int_t) * (const uint64_t *)value));
    }
    return object;
}

static const char *decode(const json_t *object, const struct member *member, void *record)
{
    if (!json_is_object(object))
        return "expected an object";
    for (; member->key; member++) {
        const json_t *json = json_object_get(object, member->key);
        void *value = (char *)record + member->offset;
        if (!json || json_is_null(json))
            continue;
        if (member->type == TEXT && json_is_string(json))
            *(const char **)value = printable(json_string_value(json));
        else if (member->type == FLAG && json_is_boolean(json))
            *(bool *)value = json_is_true(json);
        else if (member->type != TEXT && member->type != FLAG && json_is_integer(json) &&
                 json_integer_value(json) >= 0)
            *(uint64_t *)value = (uint64_t)json_integer_value(json);
        else
            return format("\"%s\" has a value of the wrong type", member->key);
    }
    return NULL;
}

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

json_t *encode_header(const struct run *run)
{
    return encode(json_pack("{si}", "format", RUN_FORMAT), header_members, run);
}

const char *decode_header(struct run *run, const json_t *object)
{
    const json_int_t version = json_integer_value(json_object_get(object, "format"));

    if (version > RUN_FORMAT)
        return format("the run has format %lld; this rmacheck reads up to %d, so use a newer one",
                      (long long)version, RUN_FORMAT);
    return version < 1 ? "\"format\" is missing; this is not a stored run"
                       : decode(object, header_members, run);
}

json_t *encode_stack(const struct stack *stack)
{
    json_t *object = encode(json_object(), stack_members, stack);
    json_t *windows = json_object();

    for (size_t i = 0; i < FLAVOUR_COUNT; i++)
        if (stack->carriers[i].path)
            json_object_set_new(windows, flavour_names[i],
                                encode(json_object(), carrier_members, &stack->carriers[i]));
    json_object_set_new(object, "windows", windows);
    return object;
}

const char *decode_stack(struct run *run, const json_t *object)
{
    struct stack stack = {
        .state = "usable", .mpi = "unknown", .title = "unknown MPI", .version = "0"};
    const char *problem = decode(object, stack_members, &stack);

    for (size_t i = 0; !problem && i < FLAVOUR_COUNT; i++) {
        const json_t *carrier =
            json_object_get(json_object_get(object, "windows"), flavour_names[i]);
        problem = carrier ? decode(carrier, carrier_members, &stack.carriers[i]) : NULL;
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

json_t *encode_result(const struct stack *stack, const struct result *result)
{
    json_t *object = encode(json_object(), result_members, result);

    json_object_set_new(object, "np", json_integer((json_int_t)stack->np));
    set_text(object, "pass", result->from_valgrind ? "valgrind" : "native");
    set_text(object, "path", result_path(stack, result));
    set_text(object, "outcome", outcome_names[result->outcome]);
    set_text(object, "verdict", verdict_names[result->verdict]);
    set_text(object, "message", "");
    if (result->detail)
        encode(encode(object, detail_members, result->detail), explanation_members,
               &result->detail->why);
    return object;
}

static const char *decode_detail(struct result *result, const json_t *object)
{
    static const struct detail none;
    struct detail detail = none;
    const char *problem = or_else(decode(object, detail_members, &detail),
                                  decode(object, explanation_members, &detail.why));

    detail.message = or_else(detail.message, NULL);
    if (memcmp(&detail, &none, sizeof none) != 0)
        *detail_for(result) = detail;
    return problem;
}

const char *decode_result(struct run *run, const json_t *object)
{
    const int outcome = name_index(outcome_names, OUTCOME_COUNT, text_at(object, "outcome"));
    const int verdict = name_index(verdict_names, VERDICT_COUNT, text_at(object, "verdict"));
    struct result result = {.from_valgrind = equal(text_at(object, "pass"), "valgrind")};
    const char *problem =
        or_else(decode(object, result_members, &result), decode_detail(&result, object));

    if (problem)
        return problem;
    if (!result.id || outcome < 0 || verdict < 0)
        return "a result needs an \"id\", and a known \"outcome\" and \"verdict\"";
    if (!run_stack(run, result.transport))
        return format("the result of %s names a transport that \"stacks\" does not list",
                      result.id);
    result.outcome = (enum outcome)outcome;
    result.verdict = (enum verdict)verdict;
    run_add_result(run, &result);
    return NULL;
}

json_t *encode_finding(const struct finding *finding)
{
    json_t *object = encode(json_object(), finding_members, finding);

    set_text(object, "verdict", verdict_names[finding->verdict]);
    return encode(object, explanation_members, &finding->why);
}

const char *decode_finding(struct run *run, const json_t *object)
{
    const int verdict = name_index(verdict_names, VERDICT_COUNT, text_at(object, "verdict"));
    struct finding finding = {.frames = "", .phase = "unknown", .nature = "unknown"};
    const char *problem = or_else(decode(object, finding_members, &finding),
                                  decode(object, explanation_members, &finding.why));

    if (problem)
        return problem;
    if (!finding.kind || !finding.owner || !finding.id || verdict < 0 ||
        !run_stack(run, finding.transport))
        return "a finding needs a \"kind\", \"owner\" and \"id\", and a known \"verdict\" and "
               "\"transport\"";
    finding.verdict = (enum verdict)verdict;
    PUSH(&run->findings, finding);
    return NULL;
}

static int add_piece(const char *bytes, size_t count, void *text)
{
    text_add_bytes(text, bytes, count);
    return 0;
}

void add_json(struct text *text, json_t *object)
{
    json_dump_callback(object, add_piece, text, JSON_PRESERVE_ORDER);
    json_decref(object);
}
