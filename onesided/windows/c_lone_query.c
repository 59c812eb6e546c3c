/* MPI_Win_shared_query describes a shared window of one rank, for which libraries make no shared
 * memory and keep no table of segments. */
#include "support/test.h"

struct parameters {
    const struct asked *asked;
};

static const struct asked {
    const char *name;
    int rank;
} ranks[] = {{"own", 0}, {"proc_null", MPI_PROC_NULL}};

static void only_segment_is_described(const struct rc_case *c)
{
    enum { UNIT = 8 };
    struct rc_window window = rc_window_open(
        &(struct rc_window_spec){c->flavour, MPI_COMM_SELF, RC_CELLS(3), .unit = UNIT});
    MPI_Aint bytes = -1;
    int unit = -1;
    unsigned char *base = NULL;

    RC_MPI(MPI_Win_shared_query(window.win, RC_PARAM(c, asked)->rank, &bytes, &unit, &base));
    RC_CHECK_EQUAL("size", bytes, window.bytes);
    RC_CHECK_EQUAL("unit", unit, UNIT);
    RC_CHECK("address", base == window.base, "the segment is not the window's memory");
    rc_window_close(&window);
}

RC_TEST(c_lone_query, {
                          .section = "12.2.3",
                          .run = only_segment_is_described,
                          .fixed.flavour = &rc_flavours[RC_SHARED],
                          .axes = {RC_PARAM_AXIS("asked", asked, ranks)},
                      });
