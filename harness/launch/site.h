/* The launcher, hosts and Valgrind that a run uses. */
#ifndef HARNESS_SITE_H
#define HARNESS_SITE_H

#include "harness/launch/allocation.h"
#include "harness/launch/hosts.h"
#include "harness/model/stack.h"

struct site_request {
    const char *mpiexec;
    const char *hosts;
    const char *hostfile;
    const char *valgrind;
    struct settings settings;
    double timeout;
    int np;       /* 0 means two on one node, and otherwise follows the hosts or allocation */
    int per_node; /* 0 spreads the ranks evenly */
    bool no_valgrind;
};

struct site {
    struct library library;
    const struct block *launcher;
    struct strings launcher_words; /* the command and its flags; empty to run without a launcher */
    const char *own_launcher;      /* the one that configure found, if the user chose another */
    struct strings stored_prefix;  /* if not empty, all that goes before the program */
    const char *valgrind;          /* NULL with --no-valgrind, or with a sanitizer */
    const char *valgrind_version;
    double timeout;
    /* A user's program shows no progress, so its time is limited only if --timeout was given. */
    bool timeout_given;
    bool checks_leaks; /* with Valgrind, or with the sanitizer that a program has */
    int np;
    struct strings presets; /* names of settings that are the site's or the user's own */

    struct allocation allocation;
    struct hosts hosts; /* those that the user named, to be dealt out for each launch */
    size_t slots;
    int per_node;
    size_t host_count; /* that the ranks reach; 0 if it is not known */
    bool local;        /* every rank is a descendant of the harness */
    /* Other launches run on the same cores, so the ranks should yield when they are idle. */
    bool shares_cores;
    bool located; /* ranks were asked where they are; until then, `local` is presumed */
};

/* Ends the command, saying what to install or pass, if a tool is missing. */
struct site site_find(const struct site_request *request, const struct library *library);
/* For a program that uses no MPI. */
struct site site_without_mpi(const struct site_request *request, const struct library *none);

/* Whether the library can start only under a launcher that offers PMIx. */
bool site_needs_pmix(const struct site *site);

/* Why a launch of `np` ranks cannot be had here, or NULL. */
const char *site_refusal(const struct site *site, int np);

#endif
