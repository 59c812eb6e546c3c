/* Reads RMACHECK_ACCIDENTS at load time, and decides when each of them happens. */
#include "accidents.h"
#include "fault.h"
#include "touched.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_INJECTIONS = 8, MAX_TEXT = 2048 };

static struct injection {
    const struct accident *accident;
    size_t amount;
    enum call_id call; /* CALL_NONE for loading */
    bool valgrind_only;
    unsigned long nth; /* 0 for every call */
    const char *id;    /* NULL for every case */
    atomic_ulong calls;
} injections[MAX_INJECTIONS];
static size_t injection_count;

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
    {"attach", CALL_ATTACH},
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

static void parse(char *text, struct injection *injection)
{
    char *fields = strsep(&text, "@");
    char *amount = strsep(&fields, ":");

    injection->id = text;
    injection->accident = accident_named(strsep(&amount, "="));
    injection->amount = amount ? number_in(amount) : 1;
    injection->call = call_named(fields ? strsep(&fields, ":") : "");
    for (const char *field; (field = strsep(&fields, ":"));)
        if (strcmp(field, "valgrind") == 0)
            injection->valgrind_only = true;
        else
            injection->nth = number_in(field);
}

/* This looks at LD_PRELOAD, so that the layer can be built without Valgrind's header. */
static bool is_under_valgrind(void)
{
    const char *const preloaded = getenv("LD_PRELOAD");

    return preloaded && strstr(preloaded, "vgpreload_memcheck");
}

static bool is_due(struct injection *injection, const struct call *call)
{
    if (injection->call != call->id || (injection->valgrind_only && !is_under_valgrind()) ||
        (injection->id && strcmp(injection->id, running_case()) != 0))
        return false;
    return injection->nth == 0 || ++injection->calls == injection->nth;
}

bool inject_accidents(const struct call *call)
{
    bool dropped = false;

    for (struct injection *injection = injections; injection < injections + injection_count;
         injection++) {
        if (!is_due(injection, call))
            continue;
        if (injection->accident->happen)
            injection->accident->happen(call, injection->amount);
        dropped = dropped || injection->accident->drops_call;
    }
    return !dropped;
}

__attribute__((constructor)) static void read_injections(void)
{
    static char text[MAX_TEXT];
    const char *const given = getenv("RMACHECK_ACCIDENTS");

    /* An accident in the probe would end the run before any case. */
    if (!given || !*given || strcmp(program_invocation_short_name, "probe") == 0)
        return;
    if (snprintf(text, sizeof text, "%s", given) >= MAX_TEXT)
        refuse(given);
    for (char *rest = text; rest;) {
        if (injection_count == MAX_INJECTIONS)
            refuse(rest);
        parse(strsep(&rest, ","), &injections[injection_count++]);
    }
    inject_accidents(&(const struct call){.id = CALL_NONE});
}
