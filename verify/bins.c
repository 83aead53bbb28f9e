/* A member is cut into blocks along its longest axis. Every block is multiplied by the same short
 * table of roots, and its sum is then turned by the root of its first point, and multiplied by the
 * other axes' entries. All angles are reduced in integers. */
#include "bins.h"

#include "matrix.h"
#include "parallel.h"
#include "roots.h"
#include "values.h"

#include <stdlib.h>

enum {
    BINS = VERIFY_SAMPLED_BINS,
    BLOCK = 512,      /* longer blocks need fewer turns, but their table leaves the cache */
    GRAIN_BLOCKS = 64 /* worth starting a thread for */
};

typedef double pair __attribute__((vector_size(16)));

typedef struct {
    const verify_array *input;
    const verify_places *places;
    uint64_t seed;
    int64_t member_offset;
    verify_matrix matrices[SUREFFT_MAX_RANK];
    verify_roots roots[SUREFFT_MAX_RANK];
    int axis;          /* along which blocks lie */
    int64_t lead;      /* how far the first block would start before point 0 */
    verify_array rows; /* the first points of the blocks that start at one place along it */
    wide table[BINS][BLOCK];
    pair narrow_table[BINS][BLOCK]; /* enough for all but f64 data, and far faster */
    wide sums[VERIFY_MAX_WORKERS][BINS];
} summation;

/* What all blocks that start at one place along the axis share. */
typedef struct {
    int64_t start;
    int count;
    long double weights[BLOCK];
} stretch;

static wide root_at(const summation *job, int axis, int bin, int64_t index) {
    return verify_root(&job->roots[axis],
                       verify_angle(&job->matrices[axis], job->places->index[bin][axis], index));
}

static bool prepare(summation *job, const verify_geometry *geometry, verify_direction direction) {
    job->rows = (verify_array){.rank = job->input->rank, .count = 1};
    for (int axis = 0; axis < SUREFFT_MAX_RANK; axis++) {
        job->matrices[axis] = verify_matrix_of(geometry, direction, axis);
        job->rows.shape[axis] = job->matrices[axis].inputs;
        job->axis = job->rows.shape[axis] > job->rows.shape[job->axis] ? axis : job->axis;
        if (!verify_roots_create(&job->roots[axis], 4 * job->matrices[axis].period)) {
            return false;
        }
    }
    job->rows.shape[job->axis] = 1;
    for (int axis = 0; axis < job->rows.rank; axis++) {
        job->rows.count *= job->rows.shape[axis];
    }
    /* No block may cross the middle of a half-complex input, where the wave changes. */
    verify_matrix *along = &job->matrices[job->axis];
    const bool changes = along->half_complex_input;
    job->lead = changes ? BLOCK - 1 - along->period / 2 % BLOCK : 0;
    along->half_complex_input = false;
    for (int bin = 0; bin < BINS; bin++) {
        const wide undone = wide_conjugate(root_at(job, job->axis, bin, 0));
        for (int j = 0; j < BLOCK; j++) {
            const wide root = wide_multiply(root_at(job, job->axis, bin, j), undone);
            job->table[bin][j] = root;
            job->narrow_table[bin][j] = (pair){(double)root.re, (double)root.im};
        }
    }
    along->half_complex_input = changes;
    return true;
}

