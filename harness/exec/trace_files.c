#include "harness/exec/trace_files.h"

#include "harness/base/files.h"

#include <stdlib.h>
#include <unistd.h>

/* The file was in the memory of a program that may have written anywhere. */
#define TERMINATE(array) ((array)[sizeof(array) - 1] = '\0')

static void add_record(struct trace_file *file, struct rc_trace_record *record)
{
    TERMINATE(record->call);
    TERMINATE(record->text);
    if (record->kind == RC_RECORD_MODULE)
        PUSH(&file->modules, (struct module){intern(record->text), record->frames[0],
                                             record->frames[1], record->frames[2]});
    else if (record->kind != RC_RECORD_UNUSED && record->kind < RC_RECORD_MORE_TEXT)
        PUSH(&file->records, *record);
}

static void add_file(struct trace_files *files, FILE *stream)
{
    union rc_trace_page page;

    if (fread(&page, sizeof page, 1, stream) != 1 || page.header.pid == 0)
        return;
    TERMINATE(page.header.call);
    TERMINATE(page.header.library);
    PUSH(files, (struct trace_file){.header = page.header});
    while (fread(&page, sizeof page, 1, stream) == 1)
        add_record(LAST(files), &page.record);
}

static int compare_ranks(const void *a, const void *b)
{
    const struct rc_trace_header *x = &((const struct trace_file *)a)->header;
    const struct rc_trace_header *y = &((const struct trace_file *)b)->header;

    if (x->rank != y->rank)
        return x->rank < y->rank ? -1 : 1;
    return (x->pid > y->pid) - (x->pid < y->pid);
}

struct trace_files trace_files_read(const char *directory)
{
    struct strings paths = list_directory(directory, RC_TRACE_SUFFIX);
    struct trace_files files = {0};

    FOR_EACH (path, &paths) {
        FILE *stream = fopen(*path, "re");
        if (!stream)
            continue;
        add_file(&files, stream);
        fclose(stream);
    }
    free(paths.items);
    SORT(&files, compare_ranks);
    return files;
}

void trace_files_remove(const char *directory)
{
    struct strings paths = list_directory(directory, RC_TRACE_SUFFIX);

    FOR_EACH (path, &paths)
        unlink(*path);
    free(paths.items);
}

void trace_files_free(struct trace_files *files)
{
    FOR_EACH (file, files) {
        free(file->modules.items);
        free(file->records.items);
    }
    free(files->items);
}

const struct module *module_at(const struct trace_file *file, uint64_t address)
{
    const struct module *found = NULL;

    /* The last, since a plug-in may take the place of one that was unloaded. */
    FOR_EACH (module, &file->modules)
        if (module->start <= address && address < module->end)
            found = module;
    return found;
}
