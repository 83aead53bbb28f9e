/* Chooses the cases, and prints a line of TSV for each outcome. */
#include "options/cases.h"

#include "device.h"
#include "embedded.h"
#include "failure.h"
#include "options/comparison.h"
#include "report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name, *token;
} options_case;

static const options_case cases[] = {
    {"lines", "c2c:f32:32768x4096:axes=1:convolve=circular"},
    {"circular", "r2c:f32:512x512x512:convolve=circular:inplace"},
    {"same", "r2c:f32:400x400x406:convolve=same:filter=31,31,91"},
    {"spectrogram", "r2c:f32:1677720x400:axes=1:signal=160,1:window=hann:power"},
    {"dct", "dct2:f32:256x1024x1024:axes=1,2:forward"},
    {"gated-4096", "r2c:bf16:64x768x4096:axes=2:convolve=circular:filter=1,768,4096:before:after"},
    {"gated-16384",
     "r2c:bf16:64x768x16384:axes=2:convolve=circular:filter=1,768,16384:before:after"},
    {"gated-32768",
     "r2c:bf16:64x768x32768:axes=2:convolve=circular:filter=1,768,32768:before:after"},
};

enum {
    CASES = sizeof cases / sizeof *cases
};

static bool parse(const char *token, surefft_problem *problem) {
    if (!bench_succeeded(surefft_token_parse(token, problem))) {
        return false;
    }
    const uint32_t unsuited = SUREFFT_INVERSE_ONLY | SUREFFT_SPECTRUM_GIVEN |
                              SUREFFT_CALLER_SCRATCH |
                              (problem->convolution ? SUREFFT_OVERWRITE_INPUT : 0);
    return !(problem->flags & unsuited) ||
           FAIL("the group options runs forward, or convolves with a filter that it keeps; leave "
                "out "
                "inverse, given, scratch, and a convolution's overwrite");
}

static void print_header(const surefft_device_info *device, const char *version) {
    printf("# surefft %s on %s: %s\n", surefft_version(), device->device, device->model);
    if (version) {
        printf(
            "# peer: cuFFT %s and elementwise kernels, in the fastest arrangement found; simple\n"
            "# is the whole batch in each step, at the same lengths\n",
            version);
    } else if (strcmp(device->device, "cpu") != 0) {
        printf("# no cuFFT: %s\n", bench_cufft.remedy);
    }
    puts(
        "# a ratio is the peer's time over ours, and a sweep is over the signal; mb is all device\n"
        "# memory but the input, the filter and the output");
    puts("case\tfilter\tms\tpeer_ms\tratio\tsimple_ms\tsimple_ratio\tsweeps\tmb\tpeer_mb\t"
         "simple_mb\terror\tpeer_error\tdifference\tbound\tok\tpeer\ttoken");
    fflush(stdout);
}

static void print_outcome(options_case item, const char *filter, const options_outcome *found) {
    const double *ms = found->ms;
    const double ours = found->right ? ms[VARIANT_OURS] : NAN;
    printf("%s\t%s", item.name, filter);
    bench_report_column(ms[VARIANT_OURS], 4, false);
    bench_report_column(ms[VARIANT_PEER], 4, false);
    bench_report_column(ms[VARIANT_PEER] / ours, 2, false);
    bench_report_column(ms[VARIANT_SIMPLE], 4, false);
    bench_report_column(ms[VARIANT_SIMPLE] / ours, 2, false);
    bench_report_column(ms[VARIANT_OURS] / ms[VARIANT_SWEEP], 2, false);
    bench_report_column(found->bytes[VARIANT_OURS] / 1e6, 3, false);
    bench_report_column(found->bytes[VARIANT_PEER] / 1e6, 3, false);
    bench_report_column(found->bytes[VARIANT_SIMPLE] / 1e6, 3, false);
    bench_report_column(found->error[VARIANT_OURS], 2, true);
    bench_report_column(found->error[VARIANT_PEER], 2, true);
    bench_report_column(found->difference, 2, true);
    bench_report_column(found->bound, 2, true);
    printf("\t%s\t%s\t%s\n", found->right ? "yes" : "no", found->peer, item.token);
    fflush(stdout);
}

static int choose(const char *text, options_case chosen[CASES]) {
    if (text && strchr(text, ':')) {
        chosen[0] = (options_case){"token", text};
        return 1;
    }
    int count = 0;
    for (int i = 0; i < CASES; i++) {
        chosen[count] = cases[i];
        count += !text || strstr(cases[i].name, text);
    }
    if (count == 0) {
        warnx("a case of the group options is a problem's token, or one of:");
        for (int i = 0; i < CASES; i++) {
            fprintf(stderr, "  %-12s %s\n", cases[i].name, cases[i].token);
        }
    }
    return count;
}

int bench_options(const surefft_device_info *device, const char *text) {
    options_case chosen[CASES];
    surefft_problem problems[CASES];
    const int count = choose(text, chosen);
    bool usable = count > 0;
    for (int i = 0; usable && i < count; i++) {
        problems[i] = (surefft_problem){.size = sizeof *problems, .device = device->device};
        usable = parse(chosen[i].token, &problems[i]);
    }
    const bench_machine *machine = strcmp(device->device, "cpu") == 0 ? &bench_cpu : &bench_gpu;
    if (!usable || !machine->open(device)) {
        return usable ? EXIT_FAILURE : EXIT_USAGE;
    }
    const char *version = machine == &bench_gpu ? bench_cufft.open(device) : NULL;
    if (version && !device_open(device, bench_elementwise_cu, "box.h", bench_box_h)) {
        return EXIT_FAILURE;
    }
    print_header(device, version);
    bool right = true;
    for (int i = 0; i < count; i++) {
        options_outcome outcomes[2];
        const int found = options_measure(machine, version != NULL, &problems[i], outcomes);
        for (int row = 0; row < found; row++) {
            print_outcome(chosen[i],
                          row > 0     ? "each run"
                          : found > 1 ? "kept"
                                      : "",
                          &outcomes[row]);
            right &= outcomes[row].right;
        }
    }
    return right && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
