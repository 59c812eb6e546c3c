/* A dynamic window starts at MPI_BOTTOM, so the address of the target can be in the displacement,
 * in the datatype, or partly in each. */
#include "support/exchange.h"
#include "support/test.h"

static const struct share {
    const char *name;
    bool in_type;
    MPI_Aint rest; /* the part of the address that is in the other of the two */
} shares[] = {
    {"in_type", true, 0}, {"mostly_in_type", true, 64}, {"mostly_in_displacement", false, 64}};

static void address_adds_up(const struct rc_case *c)
{
    const struct share *share = c->row;
    struct rc_exchange x =
        rc_exchange_of(c, rc_window_borrow(c, RC_INTS(rc_exchange_count(c) + 16)));

    x.offset = 64;
    rc_exchange_fill(&x);
    struct rc_operation operation = rc_exchange_operation(&x);
    const MPI_Aint most = operation.displacement - share->rest;
    const MPI_Aint start = share->in_type ? most : share->rest;

    RC_MPI(MPI_Type_create_hindexed_block(1, (int)x.count, &start, MPI_INT32_T,
                                          &operation.target.type));
    RC_MPI(MPI_Type_commit(&operation.target.type));
    operation.target.count = 1;
    operation.displacement = share->in_type ? share->rest : most;
    rc_exchange_run(&x, &operation);
    RC_MPI(MPI_Type_free(&operation.target.type));
}

RC_TEST(c_absolute_target, {
                               .section = "12.2.4",
                               .run = address_adds_up,
                               .traits = "target_layout=positive_lb",
                               .fixed.flavour = &rc_flavours[RC_DYNAMIC],
                               .axes = {RC_BULK_CALLS, RC_AXIS("address", row, shares)},
                               .quick = {"address"},
                           });
