/* Radix 2, and Bluestein's algorithm for other lengths: with c[j] = exp(-pi i j^2 / n),
 * X[k] = c[k] * sum of (x[j] c[j]) conj(c[k - j]), a convolution of any padded length. */
#include "reference.h"

#include "parallel.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    GRAIN_POINTS = 1 << 14 /* worth starting a thread for */
};

typedef struct {
    const verify_reference *reference;
    wide *data;
    int64_t stride;
    atomic_bool starved;
} axis_job;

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

static void transform_padded(const verify_reference *reference, wide *line) {
    const int64_t length = reference->padded;
    reverse_bits(line, length);
    for (int64_t half = 1; half < length; half *= 2) {
        const int64_t step = length / (2 * half);
        for (wide *even = line; even < line + length; even += 2 * half) {
            for (int64_t j = 0; j < half; j++) {
                const wide odd = wide_multiply(even[half + j], reference->roots[j * step]);
                even[half + j] = wide_subtract(even[j], odd);
                even[j] = wide_add(even[j], odd);
            }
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

bool verify_reference_create(verify_reference *reference, int64_t length) {
    const bool direct = (length & (length - 1)) == 0;
    int64_t padded = 1;
    while (padded < (direct ? length : 2 * length - 1)) {
        padded *= 2;
    }
    *reference = (verify_reference){.length = length, .padded = padded};
    reference->roots = calloc((size_t)padded / 2 + 1, sizeof(wide));
    if (!reference->roots) {
        return false;
    }
    for (int64_t j = 0; j < padded / 2; j++) {
        reference->roots[j] = wide_root(j, padded);
    }
    return direct || prepare_chirp(reference);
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

static void transform_lines(void *context, int worker, int64_t begin, int64_t end) {
    (void)worker;
    axis_job *job = context;
    const int64_t length = job->reference->length;
    wide *line = calloc((size_t)job->reference->padded, sizeof *line);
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
        } else {
            transform_padded(job->reference, line);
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
    verify_parallel(count / reference->length, GRAIN_POINTS / reference->padded + 1,
                    transform_lines, &job);
    return !job.starved;
}
