#include "harness/exec/notes.h"

#include "harness/base/files.h"

#include <stdlib.h>
#include <unistd.h>

/* The file was in the memory of a program that may have written anywhere. */
#define TERMINATE(array) ((array)[sizeof(array) - 1] = '\0')

static void add_note(struct notebook *notebook, struct rc_note *note)
{
    TERMINATE(note->call);
    TERMINATE(note->text);
    if (note->kind == RC_NOTE_MODULE)
        PUSH(&notebook->modules, (struct module){intern(note->text), note->frames[0],
                                                 note->frames[1], note->frames[2]});
    else if (note->kind != RC_NOTE_UNUSED)
        PUSH(&notebook->notes, *note);
}

static void add_notebook(struct notebooks *notebooks, FILE *file)
{
    union rc_note_page page;

    if (fread(&page, sizeof page, 1, file) != 1 || page.book.pid == 0)
        return;
    TERMINATE(page.book.call);
    TERMINATE(page.book.library);
    PUSH(notebooks, (struct notebook){.book = page.book});
    while (fread(&page, sizeof page, 1, file) == 1)
        add_note(LAST(notebooks), &page.note);
}

static int compare_ranks(const void *a, const void *b)
{
    const struct rc_notebook *x = &((const struct notebook *)a)->book;
    const struct rc_notebook *y = &((const struct notebook *)b)->book;

    if (x->rank != y->rank)
        return x->rank < y->rank ? -1 : 1;
    return (x->pid > y->pid) - (x->pid < y->pid);
}

struct notebooks notebooks_take(const char *directory)
{
    struct strings paths = list_directory(directory, RC_NOTES_SUFFIX);
    struct notebooks notebooks = {0};

    FOR_EACH (path, &paths) {
        FILE *file = fopen(*path, "re");
        if (!file)
            continue;
        add_notebook(&notebooks, file);
        fclose(file);
        unlink(*path);
    }
    free(paths.items);
    SORT(&notebooks, compare_ranks);
    return notebooks;
}

void notebooks_free(struct notebooks *notebooks)
{
    FOR_EACH (notebook, notebooks) {
        free(notebook->modules.items);
        free(notebook->notes.items);
    }
    free(notebooks->items);
}

const struct module *module_at(const struct notebook *notebook, uint64_t address)
{
    const struct module *found = NULL;

    /* The last, since a plug-in may take the place of one that was unloaded. */
    FOR_EACH (module, &notebook->modules)
        if (module->start <= address && address < module->end)
            found = module;
    return found;
}
