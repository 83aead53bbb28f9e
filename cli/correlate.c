/* `surefft correlate`: its options, and its help. */
#include "correlate.h"

#include "command.h"
#include "extension.h"
#include "options.h"
#include "progress.h"
#include "report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    const char *output, *order, *precision, *limit, *masks_nan;
    const char *max_lag, *length, *window, *overlap, *first, *count;
    const char *circular, *conjugate_first, *remove_mean, *whiten, *normalise;
    const char *detrend, *one_bit, *smoothing, *band, *rate, *absolute;
} texts;

static bool parse(char **words, texts *given, correlation_request *asked, int *operands) {
    const option options[] = {
        {"-o", &asked->output, false},
        {"--output", &given->output, false},
        {"--max-lag", &given->max_lag, false},
        {"--circular", &given->circular, true},
        {"--conjugate-first", &given->conjugate_first, true},
        {"--order", &given->order, false},
        {"--with", &asked->signals[1], false},
        {"--pairs", &asked->list, false},
        {"--first", &given->first, false},
        {"--count", &given->count, false},
        {"--window", &given->window, false},
        {"--overlap", &given->overlap, false},
        {"--mask", &asked->mask, false},
        {"--mask-nan", &given->masks_nan, true},
        {"--remove-mean", &given->remove_mean, true},
        {"--detrend", &given->detrend, true},
        {"--one-bit", &given->one_bit, true},
        {"--taper", &asked->taper, false},
        {"--length", &given->length, false},
        {"--whiten", &given->whiten, true},
        {"--smoothing", &given->smoothing, false},
        {"--band", &given->band, false},
        {"--rate", &given->rate, false},
        {"--weights", &asked->weights, false},
        {"--absolute", &given->absolute, true},
        {"--counts", &asked->counts, false},
        {"--normalise", &given->normalise, true},
        {"--add-to", &asked->earlier, false},
        {"--precision", &given->precision, false},
        {"--device", &asked->problem.device, false},
        {"--workspace-limit", &given->limit, false},
        INPUT_OPTIONS(&asked->format),
        {0},
    };
    return options_parse(words, options, operands) && input_read_options(&asked->format);
}

/* Two numbers are the band. Four are its lower limit, the band, and its upper limit. */
static bool read_band(const char *text, surefft_pairs_problem *problem) {
    double corners[4] = {0};
    int count = 0;
    if (!options_read_reals("--band", text, 4, corners, &count)) {
        return false;
    }
    const bool limited = count == 4;
    memcpy(problem->band, corners + limited, sizeof problem->band);
    problem->band_limits[0] = limited ? corners[0] : 0;
    problem->band_limits[1] = corners[3];
    return !text || (count % 2 == 0 && problem->band[1] > 0) ||
           FAIL("--band takes two or four rising frequencies, such as 0.2,2, not \"%s\"", text);
}

