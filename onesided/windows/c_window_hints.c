/* A hint gives up only what it names. Sizes, units, atomicity and the order of accumulates hold
 * under every hint that does not speak of them, whether it is given at creation, later, or by some
 * ranks only. */
#include "support/test.h"

struct parameters {
    const struct hint *hint;
    const struct moment *moment;
};

enum { RAR = 1, RAW = 2, WAR = 4, WAW = 8, ORDER = 15, SIZES = 16, UNITS = 32, NO_OP = 64 };

static const struct hint {
    const char *name;
    const char *text;
    unsigned gives_up;
    bool unanimous; /* all ranks must give it alike */
} hints[] = {
    {"defaults",
     "no_locks=false same_size=false same_disp_unit=false "
     "accumulate_ordering=rar,raw,war,waw accumulate_ops=same_op_no_op",
     .unanimous = true},
    {"no_locks", "no_locks=true", 0, false},
    {"same_size", "same_size=true", SIZES, true},
    {"same_unit", "same_disp_unit=true", UNITS, true},
    {"no_ordering", "accumulate_ordering=none", ORDER, false},
    {"only_raw", "accumulate_ordering=raw", ORDER & ~RAW, false},
    {"only_war", "accumulate_ordering=war", ORDER & ~WAR, false},
    {"only_waw", "accumulate_ordering=waw", ORDER & ~WAW, false},
    {"all_but_rar", "accumulate_ordering=waw,war,raw", RAR, false},
    {"same_op", "accumulate_ops=same_op", NO_OP, false},
    {"noncontig", "alloc_shared_noncontig=true", 0, true},
    {"granularity", "mpi_accumulate_granularity=16", 0, true},
    {"alignment", "mpi_minimum_memory_alignment=64", 0, true},
    {"odd_granularity", "mpi_accumulate_granularity=3", 0, true},
    {"memory_kinds", "mpi_assert_memory_alloc_kinds=mpi,system", 0, false},
};

static const struct moment {
    const char *name;
} moments[] = {{"at_creation"}, {"later"}, {"on_odd_ranks"}};
enum { AT_CREATION, LATER, ON_ODD_RANKS };

enum { COUNTER, WRITTEN, READ_AFTER, READ_BEFORE, CELLS, ROUNDS = 20 };

static struct rc_window open_hinted(const struct rc_case *c, size_t bytes)
{
    const struct hint *hint = RC_PARAM(c, hint);
    const ptrdiff_t moment = RC_PARAM(c, moment) - moments;
    const bool odd = c->rank % 2;
    struct rc_window window = rc_window_open(&(struct rc_window_spec){
        c->flavour, c->comm, bytes + (odd && !(hint->gives_up & SIZES) ? 4800 : 0),
        odd && !(hint->gives_up & UNITS) ? 4 : 1,
        .hints = moment == AT_CREATION || (moment == ON_ODD_RANKS && odd) ? hint->text : NULL});

    if (moment == LATER) {
        MPI_Info info = rc_info_from(hint->text);
        RC_MPI(MPI_Win_set_info(window.win, info));
        RC_MPI(MPI_Info_free(&info));
    }
    return window;
}

static void shapes_are_followed(const struct rc_case *c)
{
    const struct rc_transfer transfer = rc_transfer_of(c);
    struct rc_window window =
        open_hinted(c, (rc_transfer_bytes(&transfer, c->size) + 15) / 16 * 16);

    rc_transfer_check(&transfer, &window);
    rc_window_close(&window);
}

static void update(const struct rc_window *w, int rank, int cell, MPI_Op op, const int64_t *value)
{
    RC_MPI(MPI_Accumulate(value, 1, MPI_INT64_T, rank, rc_cell(w, rank, cell), 1, MPI_INT64_T, op,
                          w->win));
}

static void fetch(const struct rc_window *w, int rank, int cell, MPI_Op op, const int64_t *value,
                  int64_t *result)
{
    RC_MPI(MPI_Get_accumulate(value, 1, MPI_INT64_T, result, 1, MPI_INT64_T, rank,
                              rc_cell(w, rank, cell), 1, MPI_INT64_T, op, w->win));
}

