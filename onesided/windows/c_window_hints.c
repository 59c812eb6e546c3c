/* A hint gives up only what it names. Sizes, units, atomicity and the order of accumulates hold
 * under every hint that does not speak of them, whether it is given at creation, later, or by some
 * ranks only. Once it is withdrawn, it gives up nothing. */
#include "support/test.h"

#include <stdio.h>

struct parameters {
    const struct rc_hint *hint;
    const struct moment *moment;
};

static const struct moment {
    const char *name;
} moments[] = {{"at_creation"}, {"later"}, {"on_odd_ranks"}};
enum { AT_CREATION, LATER, ON_ODD_RANKS };

enum { COUNTER, WRITTEN, READ_AFTER, READ_BEFORE, CELLS, ROUNDS = 20 };

static struct rc_window open_hinted(const struct rc_case *c, size_t bytes)
{
    const struct rc_hint *hint = RC_PARAM(c, hint);
    const struct rc_hint_text text = rc_hint_text(hint, "sum,replace,no_op");
    const ptrdiff_t moment = RC_PARAM(c, moment) - moments;
    const bool odd = c->rank % 2;
    struct rc_window window = rc_window_open(&(struct rc_window_spec){
        c->flavour, c->comm, bytes + (odd && !(hint->gives_up & RC_UNEQUAL_SIZES) ? 4800 : 0),
        odd && !(hint->gives_up & RC_UNEQUAL_UNITS) ? 4 : 1,
        .hints = moment == AT_CREATION || (moment == ON_ODD_RANKS && odd) ? text.text : NULL});

    if (moment == LATER)
        rc_window_set_hints(&window, text.text);
    return window;
}

/* Segments that leave the next rank's base unaligned are the subject of other tests. */
static size_t bytes_for(const struct rc_case *c, const struct rc_transfer *transfer)
{
    return (rc_transfer_bytes(transfer, c->size) + 15) / 16 * 16;
}

static void shapes_are_followed(const struct rc_case *c)
{
    struct rc_transfer transfer = rc_transfer_of(c);

    if (RC_PARAM(c, hint)->gives_up & RC_LONG_ACCUMULATES)
        transfer.count = transfer.singles = 4;
    struct rc_window window = open_hinted(c, bytes_for(c, &transfer));
    rc_transfer_check(&transfer, &window);
    rc_window_close(&window);
}

static void describe_shapes(const struct rc_case *c, struct rc_traits *traits)
{
    if (RC_PARAM(c, hint)->gives_up & RC_LONG_ACCUMULATES)
        rc_state(traits, "elements=1");
    if (!(RC_PARAM(c, hint)->gives_up & RC_UNEQUAL_UNITS) && c->flavour != &rc_flavours[RC_DYNAMIC])
        rc_state(traits, "units=unequal");
}

/* These hints can hand an operator to the network, whose own may differ in sign or width. */
static void operators_are_right(const struct rc_case *c)
{
    struct rc_transfer transfer = rc_values_transfer_of(c);
    const char *op = c->call->effect == RC_SWAPS ? "cswap" : c->op->name;
    const struct rc_hint_text text = rc_hint_text(RC_PARAM(c, hint), op);

    transfer.count = transfer.singles;
    struct rc_window window = rc_window_hinted(c, bytes_for(c, &transfer), text.text);
    rc_transfer_check(&transfer, &window);
    rc_window_close(&window);
}

