#include "harness/report/reports.h"

#include "harness/base/files.h"
#include "harness/store/results.h"

static void write_page(const struct run *run, FILE *file)
{
    html_write(run, 1, file);
}

void reports_write_all(const struct run *run, const char *directory)
{
    static const struct {
        const char *name;
        void (*write)(const struct run *run, FILE *file);
    } reports[] = {{"results.json", results_write},
                   {"junit.xml", junit_write},
                   {"results.tap", tap_write},
                   {"report.html", write_page}};

    for (size_t i = 0; i < COUNT(reports); i++) {
        struct replacement replacement = replacement_begin(path_join(directory, reports[i].name));
        reports[i].write(run, replacement.file);
        replacement_commit(&replacement);
    }
}
