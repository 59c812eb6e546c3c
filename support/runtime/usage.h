/* Counts what a case does under Valgrind, so that a leak can be bounded for each call. */
#ifndef RC_USAGE_H
#define RC_USAGE_H

/* `call` is source text that starts with the function's name. */
void rc_usage_count(const char *call);

/* Tells the harness the counts of the case that is ending. */
void rc_usage_record(void);

#endif
