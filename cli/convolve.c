/* `surefft convolve`: two files to a third. All three are held in memory. */
#include "convolve.h"

#include "command.h"
#include "extension.h"
#include "npy_write.h"
#include "report.h"
#include "run.h"

#include <stdlib.h>

typedef struct {
    npy_file files[2];
    array signal, filter, result;
    surefft_plan *plan;
} convolution;

/* The filter's spectrum may be larger than a GPU, so it is held on the host with the rest. */
static bool compute(const convolution_request *asked, const convolution *held) {
    const surefft_plan *plan = held->plan;
    const surefft_buffer signal = run_buffer(&held->signal), filter = run_buffer(&held->filter),
                         result = run_buffer(&held->result);
    if (asked->given) {
        return succeeded(surefft_convolve(plan, &signal, &filter, &result, NULL));
    }
    surefft_layout layout = SUREFFT_INIT(surefft_layout);
    if (!succeeded(surefft_plan_get_layout(plan, SUREFFT_SPECTRUM, &layout))) {
        return false;
    }
    array bins = {.bytes = layout.bytes};
    if (!array_allocate(&bins)) {
        return false;
    }
    const surefft_buffer spectrum = run_buffer(&bins);
    const bool done = succeeded(surefft_transform_filter(plan, &filter, &spectrum, NULL)) &&
                      succeeded(surefft_convolve(plan, &signal, &spectrum, &result, NULL));
    free(bins.data);
    return done;
}

static bool has_integer_result(const convolution_request *asked, const convolution *held) {
    return !asked->given && element_is_integer(held->files[0].stored.type) &&
           element_is_integer(held->files[1].stored.type);
}

static bool write_result(const convolution_request *asked, convolution *held, const output *sink) {
    held->signal = held->files[0].stored;
    held->filter = held->files[1].stored;
    job work;
    bool done = convolution_resolve(asked, &held->signal, &held->filter, &work) &&
                convolution_plan(asked, &work, &held->plan, &held->result) &&
                output_check_space(sink, held->result.bytes) && array_allocate(&held->signal) &&
                array_allocate(&held->filter) && array_allocate(&held->result) &&
                npy_read(&held->files[0], &held->signal) &&
                npy_read(&held->files[1], &held->filter) &&
                (held->result.bytes == 0 || compute(asked, held));
    if (done && has_integer_result(asked, held)) {
        element_round(held->result.data, held->result.type,
                      held->result.bytes / held->result.type.bytes, 1);
    }
    done = done && npy_write(sink, &held->result);
    surefft_plan_destroy(held->plan);
    free(held->signal.data);
    free(held->filter.data);
    free(held->result.data);
    return done;
}

/* The channels of a recording are convolved apart, unless the user lists the axes. A filter of one
 * line then lies along the time axis, and a mono signal meets each channel of its filter. */
static bool choose_time_axis(convolution_request *asked, npy_file *signal, npy_file *filter) {
    const bool is_line = filter->stored.rank == 1;
    if (!asked->format.time_axis && !signal->rate && !filter->rate) {
        if (is_line && !asked->common.axes.count) {
            input_note_tall(&asked->format, signal,
                            "the filter runs along its rows; if time runs down its columns, give "
                            "--time-axis 0");
        }
        return true;
    }
    int axis = 0;
    if (!input_check_rates(signal, filter) ||
        !input_find_time_axis(&asked->format, signal, &axis)) {
        return false;
    }
    if (is_line) {
        input_place_line(filter, signal->stored.rank, axis);
    } else if (signal->stored.rank == 1 && filter->stored.rank == 2 &&
               (signal->rate || filter->rate)) {
        axis = 1;
        input_place_line(signal, 2, axis);
    } else if (filter->rate && axis != signal->stored.rank - 1) {
        return FAIL("%s is channels × samples, so the time axis of %s must be its last",
                    filter->path, signal->path);
    }
    if (!asked->common.axes.count) {
        asked->common.axes = (integer_list){1, {axis}};
    }
    return true;
}

