#include "harness/job/progress.h"

#include "harness/base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool can_redraw(void)
{
    return isatty(STDERR_FILENO) && !equal(getenv("TERM"), "dumb");
}

static const char *pass_name(enum pass pass)
{
    return pass == PASS_VALGRIND ? "under Valgrind" : "natively";
}

void progress_show(const char *transport, enum pass pass, size_t done, size_t total)
{
    static double last;

    if (now() - last < 0.1 || !can_redraw())
        return;
    last = now();
    fprintf(stderr, "\r%s: %zu of %zu cases %s\033[K", transport, done, total, pass_name(pass));
}

void progress_pass_over(const char *transport, enum pass pass, size_t done, double seconds)
{
    fprintf(stderr, "%s%s: %s case%s %s in %.1f s\n", can_redraw() ? "\r\033[K" : "", transport,
            with_commas(done), plural(done), pass_name(pass), seconds);
}
