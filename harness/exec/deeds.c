#include "harness/exec/deeds.h"

#include "common/pattern.h"
#include "harness/base/files.h"
#include "harness/model/use.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The notes of all ranks that are about the same calls. */
struct deed {
    struct rc_note note;
    struct origin origin;
    uint64_t ranks;
};

struct deeds {
    VECTOR_OF(struct deed);
};

static void merge(struct rc_note *sum, const struct rc_note *note)
{
    sum->signs |= note->signs;
    if (note->count > sum->count)
        sum->count = note->count;
    if (note->bytes > sum->bytes)
        sum->bytes = note->bytes;
    for (enum rc_measure i = 0; i < RC_MEASURE_COUNT; i++) {
        if (note->least[i] > note->most[i])
            continue;
        rc_note_measure(sum, i, note->least[i]);
        rc_note_measure(sum, i, note->most[i]);
    }
}

/* Sizes stay apart by their number of digits, so that a condition on a range of them still tells.
 * The text of a mistake has a rank's own numbers. */
static const char *key_of(struct text *key, const struct rc_note *note, const char *site)
{
    return text_set(key, "%s %s %d %s", note->call, site,
                    snprintf(NULL, 0, "%" PRIu64, note->most[RC_MEASURE_BYTES]),
                    note->kind == RC_NOTE_MISTAKE ? "" : note->text);
}

/* For each place that atomic calls go to: its process, from 1, or SIZE_MAX if there are several. */
static struct table users_of_places(const struct notebooks *notebooks)
{
    struct table users = {0};
    struct text key = {0};

    for (size_t i = 1; i <= notebooks->count; i++) {
        FOR_EACH (note, &AT_PLACE(notebooks, i)->notes) {
            if (!note->place)
                continue;
            size_t *user = table_at(&users, text_set(&key, "%" PRIx64, note->place));
            *user = !*user || *user == i ? i : SIZE_MAX;
        }
    }
    text_clear(&key);
    return users;
}

static bool counts(const struct notebook *notebook, const struct rc_note *note)
{
    return note->kind != RC_NOTE_MAKER ||
           (note->count > 0 && notebook->book.events & RC_EVENT_FINALIZED);
}

static struct deeds deeds_of(const struct story *story, enum rc_note_kind kind)
{
    struct table users = users_of_places(&story->notebooks);
    struct table places = {0};
    struct text key = {0};
    struct deeds deeds = {0};

    FOR_EACH (notebook, &story->notebooks) {
        FOR_EACH (note, &notebook->notes) {
            if (note->kind != kind || !counts(notebook, note))
                continue;
            struct origin origin =
                origin_of(&story->places, notebook, note->frames, RC_NOTE_FRAMES);
            if (!origin.site && kind != RC_NOTE_USE)
                continue;
            origin.site = or_else(origin.site, "a place in the library itself");
            size_t *place = table_at(&places, key_of(&key, note, origin.site));
            if (!*place) {
                PUSH(&deeds, (struct deed){*note, origin, 0});
                *place = deeds.count;
            }
            struct deed *deed = AT_PLACE(&deeds, *place);
            merge(&deed->note, note);
            deed->ranks += deed->ranks < story->notebooks.count;
            if (table_get(&users, text_set(&key, "%" PRIx64, note->place)) == SIZE_MAX)
                deed->note.signs |= 1U << RC_SIGN_CONTENDED;
        }
    }
    table_free(&users);
    table_free(&places);
    text_clear(&key);
    return deeds;
}

static const char *traits_of(const struct rc_note *note)
{
    struct text traits = {0};

    text_add(&traits, "%s made=%" PRIu64, note->text, note->count);
    for (size_t i = 0; i < RC_MEASURE_COUNT; i++) {
        if (note->least[i] <= note->most[i])
            text_add(&traits, " %s=%" PRIu64, rc_measure_keys[i], note->least[i]);
        if (note->least[i] < note->most[i])
            text_add(&traits, " %s=%" PRIu64, rc_measure_keys[i], note->most[i]);
    }
    for (size_t i = 0; i < RC_SIGN_COUNT; i++)
        if (note->signs >> i & 1)
            text_add(&traits, " %s", rc_sign_traits[i]);
    return printable(text_finish(&traits));
}

/* The layer lies below the Fortran bindings, and so can tell no more than that they are loaded. */
static void add_bindings(struct uses *uses, const struct notebook *notebook)
{
    static const char *const bindings[][2] = {
        {"libmpi_mpifh*", "binding=mpi"},
        {"libmpi_usempif08*", "binding=mpi_f08"},
        {"libmpi{,ch}fort.*", "binding=mpi binding=mpi_f08"},
    };

    FOR_EACH (module, &notebook->modules)
        for (size_t i = 0; i < COUNT(bindings); i++)
            if (rc_pattern_matches(bindings[i][0], base_name(module->path)))
                PUSH(uses,
                     (struct use){"Fortran", printable(base_name(module->path)), bindings[i][1]});
}

