/* Requests complete in any order and by any call, also after a flush or their epoch. Each stands
 * for its own operation, whose buffers are ready as soon as that one request is complete. */
#include "support/test.h"

struct parameters {
    const struct rc_call *second;
    const struct way *way;
    const struct moment *moment;
};

enum { REQUESTS = 8 };

/* Each completes some requests, stores their indices, and returns how many. */
static int wait_last(MPI_Request *requests, int *indices)
{
    for (*indices = REQUESTS - 1; requests[*indices] == MPI_REQUEST_NULL;)
        --*indices;
    RC_MPI(MPI_Wait(&requests[*indices], MPI_STATUS_IGNORE));
    return 1;
}

static int test_from_middle(MPI_Request *requests, int *indices)
{
    int done = 0;

    for (*indices = REQUESTS / 2; requests[*indices] == MPI_REQUEST_NULL;)
        *indices = (*indices + 3) % REQUESTS;
    RC_MPI_POLL(MPI_Test(&requests[*indices], &done, MPI_STATUS_IGNORE));
    return done;
}

static int wait_any(MPI_Request *requests, int *indices)
{
    RC_MPI(MPI_Waitany(REQUESTS, requests, indices, MPI_STATUS_IGNORE));
    return 1;
}

static int test_any(MPI_Request *requests, int *indices)
{
    int done = 0;

    RC_MPI_POLL(MPI_Testany(REQUESTS, requests, indices, &done, MPI_STATUS_IGNORE));
    return done;
}

static int wait_some(MPI_Request *requests, int *indices)
{
    MPI_Status statuses[REQUESTS];
    int count = 0;

    RC_MPI(MPI_Waitsome(REQUESTS, requests, &count, indices, statuses));
    return count;
}

static int test_some(MPI_Request *requests, int *indices)
{
    MPI_Status statuses[REQUESTS];
    int count = 0;

    RC_MPI_POLL(MPI_Testsome(REQUESTS, requests, &count, indices, statuses));
    return count;
}

static int test_all(MPI_Request *requests, int *indices)
{
    MPI_Status statuses[REQUESTS];
    int done = 0;

    RC_MPI_POLL(MPI_Testall(REQUESTS, requests, &done, statuses));
    for (int i = 0; i < REQUESTS; i++)
        indices[i] = i;
    return done ? REQUESTS : 0;
}

static const struct way {
    const char *name;
    int (*complete)(MPI_Request *requests, int *indices);
} ways[] = {{"backwards", wait_last}, {"scattered", test_from_middle}, {"waitany", wait_any},
            {"testany", test_any},    {"waitsome", wait_some},         {"testsome", test_some},
            {"testall", test_all}};

static const struct moment {
    const char *name;
} moments[] = {{"at_once"}, {"after_flush"}, {"after_epoch"}, {"in_next_epoch"}};
enum { AT_ONCE, AFTER_FLUSH, AFTER_EPOCH, IN_NEXT_EPOCH };

static const struct rc_amount lengths[] = {{"short", 2}, {"long", 2100}};

static void complete_all(const struct way *way, struct rc_sequence *sequence)
{
    int indices[REQUESTS];

    for (int left = REQUESTS; left > 0;) {
        const int count = way->complete(sequence->requests, indices);
        bool sound = count >= 0 && count <= left;
        for (int i = 0; sound && i < count; i++)
            sound = indices[i] >= 0 && indices[i] < REQUESTS &&
                    sequence->requests[indices[i]] == MPI_REQUEST_NULL;
        if (!RC_CHECK("request", sound, "with %d requests active, %s reports none that it ended",
                      left, way->name))
            return;
        for (int i = 0; i < count; i++, left--)
            rc_sequence_check_call(sequence, (size_t)indices[i]);
    }
}

/* Long and short calls alternate, so that they tend to finish out of order. */
static void each_request_is_its_own(const struct rc_case *c)
{
    const ptrdiff_t moment = RC_PARAM(c, moment) - moments;
    const size_t bytes = c->amount->count * sizeof(int32_t);
    struct rc_sequence sequence = rc_sequence_of(c, REQUESTS * bytes);

    for (int round = 0; round < 2; round++) {
        rc_epoch_open(&sequence.epoch);
        for (size_t i = 0; i < REQUESTS; i++)
            rc_sequence_issue(&sequence, (struct rc_step){i % 4 < 2 ? c->call : RC_PARAM(c, second),
                                                          .at = i * bytes,
                                                          .count = i % 2 ? 1 : c->amount->count});
        if (moment == AFTER_FLUSH)
            RC_MPI(MPI_Win_flush(rc_epoch_target(&sequence.epoch, 0), sequence.epoch.window->win));
        if (moment >= AFTER_EPOCH)
            rc_epoch_leave(&sequence.epoch);
        if (moment == IN_NEXT_EPOCH)
            rc_epoch_enter(&sequence.epoch);
        complete_all(RC_PARAM(c, way), &sequence);
        if (moment != AFTER_EPOCH)
            rc_epoch_leave(&sequence.epoch);
        rc_sequence_check_pending(&sequence);
    }
    RC_MPI(MPI_Barrier(c->comm));
    rc_sequence_close(&sequence);
}

static void describe(const struct rc_case *c, struct rc_traits *traits)
{
    rc_state(traits, "finish=wait outstanding=8 + finish=wait outstanding=8 call=%s",
             RC_PARAM(c, second)->name);
}

RC_TEST(c_request_orders,
        {
            .section = "12.3.5",
            .run = each_request_is_its_own,
            .describe = describe,
            .axes = {RC_FLAVOURS, RC_PASSIVE_SYNCS,
                     RC_AXIS_SLICE("first", call, rc_calls + RC_RPUT, 4),
                     RC_PARAM_AXIS_SLICE("second", second, rc_calls + RC_RPUT, 4),
                     RC_PARAM_AXIS("way", way, ways), RC_PARAM_AXIS("moment", moment, moments),
                     RC_AXIS("length", amount, lengths)},
            .quick = {"way", "first moment"},
            .covered = {"first way moment", "first way length", "first sync moment"},
        });
