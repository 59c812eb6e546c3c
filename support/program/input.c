#include "support/program/input.h"

#include "support/runtime/check.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct fz_input fz_input_read(const char *path)
{
    struct fz_input input = {0};

    if (!path)
        return input;

    FILE *file = fopen(path, "r");

    if (!file)
        rc_die("%s: %s", path, strerror(errno));

    /* Not getdelim: UCX can give the C library another malloc than this program has, so we must
     * not free what the C library has allocated. */
    for (size_t capacity = BUFSIZ; !feof(file); capacity *= 2) {
        char *larger = realloc(input.text, capacity + 1);

        if (!larger || ferror(file))
            rc_die("%s: %s", path, strerror(errno));
        input.text = larger;
        input.bytes += fread(input.text + input.bytes, 1, capacity - input.bytes, file);
        input.text[input.bytes] = '\0';
    }
    fclose(file);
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

static struct fz_program generate(const char *name, uint64_t number)
{
    static const char *const series[] = {"context/", "sequence/", "checked/", "ranks/"};

    if (!strchr(name, '/'))
        return fz_generate(number);
    for (size_t i = 0; i < RC_COUNT(series); i++)
        if (strncmp(name, series[i], strlen(series[i])) == 0)
            return fz_generate_context(rc_mix(number, i), i > 0);
    rc_die("c_fuzz has no program %s", name);
}

/* The input of a run that release 0.2.0 stored may end with lines that are for larger jobs. */
static struct fz_input up_to_ranks(struct fz_input input, unsigned ranks)
{
    static const char key[] = "from_ranks";
    const char *least = fz_input_next(&input, key, NULL);

    if (least && strtoul(least, NULL, 10) > ranks)
        input.bytes = (size_t)(least - input.text) - sizeof key;
    return input;
}

bool fz_input_program(const struct fz_input *input, const char *name, unsigned ranks,
                      struct fz_program *program)
{
    const uint64_t number = strtoull(strchr(name, '/') ? strchr(name, '/') + 1 : name, NULL, 10);
    const char *text = fz_input_next(input, "program", NULL);
    const bool listed = text != NULL;

    for (uint64_t i = 0; text && i < number; i++)
        text = fz_input_next(input, "program", text);
    if (listed && !text)
        rc_die("--input lists no program %" PRIu64, number);
    if (!listed)
        *program = generate(name, number);
    else if (fz_parse(text, program))
        rc_die("program %" PRIu64 " of --input has %s", number, fz_parse(text, program));
    program->ranks = program->ranks < ranks ? program->ranks : ranks;
    const struct fz_input steering = up_to_ranks(*input, ranks);
    /* Taking a step out can make an assert true, which may be avoided in its turn. */
    for (bool changed = !listed; changed;)
        changed = fz_steer(&steering, program);
    return listed;
}
