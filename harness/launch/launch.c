#include "harness/launch/launch.h"

#include "harness/base/files.h"
#include "harness/base/process.h"

#include <stdlib.h>
#include <string.h>

enum { KEPT_OUTPUT_BYTES = 1 << 19, VALGRIND_FACTOR = 6, START_FACTOR = 3, SLOW_FACTOR = 30 };

/* A crashed rank needs a moment for its backtrace; the wait ends sooner once it is through. */
static const double backtrace_seconds = 2;
static const double poll_seconds = 0.02;
/* Just long enough for the ranks to say where they wait. Too short a wait can only hide a fix. */
static const double expected_hang_seconds = 1.3;

/* Keeps the first and the last of it, however much there is. */
static void keep_output(struct text *output, char *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!bytes[i])
            bytes[i] = ' ';
    text_add_bytes(output, bytes, count);
    if (output->count <= 3 * (size_t)KEPT_OUTPUT_BYTES)
        return;
    static const char gap[] = "\n[output left out]\n";
    char *place = mempcpy(output->items + KEPT_OUTPUT_BYTES, gap, strlen(gap));
    memmove(place, output->items + output->count - KEPT_OUTPUT_BYTES, KEPT_OUTPUT_BYTES + 1);
    output->count = (size_t)(place - output->items) + KEPT_OUTPUT_BYTES;
}

static double patience(const struct launch *launch)
{
    const struct stream *stream = &launch->stream;
    double seconds = launch->site->timeout * (launch->valgrind ? VALGRIND_FACTOR : 1);

    if (launch->foreign)
        return launch->site->timeout_given ? seconds : 0;
    if (launch->starts_mpi_itself || !stream_is_in_a_case(stream))
        seconds *= START_FACTOR;
    else if (launch->expects_hang && seconds > expected_hang_seconds)
        return expected_hang_seconds;
    return stream_is_slow(stream) ? seconds * SLOW_FACTOR : seconds;
}

struct watch {
    double last_progress;
    double first_failure;
    double last_poll;
};

static enum ending look_at(struct launch *launch, struct watch *watch)
{
    const double time = now();

    if (interrupted())
        return ENDED_INTERRUPTED;
    /* Time in which the harness itself was suspended says nothing about the ranks. */
    if (time - watch->last_poll > 2)
        watch->last_progress = time;
    watch->last_poll = time;
    if (!launch->foreign && stream_poll(&launch->stream)) {
        watch->last_progress = time;
        if (launch->on_progress && !launch->on_progress(launch, launch->context))
            return ENDED_AFTER_FAILURE;
    }
    if (launch->stream.broken && watch->first_failure == 0)
        watch->first_failure = time;
    if (launch->stream.abandoned ||
        (launch->stream.broken && time - watch->first_failure > backtrace_seconds))
        return ENDED_AFTER_FAILURE;
    launch->limit = patience(launch);
    return launch->limit > 0 && time - watch->last_progress > launch->limit ? ENDED_STALLED
                                                                            : ENDED_BY_ITSELF;
}

static void supervise(struct launch *launch, struct process *process)
{
    struct watch watch = {.last_progress = now(), .last_poll = now()};
    char block[1 << 16];

    while (!process->ended) {
        const size_t count = process_read(process, block, sizeof block, poll_seconds);
        if (launch->echoes)
            fwrite(block, 1, count, stdout);
        keep_output(&launch->output, block, count);
        if (launch->ending != ENDED_BY_ITSELF || process->ended ||
            now() - watch.last_poll < poll_seconds / 2)
            continue;
        launch->ending = look_at(launch, &watch);
        if (launch->ending != ENDED_BY_ITSELF)
            process_stop(process);
    }
    launch->status = process->status;
    if (interrupted())
        launch->ending = ENDED_INTERRUPTED;
}

static void write_log(const struct launch *launch, const struct strings *command)
{
    FILE *log = fopen(path_join(launch->directory, "output.log"), "we");

    if (log) {
        fprintf(log, "$ %s\n%s", shell_join(command), text_view(&launch->output));
        fclose(log);
    }
}

void launch_run(struct launch *launch)
{
    const struct site *site = launch->site;
    struct strings command = command_prefix(site, launch->transport, launch->np, launch->probing);
    struct strings scratch_names = block_words(site->library.family, "scratch-env");

    make_directories(launch->directory);
    if (launch->valgrind)
        command_add_valgrind(&command, site, launch->directory);
    add_all(&command, &launch->program);
    if (!launch->foreign) {
        PUSH(&command, "--stream");
        PUSH(&command, launch->directory);
    }
    launch->stream = stream_open(launch->directory, launch->case_count, launch->np);

    struct process process = process_start(&(struct process_spec){
        .command = &command, .scratch_names = &scratch_names, .remote = !site->local});
    supervise(launch, &process);
    stream_finish(&launch->stream);
    write_log(launch, &command);
    free(scratch_names.items);
    free(command.items);
}

void launch_free(struct launch *launch)
{
    stream_free(&launch->stream);
    text_clear(&launch->output);
    free(launch->program.items);
}

/* Launchers end with boilerplate, so a line that names a cause is preferred to the last one. */
static const char *telling_line(const struct launch *launch)
{
    const char *output = text_view(&launch->output);
    const char *line = regex_first(
        "^(.{0,200}(rror|ailed|ssert|ignal|not found|annot|nable|o such).{0,200})", output);

    return or_else(line, regex_first("^.{0,200}[A-Za-z].{0,200}", output));
}

const char *launch_ending(const struct launch *launch)
{
    const struct rank_log *crashed = stream_crashed_rank(&launch->stream);
    const char *line = telling_line(launch);
    const char *how = format("the launch ended with status %d", launch->status);

    if (crashed)
        how = format("%s in %s", crashed->signal, or_else(crashed->call, "the program"));
    else if (launch->ending == ENDED_STALLED)
        how = format("no progress for %.0f s", launch->limit);
    else if (launch->ending == ENDED_INTERRUPTED)
        return "interrupted";
    return line ? format("%s; it printed: %s", how, printable(line + strspn(line, " \t"))) : how;
}

const char *launch_size_problem(const struct launch *launch)
{
    FOR_EACH (rank, &launch->stream.ranks)
        if (rank->size && rank->size != launch->np)
            return format("%s started %d ranks as jobs of %d: it is the launcher of another MPI "
                          "than %s, or lacks "
                          "the right PMI. Pass the library's own with --mpiexec",
                          launch->site->launcher_words.items[0], launch->np, rank->size,
                          launch->site->library.title);
    return NULL;
}
