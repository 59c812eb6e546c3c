/* The classic tests of memory ordering, over MPI_Win_sync, flushes and unlocks. Ranks work in
 * pairs, and an odd one out only takes part in the collective calls.
 *
 * A flag is an int32 of which a single byte ever changes. The unified model lets a rank poll such a
 * place while it is being written. */
#include "support/test.h"

struct parameters {
    const struct method *method;
};

/* Flags lie a cache line or two apart. Consecutive rounds use different ones. */
enum { FLAG_SPACING = 128, FLAGS = 2, DATA_AT = FLAGS * FLAG_SPACING, MOST_WORDS = 1500 };
enum { BATCH = 64, DIRECT = -1 };

static const struct rc_amount lengths[] = {{"short", 12}, {"long", MOST_WORDS}};

enum barrier { SYNC, FLUSH, FLUSH_ALL, UNLOCK, FLUSH_AND_SYNC };

/* How a rank writes, what makes it wait until others can see that, and how it reads. DIRECT is a
 * store or a load. Only on a shared window does a flush or unlock alone order a load. */
static const struct method {
    const char *name;
    int write;
    enum barrier barrier;
    int read;
    bool needs_shared_window;
} methods[] = {
    {"put_flush_sync_load", RC_PUT, FLUSH_AND_SYNC, DIRECT, false},
    {"store_sync_get", DIRECT, SYNC, RC_GET, false},
    {"replace_flush_fetch", RC_ACCUMULATE, FLUSH, RC_GET_ACCUMULATE, false},
    {"replace_flush_all_fetch", RC_ACCUMULATE, FLUSH_ALL, RC_GET_ACCUMULATE, false},
    {"store_sync_load", DIRECT, SYNC, DIRECT, true},
    {"put_flush_load", RC_PUT, FLUSH, DIRECT, true},
    {"put_flush_all_load", RC_PUT, FLUSH_ALL, DIRECT, true},
    {"put_unlock_load", RC_PUT, UNLOCK, DIRECT, true},
};

/* A rank stores to its own memory, but makes calls to its partner's. */
struct pair {
    const struct rc_case *c;
    const struct method *method;
    struct rc_window window;
    int partner;
    int read_from;
    const unsigned char *loadable; /* the memory of `read_from`, if the method loads */
};

static void transfer(const struct pair *pair, int call, int rank, size_t offset, int32_t *words,
                     size_t count)
{
    const bool reads = rc_calls[call].fetches;
    const struct rc_operation operation =
        rc_plain_operation(&pair->window, rank, offset, (MPI_Count)count, MPI_INT32_T,
                           reads ? MPI_NO_OP : MPI_REPLACE, reads ? NULL : words, words);

    rc_call_and_wait(&rc_calls[call], &operation);
}

static void write_and_wait(const struct pair *pair, size_t offset, int32_t *words, size_t count)
{
    const enum barrier barrier = pair->method->barrier;
    MPI_Win win = pair->window.win;

    if (pair->method->write == DIRECT)
        memcpy(pair->window.base + offset, words, RC_INTS(count));
    else
        transfer(pair, pair->method->write, pair->partner, offset, words, count);
    if (barrier == FLUSH || barrier == FLUSH_AND_SYNC)
        RC_MPI(MPI_Win_flush(pair->partner, win));
    if (barrier == SYNC || barrier == FLUSH_AND_SYNC)
        RC_MPI(MPI_Win_sync(win));
    if (barrier == FLUSH_ALL)
        RC_MPI(MPI_Win_flush_all(win));
    if (barrier == UNLOCK) {
        RC_MPI(MPI_Win_unlock_all(win));
        RC_MPI(MPI_Win_lock_all(MPI_MODE_NOCHECK, win));
    }
}

static void read_words(const struct pair *pair, size_t offset, int32_t *words, size_t count)
{
    if (pair->method->read == DIRECT) {
        const volatile int32_t *source = (const void *)(pair->loadable + offset);
        for (size_t i = count; i-- > 0;)
            words[i] = source[i];
    } else {
        transfer(pair, pair->method->read, pair->read_from, offset, words, count);
        RC_MPI(MPI_Win_flush(pair->read_from, pair->window.win));
    }
}

