#include "harness/base/home.h"

#include "harness/base/blocks.h"
#include "harness/base/files.h"

#include <stdlib.h>

static const char *settings_path(void)
{
    const char *root = or_else(getenv("RMACHECK_HOME"), NULL);

    if (root)
        return path_join(absolute_path(root), "harness/rmacheck.conf");
    return path_join(directory_of(absolute_path("/proc/self/exe")), "rmacheck.conf");
}

bool home_exists(void)
{
    return path_exists(settings_path());
}

const struct home *home(void)
{
    static const struct block_kind kinds[] = {
        {"build", "expected sources mpicc mpifc mpiexec valgrind", "programs",
         "expected sources mpicc mpifc mpiexec valgrind"},
        {0}};
    static struct home found;
    struct blocks blocks = {0};

    if (found.root)
        return &found;
    if (!home_exists())
        die(STATUS_UNTRUSTED,
            "%s is missing; set RMACHECK_HOME to the directory that holds the test "
            "programs (a build directory, or libexec/rmacheck of an installation)",
            settings_path());
    blocks_read(&blocks, settings_path(), kinds);
    if (blocks.count != 1)
        die(STATUS_USAGE, "%s: expected one build block", settings_path());
    found.self = absolute_path("/proc/self/exe");
    found.root = directory_of(directory_of(settings_path()));
    found.expected = absolute_path(
        path_join(found.root, or_else(block_value(blocks.items, "expected"), "expected")));
    found.sources =
        absolute_path(path_join(found.root, or_else(block_value(blocks.items, "sources"), "src")));
    found.mpicc = or_else(block_value(blocks.items, "mpicc"), "mpicc");
    found.mpifc = block_value(blocks.items, "mpifc");
    found.mpiexec = or_else(block_value(blocks.items, "mpiexec"), "mpiexec");
    found.valgrind = or_else(block_value(blocks.items, "valgrind"), "valgrind");
    found.own_programs = block_words(blocks.items, "programs");
    blocks_free(&blocks);
    return &found;
}

const char *home_program(const char *relative_path)
{
    const char *path = path_join(home()->root, relative_path);

    if (!find_program(path))
        die(STATUS_UNTRUSTED, "the test program %s is missing; run make", path);
    return path;
}
