#include "harness/commands/options.h"

#include "common/pattern.h"
#include "common/vocabulary.h"
#include "harness/base/definitions.h"
#include "harness/base/files.h"
#include "harness/base/spelling.h"
#include "harness/commands/mpi_names.h"
#include "harness/commands/named_bugs.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum type {
    FLAG,
    TEXT,
    LIST,
    NAMES,
    TRAITS,
    MCA,
    ENV,
    RANKS,
    PER_NODE,
    JOBS,
    NUMBER,
    SECONDS,
    SHARD
};

enum {
    LAUNCHING = FOR_RUN | FOR_EXEC | FOR_FUZZ | FOR_TRANSPORTS | FOR_BUGS | FOR_ADVISE,
    TESTING = FOR_RUN | FOR_EXEC | FOR_FUZZ,
    JUDGING = TESTING | FOR_JUDGE,
    EVERY = 0xffff
};

#define AT(member) offsetof(struct options, member)

static const struct option {
    const char *names;
    const char *value;
    enum type type;
    unsigned commands;
    size_t offset;
    const char *help;
} table[] = {
    {"--transport", "NAME,...", NAMES, LAUNCHING | FOR_REPRO | FOR_CHECK, AT(transports),
     "a named transport, or all; repeatable"},
    {"--variant", "NAME,...", NAMES, LAUNCHING & ~FOR_ADVISE, AT(variants),
     "also with settings that switch the library's code paths; or all, quick or none"},
    {"--among-all", NULL, FLAG, FOR_RUN | FOR_CHECK, AT(among_all),
     "for make check: sm is run too, so skip the cases that would not use this transport"},
    {"-mca --mca", "KEY VALUE", MCA, LAUNCHING, 0,
     "as Open MPI takes them; OMPI_MCA_* and FI_PROVIDER count too"},
    {"-np -n --np", "N", RANKS, LAUNCHING, 0,
     "ranks; the default is 2 on one node, and up to 8 over several"},
    {"-N -ppn --ppn", "N", PER_NODE, LAUNCHING, 0, "ranks on each node"},
    {"--host -host -H", "A,B", TEXT, LAUNCHING, AT(site.hosts),
     "hosts, each with an optional :SLOTS"},
    {"--hostfile -hostfile", "FILE", TEXT, LAUNCHING, AT(site.hostfile),
     "hosts, in Open MPI's or MPICH's syntax"},
    {"--mpiexec", "COMMAND", TEXT, LAUNCHING, AT(site.mpiexec),
     "another launcher than the configured one, with its flags"},
    {"--env", "NAME=VALUE", ENV, LAUNCHING, 0, "set for the ranks only; repeatable"},
    {"--no-valgrind", NULL, FLAG, TESTING, AT(site.no_valgrind), "the native pass alone"},
    {"--valgrind", "PATH", TEXT, TESTING, AT(site.valgrind),
     "another Valgrind than the configured one"},
    {"--level", "LEVEL", TEXT, TESTING | FOR_LIST | FOR_ADVISE, AT(level),
     "smoke for each commit, quick (the default), or full for nightly runs"},
    {"--where", "TRAITS", TRAITS, FOR_RUN | FOR_LIST | FOR_ADVISE, AT(where),
     "the cases of any level with these traits, like 'call=put type=int64'"},
    {"--bug", "NAME,...", NAMES, FOR_RUN | FOR_LIST, AT(bugs),
     "the cases of a known bug; repeatable"},
    {"--bisect", NULL, FLAG, FOR_RUN | FOR_EXEC, AT(bisect),
     "for git bisect run: --no-expected, and 125 where nothing could be tested"},
    {"--expected", "DIR", LIST, LAUNCHING | FOR_ACCEPT | FOR_JUDGE | FOR_AUDIT | FOR_LIST,
     AT(expected), "a site's expected files and *.conf definitions; repeatable"},
    {"--no-expected", NULL, FLAG, JUDGING, AT(no_expected), "judge by the standard alone"},
    {"--baseline", "RUN_DIR", TEXT, FOR_RUN | FOR_JUDGE | FOR_ACCEPT, AT(baseline),
     "also judge against that earlier run: only what got worse is new"},
    {"--definitions", "FILE", LIST, LAUNCHING | FOR_LEAKS, AT(definitions),
     "more transports, launchers or owners; repeatable"},
    {"--out", "DIR", TEXT, JUDGING | FOR_REPORT | FOR_REPRO | FOR_CHECK | FOR_ADVISE, AT(out),
     "where results and reports go"},
    {"--fail-fast", NULL, FLAG, TESTING, AT(fail_fast), "stop at the first new failure"},
    {"--strict", NULL, FLAG, JUDGING, AT(strict),
     "also fail if a known bug is gone, or nothing shows which transport was used"},
    {"--silence", "NAME", LIST, FOR_EXEC | FOR_JUDGE | FOR_ADVISE, AT(silenced),
     "make no warning or note of that name about a program; repeatable"},
    {"--resume", NULL, FLAG, FOR_RUN, AT(resume), "finish the run in --out DIR"},
    {"--shard", "I/N", SHARD, FOR_RUN, 0, "run share I of N, from 1; shards may use one --out DIR"},
    {"--no-sampling", NULL, FLAG, TESTING, AT(no_sampling),
     "leave out no case that others stand for, natively or under Valgrind"},
    {"-j --jobs", "N", JOBS, TESTING, 0,
     "at most N launches at a time; by default, run uses all its cores"},
    {"--timeout", "S", SECONDS, LAUNCHING | FOR_REPRO, AT(site.timeout),
     "seconds without progress that make a hang (10)"},
    {"--seed", "N", NUMBER, FOR_FUZZ, AT(fuzz.seed),
     "which programs; the default follows the clock"},
    {"--seconds", "S", SECONDS, FOR_FUZZ, AT(fuzz.seconds),
     "for each transport; 60, unless --programs is given"},
    {"--programs", "N", NUMBER, FOR_FUZZ, AT(fuzz.programs), "stop after this many"},
    {"--no-steering", NULL, FLAG, FOR_FUZZ, AT(fuzz.no_steering),
     "do not avoid what the expected files know"},
    {"--under-valgrind", NULL, FLAG, FOR_FUZZ, AT(fuzz.under_valgrind),
     "run the programs under Valgrind"},
    {"--no-mpi", NULL, FLAG, FOR_EXEC, AT(no_mpi), "run the program once, without a launcher"},
    {"--names", NULL, FLAG, FOR_TRANSPORTS, AT(names),
     "only the names that are defined; launches nothing"},
    {"--traits", NULL, FLAG, FOR_LIST, AT(traits), "each case's traits too"},
    {"--under-valgrind", NULL, FLAG, FOR_LIST, AT(under_valgrind),
     "only those that also run under Valgrind"},
    {"--coverage", NULL, FLAG, FOR_LIST, AT(coverage), "a Markdown table of the tests"},
    {"--omissions", NULL, FLAG, FOR_LIST, AT(omissions),
     "a Markdown table of what a run leaves out"},
    {"--vocabulary", NULL, FLAG, FOR_LIST, AT(vocabulary), "Markdown tables of the traits"},
    {"--table", NULL, FLAG, FOR_BUGS, AT(table),
     "the shipped bugs that no release has fixed, as Markdown; launches nothing"},
    {"--by", "bug|case", TEXT, FOR_DIFF, AT(by),
     "by default, case for two runs of one branch and transport, and otherwise bug"},
    {"--pages", "DIR", TEXT, FOR_BUGS, AT(pages),
     "write a page to file upstream for each bug of the newest releases; launches nothing"},
    {"--only", "leaks", TEXT, FOR_ACCEPT, AT(only), "leaks alone, as an exact baseline"},
    {"--reason", "TEXT", TEXT, FOR_ACCEPT, AT(reason), "needed for anything but a leak"},
    {"--json", NULL, FLAG, FOR_LEAKS | FOR_BUGS, AT(json), "as JSON, worst first"},
    {"--suppressions", "FILE", TEXT, FOR_LEAKS | FOR_REPORT, AT(suppressions),
     "write Valgrind suppressions for leaks that are known or do not grow"},
    {"--help -h", NULL, FLAG, EVERY, AT(help), "this text"},
};

