/* Chooses the outputs, and has them summed. */
#include "samples.h"

#include "matrix.h"
#include "parallel.h"
#include "products.h"
#include "tally.h"

enum {
    BINS = VERIFY_SAMPLED_BINS,
    POINT_BUDGET = 1 << 24 /* members beyond the third are sampled while they fit in this */
};

typedef struct {
    verify_products products;
    const verify_places *places;
    const int64_t *member;
    wide *sums;
} convolved;

static void sum_results(void *context, int worker, int64_t begin, int64_t end) {
    (void)worker;
    const convolved *job = context;
    for (int64_t bin = begin; bin < end; bin++) {
        int64_t index[SUREFFT_MAX_RANK];
        for (int axis = 0; axis < SUREFFT_MAX_RANK; axis++) {
            index[axis] = job->member[axis] + job->places->index[bin][axis];
        }
        job->sums[bin] = verify_sum_products(&job->products, index);
    }
}

bool verify_samples_draw(const verify_geometry *geometry, verify_direction direction, uint64_t seed,
                         verify_samples *samples) {
    const surefft_side side = verify_output(direction);
    *samples = (verify_samples){.output = geometry->side[side],
                                .typical_energy = verify_typical_energy(geometry, direction)};
    verify_places places = {0};
    for (int bin = 0; bin < BINS; bin++) {
        verify_choose_index(geometry, side, true, seed, bin, places.index[bin]);
    }
    const int64_t members = verify_members(geometry, side);
    for (int choice = 0; choice < members && choice < VERIFY_SAMPLED_MEMBERS &&
                         (choice < 3 || choice * geometry->points < POINT_BUDGET);
         choice++) {
        int64_t member[SUREFFT_MAX_RANK] = {0};
        verify_choose_index(geometry, side, false, seed, choice, member);
        wide *sums = samples->expected + samples->count;
        if (direction == VERIFY_CONVOLVE) {
            convolved job = {verify_products_of(geometry, seed), &places, member, sums};
            verify_parallel(BINS, 1, sum_results, &job);
        } else if (!verify_sum_bins(geometry, direction, seed, member, &places, sums)) {
            return false;
        }
        for (int bin = 0; bin < BINS; bin++) {
            samples->offsets[samples->count++] =
                verify_array_offset(&samples->output, member) +
                verify_array_offset(&samples->output, places.index[bin]);
        }
    }
    return true;
}

double verify_samples_error(const verify_samples *samples, const void *output_zero) {
    verify_tally tally = {0};
    for (int i = 0; i < samples->count; i++) {
        verify_tally_add(&tally, &samples->output, output_zero, samples->offsets[i],
                         samples->expected[i]);
    }
    return verify_tally_error(&tally, samples->typical_energy);
}
