/* Direct sums for a few bins. A member is cut into blocks along its longest axis. Every block is
 * multiplied by the same short table of roots, and its sum is then turned by the root of its first
 * point. All angles are whole multiples of 2 pi / N, reduced in integers. */
#include "samples.h"

#include "parallel.h"
#include "values.h"

#include <stdlib.h>

enum {
    BINS = VERIFY_SAMPLED_BINS,
    BLOCK = 512,            /* longer blocks need fewer turns, but their table leaves the cache */
    GRAIN_BLOCKS = 64,      /* worth starting a thread for */
    POINT_BUDGET = 1 << 24, /* members beyond the third are sampled while they fit in this */
};

typedef double pair __attribute__((vector_size(16)));

typedef struct {
    const verify_geometry *geometry;
    const verify_array *input;
    verify_direction direction;
    uint64_t seed;
    int axis;       /* along which blocks lie */
    int64_t blocks; /* in one member */
    int64_t member_offset;
    int64_t bins[BINS][SUREFFT_MAX_RANK];
    int64_t span;        /* root m is coarse[m / span] * fine[m % span] */
    wide *coarse, *fine; /* one allocation */
    wide table[BINS][BLOCK];
    pair narrow_table[BINS][BLOCK]; /* enough for f32 data, and far faster */
    wide sums[VERIFY_MAX_WORKERS][BINS];
} summation;

/* What the input at `index` is multiplied by on its way to a bin. */
static wide root_at(const summation *job, int bin, const int64_t *index) {
    const int64_t points = job->geometry->points;
    int64_t angle = 0;
    for (int axis = 0; axis < job->input->rank; axis++) {
        const int64_t length = job->geometry->side[SUREFFT_SIGNAL].shape[axis];
        if (index[axis] != 0) {
            angle += (int64_t)((__int128)job->bins[bin][axis] * index[axis] % length) *
                     (points / length);
        }
    }
    angle %= points;
    const wide root = wide_multiply(job->coarse[angle / job->span], job->fine[angle % job->span]);
    return job->direction == VERIFY_FORWARD ? root : wide_conjugate(root);
}

static bool prepare_roots(summation *job) {
    const int64_t points = job->geometry->points;
    job->span = (int64_t)sqrt((double)points) + 1;
    job->coarse = calloc(2 * (size_t)job->span, sizeof(wide));
    if (!job->coarse) {
        return false;
    }
    job->fine = job->coarse + job->span;
    for (int64_t i = 0; i < job->span; i++) {
        job->coarse[i] = wide_root(i * job->span % points, points);
        job->fine[i] = wide_root(i, points);
    }
    int64_t index[SUREFFT_MAX_RANK] = {0};
    for (int j = 0; j < BLOCK && j < job->input->shape[job->axis]; j++) {
        index[job->axis] = j;
        for (int bin = 0; bin < BINS; bin++) {
            const wide root = root_at(job, bin, index);
            job->table[bin][j] = root;
            job->narrow_table[bin][j] = (pair){(double)root.re, (double)root.im};
        }
    }
    return true;
}

static void sum_narrow(const summation *job, const double *values, int count, wide sums[BINS]) {
    for (int bin = 0; bin < BINS; bin += 4) {
        /* Four bins at a time keep their sums in registers. */
        pair a = {0}, b = {0}, c = {0}, d = {0};
        for (int j = 0; j < count; j++) {
            a += values[j] * job->narrow_table[bin][j];
            b += values[j] * job->narrow_table[bin + 1][j];
            c += values[j] * job->narrow_table[bin + 2][j];
            d += values[j] * job->narrow_table[bin + 3][j];
        }
        sums[bin] = (wide){a[0], a[1]};
        sums[bin + 1] = (wide){b[0], b[1]};
        sums[bin + 2] = (wide){c[0], c[1]};
        sums[bin + 3] = (wide){d[0], d[1]};
    }
}

static void sum_wide(const summation *job, const double *values, int count, wide sums[BINS]) {
    for (int bin = 0; bin < BINS; bin++) {
        wide sum = {0};
        for (int j = 0; j < count; j++) {
            sum = wide_add(sum, wide_scale(job->table[bin][j], values[j]));
        }
        sums[bin] = sum;
    }
}

/* The real (0) or imaginary (1) parts of the block that starts at `index`, times the table. */
static void sum_part(const summation *job, const int64_t *index, int part, wide sums[BINS]) {
    const verify_array *input = job->input;
    const int64_t left = input->shape[job->axis] - index[job->axis];
    const int count = left < BLOCK ? (int)left : BLOCK;
    const int64_t first = job->member_offset + verify_array_offset(input, index) + part;
    double values[BLOCK];
    for (int j = 0; j < count; j++) {
        values[j] =
            verify_random(job->seed, first + j * input->strides[job->axis], input->scalar_bytes);
    }
    const int real_axis = job->geometry->real_axis;
    for (int j = 0; j < count && real_axis >= 0 && job->direction == VERIFY_INVERSE; j++) {
        const int64_t place = index[real_axis] + (real_axis == job->axis ? j : 0);
        values[j] *= verify_weight(job->geometry, job->direction, real_axis, place);
    }
    (input->scalar_bytes == 4 ? sum_narrow : sum_wide)(job, values, count, sums);
}

static int64_t blocks_along(const summation *job, int axis) {
    const int64_t length = job->geometry->transformed[axis] ? job->input->shape[axis] : 1;
    return axis == job->axis ? (length + BLOCK - 1) / BLOCK : length;
}

