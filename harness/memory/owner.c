#include "harness/memory/owner.h"

#include "harness/base/definitions.h"
#include "harness/base/files.h"

#include <stdlib.h>
#include <string.h>

struct rule {
    const char *name;
    const char *part;
    struct strings objects;
    struct strings functions;
    struct strings sources;
};

struct rules {
    VECTOR_OF(struct rule);
};

static struct rules rules_of(const char *kind)
{
    const struct blocks blocks = definitions_of(kind);
    struct rules rules = {0};

    FOR_EACH (block, &blocks)
        PUSH(&rules, (struct rule){block->head.value, block_value(block, "part"),
                                   block_words(block, "object"), block_words(block, "function"),
                                   block_words(block, "source")});
    free(blocks.items);
    return rules;
}

static bool names_match(const struct rule *rule, const struct frame *frame)
{
    return any_matches(&rule->functions, frame->function) ||
           (frame->source && any_matches(&rule->sources, base_name(frame->source)));
}

static bool object_matches(const struct rule *rule, const struct frame *frame)
{
    return frame->object && any_matches(&rule->objects, base_name(frame->object));
}

static unsigned roles_of(const struct frame *frame)
{
    static const char *const names[] = {"wrapper",   "load",     "init",   "finalize", "once",
                                        "thread",    "setup",    "maker",  "lender",   "relay",
                                        "allocator", "dispatch", "helper", "driver"};
    static struct rules rules;
    unsigned roles = 0;

    if (rules.count == 0)
        rules = rules_of("frames");
    FOR_EACH (rule, &rules)
        for (unsigned i = 0; i < COUNT(names); i++)
            if (equal(rule->name, names[i]) &&
                (names_match(rule, frame) || object_matches(rule, frame)))
                roles |= 1U << i;
    return roles;
}

/* "libfoo" from "/usr/lib/libfoo-1.2.so.3", and NULL for an executable. */
static const char *library_name(const char *object)
{
    return object ? regex_first("^(.*[^-0-9.][0-9]*)(-[0-9.]+)?\\.so(\\.[0-9a-z.]*)?$",
                                base_name(object))
                  : NULL;
}

/* Valgrind loads the executable below all shared objects. In a sanitizer's log the addresses are
 * the kernel's, which puts a position-independent executable at two thirds of the address space, of
 * 47 bits on x86-64 and 48 on aarch64, and shared objects near its top. */
static bool is_executable_address(uint64_t address)
{
    return address < 0x4000000 || (address >= 0x555555554000 && address < 0x660000000000) ||
           (address >= 0xaaaaaaaa0000 && address < 0xab0000000000);
}

/* A frame may lack its object, and one library may be linked into another, so function and source
 * names count too; the earlier rule wins. A shared library that no rule knows is its own owner,
 * whatever its functions are called. */
static struct frame_class find_owner(const struct frame *frame)
{
    static struct rules rules;
    const struct rule *by_object = NULL;
    const struct rule *by_name = NULL;

    if (rules.count == 0)
        rules = rules_of("owner");
    FOR_EACH (rule, &rules) {
        if (!by_object && object_matches(rule, frame))
            by_object = rule;
        if (!by_name && names_match(rule, frame))
            by_name = rule;
    }
    if (!by_object && library_name(frame->object))
        return (struct frame_class){.owner = library_name(frame->object)};
    const struct rule *rule = by_name && (!by_object || by_name < by_object) ? by_name : by_object;
    if (rule)
        return (struct frame_class){
            .owner = rule->name, .part = rule->part, .by_name = by_name != NULL};
    const bool in_executable = frame->object || equal(frame->function, "main") ||
                               (frame->function && is_executable_address(frame->address));
    return (struct frame_class){.owner = in_executable ? "program" : NULL};
}

struct frame_class classify_frame(const struct frame *frame)
{
    static struct table positions;
    static struct {
        VECTOR_OF(struct frame_class);
    } known;
    char key[96];

    /* The names are interned, so their addresses stand for them. */
    snprintf(key, sizeof key, "%p %p %p %d", (const void *)frame->function,
             (const void *)frame->object, (const void *)frame->source,
             is_executable_address(frame->address));
    size_t *position = table_at(&positions, key);
    if (!*position) {
        struct frame_class class = find_owner(frame);
        class.roles = roles_of(frame);
        PUSH(&known, class);
        *position = known.count;
    }
    return known.items[*position - 1];
}

bool is_mpi_owner(const char *owner)
{
    return equal(owner, "mpi") || equal(owner, "mpich") || equal(owner, "openmpi");
}
