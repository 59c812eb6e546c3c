/* Stands in for a test program on one rank, and for Valgrind around it. The second part of a case's
 * id says what it does. */
#include "harness/base/files.h"
#include "selftest/unit/unit.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char catalog[] =
    "a banner that the library printed\n"
    "c_put/pass/a\tonesided\tplain\tquick\tboth\tnormal\tcreate\tcall=put width=4\n"
    "c_put/pass/b\tonesided\tplain\tquick\tnative\tnormal\tdynamic\tcall=put width=8\n"
    "c_init/pass\tinit_finalize\town\tquick\tboth\tadvisory\tcreate\tcall=init\n";
static const char full_catalog[] =
    "c_put/pass/c\tonesided\tplain\tfull\tboth\tnormal\tcreate\tcall=put width=16\n";

/* As a polling rank does. */
static void spin(FILE *stream, int percent_without_core, double seconds)
{
    fprintf(stream, "stalled\t%d\tMPI_Win_wait\n", percent_without_core);
    for (const double end = now() + seconds; now() < end;)
        continue;
}

static void act_case(FILE *stream, size_t number, const char *id)
{
    fprintf(stream, "begin\t%zu\n", number);
    if (strstr(id, "/wrong"))
        fputs("fail\twrong\ttarget\tone\nfail\twrong\tresult\ttwo\n", stream);
    if (strstr(id, "/grows"))
        fputs("growth\t64\nfail\tleak\tgrowth\tit grows\n", stream);
    if (strstr(id, "/skip"))
        fputs("skip\tno such window\n", stream);
    if (strstr(id, "/trouble"))
        fputs("trouble\tout of memory\n", stream);
    if (strstr(id, "/unmet"))
        fputs("by_chance\nskip\tthe ranks never met\n", stream);
    if (strstr(id, "/attempt"))
        fputs("attempt\tthe launcher cannot\n", stream);
    if (strstr(id, "/crash"))
        fputs("crash\tSIGSEGV\tMPI_Put\n", stream);
    if (strstr(id, "/crash") || strstr(id, "/vanish"))
        _exit(1);
    if (strstr(id, "/hang")) {
        fputs("stalled\t1\tMPI_Win_fence\n", stream);
        pause();
    }
    if (strstr(id, "/spin"))
        spin(stream, 0, 600);
    if (strstr(id, "/slow"))
        spin(stream, strstr(id, "/starved") ? 95 : 0, 3);
    fprintf(stream, "action\tnumber=%zu\nend\t%zu\n", number, number);
}

/* With the case "unlogged/N", the first N launches under Valgrind leave no log. */
static void act_valgrind(const char *directory, const char *ids)
{
    const char *unlogged = strstr(ids, "/unlogged/");

    if (unlogged &&
        strtol(base_name(directory), NULL, 10) <= strtol(unlogged + strlen("/unlogged/"), NULL, 10))
        return;

    struct replacement log = replacement_begin(path_join(directory, "valgrind.1.xml"));

    fputs("<?xml "
          "version=\"1.0\"?>\n<valgrindoutput>\n<status><state>FINISHED</state></status>\n</"
          "valgrindoutput>\n",
          log.file);
    replacement_commit(&log);
}

static void act_launch(const char *directory, const char *list, bool under_valgrind)
{
    FILE *stream = fopen(path_join(directory, "0.stream"), "w");
    struct text text = {0};

    if (!stream)
        _exit(1);
    setvbuf(stream, NULL, _IONBF, 0);
    read_input_file(list, &text);

    const struct strings ids = split(text_view(&text), "\n");

    fprintf(stream, "process\there\t%ld\nrank\t0\t1\n", (long)getpid());
    for (size_t i = 0; i < ids.count; i++)
        act_case(stream, i, ids.items[i]);
    if (strstr(text_view(&text), "/at_exit")) {
        fputs("crash\tSIGABRT\tMPI_Finalize\n", stream);
        _exit(1);
    }
    fputs("done\n", stream);
    if (under_valgrind)
        act_valgrind(directory, text_view(&text));
    _exit(0);
}

void act(int count, char **words)
{
    if (equal(words[1], "--describe")) {
        printf("%s%s", catalog, equal(words[2], "--level=full") ? full_catalog : "");
        exit(0);
    }
    for (int i = 1; i < count; i++)
        if (equal(words[i], "--cases-from"))
            act_launch(words[count - 1], words[i + 1], i > 1);
    die(STATUS_USAGE, "the unit tests take no arguments");
}
