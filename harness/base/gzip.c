#include "harness/base/gzip.h"

#include "harness/base/files.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

const char *gzip_path(const char *path)
{
    return format("%s.gz", path);
}

void gzip_finish_reading(gzFile file)
{
    int error = Z_OK;
    const char *message = gzerror(file, &error);

    if (error != Z_OK)
        die(STATUS_USAGE, "%s", message);
    gzclose(file);
}

/* Writes the file anew under another name, in one of gzopen's modes. The old file is removed only
 * once the new one is whole and on disk, so that a kill at any moment loses nothing. */
static void convert(const char *from, const char *to, const char *mode)
{
    gzFile source = gzopen(from, "rbe");
    char block[1 << 16];
    bool written = true;

    if (!source)
        die(STATUS_UNTRUSTED, "cannot read %s: %s", from, strerror(errno));
    struct replacement replacement = replacement_begin(to);
    gzFile target = gzdopen(dup(fileno(replacement.file)), mode);
    for (int count; written && (count = gzread(source, block, sizeof block)) > 0;)
        written = gzwrite(target, block, (unsigned)count) == count;
    if (gzclose(target) != Z_OK || !written) {
        const int error = errno;
        unlink(replacement.temporary);
        die(STATUS_UNTRUSTED, "cannot write %s: %s; make room, then add --resume", to,
            strerror(error));
    }
    gzip_finish_reading(source);
    replacement_commit(&replacement);
    unlink(from);
}

void gzip_compress(const char *path)
{
    convert(path, gzip_path(path), "w");
}

void gzip_unpack(const char *path)
{
    convert(gzip_path(path), path, "wT");
}
