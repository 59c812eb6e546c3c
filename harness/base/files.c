#include "harness/base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

const char *path_join(const char *directory, const char *name)
{
    if (*name == '/')
        return intern(name);
    return format("%s%s%s", directory, ends_with(directory, "/") ? "" : "/", name);
}

const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *directory_of(const char *path)
{
    const char *slash = strrchr(path, '/');

    if (!slash)
        return ".";
    return slash == path ? "/" : intern_part(path, (size_t)(slash - path));
}

const char *absolute_path(const char *path)
{
    char resolved[PATH_MAX];

    if (realpath(path, resolved))
        return intern(resolved);
    return getcwd(resolved, sizeof resolved) ? path_join(resolved, path) : intern(path);
}

bool path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool is_directory(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

static bool is_program(const char *path)
{
    return access(path, X_OK) == 0 && !is_directory(path);
}

const char *find_program(const char *name)
{
    const char *found = NULL;

    if (strchr(name, '/'))
        return is_program(name) ? name : NULL;
    struct strings directories = split(or_else(getenv("PATH"), "/usr/bin:/bin"), ":");
    FOR_EACH (directory, &directories)
        if (!found && is_program(path_join(*directory, name)))
            found = path_join(*directory, name);
    free(directories.items);
    return found;
}

struct strings list_directory(const char *directory, const char *suffix)
{
    struct strings paths = {0};
    DIR *listing = opendir(directory);

    if (!listing)
        return paths;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (entry->d_name[0] != '.' && ends_with(entry->d_name, suffix))
            PUSH(&paths, path_join(directory, entry->d_name));
    closedir(listing);
    SORT(&paths, compare_strings);
    return paths;
}

void make_directories(const char *path)
{
    for (size_t end = 1; end <= strlen(path); end++) {
        if (path[end] && path[end] != '/')
            continue;
        const char *prefix = intern_part(path, end);
        const int error = mkdir(prefix, 0777) == 0 ? 0 : errno;
        if (error && !is_directory(prefix))
            die(STATUS_UNTRUSTED, "cannot create the directory %s: %s", prefix, strerror(error));
    }
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    (void)info, (void)type, (void)walk;
    remove(path);
    return 0;
}

void remove_tree(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

void read_input_file(const char *path, struct text *contents)
{
    FILE *file = fopen(path, "re");
    char block[1 << 14];

    if (!file)
        die(STATUS_USAGE, "%s: %s", path, strerror(errno));
    for (size_t count; (count = fread(block, 1, sizeof block, file)) > 0;) {
        text_add_bytes(contents, block, count);
        if (contents->count > MAX_INPUT_FILE_BYTES)
            die(STATUS_USAGE, "%s: larger than the limit of %d MiB", path,
                MAX_INPUT_FILE_BYTES >> 20);
    }
    if (ferror(file))
        die(STATUS_USAGE, "%s: %s", path, strerror(errno));
    fclose(file);
}

const char *file_start(const char *path)
{
    FILE *file = fopen(path, "re");
    char start[512];
    const size_t count = file ? fread(start, 1, sizeof start, file) : 0;

    if (file)
        fclose(file);
    return intern_part(start, count);
}

struct replacement replacement_begin(const char *path)
{
    /* Renaming over a symbolic link would replace the link, so the path is resolved first. */
    struct replacement r = {.path = absolute_path(path)};
    struct stat old;

    r.temporary = format("%s/.%s.%ld.tmp", directory_of(r.path), base_name(r.path), (long)getpid());
    r.file = fopen(r.temporary, "we");
    if (!r.file)
        die(STATUS_UNTRUSTED, "cannot write %s: %s", path, strerror(errno));
    if (stat(r.path, &old) == 0)
        fchmod(fileno(r.file), old.st_mode & 0777);
    return r;
}

void replacement_commit(struct replacement *replacement)
{
    FILE *file = replacement->file;
    const bool written = fflush(file) == 0 && !ferror(file) && fsync(fileno(file)) == 0;

    if (fclose(file) != 0 || !written || rename(replacement->temporary, replacement->path) != 0) {
        const int error = errno;
        unlink(replacement->temporary);
        die(STATUS_UNTRUSTED, "cannot write %s: %s", replacement->path, strerror(error));
    }
}

int lock_file(const char *path, bool wait)
{
    /* NFS shares the lock of a file between hosts, and not that of a directory. */
    if (is_directory(path))
        path = path_join(path, ".rmacheck.lock");
    const int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);

    if (descriptor < 0)
        die(STATUS_UNTRUSTED, "cannot open %s: %s", path, strerror(errno));
    /* The lock file is never removed, so other users who may write to the directory must be able to
     * open it too. */
    struct stat directory;
    if (stat(directory_of(path), &directory) == 0)
        fchmod(descriptor, directory.st_mode & 0666);
    /* Some cluster file systems have no locks; running without is better than not running. */
    if (flock(descriptor, wait ? LOCK_EX : LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}
