#include "support/program/recording.h"

#include "support/runtime/check.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *resized(void *block, size_t count, size_t size)
{
    block = realloc(block, count * size);
    if (!block)
        rc_die("out of memory for the recording");
    return block;
}

/* An array grows whenever its length reaches a power of two. */
static void *with_room(void *items, size_t count, size_t size)
{
    return count & (count - 1) ? items : resized(items, 2 * count + 1, size);
}

static void add_words(struct fz_record *record, const char *text)
{
    const size_t length = record->words ? strlen(record->words) : 0;
    const size_t more = strnlen(text, RC_RECORD_TEXT - 1);

    record->words = resized(record->words, length + more + 1, 1);
    *(char *)mempcpy(record->words + length, text, more) = '\0';
}

static void add_page(struct fz_recording *r, const union rc_trace_page *page)
{
    const struct rc_trace_record *record = &page->record;

    if (record->kind == RC_RECORD_EPOCH && page->epoch.head.step_count <= RC_EPOCH_STEPS &&
        page->epoch.head.mode >= 1 && page->epoch.head.mode <= RC_MODE_COUNT) {
        r->epochs = with_room(r->epochs, r->epoch_count, sizeof *r->epochs);
        r->epochs[r->epoch_count++] = page->epoch;
    }
    if (record->kind == RC_RECORD_WINDOW || record->kind == RC_RECORD_CALL) {
        r->records = with_room(r->records, r->record_count, sizeof *r->records);
        r->records[r->record_count++] = (struct fz_record){
            record->id,        NULL, record->count, record->bytes, record->kind == RC_RECORD_WINDOW,
            record->flags != 0};
    } else if (record->kind != RC_RECORD_MORE_TEXT || r->record_count == 0) {
        return;
    }
    add_words(&r->records[r->record_count - 1], record->text);
}

static int compare_ids(const void *a, const void *b)
{
    const struct fz_record *x = a;
    const struct fz_record *y = b;

    return (x->id > y->id) - (x->id < y->id);
}

static int compare_epochs(const void *a, const void *b)
{
    const struct rc_trace_epoch_head *x = a;
    const struct rc_trace_epoch_head *y = b;

    if (x->window_number != y->window_number)
        return x->window_number < y->window_number ? -1 : 1;
    if (x->order != y->order)
        return x->order < y->order ? -1 : 1;
    return (x->rank > y->rank) - (x->rank < y->rank);
}

static int is_trace_file(const struct dirent *entry)
{
    const char *dot = strrchr(entry->d_name, '.');

    return dot && strcmp(dot, RC_TRACE_SUFFIX) == 0;
}

struct fz_recording fz_recording_read(const char *directory)
{
    struct fz_recording recording = {0};
    DIR *folder = opendir(directory);
    union rc_trace_page page;

    if (!folder)
        rc_die("%s: %s", directory, strerror(errno));
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (!is_trace_file(entry))
            continue;
        const int file = openat(dirfd(folder), entry->d_name, O_RDONLY | O_CLOEXEC);
        if (file < 0)
            rc_die("%s/%s: %s", directory, entry->d_name, strerror(errno));
        /* The first page is the header. */
        for (off_t at = sizeof page; pread(file, &page, sizeof page, at) == sizeof page;
             at += (off_t)sizeof page)
            add_page(&recording, &page);
        close(file);
    }
    closedir(folder);
    if (recording.records)
        qsort(recording.records, recording.record_count, sizeof *recording.records, compare_ids);
    if (recording.epochs)
        qsort(recording.epochs, recording.epoch_count, sizeof *recording.epochs, compare_epochs);
    return recording;
}

void fz_recording_free(struct fz_recording *recording)
{
    for (size_t i = 0; i < recording->record_count; i++)
        free(recording->records[i].words);
    free(recording->records);
    free(recording->epochs);
}

const struct fz_record *fz_record_with(const struct fz_recording *recording, uint64_t id)
{
    return recording->records
               ? bsearch(&(struct fz_record){.id = id}, recording->records, recording->record_count,
                         sizeof *recording->records, compare_ids)
               : NULL;
}
