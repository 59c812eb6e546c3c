#include "layer/recording.h"

#include "layer/access.h"
#include "layer/map.h"
#include "layer/recipe.h"
#include "layer/window.h"
#include "support/runtime/deprecated.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MOST_VARIANTS = 8, MOST_TEXT_BYTES = 1 << 21, PAGE_BYTES = 4096 };

/* Appends to a text that has room for `size` bytes. */
#define APPEND(text, size, ...) snprintf((text) + strlen(text), (size)-strlen(text), __VA_ARGS__)

static bool is_plain_word(const char *word)
{
    return *word && !word[strspn(word, RC_HINT_LETTERS)] && strlen(word) <= RC_LONGEST_HINT_WORD;
}

/* Returns false if a hint cannot be written as a word. */
static bool add_hints(char text[RC_RECORD_TEXT], MPI_Info info)
{
    int count = 0;

    if (info != MPI_INFO_NULL)
        PMPI_Info_get_nkeys(info, &count);
    for (int i = 0; i < count; i++) {
        char key[MPI_MAX_INFO_KEY + 1] = "";
        char value[RC_RECORD_TEXT] = "";
        int present = 0;

        PMPI_Info_get_nthkey(info, i, key);
        rc_info_value(info, key, 128, value, &present);
        if (!is_plain_word(key) || !is_plain_word(value))
            return false;
        APPEND(text, RC_RECORD_TEXT, "%s%.63s=%.63s", i ? ";" : " info=", key, value);
    }
    return strlen(text) + 1 < RC_RECORD_TEXT;
}

static const char *window_words(const struct window *window, MPI_Info info)
{
    static char text[RC_RECORD_TEXT];
    const struct setting setting = window->setting;
    const bool is_half =
        2 * window->size == trace_header->size && trace_header->size <= RC_REPLAY_RANKS;
    const int ranks = is_half && window->size > 1 ? trace_header->size : window->size;
    const int64_t unit = window_extent(window, window->rank)->unit;

    if (setting.comm_kind == SPAWNED)
        return RC_LEFT_OUT "the window has processes of another job";
    snprintf(text, sizeof text, "ranks=%d window flavour=%s%s%s%s",
             ranks < RC_REPLAY_RANKS ? ranks : RC_REPLAY_RANKS, flavour_names[setting.flavour],
             ranks > window->size ? " comm=siblings" : "",
             setting.flavour == CREATE && setting.skewed && (unit == 1 || unit == 2 || unit == 4)
                 ? " skewed=1"
                 : "",
             window->flags >> RC_FLAG_NO_LOCKS & 1 ? " hint=no_locks" : "");
    if (setting.flavour != DYNAMIC && unit > 1)
        APPEND(text, sizeof text, " unit_bytes=%" PRId64, unit);
    return add_hints(text, info) ? text
                                 : RC_LEFT_OUT
               "the window's hints are too long, or not plain words";
}

static struct rc_trace_record *window_record_for(const struct call_site *site, const char *words)
{
    static struct map records = MAP_OF(uint64_t[2], struct rc_trace_record *);
    struct rc_trace_record **record =
        map_at(&records, (uint64_t[]){(uintptr_t)site->caller, hash_text(words)});

    if (!*record)
        *record = trace_add(site, RC_RECORD_WINDOW, words);
    return *record;
}

void recording_window(const struct call_site *site, struct window *window, MPI_Info info)
{
    window->recording.kind = window_record_for(site, window_words(window, info));
    window->recording.kind->count++;
}

/* Libraries register whole pages, and limit how many registrations a window has. So regions that
 * start on one page count as one. */
void recording_attach(const struct call_site *site, struct window *window, const void *base)
{
    static struct map window_of_page = MAP_OF(uint64_t, uint64_t);
    struct recording *recording = &window->recording;
    uint64_t *last_window = map_at(&window_of_page, &(uint64_t){(uintptr_t)base / PAGE_BYTES});

    recording->pages += *last_window != window->number;
    *last_window = window->number;
    const uint64_t pages = recording->pages < window->regions ? recording->pages : window->regions;
    if (pages < 2)
        return;
    if (!recording->attached)
        recording->attached = window_record_for(site, recording->kind->text);
    if (pages - 1 > recording->attached->bytes)
        recording->attached->bytes = pages - 1;
}