void options_print(enum command_bit command)
{
    for (const struct option *option = table; option < table + COUNT(table); option++)
        if (option->commands & command)
            printf("  %-24s %s\n",
                   format("%.*s %s", (int)strcspn(option->names, " "), option->names,
                          or_else(option->value, "")),
                   option->help);
}

static const struct option *option_named(unsigned commands, const char *name)
{
    for (const struct option *option = table; option < table + COUNT(table); option++)
        if (option->commands & commands &&
            strstr(format(" %s ", option->names), format(" %s ", name)))
            return option;
    return NULL;
}

static const char *hint_for_option(enum command_bit command, const char *name)
{
    struct strings names = {0};

    if (option_named(EVERY, name))
        return " (only other commands take it)";
    if (command & LAUNCHING && rc_pattern_matches("{-x,-env,-genv,--export}", name))
        return " (to set a variable for the ranks, give --env NAME=VALUE)";
    if (option_named(command, "--where") && regex_first("^--[a-z]", name)) {
        const char *word = condition_in_traits(format("%s=VALUE", name + 2));
        const size_t length = strcspn(word, "=");
        const struct rc_key *key = rc_key_of(&(struct rc_trait){word, .key_length = length});
        if (key && key->group != RC_ABOUT_STACK)
            return format(" (to choose cases by it, give --where %s=VALUE)", key->name);
    }
    for (const struct option *option = table; option < table + COUNT(table); option++)
        if (option->commands & command)
            PUSH(&names, intern_part(option->names, strcspn(option->names, " ")));
    return did_you_mean(name, &names);
}