static bool read_values(const texts *given, correlation_request *asked) {
    static const char *const outputs[] = {"lags", "peak", "spectra", "coherence", NULL};
    static const char *const precisions[] = {"f32", "f64", NULL};
    surefft_pairs_problem *problem = &asked->problem;
    int kind = SUREFFT_PAIRS_LAGS, order = SUREFFT_UPPER, precision = -1;
    const bool read =
        options_read_choice("--output", given->output, outputs, &kind) &&
        options_read_choice("--order", given->order, pair_orders, &order) &&
        options_read_choice("--precision", given->precision, precisions, &precision) &&
        options_read_bytes("--workspace-limit", given->limit, &problem->workspace_limit) &&
        options_read_number("--max-lag", given->max_lag, 0, &problem->max_lag) &&
        options_read_number("--length", given->length, 1, &problem->length) &&
        options_read_number("--window", given->window, 1, &asked->window) &&
        options_read_number("--overlap", given->overlap, 0, &asked->overlap) &&
        options_read_number("--smoothing", given->smoothing, 0, &problem->smoothing) &&
        options_read_positive("--rate", given->rate, &asked->rate) &&
        read_band(given->band, problem) &&
        options_read_number("--first", given->first, 0, &asked->first) &&
        options_read_number("--count", given->count, 0, &asked->count);
    problem->output = (surefft_pairs_output)kind;
    problem->order = (surefft_pair_order)order;
    asked->scalar_bytes = sizeof(float) * (size_t)(precision + 1);
    problem->flags = (given->max_lag ? SUREFFT_PAIRS_LIMIT_LAG : 0U) |
                     (given->circular ? SUREFFT_PAIRS_CIRCULAR : 0U) |
                     (given->conjugate_first ? SUREFFT_PAIRS_CONJUGATE_FIRST : 0U) |
                     (given->remove_mean ? SUREFFT_PAIRS_REMOVE_MEAN : 0U) |
                     (given->whiten ? SUREFFT_PAIRS_WHITEN : 0U) |
                     (given->normalise ? SUREFFT_PAIRS_NORMALISE : 0U) |
                     (given->detrend ? SUREFFT_PAIRS_DETREND : 0U) |
                     (given->one_bit ? SUREFFT_PAIRS_ONE_BIT : 0U) |
                     (given->absolute ? SUREFFT_PAIRS_ABSOLUTE_PEAK : 0U) |
                     (given->masks_nan ? SUREFFT_PAIRS_MASK_NAN : 0U) |
                     (asked->counts ? SUREFFT_PAIRS_COUNTED : 0U) |
                     (asked->mask ? SUREFFT_PAIRS_MASKED : 0U);
    return read;
}

static bool check_counts(const correlation_request *asked) {
    if (!asked->counts) {
        return true;
    }
    if (strcmp(asked->counts, asked->output) == 0 ||
        (asked->earlier && strcmp(asked->counts, asked->earlier) == 0)) {
        return FAIL("--counts needs a file of its own");
    }
    if (asked->earlier && options_is_dash(asked->counts)) {
        return FAIL("with --add-to, --counts is read and then written, so it must be a file");
    }
    return extension_check(asked->counts, ".npy");
}

static bool read_arguments(char **words, correlation_request *asked) {
    texts given = {0};
    int operands = 0;
    if (!parse(words, &given, asked, &operands) || !read_values(&given, asked) ||
        !options_check_operands(words, operands, 1, "one input file (another goes after --with)")) {
        return false;
    }
    asked->signals[0] = words[0];
    if (!!given.order + !!asked->signals[1] + !!asked->list > 1) {
        return FAIL("--order, --with and --pairs each choose the pairs; give one of them");
    }
    if (given.overlap && asked->overlap >= asked->window) {
        return FAIL("--overlap needs a --window of more samples than that");
    }
    const surefft_pairs_output kind = asked->problem.output;
    if (asked->earlier && (kind == SUREFFT_PAIRS_PEAK || kind == SUREFFT_PAIRS_COHERENCE)) {
        return FAIL("--add-to takes lags or spectra, since the other outputs are no sums");
    }
    return (asked->output || FAIL("name the output file with -o OUT.npy")) &&
           extension_check(asked->output, ".npy") && check_counts(asked);
}

/* If --add-to names no file yet, the result starts the stack. A misspelt name must not make that
 * result replace a stack that exists. */
static bool find_stack(correlation_request *asked) {
    struct stat status;
    if (!asked->earlier || options_is_dash(asked->earlier) || stat(asked->earlier, &status) == 0 ||
        errno != ENOENT) {
        return true;
    }
    if (!options_is_dash(asked->output) && stat(asked->output, &status) == 0 &&
        S_ISREG(status.st_mode) && status.st_size > 0) {
        return FAIL("there is no %s to add to, and a new stack would replace %s; correct --add-to, "
                    "or leave it out",
                    asked->earlier, asked->output);
    }
    if (strcmp(asked->earlier, asked->output) != 0) {
        report("note: there is no %s to add to, so the result starts a new stack", asked->earlier);
    }
    asked->earlier = NULL;
    return true;
}

