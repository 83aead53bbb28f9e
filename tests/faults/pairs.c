/* Failures from planning pairs to the copy of their result. */
#include "../pairs/trial.h"
#include "sweep.h"

#include <string.h>

#define SIGNALS SUREFFT_PAIRS_SIGNALS
#define RESULT SUREFFT_PAIRS_RESULT

static surefft_status run_on(const trial *t, const surefft_buffer *arrays) {
    const surefft_pairs_run_options options = trial_options(t, arrays);
    return surefft_pairs_run(t->plan, &arrays[SIGNALS], &arrays[RESULT], &options);
}

static void on_host_memory(void *subject) {
    trial t = *(const trial *)subject;
    trial_poison(&t);
    STEP(surefft_pairs_create(&t.problem, &t.plan));
    STEP(run_on(&t, t.host));
    trial_check(&t, 1);
    surefft_pairs_destroy(t.plan);
}

static void on_its_own_memory(void *subject) {
    static const surefft_pairs_array used[] = {SIGNALS, RESULT};
    trial t = *(const trial *)subject;
    trial_poison(&t);
    STEP(surefft_pairs_create(&t.problem, &t.plan));
    for (const surefft_pairs_array *array = used; array < used + 2; array++) {
        STEP(surefft_pairs_allocate(t.plan, *array, &t.device[*array]));
        STEP(surefft_pairs_copy_bytes(t.plan, &t.device[*array], &t.host[*array]));
    }
    STEP(run_on(&t, t.device));
    STEP(surefft_pairs_copy_bytes(t.plan, &t.host[RESULT], &t.device[RESULT]));
    trial_check(&t, 1);
    surefft_free(&t.device[SIGNALS]);
    surefft_free(&t.device[RESULT]);
    surefft_pairs_destroy(t.plan);
}

static bool on_cpu(void) {
    return strcmp(test_device(), "cpu") == 0;
}

static void sweep_problem(surefft_pairs_problem problem, scenario played) {
    trial t;
    if (trial_open(&problem, &t)) {
        /* Only its host arrays are wanted, since the sweep may reset the GPUs. */
        for (int array = 0; array <= SUREFFT_PAIRS_COUNTS; array++) {
            surefft_free(&t.device[array]);
        }
        surefft_pairs_destroy(t.plan);
        t.plan = NULL;
        played.subject = &t;
        played.landmark = on_cpu() ? NULL : "cuLaunchKernelEx";
        sweep(played);
    }
    trial_close(&t);
}

static void lags_of_a_list_with_a_taper(void) {
    static const double taper[] = {1, 2, 3, 4, 5, 6, 6, 5, 4, 3, 2, 1};
    surefft_pairs_problem problem =
        trial_with_set(trial_problem(SUREFFT_PAIRS_LAGS, 5, 2, 12, 0), 5);
    problem.taper = taper;
    problem.taper_count = 12;
    sweep_problem(problem, (scenario){.name = "a list", .play = on_its_own_memory});
}

static void streamed(void) {
    surefft_pairs_problem problem =
        trial_problem(SUREFFT_PAIRS_LAGS, 3, 2, 24, SUREFFT_PAIRS_COUNTED);
    problem.band[1] = 0.3;
    sweep_problem(problem, (scenario){.name = "one device", .play = on_host_memory, .frees = true});
    if (!on_cpu()) {
        problem.device = "cuda:0,cuda:1";
        sweep_problem(problem,
                      (scenario){.name = "two GPUs", .play = on_host_memory, .frees = true});
    }
}

static const test_case tests[] = {
    {"lags_of_a_list_with_a_taper", lags_of_a_list_with_a_taper},
    {"streamed", streamed},
};

TEST_MAIN(tests)
