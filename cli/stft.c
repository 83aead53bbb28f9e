/* `surefft stft` and `surefft istft`: the short-time transform and its inverse. */
#include "command.h"
#include "line_transform.h"
#include "report.h"
#include "window.h"

#include <inttypes.h>
#include <stdlib.h>

/* The samples of padding at both ends together. */
static int64_t padded(const surefft_problem *problem) {
    return problem->padding == SUREFFT_PAD_NONE ? 0 : problem->frame / 2 * 2;
}

static bool count_frames(line_transform *self, const npy_file *source) {
    surefft_problem *problem = &self->problem;
    const int64_t samples = problem->shape[LINE_TIME], n = problem->lengths[LINE_TIME];
    const int64_t room = samples - (problem->frame - padded(problem));
    problem->spectrum_shape[LINE_FRAMES] = room / problem->hop + 1;
    problem->spectrum_shape[LINE_TIME] = problem->kind == SUREFFT_REAL ? n / 2 + 1 : n;
    return room >= 0 || FAIL("%s has %" PRId64 " samples, too few for a frame of %" PRId64,
                             source->path, samples, problem->frame);
}

static bool count_samples(line_transform *self, const npy_file *source) {
    surefft_problem *problem = &self->problem;
    const int64_t bins = problem->spectrum_shape[LINE_TIME], n = problem->lengths[LINE_TIME];
    if (bins != n / 2 + 1 && bins != n) {
        return FAIL("%s has %" PRId64 " bins in a frame, but a transform of %" PRId64
                    " has %" PRId64 ", or all if it is complex; check --frame and --n",
                    source->path, bins, n, n / 2 + 1);
    }
    problem->kind = bins == n / 2 + 1 ? SUREFFT_REAL : SUREFFT_COMPLEX;
    int64_t span = 0;
    if (__builtin_mul_overflow(problem->spectrum_shape[LINE_FRAMES] - 1, problem->hop, &span) ||
        __builtin_add_overflow(span, problem->frame - padded(problem), &span)) {
        return FAIL("the result would be too large");
    }
    if (!problem->shape[LINE_TIME]) {
        problem->shape[LINE_TIME] = span > 1 ? span : 1;
    }
    return true;
}

static int run(const command *self, char **words) {
    static const char *const paddings[] = {"reflect", "zeros", "edge", "wrap", "odd", "none", NULL};
    const bool inverse = self == &istft_command;
    line_transform line = {.transform = {.inverse = inverse, .window = SUREFFT_HANN},
                           .problem = SUREFFT_INIT(surefft_problem),
                           .complete = inverse ? count_samples : count_frames};
    surefft_problem *problem = &line.problem;
    const char *frame = NULL, *hop = NULL, *n = NULL, *window = NULL, *pad = NULL, *norm = NULL,
               *length = NULL;
    const option options[] = {
        LINE_OPTIONS(&line),
        {"--frame", &frame, false},
        {"--hop", &hop, false},
        {"--n", &n, false},
        {"--window", &window, false},
        {"--pad", &pad, false},
        {"--norm", &norm, false},
        {inverse ? "--length" : NULL, &length, false},
        {0},
    };
    int padding = SUREFFT_PAD_REFLECT, scaling = SUREFFT_NORM_BACKWARD;
    if (!line_transform_parse(&line, words, options) ||
        !(frame || FAIL("give the samples in a frame with --frame N")) ||
        !options_read_number("--frame", frame, 1, &problem->frame) ||
        !options_read_number("--hop", hop, 1, &problem->hop) ||
        !options_read_number("--n", n, 1, &problem->lengths[LINE_TIME]) ||
        !options_read_number("--length", length, 1, &problem->shape[LINE_TIME]) ||
        !options_read_choice("--pad", pad, paddings, &padding) ||
        !options_read_choice("--norm", norm, norm_names, &scaling)) {
        return EXIT_USAGE;
    }
    window_choose(window, &line.transform);
    problem->hop = hop ? problem->hop : problem->frame - problem->frame / 2;
    problem->lengths[LINE_TIME] = n ? problem->lengths[LINE_TIME] : problem->frame;
    problem->norm = (surefft_norm)scaling;
    /* The inverse drops the padding, so it suits a signal of any length. */
    problem->padding =
        inverse && padding != SUREFFT_PAD_NONE ? SUREFFT_PAD_ZEROS : (surefft_padding)padding;
    return line_transform_run(&line, words[0]);
}

#define FRAMES_HELP                                                                                \
    "  --frame N     the samples in each frame\n"                                                  \
    "  --hop N       the samples from one frame to the next; default: half a frame\n"              \
    "  --n N         pad each frame with zeros to this length\n"                                   \
    "  --window W    hann (default), hamming, blackman, none or the weights in a .npy file\n"      \
    "  --pad P       the half frame that is added at each end of the signal: reflect\n"            \
    "                (default), zeros, edge, wrap, odd or none\n"                                  \
    "  --norm M      backward (default), ortho or forward\n"

const command stft_command = {
    "stft",
    "IN.npy -o OUT.npy --frame N [OPTIONS]",
    "Transform overlapping frames of a signal, so that istft can undo it",
    "  -o OUT.npy    the result, in which the time axis becomes frames × bins\n" FRAMES_HELP
        LINE_HELP,
    run,
};

const command istft_command = {
    "istft",
    "IN.npy -o OUT.npy --frame N [OPTIONS]",
    "Undo stft, given the same options",
    "  -o OUT.npy    the signal; it is real if a frame has n/2 + 1 bins\n"
    "  --length N    its samples; default: the fewest that give so many frames\n" FRAMES_HELP
        LINE_HELP,
    run,
};
