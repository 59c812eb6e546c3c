#include "support/program/datatype.h"

#include "support/runtime/check.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

const struct fz_signature fz_signatures[] = {
    [FZ_PREDEFINED] = {"", "", "", false},
    [FZ_DUP] = {"dup", "MPI_Type_dup", "", false},
    [FZ_CONTIGUOUS] = {"contiguous", "MPI_Type_contiguous", "n", false},
    [FZ_RESIZED] = {"resized", "MPI_Type_create_resized", "aa", false},
    [FZ_VECTOR] = {"vector", "MPI_Type_vector", "nnn", false},
    [FZ_HVECTOR] = {"hvector", "MPI_Type_create_hvector", "nna", true},
    [FZ_INDEXED_BLOCK] = {"indexed_block", "MPI_Type_create_indexed_block", "#nN", false},
    [FZ_HINDEXED_BLOCK] = {"hindexed_block", "MPI_Type_create_hindexed_block", "#nA", true},
    [FZ_INDEXED] = {"indexed", "MPI_Type_indexed", "#NN", false},
    [FZ_HINDEXED] = {"hindexed", "MPI_Type_create_hindexed", "#NA", true},
    [FZ_STRUCT] = {"struct", "MPI_Type_create_struct", "#NA", true},
    [FZ_SUBARRAY] = {"subarray", "MPI_Type_create_subarray", "#NNNo", false},
    [FZ_DARRAY] = {"darray", "MPI_Type_create_darray", "nn#NMDNo", false},
};

enum { MOST_DEPTH = 64, MOST_ITEMS = 1 << 20 };

static const char malformed[] = "a datatype that is not well formed";
static const char too_large[] = "a datatype that spans more than 64 MiB";

/* All that is allocated here is on one list, so that it can be freed at once. */
struct block {
    struct block *next;
    max_align_t bytes[];
};

struct kept_text {
    struct kept_text *next;
    const char *text;
    struct fz_datatype *datatype; /* once it has been parsed */
    unsigned number;
};

static struct block *blocks;
static struct kept_text *texts;

static void *keep(size_t count, size_t size)
{
    struct block *block = rc_alloc(1, sizeof *block + count * size);

    block->next = blocks;
    blocks = block;
    return block->bytes;
}

unsigned fz_text_number(const char *text)
{
    for (const struct kept_text *kept = texts; kept; kept = kept->next)
        if (strcmp(kept->text, text) == 0)
            return kept->number;
    struct kept_text *kept = keep(1, sizeof *kept);
    *kept = (struct kept_text){texts, memcpy(keep(strlen(text) + 1, 1), text, strlen(text)),
                               .number = texts ? texts->number + 1 : 1};
    texts = kept;
    return kept->number;
}

/* It is asked for each element of a buffer, and mostly for the same text as before. */
static struct kept_text *last_found;

static struct kept_text *find_text(unsigned number)
{
    if (!last_found || last_found->number < number)
        last_found = texts;
    while (last_found->number != number)
        last_found = last_found->next;
    return last_found;
}

const char *fz_text_at(unsigned number)
{
    return number ? find_text(number)->text : "";
}

void fz_forget_texts(void)
{
    for (struct block *next; blocks; blocks = next) {
        next = blocks->next;
        free(blocks);
    }
    texts = last_found = NULL;
}

struct parser {
    const char *rest;
    const char *problem;
    int depth;
};

static bool require(struct parser *parser, bool holds, const char *problem)
{
    if (!holds && !parser->problem)
        parser->problem = problem;
    return !parser->problem;
}

static bool take(struct parser *parser, char wanted)
{
    const bool is_there = !parser->problem && *parser->rest == wanted;

    parser->rest += is_there;
    return is_there;
}

static int64_t take_number(struct parser *parser, int64_t most)
{
    char *end = NULL;
    const long long number = strtoll(parser->rest, &end, 10);

    require(parser, end > parser->rest, malformed);
    parser->rest = end;
    return require(parser, -most <= number && number <= most, too_large) ? number : 0;
}

