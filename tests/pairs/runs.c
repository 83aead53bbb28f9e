/* Ranges, accumulation, scratch, host memory, device lists and threads. Each must give the bits of
 * a plain run, which is compared with direct sums. */
#include "process.h"
#include "trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SIGNALS SUREFFT_PAIRS_SIGNALS
#define RESULT SUREFFT_PAIRS_RESULT

typedef void check(const trial *t, const char *expected);

static void on_problem(surefft_pairs_problem problem, check *then) {
    trial t;
    if (trial_open(&problem, &t) && trial_run(&t) && trial_check(&t, 1)) {
        char *expected =
            memcpy(malloc(t.host[RESULT].bytes), t.host[RESULT].data, t.host[RESULT].bytes);
        trial_poison(&t);
        trial_upload(&t);
        then(&t, expected);
        free(expected);
    }
    trial_close(&t);
}

/* With few windows and with many, in time and in frequency, for every set. */
static void on_each_problem(const char *device, uint32_t flags, check *then) {
    for (int set = 0; set < 6; set++) {
        surefft_pairs_problem problem = trial_problem(
            set % 3 ? SUREFFT_PAIRS_LAGS : SUREFFT_PAIRS_SPECTRA, 13, set % 2 ? 2 : 11, 24, flags);
        problem.device = device;
        on_problem(trial_with_set(problem, set), then);
    }
}

static void expect_result(const trial *t, const char *expected) {
    EXPECT(memcmp(t->host[RESULT].data, expected, t->host[RESULT].bytes) == 0);
}

/* Runs one range into its own place among poisoned rows. */
static void expect_range(const trial *t, const char *expected, int64_t first, int64_t count) {
    surefft_pairs_run_options options = trial_options(t, t->device);
    options.first = first;
    options.count = first + count == t->info.pair_count ? 0 : count;
    const size_t begin = (size_t)first * t->info.row_bytes;
    const size_t end = begin + (size_t)count * t->info.row_bytes;
    const surefft_buffer rows = surefft_wrap((char *)t->device[RESULT].data + begin, end - begin);
    trial_poison(t);
    trial_upload(t);
    EXPECT_OK(surefft_pairs_run(t->plan, &t->device[SIGNALS], &rows, &options));
    trial_download(t);
    const char *found = t->host[RESULT].data;
    size_t wrong = 0;
    for (size_t byte = 0; byte < t->host[RESULT].bytes; byte++) {
        wrong += found[byte] != (byte >= begin && byte < end ? expected[byte] : (char)0xff);
    }
    EXPECT_THAT(wrong == 0, "%lld pairs from %lld: %s", (long long)count, (long long)first,
                surefft_pairs_text(t->plan));
}

static void check_ranges(const trial *t, const char *expected) {
    const int64_t pairs = t->info.pair_count;
    const int64_t step = strcmp(test_device(), "cpu") == 0 ? 1 : pairs / 5;
    for (int64_t first = 0; first <= pairs; first += step) {
        for (int64_t count = 1; first + count < pairs; count = 3 * count + step) {
            expect_range(t, expected, first, count);
        }
        expect_range(t, expected, first, pairs - first);
    }
}

static void any_range_can_be_computed_alone(void) {
    on_each_problem(NULL, 0, check_ranges);
}

static void check_accumulation(const trial *t, const char *expected) {
    surefft_pairs_run_options options = trial_options(t, t->device);
    options.flags = SUREFFT_PAIRS_ACCUMULATE;
    memcpy(t->host[RESULT].data, expected, t->host[RESULT].bytes);
    trial_upload(t);
    EXPECT_OK(surefft_pairs_run(t->plan, &t->device[SIGNALS], &t->device[RESULT], &options));
    trial_download(t);
    EXPECT_OK(surefft_pairs_run(t->plan, &t->device[SIGNALS], &t->host[RESULT], &options));
    trial_check(t, 3);
}

static void results_accumulate(void) {
    on_each_problem(NULL, 0, check_accumulation);
}

/* The scratch starts as NaNs, at an odd address, and the signals are spoilt once they are in it. */
static void check_reuse(const trial *t, const char *expected) {
    surefft_buffer memory = SUREFFT_INIT(surefft_buffer);
    EXPECT_OK(surefft_pairs_allocate_bytes(t->plan, t->info.scratch_bytes + 1, &memory));
    const surefft_buffer nans =
        surefft_wrap(memset(malloc(memory.bytes), 0xff, memory.bytes), memory.bytes);
    EXPECT_OK(surefft_pairs_copy_bytes(t->plan, &memory, &nans));
    const surefft_buffer scratch = surefft_wrap((char *)memory.data + 1, t->info.scratch_bytes);
    surefft_pairs_run_options options = trial_options(t, t->device);
    options.scratch = &scratch;
    options.count = 1;
    EXPECT_OK(surefft_pairs_run(t->plan, &t->device[SIGNALS], &t->device[RESULT], &options));
    trial_set_sample(t, 0, 0, 0, 1e9);
    trial_upload(t);
    options.count = 0;
    options.flags = SUREFFT_PAIRS_REUSE_SPECTRA;
    EXPECT_OK(surefft_pairs_run(t->plan, NULL, &t->device[RESULT], &options));
    trial_download(t);
    expect_result(t, expected);
    free(nans.data);
    surefft_free(&memory);
}

static void spectra_stay_in_the_callers_scratch(void) {
    on_each_problem(NULL, SUREFFT_PAIRS_MASKED, check_reuse);
}