static const struct option *find_option(enum command_bit command, const char *name)
{
    const struct option *option = option_named(command, name);

    if (option)
        return option;
    die(STATUS_USAGE, "unknown option %s%s; --help lists them%s", printable(name),
        hint_for_option(command, name),
        command & LAUNCHING ? ", and flags for the launcher go inside --mpiexec" : "");
}

static uint64_t count_from(const char *name, const char *value)
{
    enum { MOST = 1 << 20 };
    uint64_t number = 0;

    if (!parse_number(value, &number) || number < 1 || number > MOST)
        die(STATUS_USAGE, "%s needs a number from 1 to %d, not \"%s\"", name, MOST,
            printable(value));
    return number;
}

static void set_shard(struct options *options, const char *value)
{
    const char *slash = strchr(value, '/');

    if (slash) {
        options->shard = count_from("--shard", intern_part(value, (size_t)(slash - value)));
        options->shards = count_from("--shard", slash + 1);
    }
    if (!slash || options->shard > options->shards)
        die(STATUS_USAGE, "--shard needs I/N with I from 1 to N, not \"%s\"", printable(value));
}

static uint64_t number_from(const char *name, const char *value)
{
    uint64_t number = 0;

    if (!parse_number(value, &number) ||
        number > (equal(name, "--seed") ? UINT32_MAX : PROGRAMS_A_SEED) ||
        (number == 0 && !equal(name, "--seed")))
        die(STATUS_USAGE, "%s needs a whole number %s, not \"%s\"", name,
            equal(name, "--seed") ? "below 2^32" : "from 1 to 10^9", printable(value));
    return number;
}

static double seconds_from(const char *name, const char *value)
{
    char *end = NULL;
    const double seconds = strtod(value, &end);

    if (*end || !(seconds > 0 && seconds < 1e7))
        die(STATUS_USAGE, "%s needs a positive number of seconds, not \"%s\"", name,
            printable(value));
    return seconds;
}

static void add_names(struct strings *list, const char *name, const char *value)
{
    struct strings names = split(value, ", ");

    if (names.count == 0)
        die(STATUS_USAGE, "%s needs a name, not \"%s\"", name, printable(value));
    add_all(list, &names);
    free(names.items);
}

