/* Prints the registry of traits as the Markdown tables of docs/traits.md. */
#ifndef HARNESS_REPORT_VOCABULARY_H
#define HARNESS_REPORT_VOCABULARY_H

void print_vocabulary(void);

#endif
