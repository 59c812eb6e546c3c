/* What the site or the user has set already, which rmacheck then leaves alone. */
#ifndef HARNESS_PRESET_H
#define HARNESS_PRESET_H

#include "harness/launch/site.h"

/* The names of all that is set in the library's configuration files or by the launcher's flags. */
struct strings presets_find(const struct library *library, const struct strings *launcher_words);

/* `name` is a variable or an MCA parameter. `given` may be NULL. */
bool is_preset(const struct site *site, const struct settings *given, const char *name);

/* Adds the launcher's lines "FLAG... [unless NAME...]" under `key`, but for those that are preset.
 */
void add_launcher_flags(struct strings *words, const struct site *site,
                        const struct settings *given, const char *key);

#endif
