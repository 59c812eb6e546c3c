#include "harness/judge/warnings.h"

#include "harness/judge/explain.h"
#include "harness/judge/exposure.h"
#include "harness/judge/whose_failure.h"

#include <stdlib.h>

struct context {
    const struct run *run;
    const struct stack *stack;
    const struct rules *rules;
    struct exposure exposure;
    struct {
        VECTOR_OF(const struct observation *);
    } replays;
    struct strings untested_sites;
    struct warnings warnings;
};

static struct strings sites_of(const struct observation *replay)
{
    struct uses uses = {0};
    struct strings sites = {0};

    uses_add(&uses, or_else(details_of(replay)->uses, ""));
    FOR_EACH (use, &uses)
        add_once(&sites, use_name(use));
    free(uses.items);
    return sites;
}

/* Frees `sites`. */
static void add_sites(struct warning *warning, struct strings sites)
{
    struct strings all = split(or_else(warning->sites, ""), "\n");

    FOR_EACH (site, &sites)
        add_once(&all, *site);
    warning->sites = or_else(join(&all, "\n"), NULL);
    free(all.items);
    free(sites.items);
}

/* A bug may have several entries and fail in several replays. It gets one warning, which tells of
 * the worst. */
static struct warning *merge(struct context *context, const struct warning *found)
{
    FOR_EACH (warning, &context->warnings) {
        if (!equal(warning->name, found->name))
            continue;
        if (found->severity < warning->severity)
            return NULL;
        const char *sites = found->severity == warning->severity ? warning->sites : NULL;
        if (found->severity > warning->severity || found->evidence > warning->evidence)
            *warning = *found;
        warning->sites = sites;
        return warning;
    }
    PUSH(&context->warnings, *found);
    return LAST(&context->warnings);
}

/* Frees `sites`. */
static void add_warning(struct context *context, struct warning found, struct strings sites)
{
    struct warning *warning = merge(context, &found);

    if (warning)
        add_sites(warning, sites);
    else
        free(sites.items);
}

static const struct {
    enum outcome outcome;
    const char *words;
} symptoms[] = {{OUTCOME_WRONG, "wrong data"},
                {OUTCOME_CRASH, "a crash"},
                {OUTCOME_HANG, "a hang"},
                {OUTCOME_ERROR, "an error from MPI"}};

static const char *lesser_symptom(const struct entry *entry)
{
    FOR_EACH (kind, &entry->kinds)
        if (!is_leak_kind(*kind))
            return "a memory error in the library";
    return entry->kinds.count > 0 || entry_has_symptom(entry, OUTCOME_LEAK)
               ? "a leak"
               : "memory that is not aligned";
}

static struct warning warning_from(const struct rule *rule)
{
    const struct explanation why = explanation_from(rule, NULL);
    struct warning warning = {or_else(why.name, why.entry), .reason = why.reason,
                              .avoid = why.avoid,           .link = why.link,
                              .outcome = OUTCOME_LEAK,      .on_record = true,
                              .presumed = why.presumed};
    struct strings words = {0};

    for (size_t i = 0; i < COUNT(symptoms); i++) {
        if (!entry_has_symptom(rule->entry, symptoms[i].outcome))
            continue;
        if (words.count == 0)
            warning.outcome = symptoms[i].outcome;
        PUSH(&words, symptoms[i].words);
    }
    warning.severity = words.count > 0 ? SEVERITY_WARNING : SEVERITY_NOTE;
    warning.symptom =
        format("%s%s%s", or_else(join(&words, " or "), lesser_symptom(rule->entry)),
               words.count == 1 && warning.outcome == OUTCOME_WRONG ? ", silently" : "",
               why.intermittent ? ", at times" : "");
    free(words.items);
    return warning;
}

static struct test_case case_of(const struct observation *replay)
{
    return (struct test_case){.id = replay->id, .traits = details_of(replay)->traits};
}

/* A replay goes on after the call that meets a bug, as a generated program does. So if no entry has
 * its exact symptom, it is matched as loosely as one of those. */
static const struct rule *rule_for(const struct context *context, const struct observation *replay,
                                   const struct failure *failure)
{
    struct test_case each = case_of(replay);
    struct ruling ruling = explain_failure(context->rules, &each, replay, failure);

    each.id = "c_fuzz/0";
    if (ruling.verdict == VERDICT_NEW)
        ruling = explain_failure(context->rules, &each, replay, failure);
    return ruling.verdict == VERDICT_NEW ? NULL : ruling.rule;
}

