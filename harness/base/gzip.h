/* Compressing a file in place, as gzip does, and the reverse. */
#ifndef HARNESS_GZIP_H
#define HARNESS_GZIP_H

#include <zlib.h>

const char *gzip_path(const char *path);

/* Both take the name without ".gz". */
void gzip_compress(const char *path);
void gzip_unpack(const char *path);

/* Closes the file. It ends the command if the file was damaged, or could not be read to its end. */
void gzip_finish_reading(gzFile file);

#endif
