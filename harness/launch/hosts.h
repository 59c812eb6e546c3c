/* Host lists and host files, in the syntax of either MPI family, for any launcher. */
#ifndef HARNESS_HOSTS_H
#define HARNESS_HOSTS_H

#include "harness/base/text.h"

struct host {
    const char *name;
    size_t slots;
};

struct hosts {
    VECTOR_OF(struct host);
    bool has_details; /* such as a port or an interface, which only the launcher can act on */
};

/* Reads a list like "a,b:2,a". This and the next function end the command on bad input. */
struct hosts hosts_from_list(const char *list);
/* Lines of "name", "name:slots" or "name slots=N", with # comments. */
struct hosts hosts_from_file(const char *path);
/* The hosts in a list or file that is another program's to read, so nothing is rejected. A number
 * after a name counts its slots, as in Grid Engine's files. */
struct hosts hosts_mentioned(const char *text);

size_t hosts_slots(const struct hosts *hosts);

/* "a:2,b:1": the ranks dealt out over all hosts, so that even a few of them cross the network.
 * Without `counts`, only the names of the hosts that get any. */
const char *hosts_argument(const struct hosts *hosts, int np, bool counts);

#endif
