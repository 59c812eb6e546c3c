#include "harness/report/reports.h"

#include <stdlib.h>

size_t suppressions_write(const struct findings *findings, FILE *file)
{
    struct table written = {0};

    fputs("# Written by rmacheck. Use it with: valgrind --keep-debuginfo=yes --suppressions=FILE\n",
          file);
    FOR_EACH (finding, findings) {
        const bool is_accounted_for =
            finding->verdict == VERDICT_KNOWN || finding->growth_class == GROWTH_ONE_TIME;
        if (!finding->suppression || finding->verdict == VERDICT_NEW || !is_accounted_for ||
            (*table_at(&written, finding->suppression))++)
            continue;
        struct strings lines = split(finding->suppression, "\n");
        fprintf(file, "{\n   rmacheck %zu: %s, %s\n", written.count, finding_owner(finding),
                phase_names[finding->phase]);
        FOR_EACH (line, &lines)
            fprintf(file, "   %s\n", *line);
        fputs("}\n", file);
        free(lines.items);
    }
    const size_t count = written.count;
    table_free(&written);
    return count;
}
