/* The calls for one GPU: their forms, work areas, streams, graphs, devices and threads. */
#include "cuda_calls.h"
#include "printed.h"
#include "process.h"
#include "trial.h"

#include <stdlib.h>
#include <string.h>

/* Packed real rows in place do not line up with their spectra, so this is staged in scratch. */
static const trial staged = {.type = TYPE_R2C,
                             .rank = 1,
                             .n = {4},
                             .batch = 3,
                             .in_place = true,
                             .layout = {{{4}, 1, 4}, {{3}, 1, 3}}};

/* Too long for one thread block, so this needs a work area wherever it runs. */
static const trial long_line = {.type = TYPE_C2C, .rank = 1, .n = {65536}, .batch = 1};

static trial prepared(trial subject) {
    use_primary_context();
    trial_prepare(&subject);
    return subject;
}

static int make_plan(const trial *subject, bool automatic, size_t *bytes) {
    int handle = NO_HANDLE;
    CUFFT(cufftCreate(&handle));
    CUFFT(cufftSetAutoAllocation(handle, automatic));
    CUFFT(trial_plan(subject, cufftMakePlanMany64, handle, bytes));
    return handle;
}

static result execute(int handle, const trial *subject, trial_buffers at) {
    switch (subject->type) {
    case TYPE_C2C:
        return cufftExecC2C(handle, at.input, at.output, trial_direction(subject));
    case TYPE_R2C:
        return cufftExecR2C(handle, at.input, at.output);
    case TYPE_C2R:
        return cufftExecC2R(handle, at.input, at.output);
    case TYPE_Z2Z:
        return cufftExecZ2Z(handle, at.input, at.output, trial_direction(subject));
    case TYPE_D2Z:
        return cufftExecD2Z(handle, at.input, at.output);
    default:
        return cufftExecZ2D(handle, at.input, at.output);
    }
}

static void expect_right(int handle, trial subject) {
    subject = prepared(subject);
    const trial_buffers buffers = trial_upload(&subject);
    CUFFT(execute(handle, &subject, buffers));
    trial_finish(&subject, buffers);
    trial_destroy(&subject);
}

static void expect_right_once(int handle, trial subject) {
    expect_right(handle, subject);
    CUFFT(cufftDestroy(handle));
}

static int new_handle(void) {
    int handle = 0;
    CUFFT(cufftCreate(&handle));
    EXPECT(handle > 0);
    return handle;
}

static void every_type(void) {
    const int types[] = {TYPE_C2C, TYPE_R2C, TYPE_C2R, TYPE_Z2Z, TYPE_D2Z, TYPE_Z2D};
    for (int i = 0; i < 6; i++) {
        int handle = NO_HANDLE;
        CUFFT(cufftPlan1d(&handle, 4, types[i], 3));
        /* One plan serves packed rows out of place, padded ones in place, and both directions. */
        for (int way = 0; way < 4; way++) {
            expect_right(handle,
                         (trial){types[i], 1, {4}, 3, .in_place = way & 1, .inverse = way & 2});
        }
        CUFFT(cufftDestroy(handle));
    }
}

/* Lengths of 1 tell the axes apart without another kernel. */
static void forms_of_planning(void) {
    int handle = NO_HANDLE;
    size_t bytes = 0;
    const trial plane = {TYPE_R2C, 2, {1, 4}, .batch = 1};
    const trial volume = {TYPE_R2C, 3, {1, 1, 4}, .batch = 1};
    const trial spaced = {TYPE_R2C, 1, {4}, 3, .layout = {{{4}, 1, 6}, {{3}, 1, 5}}};
    CUFFT(cufftPlan2d(&handle, 1, 4, TYPE_R2C));
    expect_right_once(handle, plane);
    CUFFT(cufftPlan3d(&handle, 1, 1, 4, TYPE_R2C));
    expect_right_once(handle, volume);
    CUFFT(cufftPlanMany(&handle, 1, (int[]){4}, (int[]){0}, 1, 6, (int[]){0}, 1, 5, TYPE_R2C, 3));
    expect_right_once(handle, spaced);
    CUFFT(cufftMakePlan1d(handle = new_handle(), 4, TYPE_R2C, 3, &bytes));
    expect_right_once(handle, (trial){TYPE_R2C, 1, {4}, .batch = 3});
    CUFFT(cufftMakePlan2d(handle = new_handle(), 1, 4, TYPE_R2C, &bytes));
    expect_right_once(handle, plane);
    CUFFT(cufftMakePlan3d(handle = new_handle(), 1, 1, 4, TYPE_R2C, &bytes));
    expect_right_once(handle, volume);
    /* Without an embedding, strides and distances count for nothing. */
    CUFFT(cufftMakePlanMany(handle = new_handle(), 1, (int[]){4}, NULL, 7, 1, NULL, 0, 1, TYPE_R2C,
                            3, &bytes));
    expect_right_once(handle, (trial){TYPE_R2C, 1, {4}, .batch = 3});
    long long n[] = {4};
    CUFFT(cufftXtMakePlanMany(handle = new_handle(), 1, n, n, 1, 6, DATA_REAL_F32, n, 1, 5,
                              DATA_COMPLEX_F32, 3, &bytes, DATA_COMPLEX_F32));
    expect_right_once(handle, spaced);
}

