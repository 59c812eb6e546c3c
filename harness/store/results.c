#include "harness/store/results.h"

#include "harness/base/files.h"
#include "harness/store/codec.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void write_item(FILE *file, bool first, json_t *object)
{
    struct text line = {0};

    add_json(&line, object);
    fprintf(file, "%s\n%s", first ? "" : ",", text_view(&line));
    text_clear(&line);
}

/* As one JSON tree, a large run would take ten times the memory. So the file is written and read
 * item by item. */
void results_write(const struct run *run, FILE *file)
{
    struct text header = {0};

    add_json(&header, encode_header(run, RESULTS_FORMAT));
    fprintf(file, "%.*s,\n\"stacks\":[", (int)header.count - 1, text_view(&header));
    text_clear(&header);
    FOR_EACH (stack, &run->stacks)
        write_item(file, stack == run->stacks.items, encode_stack(stack));
    fputs("\n],\n\"results\":[", file);
    FOR_EACH (result, &run->results)
        write_item(file, result == run->results.items,
                   encode_result(run_stack(run, result->transport), result));
    fputs("\n],\n\"findings\":[", file);
    FOR_EACH (finding, &run->findings)
        write_item(file, finding == run->findings.items, encode_judged_finding(finding));
    fputs("\n],\n\"warnings\":[", file);
    FOR_EACH (warning, &run->warnings)
        write_item(file, warning == run->warnings.items, encode_warning(warning));
    fputs("\n]\n}\n", file);
}

struct reader {
    const char *path;
    FILE *file;
    size_t line;
    int pushed_back;
};

static int next_byte(struct reader *reader)
{
    const int byte = reader->pushed_back ? reader->pushed_back : getc_unlocked(reader->file);

    reader->line += byte == '\n' && !reader->pushed_back;
    reader->pushed_back = 0;
    return byte;
}

static _Noreturn void reject(const struct reader *reader, const char *problem)
{
    die(STATUS_USAGE, "%s:%zu: %s", reader->path, reader->line, printable(problem));
}

static bool take(struct reader *reader, int wanted)
{
    int byte = next_byte(reader);

    while (byte != EOF && isspace(byte))
        byte = next_byte(reader);
    if (byte == EOF)
        reject(reader, "the file ends too early");
    reader->pushed_back = byte == wanted ? 0 : byte;
    return byte == wanted;
}

static void expect(struct reader *reader, int wanted)
{
    if (!take(reader, wanted))
        reject(reader, format("expected '%c'", wanted));
}

/* Finds where the value ends, and leaves the parsing to jansson. */
static json_t *read_value(struct reader *reader)
{
    struct text text = {0};
    bool quoted = false;
    bool escaped = false;
    json_error_t error;
    int depth = 0;

    for (int byte; (byte = next_byte(reader)) != EOF;) {
        if (!quoted && depth == 0 && byte && strchr(",:]}", byte)) {
            reader->pushed_back = byte;
            break;
        }
        if (!quoted)
            depth += (byte == '[' || byte == '{') - (byte == ']' || byte == '}');
        quoted = quoted != (byte == '"' && !escaped);
        escaped = quoted && byte == '\\' && !escaped;
        PUSH(&text, (char)byte);
        if (text.count > MAX_INPUT_FILE_BYTES)
            reject(reader, "one value is larger than the limit of 64 MiB");
    }
    json_t *value = json_loadb(text_view(&text), text.count, JSON_DECODE_ANY, &error);
    text_clear(&text);
    if (!value)
        reject(reader, error.text);
    return value;
}

typedef const char *decoder(struct run *run, const json_t *object);

static const char *add_result(struct run *run, const json_t *object)
{
    struct result result = {0};
    const char *problem = decode_result(run, object, &result);

    if (!problem)
        run_put_result(run, &result);
    return problem;
}

/* For the lists whose items refer to stacks. */
static decoder *decoder_for(const char *key)
{
    if (equal(key, "results"))
        return add_result;
    if (equal(key, "findings"))
        return decode_finding;
    return equal(key, "warnings") ? decode_warning : NULL;
}

/* Without a decoder, the items are only passed over. */
static void read_array(struct reader *reader, struct run *run, decoder *decode)
{
    expect(reader, '[');
    if (take(reader, ']'))
        return;
    do {
        json_t *item = read_value(reader);
        const char *problem = decode ? decode(run, item) : NULL;
        json_decref(item);
        if (problem)
            reject(reader, problem);
    } while (take(reader, ','));
    expect(reader, ']');
}

/* Returns false if results came before the stacks that they refer to, and were passed over. */
static bool read_members(struct reader *reader, struct run *run, json_t *header, bool *has_stacks)
{
    bool whole = true;

    expect(reader, '{');
    do {
        json_t *name = read_value(reader);
        const char *key = intern(or_else(json_string_value(name), ""));
        json_decref(name);
        expect(reader, ':');
        if (equal(key, "stacks")) {
            read_array(reader, run, decode_stack);
            *has_stacks = true;
        } else if (decoder_for(key)) {
            whole = whole && *has_stacks;
            read_array(reader, run, whole ? decoder_for(key) : NULL);
        } else {
            json_object_set_new(header, key, read_value(reader));
        }
        if (equal(key, "format") && decode_header(run, header))
            reject(reader, decode_header(run, header));
    } while (take(reader, ','));
    expect(reader, '}');
    return whole;
}

struct run results_read(const char *path)
{
    struct reader reader = {.path = path, .file = fopen(path, "re")};
    struct run run = {.directory = directory_of(path)};
    json_t *header = json_object();
    bool has_stacks = false;

    if (!reader.file)
        die(STATUS_USAGE, "%s: %s", path, strerror(errno));
    /* A tool that sorts keys puts the stacks last; then a second reading is needed. */
    for (int reading = 0; reading < 2; reading++) {
        rewind(reader.file);
        reader.line = 1;
        if (take(&reader, 0xef) && !(take(&reader, 0xbb) && take(&reader, 0xbf)))
            reject(&reader, "expected '{'");
        if (read_members(&reader, &run, header, &has_stacks))
            break;
    }
    const char *problem =
        or_else(decode_header(&run, header), has_stacks ? NULL : "\"stacks\" is missing");
    if (problem)
        reject(&reader, problem);
    if (run.format > RESULTS_FORMAT)
        reject(&reader, "these results have a later format; use a newer rmacheck");
    json_decref(header);
    fclose(reader.file);
    return run;
}
