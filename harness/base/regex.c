/* The part of text.h about regular expressions. */
#include "harness/base/text.h"

#include <regex.h>
#include <stdint.h>
#include <stdlib.h>

const char *regex_problem(const char *expression)
{
    char message[128];
    regex_t regex;
    const int status = regcomp(&regex, expression, REG_EXTENDED | REG_NEWLINE);

    if (status == 0) {
        regfree(&regex);
        return NULL;
    }
    regerror(status, &regex, message, sizeof message);
    return intern(message);
}

/* Compiling an expression takes far longer than matching it, and the same few are used for every
 * failure, so they are cached. Returns NULL for a bad expression. */
static const regex_t *compiled(const char *expression)
{
    static struct table positions;
    static struct {
        VECTOR_OF(regex_t *);
    } all;
    size_t *position = table_at(&positions, expression);

    if (!*position) {
        regex_t *regex = allocate(1, sizeof *regex);
        if (regcomp(regex, expression, REG_EXTENDED | REG_NEWLINE) != 0) {
            free(regex);
            return NULL;
        }
        PUSH(&all, regex);
        *position = all.count;
    }
    return *AT_POSITION(&all, *position);
}

static struct strings matches_up_to(size_t most, const char *expression, const char *text)
{
    struct strings matches = {0};
    regmatch_t groups[2];
    const regex_t *regex = compiled(expression);

    for (int flags = 0; regex && regexec(regex, text, 2, groups, flags) == 0; flags = REG_NOTBOL) {
        const regmatch_t *group = &groups[groups[1].rm_so >= 0];
        add_once(&matches, intern_part(text + group->rm_so, (size_t)(group->rm_eo - group->rm_so)));
        if (groups[0].rm_eo == 0 || matches.count == most)
            break;
        text += groups[0].rm_eo;
    }
    return matches;
}

struct strings regex_matches(const char *expression, const char *text)
{
    return matches_up_to(SIZE_MAX, expression, text);
}

const char *regex_first(const char *expression, const char *text)
{
    struct strings matches = matches_up_to(1, expression, text);
    const char *first = matches.count ? matches.items[0] : NULL;

    free(matches.items);
    return first;
}
