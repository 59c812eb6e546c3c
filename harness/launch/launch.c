#include "harness/launch/launch.h"

#include "harness/base/files.h"
#include "harness/base/process.h"
#include "harness/launch/sanitizer.h"

#include <stdlib.h>
#include <string.h>

/* How much is kept of the beginning and of the end of what a launch prints. The output of cases is
 * not their result, and a library may print one warning for each of thousands. */
enum { KEPT_OUTPUT_BYTES = 1 << 19, KEPT_OUTPUT_BYTES_OF_CASES = 1 << 15 };

/* What the time-out is multiplied by. */
enum {
    /* Valgrind slows single calls some tenfold, but the time-out has more room than that to spare.
     */
    VALGRIND_FACTOR = 6,
    /* Loading a library from a cold shared file system and wiring up a job give no sign of life,
     * and neither do the launcher's clean-up and Valgrind's leak check. */
    START_FACTOR = 3,
    /* Until its first case no rank tells how long it waits for a core, and on shared cores a dozen
     * other launches may be starting too. */
    SHARED_START_FACTOR = 8,
    /* For cases that say so: one call that moves 2 GiB over TCP on a busy node takes minutes. */
    SLOW_FACTOR = 30,
};

/* After a crash, the rank gets at most this long to write its backtrace before we end the
 * launch. */
static const double backtrace_seconds = 2;
static const double poll_seconds = 0.02;

/* A longer gap between two looks means that the harness itself was suspended, as by a batch system,
 * and then the silence of the ranks says nothing about them. */
static const double suspension_seconds = 2;

/* A hang is named after the call that the ranks wait in. They report that call after a second
 * without progress, or after twenty under Valgrind (see support/runtime/watchdog.c), so no time-out
 * may be shorter than this. */
static const double least_seconds = 1.3;
static const double least_seconds_under_valgrind = 22;

/* A launch may print without end, so only the beginning and the end of its output are kept. */
static void keep_output(struct text *output, char *bytes, size_t count, size_t kept)
{
    for (size_t i = 0; i < count; i++)
        if (!bytes[i])
            bytes[i] = ' ';
    text_add_bytes(output, bytes, count);
    if (output->count <= 3 * kept)
        return;
    static const char gap[] = "\n[output left out]\n";
    char *place = mempcpy(output->items + kept, gap, strlen(gap));
    memmove(place, output->items + output->count - kept, kept + 1);
    output->count = (size_t)(place - output->items) + kept;
}

/* A report may lie in the part of the output that is not kept. */
static void keep_reports(struct launch *launch, const char *bytes, size_t count)
{
    enum { LONGEST_LINE = 1 << 12, MOST_BYTES = 1 << 28 };

    for (const char *end = bytes + count; bytes < end;) {
        const char *newline = memchr(bytes, '\n', (size_t)(end - bytes));
        const char *next = newline ? newline + 1 : end;
        if (launch->line.count < LONGEST_LINE)
            text_add_bytes(&launch->line, bytes, (size_t)((newline ? newline : end) - bytes));
        if (newline && launch->reports.count < MOST_BYTES &&
            launch->is_report(text_view(&launch->line)))
            text_add(&launch->reports, "%s\n", text_view(&launch->line));
        if (newline)
            text_clear(&launch->line);
        bytes = next;
    }
}

static double patience(const struct launch *launch)
{
    const struct stream *stream = &launch->stream;
    const double least = launch->valgrind ? least_seconds_under_valgrind : least_seconds;
    double seconds = launch->site->timeout * (launch->valgrind ? VALGRIND_FACTOR : 1);

    if (launch->without_stream)
        return launch->site->timeout_given ? seconds : 0;
    if (!stream_is_under_way(stream))
        seconds *= START_FACTOR;
    else if (launch->impatient)
        return least;
    if (launch->site->shares_cores && !stream_has_begun(stream))
        seconds *= SHARED_START_FACTOR;
    if (stream_is_slow(stream))
        seconds *= SLOW_FACTOR;
    return seconds > least ? seconds : least;
}

