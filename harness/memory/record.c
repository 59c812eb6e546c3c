/* What the readers of the different logs have in common. */
#include "harness/memory/record.h"

#include <ctype.h>
#include <string.h>

const char fatal_signal_kind[] = "fatal-signal";
const char valgrind_crashed[] =
    "Valgrind itself crashed or ran out of memory; an invalid write before that is the usual cause";
const char valgrind_lacks_instruction[] =
    "Valgrind met an instruction that it does not know, such as one of AVX-512. That is Valgrind's "
    "limit, not a crash: try a newer one, or build without -march=native";

const char *error_kind(const char *xml_kind)
{
    static const char *const renamed[][2] = {
        {"Leak_DefinitelyLost", "definite"}, {"Leak_IndirectlyLost", "indirect"},
        {"Leak_PossiblyLost", "possible"},   {"Leak_StillReachable", "reachable"},
        {"UninitValue", "uninitialised"},    {"UninitCondition", "uninitialised"},
    };
    struct text kind = {0};

    for (size_t i = 0; i < COUNT(renamed); i++)
        if (equal(xml_kind, renamed[i][0]))
            return renamed[i][1];
    for (const char *p = xml_kind; *p; p++)
        if (isalnum((unsigned char)*p))
            text_add(&kind, "%s%c", p > xml_kind && isupper((unsigned char)*p) ? "-" : "",
                     tolower((unsigned char)*p));
    return text_finish(&kind);
}

const char *address_detail(const char *text)
{
    const char *is = starts_with(text, "Address 0x") ? strstr(text, " is ") : NULL;
    return is ? intern(is + strlen(" is ")) : NULL;
}

const char *error_headline(const char *text)
{
    const char *arguments = strstr(text, "(0x");

    return arguments ? intern_part(text, (size_t)(arguments - text)) : intern(text);
}

/* A pasted log may have no-break spaces. Valgrind's own words are ASCII, so any other byte between
 * them is taken for a blank. */
static const char *past_blanks(const char *text)
{
    while (isspace((unsigned char)*text) || (unsigned char)*text > 0x7f)
        text++;
    return text;
}

static bool take(const char **text, const char *word)
{
    const char *start = past_blanks(*text);

    if (starts_with(start, word))
        *text = start + strlen(word);
    return starts_with(start, word);
}

bool read_amount(const char **text, uint64_t *number)
{
    static const char digits[] = "0123456789";
    const char *next = past_blanks(*text);

    if (!isdigit((unsigned char)*next))
        return false;
    *number = 0;
    do {
        for (; isdigit((unsigned char)*next); next++)
            *number = *number * 10 + (uint64_t)(*next - '0');
        *text = next;
        next = *next && strchr(",.'", *next) ? next + 1 : past_blanks(next);
    } while (strspn(next, digits) == 3);
    /* A later leak check adds how much has changed: "72 (+8)". */
    if (take(text, "(+") || take(text, "(-"))
        *text += strcspn(*text, ")") + (strchr(*text, ')') != NULL);
    return true;
}

uint64_t amount_after(const char *text, const char *words)
{
    const char *start = strstr(text, words);
    uint64_t number = 0;

    if (start && (start += strlen(words)))
        read_amount(&start, &number);
    return number;
}

const char *launcher_tag(const char *line, const char *end)
{
    for (const char *word = line; word < end; word += strcspn(word, " ") + 1) {
        const bool has_bracket = *word == '[';
        const size_t length = has_bracket + strspn(word + has_bracket, "0123456789,");
        const char *stream = memmem(word, strcspn(word, " "), "]<std", strlen("]<std"));
        if (stream)
            return intern_part(word, (size_t)(stream - word));
        if (has_bracket ? word[length] == ']' && length < 9
                        : starts_with(word + length, ": ") && length < 7)
            return intern_part(word, length);
    }
    return "";
}

const char *read_loss(struct record *record, const char *sentence)
{
    uint64_t bytes = 0;
    uint64_t indirect = 0;
    uint64_t blocks = 0;

    if (!read_amount(&sentence, &bytes))
        return NULL;
    if (take(&sentence, "(") &&
        !(read_amount(&sentence, &bytes) && take(&sentence, "direct,") &&
          read_amount(&sentence, &indirect) && take(&sentence, "indirect)")))
        return NULL;
    if (!take(&sentence, "bytes") || !take(&sentence, "in") || !read_amount(&sentence, &blocks))
        return NULL;
    record->bytes = bytes;
    record->indirect_bytes = indirect;
    record->blocks = blocks;
    return sentence;
}
