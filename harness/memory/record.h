/* One error or loss record of Valgrind's, from either form of its log. */
#ifndef HARNESS_RECORD_H
#define HARNESS_RECORD_H

#include "harness/base/text.h"

#include <stdio.h>

enum { MAX_FRAMES = 128 };

/* The names are interned, and NULL where the log has none. */
struct frame {
    uint64_t address;
    const char *function;
    const char *object;
    const char *source;
    unsigned line;
};

struct record {
    const char *kind;
    const char *what;   /* for errors: "Invalid read of size 4" */
    const char *detail; /* "0 bytes after a block of size 16 alloc'd" */
    uint64_t bytes;     /* the blocks' own, without those that they point to */
    uint64_t blocks;
    uint64_t process;    /* tells the processes of all logs apart */
    uint64_t cycles;     /* not 0 in the leak check that a growth case asks for */
    size_t growth_check; /* which of its process's checks after a span, from 1 */
    size_t frame_count;
    struct frame frames[MAX_FRAMES];
};

struct log_reader {
    void (*take)(const struct record *record, void *context);
    void *context;
    uint64_t processes;
    uint64_t unfinished;     /* processes whose log has no end, so that leaks may be missing */
    uint64_t unlisted_bytes; /* lost, according to summaries, but in no record */
    const char *problem;
};

/* Reads XML or text, whichever the stream holds. */
void read_valgrind_log(struct log_reader *reader, FILE *file);

/* Its two halves. The XML one starts with a line that has been read, and stops after the document.
 */
struct line_source {
    FILE *file;
    char *line;
    size_t number;
};
bool next_line(struct line_source *source);
void read_valgrind_xml(struct log_reader *reader, struct line_source *source, const char *start);

/* Takes the changing parts out of "Address 0x4a3f050 is 0 bytes after a block...". */
const char *address_detail(const char *text);
/* "invalid-read" from "InvalidRead". */
const char *error_kind(const char *xml_kind);

#endif
