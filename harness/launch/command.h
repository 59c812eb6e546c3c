/* Builds command lines. */
#ifndef HARNESS_COMMAND_H
#define HARNESS_COMMAND_H

#include "harness/launch/site.h"

/* The launcher and the transport's settings, up to where the program goes. */
struct strings command_prefix(const struct site *site, const struct transport *transport, int np,
                              bool probing);
/* For the front of a command: settings that only shorten the start of MPI. The transport is NULL
 * for a stored command. */
void command_add_fast_start(struct strings *words, const struct site *site,
                            const struct transport *transport);
/* The site's rank count, unless a variant needs more. */
int ranks_for(const struct site *site, const struct transport *transport);
const char *command_for_people(const struct site *site, const struct transport *transport);

/* Adds Valgrind and its options. With a directory, each process writes an XML log there. Without
 * one, the command is for a user to paste, and Valgrind prints to the terminal. */
void command_add_valgrind(struct strings *words, const struct site *site, const char *directory);

#endif
