/* Tests written for the support library find the patterns under this name. */
#include "common/pattern.h"
