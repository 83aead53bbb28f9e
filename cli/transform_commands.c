/* The options of `surefft fft`, `ifft`, `rfft`, `irfft`, `dct` and `dst`. */
#include "command.h"
#include "extension.h"
#include "report.h"
#include "transform.h"
#include "window.h"

#include <stdlib.h>

enum {
    MOST_OPTIONS = 20
};

const char *const norm_names[] = {[SUREFFT_NORM_BACKWARD] = "backward",
                                  [SUREFFT_NORM_ORTHO] = "ortho",
                                  [SUREFFT_NORM_FORWARD] = "forward",
                                  NULL};

typedef struct {
    input_format format;
    const char *output_path;
} files;

/* Reads the options that every transform has. The command's own are left as text. */
static bool read_common(char **words, const option *own, request *asked, files *named) {
    const char *axes = NULL, *lengths = NULL, *kept = NULL, *norm = NULL, *limit = NULL;
    option options[MOST_OPTIONS] = {
        {"-o", &named->output_path, false}, {"--axes", &axes, false},
        {"--n", &lengths, false},           {"--keep", &kept, false},
        {"--norm", &norm, false},           {"--device", &asked->device, false},
        {"--memory-limit", &limit, false},  INPUT_OPTIONS(&named->format),
    };
    option *end = options;
    while (end->name) {
        end++;
    }
    while (own->name) {
        *end++ = *own++;
    }
    int operands = 0, norm_index = SUREFFT_NORM_BACKWARD;
    asked->memory_limit = SIZE_MAX;
    if (!options_parse(words, options, &operands) || !input_read_options(&named->format) ||
        !options_read_list("--axes", axes, &asked->axes) ||
        !options_read_list("--n", lengths, &asked->lengths) ||
        !options_read_list("--keep", kept, &asked->kept) ||
        !options_read_bytes("--memory-limit", limit, &asked->memory_limit) ||
        !options_read_choice("--norm", norm, norm_names, &norm_index)) {
        return false;
    }
    asked->norm = (surefft_norm)norm_index;
    if (axes && named->format.time_axis) {
        return FAIL("--axes and --time-axis each choose what is transformed; give one of them");
    }
    return options_check_operands(words, operands, 1, "one input file") &&
           (named->output_path || FAIL("name the output file with -o OUT.npy")) &&
           extension_check(named->output_path, ".npy");
}

static bool read_kinds(const char *text, integer_list *kinds) {
    static const char *const names[] = {"fft",  "dct1", "dct2", "dct3", "dct4", "dst1", "dst2",
                                        "dst3", "dst4", "r2hc", "hc2r", "dht",  NULL};
    if (!options_read_choices("--kinds", text, names, kinds)) {
        return false;
    }
    for (int i = 0; i < kinds->count; i++) {
        kinds->values[i] += kinds->values[i] ? SUREFFT_DCT1 - 1 : 0;
    }
    return true;
}

static bool read_forward(char **words, request *asked, files *named) {
    static const char *const outputs[] = {"complex", "power", "magnitude", NULL};
    static const uint32_t output_flags[] = {0, SUREFFT_POWER, SUREFFT_MAGNITUDE};
    const char *window = NULL, *form = NULL, *centered = NULL, *frame = NULL, *hop = NULL;
    const char *half = NULL, *kinds = NULL;
    const option own[] = {{"--window", &window, false},    {"--output", &form, false},
                          {"--centered", &centered, true}, {"--frame", &frame, false},
                          {"--hop", &hop, false},          {"--half", &half, true},
                          {"--kinds", &kinds, false},      {0}};
    int output_index = 0;
    if (!read_common(words, own, asked, named) || !read_kinds(kinds, &asked->kinds) ||
        !options_read_choice("--output", form, outputs, &output_index) ||
        !options_read_number("--frame", frame, 1, &asked->frame) ||
        !options_read_number("--hop", hop, 1, &asked->hop)) {
        return false;
    }
    window_choose(window, asked);
    asked->flags = output_flags[output_index] | (centered ? SUREFFT_CENTERED : 0U);
    asked->hop = hop ? asked->hop : asked->frame - asked->frame / 2;
    asked->half = half;
    if (frame && (asked->axes.count > 1 || asked->lengths.count > 1 || asked->kept.count > 1)) {
        return FAIL("--frame cuts one axis, so --axes, --n and --keep each take one number");
    }
    return frame || !hop || FAIL("--hop needs --frame");
}

static bool read_inverse(char **words, request *asked, files *named) {
    const char *centered = NULL, *kinds = NULL;
    const option own[] = {{"--centered", &centered, true}, {"--kinds", &kinds, false}, {0}};
    const bool read = read_common(words, own, asked, named) && read_kinds(kinds, &asked->kinds);
    asked->inverse = true;
    asked->flags = centered ? SUREFFT_CENTERED : 0U;
    return read;
}

