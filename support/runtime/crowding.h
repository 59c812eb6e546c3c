/* Keeps a run bounded when ranks have to share cores.
 *
 * A rank that polls without yielding holds its core for a whole time slice, milliseconds, at every
 * message. A thread that does nothing but nap makes the kernel choose again each time it wakes. */
#ifndef RC_CROWDING_H
#define RC_CROWDING_H

/* Call between cases. Starts that thread once this rank spends much of its time waiting for a core.
 */
void rc_crowding_check(void);
void rc_crowding_end(void);

#endif
