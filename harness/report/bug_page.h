/* One bug as a page of Markdown, to paste into the library's issue tracker. */
#ifndef HARNESS_BUG_PAGE_H
#define HARNESS_BUG_PAGE_H

#include "harness/report/bug_list.h"

/* Replaces an earlier page, but refuses to replace any other file. */
void bug_page_write(const struct listed_bug *bug, const struct library *library, const char *path);

#endif
