/* Cooley and Tukey's algorithm for powers of two, direct sums for other short lengths, and
 * Bluestein's algorithm for the rest: with c[j] = exp(-pi i j^2 / n),
 * X[k] = c[k] * sum of (x[j] c[j]) conj(c[k - j]), a convolution of any padded length. */
#include "reference.h"

#include "parallel.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    MOST_SUMMED = 200,     /* up to here, direct sums are the faster */
    GRAIN_POINTS = 1 << 14 /* worth starting a thread for */
};

typedef struct {
    const verify_reference *reference;
    wide *data;
    int64_t stride;
    atomic_bool starved;
} axis_job;

static wide quarter_turn(wide value) {
    return (wide){value.im, -value.re};
}

static void reverse_bits(wide *line, int64_t length) {
    for (int64_t i = 1, mirror = 0; i < length; i++) {
        int64_t bit = length / 2;
        for (; mirror & bit; bit /= 2) {
            mirror ^= bit;
        }
        mirror |= bit;
        if (i < mirror) {
            const wide kept = line[i];
            line[i] = line[mirror];
            line[mirror] = kept;
        }
    }
}

/* Joins four transforms of `quarter` points, which lie in bit-reversed order: 0, 2, 1, 3. */
static void join_four(wide *line, int64_t quarter, const wide *roots, int64_t step) {
    for (int64_t j = 0; j < quarter; j++, line++) {
        const wide first = wide_multiply(line[2 * quarter], roots[j * step]);
        const wide third = wide_multiply(line[3 * quarter], roots[3 * j * step]);
        const wide odd_sum = wide_add(first, third);
        const wide odd_difference = quarter_turn(wide_subtract(first, third));
        const wide second = wide_multiply(line[quarter], roots[2 * j * step]);
        const wide even_sum = wide_add(line[0], second);
        const wide even_difference = wide_subtract(line[0], second);
        line[0] = wide_add(even_sum, odd_sum);
        line[2 * quarter] = wide_subtract(even_sum, odd_sum);
        line[quarter] = wide_add(even_difference, odd_difference);
        line[3 * quarter] = wide_subtract(even_difference, odd_difference);
    }
}

/* Radix 4, since storing a long double costs more than its arithmetic. An odd power of two starts
 * with pairs. */
static void transform_padded(const verify_reference *reference, wide *line) {
    const int64_t length = reference->padded;
    const bool odd_power = __builtin_ctzll((uint64_t)length) % 2;
    reverse_bits(line, length);
    for (int64_t j = 0; odd_power && j < length; j += 2) {
        const wide difference = wide_subtract(line[j], line[j + 1]);
        line[j] = wide_add(line[j], line[j + 1]);
        line[j + 1] = difference;
    }
    for (int64_t quarter = odd_power ? 2 : 1; quarter < length; quarter *= 4) {
        for (int64_t start = 0; start < length; start += 4 * quarter) {
            join_four(line + start, quarter, reference->roots, length / (4 * quarter));
        }
    }
}

static bool prepare_chirp(verify_reference *reference) {
    const int64_t length = reference->length;
    const int64_t padded = reference->padded;
    reference->chirp = calloc((size_t)length, sizeof(wide));
    reference->filter = calloc((size_t)padded, sizeof(wide));
    if (!reference->chirp || !reference->filter) {
        return false;
    }
    for (int64_t j = 0; j < length; j++) {
        reference->chirp[j] = wide_root(j * j % (2 * length), 2 * length);
        reference->filter[j] = wide_scale(wide_conjugate(reference->chirp[j]), 1.0L / padded);
        reference->filter[(padded - j) % padded] = reference->filter[j];
    }
    transform_padded(reference, reference->filter);
    return true;
}

static bool prepare_roots(verify_reference *reference, int64_t period) {
    reference->roots = calloc((size_t)period, sizeof(wide));
    const int64_t computed = period % 4 ? period : period / 4;
    for (int64_t j = 0; reference->roots && j < period; j++) {
        reference->roots[j] =
            j < computed ? wide_root(j, period) : quarter_turn(reference->roots[j - computed]);
    }
    return reference->roots != NULL;
}