/* The inverse too reads the input's layout, and writes the output's. */
static void complex_layouts_that_differ(void) {
    trial subject = {TYPE_C2C, 1, {4}, 3, .layout = {{{4}, 1, 7}, {{4}, 1, 5}}};
    const int handle = make_plan(&subject, true, NULL);
    expect_right(handle, subject);
    subject.inverse = true;
    expect_right_once(handle, subject);
}

/* It makes the stride of the rows 0, which does no harm where there is one row. */
static void an_embedding_of_0(void) {
    trial subject = {TYPE_C2C, 2, {1, 4}, 3, .layout = {{{1, 0}, 1, 4}, {{1, 0}, 1, 4}}};
    expect_right_once(make_plan(&subject, true, NULL), subject);
}

static void sizes_agree(void) {
    size_t planned = 0;
    size_t told[11] = {0};
    int n[] = {65536};
    long long wide_n[] = {65536};
    const int handle = make_plan(&long_line, false, &planned);
    CUFFT(cufftGetSize(handle, &told[0]));
    CUFFT(cufftEstimate1d(*n, TYPE_C2C, 1, &told[1]));
    CUFFT(cufftEstimate2d(1, *n, TYPE_C2C, &told[2]));
    CUFFT(cufftEstimate3d(1, 1, *n, TYPE_C2C, &told[3]));
    CUFFT(cufftEstimateMany(1, n, NULL, 1, 0, NULL, 1, 0, TYPE_C2C, 1, &told[4]));
    CUFFT(cufftGetSize1d(handle, *n, TYPE_C2C, 1, &told[5]));
    CUFFT(cufftGetSize2d(handle, 1, *n, TYPE_C2C, &told[6]));
    CUFFT(cufftGetSize3d(handle, 1, 1, *n, TYPE_C2C, &told[7]));
    CUFFT(cufftGetSizeMany(handle, 1, n, NULL, 1, 0, NULL, 1, 0, TYPE_C2C, 1, &told[8]));
    CUFFT(cufftGetSizeMany64(handle, 1, wide_n, NULL, 1, 0, NULL, 1, 0, TYPE_C2C, 1, &told[9]));
    CUFFT(cufftXtGetSizeMany(handle, 1, wide_n, NULL, 1, 0, DATA_COMPLEX_F32, NULL, 1, 0,
                             DATA_COMPLEX_F32, 1, &told[10], DATA_COMPLEX_F32));
    for (int i = 0; i < 11; i++) {
        EXPECT_THAT(planned > 0 && told[i] == planned, "call %d gave %zu, not %zu", i, told[i],
                    planned);
    }
    CUFFT(cufftDestroy(handle));
}

static void work_areas(void) {
    trial subject = prepared(long_line);
    size_t bytes = 0;
    const int64_t before = read_counters().allocated_bytes;
    const int handle = make_plan(&subject, false, &bytes);
    EXPECT(read_counters().allocated_bytes - before < (int64_t)bytes);
    const trial_buffers buffers = trial_upload(&subject);
    EXPECT_REFUSAL(execute(handle, &subject, buffers), RESULT_NO_WORKSPACE, "cufftSetWorkArea");
    void *area = NULL;
    CUDA(cuMemAlloc, &area, bytes / 2);
    CUFFT(cufftSetWorkArea(handle, area));
    EXPECT_REFUSAL(execute(handle, &subject, buffers), RESULT_INVALID_VALUE, "allocation ends");
    CUDA(cuMemFree, area);
    CUDA(cuMemAlloc, &area, bytes);
    CUDA(cuMemsetD8Async, area, 0xff, bytes, NULL);
    CUFFT(cufftSetWorkArea(handle, area));
    CUFFT(execute(handle, &subject, buffers));
    trial_finish(&subject, buffers);
    CUDA(cuMemFree, area);

    /* The area is gone, and under this policy it is not missed. */
    CUFFT(cufftXtSetWorkAreaPolicy(handle, POLICY_MINIMAL, NULL));
    CUFFT(cufftGetSize(handle, &bytes));
    EXPECT(bytes == 0);
    expect_right_once(handle, long_line);
    trial_destroy(&subject);
}