/* The one rule for a hang is that no rank makes progress for the whole time-out. Only time in which
 * the ranks could run counts, so on a busy node a call that needs 3 s of a core is no hang, even if
 * it takes 30 s to get them. */
static double time_to_run(const struct launch *launch, double span)
{
    return span > suspension_seconds ? 0 : span * (1 - stream_share_without_core(&launch->stream));
}

static enum ending look_at(struct launch *launch)
{
    const double time = now();

    if (interrupted())
        return ENDED_INTERRUPTED;
    if (launch->without_stream || !stream_poll(&launch->stream)) {
        launch->silence += time_to_run(launch, time - launch->last_look);
    } else {
        launch->silence = 0;
        if (launch->on_progress && !launch->on_progress(launch, launch->context))
            return ENDED_AFTER_FAILURE;
    }
    launch->last_look = time;
    if (launch->stream.broken && launch->first_failure == 0)
        launch->first_failure = time;
    if (launch->stream.abandoned ||
        (launch->stream.broken && time - launch->first_failure > backtrace_seconds))
        return ENDED_AFTER_FAILURE;
    launch->limit = patience(launch);
    return launch->limit > 0 && launch->silence > launch->limit ? ENDED_STALLED : ENDED_BY_ITSELF;
}

static void finish(struct launch *launch)
{
    FILE *log = fopen(path_join(launch->directory, "output.log"), "we");

    launch->status = launch->process.status;
    if (interrupted())
        launch->ending = ENDED_INTERRUPTED;
    stream_finish(&launch->stream);
    if (log) {
        fprintf(log, "$ %s\n%s", shell_join(&launch->command), text_view(&launch->output));
        fclose(log);
    }
}

bool launch_step(struct launch *launch)
{
    char block[1 << 16];
    const size_t count = process_read(&launch->process, block, sizeof block, poll_seconds);

    if (launch->echoes)
        fwrite(block, 1, count, stdout);
    keep_output(&launch->output, block, count,
                launch->case_count ? KEPT_OUTPUT_BYTES_OF_CASES : KEPT_OUTPUT_BYTES);
    if (launch->is_report)
        keep_reports(launch, block, count);
    if (launch->process.ended) {
        finish(launch);
        return false;
    }
    if (launch->ending == ENDED_BY_ITSELF && now() - launch->last_look >= poll_seconds / 2) {
        launch->ending = look_at(launch);
        if (launch->ending != ENDED_BY_ITSELF)
            process_stop(&launch->process);
    }
    return true;
}

/* A transport's own variables end the prefix, after "env", so these can follow them. */
static void add_sanitizer_variables(struct launch *launch, const struct strings *variables)
{
    if (!launch->transport || launch->transport->settings.env.count == 0)
        PUSH(&launch->command, "env");
    add_all(&launch->command, variables);
    if (!launch->site->local)
        sanitizer_add_host_to_logs(&launch->command);
}

void launch_start(struct launch *launch)
{
    const struct site *site = launch->site;
    struct strings scratch_names = block_words(site->library.family, "scratch-env");
    struct strings prefix = command_prefix(site, launch->transport, launch->np, launch->probing);
    struct strings variables = sanitizer_variables(launch);
    const bool has_prefix = prefix.count > 0;

    if (launch->fast_start)
        command_add_fast_start(&launch->command, site, launch->transport);
    add_all(&launch->command, &prefix);
    free(prefix.items);
    if (has_prefix && variables.count > 0)
        add_sanitizer_variables(launch, &variables);
    make_directories(launch->directory);
    if (launch->valgrind)
        command_add_valgrind(&launch->command, site, launch->directory);
    /* Each case adds backtraces of its own, and Valgrind goes through all of them whenever a
     * plug-in is unloaded, which gets slow. Those of calls to free are needed only to explain an
     * error in a user's program, so the suite's launches do not keep them. */
    if (launch->valgrind && site->valgrind && !launch->without_stream)
        PUSH(&launch->command, "--keep-stacktraces=alloc");
    add_all(&launch->command, &launch->program);
    if (!launch->without_stream) {
        PUSH(&launch->command, "--stream");
        PUSH(&launch->command, launch->directory);
    }
    launch->stream = stream_open(launch->directory, launch->case_count, launch->np);
    launch->process =
        process_start(&(struct process_spec){.command = &launch->command,
                                             .environment = has_prefix ? NULL : &variables,
                                             .scratch_names = &scratch_names,
                                             .remote = !site->local,
                                             .input = launch->input});
    launch->last_look = now();
    free(scratch_names.items);
    free(variables.items);
}

