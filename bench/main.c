/* surefft-bench: times a suite of transforms beside other libraries, and checks every one. */
#include "failure.h"
#include "options/cases.h"
#include "pairs/pairs.h"
#include "report.h"
#include "values.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static const char usage[] =
    "usage: surefft-bench [--device D] [--suite FILE] [--group G] [--case TEXT] [--no-peers]\n"
    "\n"
    "Times transforms beside cuFFT, or FFTW, MKL and ducc0, and checks them.\n"
    "Prints a line of TSV for each case, then each group's geometric mean of the ratio.\n"
    "\n"
    "  --device D    auto (the default), cpu or cuda:N\n"
    "  --suite FILE  cases to run instead of the built-in ones, one a line:\n"
    "                group, c2c or r2c, f32 or f64, shape (64x48) and batch, between tabs,\n"
    "                and optionally the placement: in-place (the default) or out-of-place\n"
    "  --group G     only the cases of this group. Two groups stand apart from the suite:\n"
    "                pairs (on a GPU: peaks, stacked, whitened, smoothed and index), and\n"
    "                options (lines, circular, same, spectrogram, dct and gated)\n"
    "  --case TEXT   only the cases whose shape contains this text. For `options` it may be\n"
    "                a problem's token, such as r2c:f32:4000x4000:convolve=same:filter=9,9\n"
    "  --no-peers    time a suite's cases in surefft alone\n"
    "\n"
    "A time is the mean of the forward and the inverse transform, each the median of at least 11\n"
    "runs. A sweep is the time to read and write the array once. The exit status is 1 if a case\n"
    "is wrong or cannot run, and 2 if the arguments or the suite cannot be used.\n";

typedef struct {
    const char *device, *suite, *group, *shape;
    bool no_peers;
} choices;

static choices read_arguments(int argc, char **argv) {
    static const struct option options[] = {
        {"device", required_argument, NULL, 'd'},
        {"suite", required_argument, NULL, 's'},
        {"group", required_argument, NULL, 'g'},
        {"case", required_argument, NULL, 'c'},
        {"no-peers", no_argument, NULL, 'n'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    choices chosen = {.device = "auto"};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'h' || option == '?') {
            fputs(usage, option == 'h' ? stdout : stderr);
            exit(option == 'h' ? EXIT_SUCCESS : EXIT_USAGE);
        }
        chosen.device = option == 'd' ? optarg : chosen.device;
        chosen.suite = option == 's' ? optarg : chosen.suite;
        chosen.group = option == 'g' ? optarg : chosen.group;
        chosen.shape = option == 'c' ? optarg : chosen.shape;
        chosen.no_peers |= option == 'n';
    }
    if (optind < argc) {
        errx(EXIT_USAGE, "unexpected argument \"%s\"; see --help", argv[optind]);
    }
    return chosen;
}

static void list_cases(const bench_suite *suite) {
    for (int i = 0; i < suite->count; i++) {
        if (i == 0 || strcmp(suite->cases[i].group, suite->cases[i - 1].group) != 0) {
            fprintf(stderr, "\n  %s:", suite->cases[i].group);
        }
        fprintf(stderr, " %s", suite->cases[i].shape);
    }
    fputc('\n', stderr);
}

static bool load_suite(const choices *chosen, const bench_machine *machine, bench_suite *suite) {
    const char *name = chosen->suite ? chosen->suite : "the built-in suite";
    if (!(chosen->suite ? bench_suite_read(name, suite)
                        : bench_suite_parse(name, machine->suite, suite))) {
        return false;
    }
    if (suite->count == 0) {
        return FAIL("%s has no cases", name);
    }
    if (!bench_suite_select(suite, chosen->group, chosen->shape)) {
        fprintf(stderr, "surefft-bench: no case of %s matches; its groups and shapes are:", name);
        list_cases(suite);
        return false;
    }
    return true;
}

/* One host array serves every case, because pinning it takes longer than most of them do. A case
 * that the device cannot hold twice will be refused, and must not spoil it for the others. */
static void reserve_host(bench_setup *setup, const bench_suite *suite) {
    size_t bytes = 0;
    for (int i = 0; i < suite->count; i++) {
        const size_t needed = suite->cases[i].bytes;
        bytes = needed > bytes && needed <= setup->device.memory_bytes / 2 ? needed : bytes;
    }
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        return;
    }
    setup->host = memory;
    setup->host_bytes = bytes;
    if (setup->machine->pin) {
        /* Every core faults its share of the pages in; the driver would use one. */
        const verify_array whole = verify_array_flat((int64_t)bytes / 8, VERIFY_F64);
        verify_fill_poison(&whole, memory);
        setup->machine->pin(memory, bytes);
    }
}

static int run_suite(bench_setup *setup, const bench_suite *suite) {
    bench_result *results = calloc((size_t)suite->count, sizeof *results);
    if (!results) {
        warn("cannot hold the results");
        return EXIT_FAILURE;
    }
    for (int i = 0; i < setup->machine->peer_count; i++) {
        setup->peer_versions[i] = setup->machine->peers[i]->open(&setup->device);
    }
    reserve_host(setup, suite);
    bench_report_header(setup);
    bool right = true;
    for (int i = 0; i < suite->count; i++) {
        results[i] = bench_measure(setup, &suite->cases[i]);
        bench_report_case(setup, &suite->cases[i], &results[i]);
        right &= results[i].right;
    }
    bench_report_groups(suite, results);
    free(results);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        warnx("cannot write the results");
        return EXIT_FAILURE;
    }
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv) {
    const choices chosen = read_arguments(argc, argv);
    /* Default plans, unless the caller names a tuning file. */
    setenv("SUREFFT_TUNING", "off", 0);
    bench_setup setup = {.device = SUREFFT_INIT(surefft_device_info)};
    if (!bench_succeeded(surefft_device_get_info(chosen.device, &setup.device))) {
        return EXIT_FAILURE;
    }
    if (!chosen.suite && chosen.group && strcmp(chosen.group, "pairs") == 0) {
        return bench_pairs(&setup.device, chosen.shape);
    }
    /* The second name is the one that release 0.1.0 gave this group. */
    if (!chosen.suite && chosen.group &&
        (strcmp(chosen.group, "options") == 0 || strcmp(chosen.group, "fused") == 0)) {
        return bench_options(&setup.device, chosen.shape);
    }
    bench_machine machine = strcmp(setup.device.device, "cpu") == 0 ? bench_cpu : bench_gpu;
    machine.peer_count = chosen.no_peers ? 0 : machine.peer_count;
    setup.machine = &machine;
    bench_suite suite = {0};
    int status = EXIT_USAGE;
    if (load_suite(&chosen, setup.machine, &suite)) {
        status = setup.machine->open(&setup.device) ? run_suite(&setup, &suite) : EXIT_FAILURE;
    }
    free(suite.cases);
    return status;
}
