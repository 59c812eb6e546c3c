/* The command line. Options may take two values and start with one dash, as mpiexec's do, which is
 * why getopt does not read them. */
#ifndef HARNESS_OPTIONS_H
#define HARNESS_OPTIONS_H

#include "harness/detect/transport.h"
#include "harness/fuzz/fuzz.h"
#include "harness/launch/site.h"

enum command_bit {
    FOR_RUN = 1 << 0,
    FOR_EXEC = 1 << 1,
    FOR_TRANSPORTS = 1 << 2,
    FOR_LIST = 1 << 3,
    FOR_ACCEPT = 1 << 4,
    FOR_DIFF = 1 << 5,
    FOR_REPORT = 1 << 6,
    FOR_LEAKS = 1 << 7,
    FOR_FUZZ = 1 << 8,
    FOR_REPRO = 1 << 9,
    FOR_JUDGE = 1 << 10,
    FOR_AUDIT = 1 << 11,
    FOR_BUGS = 1 << 12,
    FOR_CHECK = 1 << 13,
    FOR_ADVISE = 1 << 14,
};

struct options {
    struct strings words; /* all of them, as given after the command */
    struct strings operands;
    struct site_request site;
    struct fuzz_request fuzz;
    struct strings transports;
    struct strings variants;
    struct strings bugs;
    struct strings silenced;
    struct strings expected;
    struct strings definitions;
    const char *baseline;
    const char *level;
    const char *where;
    const char *out;
    const char *by;
    const char *only;
    const char *pages;
    const char *reason;
    const char *suppressions;
    uint64_t jobs; /* 0 unless it is given */
    uint64_t shard;
    uint64_t shards;
    bool fail_fast;
    bool among_all;
    bool bisect;
    bool strict;
    bool no_expected;
    bool resume;
    bool no_sampling;
    bool no_mpi;
    bool json;
    bool names;
    bool coverage;
    bool omissions;
    bool vocabulary;
    bool traits;
    bool under_valgrind;
    bool table;
    bool help;
    bool selects_as_before; /* in a resumed run: the patterns are those that it was started with */
    bool describes_run;     /* some word says what to run, rather than where or how to judge it */
};

/* Rejects what the command does not take. For exec and advise, the first operand ends the options.
 */
struct options options_parse(enum command_bit command, const struct strings *words);
void options_print(enum command_bit command);

struct job_options options_for_jobs(const struct options *options);

/* The transports and variants that the options ask for. */
struct transport_request options_transports(const struct options *options,
                                            enum command_bit command);

/* Loads the files given with --definitions, and the *.conf files in each --expected directory. */
void options_load_definitions(const struct options *options);
/* By a pattern, --where or --shard. */
bool options_leave_cases_out(const struct options *options);

#endif