void launch_run(struct launch *launch)
{
    launch_start(launch);
    while (launch_step(launch))
        continue;
}

void launch_cut_short(struct launch *launch)
{
    if (launch->ending == ENDED_BY_ITSELF)
        launch->ending = ENDED_AFTER_FAILURE;
    process_stop(&launch->process);
}

void launch_free(struct launch *launch)
{
    stream_free(&launch->stream);
    text_clear(&launch->output);
    text_clear(&launch->reports);
    text_clear(&launch->line);
    free(launch->program.items);
    free(launch->command.items);
}

/* Launchers end with boilerplate, so a line that names a cause is preferred to the last one. */
static const char *telling_line(const struct launch *launch)
{
    const char *output = text_view(&launch->output);
    const char *line = regex_first(
        "^(.{0,200}(rror|ailed|ssert|ignal|not found|annot|nable|o such).{0,200})", output);

    return or_else(line, regex_first("^.{0,200}[A-Za-z].{0,200}", output));
}

const char unknown_instruction[] =
    "Valgrind does not know an instruction that was used, such as one of AVX-512 or SVE; use a "
    "library that is built for an older CPU (as with -march=x86-64-v3), or pass --no-valgrind";

/* A rank that dies while its libraries are loaded cannot say so itself, but its launcher does. */
static bool met_unknown_instruction(const struct launch *launch, const struct rank_log *crashed)
{
    return launch->valgrind &&
           (crashed ? equal(crashed->signal, "SIGILL")
                    : strstr(text_view(&launch->output), "Illegal instruction") != NULL);
}

const char *launch_ending(const struct launch *launch)
{
    const struct rank_log *crashed = stream_crashed_rank(&launch->stream);
    const char *line = telling_line(launch);
    const char *how = format("the launch ended with status %d", launch->status);

    if (met_unknown_instruction(launch, crashed))
        return unknown_instruction;
    if (crashed)
        how = format("%s in %s", crashed->signal, or_else(crashed->call, "the program"));
    else if (launch->ending == ENDED_STALLED)
        how = format("no progress for %.0f s", launch->limit);
    else if (launch->ending == ENDED_INTERRUPTED)
        return "interrupted";
    return line ? format("%s; it printed: %s", how, printable(line + strspn(line, " \t"))) : how;
}

/* Launchers pass a rank's signal on as 128 plus its number, or only print it. */
bool launch_died_of_signal(const struct launch *launch)
{
    FOR_EACH (rank, &launch->stream.ranks)
        if (rank->signal && starts_with(rank->signal, "SIG"))
            return true;
    return launch->ending == ENDED_BY_ITSELF &&
           ((launch->status > 128 && launch->status < 128 + 32) ||
            regex_first("EXIT STRING: .*signal|exited on signal", text_view(&launch->output)));
}

static const char *why_ranks_are_apart(const struct site *site)
{
    if (site_needs_pmix(site))
        return format(
            "this %s was built for PMIx, which the launcher does not offer. Pass one that "
            "does with --mpiexec, such as prterun, Open MPI's mpiexec or 'srun --mpi=pmix'",
            site->library.title);
    return format(
        "it is the launcher of another MPI than %s, or lacks the PMI that the library was "
        "built for. Pass %s with --mpiexec",
        site->library.title, or_else(site->own_launcher, "another"));
}

const char *launch_size_problem(const struct launch *launch)
{
    FOR_EACH (rank, &launch->stream.ranks)
        if (rank->size && rank->size != launch->np)
            return format("%s started %d ranks as jobs of %d: %s",
                          launch->site->launcher_words.items[0], launch->np, rank->size,
                          why_ranks_are_apart(launch->site));
    return NULL;
}
