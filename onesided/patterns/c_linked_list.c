/* Ranks push nodes, attached as they go, onto one list in a dynamic window. A walk then finds
 * every node once, and each rank's in the order it pushed them. */
#include "support/test.h"

struct link {
    int64_t rank; /* the owner's rank plus one; 0 ends the list */
    int64_t address;
};

struct node {
    struct link next;
    int64_t number;
};

enum { LINK_CELLS = 2, NODE_CELLS = 3, NODES = 10 };

/* The head is in rank 0's initial memory, and is swapped under an exclusive lock. */
static void push(const struct rc_window *w, struct node *node, int64_t number)
{
    struct link next = {0};
    MPI_Aint address;

    RC_MPI(MPI_Win_attach(w->win, node, sizeof *node));
    RC_MPI(MPI_Get_address(node, &address));
    const struct link self = {w->rank + 1, address};
    RC_MPI(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win));
    RC_MPI(MPI_Get_accumulate(&self, LINK_CELLS, MPI_INT64_T, &next, LINK_CELLS, MPI_INT64_T, 0,
                              rc_cell(w, 0, 0), LINK_CELLS, MPI_INT64_T, MPI_REPLACE, w->win));
    RC_MPI(MPI_Win_unlock(0, w->win));
    RC_MPI(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, w->rank, 0, w->win));
    *node = (struct node){next, number};
    RC_MPI(MPI_Win_unlock(w->rank, w->win));
}

static void walk(const struct rc_window *w)
{
    int64_t *seen = rc_alloc((size_t)w->size, sizeof *seen);
    struct node node = {{rc_cell_get(w, 0, 0), rc_cell_get(w, 0, 1)}, 0};
    int length = 0;

    for (; node.next.rank > 0 && node.next.rank <= w->size && length <= NODES * w->size; length++) {
        const int owner = (int)node.next.rank - 1;
        RC_MPI(MPI_Get(&node, NODE_CELLS, MPI_INT64_T, owner, (MPI_Aint)node.next.address,
                       NODE_CELLS, MPI_INT64_T, w->win));
        RC_MPI(MPI_Win_flush_local(owner, w->win));
        RC_CHECK_EQUAL("result", node.number, NODES - ++seen[owner]);
    }
    RC_CHECK_EQUAL("result", length, NODES * w->size);
    free(seen);
}

static void list_holds_every_node(const struct rc_case *c)
{
    struct rc_window window = rc_window_zeroed(c, sizeof(struct link));
    const struct rc_epoch epoch = rc_epoch_of(c, &window);
    struct node *nodes[NODES];

    for (int i = 0; i < NODES; i++) {
        nodes[i] = rc_buffer_new(sizeof *nodes[i]);
        push(&window, nodes[i], i);
        rc_yield(c->comm);
    }
    rc_epoch_open(&epoch);
    walk(&window);
    rc_epoch_close(&epoch);
    for (int i = 0; i < NODES; i++) {
        RC_MPI(MPI_Win_detach(window.win, nodes[i]));
        rc_buffer_free(nodes[i], sizeof *nodes[i], "node");
    }
    rc_window_close(&window);
}

RC_TEST(c_linked_list,
        {
            .section = "12.2.4",
            .run = list_holds_every_node,
            .traits = "call=get_accumulate op=replace type=int64 elements=2 sync=lock target=all "
                      "regions=11 attaches=meanwhile + "
                      "call=get type=int64 elements=3 target=all regions=11 finish=flush_local",
            .fixed = {.flavour = &rc_flavours[RC_DYNAMIC], .sync = &rc_syncs[RC_LOCK_ALL]},
        });
