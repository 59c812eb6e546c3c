/* Reads the trace files of one launch; common/trace.h has the format. */
#ifndef HARNESS_TRACE_FILES_H
#define HARNESS_TRACE_FILES_H

#include "common/trace.h"
#include "harness/base/text.h"

struct module {
    const char *path;
    uint64_t start;
    uint64_t end;
    uint64_t bias;
};

/* Each process that started MPI has one. */
struct trace_file {
    struct rc_trace_header header;
    struct {
        VECTOR_OF(struct module);
    } modules;
    struct {
        VECTOR_OF(struct rc_trace_record);
    } records;
};

struct trace_files {
    VECTOR_OF(struct trace_file);
};

/* In the order of their ranks. */
struct trace_files trace_files_read(const char *directory);
void trace_files_remove(const char *directory);
void trace_files_free(struct trace_files *files);

/* NULL if the address lies in none. */
const struct module *module_at(const struct trace_file *file, uint64_t address);

#endif
