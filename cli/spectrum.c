/* `surefft spectrum`: a picture of a recording's spectrograms, or of the spectrum of an image or of
 * a volume's central slice. It works in double precision. */
#include "canvas.h"
#include "command.h"
#include "extension.h"
#include "input.h"
#include "picture.h"
#include "report.h"
#include "run.h"
#include "window.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_RANGE = 100, /* decibels */
    LONGEST_DEFAULT_FRAME = 1024,
    WANTED_FRAMES = 1024,
    MOST_PANELS = 32,
    /* An array that is this thin and this long is taken for a recording. */
    FEW_CHANNELS = 8,
    MANY_SAMPLES = 256
};

typedef struct {
    request transform;
    const char *output_path, *window, *axis, *image;
    input_format format;
    int64_t range;
    double rate;      /* 0: not known */
    int64_t channel;  /* -1: none is chosen */
    int channel_axis; /* -1, unless several channels are drawn */
} drawing;

/* The axes that are longer than 1, as the user numbers them. */
static integer_list long_axes(const array *input) {
    integer_list axes = {0};
    for (int axis = 0; axis < input->rank; axis++) {
        if (input->shape[array_axis(input, axis)] > 1) {
            axes.values[axes.count++] = axis;
        }
    }
    return axes;
}

static int64_t length_of(const array *values, int64_t axis) {
    return values->shape[array_axis(values, (int)axis)];
}

/* By default, frames resolve time about as finely as frequency, and fill the picture's width. */
static void choose_frames(request *asked, int64_t samples) {
    if (!asked->frame) {
        asked->frame = 2;
        while (asked->frame < LONGEST_DEFAULT_FRAME && asked->frame * asked->frame < 8 * samples &&
               2 * asked->frame <= samples) {
            asked->frame *= 2;
        }
    }
    if (!asked->hop) {
        const int64_t spread = (samples - asked->frame) / WANTED_FRAMES;
        const int64_t hop = spread < asked->frame / 2 ? spread : asked->frame / 2;
        asked->hop = hop > 1 ? hop : 1;
    }
}

/* Makes the volume one slice thick, and takes that axis off the list. */
static bool choose_slice(const drawing *asked, array *input, integer_list *axes, int64_t *start) {
    int cut = 0;
    for (int i = 1; i < axes->count; i++) {
        cut = length_of(input, axes->values[i]) < length_of(input, axes->values[cut]) ? i : cut;
    }
    if (asked->axis) {
        const int64_t given = asked->transform.axes.values[0];
        for (cut = 0; axes->values[cut] != (given < 0 ? given + input->rank : given);) {
            if (++cut == axes->count) {
                return FAIL("--axis is %s, which is none of the volume's three", asked->axis);
            }
        }
    }
    const int place = array_axis(input, (int)axes->values[cut]);
    start[place] = input->shape[place] / 2;
    input->shape[place] = 1;
    for (axes->count--; cut < axes->count; cut++) {
        axes->values[cut] = axes->values[cut + 1];
    }
    return true;
}

/* The longer axis of a plane that is too thin to be taken for an image, or else -1. */
static int guess_time_axis(const array *input) {
    if (input->rank != 2) {
        return -1;
    }
    const int time = length_of(input, 1) >= length_of(input, 0);
    return length_of(input, 1 - time) <= FEW_CHANNELS && length_of(input, time) >= MANY_SAMPLES
               ? time
               : -1;
}

/* Finds a recording's channels, and cuts it down to a chosen one. */
static bool choose_channels(drawing *asked, const npy_file *source, array *input, int64_t *start) {
    const bool named = source->rate || asked->format.time_axis;
    int time = named ? -1 : guess_time_axis(input);
    if (asked->image) {
        return true;
    }
    if (!named && time < 0 && asked->channel < 0 && asked->rate == 0) {
        if (long_axes(input).count == 2) {
            input_note_tall(&asked->format, source,
                            "it is drawn as an image; for spectrograms, give --time-axis 0");
        }
        return true;
    }
    if (input->rank < 1 || input->rank > 2) {
        return FAIL("--time-axis, --rate and --channel are for a recording, with 1 or 2 "
                    "dimensions; %s has %d",
                    source->path, input->rank);
    }
    if (time < 0) {
        input_note_tall(
            &asked->format, source,
            "each row is taken for a channel; if time runs down its columns, give --time-axis 0");
        if (!input_find_time_axis(&asked->format, source, &time)) {
            return false;
        }
    }
    const int64_t channels = input->rank == 2 ? length_of(input, 1 - time) : 1;
    if (asked->channel >= channels || (asked->channel < 0 && channels > MOST_PANELS)) {
        return FAIL("%s has %" PRId64 " channel%s, numbered from 0; choose one with --channel",
                    source->path, channels, channels == 1 ? "" : "s");
    }
    if (channels > 1 && asked->channel < 0) {
        asked->channel_axis = 1 - time;
    } else if (channels > 1) {
        const int place = array_axis(input, 1 - time);
        start[place] = asked->channel;
        input->shape[place] = 1;
    }
    asked->rate = asked->rate > 0 ? asked->rate : source->rate;
    return true;
}

