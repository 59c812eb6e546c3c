/* Tries each usable transport, and then the cures of the bugs that it has. Every try is an ordinary
 * "rmacheck exec" or "rmacheck run" in a process of its own, whose output goes into a log. */
#include "harness/base/home.h"
#include "harness/base/process.h"
#include "harness/commands/commands.h"
#include "harness/commands/expectations.h"
#include "harness/commands/probing.h"
#include "harness/commands/stored.h"
#include "harness/detect/variant.h"
#include "harness/judge/judge.h"
#include "harness/report/advice.h"
#include "harness/report/own_file.h"
#include "harness/store/directory.h"

#include <stdlib.h>
#include <string.h>

static const char log_mark[] = "# rmacheck advise ran: ";
static const char page_mark[] = "<!-- Written by rmacheck advise. -->\n";

/* A program that hangs on one transport must not keep the others from being tried. */
enum { SECONDS_FOR_A_PROGRAM = 60 };

struct search {
    const struct options *options;
    struct sources sources;
    struct library library;
    struct advice advice;
};

static void add_option(struct strings *words, const char *name, const char *value)
{
    if (!value)
        return;
    PUSH(words, name);
    PUSH(words, value);
}

static void add_each(struct strings *words, const char *name, const struct strings *values)
{
    FOR_EACH (value, values)
        add_option(words, name, *value);
}

static void add_settings(struct strings *words, const struct settings *settings)
{
    FOR_EACH (setting, &settings->mca) {
        add_option(words, "--mca", intern_part(*setting, strcspn(*setting, "=")));
        PUSH(words, strchr(*setting, '=') + 1);
    }
    add_each(words, "--env", &settings->env);
}

static void add_site(struct strings *words, const struct options *options)
{
    const struct site_request *site = &options->site;
    const double seconds =
        site->timeout == 0 && options->operands.count > 0 ? SECONDS_FOR_A_PROGRAM : site->timeout;

    add_option(words, "--mpiexec", site->mpiexec);
    add_option(words, "--host", site->hosts);
    add_option(words, "--hostfile", site->hostfile);
    add_option(words, "-np", site->np ? format("%d", site->np) : NULL);
    add_option(words, "-ppn", site->per_node ? format("%d", site->per_node) : NULL);
    add_option(words, "--timeout", seconds > 0 ? format("%g", seconds) : NULL);
    add_each(words, "--expected", &options->expected);
    add_each(words, "--definitions", &options->definitions);
    add_settings(words, &site->settings);
}

static struct strings command_for(const struct options *options, const struct choice *choice,
                                  const char *directory)
{
    struct strings words = {0};

    PUSH(&words, home()->self);
    PUSH(&words, options->operands.count ? "exec" : "run");
    PUSH(&words, "--no-valgrind");
    add_option(&words, "--out", directory);
    add_option(&words, "--transport", choice->transport);
    add_site(&words, options);
    add_settings(&words, &choice->cure_settings);
    if (options->operands.count > 0) {
        add_each(&words, "--silence", &options->silenced);
        PUSH(&words, "--");
        add_all(&words, &options->operands);
    } else {
        add_option(&words, "--level", options->level);
        add_option(&words, "--variant", "none");
        add_option(&words, "--where", options->where);
    }
    return words;
}

static int run_into_log(const struct strings *command, const char *path)
{
    struct replacement log = own_file_begin(path, log_mark);
    char buffer[BUFSIZ];

    fprintf(log.file, "%s\n", shell_join(command));
    fflush(log.file);
    /* As a remote command, it is given time to end its own launches after an interruption. */
    struct process process = process_start(&(struct process_spec){command, .remote = true});
    while (!process.ended) {
        if (interrupted())
            process_stop(&process);
        fwrite(buffer, 1, process_read(&process, buffer, sizeof buffer, 0.1), log.file);
    }
    replacement_commit(&log);
    return process.status;
}

/* Bad input is the same for every choice, and the command that has found it says so best. */
static _Noreturn void relay_refusal(const char *log)
{
    struct text text = {0};

    read_input_file(log, &text);
    fputs(strchr(text_view(&text), '\n') + 1, stderr);
    exit(STATUS_USAGE);
}

/* The directory may hold the run of an earlier day, if this one died before it had replaced it. */
static void read_run(const struct search *search, struct choice *choice, const char *directory,
                     const char *started)
{
    if (path_exists(path_join(directory, report_file_names[REPORT_RESULTS])))
        choice->run = stored_observations(directory);
    if (!choice->run.started || strcmp(choice->run.started, started) < 0) {
        choice->problem = format("it left no results; see %s.log", choice_name(choice));
        return;
    }
    judge_run(&choice->run, &search->sources);
    if (choice_stack(choice))
        choice->rules =
            rules_for(sources_load(&search->sources, choice_stack(choice)), choice_stack(choice));
}

