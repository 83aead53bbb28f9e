/* The rows of a trial by direct sums in long double: lags in time, unless their bins are changed,
 * and spectra by the definition of the transform. */
#include "trial.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

typedef long double real;
typedef long double complex number;

/* Whitening divides a bin's error by the bin's magnitude. Summed over a signal's windows and bins,
 * these are the squares of the errors that a transform's relative error of 1 leaves, and of the
 * whitened bins themselves. */
typedef struct {
    real errors, bins;
} whitening;

/* A mean is taken in doubles, and its rounding error is the same in every sample. Under a taper it
 * adds up in bin 0, which is weak. Summed over a signal's windows, these are the squares of that
 * error and of that bin. */
typedef struct {
    real errors, bins;
} centring;

typedef struct {
    const trial *t;
    int64_t length, bins, windows;
    number *roots;
    real *samples;       /* prepared: signals × windows × length */
    number *spectra;     /* likewise, by bins; NULL unless they are needed */
    whitening *whitened; /* for each signal, and then for all of them */
    centring *centred;   /* for each signal */
} reference;

static bool has(const reference *r, uint32_t flag) {
    return r->t->problem.flags & flag;
}

static bool centres(const reference *r) {
    return has(r, SUREFFT_PAIRS_REMOVE_MEAN | SUREFFT_PAIRS_DETREND);
}

static bool changes_bins(const reference *r) {
    return has(r, SUREFFT_PAIRS_WHITEN) || r->t->problem.bin_weights || r->t->problem.band[1] > 0;
}

static void prepare_window(const reference *r, int64_t signal, int64_t w, real *x) {
    const surefft_pairs_problem *p = &r->t->problem;
    const real first = centres(r) ? trial_sample(r->t, signal, w, 0) : 0;
    const real middle = (real)(p->samples - 1) / 2;
    real sum = 0, moment = 0, spread = 0;
    for (int64_t s = 0; s < p->samples; s++) {
        sum += x[s] = trial_sample(r->t, signal, w, s) - first;
        moment += x[s] * (s - middle);
        spread += (s - middle) * (s - middle);
    }
    real weights = 0, bin = 0;
    for (int64_t s = 0; s < p->samples; s++) {
        x[s] -= centres(r) ? sum / p->samples : 0;
        x[s] -= has(r, SUREFFT_PAIRS_DETREND) && spread > 0 ? moment / spread * (s - middle) : 0;
        x[s] =
            has(r, SUREFFT_PAIRS_ONE_BIT) && !isnan(x[s]) ? (real)((x[s] > 0) - (x[s] < 0)) : x[s];
        x[s] *= p->taper ? p->taper[s] : 1;
        weights += p->taper ? p->taper[s] : 0;
        bin += x[s];
    }
    if (centres(r) && !has(r, SUREFFT_PAIRS_ONE_BIT)) {
        const real error = 0x1p-53L * sum / p->samples * weights;
        r->centred[signal].errors += error * error;
        r->centred[signal].bins += bin * bin;
    }
}

static real weight_of(const reference *r, int64_t k) {
    const surefft_pairs_problem *p = &r->t->problem;
    const real f = (double)k / (double)r->length;
    const real low = p->band_limits[1] > 0 ? p->band_limits[0] : 0.8 * p->band[0];
    const real high = p->band_limits[1] > 0 ? p->band_limits[1] : 1.2 * p->band[1];
    real weight = p->bin_weights ? p->bin_weights[k] : 1;
    if (f < p->band[0]) {
        weight *= f <= low ? 0 : (1 + cosl(M_PIl * (p->band[0] - f) / (p->band[0] - low))) / 2;
    } else if (p->band[1] > 0 && f > p->band[1]) {
        weight *= f >= high ? 0 : (1 + cosl(M_PIl * (f - p->band[1]) / (high - p->band[1]))) / 2;
    }
    return weight;
}

/* The contract's bound on a transform's relative error. */
static real epsilon_of(const reference *r) {
    return (r->t->scalar_bytes == 4 ? 2 * 0x1p-24L : 3 * 0x1p-53L) * sqrtl(1 + log2l(r->length));
}

/* Returns a bin's error once it is whitened by `divisor`, if the transform leaves it `error`. A
 * real bin that is divided by its own magnitude becomes exactly 1 or -1, unless it is so weak that
 * the library may take it for empty. */