static bool network_may_have_it(const struct rc_case *c)
{
    static const char *const types[] = {"int32", "uint32", "int64",  "uint64",        "uint8",
                                        "int16", "float",  "double", "double_complex"};
    bool is_listed = false;

    for (size_t i = 0; i < RC_COUNT(types); i++)
        is_listed = is_listed || strcmp(c->type->name, types[i]) == 0;
    if (c->call->effect == RC_SWAPS)
        return is_listed && c->op == rc_ops;
    return is_listed && c->call->effect == RC_ACCUMULATES && !c->call->has_request;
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
static void check_accumulates(const struct rc_case *c, const struct rc_window *window,
                              unsigned given_up)
{
    static const int64_t zeros[CELLS];
    const unsigned kept = ~given_up;
    MPI_Op reading = kept & RC_NO_OP_BESIDE_OTHERS ? MPI_NO_OP : MPI_SUM;
    const struct rc_epoch epoch = rc_epoch_of(c, window);
    const int peer = (c->rank + 1) % c->size;
    const int64_t draws = (int64_t)ROUNDS * c->size;
    int64_t numbers[ROUNDS], tickets[ROUNDS], after[ROUNDS], before[ROUNDS];
    int64_t drawn = 0;

    for (int i = 0; i < ROUNDS; i++)
        numbers[i] = i + 1;
    rc_window_store(window, c->sync, 0, zeros, sizeof zeros);
    rc_epoch_open(&epoch);
    for (int i = 0; i < ROUNDS; i++) {
        fetch(window, 0, COUNTER, MPI_SUM, &numbers[0], &tickets[i]);
        update(window, peer, WRITTEN, MPI_REPLACE, &numbers[i]);
        update(window, peer, READ_AFTER, MPI_SUM, &numbers[0]);
        fetch(window, peer, READ_AFTER, reading, zeros, &after[i]);
        fetch(window, peer, READ_BEFORE, reading, zeros, &before[i]);
        update(window, peer, READ_BEFORE, MPI_SUM, &numbers[0]);
    }
    rc_epoch_close(&epoch);
    for (int i = 0; i < ROUNDS; i++) {
        drawn += tickets[i];
        RC_CHECK("order", !(kept & RC_READ_AFTER_WRITE) || after[i] > i,
                 "read %d overtook the write before it", i);
        RC_CHECK("order", !(kept & RC_WRITE_AFTER_READ) || before[i] <= i,
                 "read %d saw the write after it", i);
    }
    if (kept & RC_WRITE_AFTER_WRITE)
        RC_CHECK_EQUAL("order", rc_cell_own(window, c->sync, WRITTEN), ROUNDS);
    RC_CHECK_EQUAL("atomicity", rc_total(c->comm, drawn), draws * (draws - 1) / 2);
    RC_CHECK_EQUAL("target", rc_cell_own(window, c->sync, READ_AFTER), ROUNDS);
    RC_CHECK_EQUAL("target", rc_cell_own(window, c->sync, READ_BEFORE), ROUNDS);
}

static void accumulates_keep_their_promises(const struct rc_case *c)
{
    struct rc_window window = open_hinted(c, RC_CELLS(CELLS));

    check_accumulates(c, &window, RC_PARAM(c, hint)->gives_up);
    rc_window_close(&window);
}

/* Collective. A library may ignore a change, and then goes on reporting the hint. */
static bool is_still_reported(const struct rc_window *window, const struct rc_hint *hint)
{
    char key[MPI_MAX_INFO_KEY];
    const size_t length = strcspn(hint->text, "=");

    snprintf(key, sizeof key, "%.*s", (int)length, hint->text);
    return rc_on_any_rank(
        window->comm, strcmp(rc_window_reported(window, key).text, hint->text + length + 1) == 0);
}

/* The window works with the hint, without it, with it again, and without it again. */
static void withdrawn_hint_gives_up_nothing(const struct rc_case *c)
{
    const struct rc_hint *hint = RC_PARAM(c, hint);
    struct rc_window window = open_hinted(c, RC_CELLS(CELLS));
    struct rc_case hinted = *c;

    hinted.sync = &rc_final_syncs[RC_FENCE];
    for (int round = 0; round < 2; round++) {
        if (round > 0)
            rc_window_set_hints(&window, hint->text);
        check_accumulates(&hinted, &window, hint->gives_up);
        rc_window_set_hints(&window, hint->withdrawal);
        if (is_still_reported(&window, hint)) {
            rc_skip_after_all("the library keeps the hint");
            break;
        }
        check_accumulates(c, &window, 0);
        RC_MPI(MPI_Barrier(c->comm));
    }
    rc_window_close(&window);
}

static bool can_be_withdrawn(const struct rc_case *c)
{
    return RC_PARAM(c, hint)->withdrawal != NULL;
}

static bool hint_is_true(const struct rc_case *c)
{
    const struct rc_hint *hint = RC_PARAM(c, hint);

    if (hint->unanimous && RC_PARAM(c, moment) == &moments[ON_ODD_RANKS])
        return false;
    return !rc_sync_is_passive(c->sync) || !(hint->gives_up & RC_LOCKS);
}

#define HINTS(count) RC_PARAM_AXIS_SLICE("hint", hint, rc_hints + 1, count)
#define AXES                                                                         \
    RC_FLAVOURS, HINTS(RC_HINT_COUNT - 1), RC_PARAM_AXIS("hinted", moment, moments), \
        RC_AXIS_SLICE("sync", sync, rc_syncs + RC_LOCK_ALL, 3)
#define ACCUMULATES                                                      \
    .traits = "call=get_accumulate ordered=yes contended=yes" RC_ON_CELL \
              " + call=accumulate op=replace ordered=yes" RC_ON_CELL,    \
    .fixed.target = &rc_targets[RC_ALL]

RC_TEST(c_window_hints,
        {
            .name = "shapes",
            .section = "12.2.1",
            .run = shapes_are_followed,
            .describe = describe_shapes,
            .fixed = {.call = &rc_calls[RC_GET_ACCUMULATE], .target = &rc_targets[RC_ALL]},
            .axes = {AXES},
            .applies = hint_is_true,
            .quick_native = {""},
            .covered = {"flavour hint hinted", "flavour hint sync:2"},
        },
        {
            ACCUMULATES,
            .name = "accumulates",
            .section = "12.7.2",
            .run = accumulates_keep_their_promises,
            .axes = {AXES},
            .applies = hint_is_true,
            .quick_native = {"hint"},
        },
        {
            ACCUMULATES,
            .name = "withdrawn",
            .section = "12.2.7",
            .run = withdrawn_hint_gives_up_nothing,
            .axes = {RC_FLAVOURS, HINTS(RC_HINT_COUNT - 1),
                     RC_PARAM_AXIS_SLICE("hinted", moment, moments, ON_ODD_RANKS)},
            .fixed.sync = &rc_syncs[RC_LOCK_ALL],
            .applies = can_be_withdrawn,
            .native_only = true,
        },
        {
            .name = "operators",
            .section = "12.3.4",
            .run = operators_are_right,
            .traits = "elements=1",
            .fixed.sync = &rc_syncs[RC_LOCK_ALL],
            .axes = {RC_FLAVOURS, HINTS(RC_OPERATOR_HINTS),
                     RC_AXIS_SLICE("call", call, rc_calls + RC_ACCUMULATE,
                                   RC_PUT_C - RC_ACCUMULATE),
                     RC_OPS, RC_TYPES},
            .applies = network_may_have_it,
            .quick_native = {"hint op type"},
        });
