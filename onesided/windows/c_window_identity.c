/* What is set on a window stays with that window and that rank. It reaches neither another window
 * nor the next one to get its handle. */
#include "support/test.h"

#include <stdio.h>

static struct rc_window small_window(const struct rc_case *c, int cells)
{
    return rc_window_open(
        &(struct rc_window_spec){c->flavour, c->comm, RC_CELLS(cells), .unit = cells});
}

static void check_name(MPI_Win win, const char *wanted)
{
    char name[MPI_MAX_OBJECT_NAME] = "unset";
    int length = -1;

    RC_MPI(MPI_Win_get_name(win, name, &length));
    RC_CHECK_TEXT("name", name, wanted);
    RC_CHECK_EQUAL("name", length, strlen(wanted));
}

static void names_are_private_copies(const struct rc_case *c)
{
    struct rc_window windows[] = {small_window(c, 2), small_window(c, 2)};
    char name[2 * MPI_MAX_OBJECT_NAME] = "";
    int length = 0;

    memset(name, 'w', sizeof name - 1);
    RC_MPI(MPI_Win_set_name(windows[0].win, name));
    snprintf(name, sizeof name, "  50%% of rank %d", c->rank);
    RC_MPI(MPI_Win_set_name(windows[1].win, name));
    RC_MPI(MPI_Barrier(c->comm));
    check_name(windows[1].win, name);
    memset(name, 'w', MPI_MAX_OBJECT_NAME - 1);
    name[MPI_MAX_OBJECT_NAME - 1] = '\0';
    check_name(windows[0].win, name);
    rc_window_close(&windows[0]);
    windows[0] = small_window(c, 2);
    RC_MPI(MPI_Win_get_name(windows[0].win, name, &length));
    RC_CHECK("name", strncmp(name, "www", 3) != 0, "a new window has the name of a freed one");
    rc_window_close(&windows[0]);
    rc_window_close(&windows[1]);
}

/* MPI_Win_get_attr returns pointers to the size and the unit. A library must not keep those in one
 * variable for all windows. */
static void predefined_values_are_each_windows(const struct rc_case *c)
{
    struct rc_window windows[] = {small_window(c, 2), small_window(c, 4)};
    const MPI_Aint *sizes[2];
    const int *units[2];
    int found = 0;

    for (int i = 0; i < 2; i++) {
        RC_MPI(MPI_Win_get_attr(windows[i].win, MPI_WIN_SIZE, &sizes[i], &found));
        RC_MPI(MPI_Win_get_attr(windows[i].win, MPI_WIN_DISP_UNIT, &units[i], &found));
    }
    for (int i = 0; i < 2; i++) {
        RC_CHECK_EQUAL("size", *sizes[i], windows[i].bytes);
        RC_CHECK_EQUAL("unit", *units[i], 2 + 2 * i);
        rc_window_close(&windows[i]);
    }
}

static bool has_size(const struct rc_case *c)
{
    return c->flavour != &rc_flavours[RC_DYNAMIC];
}

enum { KEYS = 70 };

static struct record {
    int key;
    int deletions;
    MPI_Win last_window;
} records[KEYS];

static int note_deletion(MPI_Win win, int key, void *value, void *extra)
{
    struct record *record = extra;

    RC_CHECK_EQUAL("deletion", key, record->key);
    RC_CHECK("deletion", !value || value == record, "the callback got another key's value");
    record->deletions++;
    record->last_window = win;
    return MPI_SUCCESS;
}

static void check_attribute(MPI_Win win, int key, bool is_set, const void *wanted)
{
    void *value = &key;
    int found = -1;

    RC_MPI(MPI_Win_get_attr(win, key, &value, &found));
    RC_CHECK_EQUAL("attribute", found != 0, is_set);
    RC_CHECK("attribute", !found || value == wanted, "an attribute has another's value");
}

/* The first window has every key. The second has the odd ones, with a null pointer as the value. */
static void attributes_are_each_windows(const struct rc_case *c)
{
    struct rc_window windows[] = {small_window(c, 2), small_window(c, 2)};
    MPI_Win first = windows[0].win;

    for (int i = 0; i < KEYS; i++) {
        records[i] = (struct record){0};
        RC_MPI(MPI_Win_create_keyval(MPI_WIN_DUP_FN, note_deletion, &records[i].key, &records[i]));
        RC_MPI(MPI_Win_set_attr(first, records[i].key, &records[i]));
        if (i % 2)
            RC_MPI(MPI_Win_set_attr(windows[1].win, records[i].key, NULL));
    }
    for (int i = 0; i < KEYS; i++)
        check_attribute(first, records[i].key, true, &records[i]);
    rc_window_close(&windows[0]);
    windows[0] = small_window(c, 2);
    for (int i = 0; i < KEYS; i++) {
        RC_CHECK("deletion", records[i].last_window == first, "the callback got another window");
        check_attribute(windows[0].win, records[i].key, false, NULL);
        check_attribute(windows[1].win, records[i].key, i % 2, NULL);
    }
    rc_window_close(&windows[0]);
    rc_window_close(&windows[1]);
    for (int i = 0; i < KEYS; i++) {
        RC_CHECK_EQUAL("deletion", records[i].deletions, 1 + i % 2);
        RC_MPI(MPI_Win_free_keyval(&records[i].key));
        RC_CHECK_EQUAL("attribute", records[i].key, MPI_KEYVAL_INVALID);
    }
}

RC_TEST(c_window_identity,
        {.name = "names",
         .section = "7.8",
         .run = names_are_private_copies,
         .axes = {RC_FLAVOURS},
         .quick = {""},
         .quick_native = {"flavour"}},
        {.name = "predefined",
         .section = "12.2.6",
         .run = predefined_values_are_each_windows,
         .axes = {RC_FLAVOURS},
         .applies = has_size},
        {.name = "attributes",
         .section = "7.7.3",
         .run = attributes_are_each_windows,
         .axes = {RC_FLAVOURS},
         .quick = {""},
         .quick_native = {"flavour"}});
