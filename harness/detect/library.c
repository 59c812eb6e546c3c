#include "harness/detect/library.h"

#include "harness/base/definitions.h"
#include "harness/base/home.h"
#include "harness/base/process.h"

#include <stdlib.h>

struct library library_identify(const char *version_text)
{
    struct library library = {"unknown", "unknown MPI", "0", version_text,
                              definition_named("family", "unknown")};
    const struct blocks known = definitions_of("library");

    FOR_EACH (block, &known) {
        const char *version = regex_first(block_value(block, "identify"), version_text);
        if (!version)
            continue;
        library.mpi = block->head.value;
        library.title = or_else(block_value(block, "title"), library.mpi);
        library.version = version;
        library.family = definition_named("family", block_value(block, "like"));
        if (!library.family)
            block_reject(block, "like", "no family is named %s", block_value(block, "like"));
        break;
    }
    free(known.items);
    return library;
}

struct library library_detect(const struct strings *environment)
{
    struct strings command = {0};
    const char *output = NULL;

    PUSH(&command, home_program("support/probe"));
    PUSH(&command, "--version");
    if (!process_capture(&command, environment, &output))
        die(STATUS_UNTRUSTED,
            "the test programs do not start; is the MPI library that they were built "
            "with still there, and on LD_LIBRARY_PATH?\n%s",
            printable(output));
    free(command.items);
    return library_identify(output);
}