static int32_t flag_value(int round)
{
    return round / FLAGS % 100 + 1;
}

static void raise_flag(const struct pair *pair, int round)
{
    write_and_wait(pair, (size_t)(round % FLAGS) * FLAG_SPACING, &(int32_t){flag_value(round)}, 1);
}

static bool flag_is_up(const struct pair *pair, int round)
{
    int32_t flag = 0;

    read_words(pair, (size_t)(round % FLAGS) * FLAG_SPACING, &flag, 1);
    return flag == flag_value(round);
}

/* An MPI call takes far longer than a race lasts, so a rank that loads its flag first makes none.
 * But some libraries take in one-sided traffic only in one of a hundred calls, so the longer it
 * waits, the more it makes. */
static void await_flag(const struct pair *pair, int round)
{
    enum { MOST_YIELDS = 128 };
    const int polls = pair->method->read == DIRECT ? 512 : 1;

    rc_set_waiting(true);
    for (int yields = 1;; yields = yields < MOST_YIELDS ? 2 * yields : yields) {
        for (int i = 0; i < polls; i++) {
            if (flag_is_up(pair, round)) {
                rc_set_waiting(false);
                return;
            }
        }
        for (int i = 0; i < yields; i++)
            rc_yield(pair->c->comm);
    }
}

/* Returns whether the case has seen its ranks meet. Each lock is taken with MPI_MODE_NOCHECK for
 * the method that unlocks, since the atomic instruction of a real lock would order all accesses. */
static bool run_in_pairs(const struct rc_case *c, bool (*race)(const struct pair *pair))
{
    const struct method *method = RC_PARAM(c, method);
    struct pair pair = {c, method, rc_window_zeroed(c, DATA_AT + RC_INTS(MOST_WORDS)),
                        .partner = c->rank ^ 1};
    const bool has_partner = pair.partner < c->size;

    pair.read_from = method->write == DIRECT ? pair.partner : c->rank;
    pair.loadable = pair.window.base;
    if (has_partner && method->write == DIRECT && method->read == DIRECT)
        RC_MPI(MPI_Win_shared_query(pair.window.win, pair.partner, &(MPI_Aint){0}, &(int){0},
                                    (void *)&pair.loadable));
    RC_MPI(MPI_Win_lock_all(method->barrier == UNLOCK ? MPI_MODE_NOCHECK : 0, pair.window.win));
    RC_MPI(MPI_Barrier(c->comm));
    const bool met = has_partner && race(&pair);
    RC_MPI(MPI_Win_unlock_all(pair.window.win));
    rc_window_close(&pair.window);
    return rc_on_any_rank(c->comm, met);
}

/* Spends up to a few hundred nanoseconds, so that the two ranks take the lead in turn. */
static void jitter(const struct pair *pair, int round)
{
    const uint64_t steps = rc_mix(pair->c->seed + (uint64_t)pair->c->rank, (uint64_t)round) % 256;

    for (volatile uint64_t step = 0; step < steps; step = step + 1)
        continue;
}

/* A processor keeps its stores in order. Behind these, which miss its caches, the store of the flag
 * takes long enough for a load to overtake it. */
static void start_slow_stores(int round)
{
    enum { PAGES = 512, STORES = 8 };
    static volatile unsigned char pages[PAGES][4096];

    for (int i = 0; i < STORES; i++)
        pages[(round * STORES + i) * 37 % PAGES][0] = (unsigned char)round;
    (void)pages;
}

/* In each round, both ranks raise a flag and then look at the other's. Whichever was later must see
 * it. If both do, then each wrote before the other read, which shows that they met. */
