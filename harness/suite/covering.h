/* Picks, from cases that are offered in order, those that bring a new combination of traits. */
#ifndef HARNESS_COVERING_H
#define HARNESS_COVERING_H

#include "harness/base/table.h"
#include "harness/model/case.h"

struct covering {
    /* Within each test, every trait is to occur, and to meet every value of each of these keys. */
    struct strings anchors;
    bool across_tests; /* what one test has had is then not new in another */
    struct table seen;
};

/* `anchors` are keys, with blanks between them. */
struct covering covering_open(const char *anchors);

bool covering_picks(struct covering *covering, const struct test_case *each);

void covering_free(struct covering *covering);

#endif
