#include "layer/groups.h"

#include "layer/map.h"
#include "layer/window.h"

static uint64_t barriers;

int group_size(MPI_Group group)
{
    int size = -1;

    if (group != MPI_GROUP_NULL)
        PMPI_Group_size(group, &size);
    return size;
}

/* The same for the same members in any order, and never 0. */
static uint64_t fingerprint(MPI_Win win, MPI_Group group, int size)
{
    MPI_Group everyone;
    uint64_t sum = 0;

    PMPI_Win_get_group(win, &everyone);
    for (int member = 0, rank = 0; member < size; member++) {
        PMPI_Group_translate_ranks(group, 1, &member, everyone, &rank);
        sum += hash_words(&(uint64_t){(uint64_t)rank + 1}, sizeof(uint64_t));
    }
    PMPI_Group_free(&everyone);
    return sum | 1;
}

const char *post_traits(MPI_Group group)
{
    return group_size(group) == 0 ? "group=empty" : "";
}

const char *start_traits(MPI_Win win, MPI_Group group)
{
    struct window *window = window_of(win);
    const int size = group_size(group);

    if (!window || size <= 0)
        return post_traits(group);
    const struct start last = window->last_start;
    window->last_start = (struct start){fingerprint(win, group, size), barriers};
    if (!last.group || last.group == window->last_start.group)
        return "";
    return last.barriers == barriers ? "group=changing post=early" : "group=changing";
}

void groups_record_barrier(void)
{
    barriers++;
}
