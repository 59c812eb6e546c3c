/* What the expected files, and a baseline, make of a failure or finding. */
#ifndef HARNESS_VERDICT_H
#define HARNESS_VERDICT_H

#include <stdbool.h>

/* From harmless to worst. */
enum verdict {
    VERDICT_OK,
    VERDICT_FIXED,
    VERDICT_KNOWN,
    VERDICT_FLAKY,
    VERDICT_ADVISORY,
    VERDICT_NEW,
    VERDICT_COUNT
};
extern const char *const verdict_names[VERDICT_COUNT];

struct explanation {
    const char *reason;
    const char *link;
    const char *entry; /* file:line */
    const char *name;  /* of the entry */
    const char *avoid; /* a workaround */
    const char *whose; /* fault it is, if not the library's */
    const char *note;  /* why an entry that comes close does not cover it */
    bool presumed;     /* the bug was seen on other releases, and is not known to be fixed here */
    bool intermittent;
    bool by_site; /* the entry is not a shipped one */
    bool old;     /* no entry covers it, and it is known only because the baseline has it too */
};

/* The word that people are shown. It tells old from known, which results.json does by a flag. */
const char *verdict_label(enum verdict verdict, const struct explanation *why);

#endif