static void add_traits(struct options *options, const char *typed)
{
    const char *condition = condition_in_traits(typed);

    options->where = options->where ? format("%s %s", options->where, condition) : condition;
}

static void set_option(struct options *options, const struct option *option, const char *name,
                       const char *value)
{
    void *member = (char *)options + option->offset;

    if (option->type == ENV && !regex_first("^[A-Za-z_][A-Za-z0-9_]*=", value))
        die(STATUS_USAGE, "--env needs NAME=VALUE, not \"%s\"", printable(value));
    if (!*value)
        die(STATUS_USAGE, "%s needs %s, and it is empty", name, option->value);
    if (option->type == TEXT)
        *(const char **)member = value;
    else if (option->type == LIST)
        PUSH((struct strings *)member, value);
    else if (option->type == NAMES)
        add_names(member, name, value);
    else if (option->type == TRAITS)
        add_traits(options, value);
    else if (option->type == MCA || option->type == ENV)
        setting_put(option->type == MCA ? &options->site.settings.mca : &options->site.settings.env,
                    value);
    else if (option->type == RANKS)
        options->site.np = (int)count_from(name, value);
    else if (option->type == PER_NODE)
        options->site.per_node = (int)count_from(name, value);
    else if (option->type == JOBS)
        options->jobs = count_from(name, value);
    else if (option->type == SECONDS)
        *(double *)member = seconds_from(name, value);
    else if (option->type == NUMBER)
        *(uint64_t *)member = number_from(name, value);
    else
        set_shard(options, value);
}

/* Returns the index of the last word that the option took. */
static size_t take_option(struct options *options, enum command_bit command, size_t index)
{
    const struct strings *words = &options->words;
    const char *word = words->items[index];
    const bool joined_jobs = regex_first("^-j[0-9]+$", word) != NULL;
    const size_t length = joined_jobs ? 2 : strcspn(word, "=");
    const char *name = intern_part(word, length);
    const char *value = word[length] ? word + length + !joined_jobs : NULL;
    const struct option *option = find_option(command, name);

    if (!rc_pattern_matches("--{out,shard,resume,strict,expected,no-expected,baseline}", name))
        options->describes_run = true;
    if (option->type == FLAG) {
        if (value)
            die(STATUS_USAGE, "%s takes no value", name);
        *(bool *)((char *)options + option->offset) = true;
        return index;
    }
    if (index + (value ? 0 : 1) + (option->type == MCA) >= words->count)
        die(STATUS_USAGE, "%s needs %s", name, option->value);
    value = value ? value : words->items[++index];
    if (option->type == MCA && !regex_first("^[A-Za-z0-9_]+$", value))
        die(STATUS_USAGE, "%s needs KEY VALUE, and \"%s\" is no key", name, printable(value));
    if (option->type == MCA)
        value = format("%s=%s", value, words->items[++index]);
    set_option(options, option, name, value);
    return index;
}

static void check_choices(const struct options *options)
{
    if (name_index(level_names, LEVEL_COUNT, options->level) < 0)
        die(STATUS_USAGE, "--level is smoke, quick or full, not \"%s\"", printable(options->level));
    if (options->only && !equal(options->only, "leaks"))
        die(STATUS_USAGE, "--only takes leaks, not \"%s\"", printable(options->only));
    if (options->site.hosts && options->site.hostfile)
        die(STATUS_USAGE, "give --host or --hostfile, not both");
    if (options->baseline && options->fail_fast)
        die(STATUS_USAGE,
            "--fail-fast would stop at a failure that the baseline has too; give one of them");
    if (options->reason && !options->reason[strspn(options->reason, " \t\r\n")])
        die(STATUS_USAGE, "--reason needs TEXT, and it is blank");
}

static bool is_launcher(const char *word)
{
    return regex_first(
               "^(mpiexec|mpirun|orterun|prterun|srun|aprun|jsrun|ibrun)(\\.[a-z0-9]+|_rsh|_mpt)?$",
               base_name(word)) != NULL &&
           !ends_with(word, ".sh");
}

