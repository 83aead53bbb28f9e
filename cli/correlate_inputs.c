/* From the files of `surefft correlate` to a problem. Windows are cut by strides, without a copy.
 */
#include "correlate.h"
#include "options.h"
#include "report.h"

#include <fenv.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SIGNALS "channels × samples, or channels × windows × samples"

static void *allocate(int64_t count, size_t bytes) {
    array memory = {.bytes = (size_t)count * bytes};
    return array_allocate(&memory) ? memory.data : NULL;
}

/* `shape` and `strides` are for signals, windows and samples. */
static bool cut_windows(const correlation_request *asked, const table *signals, int64_t shape[3],
                        int64_t strides[3]) {
    int time = 0;
    if (!input_find_time_axis(&asked->format, &signals->file, &time)) {
        return false;
    }
    /* The other axes keep their order: channels, and then windows if the file has them. */
    const bool has_windows = signals->values.rank == 3;
    const int channels = time == 0;
    const int windows = has_windows ? 3 - time - channels : time;
    const int64_t samples = table_length(signals, time);
    if (has_windows && asked->window) {
        return FAIL("%s has windows already; leave out --window", signals->file.path);
    }
    if (samples == 0 || table_length(signals, windows) == 0) {
        return FAIL("%s has no samples; it must be " SIGNALS, signals->file.path);
    }
    if (samples < asked->window) {
        return FAIL("--window is %" PRId64 ", but each channel of %s has %" PRId64 " samples",
                    asked->window, signals->file.path, samples);
    }
    shape[0] = table_length(signals, channels);
    shape[2] = asked->window ? asked->window : samples;
    const int64_t step = shape[2] - asked->overlap;
    shape[1] = has_windows ? table_length(signals, windows) : (samples - shape[2]) / step + 1;
    strides[0] = table_stride(signals, channels);
    strides[1] = table_stride(signals, windows) * (has_windows ? 1 : step);
    strides[2] = table_stride(signals, time);
    return true;
}

static bool open_others(const correlation_request *asked, correlation *work) {
    surefft_pairs_problem *problem = &work->problem;
    int64_t shape[3];
    if (!cut_windows(asked, &work->signals[1], shape, problem->other_strides)) {
        return false;
    }
    problem->set = SUREFFT_PAIRS_RECTANGLE;
    problem->others = shape[0];
    return (shape[1] == problem->windows && shape[2] == problem->samples) ||
           FAIL("%s has %" PRId64 " × %" PRId64 " windows and samples, but %s has %" PRId64
                " × %" PRId64 "; make them the same",
                asked->signals[0], problem->windows, problem->samples, asked->signals[1], shape[1],
                shape[2]);
}

static bool open_signals(const correlation_request *asked, correlation *work) {
    table *signals = work->signals;
    /* One channel has a partner only if there is a second file. */
    const bool lines = asked->signals[1] && !asked->format.time_axis;
    if (!table_open_signals(asked->signals[0], &asked->format, lines, SIGNALS, &signals[0]) ||
        !table_open_signals(asked->signals[1], &asked->format, lines, SIGNALS, &signals[1]) ||
        !input_check_rates(&signals[0].file, &signals[1].file)) {
        return false;
    }
    work->looks_transposed =
        input_note_tall(&asked->format, &signals[0].file,
                        "each row is taken for a channel; give --time-axis 0 if time runs down its "
                        "columns, or --time-axis 1 to hide this note");
    const size_t wider = signals[signals[1].values.type.bytes == sizeof(double)].values.type.bytes;
    const size_t scalar_bytes = asked->scalar_bytes ? asked->scalar_bytes : wider;
    surefft_pairs_problem *problem = &work->problem;
    int64_t shape[3];
    if (!table_set_type(&signals[0], scalar_bytes) || !table_set_type(&signals[1], scalar_bytes) ||
        !cut_windows(asked, &signals[0], shape, problem->signal_strides)) {
        return false;
    }
    problem->precision = scalar_bytes == sizeof(float) ? SUREFFT_F32 : SUREFFT_F64;
    problem->signals = shape[0];
    problem->windows = shape[1];
    problem->samples = shape[2];
    if (problem->output == SUREFFT_PAIRS_COHERENCE && problem->windows < 2) {
        return FAIL("coherence needs at least two windows, since that of one is always 1; cut "
                    "shorter ones with --window");
    }
    return !asked->signals[1] || open_others(asked, work);
}

typedef bool table_user(const table *values, correlation *work);

static bool use_file(const char *path, int rank, const char *what, table_user *use,
                     correlation *work) {
    table values;
    const bool used = table_open(path, rank, what, &values) &&
                      (!path || (table_load(&values) && use(&values, work)));
    table_close(&values);
    return used;
}

static bool use_list(const table *list, correlation *work) {
    if (table_length(list, 1) != 2) {
        return FAIL("%s has rows of %" PRId64 "; it must be pairs × 2", list->file.path,
                    table_length(list, 1));
    }
    surefft_pairs_problem *problem = &work->problem;
    problem->set = SUREFFT_PAIRS_LIST;
    problem->list_count = table_length(list, 0);
    problem->list = work->list = allocate(2 * problem->list_count, sizeof *work->list);
    for (int64_t entry = 0; work->list && entry < 2 * problem->list_count; entry++) {
        const double channel = table_value(list, entry / 2 * table_stride(list, 0) +
                                                     entry % 2 * table_stride(list, 1));
        if (!(channel >= 0 && channel < (double)problem->signals) || channel != floor(channel)) {
            return FAIL("row %" PRId64 " of %s names channel %.16g, but there are %" PRId64
                        ", numbered from 0",
                        entry / 2, list->file.path, channel, problem->signals);
        }
        work->list[entry] = (int64_t)channel;
    }
    return work->list;
}

