/* Writes the number of the running case into the call stack.
 *
 * Valgrind keeps a stack for every block and every error. With the number spelled out in frames,
 * the one leak check at exit ties each finding to its case; a check after each case would cost a
 * hundred times what the case does. */
#ifndef RC_MARK_H
#define RC_MARK_H

#include <stddef.h>

/* Calls `body` below rc_mark and four frames rc_mark_0 to rc_mark_f, highest digit outermost. */
void rc_mark(size_t number, void (*body)(void *context), void *context);

/* The number that rc_mark was last called with. */
size_t rc_last_mark(void);

#endif
