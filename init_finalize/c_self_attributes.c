/* MPI_Finalize first deletes the attributes of MPI_COMM_SELF, last set first, while MPI works. */
#include "support/test.h"

enum { ATTRIBUTES = 3 };

static int deletions;

static int on_delete(MPI_Comm comm, int key, void *value, void *extra)
{
    int finalized = 1;

    (void)comm, (void)key, (void)extra;
    RC_CHECK_EQUAL("order", *(const int *)value, ATTRIBUTES - ++deletions);
    RC_MPI(MPI_Finalized(&finalized));
    if (RC_CHECK("state", !finalized, "MPI counts as finalized inside the callback"))
        rc_check_ring(MPI_COMM_WORLD);
    /* The calls above made the watchdog forget that we are still inside MPI_Finalize. */
    rc_watchdog_call("MPI_Finalize");
    return MPI_SUCCESS;
}

static void callbacks_run_in_reverse(const struct rc_case *c)
{
    static int numbers[ATTRIBUTES] = {0, 1, 2};

    (void)c;
    RC_MPI(MPI_Init(NULL, NULL));
    rc_join_world();
    for (int i = 0; i < ATTRIBUTES; i++) {
        int key;
        RC_MPI(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, NULL));
        RC_MPI(MPI_Comm_set_attr(MPI_COMM_SELF, key, &numbers[i]));
        RC_MPI(MPI_Comm_free_keyval(&key));
    }
    RC_MPI(MPI_Finalize());
    RC_CHECK_EQUAL("deletion", deletions, ATTRIBUTES);
}

RC_LIFECYCLE_TEST(c_self_attributes,
                  {.section = "11.2.4", .run = callbacks_run_in_reverse, .quick_native = {""}});
