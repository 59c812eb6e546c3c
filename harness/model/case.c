#include "harness/model/case.h"

#include "common/traits.h"

#include <string.h>

const char *const flavour_names[] = {"create", "allocate", "dynamic", "shared"};

const char *test_of(const char *id)
{
    return intern_part(id, strcspn(id, "/"));
}

bool is_generated(const char *id)
{
    return starts_with(id, "c_fuzz/") && !starts_with(id, "c_fuzz/found/");
}

bool watches_heap(const struct test_case *each)
{
    return rc_condition_holds("repeats=*", or_else(each->traits, ""));
}
