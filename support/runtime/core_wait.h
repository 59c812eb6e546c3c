/* On a busy node a rank may seem to hang when it only gets too little of a core. The harness does
 * not count that time towards a hang, and this is where it is measured. */
#ifndef RC_CORE_WAIT_H
#define RC_CORE_WAIT_H

/* The share of the time since the last call that the main thread wanted a core and had none, from 0
 * to 99. It is safe in a signal handler. */
int rc_percent_without_core(void);

#endif
