/* Reads the reports of AddressSanitizer and LeakSanitizer into records like Valgrind's. */
#ifndef HARNESS_SANITIZER_H
#define HARNESS_SANITIZER_H

#include "harness/memory/record.h"

/* Only a report's first line names its process. So the lines that follow are told apart by the tag
 * that the launcher puts before them, and there is one of these for each tag. */
struct sanitizer_output {
    struct record *record; /* NULL between records */
    uint64_t process;
    uint64_t open_reports; /* begun, and not yet ended by a summary */
    uint64_t listed_bytes;
    uint64_t summed_bytes;
    int stacks; /* of the record */
    int block_stack;
    bool past_main;
};

struct sanitizer_log {
    struct log_reader *reader;
    struct table processes; /* their numbers, by tag and process id */
    struct table positions; /* in `outputs`, by tag */
    struct {
        VECTOR_OF(struct sanitizer_output);
    } outputs;
};

/* Returns false, with the line unchanged, if it is not a sanitizer's. */
bool sanitizer_take_line(struct sanitizer_log *log, char *line);
void sanitizer_finish(struct sanitizer_log *log);

#endif
