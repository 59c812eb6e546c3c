/* Runs many cases between one MPI_Init and MPI_Finalize. */
#include "support/api/growth.h"
#include "support/api/transfer.h"
#include "support/runtime/bloat.h"
#include "support/runtime/crowding.h"
#include "support/runtime/heap_guards.h"
#include "support/runtime/idle.h"
#include "support/runtime/leak_screen.h"
#include "support/runtime/mark.h"
#include "support/runtime/runner.h"
#include "support/runtime/usage.h"
#include "support/test.h"

#include <limits.h>
#include <malloc.h>
#include <stdio.h>

struct world {
    const struct rc_plan *plan;
    const char *skip_all;
    MPI_Comm node;
    int rank;
    int size;
    size_t current;
    size_t failed;
    size_t skipped;
    bool bloated;
};

static void complete_case(struct rc_case *c, const struct world *world)
{
    rc_case_fill_defaults(c);
    c->comm = c->flavour == &rc_flavours[RC_SHARED] ? world->node : MPI_COMM_WORLD;
    RC_MPI(MPI_Comm_rank(c->comm, &c->rank));
    RC_MPI(MPI_Comm_size(c->comm, &c->size));
}

static bool names_a_peer(const struct rc_claim *claim, const struct rc_case *c)
{
    for (size_t i = 0; i < RC_MAX_AXES; i++)
        if (claim->axes[i].name && claim->axes[i].field == offsetof(struct rc_case, target))
            return c->target == &rc_targets[RC_PEER];
    return false;
}

/* Where the hosts hold different numbers of ranks, a case on shared windows runs on those that
 * hold enough; it is skipped if it ran nowhere. */
static const char *unmet_precondition(const struct rc_entry *entry, const struct rc_case *c)
{
    const struct rc_claim *claim = entry->claim;

    if (c->size < rc_entry_ranks(entry) || (c->size < 2 && names_a_peer(claim, c)))
        return c->comm == MPI_COMM_WORLD ? "needs more ranks"
                                         : "needs more ranks that share memory";
    if (c->call && !c->call->issue)
        return "the library has no large-count calls";
    if (!rc_type_is_available(c->type))
        return "the library lacks this type, or gives it another size";
    if (!claim->precondition)
        return NULL;

    const char *reason = claim->precondition(c);
    if (rc_on_any_rank(c->comm, reason != NULL))
        return reason ? reason : "a precondition does not hold on another rank";
    return NULL;
}

struct watched {
    const struct rc_claim *claim;
    const struct rc_case *c;
};

static void run_watched(void *context)
{
    const struct watched *watched = context;

    watched->claim->run(watched->c);
    rc_window_drop_borrowed();
}

static void watch_heap(const struct rc_claim *claim, const struct rc_case *c)
{
    rc_skip_reason = rc_needs_heap_statistics(c);
    if (!rc_skip_reason)
        rc_check_level_heap(
            c, (struct rc_cycles){.first_span = 16, .to_fill_caches = RC_CALLS_TO_FILL_CACHES},
            run_watched, &(struct watched){claim, c});
}

static const char *run_unless_skipped(const struct rc_entry *entry, const struct rc_case *c)
{
    jmp_buf exit_point;

    rc_case_exit = &exit_point;
    if (setjmp(exit_point) != 0) {
        rc_case_exit = NULL;
        return NULL;
    }
    rc_skip_reason = unmet_precondition(entry, c);
    if (!rc_skip_reason && rc_watching_heap)
        watch_heap(entry->claim, c);
    else if (!rc_skip_reason)
        entry->claim->run(c);
    rc_case_exit = NULL;
    return rc_skip_reason;
}

static void print_failure(const struct world *world, const char *id, int failed_rank)
{
    struct rc_tally tally = rc_tally();

    RC_MPI(MPI_Bcast(tally.message, RC_MAX_MESSAGE, MPI_CHAR, failed_rank, MPI_COMM_WORLD));
    if (world->rank == 0) {
        rc_tap("not ok %zu - %s", world->current + 1, id);
        rc_tap("# rank %d: %s", failed_rank, tally.message);
    }
}

