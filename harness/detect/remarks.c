#include "harness/detect/remarks.h"

#include <stdlib.h>
#include <string.h>

struct strings remarks_of(const struct rank_log *rank, const char *kind)
{
    const char *prefix = format("%s\t", kind);
    struct strings values = {0};

    FOR_EACH (remark, &rank->remarks)
        if (starts_with(*remark, prefix))
            PUSH(&values, *remark + strlen(prefix));
    return values;
}

const char *remark_of(const struct rank_log *rank, const char *kind)
{
    struct strings values = remarks_of(rank, kind);
    const char *first = values.count ? values.items[0] : NULL;

    free(values.items);
    return first;
}
