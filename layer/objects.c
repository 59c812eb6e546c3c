#include "layer/objects.h"

struct object {
    struct rc_trace_record *maker;
    uint64_t bytes;
    uint64_t references; /* a library may hand out one group many times */
};

static struct map objects = MAP_OF(uint64_t[2], struct object);

void object_made(const struct call_site *site, enum object_kind kind, uint64_t handle,
                 uint64_t bytes)
{
    static const char *const names[] = {
        [OBJECT_MEMORY] = "block",     [OBJECT_DATATYPE] = "datatype",
        [OBJECT_WINDOW] = "window",    [OBJECT_COMMUNICATOR] = "communicator",
        [OBJECT_GROUP] = "group",      [OBJECT_INFO] = "info object",
        [OBJECT_OPERATOR] = "operator"};
    struct object *object = map_at(&objects, (uint64_t[]){kind, handle});

    if (object->references++ > 0)
        return;
    object->maker = trace_find(site, RC_RECORD_MAKER, names[kind]);
    object->bytes = bytes;
    object->maker->count++;
    object->maker->bytes += bytes;
}

bool object_freed(enum object_kind kind, uint64_t handle)
{
    const uint64_t key[] = {kind, handle};
    struct object *object = map_find(&objects, key);

    if (!object || --object->references > 0)
        return !object;
    object->maker->count--;
    object->maker->bytes -= object->bytes;
    map_remove(&objects, key);
    return true;
}
