#include "support/catalog.h"
#include "support/fuzz/program.h"
#include "support/transfer.h"

#include <string.h>

static bool is_test(const struct rc_entry *entry, const char *name)
{
    return strcmp(entry->test->name, name) == 0;
}

static struct fz_form form_of(const struct rc_layout *layout, bool is_used)
{
    return (struct fz_form){layout && is_used ? (unsigned)(layout - rc_layouts) : 0, 0};
}

static struct fz_program program_of(const struct rc_case *c, const struct rc_transfer *t)
{
    const struct rc_call *call = t->call;

    return (struct fz_program){
        2,
        1,
        1,
        1,
        1,
        .windows = {{.flavour = (unsigned)(c->flavour - rc_flavours)}},
        .epochs = {{.mode = t->sync->mode}},
        .regions = {{.rank = 1,
                     .type = (unsigned)(t->type - rc_types),
                     .form = form_of(t->target_layout, true)}},
        .steps = {{.call = (unsigned)(call - rc_calls),
                   .op = call->effect == RC_ACCUMULATES ? (unsigned)(t->op - rc_ops) : 0,
                   .origin = form_of(t->origin_layout, call->effect != RC_READS),
                   .result = form_of(t->result_layout, call->fetches)}},
    };
}

static void visit_finishes(struct fz_program p, bool early, fz_visitor *visit)
{
    for (unsigned finish = 0; finish < (early ? FZ_FINISH_COUNT : 1); finish++) {
        p.steps[0].finish = finish;
        if (!fz_broken_rule(&p))
            visit(&p);
    }
}

static void visit_counts(const struct rc_entry *entry, struct fz_program p, size_t count,
                         fz_visitor *visit)
{
    const bool early = is_test(entry, "c_requests") || is_test(entry, "c_flush");
    const size_t elements = count / rc_types[p.regions[0].type].extent;
    const size_t sizes[] = {elements - 1, elements, elements + 3, (elements + elements / 2) | 1};

    p.regions[0].count = (unsigned)count;
    visit_finishes(p, early, visit);
    for (size_t i = 0; is_test(entry, "c_sizes") && i < RC_COUNT(sizes); i++) {
        p.regions[0].count = (unsigned)sizes[i];
        visit_finishes(p, early, visit);
    }
    p.regions[0].count = 1;
    for (; p.regions[0].first_value < RC_BOUNDARY_PAIRS; p.regions[0].first_value++)
        visit_finishes(p, early, visit);
}

void fz_from_case(const char *id, fz_visitor *visit)
{
    struct rc_entry entry;

    if (!rc_catalog_find(id, &entry))
        return;

    void (*const run)(const struct rc_case *) = entry.claim->run;
    struct rc_case c = rc_entry_case(&entry);
    const bool placed = run == rc_check_placed_transfer || is_test(&entry, "c_requests") ||
                        (is_test(&entry, "c_flush") && c.call);

    struct fz_program listed;

    if (is_test(&entry, "c_found") && !fz_parse(((const struct fz_choice *)c.row)->text, &listed))
        visit(&listed);
    if (!placed && run != rc_check_values && run != rc_check_transfer &&
        !is_test(&entry, "c_sizes"))
        return;
    rc_case_fill_defaults(&c);

    struct rc_transfer transfer = placed ? rc_placed_transfer_of(&c) : rc_transfer_of(&c);
    struct fz_program p = program_of(&c, &transfer);

    if (run == rc_check_values)
        transfer.count = RC_LONG_CALL;
    if (c.target != &rc_targets[RC_SELF])
        visit_counts(&entry, p, transfer.count, visit);
    p.regions[0].rank = 0;
    if (c.target != &rc_targets[RC_PEER])
        visit_counts(&entry, p, transfer.count, visit);
}
