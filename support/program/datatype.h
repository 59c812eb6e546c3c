/* Datatypes as a real program made them, such as "3xvector(4/1/2:int)28". docs/fuzzing.md has the
 * syntax. The layer writes them; here they are parsed, and their elements are placed in plain C. */
#ifndef FZ_DATATYPE_H
#define FZ_DATATYPE_H

#include "support/model/types.h"

/* A program is plain data, so it has a text as a number, from 1. The texts last until they are
 * forgotten, and so does all that is parsed from them. */
unsigned fz_text_number(const char *text);
const char *fz_text_at(unsigned number);
void fz_forget_texts(void);

enum fz_constructor {
    FZ_PREDEFINED,
    FZ_DUP,
    FZ_CONTIGUOUS,
    FZ_RESIZED,
    FZ_VECTOR,
    FZ_HVECTOR,
    FZ_INDEXED_BLOCK,
    FZ_HINDEXED_BLOCK,
    FZ_INDEXED,
    FZ_HINDEXED,
    FZ_STRUCT,
    FZ_SUBARRAY,
    FZ_DARRAY,
    FZ_CONSTRUCTOR_COUNT
};

/* `arguments` has a letter for each that is a number, in MPI's order: n is an int, a an MPI_Aint
 * and o an order. N, A, M and D are arrays of ints, of MPI_Aints, and of methods and lengths of
 * distribution. # is the length of the arrays, which the text leaves out. */
extern const struct fz_signature {
    const char *name;
    const char *function;
    const char *arguments;
    bool in_bytes; /* its strides or starts, which otherwise count extents */
} fz_signatures[FZ_CONSTRUCTOR_COUNT];

/* The part of an array's dimension that a type takes: `count` indexes, in blocks that start at
 * `first` and come every `period`. */
struct fz_dimension {
    int64_t size;
    int64_t count;
    int64_t first;
    int64_t block;
    int64_t period;
};

enum { FZ_MOST_LISTS = 7, FZ_MOST_SPAN = 1 << 26 };

struct fz_node {
    const struct rc_type *element; /* NULL if it has none, or several kinds */
    int64_t *lists[FZ_MOST_LISTS]; /* one for each argument */
    size_t length;                 /* of those that are arrays */
    struct fz_node **parts;        /* one; a struct has `length` */
    size_t part_count;
    int64_t *ends; /* the bytes of data up to the end of each block, if it lists them */
    struct fz_dimension *dimensions; /* of an array, from the one whose elements are neighbours */
    int64_t extent;
    int64_t bytes; /* of data, with the padding of pairs */
    enum fz_constructor constructor;
    bool has_padding;
};

/* How many numbers the node has for an argument with that letter. */
static inline size_t fz_argument_length(const struct fz_node *node, char kind)
{
    return kind >= 'A' && kind <= 'Z' ? node->length : 1;
}

/* One side of a call. If it has several kinds of element, each of its bytes counts as an element.
 */
struct fz_datatype {
    const char *problem; /* why no program can use it; the rest is then not set */
    const struct fz_node *root;
    int64_t instances;
    int64_t width;    /* of an element */
    int64_t elements; /* in all instances */
    int64_t pieces;   /* contiguous runs of them */
    int64_t low;      /* the bytes from the buffer's address that they span */
    int64_t high;
};

const struct fz_datatype *fz_datatype_at(unsigned number);

/* In bytes from the buffer's address. */
int64_t fz_datatype_offset(const struct fz_datatype *datatype, int64_t element);

/* datatype_build.c. Not committed. `shift` is added to the starts in bytes that its last
 * constructor lists. */
MPI_Datatype fz_datatype_build(const struct fz_node *node, MPI_Aint shift);

#endif
