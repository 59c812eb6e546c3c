/* A library to preload, which makes a healthy MPI look like a build with new one-time leaks. Its
 * file name decides who owns the blocks. These variables say what it does:
 *
 *     LEAK_IN       MPI_Init, MPI_Session_init or MPI_Put; only the first such call leaks
 *     LOSE, KEEP    the sizes of a block that is lost, and of one that stays reachable
 */
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static void *volatile lost;
static void *volatile kept;

static void lose_block(const char *bytes)
{
    lost = malloc(strtoul(bytes, NULL, 10));
    lost = NULL;
}

static void keep_block(const char *bytes)
{
    kept = malloc(strtoul(bytes, NULL, 10));
}

static void leak_once(const char *call)
{
    static bool done;
    const char *const wanted = getenv("LEAK_IN");
    const char *const to_lose = getenv("LOSE");
    const char *const to_keep = getenv("KEEP");

    if (done || !wanted || strcmp(wanted, call) != 0)
        return;
    done = true;
    if (to_lose)
        lose_block(to_lose);
    if (to_keep)
        keep_block(to_keep);
}

int MPI_Init(int *argc, char ***argv)
{
    leak_once(__func__);
    return PMPI_Init(argc, argv);
}

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
int MPI_Session_init(MPI_Info info, MPI_Errhandler errhandler, MPI_Session *session)
{
    leak_once(__func__);
    return PMPI_Session_init(info, errhandler, session);
}
#endif

int MPI_Put(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
            int target_rank, MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype,
            MPI_Win win)
{
    leak_once(__func__);
    return PMPI_Put(origin_addr, origin_count, origin_datatype, target_rank, target_disp,
                    target_count, target_datatype, win);
}
