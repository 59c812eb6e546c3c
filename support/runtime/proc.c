#include "support/runtime/proc.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

uint64_t rc_proc_number(const char *path, unsigned place)
{
    char text[128] = "";
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    uint64_t number = 0;

    if (descriptor < 0)
        return 0;
    const bool got = read(descriptor, text, sizeof text - 1) > 0;
    close(descriptor);
    char *rest = text;
    for (unsigned i = 0; got && i <= place; i++)
        number = strtoull(rest, &rest, 10);
    return number;
}
