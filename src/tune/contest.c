/* The fastest of many noisy times flatters its program. So heats only pick a challenger, and a
 * final with fresh timings decides whether it replaces the default. */
#include "tune/contest.h"

#include "base/integers.h"
#include "base/status.h"
#include "tune/recall.h"

#include <math.h>
#include <stdlib.h>

enum {
    HEAT_ROUNDS = 3,
    FINAL_ROUNDS = 7,
    MOST_RUNS = 32
};

/* A timing this long dwarfs the resolution of events, and the delay of the first launch. */
static const double least_timing = 1e-3;

/* The same program varies by about a hundredth with where its memory lies. */
static const double least_gain = 0.02;

/* Even after a failure, the caller dismisses it. */
static surefft_status enter(const sf_contest *contest, const sf_program *program,
                            sf_entrant *entrant) {
    *entrant = (sf_entrant){program, NULL};
    return sf_cuda_backend.create(program, contest->target, contest->rig.context.ordinal, false,
                                  &entrant->engine);
}

static surefft_status dismiss(sf_entrant entrant, surefft_status status) {
    sf_outcome outcome;
    sf_outcome_keep(&outcome, status);
    if (entrant.engine) {
        sf_cuda_backend.destroy(entrant.engine);
    }
    return sf_outcome_report(&outcome);
}

/* Runs in place soon overflow, and a GPU draws less power on NaNs, so each timing starts afresh. */
static surefft_status time_once(sf_contest *contest, sf_entrant entrant, sf_direction direction,
                                double *seconds) {
    *seconds = 0;
    if (!contest->problem->runs[direction]) {
        return SUREFFT_OK;
    }
    SF_TRY(sf_rig_fill(&contest->rig));
    return sf_rig_time(&contest->rig, entrant, direction, contest->runs, seconds);
}

static surefft_status time_best(sf_contest *contest, sf_entrant entrant, double *total) {
    *total = 0;
    for (sf_direction direction = SF_FORWARD; direction <= SF_INVERSE; direction++) {
        double least = INFINITY;
        for (int round = 0; round < HEAT_ROUNDS; round++) {
            double seconds;
            SF_TRY(time_once(contest, entrant, direction, &seconds));
            least = fmin(least, seconds);
        }
        *total += least;
    }
    return SUREFFT_OK;
}

static surefft_status time_trial(sf_contest *contest, sf_trial *trial) {
    sf_entrant entrant;
    const surefft_status status = enter(contest, &trial->program, &entrant);
    return dismiss(entrant, status ? status : time_best(contest, entrant, &trial->seconds));
}

surefft_status sf_contest_heat(sf_contest *contest) {
    for (int i = contest->timed; i < contest->count; i++) {
        SF_TRY(sf_stock_add(&contest->stock, &contest->trial[i].program));
    }
    SF_TRY(sf_stock_load(&contest->stock, &contest->rig.context, contest->target->architecture));
    if (contest->timed == 0) {
        contest->runs = 1;
        SF_TRY(time_trial(contest, contest->trial));
        contest->runs = (int)fmin(MOST_RUNS, ceil(least_timing / contest->trial->seconds));
    }
    for (; contest->timed < contest->count; contest->timed++) {
        SF_TRY(time_trial(contest, &contest->trial[contest->timed]));
    }
    return SUREFFT_OK;
}

static double error_bound(const sf_problem *problem) {
    static const double roundings[] = {[SF_F16] = 0x1p-11, [SF_BF16] = 0x1p-8};
    double points = 1;
    for (int axis = 0; axis < problem->given.rank; axis++) {
        points *= sf_has_axis(problem->transformed, axis) ? (double)problem->length[axis] : 1;
    }
    const double unit = problem->scalar_bytes == sizeof(float) ? 0x2p-24 : 0x3p-53;
    return (sf_fused_option(&problem->given) ? 2 : 1) * unit * sqrt(1 + log2(points)) +
           roundings[problem->storage[SUREFFT_SIGNAL]];
}

/* Each may be as far from the truth as the contract allows. */
static surefft_status compare_outputs(sf_contest *contest, const sf_entrant entrants[2],
                                      sf_direction direction) {
    const sf_problem *problem = contest->problem;
    for (int i = 0; i < 2; i++) {
        SF_TRY(sf_rig_sample(&contest->rig, entrants[i], direction, &contest->samples[i]));
    }
    const double distance = sf_sample_distance(&contest->samples[0], &contest->samples[1]);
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

static surefft_status hold_final(sf_contest *contest, const sf_entrant entrants[2],
                                 sf_records *records) {
    double seconds[2][2][FINAL_ROUNDS]; /* by entrant and direction */
    int wins = 0;
    for (int round = 0; round < FINAL_ROUNDS; round++) {
        double total[2] = {0, 0};
        for (int turn = 0; turn < 4; turn++) {
            const int who = (turn + round) % 2;
            double *time = &seconds[who][turn / 2][round];
            SF_TRY(time_once(contest, entrants[who], (sf_direction)(turn / 2), time));
            total[who] += *time;
        }
        wins += total[1] < (1 - least_gain) * total[0];
    }
    /* One round may be lost to other work on the GPU. */
    const bool won = wins >= FINAL_ROUNDS - 1 && entrants[0].program != entrants[1].program;
    for (sf_direction direction = SF_FORWARD; direction <= SF_INVERSE; direction++) {
        if (contest->problem->runs[direction]) {
            SF_TRY(won ? compare_outputs(contest, entrants, direction) : SUREFFT_OK);
            SF_TRY(sf_records_add(records,
                                  (sf_record){.direction = direction,
                                              .kind = SF_RECORD_TIME,
                                              .default_ns = median_ns(seconds[0][direction]),
                                              .tuned_ns = median_ns(seconds[won][direction])}));
        }
    }
    return won ? sf_program_record(entrants[1].program, records) : SUREFFT_OK;
}

surefft_status sf_contest_final(sf_contest *contest, const sf_program *challenger,
                                sf_records *records) {
    sf_entrant entrants[2] = {0};
    surefft_status status = enter(contest, &contest->trial->program, &entrants[0]);
    status = status ? status : enter(contest, challenger, &entrants[1]);
    status = status ? status : hold_final(contest, entrants, records);
    return dismiss(entrants[0], dismiss(entrants[1], status));
}
