/* Makes a trial's data, and moves it to and from the device. */
#include "trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const int64_t list[] = {0, 1, 4, 2, 3, 3, 0, 1, 2, 4, 1, 0, 4, 0};

unsigned short trial_seed(void) {
    const char *setting = getenv("SUREFFT_TEST_SEED");
    return (unsigned short)(setting ? strtoul(setting, NULL, 10) : 0);
}

surefft_pairs_problem trial_problem(surefft_pairs_output output, int64_t signals, int64_t windows,
                                    int64_t samples, uint32_t flags) {
    surefft_pairs_problem problem =
        surefft_pairs_describe(output, SUREFFT_F32, signals, windows, samples);
    problem.flags = flags;
    return problem;
}

surefft_pairs_problem trial_with_set(surefft_pairs_problem problem, int set) {
    if (set == 4) {
        problem.set = SUREFFT_PAIRS_RECTANGLE;
        problem.others = problem.signals / 2 + 1;
    } else if (set == 5) {
        problem.set = SUREFFT_PAIRS_LIST;
        problem.list = list;
        problem.list_count = sizeof list / sizeof *list / 2;
    } else {
        problem.order = (surefft_pair_order)set;
    }
    return problem;
}

static void *place_of(const trial *t, int64_t signal, int64_t window, int64_t sample) {
    const surefft_pairs_problem *p = &t->problem;
    const bool other = signal >= p->signals;
    const int64_t packed[] = {p->windows * p->samples, p->samples, 1};
    const int64_t *strides = other ? p->other_strides : p->signal_strides;
    strides = strides[0] || strides[1] || strides[2] ? strides : packed;
    const int64_t reals =
        (signal - other * p->signals) * strides[0] + window * strides[1] + sample * strides[2];
    return (char *)t->host[other].data + t->host[other].offset + reals * (int64_t)t->scalar_bytes;
}

static double load(const trial *t, const void *place) {
    return t->scalar_bytes == 4 ? *(const float *)place : *(const double *)place;
}

double trial_sample(const trial *t, int64_t signal, int64_t window, int64_t sample) {
    return load(t, place_of(t, signal, window, sample));
}

void trial_set_sample(const trial *t, int64_t signal, int64_t window, int64_t sample,
                      double value) {
    void *place = place_of(t, signal, window, sample);
    if (t->scalar_bytes == 4) {
        *(float *)place = (float)value;
    } else {
        *(double *)place = value;
    }
}

bool trial_is_missing(const trial *t, int64_t signal, int64_t window) {
    const unsigned char *mask = t->host[SUREFFT_PAIRS_MASK].data;
    return t->problem.flags & (SUREFFT_PAIRS_MASKED | SUREFFT_PAIRS_MASK_NAN) &&
           mask[signal * t->problem.windows + window];
}

double trial_result(const trial *t, int64_t row, int64_t index) {
    const char *rows = t->host[SUREFFT_PAIRS_RESULT].data;
    return load(t, rows + (size_t)row * t->info.row_bytes + (size_t)index * t->scalar_bytes);
}

void trial_poison(const trial *t) {
    memset(t->host[SUREFFT_PAIRS_RESULT].data, 0xff, t->host[SUREFFT_PAIRS_RESULT].bytes);
}

static void fill(const trial *t) {
    const surefft_pairs_problem *p = &t->problem;
    unsigned short state[3] = {1, 2 ^ trial_seed(), 3};
    unsigned char *mask = t->host[SUREFFT_PAIRS_MASK].data;
    const double mean = p->flags & SUREFFT_PAIRS_REMOVE_MEAN ? 100 : 0;
    const double slope = p->flags & SUREFFT_PAIRS_DETREND ? 3 / (double)p->samples : 0;
    for (int64_t signal = 0; signal < p->signals + p->others; signal++) {
        for (int64_t w = 0; w < p->windows; w++) {
            mask[signal * p->windows + w] = erand48(state) < 0.25 ? 2 : 0;
            for (int64_t s = 0; s < p->samples; s++) {
                const double value = mean + slope * (double)s + erand48(state) - 0.5;
                /* Without a mask, one bad sample must be enough. */
                const bool bad =
                    trial_is_missing(t, signal, w) &&
                    (p->flags & SUREFFT_PAIRS_MASKED || s == (signal + 7 * w) % p->samples);
                trial_set_sample(t, signal, w, s,
                                 !bad                                               ? value
                                 : signal % 2 && !(p->flags & SUREFFT_PAIRS_MASKED) ? INFINITY
                                                                                    : NAN);
            }
        }
    }
}

