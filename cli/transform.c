/* `surefft fft`, `ifft`, `rfft` and `irfft`: from one .npy file to another. Whatever can be refused
 * is refused before the data is read. */
#include "command.h"
#include "mapping.h"
#include "npy_write.h"
#include "progress.h"
#include "report.h"
#include "run.h"

#include <stdlib.h>

/* Below this, reading is as quick as mapping, and is over before anyone could watch it. */
enum {
    LARGE_BYTES = 64 << 20
};

typedef struct {
    array *input, *result;
    mapping input_file, result_file;
    char *memory[2];
} storage;

/* A file that can be mapped is not written to, so the transform is then out of place. The padded
 * rows of a real result in place are not those of its file. */
static bool map_files(const request *asked, job *work, const npy_file *source, const output *sink,
                      storage *held) {
    held->input_file = mapping_of_input(source, held->input);
    if (held->input_file.start) {
        work->in_place = false;
        work->keeps_input = true;
        array_pack(held->result);
    }
    const bool padded = work->in_place && asked->inverse && asked->kind == SUREFFT_REAL;
    return padded || mapping_of_output(sink, held->result, &held->result_file);
}

static bool allocate_the_rest(const job *work, storage *held) {
    array *arrays[] = {held->result, held->input};
    for (int i = 0; i < (work->in_place ? 1 : 2); i++) {
        if (!arrays[i]->data) {
            if (!array_allocate(arrays[i])) {
                return false;
            }
            held->memory[i] = arrays[i]->data;
        }
    }
    held->input->data = work->in_place ? held->result->data : held->input->data;
    return true;
}

static bool compute(const request *asked, job *work, const npy_file *source, const output *sink) {
    storage held = {.input = asked->inverse ? &work->spectrum : &work->signal,
                    .result = asked->inverse ? &work->signal : &work->spectrum};
    const bool large =
        work->spectrum.bytes > LARGE_BYTES || work->spectrum.bytes > asked->memory_limit;
    if (large) {
        progress_enable();
    }
    surefft_plan *plan = NULL;
    bool done = (!large || map_files(asked, work, source, sink, &held)) &&
                allocate_the_rest(work, &held) && run_plan(asked, work, &plan) &&
                (held.input_file.start || npy_read(source, held.input)) &&
                run_on_arrays(plan, asked->inverse, held.input, held.result);
    surefft_plan_destroy(plan);
    if (done) {
        progress_begin("writing", held.result->bytes);
        done = held.result_file.start || npy_write(sink, held.result);
    }
    mapping_close(&held.input_file);
    mapping_close(&held.result_file);
    free(held.memory[0]);
    free(held.memory[1]);
    return done;
}

static bool transform_file(const request *asked, const char *input_path, const char *output_path) {
    npy_file source;
    if (!npy_open(input_path, &source)) {
        return false;
    }
    job work;
    output sink;
    const bool done = request_resolve(asked, &source.stored, &work) &&
                      output_open(output_path, &sink) &&
                      output_close(&sink, compute(asked, &work, &source, &sink));
    progress_end();
    npy_close(&source);
    return done;
}

static bool read_arguments(char **words, request *asked, const char **output_path) {
    static const char *const norms[] = {[SUREFFT_NORM_BACKWARD] = "backward",
                                        [SUREFFT_NORM_ORTHO] = "ortho",
                                        [SUREFFT_NORM_FORWARD] = "forward",
                                        NULL};
    const char *axes = NULL, *lengths = NULL, *norm = NULL, *limit = NULL;
    const option options[] = {
        {"-o", output_path, false},
        {"--axes", &axes, false},
        {"--n", &lengths, false},
        {"--norm", &norm, false},
        {"--device", &asked->device, false},
        {"--memory-limit", &limit, false},
        {0},
    };
    int operands = 0, norm_index = SUREFFT_NORM_BACKWARD;
    if (!options_parse(words, options, &operands) ||
        !options_read_list("--axes", axes, &asked->axes) ||
        !options_read_list("--n", lengths, &asked->lengths) ||
        !options_read_bytes("--memory-limit", limit, &asked->memory_limit) ||
        !options_read_choice("--norm", norm, norms, &norm_index)) {
        return false;
    }
    asked->norm = (surefft_norm)norm_index;
    if (operands != 1) {
        return FAIL("give one input file, not %d", operands);
    }
    return *output_path || FAIL("name the output file with -o OUT.npy");
}

static int run_transform(const command *self, char **words) {
    request asked = {
        .kind = self == &rfft_command || self == &irfft_command ? SUREFFT_REAL : SUREFFT_COMPLEX,
        .inverse = self == &ifft_command || self == &irfft_command,
        /* Any limit tells a GPU plan that it is for host arrays. */
        .memory_limit = SIZE_MAX,
    };
    const char *output_path = NULL;
    if (!read_arguments(words, &asked, &output_path)) {
        return EXIT_USAGE;
    }
    return transform_file(&asked, words[0], output_path) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static const char arguments[] = "IN.npy -o OUT.npy [--axes AXES] [--n LENGTHS] [--norm NORM] "
                                "[--device D] [--memory-limit SIZE]";

static const char help[] =
    "  -o OUT.npy    the result; it appears only when complete, and may replace the input\n"
    "  --axes AXES   such as 0,2 or -1; default: all, or the last ones if --n is given.\n"
    "                rfft keeps n/2 + 1 bins of the last one listed, and irfft expects them\n"
    "  --n LENGTHS   the signal's length on each of those axes, such as 256,-1. The input is\n"
    "                cropped or padded with zeros; -1 is the input's length. Default: the\n"
    "                input's lengths, but 2(m - 1) for the m bins of irfft's last axis\n"
    "  --norm NORM   backward (default: the inverse is divided by N), ortho or forward\n"
    "  --device D    auto (default: the first GPU, else the CPU), cpu, cuda:N, or a list\n"
    "                such as cuda:0,cuda:1\n"
    "  --memory-limit SIZE\n"
    "                the most memory to use on each GPU, such as 512M; default: what is free.\n"
    "                A larger array goes through in pieces\n\n"
    "The input may be bool, integer, float16 to float64 or complex. The result has single\n"
    "precision for float16, float32 and complex64, and double precision for the rest.\n";

const command fft_command = {"fft", arguments, "Transform a .npy file, as numpy.fft.fftn does",
                             help, run_transform};
const command ifft_command = {"ifft", arguments, "Invert fft, as numpy.fft.ifftn does", help,
                              run_transform};
const command rfft_command = {
    "rfft", arguments, "Transform a real .npy file, as numpy.fft.rfftn does", help, run_transform};
const command irfft_command = {"irfft", arguments, "Invert rfft, as numpy.fft.irfftn does", help,
                               run_transform};
