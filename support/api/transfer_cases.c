/* The part of transfer.h that turns a case into a transfer. */
#include "support/api/transfer.h"

#include "support/api/call.h"
#include "support/api/epoch.h"
#include "support/api/window.h"
#include "support/runtime/check.h"

const struct rc_placement rc_placements[] = {
    {"all", true, true, true},
    {"origin", .origin = true},
    {"target", .target = true},
    {"result", .result = true},
};

void rc_case_fill_defaults(struct rc_case *c)
{
    c->flavour = c->flavour ? c->flavour : &rc_flavours[RC_CREATE];
    c->sync = c->sync ? c->sync : &rc_syncs[RC_LOCK];
    c->target = c->target ? c->target : &rc_targets[RC_PEER];
    c->op = c->op ? c->op : &rc_ops[RC_SUM];
    c->type = c->type ? c->type : &rc_types[RC_INT32];
}

static const struct rc_op *effective_op(const struct rc_case *c)
{
    if (c->call->effect != RC_ACCUMULATES)
        return &rc_ops[c->call->effect == RC_READS ? RC_NO_OP : RC_REPLACE];
    if (rc_op_takes(c->op, c->type))
        return c->op;
    return &rc_ops[c->type->group == RC_GROUP_PAIR ? RC_MAXLOC : RC_REPLACE];
}

struct rc_transfer rc_transfer_of(const struct rc_case *c)
{
    const size_t usual_count = c->call->one_element ? 4 : rc_amounts[0].count;

    return (struct rc_transfer){
        .c = c,
        .call = c->call,
        .op = effective_op(c),
        .type = c->type,
        .sync = c->sync,
        .target = c->target,
        .origin_layout = c->origin_layout,
        .target_layout = c->target_layout,
        .result_layout = c->result_layout,
        .seed = c->seed,
        .count = c->amount ? c->amount->count : usual_count,
    };
}

struct rc_transfer rc_one_call_of(const struct rc_case *c)
{
    struct rc_transfer transfer = rc_transfer_of(c);

    transfer.tight = true;
    if (c->call->one_element)
        transfer.count = 1;
    return transfer;
}

struct rc_transfer rc_placed_transfer_of(const struct rc_case *c)
{
    const struct rc_placement *on = c->placement;
    const struct rc_layout *layout = c->target_layout;
    struct rc_transfer transfer = rc_transfer_of(c);

    transfer.origin_layout = on->origin ? layout : NULL;
    transfer.target_layout = on->target && !layout->absolute ? layout : NULL;
    transfer.result_layout = on->result ? layout : NULL;
    /* MPI_Get calls the buffer that it fills the origin, but in a transfer that buffer is the
     * result. */
    if (c->call->effect == RC_READS)
        transfer.result_layout = transfer.origin_layout;
    return transfer;
}

bool rc_placement_is_legal(const struct rc_case *c)
{
    const struct rc_placement *on = c->placement;
    const bool has_result = c->call->fetches && c->call->effect != RC_READS;

    if (!on->origin && on->result && !has_result)
        return false;
    return on->origin || !on->target || !c->target_layout->absolute;
}

void rc_transfer_check_case(const struct rc_transfer *transfer, const struct rc_case *c)
{
    rc_transfer_check(transfer, rc_window_borrow(c, rc_transfer_bytes(transfer, c->size)));
}

struct rc_transfer_run *rc_transfer_begin_case(const struct rc_transfer *transfer,
                                               const struct rc_case *c)
{
    return rc_transfer_begin(transfer, rc_window_borrow(c, rc_transfer_bytes(transfer, c->size)));
}

void rc_transfer_check_new(const struct rc_transfer *transfer, struct rc_window_spec spec)
{
    int ranks = 0;

    RC_MPI(MPI_Comm_size(spec.comm, &ranks));
    spec.bytes += rc_transfer_bytes(transfer, ranks);
    struct rc_window window = rc_window_open(&spec);
    rc_transfer_check(transfer, &window);
    rc_window_close(&window);
}

void rc_check_transfer(const struct rc_case *c)
{
    const struct rc_transfer transfer = rc_transfer_of(c);
    rc_transfer_check_case(&transfer, c);
}

struct rc_transfer rc_values_transfer_of(const struct rc_case *c)
{
    struct rc_transfer transfer = rc_transfer_of(c);

    transfer.singles = RC_BOUNDARY_PAIRS;
    transfer.count = RC_BOUNDARY_PAIRS + (c->call->one_element ? 0 : RC_LONG_CALL);
    /* Each byte of the widest type gets a comparand that differs in it alone. */
    if (c->call->effect == RC_SWAPS)
        transfer.count = transfer.singles = 2 * (size_t)RC_BOUNDARY_PAIRS;
    return transfer;
}

void rc_check_values(const struct rc_case *c)
{
    const struct rc_transfer transfer = rc_values_transfer_of(c);
    rc_transfer_check_case(&transfer, c);
}

const struct rc_amount rc_runs[] = {{"single", 1}, {"long", 37}};

void rc_check_chosen_values(const struct rc_case *c, const struct rc_bits *values, size_t count)
{
    /* How many calls may be under way at once is the subject of other tests. */
    enum { CALLS_BETWEEN_FLUSHES = 16 };
    struct rc_transfer transfer = rc_one_call_of(c);

    transfer.values = values;
    transfer.repeats = c->amount->count;
    transfer.count = count * transfer.repeats;
    struct rc_transfer_run *run = rc_transfer_begin_case(&transfer, c);
    rc_epoch_open(&run->epoch);
    for (size_t i = 0; i < count; i++) {
        const struct rc_operation operation = rc_transfer_operation(run, i);
        rc_call_and_wait(c->call, &operation);
        if ((i + 1) % CALLS_BETWEEN_FLUSHES == 0)
            RC_MPI(MPI_Win_flush(operation.rank, operation.win));
    }
    rc_epoch_close(&run->epoch);
    rc_transfer_end(run);
}

void rc_check_placed_transfer(const struct rc_case *c)
{
    const struct rc_transfer transfer = rc_placed_transfer_of(c);
    rc_transfer_check_case(&transfer, c);
}

void rc_check_each_effect(const struct rc_case *c, const struct rc_window *window)
{
    static const int calls[] = {RC_PUT, RC_GET, RC_GET_ACCUMULATE};
    struct rc_case each = *c;

    for (size_t i = 0; i < RC_COUNT(calls); i++, each.seed++) {
        each.call = &rc_calls[calls[i]];
        const struct rc_transfer transfer = rc_transfer_of(&each);
        rc_transfer_check(&transfer, window);
    }
}

void rc_check_each_effect_on(const struct rc_case *c, MPI_Comm comm)
{
    const struct rc_transfer transfer = rc_transfer_of(c);
    struct rc_window window = rc_window_open(
        &(struct rc_window_spec){c->flavour, comm, .bytes = rc_transfer_bytes(&transfer, c->size)});

    rc_check_each_effect(c, &window);
    rc_window_close(&window);
}