bool verify_reference_create(verify_reference *reference, int64_t length) {
    const bool direct = (length & (length - 1)) == 0;
    if (!direct && length <= MOST_SUMMED) {
        *reference = (verify_reference){.length = length};
        return prepare_roots(reference, length);
    }
    int64_t padded = 1;
    while (padded < (direct ? length : 2 * length - 1)) {
        padded *= 2;
    }
    *reference = (verify_reference){.length = length, .padded = padded};
    return prepare_roots(reference, padded) && (direct || prepare_chirp(reference));
}

void verify_reference_destroy(verify_reference *reference) {
    free(reference->roots);
    free(reference->chirp);
    free(reference->filter);
}

/* The second transform stands in for an inverse one, between two conjugations. */
static void transform_by_chirp(const verify_reference *reference, wide *line) {
    for (int64_t j = 0; j < reference->padded; j++) {
        line[j] = j < reference->length ? wide_multiply(line[j], reference->chirp[j]) : (wide){0};
    }
    transform_padded(reference, line);
    for (int64_t j = 0; j < reference->padded; j++) {
        line[j] = wide_conjugate(wide_multiply(line[j], reference->filter[j]));
    }
    transform_padded(reference, line);
    for (int64_t j = 0; j < reference->length; j++) {
        line[j] = wide_multiply(wide_conjugate(line[j]), reference->chirp[j]);
    }
}

/* Bins k and n - k share their products, and so do samples j and n - j. */
static void transform_by_sums(const verify_reference *reference, wide *line) {
    const int64_t length = reference->length;
    wide sums[MOST_SUMMED / 2 + 1], differences[MOST_SUMMED / 2 + 1];
    sums[0] = line[0];
    differences[0] = (wide){0};
    for (int64_t j = 1; 2 * j <= length; j++) {
        sums[j] = 2 * j < length ? wide_add(line[j], line[length - j]) : line[j];
        differences[j] = wide_subtract(line[j], line[length - j]);
    }
    for (int64_t k = 0; 2 * k <= length; k++) {
        wide even = {0};
        wide odd = {0};
        for (int64_t j = 0, angle = 0; 2 * j <= length; j++) {
            even = wide_add(even, wide_scale(sums[j], reference->roots[angle].re));
            odd = wide_add(odd, wide_scale(differences[j], reference->roots[angle].im));
            angle += angle + k < length ? k : k - length;
        }
        line[(length - k) % length] = (wide){even.re + odd.im, even.im - odd.re};
        line[k] = (wide){even.re - odd.im, even.im + odd.re};
    }
}

static void transform_lines(void *context, int worker, int64_t begin, int64_t end) {
    (void)worker;
    axis_job *job = context;
    const int64_t length = job->reference->length;
    wide *line =
        calloc((size_t)(job->reference->chirp ? job->reference->padded : length), sizeof *line);
    if (!line) {
        job->starved = true;
        return;
    }
    for (int64_t number = begin; number < end; number++) {
        wide *first =
            job->data + number / job->stride * job->stride * length + number % job->stride;
        for (int64_t j = 0; j < length; j++) {
            line[j] = first[j * job->stride];
        }
        if (job->reference->chirp) {
            transform_by_chirp(job->reference, line);
        } else if (job->reference->padded) {
            transform_padded(job->reference, line);
        } else {
            transform_by_sums(job->reference, line);
        }
        for (int64_t j = 0; j < length; j++) {
            first[j * job->stride] = line[j];
        }
    }
    free(line);
}

bool verify_reference_run(const verify_reference *reference, wide *data, int64_t count,
                          int64_t stride) {
    axis_job job = {reference, data, stride, false};
    verify_parallel(count / reference->length, GRAIN_POINTS / reference->length + 1,
                    transform_lines, &job);
    return !job.starved;
}