static real whitened_error(const reference *r, int64_t k, real divisor, real error) {
    if (r->t->problem.smoothing > 0 || 2 * k % r->length != 0) {
        return error / divisor;
    }
    return divisor < 8 * epsilon_of(r) * error ? 2 / epsilon_of(r) : 0;
}

static void whiten(const reference *r, number *bins, whitening *sums) {
    real *sizes = calloc((size_t)r->bins, sizeof *sizes);
    real power = 0;
    for (int64_t k = 0; k < r->bins; k++) {
        sizes[k] = cabsl(bins[k]);
        power += sizes[k] * sizes[k] / r->bins;
    }
    for (int64_t k = 0; k < r->bins; k++) {
        real sum = 0, count = 0;
        for (int64_t j = k - r->t->problem.smoothing; j <= k + r->t->problem.smoothing; j++) {
            sum += j >= 0 && j < r->bins ? sizes[j] : 0;
            count += j >= 0 && j < r->bins;
        }
        if (sizes[k] > 0) {
            bins[k] /= sum / count;
            const real error = weight_of(r, k) * whitened_error(r, k, sum / count, sqrtl(power));
            const real size = weight_of(r, k) * sizes[k] / (sum / count);
            sums->errors += error * error;
            sums->bins += size * size;
        }
    }
    free(sizes);
}

/* Whitening and weights change the samples too. */
static void transform_window(const reference *r, real *x, number *bins, whitening *sums) {
    for (int64_t k = centres(r) && !has(r, SUREFFT_PAIRS_ONE_BIT) && !r->t->problem.taper;
         k < r->bins; k++) {
        for (int64_t s = 0; s < r->t->problem.samples; s++) {
            bins[k] += x[s] * r->roots[k * s % r->length];
        }
        /* Signs can cancel exactly, and then a bin is only the rounding error of its sum. */
        bins[k] *= !has(r, SUREFFT_PAIRS_ONE_BIT) || cabsl(bins[k]) > 1e-15L;
    }
    if (has(r, SUREFFT_PAIRS_WHITEN)) {
        whiten(r, bins, sums);
    }
    for (int64_t k = 0; k < r->bins; k++) {
        bins[k] *= weight_of(r, k);
    }
    for (int64_t s = 0; changes_bins(r) && s < r->length; s++) {
        x[s] = 0;
        for (int64_t k = 0; k < r->length; k++) {
            const number bin = k < r->bins ? bins[k] : conjl(bins[r->length - k]);
            x[s] += creall(bin * conjl(r->roots[k * s % r->length])) / r->length;
        }
    }
}

static reference reference_create(const trial *t) {
    const surefft_pairs_problem *p = &t->problem;
    reference r = {t, t->info.length, t->info.length / 2 + 1, p->windows, .roots = NULL};
    const int64_t count = (p->signals + p->others) * p->windows;
    r.samples = calloc((size_t)(count * r.length), sizeof *r.samples);
    r.centred = calloc((size_t)(p->signals + p->others), sizeof *r.centred);
    r.whitened = calloc((size_t)(p->signals + p->others + 1), sizeof *r.whitened);
    if (p->output >= SUREFFT_PAIRS_SPECTRA || changes_bins(&r)) {
        r.spectra = calloc((size_t)(count * r.bins), sizeof *r.spectra);
        r.roots = calloc((size_t)r.length, sizeof *r.roots);
        for (int64_t k = 0; k < r.length; k++) {
            r.roots[k] = cexpl(-2 * M_PIl * I * k / r.length);
        }
    }
    for (int64_t n = 0; n < count; n++) {
        if (!trial_is_missing(t, n / p->windows, n % p->windows)) {
            prepare_window(&r, n / p->windows, n % p->windows, r.samples + n * r.length);
            if (r.spectra) {
                transform_window(&r, r.samples + n * r.length, r.spectra + n * r.bins,
                                 &r.whitened[n / p->windows]);
            }
        }
    }
    for (whitening *own = r.whitened, *all = own + p->signals + p->others; own < all; own++) {
        *all = (whitening){all->errors + own->errors, all->bins + own->bins};
    }
    return r;
}

static bool is_common(const reference *r, const int64_t pair[2], int64_t w) {
    return !trial_is_missing(r->t, pair[0], w) && !trial_is_missing(r->t, pair[1], w);
}

