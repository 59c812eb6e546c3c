/* Reads RMACHECK_ACCIDENTS at load time, and decides when each of them happens. */
#include "mishap.h"
#include "fault.h"
#include "touched.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_MISHAPS = 8, MAX_TEXT = 2048 };

static struct mishap {
    const struct accident *accident;
    size_t amount;
    enum call_id call; /* CALL_NONE for loading */
    bool valgrind_only;
    unsigned long nth; /* 0 for every call */
    const char *id;    /* NULL for every case */
    atomic_ulong calls;
} mishaps[MAX_MISHAPS];
static size_t mishap_count;

static const struct {
    const char *name;
    enum call_id id;
} call_names[] = {
    {"load", CALL_NONE},
    {"init", CALL_INIT},
    {"create", CALL_CREATE},
    {"put", CALL_PUT},
    {"get", CALL_GET},
    {"accumulate", CALL_ACCUMULATE},
    {"fetch_and_op", CALL_FETCH_AND_OP},
    {"free", CALL_FREE},
    {"finalize", CALL_FINALIZE},
};

static _Noreturn void refuse(const char *word)
{
    fprintf(stderr, "RMACHECK_ACCIDENTS: cannot understand '%s'\n", word);
    _exit(EXIT_USAGE);
}

static const struct accident *accident_named(const char *name)
{
    for (const struct accident *accident = accidents; accident->name; accident++)
        if (strcmp(accident->name, name) == 0)
            return accident;
    refuse(name);
}

static enum call_id call_named(const char *name)
{
    for (size_t i = 0; i < sizeof call_names / sizeof *call_names; i++)
        if (strcmp(call_names[i].name, name) == 0)
            return call_names[i].id;
    refuse(name);
}

static unsigned long number_in(const char *word)
{
    char *end = NULL;
    const unsigned long number = strtoul(word, &end, 10);

    if (number == 0 || *end)
        refuse(word);
    return number;
}

static void parse(char *text, struct mishap *mishap)
{
    char *fields = strsep(&text, "@");
    char *amount = strsep(&fields, ":");

    mishap->id = text;
    mishap->accident = accident_named(strsep(&amount, "="));
    mishap->amount = amount ? number_in(amount) : 1;
    mishap->call = call_named(fields ? strsep(&fields, ":") : "");
    for (const char *field; (field = strsep(&fields, ":"));)
        if (strcmp(field, "valgrind") == 0)
            mishap->valgrind_only = true;
        else
            mishap->nth = number_in(field);
}

/* Asked this way, the layer needs no header of Valgrind's. */
static bool is_under_valgrind(void)
{
    const char *const preloaded = getenv("LD_PRELOAD");

    return preloaded && strstr(preloaded, "vgpreload_memcheck");
}

static bool is_due(struct mishap *mishap, const struct call *call)
{
    if (mishap->call != call->id || (mishap->valgrind_only && !is_under_valgrind()) ||
        (mishap->id && strcmp(mishap->id, running_case()) != 0))
        return false;
    return mishap->nth == 0 || ++mishap->calls == mishap->nth;
}

bool mishaps_let_through(const struct call *call)
{
    bool dropped = false;

    for (struct mishap *mishap = mishaps; mishap < mishaps + mishap_count; mishap++) {
        if (!is_due(mishap, call))
            continue;
        if (mishap->accident->happen)
            mishap->accident->happen(call, mishap->amount);
        dropped = dropped || mishap->accident->drops_call;
    }
    return !dropped;
}

__attribute__((constructor)) static void read_mishaps(void)
{
    static char text[MAX_TEXT];
    const char *const given = getenv("RMACHECK_ACCIDENTS");

    /* An accident in the probe would end the run before any case. */
    if (!given || !*given || strcmp(program_invocation_short_name, "probe") == 0)
        return;
    if (snprintf(text, sizeof text, "%s", given) >= MAX_TEXT)
        refuse(given);
    for (char *rest = text; rest;) {
        if (mishap_count == MAX_MISHAPS)
            refuse(rest);
        parse(strsep(&rest, ","), &mishaps[mishap_count++]);
    }
    mishaps_let_through(&(const struct call){.id = CALL_NONE});
}