static void sum_narrow(const summation *job, const stretch *block, double *values,
                       wide sums[BINS]) {
    for (int j = 0; j < block->count; j++) {
        values[j] *= (double)block->weights[j];
    }
    for (int bin = 0; bin < BINS; bin += 4) {
        /* Four bins at a time keep their sums in registers. */
        pair a = {0}, b = {0}, c = {0}, d = {0};
        for (int j = 0; j < block->count; j++) {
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

static void sum_wide(const summation *job, const stretch *block, const double *values,
                     wide sums[BINS]) {
    for (int bin = 0; bin < BINS; bin++) {
        wide sum = {0};
        for (int j = 0; j < block->count; j++) {
            sum = wide_add(sum, wide_scale(job->table[bin][j], values[j] * block->weights[j]));
        }
        sums[bin] = sum;
    }
}

/* The real (0) or imaginary (1) parts of the block in the row at `index`, times the table. */
static void sum_part(const summation *job, const stretch *block, const int64_t *index, int part,
                     wide sums[BINS]) {
    const verify_array *input = job->input;
    const int64_t step = input->strides[job->axis];
    const int64_t first = job->member_offset + verify_array_offset(input, index) +
                          block->start * step + verify_part(input, part);
    double values[BLOCK];
    for (int j = 0; j < block->count; j++) {
        values[j] = verify_random(job->seed, first + j * step, input->scalar);
    }
    if (input->scalar == VERIFY_F64) {
        sum_wide(job, block, values, sums);
    } else {
        sum_narrow(job, block, values, sums);
    }
}

static void add_block(const summation *job, const stretch *block, const int64_t *index,
                      wide totals[BINS]) {
    wide parts[2][BINS] = {0};
    for (int part = 0; part < job->input->width; part++) {
        sum_part(job, block, index, part, parts[part]);
    }
    long double weight = 1;
    for (int axis = 0; axis < job->rows.rank; axis++) {
        weight *= axis == job->axis ? 1 : verify_input_weight(&job->matrices[axis], index[axis]);
    }
    const verify_wave wave = job->matrices[job->axis].wave;
    for (int bin = 0; bin < BINS; bin++) {
        const wide turn = root_at(job, job->axis, bin, block->start);
        const wide re = verify_wave_of(wave, wide_multiply(parts[0][bin], turn));
        const wide im = verify_wave_of(wave, wide_multiply(parts[1][bin], turn));
        wide term = wide_scale((wide){re.re - im.im, re.im + im.re}, weight);
        for (int axis = 0; axis < job->rows.rank; axis++) {
            if (axis != job->axis) {
                const wide root = root_at(job, axis, bin, index[axis]);
                term = wide_multiply(term, verify_wave_of(job->matrices[axis].wave, root));
            }
        }
        totals[bin] = wide_add(totals[bin], term);
    }
}

static void sum_blocks(void *context, int worker, int64_t begin, int64_t end) {
    summation *job = context;
    const verify_matrix *matrix = &job->matrices[job->axis];
    stretch block = {.start = -1};
    for (int64_t number = begin; number < end; number++) {
        const int64_t first = number / job->rows.count * BLOCK - job->lead;
        if (block.start != (first > 0 ? first : 0)) {
            block.start = first > 0 ? first : 0;
            block.count = (int)((first + BLOCK < matrix->inputs ? first + BLOCK : matrix->inputs) -
                                block.start);
            for (int j = 0; j < block.count; j++) {
                block.weights[j] = verify_input_weight(matrix, block.start + j);
            }
        }
        int64_t index[SUREFFT_MAX_RANK];
        verify_array_index(&job->rows, number % job->rows.count, index);
        add_block(job, &block, index, job->sums[worker]);
    }
}

static wide total_of(const summation *job, int bin) {
    wide sum = {0};
    for (int worker = 0; worker < VERIFY_MAX_WORKERS; worker++) {
        sum = wide_add(sum, job->sums[worker][bin]);
    }
    for (int axis = 0; axis < job->rows.rank; axis++) {
        sum = wide_scale(sum,
                         verify_output_weight(&job->matrices[axis], job->places->index[bin][axis]));
    }
    return sum;
}

bool verify_sum_bins(const verify_geometry *geometry, verify_direction direction, uint64_t seed,
                     const int64_t *member, const verify_places *places, wide outputs[BINS]) {
    summation *job = calloc(1, sizeof *job);
    if (!job) {
        return false;
    }
    job->input = &geometry->side[verify_input(direction)];
    job->places = places;
    job->seed = seed;
    job->member_offset = verify_array_offset(job->input, member);
    const bool prepared = prepare(job, geometry, direction);
    if (prepared) {
        const int64_t stretches = (job->matrices[job->axis].inputs + job->lead + BLOCK - 1) / BLOCK;
        verify_parallel(stretches * job->rows.count, GRAIN_BLOCKS, sum_blocks, job);
        for (int bin = 0; bin < BINS; bin++) {
            outputs[bin] = verify_finish(geometry, direction, total_of(job, bin));
        }
    }
    for (int axis = 0; axis < SUREFFT_MAX_RANK; axis++) {
        verify_roots_destroy(&job->roots[axis]);
    }
    free(job);
    return prepared;
}
