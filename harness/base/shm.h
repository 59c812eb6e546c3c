/* Finds out which files in /dev/shm a command made, so that those, and no others, can be removed.
 *
 * The kernel tells an ordinary user that a file was created, but not by whom, and a mapping proves
 * nothing: a rank may map the segment of a daemon. But until a new file is closed for the first
 * time, its maker is among those who have it open or mapped. If all of them belong to the command,
 * the command made it. A file that was closed before it could be looked at is left alone. */
#ifndef HARNESS_SHM_H
#define HARNESS_SHM_H

#include "harness/base/text.h"

#include <limits.h>
#include <sys/types.h>

struct pids {
    VECTOR_OF(pid_t);
};

struct shm_file {
    char name[NAME_MAX + 1];
    ino_t inode;
    double first_look; /* when its holders were first looked for, or 0 */
    bool held_by_command, held_by_others;
    bool ours;
};

struct shm_watch {
    int events; /* the inotify descriptor; -1 if nothing is watched */
    struct {
        VECTOR_OF(struct shm_file);
    } files; /* those that the command made, and those whose maker is not known yet */
};

struct shm_watch shm_watch_start(void);
/* Reads the pending events, and returns whether the maker of any file is not known yet. */
bool shm_in_doubt(struct shm_watch *watch);
/* Looks in /proc for who holds each such file. The processes must have been listed after the last
 * shm_in_doubt, or a file's maker could be missing from the lists. */
void shm_find_makers(struct shm_watch *watch, const struct pids *command,
                     const struct pids *others);
void shm_remove_ours(struct shm_watch *watch);

#endif
