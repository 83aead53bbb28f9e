/* The drop-in runs on all the memory that cuFFT runs on, and keeps none that it does not need. */
#include "printed.h"
#include "process.h"
#include "resources.h"
#include "trial.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    SEAM_BYTES = 512 /* of a buffer that lie before the end of a range */
};

static const trial rows = {TYPE_C2C, 1, {4}, .batch = 32};

static int plan_for(trial *subject, size_t *work_bytes) {
    int handle = 0;
    trial_prepare(subject);
    CUFFT(cufftCreate(&handle));
    CUFFT(trial_plan(subject, cufftMakePlanMany64, handle, work_bytes));
    return handle;
}

static result run(int handle, void *input, void *output) {
    return cufftXtExec(handle, input, output, DIRECTION_FORWARD);
}

static void expect_right(int handle, const trial *subject) {
    const trial_buffers at = trial_upload(subject);
    CUFFT(run(handle, at.input, at.output));
    trial_finish(subject, at);
}

static void finish(int handle, trial *subject) {
    CUFFT(cufftDestroy(handle));
    trial_destroy(subject);
}

static int64_t used_bytes(void) {
    size_t available = 0;
    size_t total = 0;
    CUDA(cuMemGetInfo, &available, &total);
    return (int64_t)(total - available);
}

/* A card counts its memory in whole pages, so there the work area is many pages long. */
static void a_work_area_replaces_the_plans_own(void) {
    use_primary_context();
    trial subject = {TYPE_C2C, 1, {test_is_emulated() ? 65536 : 1 << 22}, .batch = 1};
    size_t bytes = 0;
    void *area = NULL;
    const int handle = plan_for(&subject, &bytes);
    CUDA(cuMemAlloc, &area, bytes);
    const int64_t before = used_bytes();
    CUFFT(cufftSetWorkArea(handle, area));
    const int64_t freed = before - used_bytes();
    const size_t page = test_is_emulated() ? 1 : RESERVATION_BYTES;
    EXPECT_THAT(bytes >= page && freed >= (int64_t)(bytes / page * page),
                "%lld of %zu bytes were freed", (long long)freed, bytes);
    expect_right(handle, &subject);
    CUFFT(cufftSetWorkArea(handle, NULL));
    CUDA(cuMemFree, area);
    expect_right(handle, &subject);
    finish(handle, &subject);
}

static void input_and_output_may_interleave(void) {
    use_primary_context();
    trial subject = {TYPE_C2C, 1, {4}, 3, .layout = {{{4}, 2, 8}, {{4}, 2, 8}}};
    const int handle = plan_for(&subject, NULL);
    const size_t element = sizeof(float[2]);
    void *both = NULL;
    CUDA(cuMemAlloc, &both, subject.bytes[0] + element);
    CUDA(cuMemcpyAsync, both, subject.input, subject.bytes[0], NULL);
    CUFFT(run(handle, both, (char *)both + element));
    char *after = download(both, subject.bytes[0] + element);
    trial_expect(&subject, after + element);
    for (size_t at = 0; at < subject.bytes[0]; at += 2 * element) {
        EXPECT(memcmp(after + at, subject.input + at, element) == 0);
    }
    free(after);
    CUDA(cuMemFree, both);
    finish(handle, &subject);
}

/* The output starts one element above the input, and then one below it. */
static void input_and_output_may_overlap(void) {
    use_primary_context();
    const emulator_counters before = read_counters();
    trial subject = rows;
    const int handle = plan_for(&subject, NULL);
    const size_t element = sizeof(float[2]);
    void *both = NULL;
    CUDA(cuMemAlloc, &both, subject.bytes[0] + element);
    for (size_t input = 0; input <= element; input += element) {
        CUDA(cuMemcpyAsync, (char *)both + input, subject.input, subject.bytes[0], NULL);
        CUFFT(run(handle, (char *)both + input, (char *)both + element - input));
        char *after = download(both, subject.bytes[0] + element);
        trial_expect(&subject, after + element - input);
        free(after);
    }
    CUDA(cuMemFree, both);
    finish(handle, &subject);
    expect_no_leak(before);
}

/* A distance of n / 2 puts each member's last bin on the next one's first. Every member is an
 * impulse, so all of its bins are that member's number. */
