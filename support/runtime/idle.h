/* Lets a stalled rank give up its core whenever a poll of its library has found nothing.
 *
 * Time in which a rank has no core does not count towards a hang. Hanging ranks that spin would
 * take the cores from each other, so that ten launches side by side cost ten time-outs. A rank that
 * yields could have run, and its time does count; see core_wait.h.
 *
 * With RMACHECK_CROWDED set, a rank yields before it has stalled. That is for a library which has
 * no such setting of its own, and would spin for a whole time slice at each message. */
#ifndef RC_IDLE_H
#define RC_IDLE_H

/* For programs that are linked with their MPI library. */
void rc_yield_when_idle(void);

#endif