/* Whether the command would take all options of a launcher's command line as they are. */
static bool takes_flags(enum command_bit command, const struct strings *words)
{
    for (size_t i = 0; i < words->count && words->items[i][0] == '-'; i++) {
        const struct option *option = option_named(command, words->items[i]);
        if (!option)
            return false;
        i += (size_t)(option->value != NULL) + (option->type == MCA);
    }
    return !contains(words, ":");
}

/* rmacheck starts the launcher itself, and Valgrind too. Given one as the program, it would check
 * the launcher, or start a job from each rank. */
static void check_program(enum command_bit command, const struct strings *words)
{
    const bool is_wrapped =
        rc_pattern_matches("{env,time,timeout,nice,taskset,numactl}", base_name(words->items[0]));

    for (size_t i = 0; i < (is_wrapped ? words->count : 1); i++) {
        const char *word = words->items[i];
        const struct strings rest = {words->items + i + 1, .count = words->count - i - 1};
        if (equal(base_name(word), "valgrind"))
            die(STATUS_USAGE, "leave out valgrind; rmacheck runs the program under it by itself");
        if (!is_launcher(word))
            continue;
        die(STATUS_USAGE,
            "%s is a launcher, and rmacheck starts that itself. In its place, give: %s",
            printable(word),
            rest.count > 0 && takes_flags(command, &rest) && starts_with(word, "mpi")
                ? printable(shell_join(&rest))
                : format("--mpiexec '%s FLAGS' -np N PROGRAM", printable(word)));
    }
    for (size_t i = 1; i < words->count; i++)
        if (rc_pattern_matches("{--transport,--variant,--no-valgrind,-np,-mca,--mca}",
                               words->items[i]))
            notify("%s goes to the program; rmacheck's own options come before its name",
                   words->items[i]);
}

struct options options_parse(enum command_bit command, const struct strings *words)
{
    struct options options = {.words = *words, .fuzz.seed = (uint32_t)time(NULL), .level = "quick"};
    bool only_operands = false;

    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (!only_operands && equal(word, "--")) {
            only_operands = true;
        } else if (!only_operands && word[0] == '-' && word[1]) {
            i = take_option(&options, command, i);
        } else if (option_named(command, "--where") && regex_first("^[a-z_]+!?=", word)) {
            /* No id starts like that. It is --where without the option, or without its quotes. */
            add_traits(&options, word);
            options.describes_run = true;
        } else {
            PUSH(&options.operands, word);
            options.describes_run = true;
            only_operands = only_operands || command & (FOR_EXEC | FOR_ADVISE);
        }
    }
    check_choices(&options);
    if (command & (FOR_EXEC | FOR_ADVISE) && !options.no_mpi && options.operands.count > 0)
        check_program(command, &options.operands);
    options.no_expected = options.no_expected || options.bisect;
    return options;
}

struct job_options options_for_jobs(const struct options *options)
{
    return (struct job_options){
        .level = (enum level)name_index(level_names, LEVEL_COUNT, options->level),
        .fail_fast = options->fail_fast,
        .no_sampling = options->no_sampling,
        .sm_runs_too = options->among_all};
}

struct transport_request options_transports(const struct options *options, enum command_bit command)
{
    struct transport_request request = {options->transports, options->variants,
                                        options->site.settings, options->among_all};

    if (command != FOR_RUN || request.variants.count > 0)
        return request;
    if (equal(options->level, "full"))
        PUSH(&request.variants, "all");
    else if (equal(options->level, "quick") && asks_for_whole_level(options, &options->operands))
        PUSH(&request.variants, "quick");
    return request;
}

void options_load_definitions(const struct options *options)
{
    FOR_EACH (path, &options->definitions)
        definitions_add_file(*path);
    FOR_EACH (directory, &options->expected) {
        const struct strings paths = list_directory(*directory, ".conf");
        FOR_EACH (path, &paths)
            definitions_add_file(*path);
    }
}

bool options_leave_cases_out(const struct options *options)
{
    return options->operands.count > 0 || options->where || options->shard;
}