/* These planes are chained through the cache, whose counters are scratch. */
static void counters_need_no_work_area(void) {
    const trial planes = {.type = TYPE_C2C, .rank = 2, .n = {512, 512}, .batch = 250};
    const surefft_problem same = test_problem("c2c:f32:250x512x512:axes=1,2");
    surefft_plan_info info = SUREFFT_INIT(surefft_plan_info);
    use_primary_context();
    EXPECT_OK(surefft_workspace(&same, &info));
    EXPECT(info.scratch_bytes > 0);
    size_t bytes = 1;
    CUFFT(cufftDestroy(make_plan(&planes, false, &bytes)));
    EXPECT(bytes == 0);
}

static void staging_needs_no_work_area(void) {
    size_t bytes = 1;
    const int handle = make_plan(&staged, false, &bytes);
    EXPECT(bytes == 0);
    CUFFT(cufftSetWorkArea(handle, NULL));
    expect_right_once(handle, staged);
}

/* The first run is in the capture, and the graph outlives the plan. */
static void capture_first_run(trial subject) {
    subject = prepared(subject);
    const trial_buffers buffers = trial_upload(&subject);
    void *stream = new_stream(CUDA_STREAM_NON_BLOCKING);
    void *graph = NULL;
    void *runnable = NULL;
    const int handle = make_plan(&subject, false, NULL);
    CUFFT(cufftSetStream(handle, stream));
    CUDA(cuStreamBeginCapture, stream, CUDA_CAPTURE_GLOBAL);
    CUFFT(execute(handle, &subject, buffers));
    CUDA(cuStreamEndCapture, stream, &graph);
    CUFFT(cufftDestroy(handle));
    void *untouched = download(buffers.input, subject.bytes[0]);
    EXPECT(memcmp(untouched, subject.input, subject.bytes[0]) == 0);
    free(untouched);
    CUDA(cuGraphInstantiateWithFlags, &runnable, graph, 0);
    CUDA(cuGraphLaunch, runnable, stream);
    trial_finish(&subject, buffers);
    CUDA(cuGraphExecDestroy, runnable);
    CUDA(cuGraphDestroy, graph);
    CUDA(cuStreamDestroy, stream);
    trial_destroy(&subject);
}

static void in_place_inside_a_capture(void) {
    capture_first_run((trial){TYPE_R2C, 1, {4}, 3, .in_place = true});
    capture_first_run(staged);
}

static void automatic_plans_are_ready_either_way(void) {
    if (!needs_emulator("only the emulator counts allocations")) {
        return;
    }
    const trial subject = {TYPE_R2C, 1, {4}, 3, .in_place = true};
    const int handle = make_plan(&subject, true, NULL);
    const emulator_counters before = read_counters();
    expect_right(handle, subject);
    expect_no_leak(before);
    CUFFT(cufftDestroy(handle));
}

static void plans_belong_to_the_current_gpu(void) {
    if (surefft_gpu_count() < 2) {
        test_skip("there is one GPU");
        return;
    }
    trial subject = prepared((trial){TYPE_C2C, 1, {4}, .batch = 3});
    const trial_buffers elsewhere = trial_upload(&subject);
    void *second = NULL;
    CUDA(cuDevicePrimaryCtxRetain, &second, 1);
    CUDA(cuCtxSetCurrent, second);
    const int handle = make_plan(&subject, true, NULL);
    const trial_buffers buffers = trial_upload(&subject);
    EXPECT_REFUSAL(execute(handle, &subject, elsewhere), RESULT_INVALID_VALUE, "runs on cuda:1");
    CUFFT(execute(handle, &subject, buffers));
    CUFFT(cufftDestroy(handle));
    EXPECT(current_context() == second);
    trial_finish(&subject, buffers);
    use_primary_context();
    trial_free_buffers(elsewhere);
    trial_destroy(&subject);
}

