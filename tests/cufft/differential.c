/* usage: cufft_differential FIRST_SEED COUNT [NVIDIA_LIBRARY]
 * Runs random plans on the drop-in, and checks values, gaps and inputs. Given NVIDIA's library, it
 * makes the same calls there, and compares. */
#include "cuda_calls.h"
#include "draw.h"
#include "scaling.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FUNCTIONS(X)                                                                               \
    X(cufftCreate)                                                                                 \
    X(cufftSetAutoAllocation)                                                                      \
    X(cufftXtSetJITCallback)                                                                       \
    X(cufftMakePlanMany64) X(cufftXtMakePlanMany) X(cufftSetWorkArea) X(cufftXtExec) X(cufftDestroy)

/* cuFFT promises no bound, so it gets this many times ours. A misplaced element is far beyond. */
enum {
    PEER_ALLOWANCE = 4
};

typedef struct {
#define MEMBER(name) __typeof__(name) *name; // NOLINT: not expressions
    FUNCTIONS(MEMBER)
#undef MEMBER
} library;

static bool load(const char *path, library *found) {
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    bool complete = handle;
#define FIND(name)                                                                                 \
    *(void **)&found->name = complete ? dlsym(handle, #name) : NULL;                               \
    complete = found->name;
    FUNCTIONS(FIND)
#undef FIND
    return EXPECT_THAT(complete, "cannot load %s: %s", path, dlerror());
}

/* Odd seeds supply the work area. */
static result plan_and_run(const library *cufft, const trial *subject, trial_buffers buffers) {
    const bool manual = subject->seed % 2;
    int handle = NO_HANDLE;
    size_t bytes = 0;
    void *area = NULL;
    result outcome = cufft->cufftCreate(&handle);
    outcome = outcome ? outcome : cufft->cufftSetAutoAllocation(handle, !manual);
    if (outcome == RESULT_SUCCESS && subject->seed >= FIRST_CALLBACK_SEED) {
        outcome = scaling_set(subject, cufft->cufftXtSetJITCallback, handle);
    }
    outcome = outcome         ? outcome
              : subject->half ? trial_plan_half(subject, cufft->cufftXtMakePlanMany, handle, &bytes)
                              : trial_plan(subject, cufft->cufftMakePlanMany64, handle, &bytes);
    if (outcome == RESULT_SUCCESS && manual && bytes > 0) {
        CUDA(cuMemAlloc, &area, bytes);
        outcome = cufft->cufftSetWorkArea(handle, area);
    }
    outcome = outcome ? outcome
                      : cufft->cufftXtExec(handle, buffers.input, buffers.output,
                                           trial_direction(subject));
    CUDA(cuCtxSynchronize, );
    cufft->cufftDestroy(handle);
    if (area) {
        CUDA(cuMemFree, area);
    }
    return outcome;
}

/* Returns the output, or NULL. */
static void *run(const library *cufft, const trial *subject, bool *kept_input) {
    const trial_buffers buffers = trial_upload(subject);
    const result outcome = plan_and_run(cufft, subject, buffers);
    void *input = download(buffers.input, subject->bytes[0]);
    *kept_input = memcmp(input, subject->input, subject->bytes[0]) == 0;
    free(input);
    void *output = outcome == RESULT_SUCCESS ? download(buffers.output, subject->bytes[1]) : NULL;
    if (!output) {
        printf("%s: result %d\n", subject->title, outcome);
    } else if (subject->seed >= FIRST_CALLBACK_SEED) {
        scaling_undo(subject, output);
    }
    trial_free_buffers(buffers);
    return output;
}

static bool agrees(const library *theirs, const trial *subject, const void *output, int *agreed) {
    bool kept_input = false;
    void *other = run(theirs, subject, &kept_input);
    if (!other) {
        /* With callbacks it refuses some plans. */
        return EXPECT_THAT(subject->seed >= FIRST_CALLBACK_SEED, "%s: NVIDIA's library refused it",
                           subject->title);
    }
    const double distance = trial_distance(subject, output, other);
    const bool close = EXPECT_THAT(distance <= PEER_ALLOWANCE * trial_bound_as_stored(subject),
                                   "%s: they differ by %g, and NVIDIA's error is %g",
                                   subject->title, distance, trial_error(subject, other));
    free(other);
    *agreed += close;
    return close;
}

/* With 16 bits NVIDIA's library takes only powers of two, and few layouts. In place, with several
 * axes and real rows of 32768, cuFFT 12.0 reports success but is far from the reference. */
static bool suits_nvidia(const trial *subject) {
    const bool real = trial_is_real(subject, 0) || trial_is_real(subject, 1);
    const bool goes_wrong =
        real && subject->in_place && subject->rank > 1 && subject->n[subject->rank - 1] >= 32768;
    bool suits = subject->layout[0].stride == 0 && !goes_wrong;
    for (int axis = 0; axis < subject->rank; axis++) {
        suits &= subject->n[axis] > 1 && (subject->n[axis] & (subject->n[axis] - 1)) == 0;
    }
    return suits || !subject->half;
}

static bool check(const library *ours, const library *theirs, uint64_t seed, int *agreed) {
    trial subject = draw_trial(seed);
    trial_prepare(&subject);
    bool kept_input = false;
    void *output = run(ours, &subject, &kept_input);
    bool right = output && trial_expect(&subject, output);
    if (right && !subject.in_place) {
        right = EXPECT_THAT(trial_kept_gaps(&subject, output), "%s: wrote a gap", subject.title) &&
                EXPECT_THAT(kept_input || trial_is_real(&subject, 1), "%s: changed its input",
                            subject.title);
    }
    if (right && theirs && suits_nvidia(&subject)) {
        right = agrees(theirs, &subject, output, agreed);
    }
    free(output);
    trial_destroy(&subject);
    return right;
}

int main(int argc, char **argv) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (argc < 3) {
        puts("usage: cufft_differential FIRST_SEED COUNT [NVIDIA_LIBRARY]");
        return 2;
    }
    if (surefft_gpu_count() == 0) {
        return 77;
    }
    /* NVIDIA's first, since a bare libcufft.so.12 would find ours once that is loaded. */
    library theirs;
    library ours;
    const bool compared = argc > 3;
    if ((compared && !load(argv[3], &theirs)) ||
        !load("$ORIGIN/../../lib/surefft/libcufft.so.12", &ours) ||
        !EXPECT(!compared || ours.cufftCreate != theirs.cufftCreate)) {
        return 1;
    }
    use_primary_context();
    const uint64_t first = strtoull(argv[1], NULL, 10);
    const int count = (int)strtol(argv[2], NULL, 10);
    int passed = 0;
    int agreed = 0;
    for (int i = 0; i < count; i++) {
        passed += check(&ours, compared ? &theirs : NULL, first + (uint64_t)i, &agreed);
    }
    printf("%d of %d plans are right\n", passed, count);
    if (compared) {
        printf("%d were compared with NVIDIA's cuFFT, and agree\n", agreed);
    }
    return count == 0 || passed < count || (compared && agreed == 0);
}