enum { WORDS_BYTES = RC_SIDE_COUNT * (MOST_RECIPE_BYTES + 128) + 128 };

/* The words for a side need a datatype unless it is just the `elements` that the call moves. */
static bool add_side(char text[WORDS_BYTES], const char *layout_key, const char *type_key,
                     const struct side *side, uint64_t elements)
{
    const char *recipe = recipe_of(side->type).text;
    const char *layout = shape_of(side->type)->layout;

    if (layout && elements > 0 && side->address == MPI_BOTTOM && strcmp(layout_key, "layout") != 0)
        layout = "bottom";
    if (recipe && layout)
        APPEND(text, WORDS_BYTES, " %s=%s", layout_key, layout);
    if (recipe && (layout || elements == 0 || (uint64_t)side->count != elements))
        APPEND(text, WORDS_BYTES, " %s=%lldx%s", type_key, (long long)side->count, recipe);
    return recipe != NULL;
}

static bool has_origin(const struct access *access)
{
    return access->effect != RC_READS && access->op != MPI_NO_OP;
}

/* A type of several kinds of element is checked byte by byte. */
static const char *call_words(const struct access *access, const char *words)
{
    static char text[WORDS_BYTES];
    const struct side *sender = has_origin(access) ? &access->origin : &access->target;
    const struct rc_type *element = shape_of(access->target.type)->element;
    const uint64_t bytes =
        (uint64_t)times(sender->count, (int64_t)shape_of(sender->type)->runs.bytes);
    const uint64_t elements = bytes / (element ? element->extent : 1);

    if (access->rank == MPI_PROC_NULL)
        return RC_LEFT_OUT "a call to MPI_PROC_NULL has no data to check";
    if (elements >= RC_REPLAY_ELEMENTS)
        return RC_LEFT_OUT "the call is too large";
    if (bytes > 0 && (shape_of(sender->type)->element != element ||
                      (access->fetches && shape_of(access->result.type)->element != element)))
        return RC_LEFT_OUT "the sides of the call have different types of element";
    snprintf(text, sizeof text, "region type=%s count=%" PRIu64, element ? element->name : "byte",
             elements);
    bool is_whole = add_side(text, "layout", "datatype", &access->target, elements);
    APPEND(text, sizeof text, " step %s", words);
    if (has_origin(access))
        is_whole &= add_side(text, "origin", "origin_datatype", &access->origin, elements);
    if (access->fetches)
        is_whole &= add_side(text, "result", "result_datatype", &access->result, elements);
    return is_whole ? text : RC_LEFT_OUT "a datatype is unknown, or its description is too long";
}

uint64_t recording_call(const struct call_site *site, struct window *window,
                        const struct access *access, const char *words, struct variants *variants)
{
    static size_t text_bytes;
    const struct key {
        const struct variants *variants;
        const struct rc_trace_record *window;
        int64_t counts[RC_SIDE_COUNT];
        uint64_t types[RC_SIDE_COUNT];
    } key = {variants,
             window->recording.kind,
             {access->origin.count, access->target.count, access->result.count},
             {has_origin(access) ? recipe_of(access->origin.type).hash : 0,
              recipe_of(access->target.type).hash,
              access->fetches ? recipe_of(access->result.type).hash : 0}};
    static struct map calls = MAP_OF(struct key, uint64_t);
    const uint64_t *known = map_find(&calls, &key);

    if (known)
        return *known;
    if (variants->count == MOST_VARIANTS || text_bytes > MOST_TEXT_BYTES) {
        if (!variants->left_out)
            variants->left_out =
                trace_add(site, RC_RECORD_CALL,
                          RC_LEFT_OUT
                          "only the first of its many sizes and datatypes were replayed")
                    ->id;
        return variants->left_out;
    }
    const char *text = call_words(access, words);

    variants->count++;
    text_bytes += strlen(text) + RC_RECORD_TEXT;
    window->recording.has_new_call = true;
    return *(uint64_t *)map_at(&calls, &key) = trace_add(site, RC_RECORD_CALL, text)->id;
}
