/* Fills arrays with random input or poison, and compares them with it. */
#include "values.h"

#include "parallel.h"

#include <math.h>
#include <string.h>

typedef struct {
    _Alignas(64) double error; /* each worker writes a cache line of its own */
    double energy;
    bool damaged;
    int64_t first_damage;
} findings;

typedef struct {
    void *target;
    const void *source;
    int scalar_bytes;
    uint64_t seed;
    long double factor;
    findings found[VERIFY_MAX_WORKERS];
} walk;

static void fill_random_row(void *context, int worker, verify_row row) {
    (void)worker;
    const walk *job = context;
    for (int64_t i = 0, at = row.offset; i < row.count; i++, at += row.step) {
        if (job->scalar_bytes == 4) {
            ((float *)job->target)[at] = (float)verify_random(job->seed, at, 4);
        } else {
            ((double *)job->target)[at] = verify_random(job->seed, at, 8);
        }
    }
}

void verify_fill_random(const verify_array *array, void *zero, uint64_t seed) {
    walk job = {.target = zero, .scalar_bytes = array->scalar_bytes, .seed = seed};
    verify_array_visit(array, fill_random_row, &job);
}

static void measure_row(void *context, int worker, verify_row row) {
    walk *job = context;
    const double factor = (double)job->factor;
    double error = 0;
    double energy = 0;
    for (int64_t i = 0, at = row.offset; i < row.count; i++, at += row.step) {
        const double input = verify_random(job->seed, at, job->scalar_bytes);
        const double found = verify_load(job->source, at, job->scalar_bytes);
        const double miss =
            job->scalar_bytes == 4 ? found - factor * input : (double)(found - job->factor * input);
        error += miss * miss;
        energy += input * input;
    }
    job->found[worker].error += error;
    job->found[worker].energy += energy * factor * factor;
}

double verify_distance(const verify_array *array, const void *zero, uint64_t seed,
                       long double factor) {
    walk job = {
        .source = zero, .scalar_bytes = array->scalar_bytes, .seed = seed, .factor = factor};
    verify_array_visit(array, measure_row, &job);
    double error = 0;
    double energy = 0;
    for (int worker = 0; worker < VERIFY_MAX_WORKERS; worker++) {
        error += job.found[worker].error;
        energy += job.found[worker].energy;
    }
    return error == 0 ? 0 : sqrt(error / energy);
}

/* One such word is a NaN as a float, and two are a NaN as a double. */
static uint32_t poison_word(const char *address) {
    return UINT32_C(0x7ff80000) | ((uint32_t)((uintptr_t)address / 4) & UINT32_C(0x7ffff));
}

static void fill_poison_row(void *context, int worker, verify_row row) {
    (void)worker;
    const walk *job = context;
    const int words = job->scalar_bytes / 4;
    char *zero = job->target;
    for (int64_t i = 0, at = row.offset * words; i < row.count; i++, at += row.step * words) {
        for (int64_t position = at; position < at + words; position++) {
            const uint32_t word = poison_word(zero + 4 * position);
            memcpy(zero + 4 * position, &word, 4);
        }
    }
}

void verify_fill_poison(const verify_array *array, void *zero) {
    walk job = {.target = zero, .scalar_bytes = array->scalar_bytes};
    verify_array_visit(array, fill_poison_row, &job);
}

static void find_damage_row(void *context, int worker, verify_row row) {
    walk *job = context;
    findings *found = &job->found[worker];
    const int words = job->scalar_bytes / 4;
    const char *zero = job->source;
    for (int64_t i = 0, at = row.offset; i < row.count && !found->damaged; i++, at += row.step) {
        for (int64_t position = at * words; position < (at + 1) * words; position++) {
            const uint32_t word = poison_word(zero + 4 * position);
            if (memcmp(zero + 4 * position, &word, 4) != 0) {
                found->damaged = true;
                found->first_damage = at;
            }
        }
    }
}

bool verify_find_damage(const verify_array *array, const void *zero, int64_t *offset) {
    walk job = {.source = zero, .scalar_bytes = array->scalar_bytes};
    verify_array_visit(array, find_damage_row, &job);
    for (int worker = 0; worker < VERIFY_MAX_WORKERS; worker++) {
        if (job.found[worker].damaged) {
            *offset = job.found[worker].first_damage;
            return true;
        }
    }
    return false;
}
