/* Lines of the entries that accept writes. */
#ifndef HARNESS_WRITING_H
#define HARNESS_WRITING_H

#include "harness/model/stack.h"

/* Adds nothing for an empty value. */
void add_line(struct text *text, const char *key, const char *value);

/* Text from a stored run may hold blanks, braces or newlines, which would change the meaning of an
 * entry. as_word replaces each with a *, and one_line joins the lines. */
const char *as_word(const char *text);
const char *one_line(const char *text);

/* Adds the lines that limit an entry to this stack, and to those versions unless they are NULL.
 * What start-up allocates depends on the number of ranks, so `by_ranks` adds that too. */
void add_stack_lines(struct text *text, const struct stack *stack, const char *versions,
                     bool by_ranks);

const char *size_bound(uint64_t bytes);

#endif