/* It is named by its outcome and call, so that it can be silenced: "unlisted-hang-put". */
static struct warning unlisted_warning(const struct failure *failure, const struct strings *sites)
{
    const char *call = sites->count == 1 ? regex_first("^MPI_([A-Za-z_]+)", sites->items[0]) : NULL;
    struct warning warning = {format("unlisted-%s-%s", rc_outcome_names[failure->outcome],
                                     lower_case(or_else(call, "sequence"))),
                              .symptom = "a failure"};

    for (size_t i = 0; i < COUNT(symptoms); i++)
        if (symptoms[i].outcome == failure->outcome)
            warning.symptom = symptoms[i].words;
    return warning;
}

static void confirm(struct context *context, const struct observation *replay,
                    const struct failure *failure)
{
    const struct rule *rule = rule_for(context, replay, failure);

    /* After a call has failed or a rank has died, the data cannot be right. */
    if (!rule && failure != main_failure(replay))
        return;
    const struct strings sites = sites_of(replay);
    struct warning warning = rule ? warning_from(rule) : unlisted_warning(failure, &sites);

    warning.severity = SEVERITY_WARNING;
    warning.evidence = EVIDENCE_CONFIRMED;
    warning.outcome = failure->outcome;
    warning.message = failure->message;
    warning.program = details_of(replay)->program;
    warning.again = details_of(replay)->again;
    add_warning(context, warning, sites);
}

static bool passed_in_a_replay(const struct context *context, const struct trigger *trigger)
{
    FOR_EACH (replay, &context->replays) {
        const struct test_case each = case_of(*replay);
        if ((*replay)->outcome == OUTCOME_PASS && trigger_is_met(trigger, &each))
            return true;
    }
    return false;
}

static enum evidence evidence_on(const struct context *context, const struct rule *rule,
                                 const struct trigger *trigger, const struct strings *sites)
{
    FOR_EACH (site, sites)
        if (contains(&context->untested_sites, *site))
            return EVIDENCE_NOT_TESTED;
    if (!passed_in_a_replay(context, trigger))
        return EVIDENCE_NOT_TESTED;
    return rule->entry->intermittent ? EVIDENCE_NOT_SHOWN : EVIDENCE_CLEARED;
}

/* A replay checks data, and looks for no leak. So it says nothing about a note. */
static void add_triggered_bugs(struct context *context)
{
    FOR_EACH (rule, context->rules) {
        FOR_EACH (trigger, &rule->triggers) {
            const struct strings sites = sites_that_meet(&context->exposure, rule, trigger);
            if (sites.count == 0)
                continue;
            struct warning warning = warning_from(rule);
            warning.evidence = warning.severity == SEVERITY_NOTE
                                   ? EVIDENCE_NOT_TESTED
                                   : evidence_on(context, rule, trigger, &sites);
            add_warning(context, warning, sites);
        }
    }
}

/* These notes have no bug, so there is one for each distinct symptom. Frees `sites`. */
static void add_note(struct context *context, const char *name, const char *symptom,
                     struct strings sites)
{
    FOR_EACH (warning, &context->warnings) {
        if (equal(warning->name, name) && equal(warning->symptom, symptom)) {
            add_sites(warning, sites);
            return;
        }
    }
    PUSH(&context->warnings,
         (struct warning){name, .symptom = symptom, .evidence = EVIDENCE_NOT_TESTED});
    add_sites(LAST(&context->warnings), sites);
}

static void take_replays(struct context *context)
{
    FOR_EACH (seen, &context->run->observations)
        if (starts_with(seen->id, REPLAY_PREFIX) &&
            equal(seen->transport, context->stack->transport))
            PUSH(&context->replays, seen);
    FOR_EACH (replay, &context->replays) {
        FOR_EACH (failure, &details_of(*replay)->failures)
            confirm(context, *replay, failure);
        if ((*replay)->outcome != OUTCOME_NOT_RUN)
            continue;
        const struct strings sites = sites_of(*replay);
        FOR_EACH (site, &sites)
            add_once(&context->untested_sites, *site);
        add_note(context, "not-tested", details_of(*replay)->message, sites);
    }
}

static void note_unfreed_objects(struct context *context)
{
    FOR_EACH (finding, &context->run->findings)
        if (equal(finding->transport, context->stack->transport) && is_unfreed_note(finding))
            add_note(context, "unfreed", finding->message, (struct strings){0});
}

static bool knows_any_bug(const struct rules *rules)
{
    FOR_EACH (rule, rules)
        if (rule->this_version && rule->entry->conditions.count > 0)
            return true;
    return false;
}

