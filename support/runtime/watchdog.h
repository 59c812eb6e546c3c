/* Names the case and the MPI call that a rank crashed or stalled in. */
#ifndef RC_WATCHDOG_H
#define RC_WATCHDOG_H

#include <stdbool.h>

/* Call again after MPI_Init: libraries install handlers of their own. */
void rc_watchdog_install(void);
void rc_watchdog_case(const char *id);

/* The id of the running case, for debuggers and preloaded layers. */
const char *rc_case_id(void);

/* `call` is source text that starts with the function's name, or NULL between calls. */
void rc_watchdog_call(const char *call);

/* Says that this rank is getting somewhere. RC_MPI does so; long loops without MPI must. */
void rc_progress(void);

/* Whether this rank has gone without progress for long enough to tell the harness. */
bool rc_is_stalled(void);

/* While it is set, this rank only waits for others, however many calls it makes. */
void rc_set_waiting(bool waiting);
/* Says that single calls of this case move gigabytes, and may rightly take minutes. */
void rc_expect_slow_calls(void);

/* Ends the launch after a failure that leaves the ranks out of step. */
_Noreturn void rc_abandon(void);

#endif
