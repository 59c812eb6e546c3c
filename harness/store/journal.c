#include "harness/store/journal.h"

#include "harness/base/files.h"
#include "harness/base/gzip.h"
#include "harness/store/codec.h"
#include "harness/store/old_formats.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char begin_line[] = "{\"begin\": 4}";
static const char commit_line[] = "{\"commit\": true}";

const char *journal_path(const char *directory, uint64_t shard)
{
    return path_join(directory, shard ? format("shard-%" PRIu64 ".journal", shard) : "run.journal");
}

/* While a journal is being compressed or unpacked, both files exist, and each is whole. If a kill
 * left both, the plain one is the one that a resumed run has appended to. */
const char *journal_file(const char *path)
{
    if (path_exists(path))
        return path;
    return path_exists(gzip_path(path)) ? gzip_path(path) : NULL;
}

/* Returns false at the end of the file. zlib reads a plain file as well as a compressed one. */
static bool read_line(gzFile file, struct text *line)
{
    char piece[4096];

    line->count = 0;
    while ((line->count == 0 || *LAST(line) != '\n') && gzgets(file, piece, sizeof piece))
        text_add_bytes(line, piece, strlen(piece));
    return line->count > 0;
}

/* A run that was killed at its start leaves an empty journal. */
static bool starts_like_a_journal(const char *path)
{
    gzFile file = gzopen(path, "rbe");
    char start[512] = "";

    gzread(file, start, sizeof start - 1);
    gzclose(file);
    return !*start || starts_with(start + strspn(start, "\xef\xbb\xbf\r\n"), "{\"");
}

struct strings journal_files(const char *path)
{
    const char *const candidates[] = {path, gzip_path(path)};
    struct strings files = {0};

    for (size_t i = 0; i < COUNT(candidates); i++)
        if (path_exists(candidates[i]))
            PUSH(&files, candidates[i]);
    return files;
}

const char *journal_foreign_file(const char *path)
{
    struct strings files = journal_files(path);
    const char *foreign = NULL;

    FOR_EACH (file, &files)
        if (!starts_like_a_journal(*file))
            foreign = *file;
    free(files.items);
    return foreign;
}

struct strings journal_paths(const char *directory)
{
    struct strings entries = list_directory(directory, "");
    struct strings paths = {0};

    FOR_EACH (entry, &entries) {
        const char *name =
            regex_first("^((run|shard-[0-9]+)\\.journal)(\\.gz)?$", base_name(*entry));
        if (name && !journal_foreign_file(path_join(directory, name)))
            add_once(&paths, path_join(directory, name));
    }
    free(entries.items);
    return paths;
}

struct journal journal_open(const char *path)
{
    if (equal(journal_file(path), gzip_path(path)))
        gzip_unpack(path);
    struct journal journal = {
        .path = path, .descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)};

    if (journal.descriptor < 0)
        die(STATUS_UNTRUSTED, "cannot write %s: %s", path, strerror(errno));
    journal_mark_read(&journal);
    return journal;
}

static void add_record(struct journal *journal, const char *kind, json_t *object)
{
    /* A writer that was killed may have left half a line, which the first newline ends. */
    if (journal->group.count == 0)
        text_add(&journal->group, "\n%s\n", begin_line);
    add_json(&journal->group, json_pack("{so}", kind, object));
    text_add_bytes(&journal->group, "\n", 1);
}

void journal_header(struct journal *journal, const struct run *run)
{
    add_record(journal, "run", encode_header(run, JOURNAL_FORMAT));
}

void journal_stack(struct journal *journal, const struct stack *stack)
{
    add_record(journal, "stack", encode_stack(stack));
}

void journal_case(struct journal *journal, const struct test_case *each)
{
    add_record(journal, "case", encode_case(each));
}

void journal_observation(struct journal *journal, const struct observation *observation)
{
    add_record(journal, "result", encode_observation(observation));
}

void journal_origins(struct journal *journal, const struct observation *observation)
{
    add_record(journal, "holds", encode_origins(observation));
}

void journal_finding(struct journal *journal, const struct finding *finding)
{
    add_record(journal, "finding", encode_finding(finding));
}

