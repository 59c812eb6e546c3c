/* A window works on a communicator from any of the calls that make one. Where the call lets it, the
 * ranks are in another order than the parent's. */
#include "support/test.h"

struct parameters {
    const struct maker *maker;
};

static void by_idup(const struct rc_case *c, MPI_Comm *comm)
{
    MPI_Request request;

    RC_MPI(MPI_Comm_idup(c->comm, comm, &request));
    RC_MPI(MPI_Wait(&request, MPI_STATUS_IGNORE));
}

/* What the program asserts of its own messages need not hold for the library's. */
static void by_dup_with_info(const struct rc_case *c, MPI_Comm *comm)
{
    MPI_Info info = rc_info_from("mpi_assert_no_any_tag=true mpi_assert_no_any_source=true "
                                 "mpi_assert_exact_length=true mpi_assert_allow_overtaking=true");

    RC_MPI(MPI_Comm_dup_with_info(c->comm, info, comm));
    RC_MPI(MPI_Info_free(&info));
}

static void from_group(const struct rc_case *c, MPI_Comm *comm, bool by_members)
{
    MPI_Group all;
    MPI_Group reversed;

    RC_MPI(MPI_Comm_group(c->comm, &all));
    RC_MPI(MPI_Group_range_incl(all, 1, (int[][3]){{c->size - 1, 0, -1}}, &reversed));
    if (by_members)
        RC_MPI(MPI_Comm_create_group(c->comm, reversed, 3, comm));
    else
        RC_MPI(MPI_Comm_create(c->comm, reversed, comm));
    RC_MPI(MPI_Group_free(&reversed));
    RC_MPI(MPI_Group_free(&all));
}

static void by_create(const struct rc_case *c, MPI_Comm *comm)
{
    from_group(c, comm, false);
}

static void by_create_group(const struct rc_case *c, MPI_Comm *comm)
{
    from_group(c, comm, true);
}

static void by_split_type(const struct rc_case *c, MPI_Comm *comm)
{
    RC_MPI(MPI_Comm_split_type(c->comm, MPI_COMM_TYPE_SHARED, -c->rank, MPI_INFO_NULL, comm));
}

static void by_cart(const struct rc_case *c, MPI_Comm *comm)
{
    RC_MPI(MPI_Cart_create(c->comm, 2, (int[]){c->size, 1}, (int[]){1, 0}, 1, comm));
}

static void by_cart_sub(const struct rc_case *c, MPI_Comm *comm)
{
    MPI_Comm grid;

    by_cart(c, &grid);
    RC_MPI(MPI_Cart_sub(grid, (int[]){1, 0}, comm));
    RC_MPI(MPI_Comm_free(&grid));
}

static void by_graph(const struct rc_case *c, MPI_Comm *comm)
{
    int *no_edges = rc_alloc((size_t)c->size, sizeof *no_edges);

    RC_MPI(MPI_Graph_create(c->comm, c->size, no_edges, no_edges, 1, comm));
    free(no_edges);
}

static void by_dist_graph(const struct rc_case *c, MPI_Comm *comm)
{
    const int previous = (c->rank + c->size - 1) % c->size;
    const int next = (c->rank + 1) % c->size;
    const int weight = 1;

    RC_MPI(MPI_Dist_graph_create_adjacent(c->comm, 1, &previous, &weight, 1, &next, &weight,
                                          MPI_INFO_NULL, 1, comm));
}

static void by_merge(const struct rc_case *c, MPI_Comm *comm)
{
    const int odd = c->rank % 2;
    MPI_Comm half;
    MPI_Comm between;

    RC_MPI(MPI_Comm_split(c->comm, odd, c->rank, &half));
    RC_MPI(MPI_Intercomm_create(half, 0, c->comm, !odd, 9, &between));
    RC_MPI(MPI_Intercomm_merge(between, !odd, comm));
    RC_MPI(MPI_Comm_free(&between));
    RC_MPI(MPI_Comm_free(&half));
}

static const struct maker {
    const char *name;
    void (*make)(const struct rc_case *c, MPI_Comm *comm);
} makers[] = {
    {"idup", by_idup},         {"dup_with_info", by_dup_with_info},
    {"create", by_create},     {"create_group", by_create_group},
    {"cart", by_cart},         {"split_type", by_split_type},
    {"cart_sub", by_cart_sub}, {"graph", by_graph},
    {"merge", by_merge},       {"dist_graph", by_dist_graph},
};

static void window_works(const struct rc_case *c)
{
    MPI_Comm comm = MPI_COMM_NULL;

    RC_PARAM(c, maker)->make(c, &comm);
    RC_MPI(MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN));
    rc_check_each_effect_on(c, comm);
    RC_MPI(MPI_Comm_free(&comm));
}

static const char *needs_neighbours(const struct rc_case *c)
{
    MPI_Comm node;
    int size = 0;

    if (RC_PARAM(c, maker)->make != by_split_type)
        return NULL;
    by_split_type(c, &node);
    RC_MPI(MPI_Comm_size(node, &size));
    RC_MPI(MPI_Comm_free(&node));
    return size < 2 ? "needs more ranks that share memory" : NULL;
}

RC_TEST(c_communicator_makers,
        {
            .section = "12.2",
            .run = window_works,
            .traits = RC_EACH_EFFECT(""),
            .fixed.call = &rc_calls[RC_GET_ACCUMULATE],
            .axes = {RC_FLAVOURS, RC_PARAM_AXIS("maker", maker, makers), RC_SYNCS},
            .precondition = needs_neighbours,
            .min_ranks = 2,
            .quick = {""},
        });