/* NULL stands for Hann's, which for one sample is 1, as in SciPy. */
static bool use_taper(const table *weights, correlation *work) {
    const int64_t samples = work->problem.samples;
    if (weights && table_length(weights, 0) != samples) {
        return FAIL("%s has %" PRId64 " weights, but a window has %" PRId64 " samples",
                    weights->file.path, table_length(weights, 0), samples);
    }
    work->problem.taper = work->taper = allocate(samples, sizeof *work->taper);
    work->problem.taper_count = samples;
    for (int64_t t = 0; work->taper && t < samples; t++) {
        const double sine = samples == 1 ? 1 : sin(M_PI * (double)t / (double)samples);
        work->taper[t] = weights ? table_value(weights, t) : sine * sine;
    }
    return work->taper;
}

static bool use_weights(const table *weights, correlation *work) {
    const int64_t count = work->problem.bin_weight_count = table_length(weights, 0);
    work->problem.bin_weights = work->weights = allocate(count, sizeof *work->weights);
    for (int64_t k = 0; work->weights && k < count; k++) {
        work->weights[k] = table_value(weights, k);
    }
    return work->weights;
}

/* The library takes a band in cycles for each sample. */
static bool scale_band(const correlation_request *asked, correlation *work) {
    const int own = work->signals[0].file.rate;
    const double rate = asked->rate > 0 ? asked->rate : own > 0 ? own : 1;
    surefft_pairs_problem *problem = &work->problem;
    if (problem->band[1] > rate / 2) {
        return FAIL(
            "--band reaches %g, but at a rate of %g the highest frequency is %g; check --rate",
            problem->band[1], rate, rate / 2);
    }
    for (int end = 0; end < 2; end++) {
        problem->band[end] /= rate;
        problem->band_limits[end] /= rate;
    }
    return true;
}

bool correlation_open(const correlation_request *asked, correlation *work) {
    work->problem = asked->problem;
    const bool hann = asked->taper && strcmp(asked->taper, "hann") == 0;
    return (hann || options_check_file("--taper", "hann", asked->taper)) &&
           open_signals(asked, work) && scale_band(asked, work) &&
           use_file(asked->weights, 1, "a weight for each bin", use_weights, work) &&
           use_file(asked->list, 2, "pairs × 2", use_list, work) &&
           (hann ? use_taper(NULL, work)
                 : use_file(asked->taper, 1, "a weight for each sample", use_taper, work));
}

static bool use_mask(const table *mask, correlation *work) {
    const int64_t signals = work->problem.signals + work->problem.others;
    const int64_t windows = work->problem.windows;
    if (table_length(mask, 0) != signals || table_length(mask, 1) != windows) {
        return FAIL("%s is %" PRId64 " × %" PRId64 ", but there are %" PRId64
                    " channels of %" PRId64 " windows",
                    mask->file.path, table_length(mask, 0), table_length(mask, 1), signals,
                    windows);
    }
    for (int64_t n = 0; n < signals * windows; n++) {
        work->mask[n] = table_value(mask, n / windows * table_stride(mask, 0) +
                                              n % windows * table_stride(mask, 1)) != 0;
    }
    return true;
}

/* The greatest magnitude in a window. It is not finite if one of the samples is not. */
static double largest_in(const correlation *work, int64_t signal, int64_t window) {
    const surefft_pairs_problem *problem = &work->problem;
    const bool other = signal >= problem->signals;
    const int64_t *strides = other ? problem->other_strides : problem->signal_strides;
    const int64_t start = (signal - other * problem->signals) * strides[0] + window * strides[1];
    double largest = 0;
    for (int64_t t = 0; isfinite(largest) && t < problem->samples; t++) {
        const double size = fabs(table_value(&work->signals[other], start + t * strides[2]));
        largest = size <= largest ? largest : size;
    }
    return largest;
}

/* Refuses a channel that has not survived its rounding to f32. `raised` holds the floating-point
 * exceptions of that rounding. Masked windows do not count. */
static bool check_range(const correlation_request *asked, const correlation *work, int raised) {
    const surefft_pairs_problem *problem = &work->problem;
    for (int64_t signal = 0; raised && signal < problem->signals + problem->others; signal++) {
        double largest = NAN; /* which fmax passes over */
        for (int64_t window = 0; window < problem->windows; window++) {
            if (!work->mask || !work->mask[signal * problem->windows + window]) {
                largest = fmax(largest, largest_in(work, signal, window));
            }
        }
        if ((raised & FE_OVERFLOW && isinf(largest)) ||
            (raised & FE_UNDERFLOW && largest < FLT_MIN)) {
            const bool other = signal >= problem->signals;
            return FAIL("channel %" PRId64 " of %s is too %s for f32; use --precision f64",
                        signal - other * problem->signals, asked->signals[other],
                        isinf(largest) ? "large" : "small");
        }
    }
    return true;
}

bool correlation_load(const correlation_request *asked, correlation *work) {
    const int64_t windows = work->problem.windows;
    const int64_t count = (work->problem.signals + work->problem.others) * windows;
    if ((work->problem.flags & SUREFFT_PAIRS_MASKED && !(work->mask = allocate(count, 1))) ||
        !use_file(asked->mask, 2, "channels × windows", use_mask, work)) {
        return false;
    }
    feclearexcept(FE_ALL_EXCEPT);
    return table_load(&work->signals[0]) && table_load(&work->signals[1]) &&
           check_range(asked, work, fetestexcept(FE_OVERFLOW | FE_UNDERFLOW));
}

void correlation_close(correlation *work) {
    table_close(&work->signals[0]);
    table_close(&work->signals[1]);
    free(work->taper);
    free(work->weights);
    free(work->list);
    free(work->mask);
}