static void check_alignment(const trial *t, const char *expected) {
    surefft_buffer memory[2] = {SUREFFT_INIT(surefft_buffer), SUREFFT_INIT(surefft_buffer)};
    surefft_buffer shifted[2];
    for (int i = 0; i < 2; i++) {
        const surefft_buffer *host = &t->host[i ? RESULT : SIGNALS];
        EXPECT_OK(surefft_pairs_allocate_bytes(t->plan, host->bytes + sizeof(float), &memory[i]));
        shifted[i] = surefft_wrap((float *)memory[i].data + 1, host->bytes);
        EXPECT_OK(surefft_pairs_copy_bytes(t->plan, &shifted[i], host));
    }
    const surefft_pairs_run_options options = trial_options(t, t->device);
    EXPECT_OK(surefft_pairs_run(t->plan, &shifted[0], &shifted[1], &options));
    EXPECT_OK(surefft_pairs_copy_bytes(t->plan, &t->host[RESULT], &shifted[1]));
    expect_result(t, expected);
    const surefft_buffer after = surefft_wrap(malloc(shifted[0].bytes), shifted[0].bytes);
    EXPECT_OK(surefft_pairs_copy_bytes(t->plan, &after, &shifted[0]));
    EXPECT(memcmp(after.data, t->host[SIGNALS].data, after.bytes) == 0);
    free(after.data);
    surefft_free(&memory[0]);
    surefft_free(&memory[1]);
}

static void a_scalars_alignment_is_enough_and_the_input_is_kept(void) {
    on_each_problem(NULL, SUREFFT_PAIRS_REMOVE_MEAN, check_alignment);
}

static void note_progress(void *context, double fraction) {
    double *latest = context;
    EXPECT(fraction > *latest && fraction <= 1);
    *latest = fraction;
}

static void check_host_memory(const trial *t, const char *expected) {
    surefft_pairs_run_options options = trial_options(t, t->host);
    double progress = 0;
    options.progress = note_progress;
    options.progress_context = &progress;
    EXPECT_OK(surefft_pairs_run(t->plan, &t->host[SIGNALS], &t->host[RESULT], &options));
    expect_result(t, expected);
    EXPECT(progress == 1);
    progress = 0;
    EXPECT_OK(surefft_pairs_run(t->plan, &t->host[SIGNALS], &t->device[RESULT], &options));
    trial_download(t);
    expect_result(t, expected);
}

static void arrays_may_be_on_the_host(void) {
    on_each_problem(NULL, SUREFFT_PAIRS_MASKED, check_host_memory);
}

static void a_list_of_devices_shares_the_pairs(void) {
    if (strcmp(test_device(), "cpu") == 0) {
        test_skip("only GPUs make a list");
        return;
    }
    const char *list = test_is_emulated() ? "cuda:2,cuda:0,cuda:1" : "cuda:0,cuda:0,cuda:0";
    on_each_problem(list, SUREFFT_PAIRS_MASKED, check_host_memory);
    on_each_problem(list, SUREFFT_CALLER_SCRATCH, check_ranges);
}

/* Three chunks of a run on host memory, which are too many pairs to sum directly. */
static void a_large_result_streams_out(void) {
    if (test_is_emulated()) {
        test_skip("it would take minutes");
        return;
    }
    const surefft_pairs_problem problem = trial_problem(SUREFFT_PAIRS_LAGS, 270, 1, 1024, 0);
    trial t;
    if (trial_open(&problem, &t) && trial_run(&t)) {
        char *expected = t.host[RESULT].data;
        t.host[RESULT].data = malloc(t.host[RESULT].bytes);
        trial_poison(&t);
        trial_upload(&t);
        check_host_memory(&t, expected);
        free(expected);
    }
    trial_close(&t);
}

typedef struct {
    const trial *t;
    const char *expected;
} shared;

static void run_repeatedly(void *subject, int index) {
    const shared *all = subject;
    trial own = *all->t;
    own.host[RESULT].data = malloc(own.host[RESULT].bytes);
    const surefft_pairs_run_options options = trial_options(&own, own.device);
    for (int round = 0; round < 2 + index; round++) {
        trial_poison(&own);
        EXPECT_OK(surefft_pairs_run(own.plan, &own.device[SIGNALS], &own.host[RESULT], &options));
        expect_result(&own, all->expected);
    }
    free(own.host[RESULT].data);
}

static void check_threads(const trial *t, const char *expected) {
    run_in_threads(4, run_repeatedly, &(shared){t, expected});
}

static void threads_share_a_plan(void) {
    const int signals = test_is_emulated() ? 13 : 150;
    on_problem(trial_problem(SUREFFT_PAIRS_LAGS, signals, 11, 24, 0), check_threads);
}

static const test_case tests[] = {
    {"any_range_can_be_computed_alone", any_range_can_be_computed_alone},
    {"results_accumulate", results_accumulate},
    {"spectra_stay_in_the_callers_scratch", spectra_stay_in_the_callers_scratch},
    {"a_scalars_alignment_is_enough_and_the_input_is_kept",
     a_scalars_alignment_is_enough_and_the_input_is_kept},
    {"arrays_may_be_on_the_host", arrays_may_be_on_the_host},
    {"a_list_of_devices_shares_the_pairs", a_list_of_devices_shares_the_pairs},
    {"a_large_result_streams_out", a_large_result_streams_out},
    {"threads_share_a_plan", threads_share_a_plan},
};

TEST_MAIN(tests)