static bool read_cosines(char **words, request *asked, files *named) {
    static const char *const types[] = {"1", "2", "3", "4", NULL};
    static const char *const answers[] = {"no", "yes", NULL};
    const char *type = NULL, *inverse = NULL, *orthogonalize = NULL, *half = NULL;
    const option own[] = {
        {"--type", &type, false},
        {"--inverse", &inverse, true},
        {"--orthogonalize", &orthogonalize, false},
        {"--half", &half, true},
        {0},
    };
    int type_index = 1, answer = 0;
    if (!read_common(words, own, asked, named) ||
        !options_read_choice("--type", type, types, &type_index) ||
        !options_read_choice("--orthogonalize", orthogonalize, answers, &answer)) {
        return false;
    }
    asked->kind += (surefft_kind)type_index;
    asked->inverse = inverse;
    asked->half = half;
    asked->flags = !orthogonalize ? 0U : answer ? SUREFFT_ORTHOGONALIZE : SUREFFT_NO_ORTHOGONALIZE;
    return true;
}

static int run(const command *self, char **words) {
    static const struct {
        const command *named;
        surefft_kind kind; /* of the first type */
        bool (*read)(char **words, request *asked, files *named);
    } table[] = {
        {&fft_command, SUREFFT_COMPLEX, read_forward},
        {&ifft_command, SUREFFT_COMPLEX, read_inverse},
        {&rfft_command, SUREFFT_REAL, read_forward},
        {&irfft_command, SUREFFT_REAL, read_inverse},
        {&dct_command, SUREFFT_DCT1, read_cosines},
        {&dst_command, SUREFFT_DST1, read_cosines},
    };
    int row = 0;
    while (table[row].named != self) {
        row++;
    }
    request asked = {.kind = table[row].kind};
    files named = {0};
    if (!table[row].read(words, &asked, &named)) {
        return EXIT_USAGE;
    }
    return transform_file(&asked, &named.format, words[0], named.output_path) ? EXIT_SUCCESS
                                                                              : EXIT_FAILURE;
}

static const char arguments[] = "IN.npy -o OUT.npy [OPTIONS]";

#define AXES_HELP                                                                                  \
    "  -o OUT.npy    the result; it appears only when complete, and may replace the input\n"       \
    "  --axes AXES   such as 0,2 or -1; default: all, or the last ones if --n is given.\n"         \
    "                rfft keeps n/2 + 1 bins of the last one listed, and irfft expects them\n"     \
    "  --n LENGTHS   the signal's length on each of those axes, such as 256,-1. The input is\n"    \
    "                cropped or padded with zeros; -1 is the input's length. Default: the\n"       \
    "                input's lengths, but 2(m - 1) for the m bins of irfft's last axis\n"          \
    "  --keep COUNTS how much of the result to keep on each of those axes; -1 is all\n"            \
    "  --norm NORM   backward (default: the inverse is divided by N), ortho or forward\n"

#define KINDS_HELP                                                                                 \
    "  --kinds KINDS the transform on each of those axes, such as fft,fft,dct2: fft (default),\n"  \
    "                dct1 to dct4, dst1 to dst4, r2hc, hc2r or dht. The halved axis is the\n"      \
    "                last with fft\n"

#define CLOSING_HELP                                                                               \
    DEVICES_HELP INPUT_HELP                                                                        \
        "  --time-axis A transform only this axis, as is the default for a sound file's samples\n" \
        "\n"                                                                                       \
        "The input may be bool, integer, float16 to float64 or complex. The result has single\n"   \
        "precision for float16, float32 and complex64, and double precision for the rest.\n"

#define HALF_HELP                                                                                  \
    "  --half        keep float16 input in 16 bits, and write a real result as float16\n"

static const char forward_help[] = AXES_HELP KINDS_HELP
    "  --window W    multiply by hann, hamming, blackman or the weights in a .npy file\n"
    "  --output O    complex (default), power or magnitude\n"
    "  --centered    put bin 0 in the middle, as fftshift does, except on rfft's halved axis\n"
    "  --frame N     transform each N samples of one axis, by default the last. In the result\n"
    "                it becomes two: frames, and then bins\n"
    "  --hop N       the samples from one frame to the next; default: half a frame\n" HALF_HELP
        CLOSING_HELP;

static const char inverse_help[] =
    AXES_HELP KINDS_HELP "  --centered    the input has bin 0 in the middle, "
                         "except on irfft's halved axis\n" CLOSING_HELP;

static const char cosine_help[] = AXES_HELP
    "  --type T      1, 2 (default), 3 or 4\n"
    "  --inverse     undo the transform of that type\n"
    "  --orthogonalize yes|no\n"
    "                as in SciPy; default: yes with --norm ortho\n" HALF_HELP CLOSING_HELP;

const command fft_command = {"fft", arguments, "Transform a .npy file, as numpy.fft.fftn does",
                             forward_help, run};
const command ifft_command = {"ifft", arguments, "Invert fft, as numpy.fft.ifftn does",
                              inverse_help, run};
const command rfft_command = {
    "rfft", arguments, "Transform a real .npy file, as numpy.fft.rfftn does", forward_help, run};
const command irfft_command = {"irfft", arguments, "Invert rfft, as numpy.fft.irfftn does",
                               inverse_help, run};
const command dct_command = {"dct", arguments, "Take a cosine transform, as scipy.fft.dctn does",
                             cosine_help, run};
const command dst_command = {"dst", arguments, "Take a sine transform, as scipy.fft.dstn does",
                             cosine_help, run};