/* Completes the request, and turns `input` into what is to be read of the file, from `start`. */
static bool choose_transform(drawing *asked, array *input, int64_t *start) {
    request *transform = &asked->transform;
    integer_list axes = long_axes(input);
    if (asked->channel_axis >= 0) {
        axes = (integer_list){axes.count - 1, {1 - asked->channel_axis}};
    }
    if (input->bytes == 0 || axes.count < 1 || axes.count > 3) {
        return FAIL("the array must be a signal, an image or a volume, with 1 to 3 axes longer "
                    "than 1; it %s",
                    input->bytes == 0 ? "is empty"
                    : axes.count      ? "has more"
                                      : "has none");
    }
    if (axes.count > 1 && (transform->frame || transform->hop)) {
        return FAIL("--frame and --hop are for a signal, and this array has %d axes", axes.count);
    }
    if (axes.count < 3 && asked->axis) {
        return FAIL("--axis is for a volume, and this array has %d axes", axes.count);
    }
    if (axes.count == 3 && !choose_slice(asked, input, &axes, start)) {
        return false;
    }
    const bool real = input->type.kind != 'c';
    transform->axes = axes;
    transform->kind = axes.count == 1 && real ? SUREFFT_REAL : SUREFFT_COMPLEX;
    transform->flags = SUREFFT_POWER | SUREFFT_CENTERED;
    if (axes.count == 1) {
        choose_frames(transform, length_of(input, axes.values[0]));
        transform->window = SUREFFT_HANN;
    }
    window_choose(asked->window, transform);
    input->type =
        (element_type){.kind = real ? 'f' : 'c', .bytes = (real ? 1 : 2) * sizeof(double)};
    return true;
}

static const char per_sample[] = "Frequency (cycles per sample)";

/* A frame is drawn at the time of its middle. */
static void scale_spectrogram(const drawing *asked, picture *drawn) {
    const request *transform = &asked->transform;
    const bool timed = asked->rate > 0;
    const double rate = timed ? asked->rate : 1, spacing = rate / (double)transform->frame;
    const int64_t highest = (transform->frame - (transform->kind == SUREFFT_COMPLEX)) / 2;
    drawn->scale[0] =
        (picture_scale){timed ? "Frequency (Hz)" : per_sample, (double)highest * spacing, -spacing};
    drawn->scale[1] =
        (picture_scale){timed ? "Time (s)" : "Time (samples)", (double)transform->frame / 2 / rate,
                        (double)transform->hop / rate};
}

/* Time runs to the right and frequency upwards. An image's spectrum lies as the image does. */
static picture arrange(const drawing *asked, const array *powers) {
    const bool frames = asked->transform.frame;
    const int64_t *axes = asked->transform.axes.values;
    const int64_t directions[] = {axes[0] + frames, frames ? axes[0] : axes[1]};
    picture drawn = {.top_left = (const double *)powers->data,
                     .panels = 1,
                     .stretches = frames,
                     .range = (double)asked->range};
    for (int i = 0; i < 2; i++) {
        const int place = array_axis(powers, (int)directions[i]);
        drawn.count[i] = powers->shape[place];
        drawn.step[i] = (int64_t)(powers->strides[place] / sizeof(double));
    }
    for (int i = 0; i < 2 && !frames; i++) {
        const int64_t below = drawn.count[i] / 2;
        const double spacing = 1 / (double)drawn.count[i];
        drawn.scale[i] = (picture_scale){per_sample, (double)-below * spacing, spacing};
    }
    if (asked->channel_axis >= 0) {
        const int place = array_axis(powers, 2 * asked->channel_axis);
        drawn.panels = powers->shape[place];
        drawn.panel_step = (int64_t)(powers->strides[place] / sizeof(double));
    }
    if (frames) {
        scale_spectrogram(asked, &drawn);
        drawn.top_left += (drawn.count[0] - 1) * drawn.step[0];
        drawn.step[0] = -drawn.step[0];
    }
    return drawn;
}

/* Colours are relative to the peak, so the input may be scaled. Its squares then stay in range. */
static void remove_units(const array *input) {
    double *values = (double *)input->data;
    const size_t count = input->bytes / sizeof *values;
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        largest = fmax(largest, fabs(values[i]));
    }
    const int exponent = largest > 0 && isfinite(largest) ? ilogb(largest) : 0;
    for (size_t i = 0; i < count; i++) {
        values[i] = ldexp(values[i], -exponent);
    }
}

