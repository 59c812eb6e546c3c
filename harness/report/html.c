/* Fills page.html with the runs' data; page.js draws it. Passing cases are only counted, which is
 * what keeps the page small and quick. */
#include "harness/report/reports.h"

#include "harness/base/embedded.h"
#include "harness/report/bug_cases.h"
#include "harness/report/history.h"
#include "harness/report/known.h"
#include "harness/report/warnings.h"
#include "harness/store/codec.h"

#include <stdlib.h>
#include <string.h>

/* Further cases of a group are listed by id alone. */
enum { MOST_DETAILED_CASES = 40 };

/* The run that is being described, among the others. */
struct night {
    const struct run *run;
    struct history *history; /* of the earlier ones */
    const struct run *later; /* these need only their stacks */
    size_t later_count;
    const struct shown_bugs *bugs; /* of all stacks that the page shows in full */
};

static json_t *text_or_null(const char *text)
{
    return text ? json_string(printable(text)) : json_null();
}

/* The run's stack with the same MPI family and transport, whatever its version; or NULL. */
static const struct stack *same_line(const struct run *run, const struct stack *stack)
{
    const struct stack *other = run_stack(run, stack->transport);
    return other && equal(other->mpi, stack->mpi) ? other : NULL;
}

static json_t *failing_since(const struct night *night, const struct stack *stack, const char *id,
                             const char *signature)
{
    const struct streak streak = history_streak(night->history, night->run, stack, id, signature);

    return json_pack("{sosb}", "run", text_or_null(streak.since), "began", streak.began);
}

static json_t *group_json(const struct night *night, const struct stack *stack,
                          const struct group *group)
{
    json_t *cases = json_array();
    json_t *ids = json_array();
    struct table detailed = {0};

    FOR_EACH (result, &group->results) {
        const bool is_first_of_test = (*table_at(&detailed, test_of((*result)->id)))++ == 0;
        if (!is_first_of_test && json_array_size(cases) >= MOST_DETAILED_CASES) {
            json_array_append_new(ids, text_or_null((*result)->id));
            continue;
        }
        json_t *each = encode_result(stack, *result);
        json_object_set_new(each, "since", failing_since(night, stack, (*result)->id, NULL));
        /* A generated program has kilobytes of traits, which nobody would read on a page. */
        if (is_generated((*result)->id))
            json_object_del(each, "traits");
        json_array_append_new(cases, each);
    }
    table_free(&detailed);
    return json_pack("{sososIso}", "cases", cases, "more", ids, "notRun",
                     (json_int_t)group->not_run, "extent", text_or_null(group_extent(group)));
}

static json_t *finding_json(const struct night *night, const struct stack *stack,
                            const struct finding_group *group)
{
    json_t *object = encode_judged_finding(group->first);
    struct strings tests = {0};

    FOR_EACH (id, &group->ids)
        add_once(&tests, test_of(*id));
    json_object_del(object, "suppression");
    json_object_set_new(object, "cause", text_or_null(finding_cause(group->first)));
    json_object_set_new(object, "headline", text_or_null(finding_headline(group->first)));
    json_object_set_new(object, "cases", json_integer((json_int_t)group->ids.count));
    json_object_set_new(object, "tests", text_or_null(join(&tests, " ")));
    if (group->first->verdict == VERDICT_NEW)
        json_object_set_new(
            object, "since",
            failing_since(night, stack, group->first->id, finding_signature(group->first)));
    free(tests.items);
    return object;
}

static void count_in(json_t *counts, const char *key)
{
    json_object_set_new(counts, key,
                        json_integer(json_integer_value(json_object_get(counts, key)) + 1));
}

static const char *state_of(const struct result *result)
{
    return result->verdict == VERDICT_OK ? rc_outcome_names[result->outcome]
                                         : verdict_names[result->verdict];
}

/* Maps the id of a case to the index, from 1, of its worst new finding. */
static struct table worst_new_findings(const struct run *run, const struct stack *stack)
{
    struct table indexes = {0};

    FOR_EACH (finding, &run->findings) {
        if (finding->verdict != VERDICT_NEW || !equal(finding->transport, stack->transport))
            continue;
        size_t *index = table_at(&indexes, finding->id);
        if (!*index || compare_findings(finding, AT_POSITION(&run->findings, *index)) < 0)
            *index = (size_t)(finding - run->findings.items) + 1;
    }
    return indexes;
}

