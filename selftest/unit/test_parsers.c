/* Feeds each parser mutations of a good input. It must take them or refuse them with status 2, and
 * never crash; the sanitized build sees the rest. RMACHECK_MUTATIONS sets how many. */
#include "harness/base/definitions.h"
#include "harness/base/files.h"
#include "harness/detect/transport.h"
#include "harness/launch/hosts.h"
#include "harness/launch/stream.h"
#include "harness/memory/triage.h"
#include "harness/report/reports.h"
#include "harness/store/journal.h"
#include "harness/store/load.h"
#include "selftest/unit/unit.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void parse_expected(const char *path)
{
    struct text text = {0};

    read_input_file(path, &text);
    rules_from(text_view(&text));
}

static void parse_definitions(const char *path)
{
    definitions_add_file(path);

    const struct library library = library_identify("MPICH Version: 5.0.2");

    transports_defined(&library);
}

static void parse_hosts(const char *path)
{
    const struct hosts hosts = hosts_from_file(path);

    hosts_argument(&hosts, 5, true);
}

static void parse_log(const char *path)
{
    struct triage triage = {0};

    triage_read(&triage, fopen(path, "r"));
    FOR_EACH (finding, &triage.findings)
        finding_headline(finding);
}

static void write_reports(const struct run *run)
{
    summary_write(run, stderr);
    junit_write(run, stderr);
    tap_write(run, stderr);
    html_write(run, stderr);
    diff_write(run, run, stderr);
}

static void parse_results(const char *path)
{
    const struct run run = run_load_results(path);

    write_reports(&run);
}

static void parse_journal(const char *path)
{
    struct run run = {0};

    journal_read(&run, path);
    judge_run(&run, &(struct sources){0});
    write_reports(&run);
}

static void parse_stream(const char *path)
{
    struct stream stream = stream_open("", 2, 1);

    PUSH(&stream.ranks, (struct rank_log){.path = strdup(path)});
    stream_poll(&stream);
}

#define STACK                                                                             \
    "{\"transport\": \"t\", \"np\": 2, \"windows\": {\"create\": {\"path\": \"proved\", " \
    "\"facts\": \"osc=sm\"}}}"
#define RESULT                                                                               \
    "{\"id\": \"c/a\", \"transport\": \"t\", \"outcome\": \"wrong\", \"verdict\": \"new\", " \
    "\"message\": \"m\\n\"}"
#define OBSERVATION                                                                           \
    "{\"id\": \"c/a\", \"transport\": \"t\", \"outcome\": \"hang\", \"ended_launch\": true, " \
    "\"failures\": [{\"outcome\": \"hang\", \"calls\": \"MPI_Put -\"}]}"
#define FINDING                                                                          \
    "{\"kind\": \"definite\", \"owner\": \"o\", \"id\": \"c/a\", \"transport\": \"t\", " \
    "\"verdict\": \"new\", \"cycles\": 9}"