static bool draw(drawing *asked, const npy_file *source, const output *sink) {
    const request *transform = &asked->transform;
    array wanted = source->stored;
    int64_t start[ARRAY_MAX_RANK] = {0};
    job work;
    if (!choose_channels(asked, source, &wanted, start) ||
        !choose_transform(asked, &wanted, start) || !request_resolve(transform, &wanted, &work)) {
        return false;
    }
    array *input = job_input(transform, &work), *powers = job_result(transform, &work);
    surefft_plan *plan = NULL;
    bool done = run_plan(transform, &work, &plan) && array_allocate(input) &&
                array_allocate(powers) && npy_read_from(source, start, input);
    if (done) {
        remove_units(input);
        done = run_on_arrays(plan, transform, &work);
    }
    if (done) {
        const picture drawn = arrange(asked, powers);
        done = picture_write(&drawn, sink);
    }
    surefft_plan_destroy(plan);
    free(input->data);
    free(powers->data);
    return done;
}

static bool read_arguments(char **words, drawing *asked) {
    request *transform = &asked->transform;
    const char *frame = NULL, *hop = NULL, *range = NULL, *channel = NULL, *rate = NULL;
    const option options[] = {
        {"-o", &asked->output_path, false},
        {"--frame", &frame, false},
        {"--hop", &hop, false},
        {"--window", &asked->window, false},
        {"--axis", &asked->axis, false},
        {"--range", &range, false},
        {"--device", &transform->device, false},
        {"--channel", &channel, false},
        {"--rate", &rate, false},
        {"--image", &asked->image, true},
        INPUT_OPTIONS(&asked->format),
        {0},
    };
    int operands = 0;
    if (!options_parse(words, options, &operands) || !input_read_options(&asked->format) ||
        !options_read_number("--channel", channel, 0, &asked->channel) ||
        !options_read_positive("--rate", rate, &asked->rate) ||
        !options_read_number("--frame", frame, 1, &transform->frame) ||
        !options_read_number("--hop", hop, 1, &transform->hop) ||
        !options_read_number("--range", range, 1, &asked->range) ||
        !options_read_list("--axis", asked->axis, &transform->axes)) {
        return false;
    }
    if (rate && (asked->rate < 1e-100 || asked->rate > 1e100)) {
        return FAIL("--rate must lie from 1e-100 to 1e100, not at %s", rate);
    }
    if (asked->image && (rate || channel || asked->format.time_axis)) {
        return FAIL("--rate, --channel and --time-axis are for a recording, not for --image");
    }
    if (transform->axes.count > 1) {
        return FAIL("--axis takes one axis, not \"%s\"", asked->axis);
    }
    if (!options_check_operands(words, operands, 1, "one input file")) {
        return false;
    }
    if (!asked->output_path) {
        return FAIL("name the picture with -o OUT.png");
    }
    const char *suffix = strrchr(asked->output_path, '.');
    if (suffix && strcmp(suffix, ".npy") == 0) {
        return FAIL("spectrum writes a PNG picture, not %s; for the numbers, use fft or rfft with "
                    "--output power",
                    asked->output_path);
    }
    return extension_check(asked->output_path, ".png");
}

static int run(const command *self, char **words) {
    (void)self;
    drawing asked = {.transform.memory_limit = SIZE_MAX,
                     .range = DEFAULT_RANGE,
                     .channel = -1,
                     .channel_axis = -1};
    if (!read_arguments(words, &asked)) {
        return EXIT_USAGE;
    }
    npy_file source;
    if (!canvas_prepare() || !input_open(words[0], &asked.format, &source)) {
        return EXIT_FAILURE;
    }
    output sink;
    const bool done =
        output_open(asked.output_path, &sink) && output_close(&sink, draw(&asked, &source, &sink));
    npy_close(&source);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

const command spectrum_command = {
    "spectrum",
    "IN.npy -o OUT.png [OPTIONS]",
    "Draw a signal's spectrogram, or the spectrum of an image or a volume's slice",
    "  -o OUT.png    the picture, whose colours show power in decibels\n"
    "  --range DB    from the peak, pale yellow, down to black; default: 100\n"
    "  --window W    none, hann, hamming, blackman or the weights in a .npy file; default:\n"
    "                hann for a signal, else none\n"
    "  --frame N     the samples in each of a signal's frames; default: by its length\n"
    "  --hop N       the samples from one frame to the next; default: likewise\n"
    "  --axis A      the axis that a volume is sliced across; default: the shortest\n"
    "  --device D    auto (default: the first GPU, else the CPU), cpu, cuda:N, or a "
    "list\n" INPUT_HELP
    "  --time-axis A the input is a recording, with its samples along this axis\n"
    "  --rate R      its samples per second, for axes in seconds and hertz; default: a sound\n"
    "                file's\n"
    "  --channel C   draw only this channel, from 0; default: a panel for each, up to 32\n"
    "  --image       the input is an image, even if it is as thin as a recording\n\n"
    "In a spectrogram time runs to the right, and frequency upwards to half the sampling rate.\n"
    "A plane's spectrum has frequency zero at its centre.\n",
    run,
};
