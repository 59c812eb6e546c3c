/* Memory with guard bytes on both sides, which Valgrind treats as out of bounds. */
#ifndef RC_BUFFER_H
#define RC_BUFFER_H

#include <stdbool.h>
#include <stddef.h>

enum { RC_GUARD_BYTES = 64 };

/* `bytes` zeroed bytes between guards. */
void *rc_buffer_new(size_t bytes);
/* Checks the guards, then frees. `role` names the buffer in a failure: "origin", "result". */
void rc_buffer_free(void *buffer, size_t bytes, const char *role);
/* While it is wanted, this thread's freed buffers come back as its new ones of the same size. */
void rc_buffers_reuse(bool wanted);

/* For memory from elsewhere, with RC_GUARD_BYTES to spare before and after it. */
void rc_guards_set(void *memory, size_t bytes);
void rc_guards_check(void *memory, size_t bytes, const char *role);
void rc_guards_lift(void *memory, size_t bytes);

#endif
