#include "harness/model/finding.h"

#include "harness/base/files.h"

#include <string.h>

const char *const phase_names[] = {"unknown", "load", "init", "finalize", "case", "run", "thread"};
const char *const growth_class_names[] = {"unknown", "one-time", "grows"};

const char unfreed_handle_kind[] = "unfreed-handle";

bool is_sanitizer_log(const char *path)
{
    return starts_with(base_name(path), "sanitizer.") && !ends_with(path, ".stream") &&
           !ends_with(path, ".gz");
}

bool is_lost_kind(const char *kind)
{
    return equal(kind, "definite") || equal(kind, "indirect") || equal(kind, unfreed_handle_kind);
}

bool is_leak_kind(const char *kind)
{
    return is_lost_kind(kind) || equal(kind, "possible") || equal(kind, "reachable");
}

bool fills_a_pool(const struct finding *finding)
{
    return !finding->at_startup && finding->growth_class == GROWTH_ONE_TIME;
}

uint64_t bytes_with_margin(uint64_t bytes)
{
    return bytes + bytes / 16 + 8;
}

const char *finding_signature(const struct finding *finding)
{
    return format("%s\t%s\t%s\t%s\t%s", finding->kind, finding->owner, phase_names[finding->phase],
                  finding->frames, or_else(finding->call, ""));
}

const char *finding_site(const struct finding *finding)
{
    return format("%s\t%s\t%s", finding->owner, finding->frames, or_else(finding->call, ""));
}

static int seriousness(const struct finding *finding)
{
    if (!is_leak_kind(finding->kind))
        return 5;
    if (finding->growth_class == GROWTH_GROWS)
        return 4;
    if (finding->growth_class == GROWTH_ONE_TIME)
        return 0;
    return is_lost_kind(finding->kind) ? 3 : equal(finding->kind, "possible") ? 2 : 1;
}

int compare_findings(const void *a, const void *b)
{
    const struct finding *x = a;
    const struct finding *y = b;

    if (seriousness(x) != seriousness(y))
        return seriousness(y) - seriousness(x);
    if (x->bytes != y->bytes)
        return x->bytes < y->bytes ? 1 : -1;
    const int order = strcmp(finding_signature(x), finding_signature(y));
    return order ? order : strcmp(or_else(x->id, ""), or_else(y->id, ""));
}

/* The layer's findings have a message, where Valgrind's leaks have none. */
bool is_unfreed_note(const struct finding *finding)
{
    return is_leak_kind(finding->kind) && finding->message &&
           finding->verdict == VERDICT_ADVISORY && equal(finding->owner, "program");
}

const char *finding_headline(const struct finding *finding)
{
    if (finding->message || !is_leak_kind(finding->kind))
        return or_else(finding->message, finding->kind);
    const char *state = equal(finding->kind, "reachable")  ? "still reachable"
                        : equal(finding->kind, "possible") ? "possibly lost"
                                                           : format("%sly lost", finding->kind);
    if (finding->cycles > 1)
        return format("%s bytes a cycle %s", with_commas(finding->bytes / finding->cycles), state);
    return format("%s byte%s in %s block%s %s", with_commas(finding->bytes), plural(finding->bytes),
                  with_commas(finding->blocks), plural(finding->blocks), state);
}

const char *finding_owner(const struct finding *finding)
{
    return finding->part ? format("%s (%s)", finding->owner, finding->part) : finding->owner;
}
