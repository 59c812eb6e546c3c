/* Every program has this file through the catalog, including c_dlopen, which is not linked with
 * MPI. So it only reads the rows that it is given, and names no table or function that refers to
 * MPI. */
#include "support/api/call.h"
#include "support/api/epoch.h"
#include "support/model/model.h"

bool rc_is_legal(const struct rc_case *c)
{
    if (!c->call)
        return !c->op || !c->type || rc_op_takes(c->op, c->type);
    if (c->call->has_request && c->sync && !rc_sync_is_passive(c->sync))
        return false;
    if (c->call->effect == RC_SWAPS)
        return !c->type || rc_swap_takes(c->type);
    if (c->call->effect != RC_ACCUMULATES)
        return !c->op || c->op->index == RC_SUM;
    if (c->op && c->op->index == RC_NO_OP && !c->call->fetches)
        return false;
    return !c->op || !c->type || rc_op_takes(c->op, c->type);
}
