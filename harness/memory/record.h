/* One error or loss record from a log of Valgrind, a sanitizer or a debug build of MPICH. */
#ifndef HARNESS_RECORD_H
#define HARNESS_RECORD_H

#include "harness/base/text.h"

#include <stdio.h>

enum { MAX_FRAMES = 128, MAX_BLOCK_FRAMES = 16 };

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
    const char *what;    /* for errors: "Invalid read of size 4" */
    const char *detail;  /* "0 bytes after a block of size 16 alloc'd" */
    const char *subject; /* of a record that has no stack: the type of its handles */
    uint64_t bytes;      /* the blocks' own, without those that they point to */
    uint64_t indirect_bytes;
    uint64_t blocks;
    bool is_repeat;         /* -v lists every error again at the end */
    const char *executable; /* these two only from XML */
    uint64_t pid;
    uint64_t leak_check; /* the number of the leak check within its process, in a text log */
    uint64_t process;    /* tells the processes of all logs apart */
    uint64_t cycles;     /* not 0 in the leak check that a growth case asks for */
    size_t growth_check; /* the number, from 1, of such a check within its process */
    size_t frame_count;
    size_t block_frame_count;
    struct frame frames[MAX_FRAMES];
    struct frame block_frames[MAX_BLOCK_FRAMES]; /* where the block of `detail` was made or freed */
};

struct log_reader {
    void (*take)(const struct record *record, void *context);
    void *context;
    uint64_t processes;
    uint64_t unfinished;     /* processes whose log has no end, so that leaks may be missing */
    uint64_t unlisted_bytes; /* lost, according to summaries, but in no record */
    uint64_t unread_errors;  /* counted by summaries, but in no record */
    uint64_t sanitizer_leak_checks; /* of the logs that read_sanitizer_log has read */
    const char *breakdown;          /* why the checker itself could not go on */
    uint64_t warnings; /* of Valgrind's, with a stack; it does not count them as errors */
    const char *first_warning;
    const char *problem;
    bool has_mixed_reports; /* of a sanitizer, from processes that no tag tells apart */
};

/* Reads XML or text, whichever the stream holds, and any mix of checkers. */
void read_checker_log(struct log_reader *reader, FILE *file);

/* Reads the file of one process, in which a sanitizer alone has written. */
void read_sanitizer_log(struct log_reader *reader, FILE *file);

/* The parts of read_checker_log. read_valgrind_xml starts at `start`, in the line that was read
 * last, and stops at the end of the document. */
struct line_source {
    FILE *file;
    char *line;
    size_t number;
};
bool next_line(struct line_source *source);
void read_valgrind_xml(struct log_reader *reader, struct line_source *source, const char *start);

/* The kind of the record for a fatal signal, and the two values of `breakdown`. */
extern const char fatal_signal_kind[];
extern const char valgrind_crashed[];
extern const char valgrind_lacks_instruction[];

/* Takes the numbers from "72 (16 direct, 56 indirect) bytes in 1 blocks are definitely lost".
 * Returns what follows them, or NULL if the sentence is of another form. */
const char *read_loss(struct record *record, const char *sentence);
/* Reads a number with any thousands separator, such as "1,024" or "1 024", and moves past it. */
bool read_amount(const char **text, uint64_t *number);
/* The number that follows the first occurrence of `words`, or 0. */
uint64_t amount_after(const char *text, const char *words);

/* The rank's tag that a launcher has put between `line` and `end`, such as "[1,0]<stderr>:", "[3]"
 * or "3:". A CI server's time stamp may come before it. Returns "" if there is none. */
const char *launcher_tag(const char *line, const char *end);

/* An error's first line, without the arguments that differ from one time to the next. */
const char *error_headline(const char *text);
/* Takes the changing parts out of "Address 0x4a3f050 is 0 bytes after a block...". */
const char *address_detail(const char *text);
/* "invalid-read" from "InvalidRead". */
const char *error_kind(const char *xml_kind);

#endif