bool trial_open(const surefft_pairs_problem *problem, trial *opened) {
    *opened = (trial){.problem = *problem,
                      .info = SUREFFT_INIT(surefft_pairs_info),
                      .scalar_bytes = problem->precision == SUREFFT_F32 ? 4 : 8};
    opened->problem.device = problem->device ? problem->device : test_device();
    if (!EXPECT_OK(surefft_pairs_create(&opened->problem, &opened->plan))) {
        return false;
    }
    EXPECT_OK(surefft_pairs_get_info(opened->plan, &opened->info));
    for (surefft_pairs_array array = 0; array <= SUREFFT_PAIRS_COUNTS; array++) {
        surefft_buffer *host = &opened->host[array];
        opened->device[array] = (surefft_buffer)SUREFFT_INIT(surefft_buffer);
        EXPECT_OK(surefft_pairs_allocate(opened->plan, array, &opened->device[array]));
        *host = opened->device[array];
        host->memory = SUREFFT_MEMORY_HOST;
        host->data = memset(malloc(host->bytes + 1), 0xff, host->bytes);
    }
    fill(opened);
    return true;
}

void trial_close(trial *t) {
    for (int array = 0; array <= SUREFFT_PAIRS_COUNTS; array++) {
        free(t->host[array].data);
        surefft_free(&t->device[array]);
    }
    surefft_pairs_destroy(t->plan);
}

surefft_pairs_run_options trial_options(const trial *t, const surefft_buffer *arrays) {
    surefft_pairs_run_options options = SUREFFT_INIT(surefft_pairs_run_options);
    options.others =
        t->problem.set == SUREFFT_PAIRS_RECTANGLE ? &arrays[SUREFFT_PAIRS_OTHERS] : NULL;
    options.mask = t->problem.flags & SUREFFT_PAIRS_MASKED ? &arrays[SUREFFT_PAIRS_MASK] : NULL;
    options.counts =
        t->problem.flags & SUREFFT_PAIRS_COUNTED ? &arrays[SUREFFT_PAIRS_COUNTS] : NULL;
    return options;
}

void trial_upload(const trial *t) {
    for (int array = 0; array <= SUREFFT_PAIRS_COUNTS; array++) {
        EXPECT_OK(surefft_pairs_copy_bytes(t->plan, &t->device[array], &t->host[array]));
    }
}

void trial_download(const trial *t) {
    for (int array = SUREFFT_PAIRS_RESULT; array <= SUREFFT_PAIRS_COUNTS; array++) {
        EXPECT_OK(surefft_pairs_copy_bytes(t->plan, &t->host[array], &t->device[array]));
    }
}

bool trial_run(const trial *t) {
    const surefft_pairs_run_options options = trial_options(t, t->device);
    trial_upload(t);
    const bool ran = EXPECT_OK(surefft_pairs_run(t->plan, &t->device[SUREFFT_PAIRS_SIGNALS],
                                                 &t->device[SUREFFT_PAIRS_RESULT], &options));
    trial_download(t);
    return ran;
}

void trial_pair(const trial *t, int64_t row, int64_t pair[2]) {
    const surefft_pairs_problem *p = &t->problem;
    if (p->set == SUREFFT_PAIRS_LIST) {
        memcpy(pair, p->list + 2 * row, 2 * sizeof *pair);
    } else if (p->set == SUREFFT_PAIRS_RECTANGLE) {
        pair[0] = row / p->others;
        pair[1] = row % p->others + p->signals;
    } else {
        for (int64_t i = 0;; i++) {
            const int64_t lengths[] = {p->signals - i - 1, p->signals - i, i, i + 1};
            if (row < lengths[p->order]) {
                pair[0] = i;
                pair[1] =
                    row + (p->order <= SUREFFT_UPPER_DIAG ? p->signals - lengths[p->order] : 0);
                return;
            }
            row -= lengths[p->order];
        }
    }
}

void check_problem(surefft_pairs_problem problem) {
    trial t;
    if (trial_open(&problem, &t) && trial_run(&t)) {
        trial_check(&t, 1);
    }
    trial_close(&t);
}
