/* Decimation in frequency, by stages of 4 and then by the remaining primes. */
#include "base/twofold_transform.h"

#include "base/integers.h"
#include "base/roots.h"
#include "base/status.h"

enum {
    MOST_POINTS = 64 /* in a butterfly */
};

static void butterfly_of_2(sf_twofold *x, int64_t span) {
    const sf_twofold difference = sf_twofold_subtract(x[0], x[span]);
    x[0] = sf_twofold_add(x[0], x[span]);
    x[span] = difference;
}

static void butterfly_of_4(sf_twofold *x, int64_t span) {
    const sf_twofold even_sum = sf_twofold_add(x[0], x[2 * span]);
    const sf_twofold even_difference = sf_twofold_subtract(x[0], x[2 * span]);
    const sf_twofold odd_sum = sf_twofold_add(x[span], x[3 * span]);
    const sf_twofold turned = sf_twofold_times_i(sf_twofold_subtract(x[span], x[3 * span]));
    x[0] = sf_twofold_add(even_sum, odd_sum);
    x[span] = sf_twofold_subtract(even_difference, turned);
    x[2 * span] = sf_twofold_subtract(even_sum, odd_sum);
    x[3 * span] = sf_twofold_add(even_difference, turned);
}

/* Points j and radix - j meet the same cosine and opposite sines. circle[j] is w(j, radix). */
static void odd_butterfly(sf_twofold *x, int64_t span, int radix, const sf_twofold *circle) {
    sf_twofold sum[MOST_POINTS / 2];
    sf_twofold turned[MOST_POINTS / 2];
    const sf_twofold first = x[0];
    for (int j = 1; j <= radix / 2; j++) {
        sum[j] = sf_twofold_add(x[j * span], x[(radix - j) * span]);
        turned[j] = sf_twofold_times_i(sf_twofold_subtract(x[j * span], x[(radix - j) * span]));
        x[0] = sf_twofold_add(x[0], sum[j]);
    }
    for (int k = 1; k <= radix / 2; k++) {
        sf_twofold cosines = first;
        sf_twofold sines = {0};
        for (int j = 1, power = k; j <= radix / 2; j++) {
            cosines = sf_twofold_add(cosines, sf_twofold_scale(sum[j], circle[power], 0));
            sines = sf_twofold_add(sines, sf_twofold_scale(turned[j], circle[power], 1));
            power += power + k < radix ? k : k - radix;
        }
        x[k * span] = sf_twofold_normalise(sf_twofold_add(cosines, sines));
        x[(radix - k) * span] = sf_twofold_normalise(sf_twofold_subtract(cosines, sines));
    }
}

/* Sets powers[i] to root i * step, for i < count. */
static void list_powers(const sf_roots *roots, int64_t step, int count, sf_twofold *powers) {
    for (int i = 1; i < count; i++) {
        powers[i] = sf_twofold_normalise(sf_roots_twofold(roots, i * step));
    }
}

/* The butterflies that have the same twiddles follow one another. */
static void run_stage(sf_twofold *values, int n, int radix, int64_t span, const sf_roots *roots) {
    sf_twofold circle[MOST_POINTS] = {{.high = {1, 0}}};
    sf_twofold twiddle[MOST_POINTS];
    list_powers(roots, n / radix, radix, circle);
    const int64_t blocks = n / (radix * span);
    for (int64_t k = 0; k < span; k++) {
        list_powers(roots, k * blocks, radix, twiddle);
        for (int64_t block = 0; block < blocks; block++) {
            sf_twofold *x = values + block * radix * span + k;
            if (radix == 4) {
                butterfly_of_4(x, span);
            } else if (radix == 2) {
                butterfly_of_2(x, span);
            } else {
                odd_butterfly(x, span, radix, circle);
            }
            for (int i = 1; k > 0 && i < radix; i++) {
                x[i * span] = sf_twofold_normalise(sf_twofold_multiply(x[i * span], twiddle[i]));
            }
        }
    }
}

surefft_status sf_twofold_transform(sf_twofold *values, int n, sf_odometer *places) {
    sf_roots roots;
    SF_TRY(sf_roots_create(&roots, n));
    *places = (sf_odometer){0};
    for (int span = n; span > 1;) {
        const int radix = span % 4 == 0 ? 4 : sf_smallest_factor(span);
        span /= radix;
        run_stage(values, n, radix, span, &roots);
        sf_odometer_add_digit(places, radix, span);
    }
    sf_roots_destroy(&roots);
    return SUREFFT_OK;
}