/* Returns its length. Without `items` it only counts. */
static size_t take_items(struct parser *parser, int64_t most, int64_t *items)
{
    size_t length = 0;

    if (strchr("/:)", *parser->rest))
        return 0;
    do {
        const int64_t first = take_number(parser, most);
        const bool is_run = take(parser, '*');
        const int64_t count = is_run ? take_number(parser, MOST_ITEMS) : 1;
        const int64_t step = is_run ? take_number(parser, INT_MAX) : 0;
        for (int64_t i = 0; i < count && require(parser, length < MOST_ITEMS, too_large);
             i++, length++)
            if (items)
                items[length] = first + i * step;
    } while (take(parser, ','));
    return length;
}

static void take_arguments(struct parser *parser, struct fz_node *node)
{
    bool has_array = false;
    size_t count = 0;

    for (const char *kind = fz_signatures[node->constructor].arguments; *kind; kind++) {
        if (*kind == '#')
            continue;
        const int64_t most = tolower(*kind) == 'a' ? INT64_C(1) << 60 : INT_MAX;
        require(parser, count == 0 || take(parser, '/'), malformed);
        struct parser ahead = *parser;
        const size_t length = take_items(&ahead, most, NULL);
        node->lists[count] = keep(length + 1, sizeof(int64_t));
        take_items(parser, most, node->lists[count++]);
        if (isupper(*kind) && !has_array)
            node->length = length;
        has_array = has_array || isupper(*kind);
        require(parser, length == (isupper(*kind) ? node->length : 1), malformed);
    }
}

/* A product that is too large, or has a negative factor, is a problem and gives 0. */
static int64_t product(struct parser *parser, int64_t a, int64_t b)
{
    const bool fits = require(parser, a >= 0 && b >= 0, malformed) &&
                      require(parser, a == 0 || b <= FZ_MOST_SPAN / a, too_large);

    return fits ? a * b : 0;
}

static void add_data(struct parser *parser, struct fz_node *node, const struct fz_node *part,
                     int64_t count)
{
    const int64_t bytes = product(parser, count, part->bytes);

    if (bytes == 0)
        return;
    node->element = node->bytes == 0 || node->element == part->element ? part->element : NULL;
    node->has_padding = node->has_padding || part->has_padding;
    node->bytes += bytes;
    require(parser, node->bytes <= FZ_MOST_SPAN, too_large);
}

/* Every method of distribution is a cyclic one with some length of block. The grid of processes is
 * in C's order, whatever the array's is. */
static struct fz_dimension share_of(const struct fz_node *darray, size_t d)
{
    const int64_t *grid = darray->lists[5];
    const int64_t size = darray->lists[2][d];
    const int64_t method = darray->lists[3][d];
    int64_t block = darray->lists[4][d];
    int64_t rank = darray->lists[1][0];

    for (size_t later = darray->length - 1; later > d; later--)
        rank /= grid[later];
    if (method == MPI_DISTRIBUTE_NONE)
        block = size;
    else if (block == MPI_DISTRIBUTE_DFLT_DARG)
        block = method == MPI_DISTRIBUTE_CYCLIC ? 1 : (size + grid[d] - 1) / grid[d];
    struct fz_dimension share = {size, 0, rank % grid[d] * block, block, block * grid[d]};
    const int64_t left = size - share.first;

    if (left > 0 && block > 0)
        share.count = left / share.period * block +
                      (left % share.period < block ? left % share.period : block);
    return share;
}

/* Returns the number of parts that the type takes of the array. */
static int64_t measure_array(struct parser *parser, struct fz_node *node)
{
    const bool is_darray = node->constructor == FZ_DARRAY;
    const bool in_c_order = node->lists[is_darray ? 6 : 3][0] == MPI_ORDER_C;
    int64_t count = 1;

    node->dimensions = keep(node->length, sizeof *node->dimensions);
    for (size_t d = 0; is_darray && d < node->length; d++)
        require(parser, node->lists[5][d] > 0, malformed);
    for (size_t i = 0; i < node->length && !parser->problem; i++) {
        const size_t d = in_c_order ? node->length - 1 - i : i;
        node->dimensions[i] = is_darray
                                  ? share_of(node, d)
                                  : (struct fz_dimension){node->lists[0][d], node->lists[1][d],
                                                          node->lists[2][d], 1, 1};
        count = product(parser, count, node->dimensions[i].count);
    }
    return count;
}

