/* `surefft spectrum`: its options, and its help. */
#include "spectrum.h"

#include "canvas.h"
#include "command.h"
#include "extension.h"
#include "report.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_RANGE = 100 /* decibels */
};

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
    const bool done = output_open(asked.output_path, &sink) &&
                      output_close(&sink, spectrum_draw(&asked, &source, &sink));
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
