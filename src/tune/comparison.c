/* The fastest of many noisy times flatters its program. So the first timings only pick the best
 * trial, and a comparison with fresh timings decides whether it replaces the default. */
#include "tune/measure.h"

#include "base/integers.h"
#include "base/status.h"

#include <math.h>
#include <stdlib.h>

enum {
    TRIAL_ROUNDS = 3,
    FINAL_ROUNDS = 7,
    MOST_RUNS = 32
};

/* A timing this long dwarfs the resolution of events, and the delay of the first launch. */
static const double least_timing = 1e-3;

/* The same program varies by about a hundredth with where its memory lies. */
static const double least_gain = 0.02;

/* Runs in place soon overflow, and a GPU draws less power on NaNs, so each timing starts afresh. */
static surefft_status time_once(sf_measurement *measurement, sf_loaded_program loaded,
                                sf_direction direction, double *seconds) {
    *seconds = 0;
    if (!measurement->problem->runs[direction]) {
        return SUREFFT_OK;
    }
    SF_TRY(sf_timer_fill(&measurement->timer));
    return sf_timer_time(&measurement->timer, loaded, direction, measurement->runs, seconds);
}

static surefft_status time_best(sf_measurement *measurement, sf_loaded_program loaded,
                                double *total) {
    *total = 0;
    for (sf_direction direction = SF_FORWARD; direction <= SF_INVERSE; direction++) {
        double least = INFINITY;
        for (int round = 0; round < TRIAL_ROUNDS; round++) {
            double seconds;
            SF_TRY(time_once(measurement, loaded, direction, &seconds));
            least = fmin(least, seconds);
        }
        *total += least;
    }
    return SUREFFT_OK;
}

static surefft_status time_trial(sf_measurement *measurement, sf_trial *trial) {
    sf_loaded_program loaded = {0};
    const surefft_status status = sf_program_load(&trial->program, measurement->device, &loaded);
    return sf_program_unload(loaded,
                             status ? status : time_best(measurement, loaded, &trial->seconds));
}

surefft_status sf_measurement_time_trials(sf_measurement *measurement) {
    for (const sf_trial *t = measurement->trial + measurement->timed;
         t < measurement->trial + measurement->count; t++) {
        for (int i = 0; i < t->program.kernel_count; i++) {
            SF_TRY(sf_program_add_kernel(&measurement->all, &t->program.design[i], &(int){0}));
        }
    }
    SF_TRY(sf_program_load(&measurement->all, measurement->device, &measurement->kernels));
    if (measurement->timed == 0) {
        measurement->runs = 1;
        SF_TRY(time_trial(measurement, measurement->trial));
        measurement->runs = (int)fmin(MOST_RUNS, ceil(least_timing / measurement->trial->seconds));
    }
    for (; measurement->timed < measurement->count; measurement->timed++) {
        SF_TRY(time_trial(measurement, &measurement->trial[measurement->timed]));
    }
    return SUREFFT_OK;
}

static double error_bound(const sf_problem *problem) {
    static const double roundings[] = {[SF_F16] = 0x1p-11, [SF_BF16] = 0x1p-8};
    double points = 1;
    for (int axis = 0; axis < problem->rank; axis++) {
        points *= sf_has_axis(problem->transformed, axis) ? (double)problem->length[axis] : 1;
    }
    const double roundoff = problem->scalar_bytes == sizeof(float) ? 0x2p-24 : 0x3p-53;
    return (sf_problem_is_plain(problem) ? 1 : 2) * roundoff * sqrt(1 + log2(points)) +
           roundings[sf_max(problem->storage[SUREFFT_SIGNAL],
                            problem->storage[sf_problem_output(problem)])];
}

/* Each may be as far from the truth as the contract allows. */
static surefft_status compare_outputs(sf_measurement *measurement,
                                      const sf_loaded_program programs[2], sf_direction direction) {
    const sf_problem *problem = measurement->problem;
    for (int i = 0; i < 2; i++) {
        SF_TRY(
            sf_timer_sample(&measurement->timer, programs[i], direction, &measurement->samples[i]));
    }
    const double distance = sf_sample_distance(&measurement->samples[0], &measurement->samples[1]);
    if (distance <= 2 * error_bound(problem)) {
        return SUREFFT_OK;
    }
    return SF_FAIL(SUREFFT_ERROR_DEVICE,
                   "two plans for the %s disagree by %.1e, so one of them or the GPU is at fault; "
                   "try `surefft check` on it, and please report this",
                   sf_problem_title(problem).text, distance);
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static int64_t median_ns(double seconds[FINAL_ROUNDS]) {
    qsort(seconds, FINAL_ROUNDS, sizeof *seconds, by_value);
    return sf_max(1, llround(1e9 * seconds[FINAL_ROUNDS / 2]));
}

static surefft_status compare(sf_measurement *measurement, const sf_loaded_program programs[2],
                              sf_records *records) {
    double seconds[2][2][FINAL_ROUNDS]; /* by loaded and direction */
    int wins = 0;
    for (int round = 0; round < FINAL_ROUNDS; round++) {
        double total[2] = {0, 0};
        for (int timing = 0; timing < 4; timing++) {
            const int who = (timing + round) % 2;
            double *time = &seconds[who][timing / 2][round];
            SF_TRY(time_once(measurement, programs[who], (sf_direction)(timing / 2), time));
            total[who] += *time;
        }
        wins += total[1] < (1 - least_gain) * total[0];
    }
    /* One round may be lost to other work on the GPU. */
    const bool won = wins >= FINAL_ROUNDS - 1 && programs[0].program != programs[1].program;
    for (sf_direction direction = SF_FORWARD; direction <= SF_INVERSE; direction++) {
        if (measurement->problem->runs[direction]) {
            SF_TRY(won ? compare_outputs(measurement, programs, direction) : SUREFFT_OK);
            SF_TRY(sf_records_add(records,
                                  (sf_record){.direction = direction,
                                              .kind = SF_RECORD_TIME,
                                              .default_ns = median_ns(seconds[0][direction]),
                                              .tuned_ns = median_ns(seconds[won][direction])}));
        }
    }
    return won ? sf_program_record(programs[1].program, records) : SUREFFT_OK;
}

surefft_status sf_measurement_compare(sf_measurement *measurement, const sf_program *best,
                                      sf_records *records) {
    sf_loaded_program programs[2] = {0};
    surefft_status status =
        sf_program_load(&measurement->trial->program, measurement->device, &programs[0]);
    status = status ? status : sf_program_load(best, measurement->device, &programs[1]);
    status = status ? status : compare(measurement, programs, records);
    return sf_program_unload(programs[0], sf_program_unload(programs[1], status));
}
