#include "harness/store/journal.h"

#include "harness/base/files.h"
#include "harness/store/codec.h"
#include "harness/store/migration.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char begin_line[] = "{\"begin\": \"ditto\"}\n";
static const char old_begin_line[] = "{\"begin\": true}\n"; /* up to format 2: whole records */
static const char commit_line[] = "{\"commit\": true}\n";

const char *journal_path(const char *directory, uint64_t shard)
{
    return path_join(directory, shard ? format("shard-%" PRIu64 ".journal", shard) : "run.journal");
}

struct strings journal_paths(const char *directory)
{
    struct strings paths = list_directory(directory, ".journal");
    size_t kept = 0;

    FOR_EACH (path, &paths) {
        const char *start = file_start(*path);
        if (regex_first("^(run|shard-[0-9]+)\\.journal$", base_name(*path)) &&
            (!*start || starts_with(start + strspn(start, "\xef\xbb\xbf\r\n"), "{\"")))
            paths.items[kept++] = *path;
    }
    paths.count = kept;
    return paths;
}

struct journal journal_open(const char *path)
{
    const struct journal journal = {
        .path = path, .descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)};

    if (journal.descriptor < 0)
        die(STATUS_UNTRUSTED, "cannot write %s: %s", path, strerror(errno));
    return journal;
}

static void add_record(struct journal *journal, const char *kind, json_t *object)
{
    /* The newline ends whatever half line an earlier writer left. */
    if (journal->group.count == 0)
        text_add(&journal->group, "\n%s", begin_line);
    add_json(&journal->group, json_pack("{so}", kind, ditto_omit(&journal->ditto, kind, object)));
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

void journal_finding(struct journal *journal, const struct finding *finding)
{
    add_record(journal, "finding", encode_finding(finding));
}

/* One write, so that the groups of parallel jobs do not mix. */
void journal_commit(struct journal *journal)
{
    if (journal->group.count == 0)
        return;
    text_add(&journal->group, "%s", commit_line);
    errno = ENOSPC;
    if (write(journal->descriptor, journal->group.items, journal->group.count) !=
        (ssize_t)journal->group.count)
        die(STATUS_UNTRUSTED, "cannot write %s: %s; make room, then add --resume", journal->path,
            strerror(errno));
    text_clear(&journal->group);
    ditto_clear(&journal->ditto);
}

void journal_close(struct journal *journal)
{
    journal_commit(journal);
    close(journal->descriptor);
}

/* A resumed journal may hold both formats, and only the first has verdicts. */
static const char *decode_either(struct run *run, const json_t *object)
{
    struct result result = {0};

    if (!json_object_get(object, "verdict"))
        return decode_observation(run, object);
    const char *problem = decode_result(run, object, &result);
    if (!problem)
        take_journalled_result(run, &result);
    return problem;
}

static const char *apply_record(struct run *run, const char *line, struct ditto *ditto)
{
    static const struct {
        const char *kind;
        const char *(*decode)(struct run *run, const json_t *object);
    } decoders[] = {{"result", decode_either},
                    {"case", decode_case},
                    {"finding", decode_finding},
                    {"stack", decode_stack},
                    {"run", decode_header}};
    json_error_t error;
    json_t *record = json_loads(line, 0, &error);
    const char *problem = record ? NULL : intern(error.text);

    for (size_t i = 0; record && i < COUNT(decoders); i++) {
        json_t *object = json_object_get(record, decoders[i].kind);
        if (object)
            problem = decoders[i].decode(run, ditto_restore(ditto, decoders[i].kind, object));
    }
    json_decref(record);
    return problem;
}

static void apply_group(struct run *run, struct text *group, struct ditto *ditto, const char *path,
                        size_t line_number)
{
    for (char *line = group->items, *end; line && (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        const char *problem = apply_record(run, line, ditto);
        if (problem)
            die(STATUS_USAGE, "%s:%zu: %s", path, line_number, printable(problem));
        line_number++;
    }
    ditto_clear(ditto);
}

static bool is_line(const char *line, const char *wanted)
{
    return strncmp(line, wanted, strlen(wanted) - 1) == 0;
}

void journal_read(struct run *run, const char *path)
{
    FILE *file = fopen(path, "re");
    struct text group = {0};
    struct ditto ditto = {0};
    char *line = NULL;
    size_t size = 0;
    size_t first = 0;

    if (!file)
        die(STATUS_USAGE, "%s: %s", path, strerror(errno));
    for (size_t number = 1; getline(&line, &size, file) > 0; number++) {
        if (is_line(line, commit_line))
            apply_group(run, &group, &ditto, path, first);
        if (is_line(line, commit_line) || is_line(line, begin_line) ||
            is_line(line, old_begin_line)) {
            text_clear(&group);
            ditto.records_are_whole = !is_line(line, begin_line);
            first = number + 1;
        } else if (line[strspn(line, " \t\r\n")]) {
            text_add_bytes(&group, line, strlen(line));
        }
    }
    migrate_findings(&run->findings);
    text_clear(&group);
    free(line);
    fclose(file);
}
