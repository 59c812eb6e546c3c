#include "harness/launch/site.h"

#include "harness/base/definitions.h"
#include "harness/base/files.h"
#include "harness/base/home.h"
#include "harness/base/process.h"
#include "harness/launch/placement.h"
#include "harness/launch/preset.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Ranks report progress ten times a second, and the longest healthy call of the quick level takes
 * about a second. Ten leaves room for a node that is several times oversubscribed. */
enum { DEFAULT_TIMEOUT = 10 };

static const char *output_of(const char *program, const char *argument)
{
    struct strings command = {0};
    const char *output = NULL;

    PUSH(&command, program);
    PUSH(&command, argument);
    process_capture(&command, NULL, &output);
    free(command.items);
    return output;
}

static void find_valgrind(struct site *site, const struct site_request *request)
{
    const char *name = or_else(request->valgrind, home_exists() ? home()->valgrind : "valgrind");

    site->checks_leaks = !request->no_valgrind;
    /* Valgrind cannot run a program that has a sanitizer. */
    if (request->no_valgrind || site->library.sanitizer)
        return;
    site->valgrind = find_program(name);
    if (!site->valgrind)
        die(STATUS_UNTRUSTED,
            "Valgrind (%s) is not here. Install it (apt-get install valgrind, or without root: "
            "micromamba install -c conda-forge valgrind), name one with --valgrind PATH, or pass "
            "--no-valgrind",
            name);
    site->valgrind_version =
        regex_first("valgrind-([0-9][0-9A-Za-z.]*)", output_of(site->valgrind, "--version"));
    if (!site->valgrind_version)
        die(STATUS_UNTRUSTED,
            "%s does not answer --version as Valgrind does; name another with --valgrind PATH, "
            "or pass --no-valgrind",
            site->valgrind);
}

static const struct block *identify_launcher(const char *program)
{
    const char *banner = format("%s\n%s", base_name(program), output_of(program, "--version"));
    const struct blocks known = definitions_of("launcher");
    const struct block *found = NULL;

    FOR_EACH (block, &known)
        if (!found && regex_first(block_value(block, "identify"), banner))
            found = definition_named("launcher", block->head.value);
    free(known.items);
    return found ? found : definition_named("launcher", "generic");
}

bool site_needs_pmix(const struct site *site)
{
    const char *sign = block_value(site->library.family, "needs-pmix");

    return sign && regex_first(sign, site->library.text);
}

/* srun needs to be told which PMI to use, and sites offer different ones. Of the launcher's lines
 * "choose FAMILY WORD FLAG", this adds the flag of the first whose word the launcher lists. */
static void choose_flag(struct site *site)
{
    const char *list_option = block_value(site->launcher, "list-option");

    if (!list_option || getenv("SLURM_MPI_TYPE"))
        return;
    const char *option = intern_part(list_option, strcspn(list_option, "="));
    FOR_EACH (word, &site->launcher_words)
        if (starts_with(*word, option))
            return;
    const char *offered = output_of(site->launcher_words.items[0], list_option);
    FOR_EACH (field, &site->launcher->fields) {
        const struct strings words = split(equal(field->key, "choose") ? field->value : "", " ");
        if (words.count == 3 &&
            (equal(words.items[0], site->library.family->head.value) ||
             equal(words.items[0], site->library.mpi) ||
             (equal(words.items[0], "needs-pmix") && site_needs_pmix(site))) &&
            strstr(offered, words.items[1])) {
            PUSH(&site->launcher_words, words.items[2]);
            return;
        }
    }
}

static void find_launcher(struct site *site, const struct site_request *request)
{
    const char *command = or_else(request->mpiexec, home()->mpiexec);

    /* A path with a space in it is one word if it names a program as it stands. */
    if (find_program(command))
        PUSH(&site->launcher_words, command);
    else if (!shell_split(command, &site->launcher_words) || site->launcher_words.count == 0)
        die(STATUS_USAGE, "--mpiexec needs a command, with its quotes closed");
    if (!find_program(site->launcher_words.items[0]))
        die(STATUS_UNTRUSTED,
            "the launcher %s is not here. Load or install the MPI that the suite was built with "
            "(apt-get install openmpi-bin or mpich), or pass --mpiexec COMMAND",
            site->launcher_words.items[0]);
    site->launcher = identify_launcher(site->launcher_words.items[0]);
    if (!equal(find_program(site->launcher_words.items[0]), find_program(home()->mpiexec)))
        site->own_launcher = find_program(home()->mpiexec);
}

struct site site_find(const struct site_request *request, const struct library *library)
{
    struct site site = {.library = *library, .timeout_given = request->timeout > 0};

    site.timeout = site.timeout_given ? request->timeout : DEFAULT_TIMEOUT;
    find_launcher(&site, request);
    find_valgrind(&site, request);
    site.presets = presets_find(library, &site.launcher_words);
    placement_plan(&site, request);
    add_launcher_flags(&site.launcher_words, &site, NULL, "flags");
    if (geteuid() == 0)
        add_launcher_flags(&site.launcher_words, &site, NULL, "root-flags");
    choose_flag(&site);
    return site;
}

const char *site_refusal(const struct site *site, int np)
{
    if (np <= site->np || site->local || !placement_exceeds_slots(site, np) ||
        block_flag(site->launcher, "oversubscribes"))
        return NULL;
    return format("needs %d ranks, and rmacheck does not know how %s starts more than it has slots",
                  np, site->launcher_words.items[0]);
}

struct site site_without_mpi(const struct site_request *request, const struct library *none)
{
    struct site site = {.library = *none,
                        .launcher = definition_named("launcher", "generic"),
                        .timeout = request->timeout,
                        .timeout_given = request->timeout > 0,
                        .np = 1,
                        .host_count = 1,
                        .local = true};

    find_valgrind(&site, request);
    return site;
}
