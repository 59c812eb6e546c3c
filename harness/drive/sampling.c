#include "harness/drive/sampling.h"

#include "common/pattern.h"
#include "harness/bugs/compress.h"

/* Without an entry, the group is only a guess, so it takes many more failures to leave cases out.
 */
enum { KNOWN_HANGS = 1, KNOWN_CRASHES = 2, NEW_HANGS = 3, NEW_CRASHES = 150 };

struct group {
    const struct entry *entry;
    const char *pattern;
};

static bool is_in(const struct job *job, const struct group *group, const struct planned_case *each)
{
    if (group->entry)
        return judge_expects(&job->judge, group->entry, each->id, each->flavour);
    return rc_pattern_matches(group->pattern, each->id);
}

static void leave_out(struct job *job, const struct result *sample, const struct group *group,
                      struct cases *rest)
{
    size_t kept = 0;

    FOR_EACH (each, rest) {
        if (!is_in(job, group, *each)) {
            rest->items[kept++] = *each;
            continue;
        }
        struct result result = job_result(job, *each, sample->from_valgrind);
        result.outcome = OUTCOME_NOT_RUN;
        detail_for(&result)->why = detail_of(sample)->why;
        result.detail->message =
            format("sampled: %s stands for it, with a %s; --no-sampling runs it", sample->id,
                   outcome_names[sample->outcome]);
        job_record(job, &result);
        job->done++;
    }
    rest->count = kept;
}

/* What all failures of this cause in this test have in common. */
static const char *widen_pattern(struct job *job, const char *cause, const char *id)
{
    size_t *place = table_at(&job->hits, format("pattern %s", cause));

    if (!*place) {
        PUSH(&job->sampled_patterns, id);
        *place = job->sampled_patterns.count;
    }
    const char **pattern = &job->sampled_patterns.items[*place - 1];
    *pattern = common_pattern(*pattern, id);
    return *pattern;
}

void sample_after(struct job *job, const struct result *result, const struct entry *entry,
                  struct cases *rest)
{
    const bool hang = result->outcome == OUTCOME_HANG;
    const char *cause = entry
                            ? format("breakdowns %s", entry->place)
                            : format("%s %s", outcome_names[result->outcome], test_of(result->id));
    const size_t enough = entry  ? (hang ? KNOWN_HANGS : KNOWN_CRASHES)
                          : hang ? NEW_HANGS
                                 : NEW_CRASHES;

    if (job->options.full || job->options.no_sampling || result->advisory)
        return;
    const struct group group = {entry, entry ? NULL : widen_pattern(job, cause, result->id)};
    if (++*table_at(&job->hits, cause) >= enough)
        leave_out(job, result, &group, rest);
}
