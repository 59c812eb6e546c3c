#include "harness/commands/commands.h"

#include "harness/base/files.h"
#include "harness/commands/named_bugs.h"
#include "harness/detect/library.h"
#include "harness/report/vocabulary.h"
#include "harness/suite/omissions.h"
#include "harness/suite/plan.h"

#include <stdio.h>
#include <stdlib.h>

struct coverage {
    const char *program;
    size_t full;
    size_t quick;
    size_t under_valgrind;
    bool advisory;
};

static void print_row(const struct coverage *row)
{
    printf("| %s%s | %s | %s | %s |\n", row->program, row->advisory ? " (advisory)" : "",
           with_commas(row->quick), with_commas(row->under_valgrind), with_commas(row->full));
}

static void count_case(struct coverage *row, const struct test_case *each)
{
    row->full++;
    row->quick += each->quick;
    row->under_valgrind += each->wants_valgrind;
    row->advisory = row->advisory && each->advisory;
}

static void thin_as_on_one_node(struct plan *plan, struct job_options options, bool whole_level)
{
    options.whole_level = whole_level;
    plan_fit_ranks(plan, 2, false);
    omit_from_valgrind(plan, &options);
}

static void print_coverage(void)
{
    struct plan catalog = catalog_ask(&(struct selection){.full = true});
    struct coverage total = {.program = "all"};
    struct strings programs = {0};

    thin_as_on_one_node(&catalog, (struct job_options){.level = LEVEL_QUICK}, true);
    FOR_EACH (each, &catalog) {
        if (each == catalog.items || !equal(each[-1].program, each->program))
            add_once(&programs, each->program);
        count_case(&total, each);
    }
    SORT(&programs, compare_strings);
    puts("| program | quick | of those, under Valgrind | full |\n|---|--:|--:|--:|");
    FOR_EACH (program, &programs) {
        struct coverage row = {
            .program = format("`%s/%s`", base_name(directory_of(*program)), base_name(*program)),
            .advisory = true};
        FOR_EACH (each, &catalog)
            if (equal(each->program, *program))
                count_case(&row, each);
        print_row(&row);
    }
    print_row(&total);
    free(programs.items);
    free(catalog.items);
}

enum status command_list(struct options *options)
{
    if (options->vocabulary) {
        print_vocabulary();
        return STATUS_OK;
    }
    if (options->coverage) {
        print_coverage();
        return STATUS_OK;
    }
    if (options->omissions) {
        omissions_write_table(stdout);
        return STATUS_OK;
    }
    struct plan plan = plan_asked_for(options, &options->operands,
                                      options->bugs.count > 0 ? library_detect(NULL).mpi : NULL);
    if (options->under_valgrind)
        thin_as_on_one_node(&plan, options_for_jobs(options),
                            asks_for_whole_level(options, &options->operands));
    FOR_EACH (each, &plan)
        if (each->wants_valgrind || !options->under_valgrind)
            printf("%s%s%s\n", each->id, options->traits ? "\t" : "",
                   options->traits ? each->traits : "");
    return STATUS_OK;
}
