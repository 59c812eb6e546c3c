#include "layer/recipe.h"

#include "layer/map.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct kept {
    char *text;
    uint64_t hash;
};

static struct map recipes = MAP_OF(uint64_t, struct kept);

/* A length of MOST_RECIPE_BYTES or more means that the text is lost. */
struct draft {
    size_t length;
    char text[MOST_RECIPE_BYTES];
};

__attribute__((format(printf, 2, 3))) static void add(struct draft *draft, const char *format, ...)
{
    va_list arguments;

    if (draft->length >= sizeof draft->text)
        return;
    va_start(arguments, format);
    draft->length += (size_t)vsnprintf(draft->text + draft->length,
                                       sizeof draft->text - draft->length, format, arguments);
    va_end(arguments);
}

/* Long lists are mostly regular, so equal steps are written once: 0*3+8 stands for 0,8,16. */
static void add_list(struct draft *draft, const struct list *list)
{
    for (int64_t i = 0, run; i < list->count && draft->length < sizeof draft->text; i += run) {
        const int64_t first = number_at(list->numbers, i);
        const int64_t step =
            i + 1 < list->count ? plus(number_at(list->numbers, i + 1), times(first, -1)) : 0;

        run = 1;
        while (i + run < list->count &&
               number_at(list->numbers, i + run) == plus(first, times(run, step)))
            run++;
        add(draft, "%s%" PRId64, i ? "," : "", first);
        if (run > 2)
            add(draft, "*%" PRId64 "%+" PRId64, run, step);
        else
            run = 1;
    }
}

struct recipe recipe_of(MPI_Datatype type)
{
    const struct kept *kept = map_find(&recipes, &(uint64_t){HANDLE_KEY(type)});

    if (kept)
        return (struct recipe){kept->text, kept->hash};
    const struct shape *shape = shape_of(type);
    const char *name = shape->element && !shape->layout ? shape->element->name : NULL;
    return (struct recipe){name, (uintptr_t)name};
}

void recipe_keep(MPI_Datatype type, const struct construction *construction)
{
    static struct draft draft;

    draft.length = 0;
    add(&draft, "%s(", construction->constructor);
    for (const struct list *list = construction->lists; list->numbers.item_size; list++) {
        add(&draft, "%s", list > construction->lists ? "/" : "");
        add_list(&draft, list);
    }
    for (int64_t i = 0; i < construction->type_count && draft.length < sizeof draft.text; i++) {
        const char *part = recipe_of(construction->types[i]).text;
        if (part)
            add(&draft, ":%s", part);
        else
            draft.length = sizeof draft.text;
    }
    add(&draft, ")%" PRId64, shape_of(type)->extent);
    recipe_forget(type);
    if (draft.length >= sizeof draft.text)
        return;
    *(struct kept *)map_at(&recipes, &(uint64_t){HANDLE_KEY(type)}) = (struct kept){
        memcpy(allocate(draft.length + 1, 1), draft.text, draft.length), hash_text(draft.text)};
}

void recipe_forget(MPI_Datatype type)
{
    const uint64_t key = HANDLE_KEY(type);
    const struct kept *kept = map_find(&recipes, &key);

    if (kept)
        free(kept->text);
    map_remove(&recipes, &key);
}
