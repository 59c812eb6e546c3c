#include "support/runner/covering.h"

#include "support/runtime/check.h"

#include <stdlib.h>

/* Of this many legal points that would cover a combination, the one that covers most is picked.
 * STRIDE is a prime that divides no number of rows, so steps of it reach every point. */
enum { CANDIDATES = 8, STRIDE = 1000003 };
enum { MAX_GOALS = RC_MAX_AXES * (RC_MAX_AXES - 1) / 2 + RC_MAX_PRODUCTS };

/* A set of axes, and which combinations of their rows are covered so far. */
struct goal {
    size_t count;
    size_t axes[RC_MAX_AXES];
    size_t rows[RC_MAX_AXES];
    size_t size;
    /* It has one extra element, which is always true, for the points whose rows take no part in the
     * set. */
    bool *covered;
};

struct search {
    const struct rc_grid *grid;
    struct goal goals[MAX_GOALS];
    size_t goal_count;
    uint64_t random;
};

struct point {
    uint8_t rows[RC_MAX_AXES];
};

bool rc_grid_next(const struct rc_grid *grid, uint8_t point[RC_MAX_AXES])
{
    for (size_t axis = grid->axes; axis-- > 0;) {
        if (point[axis] + 1U < grid->rows[axis]) {
            point[axis]++;
            return true;
        }
        point[axis] = 0;
    }
    return false;
}

uint8_t *rc_grid_mark(const struct rc_grid *grid, const uint8_t point[RC_MAX_AXES])
{
    size_t place = 0;

    for (size_t axis = 0; axis < grid->axes; axis++)
        place = place * grid->rows[axis] + point[axis];
    return &grid->marks[place];
}

static bool *combination_of(const struct goal *goal, const struct point *point)
{
    size_t place = 0;

    for (size_t i = goal->count; i-- > 0;) {
        if (point->rows[goal->axes[i]] >= goal->rows[i])
            return &goal->covered[goal->size];
        place = place * goal->rows[i] + point->rows[goal->axes[i]];
    }
    return &goal->covered[place];
}

/* Goals are kept with the largest first, because the points picked for those cover most of the
 * small ones too. */
static void add_goal(struct search *search, const struct rc_axis_set *axis_set)
{
    struct goal goal = {.size = 1};
    size_t place = search->goal_count++;

    for (size_t axis = 0; axis < search->grid->axes; axis++) {
        if (axis_set->rows[axis] == 0)
            continue;
        goal.axes[goal.count] = axis;
        goal.rows[goal.count++] = axis_set->rows[axis];
        goal.size *= axis_set->rows[axis];
    }
    goal.covered = rc_alloc(goal.size + 1, sizeof *goal.covered);
    goal.covered[goal.size] = true;
    for (; place > 0 && search->goals[place - 1].size < goal.size; place--)
        search->goals[place] = search->goals[place - 1];
    search->goals[place] = goal;
}

static void add_pairs(struct search *search)
{
    for (size_t a = 0; a < search->grid->axes; a++) {
        for (size_t b = a + 1; b < search->grid->axes; b++) {
            struct rc_axis_set pair = {0};
            pair.rows[a] = search->grid->rows[a];
            pair.rows[b] = search->grid->rows[b];
            add_goal(search, &pair);
        }
    }
}

static void note(const struct search *search, const struct point *point)
{
    for (size_t i = 0; i < search->goal_count; i++)
        *combination_of(&search->goals[i], point) = true;
}

static size_t gain_of(const struct search *search, const struct point *point)
{
    size_t gain = 0;

    for (size_t i = 0; i < search->goal_count; i++)
        gain += !*combination_of(&search->goals[i], point);
    return gain;
}

static void set_rows(struct point *point, const struct goal *goal, uint32_t number)
{
    for (size_t i = 0; i < goal->count; i++) {
        point->rows[goal->axes[i]] = (uint8_t)(number % (uint32_t)goal->rows[i]);
        number /= (uint32_t)goal->rows[i];
    }
}

static struct goal other_axes(const struct rc_grid *grid, const struct goal *goal)
{
    struct goal others = {.size = 1};

    for (size_t axis = 0, i = 0; axis < grid->axes; axis++) {
        if (i < goal->count && goal->axes[i] == axis) {
            i++;
            continue;
        }
        others.axes[others.count] = axis;
        others.rows[others.count++] = grid->rows[axis];
        others.size *= grid->rows[axis];
    }
    return others;
}

/* Points that share one combination differ only on the other axes. Returns the distance of each
 * such point from the first of them, in the array of marks. */
static size_t *distances_along(const struct rc_grid *grid, const struct goal *others)
{
    size_t *distances = rc_alloc(others->size, sizeof *distances);
    struct point point = {0};

    for (uint32_t i = 0; i < others->size; i++) {
        set_rows(&point, others, i);
        distances[i] = (size_t)(rc_grid_mark(grid, point.rows) - grid->marks);
    }
    return distances;
}

/* Picks nothing if no rows on the other axes make the point legal. */
static void pick_among(struct search *search, struct point point, const struct goal *others,
                       const size_t *distances)
{
    const uint8_t *first = rc_grid_mark(search->grid, point.rows);
    const size_t step = STRIDE % others->size;
    struct point best = point;
    size_t best_gain = 0;

    search->random = search->random * 6364136223846793005U + 1442695040888963407U;
    size_t at = (size_t)(search->random >> 33) % others->size;
    for (size_t i = 0, seen = 0; i < others->size && seen < CANDIDATES; i++) {
        at = at + step < others->size ? at + step : at + step - others->size;
        if (first[distances[at]] == RC_POINT_ILLEGAL)
            continue;
        seen++;
        set_rows(&point, others, (uint32_t)at);
        const size_t gain = gain_of(search, &point);
        if (gain > best_gain) {
            best = point;
            best_gain = gain;
        }
    }
    if (best_gain > 0) {
        *rc_grid_mark(search->grid, best.rows) = RC_POINT_PICKED;
        note(search, &best);
    }
}

static void reach(struct search *search, const struct goal *goal)
{
    const struct goal others = other_axes(search->grid, goal);
    size_t *distances = NULL;
    struct point point = {0};

    for (uint32_t combination = 0; combination < goal->size; combination++) {
        if (goal->covered[combination])
            continue;
        if (!distances)
            distances = distances_along(search->grid, &others);
        set_rows(&point, goal, combination);
        pick_among(search, point, &others, distances);
    }
    free(distances);
}

void rc_cover(const struct rc_grid *grid, const struct rc_axis_set *axis_sets, size_t count,
              uint64_t seed)
{
    struct search search = {grid, .random = seed};
    const uint8_t *mark = grid->marks;
    struct point point = {0};

    for (size_t i = 0; i < count; i++)
        add_goal(&search, &axis_sets[i]);
    add_pairs(&search);
    do {
        if (*mark != RC_POINT_SPARE && *mark != RC_POINT_ILLEGAL)
            note(&search, &point);
        mark++;
    } while (rc_grid_next(grid, point.rows));
    for (size_t i = 0; i < search.goal_count; i++)
        reach(&search, &search.goals[i]);
    for (size_t i = 0; i < search.goal_count; i++)
        free(search.goals[i].covered);
}
