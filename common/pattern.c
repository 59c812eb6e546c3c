#include "common/pattern.h"

#include <string.h>

enum { MAX_TEXT = 1024 };

const char *rc_pattern_problem(const char *pattern)
{
    bool in_braces = false;

    if (*pattern == '\0')
        return "the pattern is empty";
    for (const char *p = pattern; *p; p++) {
        if (in_braces && (*p == '{' || *p == '*'))
            return "only plain words may stand between { and }";
        if (!in_braces && *p == '}')
            return "} without {";
        if (*p == '{' || *p == '}')
            in_braces = *p == '{';
    }
    return in_braces ? "{ without }" : NULL;
}

/* The places in the text that the pattern read so far can end at. Keeping all of them, rather
 * than backtracking, bounds the time by pattern length times text length. */
struct reach {
    size_t count;
    unsigned short places[MAX_TEXT + 1];
};

static void follow_word(const struct reach *from, const char *text, const char *word, size_t length,
                        bool *reached)
{
    for (size_t i = 0; i < from->count; i++)
        if (strncmp(text + from->places[i], word, length) == 0)
            reached[from->places[i] + length] = true;
}

/* Consumes one piece of the pattern and returns the rest. */
static const char *follow_piece(const struct reach *from, const char *text, size_t length,
                                const char *piece, bool *reached)
{
    if (*piece == '*') {
        memset(reached + from->places[0], true, length + 1 - from->places[0]);
        return piece + 1;
    }
    if (*piece != '{') {
        const size_t span = strcspn(piece, "*{");
        follow_word(from, text, piece, span, reached);
        return piece + span;
    }
    do {
        const size_t span = strcspn(++piece, ",}");
        follow_word(from, text, piece, span, reached);
        piece += span;
    } while (*piece == ',');
    return *piece ? piece + 1 : piece;
}

static bool match(const char *pattern, const char *text, bool or_prefix)
{
    /* Most patterns are ruled out by their first few letters. */
    for (size_t i = 0; pattern[i] && pattern[i] != '*' && pattern[i] != '{'; i++)
        if (pattern[i] != text[i])
            return false;
    const size_t length = strlen(text);
    if (length > MAX_TEXT)
        return false;

    struct reach reach;
    reach.count = 1;
    reach.places[0] = 0;
    while (*pattern && reach.count > 0) {
        bool reached[MAX_TEXT + 1];
        memset(reached, false, length + 1);
        pattern = follow_piece(&reach, text, length, pattern, reached);
        reach.count = 0;
        for (size_t place = 0; place <= length; place++)
            if (reached[place])
                reach.places[reach.count++] = (unsigned short)place;
    }
    for (size_t i = 0; i < reach.count; i++)
        if (reach.places[i] == length || (or_prefix && text[reach.places[i]] == '/'))
            return true;
    return false;
}

bool rc_pattern_matches(const char *pattern, const char *text)
{
    return match(pattern, text, false);
}

bool rc_pattern_selects(const char *pattern, const char *id)
{
    return match(pattern, id, true);
}
