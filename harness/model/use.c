#include "harness/model/use.h"

#include <stdlib.h>

const char uses_unseen[] = "unseen";
const char uses_cut_short[] = "cut short";

const char *use_name(const struct use *use)
{
    return format("%s at %s", use->call, use->site);
}

const char *uses_text(const struct uses *uses)
{
    struct text text = {0};

    FOR_EACH (use, uses)
        text_add(&text, "%s\t%s\t%s\n", use->call, use->site, use->traits);
    return text_finish(&text);
}

void uses_add(struct uses *uses, const char *text)
{
    struct strings lines = split(text, "\n");

    FOR_EACH (line, &lines) {
        struct strings fields = split(*line, "\t");
        if (fields.count == 3)
            PUSH(uses, (struct use){fields.items[0], fields.items[1], fields.items[2]});
        free(fields.items);
    }
    free(lines.items);
}
