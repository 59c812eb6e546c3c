#include "support/api/hints.h"

#include "support/runtime/check.h"
#include "support/runtime/deprecated.h"

#include <stdio.h>

#define ORDERED "accumulate_ordering=rar,raw,war,waw"

const struct rc_hint rc_hints[] = {
    {.name = "none"},
    {"same_op", "accumulate_ops=same_op", RC_NO_OP_BESIDE_OTHERS,
     .withdrawal = "accumulate_ops=same_op_no_op"},
    {"single_intrinsic", "acc_single_intrinsic=true", RC_LONG_ACCUMULATES, .unanimous = true},
    /* Together, these let MPICH use the atomic operations of the network. */
    {"listed_ops",
     "disable_shm_accumulate=true accumulate_noncontig_dtype=false accumulate_max_bytes=16 "
     "which_accumulate_ops=",
     RC_LONG_ACCUMULATES | RC_UNLISTED_OPS, .unanimous = true},
    {"no_shm_accumulate", "disable_shm_accumulate=true", .unanimous = true},
    {"no_ordering", "accumulate_ordering=none", RC_ALL_ORDERS, .withdrawal = ORDERED},
    {"granularity", "mpi_accumulate_granularity=16", .unanimous = true,
     .withdrawal = "mpi_accumulate_granularity=0"},

    {"defaults",
     "no_locks=false same_size=false same_disp_unit=false accumulate_ops=same_op_no_op " ORDERED,
     .unanimous = true},
    {"no_locks", "no_locks=true", RC_LOCKS, .withdrawal = "no_locks=false"},
    {"same_size", "same_size=true", RC_UNEQUAL_SIZES, .unanimous = true},
    {"same_unit", "same_disp_unit=true", RC_UNEQUAL_UNITS, .unanimous = true},
    {"only_raw", "accumulate_ordering=raw", RC_ALL_ORDERS & ~RC_READ_AFTER_WRITE,
     .withdrawal = ORDERED},
    {"only_war", "accumulate_ordering=war", .gives_up = RC_ALL_ORDERS & ~RC_WRITE_AFTER_READ},
    {"only_waw", "accumulate_ordering=waw", .gives_up = RC_ALL_ORDERS & ~RC_WRITE_AFTER_WRITE},
    {"all_but_rar", "accumulate_ordering=waw,war,raw", .gives_up = RC_READ_AFTER_READ},
    {"noncontig", "alloc_shared_noncontig=true", .unanimous = true},
    {"alignment", "mpi_minimum_memory_alignment=64", .unanimous = true},
    {"odd_granularity", "mpi_accumulate_granularity=3", .unanimous = true},
    {"memory_kinds", "mpi_assert_memory_alloc_kinds=mpi,system", .gives_up = 0},
    {"blocking_fence", "blocking_fence=true", .unanimous = true},
    {"coll_attach", "coll_attach=true", .unanimous = true},
    {"alloc_shm", "alloc_shm=true", .unanimous = true},
    {"optimized_mr", "optimized_mr=true", .unanimous = true},
    {"low_latency", "perf_preference=lat", .withdrawal = "perf_preference=lat,mr"},
};

struct rc_hint_text rc_hint_text(const struct rc_hint *hint, const char *ops)
{
    struct rc_hint_text whole;

    snprintf(whole.text, sizeof whole.text, "%s%s", hint->text ? hint->text : "",
             hint->gives_up & RC_UNLISTED_OPS ? ops : "");
    return whole;
}

void rc_window_set_hints(const struct rc_window *window, const char *hints)
{
    MPI_Info info = rc_info_from(hints);

    RC_MPI(MPI_Win_set_info(window->win, info));
    RC_MPI(MPI_Info_free(&info));
}

struct rc_hint_value rc_window_reported(const struct rc_window *window, const char *key)
{
    struct rc_hint_value value = {""};
    MPI_Info info = MPI_INFO_NULL;
    int present = 0;

    RC_MPI(MPI_Win_get_info(window->win, &info));
    RC_MPI(rc_info_value(info, key, sizeof value.text, value.text, &present));
    /* The object is the caller's own, so this must not reach the window. */
    RC_MPI(MPI_Info_set(info, key, "changed"));
    RC_MPI(MPI_Info_free(&info));
    return present ? value : (struct rc_hint_value){""};
}
