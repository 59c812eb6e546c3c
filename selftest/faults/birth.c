#include "birth.h"
#include "surroundings.h"

#include <stdatomic.h>
#include <string.h>

static atomic_ulong made, alive;
static const char *_Atomic freed_base;
static _Atomic MPI_Aint freed_size;

static bool is_unordered(MPI_Info info)
{
    char value[sizeof "none,"] = "";
    int found;

    if (info != MPI_INFO_NULL)
        PMPI_Info_get(info, "accumulate_ordering", sizeof value - 1, value, &found);
    return strcmp(value, "none") == 0;
}

static void map_to_world(struct birth *birth)
{
    MPI_Group group, world;

    PMPI_Comm_group(birth->comm, &group);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_size(world, &birth->world_size);
    for (int rank = 0; rank < birth->ranks && rank < MAPPED_RANKS; rank++)
        PMPI_Group_translate_ranks(group, 1, &rank, world, &birth->world_ranks[rank]);
    PMPI_Group_free(&group);
    PMPI_Group_free(&world);
}

static void describe_memory(struct birth *birth, const struct call *creation)
{
    birth->size = creation->create.size;
    if (creation->id == CALL_CREATE) {
        birth->base = creation->create.base;
        birth->memory = birth->size > 0 ? memory_at(birth->base) : MEMORY_ORDINARY;
        birth->previous_size = birth->base == freed_base ? freed_size : 0;
    } else if (creation->id != CALL_CREATE_DYNAMIC) {
        memcpy(&birth->base, creation->create.base, sizeof birth->base);
    }
}

struct birth birth_record(const struct call *creation)
{
    struct birth birth = {.comm = creation->create.comm,
                          .is_merged = creation->create.comm == surroundings.merged_comm,
                          .is_unordered = is_unordered(creation->create.info),
                          .made_before = made++,
                          .alive_before = alive++};

    PMPI_Comm_rank(birth.comm, &birth.rank);
    PMPI_Comm_size(birth.comm, &birth.ranks);
    if (surroundings.has_world)
        map_to_world(&birth);
    describe_memory(&birth, creation);
    return birth;
}

void birth_forget(const struct birth *birth)
{
    /* The layer does not see the large-count calls make a window. */
    if (birth->ranks == 0)
        return;
    alive--;
    freed_base = birth->base;
    freed_size = birth->size;
}

bool births_overlap(const struct birth *a, const struct birth *b)
{
    const uintptr_t first = (uintptr_t)a->base, second = (uintptr_t)b->base;

    return a->size > 0 && b->size > 0 && first < second + (uintptr_t)b->size &&
           second < first + (uintptr_t)a->size;
}
