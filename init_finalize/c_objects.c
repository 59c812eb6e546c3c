/* Each kind of object can be made and freed, and leaves no memory behind. */
#include "support/test.h"

static void window_is_freed(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(4));

    RC_CHECK("handle", window.win != MPI_WIN_NULL, "the new window is MPI_WIN_NULL");
    rc_window_close(&window);
}

static void communicator_is_freed(const struct rc_case *c)
{
    MPI_Comm copy;
    MPI_Comm ring;

    RC_MPI(MPI_Comm_dup(c->comm, &copy));
    RC_MPI(MPI_Cart_create(copy, 1, &c->size, (const int[]){1}, 0, &ring));
    rc_check_ring(ring);
    RC_MPI(MPI_Comm_free(&copy));
    RC_MPI(MPI_Comm_free(&ring));
    RC_CHECK("handle", ring == MPI_COMM_NULL, "MPI_Comm_free did not null the handle");
}

static void group_is_freed(const struct rc_case *c)
{
    MPI_Group everyone;
    MPI_Group own;

    RC_MPI(MPI_Comm_group(c->comm, &everyone));
    RC_MPI(MPI_Group_incl(everyone, 1, &c->rank, &own));
    RC_MPI(MPI_Group_free(&everyone));
    RC_MPI(MPI_Group_free(&own));
    RC_CHECK("handle", own == MPI_GROUP_NULL, "MPI_Group_free did not null the handle");
}

static void datatype_is_freed(const struct rc_case *c)
{
    struct rc_shape shape = rc_layout_build(c->target_layout, c->type, RC_LAYOUT_GRANULE);

    RC_MPI(MPI_Type_commit(&shape.type));
    RC_MPI(MPI_Type_free(&shape.type));
    RC_CHECK("handle", shape.type == MPI_DATATYPE_NULL, "MPI_Type_free did not null the handle");
}

static void info_is_freed(const struct rc_case *c)
{
    MPI_Info info = rc_info_from("one=1 two=2");
    MPI_Info copy;

    (void)c;
    RC_MPI(MPI_Info_dup(info, &copy));
    RC_MPI(MPI_Info_free(&info));
    RC_MPI(MPI_Info_free(&copy));
    RC_CHECK("handle", copy == MPI_INFO_NULL, "MPI_Info_free did not null the handle");
}

static void keep_target(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)in, (void)inout, (void)count, (void)type;
}

static void operator_is_freed(const struct rc_case *c)
{
    MPI_Op op;

    (void)c;
    RC_MPI(MPI_Op_create(keep_target, 1, &op));
    RC_MPI(MPI_Op_free(&op));
    RC_CHECK("handle", op == MPI_OP_NULL, "MPI_Op_free did not null the handle");
}

static void ignore_error(MPI_Win *win, int *code, ...)
{
    (void)win, (void)code;
}

static void error_handler_is_freed(const struct rc_case *c)
{
    MPI_Errhandler handler;

    (void)c;
    RC_MPI(MPI_Win_create_errhandler(ignore_error, &handler));
    RC_MPI(MPI_Errhandler_free(&handler));
    RC_CHECK("handle", handler == MPI_ERRHANDLER_NULL,
             "MPI_Errhandler_free did not null the handle");
}

static void keyval_is_freed(const struct rc_case *c)
{
    int key;

    (void)c;
    RC_MPI(MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, MPI_WIN_NULL_DELETE_FN, &key, NULL));
    RC_MPI(MPI_Win_free_keyval(&key));
    RC_CHECK_EQUAL("handle", key, MPI_KEYVAL_INVALID);
}

static void request_is_freed(const struct rc_case *c)
{
    MPI_Request request;

    RC_MPI(MPI_Recv_init(NULL, 0, MPI_BYTE, c->rank, 0, c->comm, &request));
    RC_MPI(MPI_Request_free(&request));
    RC_CHECK("handle", request == MPI_REQUEST_NULL, "MPI_Request_free did not null the handle");
}

static void memory_is_freed(const struct rc_case *c)
{
    void *memory = NULL;

    (void)c;
    RC_MPI(MPI_Alloc_mem(5000, MPI_INFO_NULL, &memory));
    RC_CHECK("handle", memory != NULL, "MPI_Alloc_mem gave a null pointer");
    RC_MPI(MPI_Free_mem(memory));
}

RC_TEST(
    c_objects,
    {.name = "window", .section = "12.2.5", .run = window_is_freed, .axes = {RC_FLAVOURS}},
    {.name = "communicator", .section = "7.4.3", .run = communicator_is_freed},
    {.name = "group", .section = "7.3.3", .run = group_is_freed},
    {.name = "datatype", .section = "5.1.9", .run = datatype_is_freed, .axes = {RC_PLACED_LAYOUTS}},
    {.name = "info", .section = "10", .run = info_is_freed},
    {.name = "operator", .section = "6.9.5", .run = operator_is_freed},
    {.name = "error_handler", .section = "9.3.5", .run = error_handler_is_freed},
    {.name = "keyval", .section = "7.7", .run = keyval_is_freed},
    {.name = "request", .section = "3.7.3", .run = request_is_freed},
    {.name = "memory", .section = "9.2", .run = memory_is_freed});