/* Without MPI_NO_OP, adding 0 is how a program reads. */
static void accumulates_keep_their_promises(const struct rc_case *c)
{
    static const int64_t zeros[CELLS];
    const unsigned kept = ~RC_PARAM(c, hint)->gives_up;
    MPI_Op reading = kept & NO_OP ? MPI_NO_OP : MPI_SUM;
    struct rc_window window = open_hinted(c, sizeof zeros);
    const struct rc_epoch epoch = rc_epoch_of(c, &window);
    const int peer = (c->rank + 1) % c->size;
    const int64_t draws = (int64_t)ROUNDS * c->size;
    int64_t numbers[ROUNDS], tickets[ROUNDS], after[ROUNDS], before[ROUNDS];
    int64_t drawn = 0;

    for (int i = 0; i < ROUNDS; i++)
        numbers[i] = i + 1;
    rc_window_store(&window, c->sync, 0, zeros, sizeof zeros);
    rc_epoch_open(&epoch);
    for (int i = 0; i < ROUNDS; i++) {
        fetch(&window, 0, COUNTER, MPI_SUM, &numbers[0], &tickets[i]);
        update(&window, peer, WRITTEN, MPI_REPLACE, &numbers[i]);
        update(&window, peer, READ_AFTER, MPI_SUM, &numbers[0]);
        fetch(&window, peer, READ_AFTER, reading, zeros, &after[i]);
        fetch(&window, peer, READ_BEFORE, reading, zeros, &before[i]);
        update(&window, peer, READ_BEFORE, MPI_SUM, &numbers[0]);
    }
    rc_epoch_close(&epoch);
    for (int i = 0; i < ROUNDS; i++) {
        drawn += tickets[i];
        RC_CHECK("order", !(kept & RAW) || after[i] > i, "read %d overtook the write before it", i);
        RC_CHECK("order", !(kept & WAR) || before[i] <= i, "read %d saw the write after it", i);
    }
    if (kept & WAW)
        RC_CHECK_EQUAL("order", rc_cell_own(&window, c->sync, WRITTEN), ROUNDS);
    RC_CHECK_EQUAL("atomicity", rc_total(c->comm, drawn), draws * (draws - 1) / 2);
    RC_CHECK_EQUAL("target", rc_cell_own(&window, c->sync, READ_AFTER), ROUNDS);
    RC_CHECK_EQUAL("target", rc_cell_own(&window, c->sync, READ_BEFORE), ROUNDS);
    rc_window_close(&window);
}

static bool hint_is_true(const struct rc_case *c)
{
    const struct hint *hint = RC_PARAM(c, hint);

    if (hint->unanimous && RC_PARAM(c, moment) == &moments[ON_ODD_RANKS])
        return false;
    return !rc_sync_is_passive(c->sync) || strcmp(hint->name, "no_locks") != 0;
}

#define AXES                                                                                   \
    RC_FLAVOURS, RC_PARAM_AXIS("hint", hint, hints), RC_PARAM_AXIS("hinted", moment, moments), \
        RC_AXIS_SLICE("sync", sync, rc_syncs + RC_LOCK_ALL, 3)

RC_TEST(c_window_hints,
        {
            .name = "shapes",
            .section = "12.2.1",
            .run = shapes_are_followed,
            .fixed = {.call = &rc_calls[RC_GET_ACCUMULATE], .target = &rc_targets[RC_ALL]},
            .axes = {AXES},
            .applies = hint_is_true,
            .quick_native = {"flavour hint"},
        },
        {
            .name = "accumulates",
            .section = "12.7.2",
            .run = accumulates_keep_their_promises,
            .traits = "call=get_accumulate ordered=yes contended=yes" RC_ON_CELL
                      " + call=accumulate op=replace ordered=yes" RC_ON_CELL,
            .fixed.target = &rc_targets[RC_ALL],
            .axes = {AXES},
            .applies = hint_is_true,
            .quick_native = {"hint"},
        });
