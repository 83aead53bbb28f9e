/* Changes one thing at a time, and keeps the change if it is faster. */
#include "options/search.h"

#include "device.h"

enum {
    RUNS = 3,
    SMOOTH_LENGTHS = 6, /* tried on each axis, besides the least length and a power of two */
    LEAST_CHUNK_BYTES = 8 << 20,
    MOST_CHUNK_BYTES = 64 << 20
};

typedef struct {
    const options_job *job;
    pipeline_choice best;
    double ms;
} search;

static bool run(void *p) {
    return pipeline_execute(p, false);
}

static void try_choice(search *state, pipeline_choice choice) {
    pipeline p;
    const double ms = pipeline_create(&p, state->job, choice) && job_restore(state->job)
                          ? device_time(run, &p, RUNS)
                          : NAN;
    pipeline_destroy(&p);
    if (ms < state->ms) {
        state->ms = ms;
        state->best = choice;
    }
}

/* cuFFT has its fast kernels for the primes up to 7. */
static int64_t next_smooth(int64_t length) {
    for (;; length++) {
        int64_t rest = length;
        for (int prime = 2; prime <= 7; prime++) {
            while (rest % prime == 0) {
                rest /= prime;
            }
        }
        if (rest == 1) {
            return length;
        }
    }
}

/* What wraps around may land only on the part that is cropped. */
static int64_t least_length(const verify_geometry *geometry, int axis) {
    const int64_t samples = geometry->side[SUREFFT_SIGNAL].shape[axis];
    const int64_t taps = geometry->side[SUREFFT_FILTER].shape[axis];
    const int64_t full = samples + taps - 1;
    const int64_t least = full - (full - geometry->side[SUREFFT_RESULT].shape[axis]) / 2;
    return least > taps ? least : taps;
}

static void try_length(search *state, int slot, int64_t length) {
    pipeline_choice choice = state->best;
    choice.lengths[slot] = length;
    if (length != state->best.lengths[slot]) {
        try_choice(state, choice);
    }
}

static void try_lengths(search *state, int slot, int64_t least) {
    int64_t length = next_smooth(least);
    try_length(state, slot, least);
    for (int i = 1; i < SMOOTH_LENGTHS; i++) {
        length = next_smooth(length + 1);
        try_length(state, slot, length);
    }
    int64_t power = 1;
    while (power < least) {
        power *= 2;
    }
    if (power > length) {
        try_length(state, slot, power);
    }
}

pipeline_choice search_simple(const options_job *job) {
    const verify_geometry *geometry = &job->geometry;
    const bool linear = geometry->problem.convolution > SUREFFT_CIRCULAR;
    search state = {job, {.chunk = verify_members(geometry, SUREFFT_SIGNAL)}, INFINITY};
    for (int slot = 0; slot < CUFFT_MAX_RANK; slot++) {
        const int axis = pipeline_axis(geometry, slot);
        state.best.lengths[slot] = axis < 0 ? 1
                                   : linear ? next_smooth(least_length(geometry, axis))
                                            : geometry->lengths[axis];
    }
    if (linear) {
        try_choice(&state, state.best);
    }
    for (int slot = CUFFT_MAX_RANK - 1; linear && slot >= 0; slot--) {
        const int axis = pipeline_axis(geometry, slot);
        if (axis >= 0) {
            try_lengths(&state, slot, least_length(geometry, axis));
        }
    }
    return state.best;
}

/* The window must span the transform, and cuFFT wants real input aligned as complex. */
static bool may_window_late(const verify_geometry *geometry) {
    const verify_array *signal = &geometry->side[SUREFFT_SIGNAL];
    return !geometry->problem.convolution && signal->shape[1] == geometry->lengths[1] &&
           signal->shape[1] > 4 && signal->strides[0] % 2 == 0;
}

pipeline_choice search_best(const options_job *job, pipeline_choice simple) {
    const int64_t member_bytes = simple.lengths[0] * simple.lengths[1] * simple.lengths[2] *
                                 (job->geometry.real_axis < 0 ? 8 : 4);
    search state = {job, simple, INFINITY};
    for (int late = 0; late <= may_window_late(&job->geometry); late++) {
        pipeline_choice choice = simple;
        choice.late_window = late;
        try_choice(&state, choice);
        for (int64_t bytes = LEAST_CHUNK_BYTES; bytes <= MOST_CHUNK_BYTES; bytes *= 2) {
            choice.chunk = bytes / member_bytes / 2 * 2; /* an even one keeps that alignment */
            if (choice.chunk > 0 && choice.chunk < simple.chunk) {
                try_choice(&state, choice);
            }
        }
    }
    return state.best;
}
