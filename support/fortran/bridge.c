#include "support/fortran/bridge.h"

#include "support/test.h"

/* The binding that is to create the next window. */
static const struct rc_binding *creator;

bool rc_fortran_is_section(const struct rc_case *c)
{
    return RC_PARAM(c, buffer)->triplets[0].step != 0;
}

static int length_of(struct rc_triplet t)
{
    return (t.last - t.first) / t.step + 1;
}

size_t rc_fortran_count(const struct rc_case *c)
{
    const struct rc_triplet *t = RC_PARAM(c, buffer)->triplets;

    if (rc_fortran_is_section(c))
        return (size_t)length_of(t[0]) * (size_t)length_of(t[1]);
    return c->call->one_element ? 1 : RC_FORTRAN_ELEMENTS;
}

static size_t index_in_section(const struct rc_case *c, enum rc_side_index side, size_t i)
{
    const struct rc_triplet *t = RC_PARAM(c, buffer)->triplets;
    const int row = t[0].first - 1 + (int)i % length_of(t[0]) * t[0].step;
    const int column = t[1].first - 1 + (int)i / length_of(t[0]) * t[1].step;

    return side == RC_TARGET_SIDE ? i : (size_t)column * RC_ROWS + (size_t)row;
}

static bool create(struct rc_window *w)
{
    int win = 0;

    rc_watchdog_call("MPI_Win_create()");
    const int status = creator->create(w->flavour->mpi, &w->base, (MPI_Aint)w->bytes,
                                       RC_FORTRAN_UNIT, MPI_Comm_c2f(w->comm), &win);
    w->win = MPI_Win_f2c(win);
    return rc_note_status("MPI_Win_create", status);
}

struct rc_window rc_fortran_window(const struct rc_case *c, void *memory)
{
    creator = RC_PARAM(c, binding);
    return rc_window_open(&(struct rc_window_spec){c->flavour, c->comm,
                                                   RC_INTS(RC_FORTRAN_ELEMENTS), RC_FORTRAN_UNIT,
                                                   .memory = memory, .create = create});
}

static int absolute_type(const void *address)
{
    struct rc_shape shape = {.count = RC_FORTRAN_ELEMENTS};

    RC_MPI(MPI_Type_dup(MPI_INTEGER, &shape.type));
    shape = rc_shape_at_address(shape, address);
    RC_MPI(MPI_Type_commit(&shape.type));
    return MPI_Type_c2f(shape.type);
}

void rc_fortran_issue(const struct rc_transfer_run *run)
{
    static const char *const names[] = {"MPI_Put()",          "MPI_Get()",
                                        "MPI_Accumulate()",   "MPI_Get_accumulate()",
                                        "MPI_Rput()",         "MPI_Rget()",
                                        "MPI_Raccumulate()",  "MPI_Rget_accumulate()",
                                        "MPI_Fetch_and_op()", "MPI_Compare_and_swap()"};
    const struct rc_case *c = run->transfer.c;
    const struct rc_binding *f = RC_PARAM(c, binding);
    const struct rc_fortran_buffer *buffer = RC_PARAM(c, buffer);
    const struct rc_operation o = rc_transfer_operation(run, 0);
    /* Fortran makes an array of each address, even of one that the call does not take. */
    void *origin = o.origin.address ? o.origin.address : o.result.address;
    void *result = o.result.address ? o.result.address : o.origin.address;
    const bool bottom = buffer->from_bottom;
    const struct rc_fortran_arguments arguments = {
        .call = (int)(c->call - rc_calls),
        .origin_count = bottom ? 1 : (int)run->transfer.count,
        .origin_type = bottom ? absolute_type(origin) : MPI_Type_c2f(MPI_INTEGER),
        .result_count = bottom ? 1 : (int)run->transfer.count,
        .result_type = bottom ? absolute_type(result) : MPI_Type_c2f(MPI_INTEGER),
        .rank = o.rank,
        .count = (int)run->transfer.count,
        .win = MPI_Win_c2f(o.win),
        .from_bottom = bottom,
        .in_sections = rc_fortran_is_section(c),
        .triplets = {buffer->triplets[0], buffer->triplets[1]},
        .displacement = o.displacement,
        .origin = origin,
        .result = result,
        .compare = o.compare ? o.compare : origin,
    };
    int request = 0;

    RC_FORTRAN(names[arguments.call], f->issue(&arguments, &request));
    RC_MPI(MPI_Wait(&(MPI_Request){MPI_Request_f2c(request)}, MPI_STATUS_IGNORE));
    if (bottom) {
        RC_MPI(MPI_Type_free(&(MPI_Datatype){MPI_Type_f2c(arguments.origin_type)}));
        RC_MPI(MPI_Type_free(&(MPI_Datatype){MPI_Type_f2c(arguments.result_type)}));
    }
}

struct rc_transfer rc_fortran_transfer(const struct rc_case *c)
{
    struct rc_transfer transfer = rc_one_call_of(c);

    transfer.count = rc_fortran_count(c);
    transfer.span = RC_FORTRAN_ELEMENTS;
    transfer.index = rc_fortran_is_section(c) ? index_in_section : NULL;
    return transfer;
}

const char *rc_fortran_absence(const struct rc_case *c)
{
    const struct rc_binding *f = RC_PARAM(c, binding);

    if (!f->absence && RC_PARAM(c, buffer) && rc_fortran_is_section(c) && !f->has_sections())
        return "MPI_SUBARRAYS_SUPPORTED is false";
    return f->absence;
}
