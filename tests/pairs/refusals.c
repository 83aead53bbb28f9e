/* What is refused, with which words, and that nothing is written then; and the workspace. */
#include "trial.h"

#include <math.h>
#include <string.h>

#define ARGUMENT SUREFFT_ERROR_ARGUMENT

static surefft_status create(surefft_pairs_problem problem, surefft_pairs_info *info) {
    surefft_pairs_plan *plan = NULL;
    problem.device = problem.device ? problem.device : test_device();
    surefft_status status = surefft_pairs_create(&problem, &plan);
    EXPECT((status == SUREFFT_OK) == (plan != NULL));
    status = status || !info ? status : surefft_pairs_get_info(plan, info);
    surefft_pairs_destroy(plan);
    return status;
}

static surefft_pairs_problem usual(void) {
    return trial_problem(SUREFFT_PAIRS_LAGS, 13, 2, 24, 0);
}

#define REFUSED(status, words, ...)                                                                \
    do {                                                                                           \
        surefft_pairs_problem p = usual();                                                         \
        __VA_ARGS__;                                                                               \
        EXPECT_ERROR(create(p, NULL), status, words);                                              \
    } while (0)

static void descriptions(void) {
    static const double taper[24] = {[3] = NAN};
    static const int64_t list[] = {0, 1, 2, 13};
    REFUSED(ARGUMENT, "SUREFFT_INIT", p.size = 0);
    REFUSED(ARGUMENT, "output is 4", p.output = (surefft_pairs_output)4);
    REFUSED(ARGUMENT, "samples is 0", p.samples = 0);
    REFUSED(ARGUMENT, "signals is -1", p.signals = -1);
    REFUSED(ARGUMENT, "0x1,", p.flags = SUREFFT_IN_PLACE);
    REFUSED(ARGUMENT, "unless set is a rectangle", p.others = 3);
    REFUSED(ARGUMENT, "from 0 to 23", p.max_lag = 24);
    REFUSED(ARGUMENT, "from 0 to 12", p.max_lag = 13, p.flags = SUREFFT_PAIRS_CIRCULAR);
    REFUSED(ARGUMENT, "from 47 to", p.length = 46);
    REFUSED(ARGUMENT, "it must be 24", p.length = 32, p.flags = SUREFFT_PAIRS_CIRCULAR);
    REFUSED(ARGUMENT, "two windows", p.output = SUREFFT_PAIRS_COHERENCE, p.windows = 0);
    REFUSED(ARGUMENT, "no lags", p.output = SUREFFT_PAIRS_SPECTRA, p.max_lag = 1);
    REFUSED(ARGUMENT, "taper_count is 23", p.taper = taper, p.taper_count = 23);
    REFUSED(ARGUMENT, "weight 3", p.taper = taper, p.taper_count = 24);
    REFUSED(ARGUMENT, "it must be 25", p.bin_weights = taper, p.bin_weight_count = 24);
    REFUSED(ARGUMENT, "weight 3 of the bins", p.output = SUREFFT_PAIRS_SPECTRA,
            p.bin_weights = taper, p.bin_weight_count = 13);
    REFUSED(ARGUMENT, "sampling rate", p.band[0] = 0.2, p.band[1] = 2);
    REFUSED(ARGUMENT, "sampling rate", p.band[0] = 0.2);
    REFUSED(ARGUMENT, "enclose", p.band[1] = 0.2, p.band_limits[1] = 0.1);
    REFUSED(ARGUMENT, "give a band", p.band_limits[1] = 0.1);
    REFUSED(ARGUMENT, "holds no bin", p.band[0] = 0.001, p.band[1] = 0.002);
    REFUSED(ARGUMENT, "whitened", p.smoothing = 2);
    REFUSED(ARGUMENT, "only a peak", p.flags = SUREFFT_PAIRS_ABSOLUTE_PEAK);
    REFUSED(ARGUMENT, "list is NULL", p.set = SUREFFT_PAIRS_LIST, p.list_count = 2);
    REFUSED(ARGUMENT, "pair 1 of the list names signal 13", p.set = SUREFFT_PAIRS_LIST,
            p.list = list, p.list_count = 2);
    REFUSED(ARGUMENT, "is not known", p.device = "gpu");
    REFUSED(SUREFFT_ERROR_TOO_LARGE, "2^56", p.signal_strides[0] = INT64_MIN);
    REFUSED(SUREFFT_ERROR_TOO_LARGE, "2^56", p.windows = p.samples = (int64_t)1 << 40);
    REFUSED(SUREFFT_ERROR_MEMORY, "bytes are needed", p.windows = (int64_t)1 << 42);
    REFUSED(SUREFFT_ERROR_MEMORY, "all of this machine's memory", p.length = 100000000000000,
            p.flags = SUREFFT_CALLER_SCRATCH);
    REFUSED(SUREFFT_ERROR_WORKSPACE_LIMIT, "at least", p.workspace_limit = 1000);
}

