/* Faults that cannot show with two ranks. */
#include "fault.h"
#include "window.h"

#include <string.h>

static bool targets_later_rank(const struct call *call)
{
    return call->rank >= 2;
}

static bool comes_from_later_rank(const struct call *call)
{
    return creation_of(call)->rank >= 2;
}

static int take_exclusive_lock(struct call *call)
{
    call->lock_type = MPI_LOCK_EXCLUSIVE;
    return forward(call);
}

static bool follows_flush_of_other_rank(const struct call *call)
{
    const struct call *const last = &history_of(call)->last_call;

    return last->id == CALL_FLUSH && last->rank != call->rank;
}

static bool has_later_ranks(const struct call *call)
{
    int ranks = 0;

    if (call->create.comm != MPI_COMM_NULL)
        PMPI_Comm_size(call->create.comm, &ranks);
    return ranks > 2;
}

static int take_unit_of_rank_one(struct call *call)
{
    int rank, unit = call->create.disp_unit;

    PMPI_Comm_rank(call->create.comm, &rank);
    PMPI_Bcast(&unit, 1, MPI_INT, 1, call->create.comm);
    if (rank > 1)
        call->create.disp_unit = unit;
    return forward(call);
}

static int suppose_equal_segments(struct call *call)
{
    const int status = forward(call);
    MPI_Aint size;
    int unit;
    char *base;

    PMPI_Win_shared_query(call->win, 0, &size, &unit, &base);
    base += call->rank * size;
    memcpy(call->query.base, &base, sizeof base);
    return status;
}

static int translated_twice(const struct call *call)
{
    const struct creation_info *const creation = creation_of(call);
    int rank = call->rank;

    for (int i = 0; i < 2 && rank >= 0 && rank < creation->ranks; i++)
        rank = creation->world_ranks[rank];
    return rank;
}

static bool translation_is_not_its_own_inverse(const struct call *call)
{
    const struct creation_info *const creation = creation_of(call);

    return creation->ranks == creation->world_size && creation->ranks <= MAPPED_RANKS &&
           translated_twice(call) != call->rank;
}

static int translate_twice(struct call *call)
{
    call->rank = translated_twice(call);
    return forward(call);
}

static bool is_without_first_process(const struct call *call)
{
    const struct creation_info *const creation = creation_of(call);

    for (int rank = 0; rank < creation->ranks && rank < MAPPED_RANKS; rank++)
        if (creation->world_ranks[rank] == 0)
            return false;
    return creation->ranks >= 2;
}

static bool has_several_origins(const struct call *call)
{
    return history_of(call)->origins > 1;
}

const struct fault rank_faults[] = {
    {
        /* The walk through the table of targets stops after the first slot, which has two. */
        .name = "flush-all-stops-at-rank-1",
        .description = "MPI_Win_flush_all does not deliver puts to ranks from 2 on",
        .source = MPICH_COMMIT("82730e28c4c8"),
        .hold = {.when = {.call = CALL_PUT,
                          .origin = LAYOUT_PLAIN,
                          .epoch = EPOCH_PASSIVE,
                          .only_if = targets_later_rank},
                 .buffered = true},
        .when = {.call = CALL_FLUSH_ALL},
    },
    {
        /* The flag that a flush is needed belongs to the window, not to the target. */
        .name = "second-peer-flush-skipped",
        .description =
            "MPI_Win_flush of a peer right after that of another rank does not finish gets",
        .source = MPICH_COMMIT("792f960833c9"),
        .hold = {.when = {.call = CALL_GET,
                          .rank = TARGET_PEER,
                          .epoch = EPOCH_PASSIVE,
                          .min_ranks = 3}},
        .when = {.call = CALL_FLUSH, .only_if = follows_flush_of_other_rank},
    },
    {
        /* An error in the index into the table that the ranks exchange. */
        .name = "later-ranks-share-unit",
        .description = "MPI_Win_allocate gives ranks from 2 on the displacement unit of rank 1",
        .source = OMPI_COMMIT("7bda3eb2dc80"),
        .when = {.call = CALL_ALLOCATE, .only_if = has_later_ranks},
        .inject = take_unit_of_rank_one,
    },
    {
        /* A product in place of the sum of the sizes before it. */
        .name = "shared-query-equal-segments",
        .description =
            "MPI_Win_shared_query of ranks from 2 on supposes that all have rank 0's size",
        .source = OMPI_COMMIT("06bbcf4fd63d"),
        .when = {.call = CALL_SHARED_QUERY, .only_if = targets_later_rank},
        .inject = suppose_equal_segments,
    },
    {
        /* Ranks on and off the node take different locks. */
        .name = "later-rank-lock-not-exclusive",
        .description = "The exclusive locks of ranks from 2 on are shared",
        .source = MPICH_COMMIT("8c5cb1e67248"),
        .when = {.call = CALL_LOCK, .only_if = comes_from_later_rank},
        .inject = inject_shared_lock,
    },
    {
        /* Of the requests that wait for a lock, only the first is granted. */
        .name = "later-rank-shared-lock-waits",
        .description = "A shared lock of a rank from 2 on waits for the other shared locks",
        .when = {.call = CALL_LOCK, .only_if = comes_from_later_rank},
        .inject = take_exclusive_lock,
    },
    {
        /* A flag in place of a count of the origins that have completed. */
        .name = "wait-misses-later-origins",
        .description = "MPI_Win_wait for several origins does not wait for them",
        .source = OMPI_COMMIT("903762e19456"),
        .when = {.call = CALL_WAIT, .min_ranks = 3, .only_if = has_several_origins},
        .inject = postpone_wait,
        .observe = settle_wait,
    },
    {
        /* The map to the world's ranks is used in place of its inverse. A reversal hides that. */
        .name = "get-rank-translated-twice",
        .description =
            "A get in a fence epoch reads the wrong rank if the window's ranks are rotated",
        .source = OMPI_COMMIT("3cae1492621a"),
        .when = {.call = CALL_GET,
                 .epoch = EPOCH_FENCE,
                 .only_if = translation_is_not_its_own_inverse},
        .inject = translate_twice,
    },
    {
        /* The parts of a split have one context id, which names the file behind the window. */
        .name = "sibling-windows-share-file",
        .description =
            "Puts are lost on an allocated window of several ranks without the world's first",
        .source = OMPI_COMMIT("35a75a6bf535"),
        .when = {.calls = ANY_PUT,
                 .flavor = MPI_WIN_FLAVOR_ALLOCATE,
                 .only_if = is_without_first_process},
        .inject = inject_loss,
    },
    {0},
};
