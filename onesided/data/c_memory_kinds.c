/* Any memory of the process can be a window, or the origin, result or compare buffer of a call. */
#include "support/api/storage.h"
#include "support/test.h"

struct parameters {
    const struct rc_storage_kind *storage;
    const struct role *role;
};

static void memory_serves_as_window(const struct rc_case *c)
{
    struct rc_transfer transfer = rc_transfer_of(c);
    struct rc_storage storage;

    transfer.tight = true;
    transfer.count = c->call->one_element ? 8 : transfer.count;
    rc_storage_open(&storage, RC_PARAM(c, storage), rc_transfer_bytes(&transfer, c->size));
    rc_transfer_check_new(&transfer,
                          (struct rc_window_spec){c->flavour, c->comm, .memory = storage.memory});
    rc_storage_close(&storage, "window");
}

/* An element at an odd address can be copied, but C cannot compute with it. */
static bool suits_the_call(const struct rc_case *c)
{
    const struct rc_storage_kind *kind = RC_PARAM(c, storage);
    const bool copies = c->call->effect == RC_WRITES || c->call->effect == RC_READS;

    return (copies || !kind->odd) && (!c->call->one_element || c->amount == rc_amounts);
}

/* The standard lets a library support locks only on memory that MPI allocated or that was
 * attached. */
static bool can_be_window(const struct rc_case *c)
{
    const struct rc_storage_kind *kind = RC_PARAM(c, storage);
    const bool lockable =
        c->flavour == &rc_flavours[RC_DYNAMIC] || !strcmp(kind->name, "alloc_mem");

    return rc_takes_memory(c->flavour) && !kind->read_only && suits_the_call(c) &&
           (lockable || !rc_sync_is_passive(c->sync));
}

static void describe_window(const struct rc_case *c, struct rc_traits *traits)
{
    const struct rc_storage_kind *kind = RC_PARAM(c, storage);
    rc_state(traits, "role=window base=%s", kind->odd ? "skewed" : "aligned");
}

enum { ORIGIN, RESULT, COMPARE };
static const struct role {
    const char *name;
} roles[] = {[ORIGIN] = {"origin"}, [RESULT] = {"result"}, [COMPARE] = {"compare"}};

static void memory_serves_as_buffer(const struct rc_case *c)
{
    const struct role *role = RC_PARAM(c, role);
    struct rc_transfer transfer = rc_one_call_of(c);
    void **buffers[] = {
        [ORIGIN] = &transfer.origin, [RESULT] = &transfer.result, [COMPARE] = &transfer.compare};
    struct rc_storage storage;

    /* If the library cannot make the window, the case ends inside this call. So it comes before the
     * storage is opened, which would otherwise leak. */
    const struct rc_window *window = rc_window_borrow(c, RC_INTS(transfer.count));
    rc_storage_open(&storage, RC_PARAM(c, storage), RC_INTS(transfer.count));
    *buffers[role - roles] = storage.memory;
    struct rc_transfer_run *run = rc_transfer_begin(&transfer, window);
    rc_storage_seal(&storage);
    const struct rc_operation operation = rc_transfer_operation(run, 0);
    rc_transfer_end_with(run, &operation);
    rc_storage_close(&storage, role->name);
}

static bool can_be_buffer(const struct rc_case *c)
{
    const struct rc_storage_kind *kind = RC_PARAM(c, storage);
    const bool used[] = {[ORIGIN] = c->call->effect != RC_READS,
                         [RESULT] = c->call->fetches && !kind->read_only,
                         [COMPARE] = c->call->effect == RC_SWAPS};

    return used[RC_PARAM(c, role) - roles] && suits_the_call(c);
}

#define KINDS RC_PARAM_AXIS("storage", storage, rc_storage_kinds)

RC_TEST(c_memory_kinds,
        {
            .name = "window",
            .section = "12.2.1",
            .run = memory_serves_as_window,
            .describe = describe_window,
            .axes = {RC_FLAVOURS, RC_AXIS_SLICE("sync", sync, rc_syncs + RC_LOCK_ALL, 3), KINDS,
                     RC_CALLS, RC_AMOUNTS},
            .applies = can_be_window,
            .quick_native = {"flavour sync storage"},
        },
        {
            .name = "buffer",
            .section = "12.3",
            .run = memory_serves_as_buffer,
            .axes = {RC_FLAVOURS, RC_SYNCS, RC_PARAM_AXIS("role", role, roles), KINDS, RC_CALLS,
                     RC_AMOUNTS},
            .applies = can_be_buffer,
            .quick = {"storage"},
            .quick_native = {"role storage call", "storage amount"},
        });
