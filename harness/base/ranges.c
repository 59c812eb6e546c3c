#include "harness/base/ranges.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct strings block_ranges(const struct block *block, const char *key)
{
    const struct strings ranges = block_words(block, key);

    FOR_EACH (range, &ranges)
        if (!regex_first("^([0-9][0-9a-z]*(\\.[0-9a-z]+)*|([0-9]+(\\.[0-9]+)*)?\\.\\.([0-9]+(\\.[0-"
                         "9]+)*)?)$",
                         *range))
            block_reject(block, key,
                         "\"%s\" is neither a number like 5.0.11 nor a range like 4.1..4.3",
                         *range);
    return ranges;
}

int compare_with_bound(const char *value, const char *bound)
{
    while (isdigit((unsigned char)*bound)) {
        char *value_end = NULL;
        char *bound_end = NULL;
        const unsigned long a = strtoul(value, &value_end, 10);
        const unsigned long b = strtoul(bound, &bound_end, 10);
        if (a != b)
            return a < b ? -1 : 1;
        value = value_end + (*value_end == '.');
        bound = bound_end + (*bound_end == '.');
    }
    return 0;
}

bool ranges_include(const struct strings *ranges, const char *value)
{
    FOR_EACH (range, ranges) {
        const char *dots = strstr(*range, "..");
        if (!dots && equal(*range, value))
            return true;
        if (dots && compare_with_bound(value, *range) >= 0 &&
            compare_with_bound(value, dots + 2) <= 0)
            return true;
    }
    return ranges->count == 0;
}
