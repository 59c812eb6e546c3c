/* Ways to lay n elements out in memory: each as an MPI datatype, and again in plain C. */
#ifndef RC_LAYOUT_H
#define RC_LAYOUT_H

#include "support/model/types.h"

/* A multiple of this many elements suits every usual layout. */
enum { RC_LAYOUT_GRANULE = 12 };

/* An uncommitted datatype, and how many of it hold the elements. */
struct rc_shape {
    MPI_Datatype type;
    int count;
};

struct rc_recipe {
    const char *name;
    unsigned granule; /* the number of elements must be a multiple of this */
    /* Where element i of n lies, in elements from the buffer's address. */
    ptrdiff_t (*place)(ptrdiff_t i, ptrdiff_t n);
    int (*instances)(int n);
    MPI_Datatype (*make)(int n, MPI_Datatype old, MPI_Aint extent);
    const char *place_source;
    const char *make_source;
};

struct rc_layout {
    const char *name;
    const struct rc_recipe *recipe; /* NULL for plain elements */
    bool freed_at_once;             /* the datatype is freed as soon as the call returns */
    bool absolute;                  /* passed with MPI_BOTTOM, so not for targets */
};

/* The usual layouts come first. The rare ones after them are not tried against each other. */
enum { RC_PLAIN, RC_VECTOR, RC_BLOCKS = 6, RC_LAYOUT_COUNT = 20, RC_RARE_LAYOUT_COUNT = 25 };
extern const struct rc_layout rc_layouts[RC_LAYOUT_COUNT + RC_RARE_LAYOUT_COUNT];

struct rc_shape rc_layout_build(const struct rc_layout *layout, const struct rc_type *element,
                                int n);
/* The same data as seen from MPI_BOTTOM. Frees `relative`. */
struct rc_shape rc_shape_at_address(struct rc_shape relative, const void *address);

/* The usual layouts, those of them with a derived type, and the rare ones.
 * `field` is origin_layout or the like. */
#define RC_LAYOUTS(name, field) RC_AXIS_SLICE(name, field, rc_layouts, RC_LAYOUT_COUNT)
#define RC_DERIVED_LAYOUTS(name, field) \
    RC_AXIS_SLICE(name, field, rc_layouts + 1, RC_LAYOUT_COUNT - 1)
#define RC_RARE_LAYOUTS(name, field) \
    RC_AXIS_SLICE(name, field, rc_layouts + RC_LAYOUT_COUNT, RC_RARE_LAYOUT_COUNT)

/* Numbers of elements: one that fits any packet, and two that need several. */
struct rc_amount {
    const char *name;
    size_t count;
};
extern const struct rc_amount rc_amounts[3];

#define RC_AMOUNTS RC_AXIS("amount", amount, rc_amounts)

#endif
