/* Classifies calls, and turns them back into PMPI calls. */
#include "call.h"

bool call_is_operation(const struct call *call)
{
    return call->id >= CALL_PUT && call->id <= CALL_COMPARE_AND_SWAP;
}

bool call_is_atomic(const struct call *call)
{
    return call->id >= CALL_ACCUMULATE && call->id <= CALL_COMPARE_AND_SWAP;
}

bool call_makes_window(const struct call *call)
{
    return call->id >= CALL_CREATE && call->id <= CALL_CREATE_DYNAMIC;
}

bool call_is_flush(const struct call *call)
{
    return call->id == CALL_FLUSH || call->id == CALL_FLUSH_ALL || call->id == CALL_FLUSH_LOCAL ||
           call->id == CALL_FLUSH_LOCAL_ALL;
}

bool call_ends_access(const struct call *call)
{
    return call->id == CALL_FENCE || call->id == CALL_COMPLETE || call->id == CALL_UNLOCK ||
           call->id == CALL_UNLOCK_ALL || call->id == CALL_FREE;
}

static int forward_init(const struct call *c)
{
    if (c->init.threaded)
        return PMPI_Init_thread(c->init.argc, c->init.argv, c->init.required, c->init.provided);
    return PMPI_Init(c->init.argc, c->init.argv);
}

/* One switch without a default, so that the compiler reports a call that is missing. */
int forward(const struct call *c)
{
    switch (c->id) {
    case CALL_PUT:
        return PMPI_Put(c->origin_address, c->origin.count, c->origin.type, c->rank,
                        c->displacement, c->target.count, c->target.type, c->win);
    case CALL_GET:
        return PMPI_Get(c->result_address, c->result.count, c->result.type, c->rank,
                        c->displacement, c->target.count, c->target.type, c->win);
    case CALL_RPUT:
        return PMPI_Rput(c->origin_address, c->origin.count, c->origin.type, c->rank,
                         c->displacement, c->target.count, c->target.type, c->win, c->request);
    case CALL_RGET:
        return PMPI_Rget(c->result_address, c->result.count, c->result.type, c->rank,
                         c->displacement, c->target.count, c->target.type, c->win, c->request);
    case CALL_ACCUMULATE:
        return PMPI_Accumulate(c->origin_address, c->origin.count, c->origin.type, c->rank,
                               c->displacement, c->target.count, c->target.type, c->op, c->win);
    case CALL_GET_ACCUMULATE:
        return PMPI_Get_accumulate(c->origin_address, c->origin.count, c->origin.type,
                                   c->result_address, c->result.count, c->result.type, c->rank,
                                   c->displacement, c->target.count, c->target.type, c->op, c->win);
    case CALL_RACCUMULATE:
        return PMPI_Raccumulate(c->origin_address, c->origin.count, c->origin.type, c->rank,
                                c->displacement, c->target.count, c->target.type, c->op, c->win,
                                c->request);
    case CALL_RGET_ACCUMULATE:
        return PMPI_Rget_accumulate(c->origin_address, c->origin.count, c->origin.type,
                                    c->result_address, c->result.count, c->result.type, c->rank,
                                    c->displacement, c->target.count, c->target.type, c->op, c->win,
                                    c->request);
    case CALL_FETCH_AND_OP:
        return PMPI_Fetch_and_op(c->origin_address, c->result_address, c->target.type, c->rank,
                                 c->displacement, c->op, c->win);
    case CALL_COMPARE_AND_SWAP:
        return PMPI_Compare_and_swap(c->origin_address, c->compare_address, c->result_address,
                                     c->target.type, c->rank, c->displacement, c->win);
    case CALL_FENCE:
        return PMPI_Win_fence(c->asserts, c->win);
    case CALL_POST:
        return PMPI_Win_post(c->group, c->asserts, c->win);
    case CALL_START:
        return PMPI_Win_start(c->group, c->asserts, c->win);
    case CALL_COMPLETE:
        return PMPI_Win_complete(c->win);
    case CALL_WAIT:
        return PMPI_Win_wait(c->win);
    case CALL_TEST:
        return PMPI_Win_test(c->win, c->flag);
    case CALL_LOCK:
        return PMPI_Win_lock(c->lock_type, c->rank, c->asserts, c->win);
    case CALL_UNLOCK:
        return PMPI_Win_unlock(c->rank, c->win);
    case CALL_LOCK_ALL:
        return PMPI_Win_lock_all(c->asserts, c->win);
    case CALL_UNLOCK_ALL:
        return PMPI_Win_unlock_all(c->win);
    case CALL_FLUSH:
        return PMPI_Win_flush(c->rank, c->win);
    case CALL_FLUSH_ALL:
        return PMPI_Win_flush_all(c->win);
    case CALL_FLUSH_LOCAL:
        return PMPI_Win_flush_local(c->rank, c->win);
    case CALL_FLUSH_LOCAL_ALL:
        return PMPI_Win_flush_local_all(c->win);
    case CALL_CREATE:
        return PMPI_Win_create(c->create.base, c->create.size, c->create.disp_unit, c->create.info,
                               c->create.comm, c->create.win);
    case CALL_ALLOCATE:
        return PMPI_Win_allocate(c->create.size, c->create.disp_unit, c->create.info,
                                 c->create.comm, c->create.base, c->create.win);
    case CALL_CREATE_DYNAMIC:
        return PMPI_Win_create_dynamic(c->create.info, c->create.comm, c->create.win);
    case CALL_ALLOCATE_SHARED:
        return PMPI_Win_allocate_shared(c->create.size, c->create.disp_unit, c->create.info,
                                        c->create.comm, c->create.base, c->create.win);
    case CALL_ATTACH:
        return PMPI_Win_attach(c->win, c->attach.base, c->attach.size);
    case CALL_DETACH:
        return PMPI_Win_detach(c->win, c->detached_base);
    case CALL_SHARED_QUERY:
        return PMPI_Win_shared_query(c->win, c->rank, c->query.size, c->query.disp_unit,
                                     c->query.base);
    case CALL_GET_ATTR:
        return PMPI_Win_get_attr(c->win, c->attribute.key, c->attribute.value, c->flag);
    case CALL_GET_GROUP:
        return PMPI_Win_get_group(c->win, c->group_out);
    case CALL_GET_INFO:
        return PMPI_Win_get_info(c->win, c->info_out);
    case CALL_C2F:
        *c->fortran_handle = PMPI_Win_c2f(c->win);
        return MPI_SUCCESS;
    case CALL_TYPE_FREE:
        return PMPI_Type_free(c->freed_type);
    case CALL_FREE:
        return PMPI_Win_free(c->freed_win);
    case CALL_INIT:
        return forward_init(c);
    case CALL_FINALIZE:
        return PMPI_Finalize();
    case CALL_NONE:
        break;
    }
    return MPI_ERR_INTERN;
}
