/* The JSON form of each part of a run, shared by the journal and results.json. */
#ifndef HARNESS_CODEC_H
#define HARNESS_CODEC_H

#include "harness/model/run.h"

#include <jansson.h>

json_t *encode_header(const struct run *run, int format);
json_t *encode_stack(const struct stack *stack);
json_t *encode_case(const struct test_case *each);
json_t *encode_observation(const struct observation *observation);
json_t *encode_origins(const struct observation *observation);
const char *decode_origins(struct run *run, const json_t *object);

json_t *encode_result(const struct stack *stack, const struct result *result);
json_t *encode_finding(const struct finding *finding);
json_t *encode_judged_finding(const struct finding *finding);
json_t *encode_warning(const struct warning *warning);

/* Each adds to the run, and returns what is wrong with the object, or NULL. Unknown keys are left
 * alone, so that later releases can add some. */
const char *decode_header(struct run *run, const json_t *object);
const char *decode_stack(struct run *run, const json_t *object);
const char *decode_case(struct run *run, const json_t *object);
const char *decode_observation(struct run *run, const json_t *object);
const char *decode_finding(struct run *run, const json_t *object);
const char *decode_warning(struct run *run, const json_t *object);

/* Likewise, but it leaves the result to the caller, who owns its diagnosis. */
const char *decode_result(const struct run *run, const json_t *object, struct result *result);

/* Appends the object as one line, without a newline, and releases it. */
void add_json(struct text *text, json_t *object);

#endif