/* The counts replace their file only once the result has replaced its own. */
static bool write_files(const correlation_request *asked, correlation *work) {
    output sink, counts;
    if (asked->counts && !output_open(asked->counts, &counts)) {
        return false;
    }
    bool done = output_open(asked->output, &sink);
    if (done) {
        const bool apart = !asked->counts || !output_is_same(&sink, &counts) ||
                           FAIL("--counts needs a file of its own");
        done = output_close(
            &sink, apart && correlation_run(asked, work, &sink, asked->counts ? &counts : NULL));
    }
    return asked->counts ? output_close(&counts, done) : done;
}

static int run(const command *self, char **words) {
    (void)self;
    correlation_request asked = {.count = -1, .problem = SUREFFT_INIT(surefft_pairs_problem)};
    if (!read_arguments(words, &asked)) {
        return EXIT_USAGE;
    }
    correlation work = {0};
    progress_enable();
    const bool done =
        find_stack(&asked) && correlation_open(&asked, &work) && write_files(&asked, &work);
    progress_end();
    correlation_close(&work);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

const command correlate_command = {
    "correlate",
    "IN.npy -o OUT.npy [OPTIONS]",
    "Correlate every pair of channels, as scipy.signal.correlate does one",
    "IN.npy is real: channels × samples, or channels × windows × samples. OUT.npy has a row for\n"
    "each pair (i, j), summed over the windows. It is written as it is computed.\n\n"
    "  --output lags        the sum of x_i[t + lag] x_j[t], from -L to L (the default)\n"
    "           peak        the lag of the largest, to a fraction of a sample, and its value\n"
    "           spectra     the sum of X_i conj(X_j), unscaled, for each bin of rfft\n"
    "           coherence   magnitude squared, for each bin; needs two windows\n"
    "  --max-lag L          in samples; default: all that a window has\n"
    "  --absolute           the peak is the largest magnitude, and keeps its sign\n"
    "  --circular           lags wrap round the window\n"
    "  --conjugate-first    conj(X_i) X_j instead, which reverses the lags\n"
    "Pairs:\n"
    "  --order O            upper (default), upper-diag, lower or lower-diag: see `surefft pair`\n"
    "  --with B.npy         instead, each channel i with each j of B, in row i × len(B) + j\n"
    "  --pairs LIST.npy     instead, the rows (i, j) of this array\n"
    "  --first K --count C  only these rows of the result\n"
    "Windows:\n"
    "  --window N           cut windows of N samples, and drop what is left over; default: one\n"
    "  --overlap M          samples that neighbouring windows share; default: 0\n"
    "  --mask MASK.npy      channels (then B's) × windows: true where a window is missing\n"
    "  --mask-nan           a window with a NaN or an infinity is missing\n"
    "What is done to each window, in this order; by default, nothing:\n"
    "  --remove-mean\n"
    "  --detrend            remove the least-squares line\n"
    "  --one-bit            keep only the sign of each sample\n"
    "  --taper T            hann (periodic), or a .npy file with a weight for each sample\n"
    "  --length N           pad to this length for the transform\n"
    "  --whiten             give every bin the magnitude 1\n"
    "  --smoothing H        instead, whitening divides by the mean magnitude within H bins\n"
    "  --band LOW,HIGH      keep these frequencies, and taper to 0 at 0.8 LOW and 1.2 HIGH; with\n"
    "                       four numbers, at the first and the last\n"
    "  --rate R             samples a second, for a band in hertz; default: a sound file's, or 1\n"
    "  --weights W.npy      multiply by a weight for each bin\n"
    "The result:\n"
    "  --normalise          lags and peaks are coefficients, from -1 to 1\n"
    "  --add-to OLD.npy     add this earlier result, which may be OUT.npy; if it does not exist\n"
    "                       yet, start the stack\n"
    "  --counts N.npy       write the number of windows behind each row; with --add-to, add it\n"
    "                       to this file\n"
    "  --precision P        f32 or f64; default: f32 for float16 and float32 input, else f64\n"
    "  --device D           auto (default), cpu, cuda:N, or a list such as cuda:0,cuda:1\n"
    "  --workspace-limit S  the most memory for spectra and tiles on each device, such as "
    "2G\n" INPUT_HELP
    "  --time-axis A the axis of the samples: 0 for samples × channels; default: the last.\n"
    "                These three options describe B as well\n",
    run,
};
