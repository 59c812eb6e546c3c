#include "support/fuzz/input.h"

#include "support/check.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct fz_input fz_input_read(const char *path)
{
    struct fz_input input = {0};
    size_t capacity = 0;

    if (!path)
        return input;

    FILE *file = fopen(path, "r");

    if (!file)
        rc_die("%s: %s", path, strerror(errno));

    const ssize_t length = getdelim(&input.text, &capacity, '\0', file);

    fclose(file);
    input.bytes = length > 0 ? (size_t)length : 0;
    for (size_t i = 0; i < input.bytes; i++)
        if (input.text[i] == '\n' || input.text[i] == '\r')
            input.text[i] = '\0';
    return input;
}

void fz_input_free(struct fz_input *input)
{
    free(input->text);
}

const char *fz_input_next(const struct fz_input *input, const char *key, const char *previous)
{
    const size_t length = strlen(key);
    size_t at = previous ? (size_t)(previous - input->text) + strlen(previous) : 0;

    for (; at < input->bytes; at += strlen(input->text + at) + 1)
        if (strncmp(input->text + at, key, length) == 0 && input->text[at + length] == ' ')
            return input->text + at + length + 1;
    return NULL;
}

bool fz_input_program(const struct fz_input *input, uint64_t number, unsigned ranks,
                      struct fz_program *program)
{
    const char *text = fz_input_next(input, "program", NULL);
    const bool listed = text != NULL;

    for (uint64_t i = 0; text && i < number; i++)
        text = fz_input_next(input, "program", text);
    if (listed && !text)
        rc_die("--input lists no program %" PRIu64, number);
    if (!listed)
        *program = fz_generate(number);
    else if (fz_parse(text, program))
        rc_die("program %" PRIu64 " of --input has %s", number, fz_parse(text, program));
    program->ranks = program->ranks < ranks ? program->ranks : ranks;
    /* Taking a step out can make an assert true, which may be avoided in its turn. */
    for (bool changed = !listed; changed;)
        changed = fz_steer(input, program);
    return listed;
}