/* One leak may show in every case, and would turn the whole matrix red. So of the cases whose worst
 * finding has the same owner, only the first counts as new. */
static bool repeats_a_leak(const struct run *run, const struct result *result,
                           const struct table *worst, struct table *owners)
{
    const size_t index = table_get(worst, result->id);

    return index && result->verdict == VERDICT_NEW && rests_on_findings(result) &&
           (*table_at(owners, finding_owner(AT_POSITION(&run->findings, index))))++ > 0;
}

static json_t *areas_json(const struct run *run, const struct stack *stack)
{
    json_t *areas = json_object();
    struct table worst = worst_new_findings(run, stack);
    struct table owners = {0};

    FOR_EACH (result, &run->results) {
        if (!equal(result->transport, stack->transport))
            continue;
        const char *test = test_of(result->id);
        if (!json_object_get(areas, test))
            json_object_set_new(areas, test, json_object());
        count_in(json_object_get(areas, test),
                 repeats_a_leak(run, result, &worst, &owners) ? "same-leak" : state_of(result));
    }
    table_free(&worst);
    table_free(&owners);
    return areas;
}

static json_t *outcomes_json(const struct known_bug *bug)
{
    json_t *list = json_array();

    for (size_t i = 0; i < SYMPTOM_COUNT; i++)
        if (bug->outcomes >> symptoms[i].outcome & 1)
            json_array_append_new(list, json_string(rc_outcome_names[symptoms[i].outcome]));
    return list;
}

static json_t *bugs_json(const struct run *run, const struct stack *stack)
{
    const struct known_bugs bugs = known_bugs_of(run, stack);
    json_t *list = json_array();

    FOR_EACH (bug, &bugs)
        json_array_append_new(
            list,
            json_pack("{so so so so so ss so sI sb}", "name", text_or_null(known_bug_name(bug)),
                      "reason", text_or_null(bug->why.reason), "avoid",
                      text_or_null(bug->why.avoid), "link", text_or_null(bug->why.link), "whose",
                      text_or_null(bug->why.whose), "outcome", rc_outcome_names[bug->outcome],
                      "outcomes", outcomes_json(bug), "cases", (json_int_t)bug->cases, "presumed",
                      bug->why.presumed));
    free(bugs.items);
    return list;
}

/* For the cells of bugs that did not show on this stack. A bug that is left out was not tested. */
static json_t *trials_json(const struct night *night, const struct stack *stack)
{
    json_t *trials = json_object();

    FOR_EACH (bug, night->bugs) {
        const struct trial trial =
            bug->name ? shown_bug_trial(bug, night->run, stack, false) : (struct trial){0};
        if (trial.passed + trial.failed > 0)
            json_object_set_new(trials, printable(bug->name),
                                json_pack("{sIsI}", "passed", (json_int_t)trial.passed, "failed",
                                          (json_int_t)trial.failed));
    }
    return trials;
}

static json_t *warnings_json(const struct run *run, const struct stack *stack)
{
    json_t *list = json_array();

    FOR_EACH (warning, &run->warnings)
        if (equal(warning->transport, stack->transport) && !warning->silenced &&
            warning->evidence != EVIDENCE_CLEARED)
            json_array_append_new(list,
                                  json_pack("{so ss so so}", "name", text_or_null(warning->name),
                                            "severity", severity_names[warning->severity],
                                            "symptom", text_or_null(warning->symptom), "details",
                                            text_or_null(warning_details(warning))));
    return list;
}

/* Only the newest run of each version and transport is shown in full. */
static bool is_superseded(const struct night *night, const struct stack *stack)
{
    for (size_t i = 0; i < night->later_count; i++) {
        const struct stack *other = same_line(&night->later[i], stack);
        if (other && equal(other->version, stack->version))
            return true;
    }
    return false;
}

