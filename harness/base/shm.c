#include "harness/base/shm.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHM "/dev/shm/"

/* inotify reports a new file a moment before its maker gets the descriptor, so at first nobody may
 * hold it. A file that nobody holds after this long was made by link(), and whoever opens it later
 * did not make it. */
static const double OPENING_SECONDS = 0.1;

struct shm_watch shm_watch_start(void)
{
    const int events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);

    if (events >= 0)
        inotify_add_watch(events, SHM, IN_CREATE | IN_CLOSE | IN_DELETE | IN_MOVE);
    return (struct shm_watch){.events = events};
}

static void forget(struct shm_watch *watch, size_t index)
{
    watch->files.items[index] = watch->files.items[--watch->files.count];
}

static void note_event(struct shm_watch *watch, const struct inotify_event *event)
{
    for (size_t i = watch->files.count; i-- > 0;) {
        const struct shm_file *file = &watch->files.items[i];
        const bool named = event->len > 0 && equal(file->name, event->name);
        const bool maybe_closed = named || (event->mask & IN_Q_OVERFLOW);

        if (file->ours ? named && !(event->mask & IN_CLOSE) : maybe_closed)
            forget(watch, i);
    }
    if (event->mask == IN_CREATE) {
        struct shm_file file = {0};
        snprintf(file.name, sizeof file.name, "%s", event->name);
        PUSH(&watch->files, file);
    }
}

static void read_events(struct shm_watch *watch)
{
    _Alignas(struct inotify_event) char block[1 << 14];

    for (ssize_t count; (count = read(watch->events, block, sizeof block)) > 0;)
        for (const char *next = block; next < block + count;) {
            const struct inotify_event *event = (const void *)next;
            note_event(watch, event);
            next += sizeof *event + event->len;
        }
}

bool shm_in_doubt(struct shm_watch *watch)
{
    read_events(watch);
    FOR_EACH (file, &watch->files)
        if (!file->ours)
            return true;
    return false;
}

/* 0 if the file is gone, or is another user's, whose processes we could not look into. */
static ino_t inode_of(const struct shm_file *file)
{
    char path[PATH_MAX];
    struct stat status;

    snprintf(path, sizeof path, SHM "%s", file->name);
    return lstat(path, &status) == 0 && status.st_uid == geteuid() ? status.st_ino : 0;
}

static void note_holder(struct shm_watch *watch, ino_t inode, bool is_command)
{
    FOR_EACH (file, &watch->files)
        if (inode != 0 && file->inode == inode)
            *(is_command ? &file->held_by_command : &file->held_by_others) = true;
}

static void note_open_files(struct shm_watch *watch, pid_t pid, bool is_command)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "/proc/%ld/fd", (long)pid);
    DIR *listing = opendir(path);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        char start[sizeof SHM] = "";
        struct stat status;

        /* stat never returns for a file whose server is down, so the name is checked first. */
        if (readlinkat(dirfd(listing), entry->d_name, start, sizeof start - 1) > 0 &&
            equal(start, SHM) && fstatat(dirfd(listing), entry->d_name, &status, 0) == 0)
            note_holder(watch, status.st_ino, is_command);
    }
    closedir(listing);
}

static void note_mapped_files(struct shm_watch *watch, pid_t pid, bool is_command)
{
    char line[PATH_MAX + 128];

    snprintf(line, sizeof line, "/proc/%ld/maps", (long)pid);
    FILE *maps = fopen(line, "re");
    if (!maps)
        return;
    while (fgets(line, sizeof line, maps)) {
        int inode_column = 0;

        if (strstr(line, " " SHM) && sscanf(line, "%*s %*s %*s %*s %n", &inode_column) == 0)
            note_holder(watch, (ino_t)strtoull(line + inode_column, NULL, 10), is_command);
    }
    fclose(maps);
}

/* Descriptors come first, so that a file which is mapped and closed meanwhile is not missed. */
static void note_holders(struct shm_watch *watch, const struct pids *pids, bool is_command)
{
    FOR_EACH (pid, pids) {
        note_open_files(watch, *pid, is_command);
        note_mapped_files(watch, *pid, is_command);
    }
}

void shm_find_makers(struct shm_watch *watch, const struct pids *command, const struct pids *others)
{
    bool any_held = false;

    FOR_EACH (file, &watch->files)
        if (!file->ours)
            file->inode = inode_of(file);
    note_holders(watch, command, true);
    FOR_EACH (file, &watch->files)
        any_held = any_held || (!file->ours && file->held_by_command);
    if (any_held)
        note_holders(watch, others, false);
    /* A maker may have closed its file while /proc was being read. This drops such files. */
    read_events(watch);
    for (size_t i = watch->files.count; i-- > 0;) {
        struct shm_file *file = &watch->files.items[i];

        if (file->first_look == 0)
            file->first_look = now();
        file->ours = file->ours || (file->held_by_command && !file->held_by_others);
        if (!file->ours && (file->held_by_others || now() > file->first_look + OPENING_SECONDS))
            forget(watch, i);
    }
}

void shm_remove_ours(struct shm_watch *watch)
{
    read_events(watch);
    FOR_EACH (file, &watch->files)
        if (file->ours && inode_of(file) == file->inode)
            unlink(format(SHM "%s", file->name));
}