static void try_choice(struct search *search, struct choice choice)
{
    const char *directory = path_join(search->advice.directory, choice_name(&choice));
    const char *log = format("%s.log", directory);
    struct strings command = command_for(search->options, &choice, directory);
    struct transport named = {0};
    struct run stamp = {0};

    notify("trying %s", choice_name(&choice));
    run_stamp(&stamp);
    if (run_into_log(&command, log) == STATUS_USAGE)
        relay_refusal(log);
    read_run(search, &choice, directory, stamp.started);
    choice_assess(&choice);
    transport_find(&search->library, choice.transport, &named);
    settings_put_all(&choice.settings, &named.settings);
    settings_put_all(&choice.settings, &search->options->site.settings);
    settings_put_all(&choice.settings, &choice.cure_settings);
    choice.order = search->advice.choices.count;
    PUSH(&search->advice.choices, choice);
    transport_free(&named);
    free(command.items);
}

/* The choice with those of the further cures that are defined for its stack. */
static struct choice with_more_cures(const struct search *search, const struct choice *tried)
{
    const struct transport wanted = {.variants = cures_worth_trying(tried)};
    struct choice next = {.transport = tried->transport};

    add_all(&next.cures, &tried->cures);
    settings_put_all(&next.cure_settings, &tried->cure_settings);
    if (tried->problem)
        return next;
    const struct transports variants = variants_of(&search->library, &wanted, choice_stack(tried));
    FOR_EACH (variant, &variants) {
        PUSH(&next.cures, strchr(variant->name, '+') + 1);
        settings_put_all(&next.cure_settings, &variant->settings);
    }
    free(variants.items);
    free(wanted.variants.items);
    return next;
}

/* With one bug cured, a program may get further and meet another, so this can take several rounds.
 */
static void try_transport(struct search *search, const char *transport)
{
    struct choice next = {.transport = transport};

    while (!interrupted()) {
        try_choice(search, next);
        const struct choice *tried = LAST(&search->advice.choices);
        next = with_more_cures(search, tried);
        if (next.cures.count == tried->cures.count)
            return;
    }
}

/* With --mca and no --transport, there is only the stack that those flags give. On several nodes
 * the default may take the name of a transport and still differ from it, by using
 * shared memory within a node. */
static bool repeats_default(const struct search *search, const struct stack *stack)
{
    const struct choice *first = search->advice.choices.items;

    if (!first || !choice_is_default(first))
        return false;
    return ends_with(stack->transport, "default") || search->options->transports.count == 0 ||
           (choice_stack(first) && stack->nodes == 1 &&
            equal(choice_stack(first)->transport, stack->transport));
}

static void try_other_transports(struct search *search, const struct probing *probing)
{
    const struct stacks stacks = probing_run(probing, search->options, NULL);

    FOR_EACH (stack, &stacks) {
        if (interrupted() || repeats_default(search, stack))
            continue;
        if (stack_is_usable(stack))
            try_transport(search, stack->transport);
        else if (stack->state == STACK_ABSENT)
            PUSH(&search->advice.absent, stack->transport);
        else
            PUSH(&search->advice.choices,
                 (struct choice){stack->transport, .problem = stack->problem,
                                 .order = search->advice.choices.count});
    }
    free(stacks.items);
}

static void check_request(const struct options *options)
{
    FOR_EACH (name, &options->transports)
        if (strchr(*name, '+'))
            die(STATUS_USAGE, "advise chooses variants itself; give --transport %s",
                printable(base_transport(*name)));
    if (options->operands.count > 0 && (options->where || !equal(options->level, "quick")))
        die(STATUS_USAGE, "--where and --level choose the suite's cases; leave out them or the "
                          "program");
}

static enum status status_of(const struct advice *advice)
{
    const struct choice *best = advice->choices.items;
    const struct choice *choice = recommended_choice(&advice->choices);

    if (interrupted())
        return STATUS_UNTRUSTED;
    if (!best || best->problem)
        return best ? STATUS_UNTRUSTED : STATUS_ABSENT;
    return choice && !choice->failure ? STATUS_OK : STATUS_NEW_FAILURE;
}

enum status command_advise(struct options *options)
{
    const bool tries_default = options->transports.count == 0 ||
                               contains(&options->transports, "all") ||
                               contains(&options->transports, "default");

    check_request(options);
    const struct probing probing = probing_prepare(options);
    const struct site site = site_find(&options->site, &probing.library);
    struct search search = {options, sources_from(options), probing.library,
                            .advice = {.program = options->operands,
                                       .launcher = base_name(site.launcher_words.items[0]),
                                       .mca_option = block_value(site.launcher, "mca"),
                                       .directory = directory_create(options->out)}};
    const char *page = path_join(search.advice.directory, "advice.md");

    own_file_check(page, page_mark);
    catch_interrupts();
    if (tries_default)
        try_transport(&search, "default");
    try_other_transports(&search, &probing);
    choices_rank(&search.advice.choices);
    advice_write_summary(&search.advice, stdout);
    if (options->operands.count == 0 && recommended_choice(&search.advice.choices) &&
        !interrupted()) {
        struct replacement file = own_file_begin(page, page_mark);
        advice_write_page(&search.advice, file.file);
        replacement_commit(&file);
        printf("The page for the site's users, with the calls to avoid: %s\n", page);
    }
    return status_of(&search.advice);
}