static real lag_sum(const reference *r, const int64_t pair[2], int64_t i, int64_t j, int64_t lag) {
    const bool wraps = has(r, SUREFFT_PAIRS_CIRCULAR) || changes_bins(r);
    const int64_t count = wraps ? r->length : r->t->problem.samples;
    real sum = 0;
    for (int64_t w = 0; w < r->windows; w++) {
        const real *x = r->samples + (i * r->windows + w) * r->length;
        const real *y = r->samples + (j * r->windows + w) * r->length;
        for (int64_t s = is_common(r, pair, w) ? 0 : count; s < count; s++) {
            const int64_t shifted = wraps ? (s + lag + count) % count : s + lag;
            sum += shifted >= 0 && shifted < count ? x[shifted] * y[s] : 0;
        }
    }
    return sum;
}

static number bin_sum(const reference *r, const int64_t pair[2], int64_t i, int64_t j, int64_t k) {
    number sum = 0;
    for (int64_t w = 0; w < r->windows; w++) {
        const number x = r->spectra[(i * r->windows + w) * r->bins + k];
        const number y = r->spectra[(j * r->windows + w) * r->bins + k];
        sum += is_common(r, pair, w) ? x * conjl(y) : 0;
    }
    return sum;
}

/* The product of the two signals' norms, over the windows that both have. */
static real norms_of(const reference *r, const int64_t pair[2]) {
    return sqrtl(lag_sum(r, pair, pair[0], pair[0], 0) * lag_sum(r, pair, pair[1], pair[1], 0));
}

static void lags_of(const reference *r, const int64_t pair[2], real *row) {
    const int64_t most = r->t->info.max_lag;
    const real norm = has(r, SUREFFT_PAIRS_NORMALISE) ? norms_of(r, pair) : 1;
    for (int64_t lag = -most; lag <= most; lag++) {
        row[lag + most] = lag_sum(r, pair, pair[0], pair[1], lag) / norm;
    }
}

static int64_t count_common(const reference *r, const int64_t pair[2]) {
    int64_t common = 0;
    for (int64_t w = 0; w < r->windows; w++) {
        common += is_common(r, pair, w);
    }
    return common;
}

static void bins_of(const reference *r, const int64_t pair[2], real *row) {
    const int64_t common = count_common(r, pair);
    for (int64_t k = 0; k < r->bins; k++) {
        const number sum = bin_sum(r, pair, pair[0], pair[1], k);
        if (r->t->problem.output == SUREFFT_PAIRS_SPECTRA) {
            row[2 * k] = creall(sum);
            row[2 * k + 1] = cimagl(sum);
        } else {
            const number powers =
                bin_sum(r, pair, pair[0], pair[0], k) * bin_sum(r, pair, pair[1], pair[1], k);
            row[k] = common < 2 ? NAN : creall(sum * conjl(sum)) / creall(powers);
        }
    }
}

/* The contract's bound for a correlation, and for a coherence, which is a square. Whitening
 * magnifies errors about threefold on random data, and by more where a signal happens to have a
 * weak bin. */
static real bound_of(const reference *r, whitening sums) {
    const real magnified =
        has(r, SUREFFT_PAIRS_WHITEN) ? fmaxl(4, sqrtl(sums.errors / sums.bins)) : 1;
    return 2 * epsilon_of(r) * magnified *
           (r->t->problem.output == SUREFFT_PAIRS_COHERENCE ? 2 : 1);
}

static real height_of(const reference *r, real value) {
    return has(r, SUREFFT_PAIRS_ABSOLUTE_PEAK) ? fabsl(value) : value;
}

/* Returns the place of the peak. The lowest lag wins a tie, so a lag that was `found` counts if it
 * is lower than the highest value's, is no neighbour of that, and has a value within `margin`. */
static int64_t place_of_peak(const reference *r, const real *lags, real found, real margin) {
    const int64_t most = r->t->info.max_lag;
    int64_t best = 0;
    for (int64_t place = 1; place <= 2 * most; place++) {
        best = height_of(r, lags[place]) > height_of(r, lags[best]) ? place : best;
    }
    for (int64_t place = 0; place < best; place++) {
        const bool on_flank = place + 1 == best && lags[place] * lags[best] > 0;
        if (!on_flank && fabsl(found - (real)(place - most)) <= 0.5L &&
            height_of(r, lags[place]) >= height_of(r, lags[best]) - margin) {
            return place;
        }
    }
    return best;
}

/* Gives the refined lag of the peak at `best`. `slack` is how far an error of 1 in the values could
 * move that. */