const char *uses_in(const struct story *story)
{
    struct deeds deeds = deeds_of(story, RC_NOTE_USE);
    struct uses uses = {0};
    bool is_whole = true;

    FOR_EACH (deed, &deeds)
        PUSH(&uses,
             (struct use){printable(deed->note.call), deed->origin.site, traits_of(&deed->note)});
    FOR_EACH (notebook, &story->notebooks) {
        add_bindings(&uses, notebook);
        is_whole = is_whole && (notebook->book.events & (RC_EVENT_FINALIZED | RC_EVENT_FULL)) ==
                                   RC_EVENT_FINALIZED;
    }
    const char *text = format("%s%s", uses_text(&uses), is_whole ? "" : uses_cut_short);
    free(uses.items);
    free(deeds.items);
    return story->notebooks.count ? text : uses_unseen;
}

static struct finding finding_of(const struct deed *deed, const char *kind, const char *message)
{
    return (struct finding){.kind = kind,
                            .owner = deed->origin.owner,
                            .phase = PHASE_RUN,
                            .frames =
                                deed->origin.site, /* so that two in one function stay apart */
                            .call = printable(deed->note.call),
                            .message = printable(message),
                            .backtrace = deed->origin.backtrace,
                            .bytes = deed->note.bytes,
                            .blocks = deed->note.count,
                            .ranks = deed->ranks};
}

/* A runtime such as mpi4py keeps a few objects until the process ends, and its user can do nothing
 * about them. Many from one place are a leak, whoever made them. */
static struct finding unfreed(const struct deed *deed)
{
    enum { MOST_KEPT = 64 };
    const struct rc_note *note = &deed->note;
    struct finding finding =
        finding_of(deed, "definite",
                   format("%s %s%s%s from %s at %s %s never freed", with_commas(note->count),
                          note->text, plural(note->count),
                          note->bytes ? format(" of %s bytes", with_commas(note->bytes)) : "",
                          note->call, deed->origin.site, note->count == 1 ? "is" : "are"));

    if (!equal(finding.owner, "program") && note->count < MOST_KEPT)
        finding.growth_class = GROWTH_ONE_TIME;
    return finding;
}

struct findings mistakes_in(const struct story *story)
{
    struct deeds mistakes = deeds_of(story, RC_NOTE_MISTAKE);
    struct deeds makers = deeds_of(story, RC_NOTE_MAKER);
    struct findings findings = {0};

    FOR_EACH (deed, &mistakes)
        PUSH(&findings, finding_of(deed, "outside-window",
                                   format("%s: %s", deed->origin.site, deed->note.text)));
    FOR_EACH (deed, &makers)
        PUSH(&findings, unfreed(deed));
    free(mistakes.items);
    free(makers.items);
    return findings;
}

bool makes_rma_calls(const struct story *story)
{
    FOR_EACH (notebook, &story->notebooks)
        FOR_EACH (note, &notebook->notes)
            if (note->kind == RC_NOTE_USE && starts_with(note->text, "call="))
                return true;
    return false;
}

bool is_part_of_unfreed(const struct findings *mistakes, const struct finding *finding)
{
    /* By the call that made an object: the calls whose blocks it may hold on to. A window keeps
     * a communicator, and a communicator what its collectives set up. */
    static const char *const holdings[][2] = {
        {"MPI_Alloc_mem", "MPI_Alloc_mem"},
        {"MPI_Type_*", "MPI_Type_*"},
        {"MPI_Win_{create,allocate}*", "MPI_{Win_,Comm_}*"},
        {"MPI_{Comm_dup,Comm_create,Comm_split,Cart_,Intercomm_}*",
         "MPI_{Comm_,Cart_,Intercomm_,Group_,Barrier,Bcast,All,Reduce,Gather,Scatter}*"},
        {"MPI_{Group_,Comm_group,Win_get_group}*", "MPI_{Group_,Comm_,Win_get_group}*"},
        {"MPI_{Info_,Win_get_info}*", "MPI_{Info_,Win_get_info}*"},
        {"MPI_Op_create", "MPI_Op_create"},
    };

    if (!is_leak_kind(finding->kind) || !finding->call || equal(finding->owner, "program"))
        return false;
    FOR_EACH (mistake, mistakes)
        for (size_t i = 0; is_leak_kind(mistake->kind) && i < COUNT(holdings); i++)
            if (rc_pattern_matches(holdings[i][0], mistake->call) &&
                rc_pattern_matches(holdings[i][1], finding->call))
                return true;
    return false;
}
