/* How a test file declares its claims and the axes they hold over. See docs/adding-a-test.md. */
#ifndef RC_CASE_H
#define RC_CASE_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RC_COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum {
    RC_MAX_AXES = 8,
    RC_MAX_CLAIMS = 12,
    RC_MAX_PRODUCTS = 6,
    RC_MAX_PARAMETERS = 4,
    RC_MAX_ID = 200
};

/* One point in the product of a claim's axes. Where a claim has no such axis, the flavour, sync,
 * target, op and type are create, lock, peer, sum and int32. */
struct rc_case {
    const struct rc_call *call;
    const struct rc_flavour *flavour;
    const struct rc_sync *sync;
    const struct rc_target *target;
    const struct rc_op *op;
    const struct rc_type *type;
    const struct rc_layout *origin_layout;
    const struct rc_layout *target_layout;
    const struct rc_layout *result_layout;
    const struct rc_amount *amount;
    const struct rc_placement *placement;
    const struct fz_choice *program;           /* for c_found: an RMA program, as text */
    const void *parameters[RC_MAX_PARAMETERS]; /* reached through RC_PARAM only */
    uint64_t number;

    /* Set when the case runs, so not for `applies`. */
    const char *id;
    uint64_t seed; /* a hash of the id */
    MPI_Comm comm; /* all ranks; for the shared flavour, those that share memory */
    int rank;
    int size;
};

/* A table whose rows start with `const char *name`. The first row is the default. */
struct rc_axis {
    const char *name;
    size_t field;
    const void *rows;
    size_t stride;
    size_t count;
    bool keyed; /* written as /name=row, and left out at the default, so that old ids hold */
};

/* clang-format off */
/* Gives `value`, but does not compile unless `rows` points to what the member of `type` does. */
#define RC_IF_ROWS_FIT(type, member, rows, value) \
    _Generic(((type *)0)->member - (rows), default: (value))
#define RC_AXIS_OF(name, type, member, offset, first, count, keyed) \
    {name, RC_IF_ROWS_FIT(type, member, first, offset), first, sizeof(*(first)), count, keyed}

/* Axes that set a member of struct rc_case: to each row of a table, or to `count` rows of it. */
#define RC_AXIS_SLICE(name, field, first, count) \
    RC_AXIS_OF(name, struct rc_case, field, offsetof(struct rc_case, field), first, count, false)
#define RC_AXIS(name, field, table) RC_AXIS_SLICE(name, field, table, RC_COUNT(table))
#define RC_LATER_AXIS_SLICE(name, field, first, count) \
    RC_AXIS_OF(name, struct rc_case, field, offsetof(struct rc_case, field), first, count, true)
#define RC_LATER_AXIS(name, field, table) RC_LATER_AXIS_SLICE(name, field, table, RC_COUNT(table))

/* A test with tables of its own defines `struct parameters`, with a pointer to a row of each:
 *
 *     struct parameters { const struct shape *shape; };
 *
 * RC_PARAM_AXIS("shape", shape, shapes) then varies that member, RC_FIXED_PARAM(shape, &shapes[1])
 * in a claim sets it for all cases, and RC_PARAM(c, shape) reads it with its own type. */
#define RC_PARAM_INDEX(member) (offsetof(struct parameters, member) / sizeof(void *))
#define RC_PARAMS_FIT (sizeof(struct parameters) <= RC_MAX_PARAMETERS * sizeof(void *))
#define RC_PARAM_OFFSET(member) _Generic((char (*)[RC_PARAMS_FIT ? 1 : -1])0, \
    default: offsetof(struct rc_case, parameters) + offsetof(struct parameters, member))
#define RC_PARAM(c, member) \
    ((struct parameters){.member = (c)->parameters[RC_PARAM_INDEX(member)]}.member)
#define RC_FIXED_PARAM(member, row) \
    .fixed.parameters[RC_PARAM_INDEX(member)] = RC_IF_ROWS_FIT(struct parameters, member, row, row)
#define RC_PARAM_AXIS_SLICE(name, member, first, count) \
    RC_AXIS_OF(name, struct parameters, member, RC_PARAM_OFFSET(member), first, count, false)
