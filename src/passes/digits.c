/* Chooses the digits of a long line. */

#include "base/integers.h"
#include "butterfly/butterfly.h"
#include "passes/planner.h"

#include <math.h>

int64_t sf_digits_product(const sf_digits *digits, int first, int end) {
    int64_t product = 1;
    for (int d = first; d < end; d++) {
        product *= digits->length[d];
    }
    return product;
}

int64_t sf_line_room(int64_t length) {
    /* Past 1024, neighbouring lengths with primes up to 7 are less than 6 % apart. */
    return sf_rough_part(length, SF_MAX_PRIME_RADIX) == 1 ? length : length * 17 / 8 + 16;
}

int64_t sf_smooth_length(int64_t least) {
    return sf_smooth_multiple(least, 64, 5);
}

/* Deals the primes out, the largest first, each to the digit that takes least room so far. */
static sf_digits deal(const int *primes, int prime_count, int count) {
    sf_digits digits = {.count = count};
    for (int d = 0; d < count; d++) {
        digits.length[d] = 1;
    }
    for (int i = prime_count - 1; i >= 0; i--) {
        const int64_t length = digits.length[count - 1] * primes[i];
        int place = count - 1;
        for (; place > 0 && sf_line_room(digits.length[place - 1]) < sf_line_room(length);
             place--) {
            digits.length[place] = digits.length[place - 1];
        }
        digits.length[place] = length;
    }
    return digits;
}

/* In sweeps: one for each pass, and more as a line fills a tile. */
static double cost_of(const sf_target *target, const sf_digits *digits, int capacity) {
    const double when_full = target->planner->full_tile_cost;
    double cost = 0;
    for (int d = 0; d < digits->count; d++) {
        const int64_t room = sf_line_room(digits->length[d]);
        cost += room > capacity ? INFINITY : 1 + when_full * (double)room / capacity;
    }
    return cost;
}

sf_digits sf_digits_choose(const sf_target *target, int scalar_bytes, int64_t length) {
    const int capacity = target->planner->capacity(target, scalar_bytes);
    int primes[64];
    int prime_count = 0;
    for (int factor = 2; factor <= capacity && factor <= length / factor; factor++) {
        for (; length % factor == 0; length /= factor) {
            primes[prime_count++] = factor;
        }
    }
    if (length > 1 && length <= capacity) {
        primes[prime_count++] = (int)length;
        length = 1;
    }
    sf_digits best = {0};
    double best_cost = INFINITY;
    for (int count = 2; length == 1 && count <= sf_min(prime_count, SF_MAX_DIGITS); count++) {
        const sf_digits digits = deal(primes, prime_count, count);
        const double cost = cost_of(target, &digits, capacity);
        if (cost < best_cost) {
            best = digits;
            best_cost = cost;
        }
    }
    return best;
}