#define RUN_REFUSED(status, words, ...)                                                            \
    do {                                                                                           \
        surefft_buffer signals = t.device[SUREFFT_PAIRS_SIGNALS];                                  \
        surefft_buffer result = t.device[SUREFFT_PAIRS_RESULT];                                    \
        surefft_pairs_run_options o = trial_options(&t, t.device);                                 \
        __VA_ARGS__;                                                                               \
        EXPECT_ERROR(surefft_pairs_run(t.plan, &signals, &result, &o), status, words);             \
    } while (0)

static void runs(void) {
    const surefft_pairs_problem problem =
        trial_problem(SUREFFT_PAIRS_PEAK, 13, 2, 24, SUREFFT_PAIRS_MASKED);
    trial t;
    if (trial_open(&problem, &t)) {
        trial_upload(&t);
        RUN_REFUSED(ARGUMENT, "78 pairs", o.first = 79);
        RUN_REFUSED(ARGUMENT, "78 pairs", o.first = 70, o.count = INT64_MAX);
        RUN_REFUSED(ARGUMENT, "no sums", o.flags = SUREFFT_PAIRS_ACCUMULATE);
        RUN_REFUSED(ARGUMENT, "has no scratch", o.flags = SUREFFT_PAIRS_REUSE_SPECTRA);
        RUN_REFUSED(ARGUMENT, "0x4", o.flags = 4);
        RUN_REFUSED(ARGUMENT, "mask is NULL", o.mask = NULL);
        RUN_REFUSED(ARGUMENT, "SUREFFT_PAIRS_COUNTED", o.counts = &signals);
        RUN_REFUSED(ARGUMENT, "SUREFFT_PAIRS_RECTANGLE", o.others = &signals);
        RUN_REFUSED(SUREFFT_ERROR_BUFFER_SIZE, "signals buffer needs 2496", signals.bytes--);
        RUN_REFUSED(SUREFFT_ERROR_BUFFER_SIZE, "result buffer needs 624", result.bytes--);
        RUN_REFUSED(SUREFFT_ERROR_BUFFER_SIZE, "bytes of scratch", o.scratch = &signals);
        RUN_REFUSED(SUREFFT_ERROR_POINTER, "is NULL", result.data = NULL);
        RUN_REFUSED(SUREFFT_ERROR_POINTER, "multiple of 4", o.count = 1, result.offset = 2);
        RUN_REFUSED(SUREFFT_ERROR_OVERLAP, "result overlaps the signals", result = signals);
        RUN_REFUSED(SUREFFT_ERROR_OVERLAP, "scratch overlaps", o.scratch = &result,
                    result.bytes = t.info.scratch_bytes);
        if (strcmp(test_device(), "cpu") != 0) {
            RUN_REFUSED(SUREFFT_ERROR_POINTER, "can reach",
                        signals.data = t.host[SUREFFT_PAIRS_SIGNALS].data);
            RUN_REFUSED(SUREFFT_ERROR_POINTER, "cannot reach", result.memory = SUREFFT_MEMORY_HOST);
        }
        trial_download(&t);
        for (int64_t row = 0; row < t.info.pair_count; row++) {
            EXPECT(isnan(trial_result(&t, row, 0)) && isnan(trial_result(&t, row, 1)));
        }
    }
    trial_close(&t);
}

