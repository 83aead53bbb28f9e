/* The definitions of the short-time and chirp z-transforms. Each is a matrix from the signal to the
 * spectrum. The inverse of a short-time transform is another one, which is applied conjugated from
 * the spectrum's side, and an adjoint exchanges the two. */
#include "composite.h"

#include <stdlib.h>

verify_line verify_line_of(const surefft_problem *problem) {
    const int axis = verify_time_axis(problem);
    const int64_t samples = problem->shape[axis];
    verify_line line = {problem, axis, samples, samples, 1, 0, 1, samples, samples};
    if (problem->frame) {
        line.frame = problem->frame;
        line.hop = problem->hop ? problem->hop : line.frame - line.frame / 2;
        line.before = problem->padding == SUREFFT_PAD_NONE ? 0 : line.frame / 2;
        line.frames = problem->spectrum_shape[axis - 1]
                          ? problem->spectrum_shape[axis - 1]
                          : 1 + (samples + 2 * line.before - line.frame) / line.hop;
        line.length = problem->lengths[axis] ? problem->lengths[axis] : line.frame;
        line.bins = problem->kind == SUREFFT_REAL ? line.length / 2 + 1 : line.length;
    }
    line.bins = problem->spectrum_shape[axis] ? problem->spectrum_shape[axis] : line.bins;
    return line;
}

static long double window_at(const verify_line *line, int64_t j) {
    static const long double terms[][3] = {{1}, {0.5L, 0.5L}, {0.54L, 0.46L}, {0.42L, 0.5L, 0.08L}};
    const surefft_problem *problem = line->problem;
    if (problem->window == SUREFFT_CUSTOM_WINDOW || line->frame == 1) {
        return problem->window_values ? problem->window_values[j] : 1;
    }
    const long double *term = terms[problem->window];
    return term[0] - term[1] * wide_root(j, line->frame).re +
           term[2] * wide_root(2 * j % line->frame, line->frame).re;
}

/* The sum of the squared weights that the frames give to a sample. */
static long double envelope_at(const verify_line *line, int64_t time) {
    long double sum = 0;
    for (int64_t f = (time + line->before) / line->hop, j;
         f >= 0 && (j = time + line->before - f * line->hop) < line->frame; f--) {
        sum += f < line->frames ? window_at(line, j) * window_at(line, j) : 0;
    }
    return sum;
}

static long double value_of(const int64_t fraction[2]) {
    return fraction[0] ? (long double)fraction[0] / fraction[1] : 0;
}

/* exp(-2 pi i times the fraction times a and b). */
static wide turn_by(const int64_t fraction[2], int64_t a, int64_t b) {
    const int64_t order = fraction[0] ? fraction[1] : 1;
    const int64_t rest = (int64_t)((__int128)a * b % order * (fraction[0] % order) % order);
    return wide_root(rest < 0 ? rest + order : rest, order);
}

/* What sample j of a frame adds to bin k, before the window and the norm. */
static wide wave_at(const verify_line *line, int64_t k, int64_t j) {
    const surefft_problem *problem = line->problem;
    if (!problem->frame) {
        const wide phase =
            wide_multiply(turn_by(problem->chirp_start, j, 1), turn_by(problem->chirp_step, j, k));
        return wide_scale(phase, expl(-j * (value_of(problem->chirp_radius) +
                                            k * value_of(problem->chirp_growth))));
    }
    const bool shifts = problem->flags & SUREFFT_CENTERED && problem->kind == SUREFFT_COMPLEX;
    return turn_by((int64_t[]){1, line->length}, k - (shifts ? line->bins / 2 : 0),
                   j - (problem->flags & SUREFFT_CENTERED_SIGNAL ? line->frame / 2 : 0));
}

/* A sample of the padded signal is the sum of up to two samples, each times a factor. */
typedef struct {
    int64_t time[2];
    long double factor[2];
} sources;

static sources sources_of(const verify_line *line, int64_t time, surefft_padding padding) {
    const int64_t n = line->samples;
    const int64_t end = time < 0 ? 0 : n - 1;
    if (time >= 0 && time < n) {
        return (sources){{time}, {1}};
    }
    switch (time >= n + line->before ? SUREFFT_PAD_ZEROS : padding) {
    case SUREFFT_PAD_REFLECT:
        return (sources){{2 * end - time}, {1}};
    case SUREFFT_PAD_EDGE:
        return (sources){{end}, {1}};
    case SUREFFT_PAD_WRAP:
        return (sources){{(time + n) % n}, {1}};
    case SUREFFT_PAD_ODD:
        return (sources){{2 * end - time, end}, {-1, 2}};
    default:
        return (sources){{0}, {0}};
    }
}

/* Whether a direction has the matrix of the plain inverse. */
static bool undoes(const verify_line *line, bool inverse) {
    return inverse != !!(line->problem->flags & SUREFFT_ADJOINT);
}

static long double bin_weight(const verify_line *line, bool inverse, int64_t k) {
    const surefft_norm norm = line->problem->norm;
    const bool undoing = undoes(line, inverse);
    const bool has_mirror =
        undoing && line->problem->kind == SUREFFT_REAL && k > 0 && 2 * k < line->length;
    return (has_mirror ? 2 : 1) /
           (norm == SUREFFT_NORM_ORTHO                                         ? sqrtl(line->length)
            : norm == (undoing ? SUREFFT_NORM_BACKWARD : SUREFFT_NORM_FORWARD) ? line->length
                                                                               : 1.0L);
}

/* Adds the terms of sample j of every frame. `waves` has that sample's entry for each bin. */
static void add_terms(const verify_line *line, bool inverse, int64_t j, const wide *waves,
                      wide *signal, wide *spectrum) {
    const bool divides = undoes(line, inverse);
    for (int64_t f = 0; f < line->frames; f++) {
        const sources from = sources_of(line, f * line->hop + j - line->before,
                                        divides ? SUREFFT_PAD_ZEROS : line->problem->padding);
        wide *bins = spectrum + f * line->bins;
        for (int i = 0; i < 2 && from.factor[i] != 0; i++) {
            wide *sample = &signal[from.time[i]];
            const long double envelope = divides ? envelope_at(line, from.time[i]) : 1;
            const long double factor = envelope > 0 ? from.factor[i] / envelope : 0;
            for (int64_t k = 0; k < line->bins; k++) {
                const wide entry = wide_scale(waves[k], factor);
                if (inverse) {
                    *sample = wide_add(*sample, wide_multiply(wide_conjugate(entry), bins[k]));
                } else {
                    bins[k] = wide_add(bins[k], wide_multiply(entry, *sample));
                }
            }
        }
    }
}

bool verify_line_sum(const verify_line *line, bool inverse, wide *signal, wide *spectrum) {
    wide *waves = calloc((size_t)line->bins, sizeof *waves);
    for (int64_t j = 0; waves && j < line->frame; j++) {
        const long double weight = window_at(line, j);
        for (int64_t k = 0; k < line->bins; k++) {
            waves[k] = wide_scale(wave_at(line, k, j), weight * bin_weight(line, inverse, k));
        }
        add_terms(line, inverse, j, waves, signal, spectrum);
    }
    const bool summed = waves;
    free(waves);
    return summed;
}

/* A spiral's chirp spans this range of magnitudes. */
double verify_line_condition(const verify_line *line) {
    const int64_t most = (line->samples > line->bins ? line->samples : line->bins) - 1;
    return (double)expl(fabsl(value_of(line->problem->chirp_growth)) * most * most / 2);
}
