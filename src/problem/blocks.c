/* Chooses where a convolution is done by overlap-save. Along a *blocked* axis the signal is cut
 * into blocks of the transform's length, which overlap by at least the filter's length less one.
 * Each is convolved in a circle, and gives the `hop` samples of the result into which nothing has
 * wrapped.
 *
 * The choice depends on neither the device, the precision nor the strides, so that a kept spectrum
 * serves any plan of the same shapes. */
#include "problem/description.h"

#include <math.h>

/* Costs are for each point of the transforms, in units of one radix-2 stage. */
static const double ends_cost = 10;      /* of loading, multiplying and storing */
static const double long_line_cost = 20; /* of the further passes of a line that fits no tile */
static const double spill_cost = 12; /* of a member and a spectrum that do not stay in the cache */
static const double edge_factor = 1.15; /* for the passes at the two edges of a blocked axis */

enum {
    TILE_POINTS = 1 << 14,
    CACHED_POINTS = 1 << 21,
    SHORTEST_BLOCK = 256,
    /* Beyond 2^5 times the shortest block that is tried, the overlap is too small to matter. */
    CANDIDATES = 6,
    /* A block of several axes goes through a GPU whole, even if the arrays are on the host. So it
     * has at most so many points, and each has so many bytes of any memory limit. */
    MOST_POINTS = 1 << 24,
    LIMIT_BYTES = 128
};

/* Hops are multiples of up to 32 samples, so that blocks start on the same sectors of memory. */
static int64_t hop_of(int64_t length, int64_t taps) {
    const int64_t unit = length >= 1024 ? 32 : length >= 256 ? 8 : 2;
    const int64_t hop = (length - (taps - 1)) / unit * unit;
    return 2 * hop >= length ? hop : length - (taps - 1);
}

int64_t sf_problem_hop(const sf_problem *problem, int axis) {
    return hop_of(problem->length[axis], problem->side[SUREFFT_FILTER].length[axis]);
}

typedef struct {
    sf_axes blocked;
    int64_t length[SUREFFT_MAX_RANK];
} choice;

typedef struct {
    const surefft_problem *given;
    const sf_problem *problem;
    choice best;
    double cost;
} search;

/* Returns the cost of a member, or infinity if the choice is not allowed. */
static double cost_of(const search *s, const choice *tried) {
    const sf_problem *problem = s->problem;
    double points = 1;
    double blocks = 1;
    double each = ends_cost;
    for (int axis = 0; axis < problem->rank; axis++) {
        const int64_t length = tried->length[axis];
        if (sf_has_axis(problem->transformed, axis)) {
            points *= (double)length;
            each += log2((double)length) + (length > TILE_POINTS ? long_line_cost : 0);
        }
        if (sf_has_axis(tried->blocked, axis)) {
            const int64_t hop = hop_of(length, problem->side[SUREFFT_FILTER].length[axis]);
            blocks *=
                edge_factor * (double)sf_divide_up(problem->side[SUREFFT_RESULT].length[axis], hop);
        }
    }
    const size_t limit = s->given->memory_limit;
    const bool too_large =
        points > MOST_POINTS || (limit > 0 && points * LIMIT_BYTES > (double)limit);
    if (tried->blocked != problem->blocked && too_large &&
        __builtin_popcount(problem->transformed) > 1) {
        return INFINITY;
    }
    return blocks * points * (each + (points > CACHED_POINTS ? spill_cost : 0));
}

/* Of choices that cost the same, that which blocks the earliest axes wins. Its blocks are the
 * fewest runs of a row-major array. */
static void try_axes(search *s, choice tried, int axis) {
    const sf_problem *problem = s->problem;
    if (axis < 0) {
        const double cost = cost_of(s, &tried);
        if (cost < s->cost * 0.999) {
            s->cost = cost;
            s->best = tried;
        }
        return;
    }
    try_axes(s, tried, axis - 1);
    if (!sf_has_axis(problem->transformed, axis) || s->given->lengths[axis] != 0 ||
        problem->rank + __builtin_popcount(tried.blocked) >= SUREFFT_MAX_RANK) {
        return;
    }
    int64_t length = SHORTEST_BLOCK;
    while (length < 4 * problem->side[SUREFFT_FILTER].length[axis]) {
        length *= 2;
    }
    tried.blocked |= 1U << axis;
    for (int i = 0; i < CANDIDATES && 2 * length <= problem->length[axis]; i++, length *= 2) {
        tried.length[axis] = length;
        try_axes(s, tried, axis - 1);
    }
}

void sf_problem_choose_blocks(const surefft_problem *given, sf_problem *problem) {
    choice whole = {problem->blocked, {0}};
    int64_t points = 1;
    for (int axis = 0; axis < problem->rank; axis++) {
        whole.length[axis] = problem->length[axis];
        points =
            sf_product(points, sf_has_axis(problem->transformed, axis) ? whole.length[axis] : 1);
    }
    /* Callbacks see each sample once, which blocks that overlap would not give. */
    if (problem->convolution == SUREFFT_CIRCULAR || points <= TILE_POINTS || given->load ||
        given->store) {
        return;
    }
    search s = {given, problem, whole, INFINITY};
    try_axes(&s, whole, problem->rank - 1);
    problem->blocked = s.best.blocked;
    for (int axis = 0; axis < problem->rank; axis++) {
        problem->length[axis] = s.best.length[axis];
    }
}