static const struct parser {
    void (*parse)(const char *path);
    const char *sample;
} parsers[] = {
    {parse_expected,
     "case c_{a,b}/*\n outcome wrong\n versions 4.1..5\n component osc=rdma\n reason r\n"
     "finding definite\n owner x\n frames a *\n bytes 1,000\n reason r\nbaseline exact\n in "
     "c_a\ncancel x\n"},
    {parse_expected,
     "bug b\n when op=max|min width=4..8k osc!=sm + call=get\n was a\n except c_a/*\n"
     " outcome crash\n kind definite\n owner x\n bytes 8\n per piece\n reason r\n"},
    {parse_definitions,
     "transport a\n like ofi-*\n provider p\n mca btl self,tcp\n env A=$provider\n shows a=b\n"
     "launcher l\n identify (x)\nlibrary m\n like mpich\n identify M(P)\n"},
    {parse_hosts, "a slots=2 max_slots=4\n# c\nb:3\n"},
    {parse_log,
     "[1,0]<stderr>:==7== 40 (16 direct, 24 indirect) bytes in 1 blocks are definitely lost\n"
     "==7== at 0x48: malloc (x.c:3)\n==7== by 0x59: a::b<c>(int) (in /l/libx-1.so)\n==7== by 0x5A: "
     "???\n"
     "==7== Invalid read of size 4\n==7== Address 0x4 is 0 bytes after\n==7== definitely lost: 5 "
     "bytes\n"},
    {parse_log, "<valgrindoutput><clientmsg><text>rmacheck: growth over "
                "9</text></clientmsg><error><kind>Leak_StillReachable</kind>"
                "<xwhat><text>7 (1 direct, "
                "6</text><leakedblocks>2</leakedblocks></xwhat><stack><frame><ip>0x1</ip>"
                "<fn>rc_growth_span</fn><obj>/a.so</obj></frame><frame><fn>rc_mark</fn></frame></"
                "stack></error></valgrindoutput>"},
    {parse_results, "{\"format\": 1, \"stacks\": [" STACK "], \"results\": [" RESULT
                    "], \"findings\": [" FINDING "]}"},
    {parse_journal, "{\"begin\": true}\n{\"run\": {\"format\": 1}}\n{\"stack\": " STACK
                    "}\n{\"result\": " RESULT "}\n"
                    "{\"finding\": " FINDING "}\n{\"commit\": true}\n"},
    {parse_journal,
     "{\"begin\": true}\n{\"run\": {\"format\": 2}}\n{\"stack\": " STACK "}\n"
     "{\"case\": {\"id\": \"c/a\", \"planned\": true, \"traits\": \"a=1 + b=2\"}}\n"
     "{\"result\": " OBSERVATION "}\n{\"finding\": " FINDING "}\n{\"commit\": true}\n"},
    {parse_journal,
     "{\"begin\": \"ditto\"}\n{\"run\": {\"format\": 3}}\n{\"stack\": " STACK "}\n"
     "{\"case\": {\"id\": \"c/a\", \"planned\": true, \"traits\": \"a=1 b=2\"}}\n"
     "{\"case\": {\"id\": \"c/b\", \"traits\": \"^1 b=3\"}}\n"
     "{\"result\": " OBSERVATION "}\n{\"result\": {\"id\": \"c/b\", \"ended_launch\": null}}\n"
     "{\"commit\": true}\n"},
    {parse_journal, "{\"begin\": 4}\n{\"run\":{\"format\":4}}\n{\"stack\":" STACK "}\n"
                    "{\"result\":" OBSERVATION "}\n{\"commit\": true}\n"},
    {parse_stream, "rank\t0\t1\nbegin\t0\nfail\twrong\ttarget\tm\ngrowth\t5\nend\t0\nbegin\t1\ncras"
                   "h\tSIGSEGV\tMPI_Put\n/a/b(c+0x1)[0x2]\n"},
};

static void write_mutation(const char *path, const char *sample, uint64_t *seed, size_t edits)
{
    static const char specials[] = "\n\r\t \"{}[]<>()*,.=:/\\09\xff";
    const size_t length = strlen(sample);
    FILE *file = fopen(path, "w");

    for (size_t i = 0; i < length; i++) {
        const size_t kind = draw(seed, length) < edits ? draw(seed, 4) : 4;

        if (kind == 0)
            i += draw(seed, 12);
        else if (kind == 1)
            fputc(specials[draw(seed, sizeof specials)], file);
        else if (kind == 2)
            fprintf(file, "%.*s", (int)draw(seed, 40), sample + draw(seed, length));
        else
            fprintf(file, "%c%s", sample[i], kind == 3 ? "99999999999999999999" : "");
    }
    fclose(file);
}

/* A refusal ends the command, so what the parser held then is no leak. */
static void end_at_once(int status, void *unused)
{
    (void)unused;
    _exit(status);
}

static int status_of(const struct parser *parser, const char *path)
{
    int status = 0;

    fflush(NULL);
    if (fork() == 0) {
        alarm(20);
        on_exit(end_at_once, NULL);
        if (freopen("/dev/null", "w", stderr))
            parser->parse(path);
        _exit(0);
    }
    wait(&status);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static void no_input_crashes_a_parser(void **state)
{
    const long mutations = strtol(or_else(getenv("RMACHECK_MUTATIONS"), "200"), NULL, 10);
    const char *path =
        format("%s/rmacheck-mutation-%ld", or_else(getenv("TMPDIR"), "/tmp"), (long)getpid());
    uint64_t seed = 1;

    (void)state;
    for (size_t i = 0; i < COUNT(parsers); i++) {
        for (long round = 0; round < mutations; round++) {
            write_mutation(path, parsers[i].sample, &seed, round == 0 ? 0 : 1 + (size_t)round % 4);

            const int status = status_of(&parsers[i], path);

            if (status != 0 && (status != STATUS_USAGE || round == 0))
                fail_msg("parser %zu ended with %d on %s", i, status, path);
        }
    }
    unlink(path);
}

int run_parser_tests(void)
{
    const struct CMUnitTest mutations[] = {cmocka_unit_test(no_input_crashes_a_parser)};

    return cmocka_run_group_tests(mutations, NULL, NULL);
}
