/* Lines of the entries that accept writes. */
#ifndef HARNESS_WRITING_H
#define HARNESS_WRITING_H

#include "harness/model/stack.h"

/* Adds nothing for an empty value. */
void add_line(struct text *text, const char *key, const char *value);

/* Stored text must not turn into several words, or into a pattern that is wider or malformed. */
const char *as_word(const char *text);
const char *one_line(const char *text);

/* The lines that tie an entry to the stack. Start-up's blocks follow the number of ranks, too. */
void add_stack_lines(struct text *text, const struct stack *stack, bool by_ranks);

const char *size_bound(uint64_t bytes);

#endif