static void an_output_may_overlap_itself(void) {
    enum {
        POINTS = 8,
        MEMBERS = 3,
        APART = POINTS / 2,
        BINS = MEMBERS * APART + 1
    };
    use_primary_context();
    const float impulses[MEMBERS][POINTS] = {{1}, {2}, {3}};
    int n[] = {POINTS};
    int handle = 0;
    void *input = NULL;
    void *output = NULL;
    CUDA(cuMemAlloc, &input, sizeof impulses);
    CUDA(cuMemAlloc, &output, sizeof(float[BINS][2]));
    CUDA(cuMemcpyAsync, input, impulses, sizeof impulses, NULL);
    CUFFT(cufftPlanMany(&handle, 1, n, n, 1, POINTS, n, 1, APART, TYPE_R2C, MEMBERS));
    CUFFT(cufftExecR2C(handle, input, output));
    float(*bins)[2] = download(output, sizeof(float[BINS][2]));
    for (int i = 0; i < BINS; i++) {
        const int member = (int)bins[i][0] - 1;
        EXPECT_THAT(member >= 0 && member < MEMBERS && i >= member * APART &&
                        i <= (member + 1) * APART,
                    "bin %d is %g", i, bins[i][0]);
    }
    free(bins);
    CUDA(cuMemFree, input);
    CUDA(cuMemFree, output);
    CUFFT(cufftDestroy(handle));
}

/* A copy may not cross from one of the driver's ranges into the next, so it goes in two. */
static void expect_output_at(char *output) {
    trial subject = rows;
    const int handle = plan_for(&subject, NULL);
    const trial_buffers at = trial_upload(&subject);
    char values[2 * SEAM_BYTES];
    CUFFT(run(handle, at.input, output));
    CUDA(cuCtxSynchronize, );
    CUDA(cuMemcpyAsync, values, output, SEAM_BYTES, NULL);
    CUDA(cuMemcpyAsync, values + SEAM_BYTES, output + SEAM_BYTES, SEAM_BYTES, NULL);
    CUDA(cuCtxSynchronize, );
    trial_expect(&subject, values);
    trial_free_buffers(at);
    finish(handle, &subject);
}

static void a_buffer_may_span_two_reservations(void) {
    use_primary_context();
    char *seam = reservations_create();
    expect_output_at(seam - SEAM_BYTES);
    trial subject = rows;
    const int handle = plan_for(&subject, NULL);
    EXPECT_REFUSAL(run(handle, seam, seam + RESERVATION_BYTES - SEAM_BYTES), RESULT_INVALID_VALUE,
                   "no memory is mapped");
    finish(handle, &subject);
    reservations_destroy(seam);
}

static void pageable_memory_serves_where_it_is_reached(void) {
    if (test_is_emulated() && !is_child()) {
        expect_in_child(__func__, (const char *[]){"SUREFFT_EMULATOR_PAGEABLE", "1", NULL});
        return;
    }
    use_primary_context();
    if (!reaches_pageable_memory()) {
        test_skip("this GPU cannot reach it");
        return;
    }
    char *host = calloc(2, SEAM_BYTES);
    expect_output_at(host);
    free(host);
}

/* A context of its own keeps the access from other tests. */
static void a_peers_memory_serves(void) {
    int possible = 0;
    if (surefft_gpu_count() < 2 || !CUDA(cuDeviceCanAccessPeer, &possible, 0, 1) || !possible) {
        test_skip("the GPU has no peer");
        return;
    }
    void *peer = NULL;
    void *own = NULL;
    void *foreign = NULL;
    CUDA(cuDevicePrimaryCtxRetain, &peer, 1);
    CUDA(cuCtxSetCurrent, peer);
    CUDA(cuMemAlloc, &foreign, sizeof(char[2][SEAM_BYTES]));
    CUDA(cuCtxCreate, &own, 0, 0);
    CUDA(cuCtxEnablePeerAccess, peer, 0);
    expect_output_at(foreign);
    CUDA(cuCtxDestroy, own);
    CUDA(cuMemFree, foreign);
}

static void a_plan_outlives_a_green_context(void) {
    void *green = green_context_begin();
    if (!green) {
        return;
    }
    trial subject = {TYPE_C2C, 1, {65536}, .batch = 1};
    const int handle = plan_for(&subject, NULL);
    expect_right(handle, &subject);
    green_context_end(green);
    expect_right(handle, &subject);
    finish(handle, &subject);
}

/* Returns true where the test should go on: on a card, or in a child with a small emulated GPU. */
static bool has_small_gpu(const char *test) {
    if (test_is_emulated() && !is_child()) {
        expect_in_child(test, (const char *[]){"SUREFFT_EMULATOR_MEMORY_MIB", "2", NULL});
        return false;
    }
    use_primary_context();
    return true;
}