static bool convolve_files(convolution_request *asked, char **paths, const char *output_path) {
    convolution held = {0};
    if (!input_open(paths[0], &asked->format, &held.files[0])) {
        return false;
    }
    bool done = input_open(paths[1], &(input_format){0}, &held.files[1]);
    if (done) {
        output sink;
        done = choose_time_axis(asked, &held.files[0], &held.files[1]) &&
               output_open(output_path, &sink) &&
               output_close(&sink, write_result(asked, &held, &sink));
        npy_close(&held.files[1]);
    }
    npy_close(&held.files[0]);
    return done;
}

static bool read_arguments(char **words, convolution_request *asked, const char **output_path) {
    static const char *const modes[] = {"circular", "full", "same", "valid", "causal", NULL};
    const char *mode = NULL, *axes = NULL, *correlates = NULL, *given = NULL, *half = NULL;
    const char *limit = NULL;
    const option options[] = {
        {"-o", output_path, false},
        {"--mode", &mode, false},
        {"--axes", &axes, false},
        {"--correlate", &correlates, true},
        {"--spectrum", &given, true},
        {"--half", &half, true},
        {"--device", &asked->common.device, false},
        {"--memory-limit", &limit, false},
        INPUT_OPTIONS(&asked->format),
        {0},
    };
    int operands = 0, mode_index = 0;
    asked->common.memory_limit = SIZE_MAX;
    if (!options_parse(words, options, &operands) || !input_read_options(&asked->format) ||
        !options_read_choice("--mode", mode, modes, &mode_index) ||
        !options_read_bytes("--memory-limit", limit, &asked->common.memory_limit) ||
        !options_read_list("--axes", axes, &asked->common.axes)) {
        return false;
    }
    asked->mode =
        mode || given ? (surefft_convolution)(SUREFFT_CIRCULAR + mode_index) : SUREFFT_FULL;
    asked->correlates = correlates;
    asked->given = given;
    asked->common.half = half;
    if (given && asked->mode != SUREFFT_CIRCULAR) {
        return FAIL("--spectrum makes a circular convolution; leave out --mode %s", mode);
    }
    if (axes && asked->format.time_axis) {
        return FAIL("--axes and --time-axis each choose what is convolved; give one of them");
    }
    return options_check_operands(words, operands, 2, "two input files, signal and filter") &&
           (*output_path || FAIL("name the output file with -o OUT.npy")) &&
           extension_check(*output_path, ".npy");
}

static int run(const command *self, char **words) {
    (void)self;
    convolution_request asked = {0};
    const char *output_path = NULL;
    if (!read_arguments(words, &asked, &output_path)) {
        return EXIT_USAGE;
    }
    return convolve_files(&asked, words, output_path) ? EXIT_SUCCESS : EXIT_FAILURE;
}

const command convolve_command = {
    "convolve",
    "SIGNAL.npy FILTER.npy -o OUT.npy [OPTIONS]",
    "Convolve two .npy files, as scipy.signal.fftconvolve does",
    "  -o OUT.npy    the result; it appears only when complete, and may replace an input\n"
    "  --mode M      full (default), same or valid; causal, the start of the full result, as long\n"
    "                as the signal; or circular, whose period is the signal's shape and whose\n"
    "                filter has its origin at index 0\n"
    "  --axes AXES   such as 0,2 or -1; default: all. Along the others the arrays broadcast\n"
    "  --correlate   reverse and conjugate the filter, as scipy.signal.correlate does\n"
    "  --spectrum    FILTER.npy is the filter's spectrum, as fft or rfft would write it for\n"
    "                the signal; the mode is circular\n"
    "  --half        keep float16 arrays in 16 bits, and write the result as float16\n" DEVICES_HELP
        INPUT_HELP
    "  --time-axis A convolve only this axis of the signal, as is the default with a sound\n"
    "                file. These three options describe the signal, and not the filter\n"
    "\n"
    "A filter with fewer dimensions has the signal's last ones. The result is complex if\n"
    "either array is, and has the higher of their precisions. That of two arrays of integers is\n"
    "float64, rounded to integers.\n",
    run,
};
