#include "harness/model/case.h"

#include <string.h>

const char *const flavour_names[] = {"create", "allocate", "dynamic", "shared"};

const char *test_of(const char *id)
{
    return intern_part(id, strcspn(id, "/"));
}