static bool race_stores_against_loads(const struct pair *pair)
{
    /* In shared memory few meetings are close enough to show a fault, but each is cheap. */
    const int wanted = rc_rounds(1, 10) * (pair->c->flavour == &rc_flavours[RC_SHARED] ? 2000 : 25);
    int meetings = 0;

    for (int first = 0; meetings < wanted && first < 20 * wanted; first += BATCH) {
        unsigned char saw[BATCH];
        unsigned char was_seen[BATCH];

        for (int i = 0; i < BATCH; i++) {
            jitter(pair, first + i);
            start_slow_stores(first + i);
            raise_flag(pair, first + i);
            saw[i] = flag_is_up(pair, first + i);
            if (!saw[i])
                await_flag(pair, first + i);
        }
        RC_MPI(MPI_Sendrecv(saw, BATCH, MPI_BYTE, pair->partner, 0, was_seen, BATCH, MPI_BYTE,
                            pair->partner, 0, pair->c->comm, MPI_STATUS_IGNORE));
        for (int i = 0; i < BATCH; i++) {
            meetings += saw[i] && was_seen[i];
            if (!RC_CHECK("completion", saw[i] || was_seen[i],
                          "in round %d, each of two ranks completed a write and then missed the "
                          "other's",
                          first + i))
                return true;
        }
    }
    return meetings > 0;
}

/* The ranks take turns to write data and then a flag. Whoever sees the flag must find the data. The
 * ranks have met if the reader was already polling when the flag went up. */
static bool pass_messages(const struct pair *pair)
{
    const size_t count = pair->c->amount->count;
    int32_t words[MOST_WORDS] = {0};
    bool met = false;

    for (int round = 0; round < rc_rounds(20, 2000); round++) {
        if (round % 2 == pair->c->rank % 2) {
            for (size_t i = 0; i < count; i++)
                words[i] = round + 1;
            write_and_wait(pair, DATA_AT, words, count);
            raise_flag(pair, round);
            continue;
        }
        met = !flag_is_up(pair, round) || met;
        await_flag(pair, round);
        RC_MPI(MPI_Win_sync(pair->window.win));
        read_words(pair, DATA_AT, words, count);
        size_t i = 0;
        while (i + 1 < count && words[i] == round + 1)
            i++;
        RC_CHECK("completion", words[i] == round + 1,
                 "the flag of round %d is up, but word %zu of its data is from round %d", round, i,
                 (int)words[i] - 1);
    }
    return met;
}

static const char never_met[] = "the ranks never ran at the same time";

static void later_writer_sees_earlier(const struct rc_case *c)
{
    if (!run_in_pairs(c, race_stores_against_loads))
        rc_skip_by_chance(never_met);
}

static void data_comes_before_flag(const struct rc_case *c)
{
    if (!run_in_pairs(c, pass_messages))
        rc_skip_by_chance(never_met);
}

static bool method_fits(const struct rc_case *c)
{
    return !RC_PARAM(c, method)->needs_shared_window || c->flavour == &rc_flavours[RC_SHARED];
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    const struct method *method = RC_PARAM(c, method);
    const size_t count = c->amount ? c->amount->count : 1;
    const char *finish = method->barrier == FLUSH_ALL ? "flush_all"
                         : method->barrier == UNLOCK  ? "at_end assert=nocheck"
                                                      : "flush";

    rc_state(traits, "contended=yes");
    if (method->write != DIRECT)
        rc_state(traits, "call=%s op=replace elements=1 elements=%zu finish=%s",
                 rc_calls[method->write].name, count, finish);
    if (method->read != DIRECT)
        rc_state(traits, "%scall=%s op=no_op elements=1 elements=%zu finish=flush",
                 method->write != DIRECT ? "+ " : "", rc_calls[method->read].name, count);
}

#define IN_PAIRS                                                                    \
    .section = "12.7", .describe = describe, .fixed.sync = &rc_syncs[RC_LOCK_ALL],  \
    .applies = method_fits, .precondition = rc_needs_unified_model, .min_ranks = 2, \
    .native_only = true
#define METHODS RC_PARAM_AXIS("method", method, methods)

RC_TEST(c_memory_order,
        {IN_PAIRS, .name = "store_load", .run = later_writer_sees_earlier,
         .axes = {RC_FLAVOURS, METHODS}},
        {IN_PAIRS, .name = "message", .run = data_comes_before_flag,
         .axes = {RC_FLAVOURS, METHODS, RC_AXIS("length", amount, lengths)},
         .quick = {"method length"}});
