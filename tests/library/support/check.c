/* Runs the verifier from a test, and the small tools that choose and spread its problems. */
#include "check.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_THREADS = 64
};

token token_of(const surefft_problem *problem) {
    token result = {""};
    EXPECT_OK(surefft_token_format(problem, result.text, sizeof result.text));
    return result;
}

bool check_problem(const surefft_problem *problem, verify_options options) {
    /* The emulator is slow on the general kernel, so there only some tests ask for it. */
    options.general |= !device_is_cpu() && !test_is_emulated();
    const verify_result result = verify_problem(problem, options);
    const char *level = getenv("SUREFFT_CPU");
    return EXPECT_THAT(
        result.passed, "%s\n    replay:%s%s surefft check %s --device %s --seed %" PRIu64 "%s%s",
        result.message, level ? " SUREFFT_CPU=" : "", level ? level : "", token_of(problem).text,
        problem->device, options.seed, options.misaligned ? " --misaligned" : "",
        problem->load || problem->store ? " --callbacks" : "");
}

bool check_token(const char *text) {
    const surefft_problem problem = test_problem("%s", text);
    return check_problem(&problem, (verify_options){.seed = 1});
}

void expect_no_plan(surefft_problem problem, surefft_status status, const char *words) {
    surefft_plan *plan = (surefft_plan *)&problem;
    EXPECT_ERROR(surefft_plan_create(&problem, &plan), status, words);
    EXPECT(plan == NULL);
}

bool device_is_cpu(void) {
    return strcmp(test_device(), "cpu") == 0;
}

int64_t setting(const char *name, int64_t otherwise) {
    const char *text = getenv(name);
    return text ? strtoll(text, NULL, 10) : otherwise;
}

/* A Weyl sequence through the finaliser of SplitMix64 (Steele, Lea and Flood, 2014). */
int64_t random_between(uint64_t *state, int64_t least, int64_t most) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return least + (int64_t)((bits ^ bits >> 31) % (uint64_t)(most - least + 1));
}

typedef struct {
    atomic_llong next;
    int64_t count;
    void (*job)(int64_t index, const void *context);
    const void *context;
} queue;

static void *drain(void *argument) {
    queue *work = argument;
    for (int64_t index = work->next++; index < work->count; index = work->next++) {
        work->job(index, work->context);
    }
    return NULL;
}

static int usual_threads(void) {
    surefft_device_info cpu = SUREFFT_INIT(surefft_device_info);
    EXPECT_OK(surefft_device_get_info("cpu", &cpu));
    return device_is_cpu() || test_is_emulated() ? 1 : (int)cpu.processors;
}

void in_parallel(int threads, int64_t count, void (*job)(int64_t index, const void *context),
                 const void *context) {
    threads = threads > 0 ? threads : usual_threads();
    queue work = {0, count, job, context};
    pthread_t others[MOST_THREADS];
    int started = 0;
    while (started < threads - 1 && started < MOST_THREADS &&
           EXPECT(pthread_create(&others[started], NULL, drain, &work) == 0)) {
        started++;
    }
    drain(&work);
    while (started > 0) {
        pthread_join(others[--started], NULL);
    }
}
