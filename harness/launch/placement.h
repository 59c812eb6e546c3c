/* Chooses the hosts for the ranks, and finds out where the launcher really starts them. */
#ifndef HARNESS_PLACEMENT_H
#define HARNESS_PLACEMENT_H

#include "harness/launch/site.h"

/* Settles the rank count and the hosts. If nothing hints at another host, the site is presumed to
 * be this machine, at no cost; the first probe then shows whether that is so. */
void placement_plan(struct site *site, const struct site_request *request);

/* Launches ranks that only name their hosts, once, and corrects the site by what they say. Returns
 * whether a site that was presumed to be this machine is not. The launch uses a temporary folder
 * in `directory`. */
bool placement_locate(struct site *site, const char *directory);

/* Adds the launcher's flags that distribute `np` ranks over the hosts. */
void placement_add_flags(struct strings *words, const struct site *site, int np);

/* Whether the launcher must be told to start more than one of `np` ranks in a slot. */
bool placement_exceeds_slots(const struct site *site, int np);
/* Whether `np` ranks would have to share cores. A slot of a batch job can have several. */
bool placement_is_crowded(const struct site *site, int np);

/* Says so if ranks that were meant to cross nodes are all on one; otherwise NULL. */
const char *placement_problem(const struct site *site, size_t hosts_reached);

const char *own_host(void);

#endif
