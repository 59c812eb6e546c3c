/* An empty program: MPI_Init and MPI_Finalize work, and leave no memory behind. */
#include "support/test.h"

static void check_state(const char *check, int initialized, int finalized)
{
    int flag = -1;

    RC_MPI(MPI_Initialized(&flag));
    RC_CHECK(check, !flag == !initialized, "MPI_Initialized gives %d", flag);
    RC_MPI(MPI_Finalized(&flag));
    RC_CHECK(check, !flag == !finalized, "MPI_Finalized gives %d", flag);
}

static void run_between(int *argc, char ***argv)
{
    check_state("before", 0, 0);
    RC_MPI(MPI_Init(argc, argv));
    rc_join_world();
    check_state("between", 1, 0);
    RC_MPI(MPI_Finalize());
    check_state("after", 1, 1);
}

static void with_arguments(const struct rc_case *c)
{
    (void)c;
    run_between(&rc_argc, &rc_argv);
}

static void check_version_queries(void)
{
    static char library[MPI_MAX_LIBRARY_VERSION_STRING];
    int version = 0;
    int subversion = 0;
    int length = 0;

    RC_MPI(MPI_Get_version(&version, &subversion));
    RC_CHECK_EQUAL("version", 10 * version + subversion, 10 * MPI_VERSION + MPI_SUBVERSION);
    RC_MPI(MPI_Get_library_version(library, &length));
    RC_CHECK("version", length > 0 && library[0], "the library version is empty");
}

/* The version can be asked for at any time. */
static void with_null_arguments(const struct rc_case *c)
{
    (void)c;
    check_version_queries();
    run_between(NULL, NULL);
    check_version_queries();
}

RC_LIFECYCLE_TEST(c_init_finalize, {.name = "empty", .section = "11.2", .run = with_arguments},
                  {.name = "null_arguments",
                   .section = "11.2",
                   .run = with_null_arguments,
                   .traits = "carrier=none",
                   .quick_native = {""}});
