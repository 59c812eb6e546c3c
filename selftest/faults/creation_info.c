#include "creation_info.h"
#include "support/runtime/deprecated.h"
#include "surroundings.h"

#include <stdatomic.h>
#include <string.h>

static atomic_ulong made, alive;
static const char *_Atomic freed_base;
static _Atomic MPI_Aint freed_size;

static bool has_hint(MPI_Info info, const char *key, const char *wanted)
{
    char value[32] = "";
    int found;

    if (info != MPI_INFO_NULL)
        rc_info_value(info, key, sizeof value, value, &found);
    return strcmp(value, wanted) == 0;
}

static void map_to_world(struct creation_info *creation)
{
    MPI_Group group, world;

    PMPI_Comm_group(creation->comm, &group);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_size(world, &creation->world_size);
    for (int rank = 0; rank < creation->ranks && rank < MAPPED_RANKS; rank++)
        PMPI_Group_translate_ranks(group, 1, &rank, world, &creation->world_ranks[rank]);
    PMPI_Group_free(&group);
    PMPI_Group_free(&world);
}

static void describe_memory(struct creation_info *creation, const struct call *call)
{
    creation->size = call->create.size;
    if (call->id == CALL_CREATE) {
        creation->base = call->create.base;
        creation->memory = creation->size > 0 ? memory_at(creation->base) : MEMORY_ORDINARY;
        creation->previous_size = creation->base == freed_base ? freed_size : 0;
    } else if (call->id != CALL_CREATE_DYNAMIC) {
        memcpy(&creation->base, call->create.base, sizeof creation->base);
    }
}

struct creation_info creation_info_record(const struct call *call)
{
    MPI_Info info = call->create.info;
    struct creation_info creation = {.comm = call->create.comm,
                                     .is_merged = call->create.comm == surroundings.merged_comm,
                                     .is_unordered = has_hint(info, "accumulate_ordering", "none"),
                                     .has_one_operator =
                                         has_hint(info, "accumulate_ops", "same_op"),
                                     .has_blocking_fence = has_hint(info, "blocking_fence", "true"),
                                     .attaches_together = has_hint(info, "coll_attach", "true"),
                                     .made_before = made++,
                                     .alive_before = alive++};

    PMPI_Comm_rank(creation.comm, &creation.rank);
    PMPI_Comm_size(creation.comm, &creation.ranks);
    if (surroundings.has_world)
        map_to_world(&creation);
    describe_memory(&creation, call);
    return creation;
}

void creation_info_forget(const struct creation_info *creation)
{
    /* The layer does not wrap the large-count calls, so a window from one of them was never
     * recorded. */
    if (creation->ranks == 0)
        return;
    alive--;
    freed_base = creation->base;
    freed_size = creation->size;
}

bool windows_overlap(const struct creation_info *a, const struct creation_info *b)
{
    const uintptr_t first = (uintptr_t)a->base, second = (uintptr_t)b->base;

    return a->size > 0 && b->size > 0 && first < second + (uintptr_t)b->size &&
           second < first + (uintptr_t)a->size;
}
