/* Windows come and go by the hundred. One that gets the handle and memory of a freed window has
 * nothing of its size, unit, flavour or ranks, and older windows are none the worse. */
#include "support/test.h"

#include <stdio.h>

struct parameters {
    const struct churn *churn;
    const struct change *change;
};

struct used_window {
    struct rc_window window;
    struct rc_sequence sequence;
};

/* How many windows are made, and how many of them are alive at a time. */
static const struct churn {
    const char *name;
    size_t windows;
    size_t alive;
} churns[] = {{"few", 5, 1},
              {"overlapping", 9, 3},
              {"succession", 270, 2},
              {"at_once", 130, 130},
              {"more_at_once", 270, 270}};

static const struct change {
    const char *name;
} changes[] = {{"size_and_unit"}, {"flavour"}, {"ranks"}};

static void use(struct used_window *used, size_t round)
{
    struct rc_sequence *sequence = &used->sequence;

    rc_epoch_open(&sequence->epoch);
    rc_sequence_mix(sequence, 0, round);
    rc_sequence_issue(sequence,
                      (struct rc_step){&rc_calls[RC_PUT], .at = sequence->slot_bytes - 16, 4});
    rc_epoch_close(&sequence->epoch);
    rc_sequence_check_pending(sequence);
}

static void open_and_use(struct used_window *used, const struct rc_case *c, MPI_Comm reversed,
                         size_t i)
{
    const bool changes_flavour = RC_PARAM(c, change) == &changes[1] && i % 2 == 1;
    const struct rc_window_spec spec = {
        changes_flavour ? &rc_flavours[i / 2 % RC_SHARED] : c->flavour,
        RC_PARAM(c, change) == &changes[2] && i % 2 == 1 ? reversed : c->comm,
        .bytes = (2 + i * 2 % 5) * RC_MIX_BYTES,
        .unit = 1 << (i + (size_t)c->rank) % 4,
    };

    used->window = rc_window_open(&spec);
    used->sequence = rc_sequence_open(rc_epoch_of(c, &used->window), spec.bytes, c->seed + i);
    use(used, 0);
}

static void use_and_close(struct used_window *used)
{
    if (!used->window.addressing)
        return;
    use(used, 1);
    rc_sequence_close(&used->sequence);
    rc_window_close(&used->window);
}

/* The first window outlives all the others. */
static void windows_come_and_go(const struct rc_case *c)
{
    const struct churn *churn = RC_PARAM(c, churn);
    struct used_window *windows = rc_alloc(churn->alive + 1, sizeof *windows);
    MPI_Comm reversed;

    RC_MPI(MPI_Comm_split(c->comm, 0, -c->rank, &reversed));
    open_and_use(&windows[churn->alive], c, reversed, 0);
    for (size_t i = 1; i < churn->windows; i++) {
        use_and_close(&windows[i % churn->alive]);
        open_and_use(&windows[i % churn->alive], c, reversed, i);
    }
    for (size_t i = 0; i <= churn->alive; i++)
        use_and_close(&windows[i]);
    RC_MPI(MPI_Comm_free(&reversed));
    free(windows);
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    char words[32];

    snprintf(words, sizeof words, "windows=%zu", RC_PARAM(c, churn)->alive + 1);
    rc_state_mix(traits, words);
    for (int i = 0; RC_PARAM(c, change) == &changes[1] && i < RC_SHARED; i++) {
        snprintf(words, sizeof words, "windows=2 flavour=%s", rc_flavours[i].name);
        rc_state(traits, "+");
        rc_state_mix(traits, words);
    }
}

RC_TEST(c_window_churn,
        {
            .section = "12.2",
            .run = windows_come_and_go,
            .describe = describe,
            .axes = {RC_FLAVOURS, RC_SYNCS, RC_PARAM_AXIS_SLICE("churn", churn, churns, 2),
                     RC_PARAM_AXIS("change", change, changes)},
            .quick = {"change"},
        },
        {
            .name = "hundreds",
            .section = "12.2",
            .run = windows_come_and_go,
            .describe = describe,
            .fixed = {.sync = &rc_syncs[RC_LOCK_ALL]},
            RC_FIXED_PARAM(change, changes),
            .axes = {RC_PARAM_AXIS_SLICE("churn", churn, churns + 2, 2)},
            .native_only = true,
        },
        {
            /* A library may run out of windows. */
            .name = "more_at_once",
            .section = "12.2",
            .run = windows_come_and_go,
            .describe = describe,
            .fixed = {.sync = &rc_syncs[RC_LOCK_ALL]},
            RC_FIXED_PARAM(churn, churns + 4),
            RC_FIXED_PARAM(change, changes),
            .advisory = true,
            .native_only = true,
        });
