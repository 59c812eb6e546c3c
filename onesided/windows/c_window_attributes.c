/* A window knows how it was made, and keeps its attributes, name, group and error handler. */
#include "support/runtime/abi.h"
#include "support/test.h"

static void *attribute(MPI_Win win, int key)
{
    void *value = NULL;
    int found = 0;

    RC_MPI(MPI_Win_get_attr(win, key, &value, &found));
    return found ? value : NULL;
}

static int int_attribute(MPI_Win win, int key)
{
    const int *value = attribute(win, key);
    return value ? *value : -1;
}

static void predefined_attributes_are_true(const struct rc_case *c)
{
    const bool dynamic = c->flavour == &rc_flavours[RC_DYNAMIC];
    const struct rc_window_spec spec = {c->flavour, c->comm, RC_CELLS(3 + c->rank),
                                        .unit = 2 << c->rank % 3};
    struct rc_window window = rc_window_open(&spec);
    const MPI_Aint *size = attribute(window.win, MPI_WIN_SIZE);
    const int model = int_attribute(window.win, MPI_WIN_MODEL);

    RC_CHECK("base", attribute(window.win, MPI_WIN_BASE) == (dynamic ? MPI_BOTTOM : window.base),
             "MPI_WIN_BASE is not the base of the window");
    RC_CHECK_EQUAL("size", size ? *size : -1, dynamic ? 0 : spec.bytes);
    RC_CHECK_EQUAL("unit", int_attribute(window.win, MPI_WIN_DISP_UNIT), dynamic ? 1 : spec.unit);
    RC_CHECK_EQUAL("flavour", int_attribute(window.win, MPI_WIN_CREATE_FLAVOR), c->flavour->mpi);
    RC_CHECK("model", model == MPI_WIN_UNIFIED || model == MPI_WIN_SEPARATE, "MPI_WIN_MODEL is %d",
             model);
    rc_window_close(&window);
}

static int count_deletion(MPI_Win win, int key, void *value, void *extra)
{
    (void)win, (void)key, (void)extra;
    ++*(int *)value;
    return MPI_SUCCESS;
}

/* Overwriting, deleting and freeing the window each delete a value once, even after the key is
 * freed. */
static void user_attributes_are_deleted_once(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(1));
    int deletions[3] = {0};
    int key;

    RC_MPI(MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, count_deletion, &key, NULL));
    RC_MPI(MPI_Win_set_attr(window.win, key, &deletions[0]));
    RC_MPI(MPI_Win_set_attr(window.win, key, &deletions[1]));
    RC_CHECK("attribute", attribute(window.win, key) == &deletions[1],
             "the attribute is not the one last set");
    RC_MPI(MPI_Win_delete_attr(window.win, key));
    RC_CHECK("attribute", !attribute(window.win, key), "a deleted attribute is still there");
    RC_MPI(MPI_Win_set_attr(window.win, key, &deletions[2]));
    RC_MPI(MPI_Win_free_keyval(&key));
    RC_CHECK_EQUAL("deletion", deletions[2], 0);
    rc_window_close(&window);
    for (size_t i = 0; i < RC_COUNT(deletions); i++)
        RC_CHECK_EQUAL("deletion", deletions[i], 1);
}

static void name_is_kept(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(1));
    char longest[MPI_MAX_OBJECT_NAME] = "";
    const char *const names[] = {longest, "halo", ""};

    memset(longest, 'w', sizeof longest - 1);
    for (size_t i = 0; i < RC_COUNT(names); i++) {
        char name[MPI_MAX_OBJECT_NAME] = "unset";
        int length = -1;
        RC_MPI(MPI_Win_set_name(window.win, names[i]));
        RC_MPI(MPI_Win_get_name(window.win, name, &length));
        RC_CHECK_TEXT("name", name, names[i]);
        RC_CHECK_EQUAL("name", length, strlen(names[i]));
    }
    rc_window_close(&window);
}

static void group_is_the_communicators(const struct rc_case *c)
{
    MPI_Comm reversed;
    MPI_Group groups[2];
    int comparison = MPI_UNEQUAL;

    RC_MPI(MPI_Comm_split(c->comm, 0, -c->rank, &reversed));
    struct rc_window window =
        rc_window_open(&(struct rc_window_spec){c->flavour, reversed, .bytes = RC_CELLS(1)});
    RC_MPI(MPI_Win_get_group(window.win, &groups[0]));
    RC_MPI(MPI_Comm_group(reversed, &groups[1]));
    rc_window_close(&window);
    RC_MPI(MPI_Group_compare(groups[0], groups[1], &comparison));
    RC_CHECK_EQUAL("group", comparison, MPI_IDENT);
    RC_MPI(MPI_Group_free(&groups[0]));
    RC_MPI(MPI_Group_free(&groups[1]));
    RC_MPI(MPI_Comm_free(&reversed));
}

static MPI_Win handled_window;
static int handled_code;

static void note_error(MPI_Win *win, int *code, ...)
{
    handled_window = *win;
    handled_code = *code;
}

static void error_handler_is_called(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, RC_CELLS(1));
    MPI_Errhandler ours;
    MPI_Errhandler found;

    handled_window = MPI_WIN_NULL;
    RC_MPI(MPI_Win_create_errhandler(note_error, &ours));
    RC_MPI(MPI_Win_set_errhandler(window.win, ours));
    RC_MPI(MPI_Win_get_errhandler(window.win, &found));
    RC_CHECK("handler", found == ours, "the error handler is not the one that was set");
    RC_MPI(MPI_Errhandler_free(&found));
    RC_MPI(MPI_Errhandler_free(&ours));
    RC_MPI(MPI_Win_call_errhandler(window.win, MPI_ERR_OTHER));
    RC_CHECK("handler", handled_window == window.win,
             "the error handler was not called with the window");
    RC_CHECK_EQUAL("handler", handled_code, MPI_ERR_OTHER);
    rc_window_close(&window);
}

static void handle_converts_and_is_nulled(const struct rc_case *c)
{
    MPI_Win win;
    void *base = NULL;
    struct rc_window older = rc_window_zeroed(c, RC_CELLS(2));

    rc_require_window(
        c->comm, RC_MPI_TRY(MPI_Win_allocate(8, 1, MPI_INFO_NULL, c->comm, &base, &win)), &win);
    RC_CHECK("handle", MPI_Win_f2c(MPI_Win_c2f(win)) == win,
             "the Fortran handle names another window");
#if MPI_VERSION >= 5
    RC_CHECK("handle", MPI_Win_fromint(MPI_Win_toint(win)) == win,
             "the integer handle names another window");
#endif
    RC_MPI(MPI_Win_free(&win));
    RC_CHECK("handle", win == MPI_WIN_NULL, "MPI_Win_free did not null the handle");
    rc_window_close(&older);
}

RC_TEST(c_window_attributes,
        {.name = "predefined",
         .section = "12.2.6",
         .run = predefined_attributes_are_true,
         .traits = "window_bytes=24",
         .axes = {RC_FLAVOURS}},
        {.name = "user",
         .section = "7.7.3",
         .run = user_attributes_are_deleted_once,
         .axes = {RC_FLAVOURS}},
        {.name = "name", .section = "7.8", .run = name_is_kept, .axes = {RC_FLAVOURS}},
        {.name = "group",
         .section = "12.2.6",
         .run = group_is_the_communicators,
         .axes = {RC_FLAVOURS}},
        {.name = "error_handler",
         .section = "9.3.2",
         .run = error_handler_is_called,
         .axes = {RC_FLAVOURS}},
        {.name = "handle", .section = "19.3.4", .run = handle_converts_and_is_nulled});