static real refine(const reference *r, const real *lags, int64_t best, real *slack) {
    const int64_t most = r->t->info.max_lag;
    real lag = isnan(lags[best]) ? NAN : (real)(best - most);
    *slack = 0;
    if ((best > 0 && best < 2 * most) ||
        (has(r, SUREFFT_PAIRS_CIRCULAR) && most == r->length / 2 && most > 0)) {
        const real before = lags[best > 0 ? best - 1 : r->length - 1];
        const real after = lags[best < 2 * most ? best + 1 : best + 1 - r->length];
        *slack = 4 / (2 * lags[best] - before - after);
        lag += (after - before) * *slack / 8;
    }
    return lag;
}

/* Returns whether a pair's lag is right, and puts its peak's value in lags[0]. The margin of a tie
 * is the manual's widest, and each of the two values may be off by the bound. */
static bool check_peak(const reference *r, const int64_t pair[2], real found, real *lags) {
    const real bound = fmaxl(bound_of(r, r->whitened[pair[0]]), bound_of(r, r->whitened[pair[1]]));
    const real norms = has(r, SUREFFT_PAIRS_NORMALISE) ? 1 : norms_of(r, pair);
    const int64_t best = place_of_peak(r, lags, found, (5 * epsilon_of(r) + 2 * bound) * norms);
    real slack;
    const real lag = refine(r, lags, best, &slack);
    lags[0] = lags[best];
    /* A pair with no window in common has no best lag. */
    return isnan(lag) || norms == 0
               ? isnan(found)
               : fabsl(found - lag) <= bound * (fabsl(slack * lags[0]) + fabsl(lag));
}

/* Returns the square of what the rounding of means adds to the error of a coherence in bin 0. */
static real centring_error(const reference *r, const int64_t pair[2], real coherence) {
    real relative = 0;
    for (int i = 0; i < 2; i++) {
        const centring *sums = &r->centred[pair[i]];
        relative += sums->errors > 0 ? sums->errors / sums->bins : 0;
    }
    return isnan(coherence) ? 0 : 4 * coherence * relative;
}

typedef struct {
    real error, size, centring; /* sums of squares */
    int64_t wrong;              /* NaNs that only one of the two has, lags of peaks, and counts */
} errors_found;

static void compare_row(const reference *r, int64_t index, int times, real *row,
                        errors_found *all) {
    const trial *t = r->t;
    const bool peak = t->problem.output == SUREFFT_PAIRS_PEAK;
    int64_t pair[2];
    trial_pair(t, index, pair);
    const bool swaps = has(r, SUREFFT_PAIRS_CONJUGATE_FIRST);
    (t->problem.output <= SUREFFT_PAIRS_PEAK ? lags_of : bins_of)(
        r, (int64_t[]){pair[swaps], pair[!swaps]}, row);
    if (has(r, SUREFFT_PAIRS_COUNTED)) {
        const int64_t *counts = t->host[SUREFFT_PAIRS_COUNTS].data;
        all->wrong += counts[index] != times * count_common(r, pair);
    }
    if (t->problem.output == SUREFFT_PAIRS_COHERENCE) {
        all->centring += centring_error(r, pair, row[0]);
    }
    all->wrong += peak && !check_peak(r, pair, trial_result(t, index, 0), row);
    for (int64_t i = 0; i < (int64_t)(t->info.row_bytes / t->scalar_bytes) - peak; i++) {
        const real found = trial_result(t, index, i + peak);
        all->wrong += !isnan(found) != !isnan(row[i]);
        all->error += isnan(row[i]) ? 0 : (found - times * row[i]) * (found - times * row[i]);
        all->size += isnan(row[i]) ? 0 : times * row[i] * times * row[i];
    }
}

bool trial_check(const trial *t, int times) {
    const reference r = reference_create(t);
    real *row = calloc((size_t)r.length + 2, sizeof *row);
    errors_found all = {0};
    for (int64_t index = 0; index < t->info.pair_count; index++) {
        compare_row(&r, index, times, row, &all);
    }
    const real error = sqrtl(all.error / all.size);
    const real bound = hypotl(bound_of(&r, r.whitened[t->problem.signals + t->problem.others]),
                              sqrtl(all.centring / all.size));
    const bool right =
        EXPECT_THAT(all.wrong == 0 && error <= bound,
                    "%lld wrong; error %.3Lg, bound %.3Lg; seed %d, flags 0x%x, order %d, %s",
                    (long long)all.wrong, error, bound, trial_seed(), t->problem.flags,
                    (int)t->problem.order, surefft_pairs_text(t->plan));
    free(r.centred);
    free(r.whitened);
    free(row);
    free(r.roots);
    free(r.samples);
    free(r.spectra);
    return right;
}