static void expect_right_in_pinned_memory(trial subject) {
    const emulator_counters before = read_counters();
    const int handle = plan_for(&subject, NULL);
    const size_t bytes = subject.bytes[0] + subject.bytes[1];
    void *input = NULL;
    if (CUDA(cuMemHostAlloc, &input, bytes, 0)) {
        char *output = (char *)input + (subject.in_place ? 0 : subject.bytes[0]);
        for (int round = 0; round < 2; round++) {
            memset(input, 0xff, bytes);
            memcpy(input, subject.input, subject.bytes[0]);
            CUFFT(run(handle, input, output));
            CUDA(cuCtxSynchronize, );
            trial_expect(&subject, output);
        }
        CUDA(cuMemFreeHost, input);
    }
    finish(handle, &subject);
    expect_no_leak(before);
}

/* The first has scratch that fits the GPU. The others do not, and go through it in pieces. */
static void arrays_may_be_larger_than_the_gpu(void) {
    if (!needs_emulator("only the emulator can be made small") || !has_small_gpu(__func__)) {
        return;
    }
    expect_right_in_pinned_memory((trial){TYPE_C2C, 1, {65536}, .batch = 2});
    expect_right_in_pinned_memory((trial){TYPE_C2C, 1, {65536}, .batch = 5});
    expect_right_in_pinned_memory(
        (trial){TYPE_R2C, 1, {4}, 100000, .in_place = true, .layout = {{{4}, 1, 4}, {{3}, 1, 3}}});
}

/* A card is too large to exceed in a test. So the input and the output are given a span of half its
 * memory each, by two members that lie far apart in one pinned array. */
static void spans_may_be_larger_than_the_gpu(void) {
    if (!has_small_gpu(__func__)) {
        return;
    }
    trial member = {TYPE_C2C, 1, {65536}, .batch = 1};
    size_t available = 0;
    size_t total = 0;
    CUDA(cuMemGetInfo, &available, &total);
    if ((size_t)sysconf(_SC_AVPHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE) < total) {
        test_skip("the host has less free memory than the GPU has");
        return;
    }
    trial_prepare(&member);
    const size_t bytes = member.bytes[0];
    const size_t gap = (total / 2 / bytes + 1) * bytes;
    const long long distance = (long long)(gap / sizeof(float[2]));
    void *pinned = NULL;
    int handle = 0;
    size_t work_bytes = 0;
    CUFFT(cufftCreate(&handle));
    CUFFT(cufftMakePlanMany64(handle, 1, member.n, member.n, 1, distance, member.n, 1, distance,
                              TYPE_C2C, 2, &work_bytes));
    EXPECT(work_bytes > 0);
    if (CUDA(cuMemHostAlloc, &pinned, gap + 2 * bytes, 0)) {
        char *input = pinned;
        for (size_t at = 0; at <= gap; at += gap) {
            memcpy(input + at, member.input, bytes);
            memset(input + at + bytes, 0xff, bytes);
        }
        CUFFT(run(handle, input, input + bytes));
        CUDA(cuCtxSynchronize, );
        trial_expect(&member, input + bytes);
        trial_expect(&member, input + gap + bytes);
        CUDA(cuMemFreeHost, pinned);
    }
    finish(handle, &member);
}

static void a_plan_that_could_never_run_is_refused(void) {
    if (!needs_emulator("only the emulator can be made small") || !has_small_gpu(__func__)) {
        return;
    }
    int handle = 0;
    EXPECT_REFUSAL(cufftPlan1d(&handle, 1 << 20, TYPE_C2C, 1), RESULT_ALLOC_FAILED,
                   "even a line at a time");
}

static const test_case tests[] = {
    {"a_work_area_replaces_the_plans_own", a_work_area_replaces_the_plans_own},
    {"input_and_output_may_interleave", input_and_output_may_interleave},
    {"input_and_output_may_overlap", input_and_output_may_overlap},
    {"an_output_may_overlap_itself", an_output_may_overlap_itself},
    {"a_buffer_may_span_two_reservations", a_buffer_may_span_two_reservations},
    {"pageable_memory_serves_where_it_is_reached", pageable_memory_serves_where_it_is_reached},
    {"a_peers_memory_serves", a_peers_memory_serves},
    {"a_plan_outlives_a_green_context", a_plan_outlives_a_green_context},
    {"arrays_may_be_larger_than_the_gpu", arrays_may_be_larger_than_the_gpu},
    {"spans_may_be_larger_than_the_gpu", spans_may_be_larger_than_the_gpu},
    {"a_plan_that_could_never_run_is_refused", a_plan_that_could_never_run_is_refused},
};

TEST_MAIN(tests)
