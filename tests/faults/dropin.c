/* Failures under a cuFFT program, on one GPU and on two. */
#include "printed.h"
#include "sweep.h"
#include "trial.h"

#include <stdlib.h>
#include <string.h>

static surefft_status status_of(result outcome) {
    switch (outcome) {
    case RESULT_SUCCESS:
        return SUREFFT_OK;
    case RESULT_ALLOC_FAILED:
        return SUREFFT_ERROR_MEMORY;
    case RESULT_INTERNAL_ERROR:
    case RESULT_EXEC_FAILED:
        return SUREFFT_ERROR_DEVICE;
    default:
        return SUREFFT_ERROR_ARGUMENT;
    }
}

#define CUFFT_STEP(call) STEP(status_of(call))

static void on_pointers(void *subject) {
    const trial *wanted = subject;
    const trial_buffers at = trial_upload(wanted);
    int handle = 0;
    size_t bytes = 0;
    CUFFT_STEP(cufftEstimate1d(4, TYPE_R2C, 3, &bytes));
    CUFFT_STEP(cufftPlan1d(&handle, 4, TYPE_R2C, 3));
    CUFFT_STEP(cufftExecR2C(handle, at.input, at.output));
    CUFFT(cufftDestroy(handle));
    trial_finish(wanted, at);
}

static result transform_array(int handle, const trial *wanted, descriptor *array, void *output) {
    array->format = FORMAT_IN_PLACE;
    result outcome = cufftXtMemcpy(handle, array, wanted->input, COPY_FROM_HOST);
    outcome =
        outcome ? outcome : cufftXtExecDescriptor(handle, array, array, trial_direction(wanted));
    return outcome ? outcome : cufftXtMemcpy(handle, output, array, COPY_TO_HOST);
}

static void on_descriptors(void *subject) {
    const trial *wanted = subject;
    int handle = 0;
    descriptor *array = NULL;
    void *output = calloc(1, wanted->bytes[1]);
    CUFFT_STEP(cufftCreate(&handle));
    CUFFT_STEP(cufftXtSetGPUs(handle, 2, (int[]){1, 0}));
    CUFFT_STEP(trial_plan(wanted, cufftMakePlanMany64, handle, NULL));
    CUFFT_STEP(cufftXtMalloc(handle, &array, FORMAT_IN_PLACE));
    CUFFT_STEP(transform_array(handle, wanted, array, output));
    trial_expect(wanted, output);
    CUFFT(cufftXtFree(array));
    CUFFT(cufftDestroy(handle));
    free(output);
}

static void sweep_trial(trial wanted, scenario played) {
    setenv("SUREFFT_LOG", "off", 1);
    trial_prepare(&wanted);
    played.subject = &wanted;
    sweep(played);
    trial_destroy(&wanted);
}

/* A plan also prepares to run in place, in case. */
static void on_one_gpu(void) {
    sweep_trial((trial){TYPE_R2C, 1, {4}, .batch = 3}, (scenario){.name = "one GPU",
                                                                  .play = on_pointers,
                                                                  .landmark = "cuLaunchKernelEx",
                                                                  .has_extras = true});
}

/* An inverse from natural order is rearranged through a temporary array. */
static void on_two_gpus(void) {
    sweep_trial((trial){TYPE_C2C, 2, {4, 4}, .batch = 1, .in_place = true, .inverse = true},
                (scenario){.name = "two GPUs",
                           .play = on_descriptors,
                           .landmark = "cuStreamSynchronize",
                           .frees = true});
}

static const test_case tests[] = {
    {"on_one_gpu", on_one_gpu},
    {"on_two_gpus", on_two_gpus},
};

TEST_MAIN(tests)
