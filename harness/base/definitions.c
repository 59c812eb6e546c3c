#include "harness/base/definitions.h"

#include "common/traits.h"
#include "harness/base/embedded.h"
#include "harness/base/ranges.h"

#include <stdlib.h>
#include <string.h>

static const struct block_kind kinds[] = {
    {"library", "title like identify built-on", "", "title identify"},
    {"family", "unnamed-window needs-pmix",
     "evidence prefer absent bypass probe-env scratch-env loopback crowded haste settings-files "
     "control-variables unknown-setting",
     "evidence absent unknown-setting needs-pmix"},
    {"transport",
     "for like provider carrier summary absence untested one-node shared-memory may-equal",
     "versions needs mca env shows", "summary absence"},
    {"variant", "for summary ranks", "versions with quick-with quick when mca env hint shows",
     "summary"},
    {"launcher",
     "identify ranks hosts host-file per-node mca rank-variable list-option remote oversubscribes",
     "flags root-flags local-flags crowded-flags spread spread-env choose host-options "
     "placement-options one-node-job-flags",
     "identify"},
    {"allocation", "read-by job nodes tasks cpus host-file host-pairs", "", ""},
    {"owner", "part", "object function source", ""},
    {"frames", "", "object function source", ""},
    {0},
};

static struct blocks all;

static void require(const struct block *block, const char *key)
{
    if (!block_value(block, key))
        block_reject(block, key, "a %s block needs %s", block->head.key, key);
}

static void check_regex(const struct block *block, const char *key, const char *expression)
{
    if (regex_problem(expression))
        block_reject(block, key, "%s: %s", expression, regex_problem(expression));
}

static void check_shape(const struct block *block, const char *key, const char *shape,
                        const char *example)
{
    FOR_EACH (field, &block->fields)
        if (equal(field->key, key) && !regex_first(shape, field->value))
            die(STATUS_USAGE, "%s:%u: %s takes a value like \"%s\"", block->file, field->line, key,
                example);
}

static void check_values(const struct block *block)
{
    static const char *const flags[] = {"untested", "one-node", "shared-memory", "remote",
                                        "oversubscribes"};
    static const char *const assignments[] = {"env", "spread-env", "crowded", "haste", "probe-env"};

    for (size_t i = 0; i < COUNT(flags); i++)
        block_flag(block, flags[i]);
    for (size_t i = 0; i < COUNT(assignments); i++)
        check_shape(block, assignments[i], "^[A-Za-z_][A-Za-z0-9_]*=", "FI_PROVIDER=tcp");
    if (equal(block->head.key, "transport") || equal(block->head.key, "variant"))
        check_shape(block, "mca", "^[^ ]+ +[^ ]", "btl self,tcp");
    if (equal(block->head.key, "variant"))
        check_shape(block, "ranks", "^[1-9][0-9]{0,3}$", "4");
    check_shape(block, "hint", "^[^ =]{1,63}=[^ ]{1,63}$", "accumulate_ops=same_op");
    check_shape(block, "shows", "^([^ =]+=[^ =]+ *)+$", "btl=tcp wire=tcp");
    check_shape(block, "evidence", "^[^ ]+ +[^ ]", "provider provider: ([a-z]+)");
    check_shape(block, "prefer", "^[^ ]+ +[^ ]+ +[^ ]", "rdma-btl btl osc=rdma");
    check_shape(block, "choose", "^[^ ]+ +[^ ]+ +[^ ]", "mpich pmi2 --mpi=pmi2");
    free(block_ranges(block, "versions").items);
}

static void check_block(const struct block *block)
{
    const char *kind = block->head.key;

    if (!*block->head.value ||
        (!equal(kind, "owner") && !regex_first("^[a-z0-9][a-z0-9_.*-]*$", block->head.value)))
        block_reject(block, NULL, "a %s needs a name of lower-case letters, digits, - and _", kind);
    if (equal(kind, "library") || equal(kind, "launcher"))
        require(block, "identify");
    if (equal(kind, "library"))
        require(block, "like");
    check_values(block);
    FOR_EACH (field, &block->fields) {
        if (equal(field->key, "identify") || equal(field->key, "absent") ||
            equal(field->key, "unknown-setting") || equal(field->key, "needs-pmix"))
            check_regex(block, field->key, field->value);
        if (equal(field->key, "evidence"))
            check_regex(block, field->key, strchr(field->value, ' ') + 1);
        if (regex_first("^(with|quick-with|when|quick)$", field->key) &&
            rc_condition_problem(field->value))
            block_reject(block, field->key, "%s", rc_condition_problem(field->value));
    }
    free(block_patterns(block, "object").items);
    free(block_patterns(block, "function").items);
    free(block_patterns(block, "source").items);
}

static void check_from(size_t first)
{
    for (size_t i = first; i < all.count; i++)
        check_block(&all.items[i]);
}

void definitions_add_file(const char *path)
{
    static struct strings added;
    const size_t first = all.count;

    /* Under "make check", the run of each transport names the same files. */
    if (contains(&added, path))
        return;
    PUSH(&added, path);
    blocks_read(&all, path, kinds);
    check_from(first);
}

static void add_shipped(void)
{
    static bool added;

    if (!added) {
        const size_t first = all.count;
        blocks_parse(&all, "data/*.conf", embedded_definitions, strlen(embedded_definitions),
                     kinds);
        check_from(first);
    }
    added = true;
}

struct blocks definitions_of(const char *kind)
{
    struct blocks found = {0};

    add_shipped();
    FOR_EACH (block, &all)
        if (equal(block->head.key, kind))
            PUSH(&found, *block);
    return found;
}

const struct block *definition_named(const char *kind, const char *name)
{
    add_shipped();
    FOR_EACH (block, &all)
        if (equal(block->head.key, kind) && equal(block->head.value, name))
            return block;
    return NULL;
}