static void sum_blocks(void *context, int worker, int64_t begin, int64_t end) {
    summation *job = context;
    for (int64_t block = begin; block < end; block++) {
        int64_t index[SUREFFT_MAX_RANK];
        int64_t rest = block;
        for (int axis = 0; axis < job->input->rank; axis++) {
            index[axis] = rest % blocks_along(job, axis) * (axis == job->axis ? BLOCK : 1);
            rest /= blocks_along(job, axis);
        }
        wide parts[2][BINS] = {0};
        for (int part = 0; part < job->input->width; part++) {
            sum_part(job, index, part, parts[part]);
        }
        for (int bin = 0; bin < BINS; bin++) {
            const wide sum = {parts[0][bin].re - parts[1][bin].im,
                              parts[0][bin].im + parts[1][bin].re};
            wide *total = &job->sums[worker][bin];
            *total = wide_add(*total, wide_multiply(sum, root_at(job, bin, index)));
        }
    }
}

/* Choice 0 is the first index and choice 1 the last, along the transformed axes or the others. */
static void choose_index(const summation *job, bool transformed, int choice, int64_t *index) {
    const verify_array *output = &job->geometry->side[!job->direction];
    for (int axis = 0; axis < output->rank; axis++) {
        const int64_t length =
            job->geometry->transformed[axis] == transformed ? output->shape[axis] : 1;
        const uint64_t random = verify_hash(~job->seed, choice * SUREFFT_MAX_RANK + axis);
        index[axis] = choice < 2 ? choice * (length - 1) : (int64_t)(random % (uint64_t)length);
    }
}

static void sample_member(summation *job, int choice, verify_samples *samples) {
    const verify_array *output = &job->geometry->side[!job->direction];
    int64_t member[SUREFFT_MAX_RANK];
    choose_index(job, false, choice, member);
    job->member_offset = verify_array_offset(job->input, member);
    verify_parallel(job->blocks, GRAIN_BLOCKS, sum_blocks, job);
    for (int bin = 0; bin < BINS; bin++) {
        wide sum = {0};
        for (int worker = 0; worker < VERIFY_MAX_WORKERS; worker++) {
            sum = wide_add(sum, job->sums[worker][bin]);
            job->sums[worker][bin] = (wide){0};
        }
        sum.im = output->width == 2 ? sum.im : 0;
        samples->expected[samples->count] = wide_scale(sum, job->geometry->scale[job->direction]);
        samples->offsets[samples->count++] =
            verify_array_offset(output, member) + verify_array_offset(output, job->bins[bin]);
    }
}

static void choose_blocks(summation *job) {
    job->axis = -1;
    for (int axis = 0; axis < job->input->rank; axis++) {
        const bool longer = job->axis < 0 || job->input->shape[axis] > job->input->shape[job->axis];
        job->axis = job->geometry->transformed[axis] && longer ? axis : job->axis;
    }
    job->blocks = 1;
    for (int axis = 0; axis < job->input->rank; axis++) {
        job->blocks *= blocks_along(job, axis);
    }
}

/* Each input scalar adds its variance, times the square of its weight. */
static long double typical_energy(const verify_geometry *geometry, verify_direction direction) {
    long double terms = geometry->side[direction].width;
    if (direction == VERIFY_INVERSE && geometry->real_axis >= 0) {
        const int64_t length = geometry->side[SUREFFT_SIGNAL].shape[geometry->real_axis];
        terms = 2 - (length % 2 ? 1.0L : 2.0L) / length;
    }
    const long double scale = geometry->scale[direction];
    return terms * geometry->points * VERIFY_RANDOM_VARIANCE * scale * scale;
}

bool verify_samples_draw(const verify_geometry *geometry, verify_direction direction, uint64_t seed,
                         verify_samples *samples) {
    summation *job = calloc(1, sizeof *job);
    if (!job) {
        return false;
    }
    job->geometry = geometry;
    job->input = &geometry->side[direction];
    job->direction = direction;
    job->seed = seed;
    choose_blocks(job);
    for (int bin = 0; bin < BINS; bin++) {
        choose_index(job, true, bin, job->bins[bin]);
    }
    *samples = (verify_samples){
        .width = geometry->side[!direction].width,
        .scalar_bytes = job->input->scalar_bytes,
        .typical_energy = typical_energy(geometry, direction),
    };
    const bool prepared = prepare_roots(job);
    const int64_t members = geometry->side[SUREFFT_SIGNAL].count / geometry->points;
    for (int choice = 0; prepared && choice < members && choice < VERIFY_SAMPLED_MEMBERS;
         choice++) {
        if (choice < 3 || choice * geometry->points < POINT_BUDGET) {
            sample_member(job, choice, samples);
        }
    }
    free(job->coarse);
    free(job);
    return prepared;
}

double verify_samples_error(const verify_samples *samples, const void *output_zero) {
    long double error = 0;
    long double energy = 0;
    for (int i = 0; i < samples->count; i++) {
        const wide found = verify_load_element(output_zero, samples->offsets[i], samples->width,
                                               samples->scalar_bytes);
        error += wide_energy(wide_subtract(found, samples->expected[i]));
        energy += wide_energy(samples->expected[i]);
    }
    /* An input that repeats itself gathers its energy, and so its error, in a few bins. */
    return (double)sqrtl(error / fmaxl(energy, samples->count * samples->typical_energy));
}
