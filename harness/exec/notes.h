/* Reads what the layer noted in the processes of one launch; common/notes.h has the format. */
#ifndef HARNESS_NOTES_H
#define HARNESS_NOTES_H

#include "common/notes.h"
#include "harness/base/text.h"

struct module {
    const char *path;
    uint64_t start;
    uint64_t end;
    uint64_t bias;
};

/* Of a process that started MPI. */
struct notebook {
    struct rc_notebook book;
    struct {
        VECTOR_OF(struct module);
    } modules;
    struct {
        VECTOR_OF(struct rc_note);
    } notes;
};

struct notebooks {
    VECTOR_OF(struct notebook);
};

/* In the order of their ranks. It removes the files. */
struct notebooks notebooks_take(const char *directory);
void notebooks_free(struct notebooks *notebooks);

/* NULL if the address lies in none. */
const struct module *module_at(const struct notebook *notebook, uint64_t address);

#endif