/* Enough handles to make their table grow while others use it. */
static void plan_and_run(void *shared, int index) {
    int handles[20];
    const trial subject = {TYPE_C2C, 1, {4}, 3, .in_place = index % 2, .seed = (uint64_t)index};
    for (int i = 0; i < 20; i++) {
        handles[i] = new_handle();
    }
    expect_right(*(int *)shared, subject);
    expect_right_once(make_plan(&subject, true, NULL), subject);
    for (int i = 0; i < 20; i++) {
        CUFFT(cufftDestroy(handles[i]));
    }
}

static void threads(void) {
    int shared = make_plan(&(trial){TYPE_C2C, 1, {4}, .batch = 3}, false, NULL);
    run_in_threads(8, plan_and_run, &shared);
    CUFFT(cufftDestroy(shared));
}

static void properties_and_version(void) {
    const int handle = new_handle();
    long long value = 0;
    CUFFT(cufftSetPlanPropertyInt64(handle, PROPERTY_HOST_THREADS, 5));
    EXPECT(cufftGetPlanPropertyInt64(handle, PROPERTY_HOST_THREADS, &value) == 0 && value == 5);
    CUFFT(cufftResetPlanProperty(handle, PROPERTY_HOST_THREADS));
    EXPECT(cufftGetPlanPropertyInt64(handle, PROPERTY_HOST_THREADS, &value) == 0 && value == 0);
    CUFFT(cufftDestroy(handle));
    int number = 0;
    EXPECT(cufftGetVersion(&number) == 0 && number == 12900);
    EXPECT(cufftGetProperty(VERSION_MAJOR, &number) == 0 && number == 12);
    CUFFT(cufftDebug());
}

static void a_call_for_another_type_runs_the_plan_and_warns(void) {
    trial subject = prepared(staged);
    const int handle = make_plan(&subject, true, NULL);
    const trial_buffers at = trial_upload(&subject);
    EXPECT_REFUSAL(cufftExecZ2D(handle, at.input, at.output), RESULT_SUCCESS,
                   "is of type CUFFT_R2C, and is run as such");
    trial_finish(&subject, at);
    CUFFT(cufftDestroy(handle));
    trial_destroy(&subject);
}

/* The calls that NVIDIA's libcufftw makes for fftwf_plan_guru_dft_r2c. */
static void a_guru_plan(void) {
    trial subject =
        prepared((trial){TYPE_R2C, 2, {3, 4}, 2, .layout = {{{3, 5}, 2, 31}, {{3, 3}, 1, 10}}});
    const dimension axes[] = {{3, {10, 3}}, {4, {2, 1}}};
    const dimension batch[] = {{2, {31, 10}}, {0}};
    int handle = 0;
    size_t bytes = 0;
    CUFFT(cufftCreate(&handle));
    EXPECT_REFUSAL(cufftXtMakePlanGuru64(handle, 2, axes, 2, batch, DATA_REAL_F32, DATA_COMPLEX_F32,
                                         DATA_COMPLEX_F32, &bytes),
                   RESULT_NOT_SUPPORTED, "the batch has 2 axes");
    CUFFT(cufftXtMakePlanGuru64(handle, 2, axes, 1, batch, DATA_REAL_F32, DATA_COMPLEX_F32,
                                DATA_COMPLEX_F32, &bytes));
    const trial_buffers at = trial_upload(&subject);
    CUFFT(cufftXtExec(handle, at.input, at.output, DIRECTION_FORWARD));
    trial_finish(&subject, at);
    CUFFT(cufftDestroy(handle));
    trial_destroy(&subject);
}

static const test_case tests[] = {
    {"a_call_for_another_type_runs_the_plan_and_warns",
     a_call_for_another_type_runs_the_plan_and_warns},
    {"a_guru_plan", a_guru_plan},
    {"every_type", every_type},
    {"forms_of_planning", forms_of_planning},
    {"complex_layouts_that_differ", complex_layouts_that_differ},
    {"an_embedding_of_0", an_embedding_of_0},
    {"sizes_agree", sizes_agree},
    {"work_areas", work_areas},
    {"counters_need_no_work_area", counters_need_no_work_area},
    {"staging_needs_no_work_area", staging_needs_no_work_area},
    {"in_place_inside_a_capture", in_place_inside_a_capture},
    {"automatic_plans_are_ready_either_way", automatic_plans_are_ready_either_way},
    {"plans_belong_to_the_current_gpu", plans_belong_to_the_current_gpu},
    {"threads", threads},
    {"properties_and_version", properties_and_version},
};

TEST_MAIN(tests)
