/* The one header that a test includes. */
#ifndef RC_TEST_H
#define RC_TEST_H

#include "config.h"

#include "support/api/action.h"
#include "support/api/buffer.h"
#include "support/api/call.h"
#include "support/api/cells.h"
#include "support/api/contention.h"
#include "support/api/epoch.h"
#include "support/api/growth.h"
#include "support/api/hints.h"
#include "support/api/lifecycle.h"
#include "support/api/memory_needs.h"
#include "support/api/sequence.h"
#include "support/api/transfer.h"
#include "support/api/window.h"
#include "support/model/layout.h"
#include "support/model/model.h"
#include "support/model/types.h"
#include "support/runtime/bloat.h"
#include "support/runtime/case.h"
#include "support/runtime/check.h"
#include "support/runtime/runner.h"
#include "support/runtime/thread.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#endif
