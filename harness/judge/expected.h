/* The entries of expected files; docs/expected-files.md has the format. */
#ifndef HARNESS_EXPECTED_H
#define HARNESS_EXPECTED_H

#include "harness/base/blocks.h"
#include "harness/model/run.h"

enum entry_kind {
    ENTRY_BUG,
    ENTRY_CASE,
    ENTRY_FINDING,
    ENTRY_PLACE, /* one line of a "places" block */
    ENTRY_BASELINE,
    ENTRY_CANCEL,
    ENTRY_GONE
};

/* What a leak's bound is for. */
enum unit { PER_CASE, PER_CALL, PER_PIECE, PER_PAGE, PER_WINDOW, PER_ATTACHMENT, UNIT_COUNT };
extern const char *const unit_names[UNIT_COUNT];

/* Who would have to fix a bug, if anyone. */
enum whose {
    WHOSE_LIBRARY,
    WHOSE_DEPENDENCY,
    WHOSE_COMPILER,
    WHOSE_LIMITATION,
    WHOSE_DISPUTED,
    WHOSE_NOBODY, /* a pool, a cache or a probe, which only looks like a fault */
    WHOSE_COUNT
};
extern const char *const whose_names[WHOSE_COUNT];

/* A program in reproducers/ that shows a bug. */
struct entry_reproducer {
    const char *file; /* NULL if there is none */
    const char *transport;
    uint64_t ranks;
    bool has_workaround; /* with any argument, it does what the entry's "avoid" says */
};

/* An empty list matches anything. A set has the bit 1 << value for each value of an enum. */
struct entry {
    enum entry_kind kind;
    const char *file;
    const char *location; /* file:line */
    const char *name;
    struct strings former_names;
    bool shipped;
    bool inherited; /* by a derivative, from the library that it is made from */

    /* The trigger. */
    struct strings conditions; /* any one of them */
    struct strings cases;
    struct strings excepted;

    /* The symptom in a case; none if `outcomes` is empty. */
    unsigned outcomes;
    unsigned passes;
    struct strings checks;
    struct strings signals;
    struct strings calls; /* for findings too */

    /* The symptom in Valgrind; none if `kinds` is empty. */
    struct strings kinds;
    struct strings owners;
    unsigned phases;
    const char *frames;
    const char *place;  /* a function that allocates at start-up */
    bool needs_symbols; /* its frames have no names in a stripped library */
    bool stripped;      /* the place or baseline was measured on a build without symbols */
    bool only_drivers;  /* it matches only what is allocated below a driver */
    bool advisory;      /* what it matches is advisory, rather than known */
    bool grows;
    enum unit unit;
    uint64_t bytes; /* for growth too */
    uint64_t blocks;

    /* The stacks that it holds on. */
    struct strings versions;
    struct strings fixed; /* releases that are known to be without it */
    struct strings transports;
    struct strings arches;
    struct strings np;
    struct strings nodes;
    const char *component; /* a condition on the probe's facts */
    const char *build;

    bool exact; /* a baseline that replaces the shipped one-time entries */
    bool intermittent;
    enum whose whose;
    const char *reason;
    const char *cause; /* in the source */
    const char *avoid;
    const char *cure;    /* the variant under whose settings the entry does not hold */
    const char *instead; /* traits to use in place of the trigger's */
    struct entry_reproducer reproducer;
    const char *link;
};

struct entries {
    VECTOR_OF(struct entry);
};

/* Both reject malformed text. */
void expected_parse(struct entries *entries, const char *file, const char *text, bool shipped);
void expected_read(struct entries *entries, const char *path, bool shipped);

/* False for what is nobody's fault, and for memory that start-up leaves once. */
bool entry_is_a_bug(const struct entry *entry);
/* The same question about a result or finding that an entry explains. */
bool explains_no_fault(const struct explanation *why);

bool entry_lists(const struct entry *entry, enum outcome outcome);
/* Like entry_lists, but for describing the bug to people; see rc_symptom_of_check. */
bool entry_has_symptom(const struct entry *entry, enum outcome outcome);

/* Whether a pattern of a "cancel" or "gone" block is the entry's name, or one that it had. */
bool entry_is_named(const struct entry *entry, const char *pattern);
bool entry_has_a_name(const struct entry *entry, const struct strings *patterns);

/* Applies the cancel blocks. A pattern removes the shipped entries that it names, and excepts the
 * cases that it matches from the other shipped entries. */
void entries_apply_cancels(struct entries *entries);

void entries_free(struct entries *entries);

#endif
