/* Each window has an error handler of its own, which starts as MPI_ERRORS_ARE_FATAL whatever the
 * communicator's is. */
#include "support/test.h"

static void check_handler(MPI_Win win, MPI_Errhandler wanted, const char *what)
{
    MPI_Errhandler found = MPI_ERRHANDLER_NULL;

    RC_MPI(MPI_Win_get_errhandler(win, &found));
    RC_CHECK("handler", found == wanted, "the error handler is not %s", what);
    RC_MPI(MPI_Errhandler_free(&found));
}

static bool create_and_look(struct rc_window *w)
{
    if (!rc_window_create(w, 1, MPI_INFO_NULL))
        return false;
    check_handler(w->win, MPI_ERRORS_ARE_FATAL, "MPI_ERRORS_ARE_FATAL at first");
    return true;
}

/* The second window may get the handle of the first, whose handler was changed. */
static void handler_starts_fatal(const struct rc_case *c)
{
    for (int i = 0; i < 2; i++) {
        struct rc_window window = rc_window_open(
            &(struct rc_window_spec){c->flavour, c->comm, RC_CELLS(2), .create = create_and_look});
        check_handler(window.win, MPI_ERRORS_RETURN, "the one that was set");
        rc_window_close(&window);
    }
}

static int codes[2];

static void note_first(MPI_Win *win, int *code, ...)
{
    (void)win;
    codes[0] += *code;
}

static void note_second(MPI_Win *win, int *code, ...)
{
    (void)win;
    codes[1] += *code;
}

static void handlers_are_each_windows(const struct rc_case *c)
{
    MPI_Win_errhandler_function *const functions[] = {note_first, note_second};
    const struct rc_transfer transfer = rc_transfer_of(c);
    struct rc_window windows[2];

    for (int i = 0; i < 2; i++) {
        MPI_Errhandler handler;
        codes[i] = 0;
        windows[i] = rc_window_zeroed(c, rc_transfer_bytes(&transfer, c->size));
        RC_MPI(MPI_Win_create_errhandler(functions[i], &handler));
        RC_MPI(MPI_Win_set_errhandler(windows[i].win, handler));
        RC_MPI(MPI_Errhandler_free(&handler));
    }
    RC_MPI(MPI_Win_call_errhandler(windows[0].win, MPI_ERR_RMA_RANGE));
    rc_window_close(&windows[0]);
    RC_MPI(MPI_Win_call_errhandler(windows[1].win, MPI_ERR_RMA_SYNC));
    rc_transfer_check(&transfer, &windows[1]);
    RC_MPI(MPI_Win_set_errhandler(windows[1].win, MPI_ERRORS_RETURN));
    RC_MPI(MPI_Win_call_errhandler(windows[1].win, MPI_ERR_OTHER));
    rc_window_close(&windows[1]);
    RC_CHECK_EQUAL("handler", codes[0], MPI_ERR_RMA_RANGE);
    RC_CHECK_EQUAL("handler", codes[1], MPI_ERR_RMA_SYNC);
}

static void note_on_communicator(MPI_Comm *comm, int *code, ...)
{
    (void)comm;
    codes[0] = *code;
}

/* Advisory, since a library need not notice the negative size. */
static void failed_making_is_the_communicators(const struct rc_case *c)
{
    int64_t memory = 0;
    MPI_Errhandler handler;
    MPI_Comm comm;
    MPI_Win win = MPI_WIN_NULL;

    codes[0] = MPI_SUCCESS;
    RC_MPI(MPI_Comm_dup(c->comm, &comm));
    RC_MPI(MPI_Comm_create_errhandler(note_on_communicator, &handler));
    RC_MPI(MPI_Comm_set_errhandler(comm, handler));
    RC_MPI(MPI_Errhandler_free(&handler));
    if (MPI_Win_create(&memory, -1, 1, MPI_INFO_NULL, comm, &win) == MPI_SUCCESS)
        RC_MPI(MPI_Win_free(&win));
    RC_CHECK_TEXT("handler", rc_error_name(codes[0]), "MPI_ERR_SIZE");
    RC_MPI(MPI_Comm_free(&comm));
}

RC_TEST(c_window_handlers,
        {.name = "making",
         .section = "12.6.1",
         .run = failed_making_is_the_communicators,
         .advisory = true,
         .native_only = true},
        {.name = "default",
         .section = "12.6.1",
         .run = handler_starts_fatal,
         .axes = {RC_FLAVOURS},
         .quick = {""},
         .quick_native = {"flavour"}},
        {.name = "separate",
         .section = "9.3.2",
         .run = handlers_are_each_windows,
         .fixed.call = &rc_calls[RC_PUT],
         .axes = {RC_FLAVOURS},
         .quick = {""},
         .quick_native = {"flavour"}});
