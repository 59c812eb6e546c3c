/* What "rmacheck advise" ends with. */
#ifndef HARNESS_ADVICE_H
#define HARNESS_ADVICE_H

#include "harness/report/choices.h"

#include <stdio.h>

struct advice {
    struct choices choices; /* ranked */
    struct strings absent;  /* the transports that this machine lacks */
    struct strings program; /* and its arguments; empty if the advice is for the site */
    const char *launcher;
    const char *mca_option; /* the launcher's, or NULL */
    const char *directory;
};

/* One screen: the table, and what to paste. */
void advice_write_summary(const struct advice *advice, FILE *file);

/* For the site's users, as Markdown. There has to be a recommended choice. */
void advice_write_page(const struct advice *advice, FILE *file);

#endif
