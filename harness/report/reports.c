#include "harness/report/reports.h"

#include "harness/base/files.h"
#include "harness/store/directory.h"
#include "harness/store/results.h"

void reports_write_all(const struct run *run, const char *directory)
{
    static void (*const writers[REPORT_FILE_COUNT])(const struct run *run,
                                                    FILE *file) = {[REPORT_RESULTS] = results_write,
                                                                   [REPORT_JUNIT] = junit_write,
                                                                   [REPORT_TAP] = tap_write,
                                                                   [REPORT_PAGE] = html_write};

    for (size_t i = 0; i < COUNT(writers); i++) {
        struct replacement replacement =
            replacement_begin(path_join(directory, report_file_names[i]));
        writers[i](run, replacement.file);
        replacement_commit(&replacement);
    }
}
