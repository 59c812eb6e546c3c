/* The calls that make and free objects other than datatypes and windows. */
#include "layer/objects.h"
#include "layer/wrap.h"

#include <string.h>

static void memory_made(const struct call_site *site, const void *result, MPI_Aint size)
{
    const void *base = NULL;

    /* Of no bytes, a library may give NULL or always the same address. */
    if (size == 0)
        return;
    memcpy(&base, result, sizeof base);
    object_made(site, OBJECT_MEMORY, HANDLE_KEY(base), (uint64_t)size);
}

#define MAKER(kind, none, name, parameters, arguments) \
    WRAP(name, parameters, arguments, NOTHING,         \
         if (*made != (none)) LOCKED(object_made(&site, kind, HANDLE_KEY(*made), 0)))
#define COMMUNICATOR_MAKER(...) MAKER(OBJECT_COMMUNICATOR, MPI_COMM_NULL, __VA_ARGS__)
#define GROUP_MAKER(...) MAKER(OBJECT_GROUP, MPI_GROUP_EMPTY, __VA_ARGS__)

/* NOLINTBEGIN(bugprone-macro-parentheses): Handle is a type. */
#define FREER(kind, name, Handle)                            \
    WRAP_WITH(NESTED_TOO, name, (Handle * handle), (handle), \
              if (handle) LOCKED(object_freed(kind, HANDLE_KEY(*handle))), NOTHING)
/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
WRAP(Alloc_mem, (MPI_Aint size, MPI_Info info, void *result), (size, info, result),
     NOTHING, LOCKED(memory_made(&site, result, size)));
WRAP_WITH(NESTED_TOO, Free_mem, (void *base), (base),
          LOCKED(object_freed(OBJECT_MEMORY, HANDLE_KEY(base))), NOTHING);

COMMUNICATOR_MAKER(Comm_dup, (MPI_Comm comm, MPI_Comm *made), (comm, made));
COMMUNICATOR_MAKER(Comm_dup_with_info, (MPI_Comm comm, MPI_Info info, MPI_Comm *made),
                   (comm, info, made));
COMMUNICATOR_MAKER(Comm_create, (MPI_Comm comm, MPI_Group group, MPI_Comm *made),
                   (comm, group, made));
COMMUNICATOR_MAKER(Comm_create_group, (MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *made),
                   (comm, group, tag, made));
COMMUNICATOR_MAKER(Comm_split, (MPI_Comm comm, int colour, int key, MPI_Comm *made),
                   (comm, colour, key, made));
COMMUNICATOR_MAKER(Comm_split_type,
                   (MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm *made),
                   (comm, type, key, info, made));
COMMUNICATOR_MAKER(Cart_create,
                   (MPI_Comm comm, int count, const int sizes[], const int periodic[], int reorder,
                    MPI_Comm *made),
                   (comm, count, sizes, periodic, reorder, made));
COMMUNICATOR_MAKER(Cart_sub, (MPI_Comm comm, const int kept[], MPI_Comm *made), (comm, kept, made));
WRAP(Intercomm_create,
     (MPI_Comm comm, int leader, MPI_Comm bridge, int other_leader, int tag, MPI_Comm *made),
     (comm, leader, bridge, other_leader, tag, made),
     LOCKED(trace_find(&site, RC_RECORD_USE, "maker=intercomm")),
     LOCKED(object_made(&site, OBJECT_COMMUNICATOR, HANDLE_KEY(*made), 0)));
COMMUNICATOR_MAKER(Intercomm_merge, (MPI_Comm comm, int high, MPI_Comm *made), (comm, high, made));
FREER(OBJECT_COMMUNICATOR, Comm_free, MPI_Comm);
FREER(OBJECT_COMMUNICATOR, Comm_disconnect, MPI_Comm);

GROUP_MAKER(Comm_group, (MPI_Comm comm, MPI_Group *made), (comm, made));
GROUP_MAKER(Win_get_group, (MPI_Win win, MPI_Group *made), (win, made));
GROUP_MAKER(Group_incl, (MPI_Group group, int count, const int ranks[], MPI_Group *made),
            (group, count, ranks, made));
GROUP_MAKER(Group_excl, (MPI_Group group, int count, const int ranks[], MPI_Group *made),
            (group, count, ranks, made));
FREER(OBJECT_GROUP, Group_free, MPI_Group);

MAKER(OBJECT_INFO, MPI_INFO_NULL, Info_create, (MPI_Info *made), (made));
MAKER(OBJECT_INFO, MPI_INFO_NULL, Info_dup, (MPI_Info info, MPI_Info *made), (info, made));
MAKER(OBJECT_INFO, MPI_INFO_NULL, Win_get_info, (MPI_Win win, MPI_Info *made), (win, made));
FREER(OBJECT_INFO, Info_free, MPI_Info);

MAKER(OBJECT_OPERATOR, MPI_OP_NULL, Op_create,
      (MPI_User_function *function, int commutes, MPI_Op *made), (function, commutes, made));
FREER(OBJECT_OPERATOR, Op_free, MPI_Op);
/* clang-format on */