#define RC_PARAM_AXIS(name, member, table) RC_PARAM_AXIS_SLICE(name, member, table, RC_COUNT(table))
#define RC_LATER_PARAM_AXIS(name, member, table) \
    RC_AXIS_OF(name, struct parameters, member, RC_PARAM_OFFSET(member), table, RC_COUNT(table), true)
/* clang-format on */

struct rc_traits;

struct rc_claim {
    const char *name; /* follows the test's name in ids; one claim of a test may have none */
    /* Where MPI 4.1 makes the promise, like "12.5.3". A failure cites it. */
    const char *section;
    void (*run)(const struct rc_case *c);
    struct rc_axis axes[RC_MAX_AXES];
    struct rc_case fixed; /* rows that do not vary */

    /* Combinations of call, sync, operator and type that the standard forbids are never cases.
     * This leaves out more: those for which it returns false. */
    bool (*applies)(const struct rc_case *c);
    /* Returns why the case cannot run here, or NULL. If any rank gives a reason, all skip. */
    const char *(*precondition)(const struct rc_case *c);
    int min_ranks;
    /* For a claim without axes whose ids end in a number, such as a seed. Any number makes a valid
     * id, and the full level runs those below this one. */
    uint64_t numbered;

    /* Each string names axes whose whole product the quick level runs, with the other axes at
     * their defaults. Without any, it runs every case. */
    const char *quick[RC_MAX_PRODUCTS];
    const char *quick_native[RC_MAX_PRODUCTS]; /* likewise, but not under Valgrind */
    /* To those, the quick level adds native cases until every pair of rows of any two axes is in
     * some case, and so is every combination of the axes that a string here names. "type:6" means
     * the first 6 rows of "type". */
    const char *covered[RC_MAX_PRODUCTS];
    bool full_only;
    bool native_only; /* races and gigabytes gain nothing from Valgrind */
    bool advisory;    /* the standard does not promise it */

    /* Traits that the axes do not give, like "call=put type=int64 + call=get type=int64". What
     * depends on the case is stated by `describe`, with rc_state. See docs/traits.md. */
    const char *traits;
    void (*describe)(const struct rc_case *c, struct rc_traits *traits);
};

struct rc_plan;

/* Decides who calls MPI_Init, and so which cases can share a launch. */
struct rc_runner {
    const char *name;
    int (*run)(const struct rc_plan *plan);

    /* Adds one action: what is stated about it, and what follows from that and from the case.
     * Without it, a case has only what is stated. */
    void (*describe)(struct rc_traits *traits, const struct rc_claim *claim,
                     const struct rc_case *c, const char *stated);
};

extern const struct rc_runner rc_in_world;   /* the cases run between MPI_Init and MPI_Finalize */
extern const struct rc_runner rc_in_threads; /* likewise, with MPI_THREAD_MULTIPLE */
extern const struct rc_runner rc_on_its_own; /* the case starts and ends MPI, one to a process */

struct rc_test {
    const char *name;
    const char *source;
    const struct rc_runner *runner;
    struct rc_claim claims[RC_MAX_CLAIMS];
};

void rc_register(const struct rc_test *test);

/* A constructor registers the test, so that one object file serves both its own program and the
 * program that holds all tests. */
#define RC_TEST_WITH(test_runner, test_name, ...)                                                  \
    static const struct rc_test test_name = {#test_name, __FILE__, &(test_runner), {__VA_ARGS__}}; \
    __attribute__((constructor)) static void register_##test_name(void)                            \
    {                                                                                              \
        rc_register(&(test_name));                                                                 \
    }                                                                                              \
    _Static_assert(sizeof(#test_name) < RC_MAX_ID, "the name is too long")

#define RC_TEST(name, ...) RC_TEST_WITH(rc_in_world, name, __VA_ARGS__)
#define RC_THREADS_TEST(name, ...) RC_TEST_WITH(rc_in_threads, name, __VA_ARGS__)
#define RC_LIFECYCLE_TEST(name, ...) RC_TEST_WITH(rc_on_its_own, name, __VA_ARGS__)

/* The number of repetitions for the level that is running. */
int rc_rounds(int quick, int full);

#endif
