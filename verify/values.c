/* Fills arrays with random input or poison, and compares them with it. */
#include "values.h"

#include "parallel.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    _Alignas(64) double error; /* each worker writes a cache line of its own */
    double energy;
    uint64_t checksum;
    bool damaged;
    int64_t first_damage;
} findings;

typedef struct {
    void *target;
    const void *source;
    verify_scalar scalar;
    uint64_t seed;
    long double factor;
    findings found[VERIFY_MAX_WORKERS];
} walk;

static void fill_random_row(void *context, int worker, verify_row row) {
    (void)worker;
    const walk *job = context;
    for (int64_t i = 0, at = row.offset; i < row.count; i++, at += row.step) {
        verify_store(job->target, at, job->scalar, verify_random(job->seed, at, job->scalar));
    }
}

void verify_fill_random(const verify_array *array, void *zero, uint64_t seed) {
    walk job = {.target = zero, .scalar = array->scalar, .seed = seed};
    verify_array_visit(array, fill_random_row, &job);
}

static void measure_row(void *context, int worker, verify_row row) {
    walk *job = context;
    const double factor = (double)job->factor;
    double error = 0;
    double energy = 0;
    for (int64_t i = 0, at = row.offset; i < row.count; i++, at += row.step) {
        const double input = verify_random(job->seed, at, job->scalar);
        const double found = verify_load(job->source, at, job->scalar);
        const double miss = job->scalar != VERIFY_F64 ? found - factor * input
                                                      : (double)(found - job->factor * input);
        error += miss * miss;
        energy += input * input;
    }
    job->found[worker].error += error;
    job->found[worker].energy += energy * factor * factor;
}

double verify_distance(const verify_array *array, const void *zero, uint64_t seed,
                       long double factor) {
    walk job = {.source = zero, .scalar = array->scalar, .seed = seed, .factor = factor};
    verify_array_visit(array, measure_row, &job);
    double error = 0;
    double energy = 0;
    for (int worker = 0; worker < VERIFY_MAX_WORKERS; worker++) {
        error += job.found[worker].error;
        energy += job.found[worker].energy;
    }
    return error == 0 ? 0 : sqrt(error / energy);
}

static void checksum_row(void *context, int worker, verify_row row) {
    walk *job = context;
    const int bytes = verify_scalar_bytes(job->scalar);
    for (int64_t i = 0, at = row.offset; i < row.count; i++, at += row.step) {
        uint64_t bits = 0;
        memcpy(&bits, (const char *)job->source + at * bytes, (size_t)bytes);
        job->found[worker].checksum += verify_hash(bits, at);
    }
}

uint64_t verify_checksum(const verify_array *array, const void *zero) {
    walk job = {.source = zero, .scalar = array->scalar};
    verify_array_visit(array, checksum_row, &job);
    uint64_t checksum = 0;
    for (int worker = 0; worker < VERIFY_MAX_WORKERS; worker++) {
        checksum += job.found[worker].checksum;
    }
    return checksum;
}

/* A quiet NaN, with the low bits of its address for a payload. */
static inline void write_poison(void *to, const void *address, int bytes) {
    const uintptr_t place = (uintptr_t)address;
    if (bytes == 2) {
        memcpy(to, &(uint16_t){0x7fc0 | (place / 2 & 0x3f)}, 2); /* one in f16 and in bf16 */
    } else if (bytes == 4) {
        memcpy(to, &(uint32_t){0x7fc00000 | (place / 4 & 0x3fffff)}, 4);
    } else {
        memcpy(to, &(uint64_t){UINT64_C(0x7ff8) << 48 | (place / 8 & 0xffffffffffff)}, 8);
    }
}

static inline bool is_poison(const void *address, int bytes) {
    char poison[8];
    write_poison(poison, address, bytes);
    return bytes == 2   ? memcmp(poison, address, 2) == 0
           : bytes == 4 ? memcmp(poison, address, 4) == 0
                        : memcmp(poison, address, 8) == 0;
}

static void fill_poison_row(void *context, int worker, verify_row row) {
    (void)worker;
    const walk *job = context;
    const int bytes = verify_scalar_bytes(job->scalar);
    char *zero = job->target;
    for (int64_t i = 0, at = row.offset; i < row.count; i++, at += row.step) {
        write_poison(zero + at * bytes, zero + at * bytes, bytes);
    }
}

void verify_fill_poison(const verify_array *array, void *zero) {
    walk job = {.target = zero, .scalar = array->scalar};
    verify_array_visit(array, fill_poison_row, &job);
}

static void find_damage_row(void *context, int worker, verify_row row) {
    walk *job = context;
    findings *found = &job->found[worker];
    const int bytes = verify_scalar_bytes(job->scalar);
    const char *zero = job->source;
    for (int64_t i = 0, at = row.offset; i < row.count && !found->damaged; i++, at += row.step) {
        if (!is_poison(zero + at * bytes, bytes)) {
            found->damaged = true;
            found->first_damage = at;
        }
    }
}

bool verify_find_damage(const verify_array *array, const void *zero, int64_t *offset) {
    walk job = {.source = zero, .scalar = array->scalar};
    verify_array_visit(array, find_damage_row, &job);
    for (int worker = 0; worker < VERIFY_MAX_WORKERS; worker++) {
        if (job.found[worker].damaged) {
            *offset = job.found[worker].first_damage;
            return true;
        }
    }
    return false;
}

double *verify_random_window(size_t count, uint64_t seed) {
    double *weights = calloc(count + 1, sizeof *weights);
    for (size_t i = 0; weights && i < count; i++) {
        weights[i] = 1 + verify_random(seed, (int64_t)i, VERIFY_F64) / 2;
    }
    return weights;
}
