#include "common/outcome.h"

#include <stddef.h>
#include <string.h>

const char *const rc_outcome_names[] = {"pass",  "skip",  "not-run", "leak", "memory",
                                        "error", "wrong", "hang",    "crash"};

bool rc_is_failure(enum outcome outcome)
{
    return outcome >= OUTCOME_LEAK;
}

enum check_kind rc_check_kind(const char *check)
{
    static const struct {
        const char *name;
        enum check_kind kind;
    } checks[] = {
        {"mappings", CHECK_GAUGE}, {"descriptors", CHECK_GAUGE}, {"threads", CHECK_GAUGE},
        {"target", CHECK_DATA},    {"result", CHECK_DATA},       {"completion", CHECK_DATA},
        {"stray", CHECK_STRAY},    {"overrun", CHECK_OVERRUN},   {"alignment", CHECK_ADDRESS}};

    for (size_t i = 0; check && i < sizeof checks / sizeof *checks; i++)
        if (strcmp(check, checks[i].name) == 0)
            return checks[i].kind;
    return CHECK_OTHER;
}

enum outcome rc_symptom_of_check(const char *check)
{
    if (rc_check_kind(check) == CHECK_GAUGE)
        return OUTCOME_LEAK;
    return rc_check_kind(check) == CHECK_ADDRESS ? OUTCOME_MEMORY : OUTCOME_WRONG;
}