static void measure(struct parser *parser, struct fz_node *node)
{
    int64_t count = 1;

    if (node->constructor >= FZ_INDEXED && node->constructor <= FZ_STRUCT) {
        node->ends = keep(node->length, sizeof *node->ends);
        for (size_t i = 0; i < node->length; i++) {
            add_data(parser, node, node->parts[i % node->part_count], node->lists[0][i]);
            node->ends[i] = node->bytes;
        }
        return;
    }
    if (node->constructor == FZ_CONTIGUOUS)
        count = node->lists[0][0];
    else if (node->constructor == FZ_VECTOR || node->constructor == FZ_HVECTOR)
        count = product(parser, node->lists[0][0], node->lists[1][0]);
    else if (node->constructor == FZ_INDEXED_BLOCK || node->constructor == FZ_HINDEXED_BLOCK)
        count = product(parser, node->lists[0][0], (int64_t)node->length);
    else if (node->constructor >= FZ_SUBARRAY)
        count = measure_array(parser, node);
    add_data(parser, node, node->parts[0], count);
}

static bool is_word(const char *name, const char *start, size_t length)
{
    return strlen(name) == length && strncmp(name, start, length) == 0;
}

static void take_name(struct parser *parser, struct fz_node *node)
{
    const size_t length = strcspn(parser->rest, "(:)");

    for (const struct rc_type *type = rc_types; type < rc_types + RC_TYPE_COUNT; type++)
        if (is_word(type->name, parser->rest, length))
            *node = (struct fz_node){
                type, .extent = (int64_t)type->extent, .bytes = (int64_t)type->extent,
                .has_padding =
                    (size_t)type->fields[0].width + type->fields[1].width < type->extent};
    for (enum fz_constructor i = FZ_DUP; i < FZ_CONSTRUCTOR_COUNT; i++)
        if (is_word(fz_signatures[i].name, parser->rest, length))
            node->constructor = i;
    parser->rest += length;
    require(parser, node->element || (node->constructor != FZ_PREDEFINED && take(parser, '(')),
            malformed);
}

/* NOLINTBEGIN(misc-no-recursion): a datatype is a tree, and MOST_DEPTH bounds it. */
static struct fz_node *take_type(struct parser *parser)
{
    struct fz_node *node = keep(1, sizeof *node);

    take_name(parser, node);
    if (node->constructor == FZ_PREDEFINED ||
        !require(parser, parser->depth < MOST_DEPTH, "a datatype of more than 64 levels"))
        return node;
    take_arguments(parser, node);
    node->part_count = node->constructor == FZ_STRUCT ? node->length : 1;
    node->parts = keep(node->part_count, sizeof(struct fz_node *));
    parser->depth++;
    for (size_t i = 0; i < node->part_count && require(parser, take(parser, ':'), malformed); i++)
        node->parts[i] = take_type(parser);
    parser->depth--;
    require(parser, take(parser, ')'), malformed);
    node->extent = take_number(parser, INT_MAX);
    if (!parser->problem)
        measure(parser, node);
    return node;
}

/* These give where a byte of the data lies. They wrap around, so that no text can make them
 * overflow. */
static uint64_t offset_in(const struct fz_node *node, int64_t byte);

static uint64_t offset_in_run(const struct fz_node *node, int64_t byte)
{
    return (uint64_t)(byte / node->bytes * node->extent) + offset_in(node, byte % node->bytes);
}

static uint64_t offset_in_array(const struct fz_node *node, int64_t byte)
{
    const struct fz_node *part = node->parts[0];
    uint64_t offset = offset_in(part, byte % part->bytes);
    uint64_t stride = (uint64_t)part->extent;
    int64_t rest = byte / part->bytes;

    for (const struct fz_dimension *d = node->dimensions; d < node->dimensions + node->length;
         d++) {
        const int64_t index = rest % d->count;
        offset += (uint64_t)(d->first + index / d->block * d->period + index % d->block) * stride;
        stride *= (uint64_t)d->size;
        rest /= d->count;
    }
    return offset;
}

