/* A shared window that is larger than the room in /dev/shm is refused, or else can be used. The
 * standard does not say what happens when memory runs out, so this is advisory. */
#include "support/test.h"

#include <sys/statvfs.h>

/* What containers have. A node's own /dev/shm is half its memory, and other jobs need it. */
enum { MOST_BYTES = 256 << 20 };

static uint64_t size_of_shm(void)
{
    struct statvfs shm;
    return statvfs("/dev/shm", &shm) == 0 ? (uint64_t)shm.f_blocks * shm.f_frsize : 0;
}

static const char *needs_small_shm(const struct rc_case *c)
{
    (void)c;
    return size_of_shm() > 0 && size_of_shm() <= MOST_BYTES ? NULL
                                                            : "needs a /dev/shm of at most 256 MiB";
}

static void window_is_refused_or_usable(const struct rc_case *c)
{
    const size_t bytes = (size_t)size_of_shm() / 2 * 3 / (size_t)c->size / 4096 * 4096;
    unsigned char *base = NULL;
    MPI_Win win = MPI_WIN_NULL;

    rc_watchdog_call("MPI_Win_allocate_shared");
    const bool made = MPI_Win_allocate_shared((MPI_Aint)bytes, 1, MPI_INFO_NULL, c->comm, &base,
                                              &win) == MPI_SUCCESS;
    const bool somewhere = rc_on_any_rank(c->comm, made);
    const bool everywhere = !rc_on_any_rank(c->comm, !made);

    RC_CHECK("agreement", somewhere == everywhere, "the window was made on some ranks only");
    if (!everywhere)
        return;
    memset(base, c->rank + 1, bytes);
    RC_MPI(MPI_Win_fence(0, win));
    RC_CHECK_EQUAL("target", base[0] + base[bytes - 1], 2 * (unsigned char)(c->rank + 1));
    RC_MPI(MPI_Win_free(&win));
}

RC_TEST(c_shared_room, {
                           .section = "12.2.3",
                           .run = window_is_refused_or_usable,
                           .traits = "room=lacking",
                           .fixed.flavour = &rc_flavours[RC_SHARED],
                           .precondition = needs_small_shm,
                           .advisory = true,
                           .native_only = true,
                       });
