/* Files that are compiled in, so that a copy of the executable alone can read logs and reports. */
#ifndef HARNESS_EMBEDDED_H
#define HARNESS_EMBEDDED_H

extern const char *const embedded_definitions; /* the files in data/ */
extern const char *const embedded_page;        /* report/page.html */
extern const char *const embedded_page_style;
extern const char *const embedded_page_script;

#endif