static size_t block_with(const struct fz_node *node, int64_t byte)
{
    size_t low = 0;

    for (size_t high = node->length - 1; low < high;) {
        const size_t middle = (low + high) / 2;
        if (node->ends[middle] <= byte)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint64_t offset_in(const struct fz_node *node, int64_t byte)
{
    if (node->constructor == FZ_PREDEFINED)
        return (uint64_t)byte;
    if (node->dimensions)
        return offset_in_array(node, byte);
    const struct fz_node *part = node->parts[0];
    const uint64_t unit = fz_signatures[node->constructor].in_bytes ? 1 : (uint64_t)part->extent;

    if (node->ends) {
        const size_t block = block_with(node, byte);
        return (uint64_t)node->lists[1][block] * unit +
               offset_in_run(node->parts[block % node->part_count],
                             byte - (block ? node->ends[block - 1] : 0));
    }
    if (node->constructor < FZ_VECTOR)
        return offset_in_run(part, byte);
    const bool is_vector = node->constructor <= FZ_HVECTOR;
    const int64_t block_bytes = node->lists[is_vector][0] * part->bytes;
    const int64_t block = byte / block_bytes;
    const uint64_t start =
        is_vector ? (uint64_t)block * (uint64_t)node->lists[2][0] : (uint64_t)node->lists[1][block];

    return start * unit + offset_in_run(part, byte % block_bytes);
}
/* NOLINTEND(misc-no-recursion) */

int64_t fz_datatype_offset(const struct fz_datatype *datatype, int64_t element)
{
    return (int64_t)offset_in_run(datatype->root, element * datatype->width);
}

/* The model gives each element a value and a slot of its own. */
static const char *survey_elements(struct fz_datatype *d)
{
    const int64_t first = d->elements ? fz_datatype_offset(d, 0) : 0;
    const char *problem = NULL;

    d->low = d->high = first;
    for (int64_t i = 0, end = 0; i < d->elements; i++) {
        const int64_t offset = fz_datatype_offset(d, i);
        if ((uint64_t)offset - (uint64_t)first + FZ_MOST_SPAN > 2 * (uint64_t)FZ_MOST_SPAN ||
            offset > INT64_MAX / 2)
            return too_large;
        d->pieces += i == 0 || offset != end;
        end = offset + d->width;
        d->low = offset < d->low ? offset : d->low;
        d->high = offset + d->width > d->high ? offset + d->width : d->high;
    }
    if (d->high - d->low > FZ_MOST_SPAN)
        return too_large;
    const size_t slots = (size_t)((d->high - d->low) / d->width) + 1;
    bool *taken = rc_alloc(slots, sizeof *taken);

    for (int64_t i = 0; i < d->elements && !problem; i++) {
        const int64_t distance = fz_datatype_offset(d, i) - d->low;
        if (distance % d->width != 0)
            problem = "a datatype whose elements are not a whole number of elements apart";
        else if (taken[distance / d->width])
            problem = "a datatype whose elements overlap";
        taken[distance / d->width] = true;
    }
    free(taken);
    return problem;
}

static struct fz_datatype parse(const char *text)
{
    struct parser parser = {.rest = text};
    struct fz_datatype d = {.instances = take_number(&parser, INT_MAX)};

    require(&parser, take(&parser, 'x'), malformed);
    d.root = take_type(&parser);
    require(&parser, !*parser.rest, malformed);
    require(&parser, d.root->element || !d.root->has_padding,
            "a datatype that mixes a padded pair with other elements");
    d.width = d.root->element ? (int64_t)d.root->element->extent : 1;
    d.elements = product(&parser, d.instances, d.root->bytes) / d.width;
    d.problem = parser.problem ? parser.problem : survey_elements(&d);
    return d;
}

const struct fz_datatype *fz_datatype_at(unsigned number)
{
    struct kept_text *kept = find_text(number);

    if (!kept->datatype) {
        kept->datatype = keep(1, sizeof *kept->datatype);
        *kept->datatype = parse(kept->text);
    }
    return kept->datatype;
}