/* Returns whether the case failed on any rank. */
static bool agree_and_report(struct world *world, const char *id, const char *skip)
{
    enum { RAN, CHECKED, FAILED_FROM_TOP, BLOATED, FIELDS };
    const struct rc_tally tally = rc_tally();
    int all[FIELDS] = {!skip, tally.checked, tally.failed ? world->size - world->rank : 0,
                       rc_is_bloated()};

    RC_MPI(MPI_Allreduce(MPI_IN_PLACE, all, FIELDS, MPI_INT, MPI_MAX, MPI_COMM_WORLD));
    world->bloated = all[BLOATED];
    if (all[RAN] && !all[CHECKED] && !all[FAILED_FROM_TOP]) {
        rc_trouble("the case checked nothing");
        all[FAILED_FROM_TOP] = world->size;
    }
    if (all[FAILED_FROM_TOP]) {
        world->failed++;
        print_failure(world, id, world->size - all[FAILED_FROM_TOP]);
        return true;
    }
    if (!all[RAN]) {
        world->skipped++;
        rc_record("skip\t%s", skip);
    }
    if (world->rank == 0)
        rc_tap("ok %zu - %s%s%s", world->current + 1, id, all[RAN] ? "" : " # SKIP ",
               all[RAN] ? "" : skip);
    return false;
}

static bool next_can_share_window(const struct world *world)
{
    const struct rc_entry *entry = &world->plan->entries[world->current];
    if (world->current + 1 == world->plan->count || world->bloated ||
        entry[1].claim != entry->claim)
        return false;
    /* The harness repeats a case to see whether it leaks each time. The leak may be the window's,
     * so each repetition gets a new window. */
    if (memcmp(entry[1].rows, entry->rows, sizeof entry->rows) == 0)
        return false;
    const struct rc_case now = rc_entry_case(entry);
    const struct rc_case next = rc_entry_case(entry + 1);
    return now.flavour == next.flavour && now.sync == next.sync;
}

static void run_current_case(void *context)
{
    struct world *world = context;
    const struct rc_entry *entry = &world->plan->entries[world->current];
    struct rc_case c = rc_case_begin(entry, world->current);

    complete_case(&c, world);
    rc_leak_screen_start(world->current);
    rc_heap_guards_start();
    const char *skip = world->skip_all ? world->skip_all : run_unless_skipped(entry, &c);
    rc_heap_guards_stop();
    if (agree_and_report(world, c.id, skip) || !next_can_share_window(world))
        rc_window_drop_borrowed();
    rc_leak_screen_stop();
    rc_leak_screen_report();
    rc_usage_record();
    rc_record("end\t%zu", world->current);
}

static int run_cases(struct world *world)
{
    RC_MPI(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
    RC_MPI(MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN));
    RC_MPI(MPI_Comm_rank(MPI_COMM_WORLD, &world->rank));
    RC_MPI(MPI_Comm_size(MPI_COMM_WORLD, &world->size));
    rc_started(world->rank, world->size);
    rc_bloat_watch();
    /* If a cache of registrations misses that the heap has shrunk, whichever later case gets those
     * addresses loses data. So the heap shrinks only in c_recycled_memory, which does it on
     * purpose. */
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    rc_yield_when_idle();
    RC_MPI(
        MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &world->node));
    RC_MPI(MPI_Comm_set_errhandler(world->node, MPI_ERRORS_RETURN));

    if (world->rank == 0)
        rc_tap("1..%zu", world->plan->count);
    for (; world->current < world->plan->count && !world->bloated; world->current++) {
        rc_crowding_check();
        rc_mark(world->current, run_current_case, world);
    }
    rc_crowding_end();

    rc_record("finalize");
    rc_watchdog_case("after the last case");
    RC_MPI(MPI_Comm_free(&world->node));
    RC_MPI(MPI_Finalize());
    rc_leak_screen_report();
    /* The harness has the outcomes; a failing status would only make the launcher linger. */
    if (rc_under_harness())
        return EXIT_SUCCESS;
    if (world->failed)
        return EXIT_FAILURE;
    return world->skipped == world->plan->count ? RC_EXIT_SKIP : EXIT_SUCCESS;
}

static int run_in_world(const struct rc_plan *plan)
{
    rc_watchdog_install();
    RC_MPI(MPI_Init(&rc_argc, &rc_argv));
    return run_cases(&(struct world){.plan = plan});
}

static int run_in_threads(const struct rc_plan *plan)
{
    int provided = MPI_THREAD_SINGLE;

    rc_watchdog_install();
    RC_MPI(MPI_Init_thread(&rc_argc, &rc_argv, MPI_THREAD_MULTIPLE, &provided));
    const char *skip =
        provided == MPI_THREAD_MULTIPLE ? NULL : "MPI_THREAD_MULTIPLE is not provided";
    return run_cases(&(struct world){.plan = plan, .skip_all = skip});
}

const struct rc_runner rc_in_world = {"world", run_in_world, rc_describe_case};
const struct rc_runner rc_in_threads = {"threads", run_in_threads, rc_describe_case};
