/* Attached memory stays accessible while its owner attaches and detaches other regions. */
#include "support/test.h"

/* No two regions share a page. */
enum { REGIONS = 4, SPACING = 1 << 14, BYTES = (REGIONS + 1) * SPACING, STORED = 77 };

/* Each region lies below all before it, so a sorted table has to move every entry. */
static void attach_and_detach(const struct rc_window *window, unsigned char *memory)
{
    for (size_t i = REGIONS; i-- > 0; rc_yield(window->comm))
        RC_MPI(MPI_Win_attach(window->win, memory + i * SPACING, RC_CELLS(1)));
    for (size_t i = 0; i < REGIONS; i++)
        RC_MPI(MPI_Win_detach(window->win, memory + i * SPACING));
}

static void attach_until_all_have_read(const struct rc_window *window, unsigned char *memory)
{
    MPI_Request all_have_read;

    RC_MPI(MPI_Ibarrier(window->comm, &all_have_read));
    /* These calls must not count as progress, or they would hide that a reader is stuck. */
    rc_set_waiting(true);
    for (int done = 0; !done;) {
        attach_and_detach(window, memory);
        RC_MPI_POLL(MPI_Test(&all_have_read, &done, MPI_STATUS_IGNORE));
    }
    rc_set_waiting(false);
}

static void read_repeatedly(const struct rc_window *window)
{
    MPI_Request all_have_read;

    for (int round = 0; round < rc_rounds(5000, 50000); round++)
        RC_CHECK_EQUAL("result", rc_cell_get(window, 0, 0), STORED);
    RC_MPI(MPI_Ibarrier(window->comm, &all_have_read));
    RC_MPI(MPI_Wait(&all_have_read, MPI_STATUS_IGNORE));
}

static void region_stays_accessible(const struct rc_case *c)
{
    unsigned char *memory = rc_buffer_new(BYTES);
    struct rc_window window = rc_window_open(&(struct rc_window_spec){
        c->flavour, c->comm, RC_CELLS(1), .memory = memory + BYTES - SPACING});
    const struct rc_epoch epoch = {&window, c->sync, .count = c->size};
    const int64_t stored = STORED;

    rc_window_store(&window, c->sync, 0, &stored, sizeof stored);
    rc_epoch_open(&epoch);
    if (c->rank == 0)
        attach_until_all_have_read(&window, memory);
    else
        read_repeatedly(&window);
    rc_epoch_close(&epoch);
    rc_window_close(&window);
    rc_buffer_free(memory, BYTES, "attached memory");
}

RC_TEST(c_attach_race,
        {
            .section = "12.2.4",
            .run = region_stays_accessible,
            .traits = RC_CELL_GETS " regions=5 attaches=meanwhile detaches=yes",
            .fixed = {.flavour = &rc_flavours[RC_DYNAMIC], .sync = &rc_syncs[RC_LOCK_ALL]},
            .min_ranks = 2,
            .native_only = true,
        });
