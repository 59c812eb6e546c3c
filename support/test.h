/* The one header that a test includes. */
#ifndef RC_TEST_H
#define RC_TEST_H

#include "config.h"

#include "support/action.h"
#include "support/buffer.h"
#include "support/call.h"
#include "support/case.h"
#include "support/cells.h"
#include "support/check.h"
#include "support/contention.h"
#include "support/epoch.h"
#include "support/growth.h"
#include "support/layout.h"
#include "support/ledger.h"
#include "support/lifecycle.h"
#include "support/model.h"
#include "support/runner.h"
#include "support/transfer.h"
#include "support/types.h"
#include "support/window.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#endif