/* Several processes append to one journal. A single write keeps their groups from mixing. */
void journal_commit(struct journal *journal)
{
    if (journal->group.count == 0)
        return;
    text_add(&journal->group, "%s\n", commit_line);
    errno = ENOSPC;
    if (write(journal->descriptor, journal->group.items, journal->group.count) !=
        (ssize_t)journal->group.count)
        die(STATUS_UNTRUSTED, "cannot write %s: %s; make room, then add --resume", journal->path,
            strerror(errno));
    text_clear(&journal->group);
}

void journal_close(struct journal *journal)
{
    journal_commit(journal);
    close(journal->descriptor);
    gzip_compress(journal->path);
}

/* The records since the last begin line. They count only once the commit line follows. */
struct group {
    struct text lines;
    size_t first_line_number;
    bool is_old;
    struct old_group old;
};

static const char *apply_record(struct run *run, const char *line, struct group *group)
{
    const struct {
        const char *kind;
        const char *(*decode)(struct run *run, const json_t *object);
    } decoders[] = {{"result", group->is_old ? decode_old_result : decode_observation},
                    {"case", decode_case},
                    {"holds", decode_origins},
                    {"finding", decode_finding},
                    {"stack", decode_stack},
                    {"run", decode_header}};
    json_error_t error;
    json_t *record = json_loads(line, 0, &error);
    const char *problem = record ? NULL : intern(error.text);

    for (size_t i = 0; record && i < COUNT(decoders); i++) {
        json_t *object = json_object_get(record, decoders[i].kind);
        if (object && group->is_old)
            old_group_expand(&group->old, decoders[i].kind, object);
        if (object)
            problem = decoders[i].decode(run, object);
    }
    json_decref(record);
    return problem;
}

static void apply_group(struct run *run, struct group *group, const char *path)
{
    size_t line_number = group->first_line_number;

    for (char *line = group->lines.items, *end; line && (end = strchr(line, '\n'));
         line = end + 1) {
        *end = '\0';
        const char *problem = apply_record(run, line, group);
        if (problem)
            die(STATUS_USAGE, "%s:%zu: %s", path, line_number, printable(problem));
        line_number++;
    }
    text_clear(&group->lines);
}

/* Reads the rest of the file and closes it. Returns the offset after the last committed group. */
static off_t read_groups(struct run *run, gzFile file, const char *path)
{
    struct group group = {.first_line_number = 1};
    struct text line = {0};
    off_t end = gztell(file);

    for (size_t number = 1; read_line(file, &line); number++) {
        if (starts_with(line.items, commit_line)) {
            apply_group(run, &group, path);
            end = gztell(file);
        } else if (starts_with(line.items, begin_line) || old_group_begin(&group.old, line.items)) {
            text_clear(&group.lines);
            group.is_old = !starts_with(line.items, begin_line);
            group.first_line_number = number + 1;
        } else if (line.items[strspn(line.items, " \t\r\n")]) {
            text_add_bytes(&group.lines, line.items, line.count);
        }
    }
    gzip_finish_reading(file);
    old_group_free(&group.old);
    text_clear(&group.lines);
    text_clear(&line);
    return end;
}

void journal_read(struct run *run, const char *path)
{
    const char *name = NULL;
    gzFile file = NULL;

    /* Another shard may compress or unpack its journal between our looking and our opening. */
    for (int attempt = 0; attempt < 2 && !file; attempt++) {
        name = or_else(journal_file(path), path);
        file = gzopen(name, "rbe");
    }
    if (!file)
        die(STATUS_USAGE, "%s: %s", name, strerror(errno));
    read_groups(run, file, name);
    complete_old_findings(&run->findings);
}

void journal_mark_read(struct journal *journal)
{
    journal->read_up_to = lseek(journal->descriptor, 0, SEEK_END);
}

void journal_catch_up(struct journal *journal, struct run *run)
{
    gzFile file = gzopen(journal->path, "rbe");

    /* Once gzdirect has seen that the file is plain, gzseek jumps instead of reading up to there.
     */
    if (!file || !gzdirect(file) || gzseek(file, journal->read_up_to, SEEK_SET) < 0)
        die(STATUS_UNTRUSTED, "cannot read %s: %s", journal->path, strerror(errno));
    journal->read_up_to = read_groups(run, file, journal->path);
}
