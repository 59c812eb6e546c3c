/* The known bugs that showed in a run. Known is not harmless, so every summary names them. */
#ifndef HARNESS_KNOWN_H
#define HARNESS_KNOWN_H

#include "harness/model/run.h"

struct known_bug {
    struct explanation why;
    enum outcome outcome; /* wrong, if any of its failures is */
    enum verdict verdict;
    size_t cases;
    uint64_t outcomes; /* a bit for that of each of its failures */
};

struct known_bugs {
    VECTOR_OF(struct known_bug);
};

/* The outcomes that a bug can have, worst for a user first. */
enum { SYMPTOM_COUNT = 6 };
extern const struct symptom {
    const char *title;
    enum outcome outcome;
} symptoms[SYMPTOM_COUNT];

/* The outcome of a failed case, as people are told of it; see rc_symptom_of_check. */
enum outcome symptom_of(const struct result *result);

/* The first sentence, cut at a blank if it is long. */
const char *brief_reason(const char *reason);

/* Those that silently give wrong data come first. One-time leaks are left out. */
struct known_bugs known_bugs_of(const struct run *run, const struct stack *stack);

/* Its name, or else the file and line of its entry. */
const char *known_bug_name(const struct known_bug *bug);

/* "9 known bugs; 2 give wrong data silently: ulong-max, offset-max; 1 hangs: empty-start" */
const char *known_bugs_headline(const struct known_bugs *bugs);

#endif
