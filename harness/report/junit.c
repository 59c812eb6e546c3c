#include "harness/report/reports.h"
#include "harness/report/testcases.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Stored text is printable already, so only markup is left to escape. */
static void write_text(FILE *file, const char *text)
{
    while (*text) {
        const size_t plain = strcspn(text, "<>&\"\n\t");
        fwrite(text, 1, plain, file);
        text += plain;
        if (*text)
            fprintf(file, "&#%d;", *text++);
    }
}

static void write_attribute(FILE *file, const char *name, const char *value)
{
    fprintf(file, " %s=\"", name);
    write_text(file, or_else(value, ""));
    fputc('"', file);
}

static void write_case(FILE *file, const struct stack *stack, const struct testcase *testcase)
{
    static const char *const elements[CASE_STATES] = {NULL, "skipped", "skipped", "failure",
                                                      "error"};
    const char *element = elements[testcase->state];

    fputs("<testcase", file);
    write_attribute(file, "classname",
                    format("%s.%s.%s", stack->mpi, stack->transport, test_of(testcase->name)));
    write_attribute(file, "name", testcase->name);
    if (!element) {
        fputs("/>\n", file);
        return;
    }
    fprintf(file, "><%s", element);
    write_attribute(file, "message", testcase->message);
    if (testcase->state < CASE_FAILED) {
        fputs("/></testcase>\n", file);
        return;
    }
    write_attribute(file, "type", testcase->type);
    fputc('>', file);
    /* GitLab shows the body and not the message, so the body repeats it. */
    write_text(file, format("%s\n%s", testcase->message, testcase->details));
    fprintf(file, "</%s></testcase>\n", element);
}

static void write_properties(FILE *file, const struct run *run, const struct stack *stack)
{
    const char *const properties[][2] = {
        {"stack", stack_headline(stack, FLAVOUR_CREATE)},
        {"library", stack->library_path},
        {"command", stack->command},
        {"placement", stack->placement},
        {"valgrind", stack->valgrind},
        {"cases", valgrind_count(run, stack->transport)},
        {"suite", run->suite},
        {"level", run->level},
    };

    fputs("    <properties>\n", file);
    for (size_t i = 0; i < COUNT(properties); i++) {
        fputs("      <property", file);
        write_attribute(file, "name", properties[i][0]);
        write_attribute(file, "value", properties[i][1]);
        fputs("/>\n", file);
    }
    fputs("    </properties>\n", file);
}

static void write_suite(FILE *file, const struct run *run, const struct stack *stack)
{
    struct testcases cases = testcases_of(run, stack);
    size_t counts[CASE_STATES] = {0};

    FOR_EACH (testcase, &cases)
        counts[testcase->state]++;
    fputs("  <testsuite", file);
    write_attribute(file, "name", format("%s.%s", stack->mpi, stack->transport));
    write_attribute(file, "hostname", run->host);
    write_attribute(file, "timestamp", format("%.19s", or_else(run->started, "")));
    fprintf(file, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n", cases.count,
            counts[CASE_FAILED], counts[CASE_BROKEN], counts[CASE_SKIPPED] + counts[CASE_EXPECTED]);
    write_properties(file, run, stack);
    FOR_EACH (testcase, &cases)
        write_case(file, stack, testcase);
    fputs("  </testsuite>\n", file);
    free(cases.items);
}

void junit_write(const struct run *run, FILE *file)
{
    fprintf(
        file,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"rmacheck\" time=\"%" PRIu64
        "\">\n",
        run->seconds);
    FOR_EACH (stack, &run->stacks)
        write_suite(file, run, stack);
    if (run->stacks.count == 0)
        fputs("  <testsuite name=\"run\" tests=\"1\" failures=\"0\" errors=\"1\"><testcase "
              "classname=\"run\" name=\"run/complete\">"
              "<error message=\"no transport was reached\"/></testcase></testsuite>\n",
              file);
    fputs("</testsuites>\n", file);
}