static const char *headline(const struct context *context, bool has_unchecked)
{
    struct strings names = standing_warnings(&context->warnings, context->stack->transport);
    const char *list = join(&names, ", ");
    bool any_silenced = false;

    free(names.items);
    if (names.count > 0)
        return format("%zu WARNING%s: %s", names.count, names.count == 1 ? "" : "S", list);
    FOR_EACH (warning, &context->warnings)
        any_silenced = any_silenced || warning->silenced;
    if (any_silenced)
        return "no warning that is not silenced";
    if (!knows_any_bug(context->rules))
        return "no warning, but no bugs are on record for this library and transport";
    return has_unchecked ? "no warning for what lies below the Fortran bindings"
                         : "no warning for the calls that it made";
}

static const char *replay_tally(const struct context *context)
{
    size_t counts[OUTCOME_COUNT] = {0};

    FOR_EACH (replay, &context->replays)
        counts[(*replay)->outcome]++;
    const size_t ran = context->replays.count - counts[OUTCOME_NOT_RUN];
    if (context->replays.count == 0)
        return "nothing was replayed";
    return format("%zu of %zu replays passed%s", counts[OUTCOME_PASS], ran,
                  counts[OUTCOME_NOT_RUN] ? "; some calls were not tested" : "");
}

static const char *advice_for(const struct context *context)
{
    struct strings unchecked = bugs_of_bindings(&context->exposure, context->rules);
    struct text advice = {0};

    text_add(&advice, "  %s%s (%s)\n", headline(context, unchecked.count > 0),
             context->exposure.whole ? "" : ", as far as it got", replay_tally(context));
    if (unchecked.count > 0)
        text_add(&advice,
                 "  NOT CHECKED: its Fortran bindings have known bugs, which \"rmacheck bugs\" "
                 "describes: %s\n",
                 join(&unchecked, " "));
    free(unchecked.items);
    return printable(text_finish(&advice));
}

/* Wrong data comes first, since nothing else will tell of it. */
static int weight_of(const struct warning *warning)
{
    return (warning_stands(warning) * EVIDENCE_COUNT + (int)warning->evidence) * 2 +
           (warning->outcome == OUTCOME_WRONG);
}

static int compare_warnings(const void *a, const void *b)
{
    const struct warning *x = a;
    const struct warning *y = b;

    if (weight_of(x) != weight_of(y))
        return weight_of(y) - weight_of(x);
    return equal(x->name, y->name) ? compare_strings(&x->symptom, &y->symptom)
                                   : compare_strings(&x->name, &y->name);
}

static void publish(struct context *context, struct run *run, struct stack *stack)
{
    struct strings silenced = split(or_else(run->silenced, ""), " ");
    struct strings touched = {0};

    FOR_EACH (warning, &context->warnings) {
        warning->transport = stack->transport;
        warning->silenced = contains(&silenced, warning->name);
    }
    SORT(&context->warnings, compare_warnings);
    FOR_EACH (warning, &context->warnings) {
        PUSH(&run->warnings, *warning);
        if (warning->on_record && warning->evidence != EVIDENCE_CLEARED)
            PUSH(&touched, warning->name);
    }
    stack->touched_bugs = or_else(join(&touched, " "), NULL);
    stack->advice = advice_for(context);
    free(touched.items);
    free(silenced.items);
}

static void drop_earlier_warnings(struct warnings *warnings, const char *transport)
{
    size_t kept = 0;

    FOR_EACH (warning, warnings)
        if (!equal(warning->transport, transport))
            warnings->items[kept++] = *warning;
    warnings->count = kept;
}

void warnings_judge(struct run *run, struct stack *stack, const struct rules *rules)
{
    struct context context = {run, stack, rules, .exposure = exposure_of(run, stack)};

    drop_earlier_warnings(&run->warnings, stack->transport);
    stack->touched_bugs = stack->advice = stack->whose_failure_reason = NULL;
    stack->whose_failure = FAILURE_NONE;
    stack->calls_unseen = context.exposure.id && !context.exposure.seen;
    if (stack->calls_unseen)
        stack->advice =
            "  CALLS NOT SEEN: no process started MPI through the shared library, so "
            "known bugs and MPI_Finalize were not checked.\n  The program may be linked "
            "statically, use bindings that go past the C functions, or not use MPI.\n";
    if (!context.exposure.seen)
        return;
    take_replays(&context);
    add_triggered_bugs(&context);
    note_unfreed_objects(&context);
    publish(&context, run, stack);
    judge_whose_failure(run, stack, rules, context.exposure.id);
    free(context.warnings.items);
    free(context.untested_sites.items);
    free(context.replays.items);
    free(context.exposure.uses.items);
}