static json_t *run_json(const struct night *night)
{
    const struct run *run = night->run;
    struct groups groups = groups_of(run);
    struct finding_groups findings = finding_groups_of(&run->findings);
    json_t *stacks = json_array();

    FOR_EACH (stack, &run->stacks) {
        const bool current = !is_superseded(night, stack);
        json_t *object = encode_stack(stack);
        json_t *failures = json_array();
        json_t *leaks = json_array();
        FOR_EACH (group, &groups)
            if (current && equal(group->results.items[0]->transport, stack->transport))
                json_array_append_new(failures, group_json(night, stack, group));
        FOR_EACH (group, &findings)
            if (current && equal(group->first->transport, stack->transport))
                json_array_append_new(leaks, finding_json(night, stack, group));
        json_t *more = json_pack("{sbsosososo}", "current", current, "headline",
                                 text_or_null(stack_headline(stack, FLAVOUR_CREATE)), "areas",
                                 areas_json(run, stack), "groups", failures, "findings", leaks);
        json_object_set_new(more, "checked", text_or_null(valgrind_count(run, stack->transport)));
        json_object_set_new(more, "warnings", warnings_json(run, stack));
        json_object_set_new(more, "bugs", bugs_json(run, stack));
        json_object_set_new(more, "trials", current ? trials_json(night, stack) : json_object());
        json_object_set_new(more, "causes",
                            json_integer((json_int_t)count_new_causes(run, stack->transport)));
        json_object_update(object, more);
        json_decref(more);
        json_array_append_new(stacks, object);
    }
    groups_free(&groups);
    finding_groups_free(&findings);
    json_t *object = encode_header(run, RESULTS_FORMAT);
    json_object_set_new(object, "stacks", stacks);
    json_object_set_new(object, "incomplete", text_or_null(run_incompleteness(run)));
    return object;
}

/* Inside a script element, only "<" can end the data early. */
static void write_night(const struct night *night, FILE *file)
{
    struct text text = {0};

    add_json(&text, run_json(night));
    FOR_EACH (c, &text) {
        if (*c == '<')
            fputs("\\u003c", file);
        else
            putc_unlocked(*c, file);
    }
    text_clear(&text);
}

static struct night night_of(const struct run *run, const struct series *series, size_t index)
{
    return (struct night){run, .later = series->outlines + index + 1,
                          .later_count = series->count - index - 1};
}

static struct shown_bugs current_bugs(const struct run *newest, const struct series *series)
{
    struct shown_bugs bugs = {0};

    for (size_t i = 0; i + 1 < series->count; i++) {
        const struct night night = night_of(&series->outlines[i], series, i);
        struct run run = {0};
        FOR_EACH (stack, &night.run->stacks) {
            if (is_superseded(&night, stack))
                continue;
            if (!run.directory)
                run = series->load(i, series->context);
            shown_bugs_add(&bugs, &run, stack);
        }
        run_free(&run);
    }
    FOR_EACH (stack, &newest->stacks)
        shown_bugs_add(&bugs, newest, stack);
    return bugs;
}

static void write_data(const struct run *newest, const struct series *series, FILE *file)
{
    struct history history = {0};
    struct shown_bugs bugs = current_bugs(newest, series);

    fputc('[', file);
    for (size_t i = 0; i + 1 < series->count; i++) {
        struct run run = series->load(i, series->context);
        struct night night = night_of(&run, series, i);
        night.history = &history;
        night.bugs = &bugs;
        write_night(&night, file);
        fputc(',', file);
        history_add(&history, &run);
        run_free(&run);
    }
    write_night(&(struct night){newest, .history = &history, .bugs = &bugs}, file);
    fputc(']', file);
    history_free(&history);
    shown_bugs_free(&bugs);
}

static const char *write_until(const char *page, const char *marker, FILE *file)
{
    const char *found = strstr(page, marker);

    fwrite(page, 1, (size_t)(found - page), file);
    return found + strlen(marker);
}

void html_write_series(const struct run *newest, const struct series *series, FILE *file)
{
    const char *page = write_until(embedded_page, "@STYLE@", file);

    fputs(embedded_page_style, file);
    page = write_until(page, "@DATA@", file);
    write_data(newest, series, file);
    page = write_until(page, "@SCRIPT@", file);
    fputs(embedded_page_script, file);
    fputs(page, file);
}

void html_write(const struct run *run, FILE *file)
{
    html_write_series(run, &(struct series){0}, file);
}