static void no_pairs_is_no_work(void) {
    for (int variant = 0; variant < 6; variant++) {
        surefft_pairs_problem problem = usual();
        problem.set = (surefft_pairs_set)(variant / 2);
        problem.signals = variant % 2;
        trial t;
        if (trial_open(&problem, &t)) {
            EXPECT(t.info.pair_count == 0 && t.info.scratch_bytes == 0 && t.info.row_length == 47);
            EXPECT_OK(surefft_pairs_run(t.plan, NULL, NULL, NULL));
        }
        trial_close(&t);
    }
}

static void a_dry_run_can_only_be_inspected(void) {
    surefft_pairs_problem problem =
        trial_problem(SUREFFT_PAIRS_PEAK, 46342, 1, 1024, SUREFFT_DRY_RUN);
    problem.device = "sm_90";
    surefft_pairs_plan *plan = NULL;
    surefft_pairs_info info = SUREFFT_INIT(surefft_pairs_info);
    EXPECT_OK(surefft_pairs_create(&problem, &plan));
    EXPECT_OK(surefft_pairs_get_info(plan, &info));
    EXPECT(info.pair_count == 1073767311 && info.length == 2048 &&
           strcmp(info.device, "sm_90") == 0);
    EXPECT(strstr(surefft_pairs_text(plan), "multiplies, transforms back"));
    EXPECT_ERROR(surefft_pairs_run(plan, NULL, NULL, NULL), ARGUMENT, "SUREFFT_DRY_RUN");
    surefft_pairs_destroy(plan);
}

/* The bound is that of docs/reference/pairs.md. */
static void expect_bounded(const char *device, const int64_t shape[3],
                           surefft_pairs_output output) {
    surefft_pairs_problem problem =
        trial_problem(output, shape[0], shape[1], shape[2], SUREFFT_DRY_RUN);
    problem.device = device;
    problem.threads = 4;
    surefft_pairs_info info = SUREFFT_INIT(surefft_pairs_info);
    EXPECT_OK(create(problem, &info));
    const size_t line = 8 * ((size_t)info.length / 2 + 17);
    const size_t spectra = (size_t)(shape[0] * shape[1]) * (line + 24);
    const size_t products = strcmp(device, "cpu") == 0 ? 4 * (((size_t)4 << 20) + 24 * line)
                                                       : ((size_t)640 << 20) + 20 * line;
    const size_t usual_bytes = info.table_bytes + info.scratch_bytes;
    EXPECT_THAT(usual_bytes <= spectra + products, "%zu bytes on %s", usual_bytes, device);
    problem.workspace_limit = spectra + (usual_bytes - spectra) / 2;
    if (usual_bytes > spectra + ((size_t)256 << 20)) {
        EXPECT_OK(create(problem, &info));
        EXPECT(info.table_bytes + info.scratch_bytes <= problem.workspace_limit);
    }
}

static void workspace_is_the_spectra_and_a_tile(void) {
    static const int64_t shapes[][3] = {
        {4999, 2, 1024}, {1000, 60, 3000}, {1000000, 9, 16}, {300, 24, 72000}, {40, 2, 1000003}};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        for (surefft_pairs_output output = 0; output <= SUREFFT_PAIRS_COHERENCE; output += 3) {
            expect_bounded(strcmp(test_device(), "cpu") == 0 ? "cpu" : "sm_90", shapes[i], output);
        }
    }
    surefft_pairs_problem peaks = trial_problem(SUREFFT_PAIRS_PEAK, 4999, 1, 1024, SUREFFT_DRY_RUN);
    peaks.device = "sm_90";
    peaks.workspace_limit = 42000000;
    EXPECT_OK(create(peaks, NULL));
}

static const test_case tests[] = {
    {"descriptions", descriptions},
    {"runs", runs},
    {"no_pairs_is_no_work", no_pairs_is_no_work},
    {"a_dry_run_can_only_be_inspected", a_dry_run_can_only_be_inspected},
    {"workspace_is_the_spectra_and_a_tile", workspace_is_the_spectra_and_a_tile},
};

TEST_MAIN(tests)
