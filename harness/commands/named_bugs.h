/* --bug: the cases of known bugs, and whether those are still there. */
#ifndef HARNESS_NAMED_BUGS_H
#define HARNESS_NAMED_BUGS_H

#include "harness/commands/options.h"
#include "harness/judge/sources.h"

/* The entries of the library that have one of the names. Rejects a name that none has. */
struct entries named_bugs(const struct strings *names, const struct sources *sources,
                          const char *mpi);

/* The cases that the options select. Those of --bug are of the quick level, unless the full one is
 * asked for or only it has any; only they need `mpi`. */
struct plan plan_asked_for(const struct options *options, const struct strings *patterns,
                           const char *mpi);

/* The run has been judged by `sources`. */
void write_fate_of_bugs(const struct run *run, const struct options *options,
                        const struct sources *sources);

/* Rather than for cases by pattern, trait or bug. A shard is a share of the whole level. */
bool asks_for_whole_level(const struct options *options, const struct strings *patterns);

#endif
