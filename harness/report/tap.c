#include "harness/report/reports.h"
#include "harness/report/testcases.h"

#include <stdlib.h>

/* A # or a newline would let text pose as a directive or as another test. */
static void write_text(FILE *file, const char *text)
{
    for (; *text; text++) {
        if (*text == '#' || *text == '\\')
            fputc('\\', file);
        fputc(*text == '\n' ? ' ' : *text, file);
    }
}

static void write_case(FILE *file, size_t number, const char *transport,
                       const struct testcase *testcase)
{
    fprintf(file, "%s %zu - ", testcase->state >= CASE_EXPECTED ? "not ok" : "ok", number);
    write_text(file, transport);
    fputc(' ', file);
    write_text(file, testcase->name);
    if (testcase->state == CASE_SKIPPED || testcase->state == CASE_EXPECTED) {
        fputs(testcase->state == CASE_SKIPPED ? " # SKIP " : " # TODO ", file);
        write_text(file, testcase->message);
    }
    fputc('\n', file);
    if (testcase->state < CASE_FAILED)
        return;
    struct strings lines =
        split(format("%s: %s\n%s", testcase->type, testcase->message, testcase->details), "\n");
    FOR_EACH (line, &lines)
        fprintf(file, "# %s\n", *line);
    free(lines.items);
}

void tap_write(const struct run *run, FILE *file)
{
    size_t number = 0;

    FOR_EACH (stack, &run->stacks) {
        struct testcases cases = testcases_of(run, stack);
        FOR_EACH (testcase, &cases)
            write_case(file, ++number, stack->transport, testcase);
        free(cases.items);
    }
    if (number == 0)
        fprintf(file, "not ok %zu - no case ran\n", ++number);
    fprintf(file, "# %s\n1..%zu\n", valgrind_count(run, NULL), number);
}
