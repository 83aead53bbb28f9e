/* Chooses the two digits in which a GPU convolves a long contiguous line. Pairs are costed in the
 * order of a lower bound, until no other can be the cheapest. */
#include "base/integers.h"
#include "base/memo.h"
#include "device/gpu/plan.h"

#include <math.h>
#include <stdlib.h>

/* Returns the instructions of a convolution of two digits, given the sum of their lines' costs.
 * Both digits are done twice, and moving a point three times is worth about 120. Strided lines
 * suffer long before they fill a tile, the more so once 32 of them take more than a third of it,
 * and rows only when they fill it. */
static double convolution_cost(int capacity, int outer, int inner, double line_costs) {
    const double crowding =
        1500.0 * outer + 1500 * fmax(0, outer - capacity / 96.0) + 100.0 * inner;
    return (double)outer * inner * (2 * line_costs + 120 + crowding / capacity);
}

typedef struct {
    int outer, inner;
    double bound; /* its cost is no less */
} digit_pair;

enum {
    MOST_PAIRS = 256
};

static int list_pairs(const sf_target *target, int scalar_bytes, int64_t least,
                      digit_pair pairs[MOST_PAIRS]) {
    const int capacity = sf_gpu_capacity(target, scalar_bytes);
    const double cost_of_bit = sf_recipe_least_bit_cost(target, scalar_bytes);
    int count = 0;
    for (int outer = 16; outer <= capacity / 16; outer = (int)sf_smooth_multiple(outer + 1, 2, 5)) {
        int64_t inner = sf_divide_up(least, outer) - 1;
        for (int tried = 0; tried < 2 && inner < capacity / 3 && count < MOST_PAIRS; tried++) {
            /* Multiples of 16 keep every row of scratch aligned to a cache line. */
            inner = sf_smooth_multiple(inner + 1, 16, 5);
            if (inner < outer) {
                return count;
            }
            const double line_costs = cost_of_bit * log2((double)(outer * inner));
            pairs[count] = (digit_pair){outer, (int)inner,
                                        convolution_cost(capacity, outer, (int)inner, line_costs)};
            count += inner <= capacity / 3;
        }
    }
    return count;
}

static int by_bound(const void *a, const void *b) {
    const digit_pair *first = a;
    const digit_pair *second = b;
    return (first->bound > second->bound) - (first->bound < second->bound);
}

/* Forward and inverse ask for the same lines, and so do many lengths. */
static double digit_cost(const sf_target *target, int scalar_bytes, int length) {
    const int asked[] = {sf_gpu_capacity(target, scalar_bytes), scalar_bytes, length};
    const sf_memo_key key = {"GPU digit", asked, sizeof asked};
    double cost;
    if (!sf_memo_find(key, &cost, sizeof cost)) {
        cost = sf_recipe_line_cost(target, scalar_bytes, length, false);
        sf_memo_keep(key, &cost, sizeof cost);
    }
    return cost;
}

void sf_gpu_refine_digits(const sf_target *target, int scalar_bytes, int64_t least,
                          sf_digits *digits) {
    const int capacity = sf_gpu_capacity(target, scalar_bytes);
    digit_pair pairs[MOST_PAIRS];
    const int count = list_pairs(target, scalar_bytes, least, pairs);
    qsort(pairs, (size_t)count, sizeof *pairs, by_bound);
    double best = INFINITY;
    for (const digit_pair *pair = pairs; pair < pairs + count && pair->bound <= best; pair++) {
        const double line_costs = digit_cost(target, scalar_bytes, pair->outer) +
                                  digit_cost(target, scalar_bytes, pair->inner);
        const double cost = convolution_cost(capacity, pair->outer, pair->inner, line_costs);
        if (cost < best) {
            *digits = (sf_digits){2, {pair->outer, pair->inner}};
            best = cost;
        }
    }
}
