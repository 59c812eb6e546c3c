/* The file that --input names; docs/fuzzing.md has its format. */
#ifndef FZ_INPUT_H
#define FZ_INPUT_H

#include "support/program/program.h"

struct fz_input {
    char *text; /* its lines, each ended by a NUL */
    size_t bytes;
};

/* An empty one from NULL. Ends the program if the file cannot be read. */
struct fz_input fz_input_read(const char *path);
void fz_input_free(struct fz_input *input);
/* What follows `key` and a blank in the next such line after `previous`, or in the first. */
const char *fz_input_next(const struct fz_input *input, const char *key, const char *previous);

/* For a case "NUMBER" or "SERIES/NUMBER" of c_fuzz: the listed program of that number or, if there
 * is no list, the generated one, steered. Returns whether it was listed. */
bool fz_input_program(const struct fz_input *input, const char *name, unsigned ranks,
                      struct fz_program *program);

/* steer.c. Takes out what the input says to avoid, and returns whether there was any. */
bool fz_steer(const struct fz_input *input, struct fz_program *program);

#endif
