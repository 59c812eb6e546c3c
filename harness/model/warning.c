#include "harness/model/warning.h"

const char *const severity_names[] = {"note", "warning"};
const char *const evidence_names[] = {"cleared", "not-tested", "not-shown", "confirmed"};

bool warning_stands(const struct warning *warning)
{
    return warning->severity == SEVERITY_WARNING && warning->evidence != EVIDENCE_CLEARED &&
           !warning->silenced;
}

struct strings standing_warnings(const struct warnings *warnings, const char *transport)
{
    struct strings names = {0};

    FOR_EACH (warning, warnings)
        if (warning_stands(warning) && equal(warning->transport, transport))
            PUSH(&names, warning->name);
    return names;
}

const char *warning_evidence(const struct warning *warning)
{
    static const char *const words[EVIDENCE_COUNT] = {
        [EVIDENCE_CLEARED] = "cleared: the calls meet its trigger, but passed in a replay",
        [EVIDENCE_NOT_TESTED] = "not tested: the calls meet its trigger, but no replay did",
        [EVIDENCE_NOT_SHOWN] =
            "not confirmed: the calls passed in a replay, but this bug shows only in some runs",
        [EVIDENCE_CONFIRMED] = "confirmed by a replay"};

    return format("%s%s%s", words[warning->evidence], warning->message ? ": " : "",
                  or_else(warning->message, ""));
}
