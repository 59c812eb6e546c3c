#include "harness/detect/library.h"

#include "common/pattern.h"
#include "harness/base/definitions.h"
#include "harness/base/files.h"
#include "harness/base/home.h"
#include "harness/base/process.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct library library_identify(const char *version_text)
{
    struct library library = {.mpi = "unknown",
                              .title = "unknown MPI",
                              .version = "0",
                              .text = version_text,
                              .family = definition_named("family", "unknown"),
                              .family_version = "0",
                              .built_on = "0"};
    const struct blocks known = definitions_of("library");

    FOR_EACH (block, &known) {
        const char *version = regex_first(block_value(block, "identify"), version_text);
        if (!version)
            continue;
        library.mpi = block->head.value;
        library.title = or_else(block_value(block, "title"), library.mpi);
        library.version = version;
        library.built_on = or_else(block_value(block, "built-on"), library.built_on);
        library.family_version = or_else(block_value(block, "built-on"), version);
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
    struct strings variables = {0};
    const char *output = NULL;

    PUSH(&command, home_program("support/probe"));
    PUSH(&command, "--version");
    if (environment)
        add_all(&variables, environment);
    PUSH(&variables, without_ucx_hooks);
    if (!process_capture(&command, &variables, &output))
        die(STATUS_UNTRUSTED,
            "the test programs do not start; is the MPI library that they were built "
            "with still there, and on LD_LIBRARY_PATH?\n%s",
            printable(output));
    free(command.items);
    free(variables.items);
    /* The probe names its sanitizer, if it has one, in a line before the library's version. */
    const char *sanitizer = regex_first("^sanitizer ([A-Za-z]+)$", output);
    struct library library = library_identify(sanitizer ? strchr(output, '\n') + 1 : output);
    library.sanitizer = sanitizer;
    return library;
}

static uint64_t hash_file(const char *path)
{
    static uint64_t words[1 << 13];
    FILE *file = fopen(path, "re");
    uint64_t hash = 0;

    for (size_t bytes; file && (bytes = fread(words, 1, sizeof words, file)) > 0;) {
        memset((char *)words + bytes, 0, sizeof words - bytes);
        for (size_t i = 0; i < COUNT(words); i++)
            hash = ((hash ^ hash >> 29) + words[i] + bytes) * 0x9e3779b97f4a7c15U;
    }
    if (file)
        fclose(file);
    return hash;
}

const char *library_hash(const struct strings *objects, const char *library_path)
{
    /* Other objects, such as an accelerator's driver, can differ between the nodes on which one run
     * is started and resumed, so only these are hashed. */
    static const char parts[] = "{libmpi,libopen-,libopen_,libmca_,mca_,libfabric,libuc,libpmix}*";
    uint64_t sum = library_path ? hash_file(library_path) : 0;

    FOR_EACH (path, objects)
        if (rc_pattern_matches(parts, base_name(*path)) &&
            !equal(absolute_path(*path), library_path))
            sum += hash_file(*path);
    return sum ? format("%016" PRIx64, sum) : NULL;
}
