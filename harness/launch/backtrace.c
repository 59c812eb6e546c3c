#include "harness/launch/backtrace.h"

#include "harness/base/files.h"
#include "harness/base/process.h"

#include <inttypes.h>
#include <stdlib.h>

/* One bug crashes many launches at the same place, so each frame is looked up only once. */
static struct table positions;
static struct strings names;

static const char *object_of(const char *frame)
{
    return regex_first("^(.*/.*)\\(\\+0x[0-9a-f]+\\) *$", frame);
}

/* A frame has the address that its call returns to, which may be on the next line. */
static const char *address_of_call(const char *frame)
{
    const uint64_t address = strtoull(regex_first("\\(\\+(0x[0-9a-f]+)\\) *$", frame), NULL, 16);

    return format("%" PRIx64, address - 1);
}

/* Without debug information addr2line gives the nearest exported function, which is mostly the
 * wrong one. It then knows no line. */
static const char *name_from(const char *function, const char *place)
{
    const char *line = regex_first("^([^?]+:[1-9][0-9]*)", place);

    return line ? printable(format(" %s (%s)", function, line)) : "";
}

static void look_up(const char *object, const struct strings *frames)
{
    const char *start[] = {"addr2line", "--functions", "--demangle", "--basenames", "-e", object};
    struct strings words = {0};
    struct strings asked = {0};
    struct text answer = {0};
    const char *complaint = NULL;

    add_all(&words, &(struct strings){start, COUNT(start), COUNT(start)});
    FOR_EACH (frame, frames) {
        if (!equal(object_of(*frame), object))
            continue;
        PUSH(&asked, *frame);
        PUSH(&words, address_of_call(*frame));
    }
    process_answer(&words, &answer, &complaint);
    struct strings lines = split(text_view(&answer), "\n");
    for (size_t i = 0; i < asked.count; i++) {
        const bool answered = lines.count == 2 * asked.count;
        PUSH(&names, answered ? name_from(lines.items[2 * i], lines.items[2 * i + 1]) : "");
        *table_at(&positions, asked.items[i]) = names.count;
    }
    free(lines.items);
    free(asked.items);
    free(words.items);
    text_clear(&answer);
}

const char *backtrace_with_names(const char *backtrace)
{
    struct strings frames = split(backtrace, "\n");
    struct text text = {0};

    FOR_EACH (frame, &frames) {
        if (object_of(*frame) && !table_get(&positions, *frame))
            look_up(object_of(*frame), &frames);
        const size_t position = table_get(&positions, *frame);
        text_add(&text, "%s%s\n", base_name(*frame),
                 position ? *AT_POSITION(&names, position) : "");
    }
    free(frames.items);
    return text_finish(&text);
}
