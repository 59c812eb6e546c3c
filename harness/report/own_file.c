#include "harness/report/own_file.h"

void own_file_check(const char *path, const char *mark)
{
    if (path_exists(path) && !starts_with(file_start(path), mark))
        die(STATUS_USAGE, "%s was not written by rmacheck; move it, or name another directory",
            printable(path));
}

struct replacement own_file_begin(const char *path, const char *mark)
{
    own_file_check(path, mark);
    const struct replacement replacement = replacement_begin(path);

    fputs(mark, replacement.file);
    return replacement;
}
