/* Files and directories. A failure to write ends the command with the path and the cause. */
#ifndef HARNESS_FILES_H
#define HARNESS_FILES_H

#include "harness/base/text.h"

#include <stdio.h>

const char *path_join(const char *directory, const char *name);
const char *base_name(const char *path);
const char *directory_of(const char *path);
const char *absolute_path(const char *path);
bool path_exists(const char *path);
bool is_directory(const char *path);
/* An executable by that name, looked up as a shell would; NULL if there is none. */
const char *find_program(const char *name);

/* Sorted paths of the entries whose names end in `suffix`; empty if there is no such directory. */
struct strings list_directory(const char *directory, const char *suffix);
void make_directories(const char *path);
void remove_tree(const char *path);

enum { MAX_INPUT_FILE_BYTES = 64 << 20 };
/* A text file that people edit. If it cannot be read or is too large, that is bad usage. */
void read_input_file(const char *path, struct text *contents);

/* Its first few hundred bytes, to tell whose file it is. Empty if it cannot be read. */
const char *file_start(const char *path);

/* Writes a temporary file and renames it, so that readers see the old file or the whole new one. */
struct replacement {
    FILE *file;
    const char *path;
    const char *temporary;
};
struct replacement replacement_begin(const char *path);
void replacement_commit(struct replacement *replacement);

/* An advisory lock, held until the descriptor is closed. Returns -1 if it is taken and `wait` is
 * false. */
int lock_file(const char *path, bool wait);

#endif
