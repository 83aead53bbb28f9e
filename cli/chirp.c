/* `surefft zoom` and `surefft czt`: the spectrum in a band, and the z-transform along a spiral. */
#include "command.h"
#include "line_transform.h"
#include "report.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    line_transform line;
    double band[2], rate;
    const char *endpoint;
    bool has_ratio;
} contour;

/* Approximates a number by a fraction: the last convergent of its continued fraction whose terms
 * are small enough for the library. */
static void set_fraction(long double value, int64_t fraction[2]) {
    const long double most = 0x1p58L / (floorl(fabsl(value)) + 1);
    long double number = fabsl(value), divisor = 1, before[] = {0, 1}, last[] = {1, 0};
    while (divisor > 0) {
        const long double rest = fmodl(number, divisor), whole = roundl((number - rest) / divisor);
        if (whole * last[1] + before[1] > most) {
            break;
        }
        for (int i = 0; i < 2; i++) {
            const long double next = whole * last[i] + before[i];
            before[i] = last[i];
            last[i] = next;
        }
        number = divisor;
        divisor = rest;
    }
    fraction[0] = (int64_t)copysignl(last[0], value);
    fraction[1] = (int64_t)last[1];
}

static int64_t count_bins(surefft_problem *problem) {
    int64_t *bins = &problem->spectrum_shape[LINE_TIME];
    problem->spectrum_shape[LINE_FRAMES] = 1;
    return *bins = *bins ? *bins : problem->shape[LINE_TIME];
}

static bool place_arc(line_transform *self, const npy_file *source) {
    const contour *asked = (const contour *)self;
    const long double rate = asked->rate > 0 ? asked->rate : source->rate ? source->rate : 1;
    const int64_t steps = count_bins(&self->problem) - (asked->endpoint != NULL);
    const long double width = ((long double)asked->band[1] - asked->band[0]) / rate;
    set_fraction(fmodl(asked->band[0] / rate, 1), self->problem.chirp_start);
    set_fraction(fmodl(width / (steps > 1 ? steps : 1), 1), self->problem.chirp_step);
    return true;
}

static bool place_spiral(line_transform *self, const npy_file *source) {
    (void)source;
    const int64_t bins = count_bins(&self->problem);
    if (!((const contour *)self)->has_ratio) {
        self->problem.chirp_step[0] = 1;
        self->problem.chirp_step[1] = bins;
    }
    return true;
}

static bool read_band(const char *text, double band[2]) {
    int count = 0;
    return options_read_reals("--band", text, 2, band, &count) &&
           (count == 2 || FAIL("give the lowest and highest frequency with --band LOW,HIGH"));
}

/* Reads a complex number as its angle in turns and the logarithm of its magnitude, times `sign`. */
static bool read_point(const char *name, const char *text, int sign, int64_t turns[2],
                       int64_t logarithm[2]) {
    double parts[] = {1, 0};
    int count = 0;
    if (!options_read_reals(name, text, 2, parts, &count)) {
        return false;
    }
    const long double size = logl(hypotl(parts[0], parts[1]));
    if (!isfinite(size)) {
        return FAIL("%s must not be 0", name);
    }
    set_fraction(sign * atan2l(parts[1], parts[0]) / (2 * acosl(-1)), turns);
    /* A point that misses the unit circle only by rounding is taken to lie on it. */
    set_fraction(fabsl(size) > 2 * DBL_EPSILON ? sign * size : 0, logarithm);
    return true;
}

static int run_zoom(const command *self, char **words) {
    (void)self;
    contour asked = {.line = {.problem = SUREFFT_INIT(surefft_problem), .complete = place_arc}};
    const char *bins = NULL, *band = NULL, *rate = NULL;
    const option options[] = {
        LINE_OPTIONS(&asked.line),
        {"--bins", &bins, false},
        {"--band", &band, false},
        {"--rate", &rate, false},
        {"--endpoint", &asked.endpoint, true},
        {0},
    };
    const bool read =
        line_transform_parse(&asked.line, words, options) &&
        options_read_number("--bins", bins, 1, &asked.line.problem.spectrum_shape[LINE_TIME]) &&
        read_band(band, asked.band) && options_read_positive("--rate", rate, &asked.rate);
    return read ? line_transform_run(&asked.line, words[0]) : EXIT_USAGE;
}

static int run_czt(const command *self, char **words) {
    (void)self;
    contour asked = {.line = {.problem = SUREFFT_INIT(surefft_problem), .complete = place_spiral}};
    surefft_problem *problem = &asked.line.problem;
    const char *bins = NULL, *w = NULL, *a = NULL;
    const option options[] = {
        LINE_OPTIONS(&asked.line),
        {"--bins", &bins, false},
        {"--w", &w, false},
        {"--a", &a, false},
        {0},
    };
    const bool read = line_transform_parse(&asked.line, words, options) &&
                      options_read_number("--bins", bins, 1, &problem->spectrum_shape[LINE_TIME]) &&
                      read_point("--w", w, -1, problem->chirp_step, problem->chirp_growth) &&
                      read_point("--a", a, 1, problem->chirp_start, problem->chirp_radius);
    asked.has_ratio = w != NULL;
    return read ? line_transform_run(&asked.line, words[0]) : EXIT_USAGE;
}

#define BINS_HELP                                                                                  \
    "  -o OUT.npy    the result, which is complex\n"                                               \
    "  --bins M      its length along the time axis; default: the signal's\n"

const command zoom_command = {
    "zoom",
    "IN.npy -o OUT.npy --band LOW,HIGH [OPTIONS]",
    "Compute a signal's spectrum in one band, as SciPy's zoom_fft",
    BINS_HELP "  --band LOW,HIGH\n"
              "                the bins are evenly spaced from LOW up to HIGH\n"
              "  --endpoint    the last bin lies at HIGH itself\n"
              "  --rate R      the sampling rate, in the band's unit; default: a sound file's, "
              "else 1\n" LINE_HELP,
    run_zoom,
};

const command czt_command = {
    "czt",
    "IN.npy -o OUT.npy [OPTIONS]",
    "Compute a signal's z-transform along a spiral, as SciPy's czt",
    BINS_HELP "  --a RE,IM     the first point; default: 1\n"
              "  --w RE,IM     each point divided by the next; default: they go once round a "
              "circle\n" LINE_HELP,
    run_czt,
};
