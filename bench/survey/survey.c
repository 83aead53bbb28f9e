/* Times many designs for each kernel of the problems named on standard input, on the first GPU, and
 * prints what bench/fit_model.py fits the cost model to. Not part of the library.
 *
 *     surefft-survey BEST OTHERS SEED < problems.txt > survey.tsv
 *
 * One process makes at most MOST_TRIALS timings, so a long list such as bench/survey.txt must be
 * given in parts, as docs/performance/gpu.md shows.
 *
 * For each kernel of each route it takes the BEST designs that the model likes most and that are
 * not alike, and OTHERS drawn from those that it thinks at most twice as slow. Every output is
 * compared with that of the default plan. */
#include "api/devices.h"
#include "base/integers.h"
#include "base/status.h"
#include "device/cuda/engine.h"
#include "device/gpu/design.h"
#include "tune/timer.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_TRIALS = 1 << 13,
    RUNS = 6
};

/* A program, and the one of its kernels that is timed; -1 for all of them together. */
typedef struct {
    const char *token;
    const sf_problem *problem;
    sf_program program;
    int kernel;
} trial;

static struct {
    int best, others;
    const sf_device *device;
    sf_timer timer;
    cu_result (*attribute)(int *, int, cu_function);
    cu_result (*wait_for_value)(cu_stream, volatile unsigned *, unsigned, unsigned);
    volatile unsigned *releases; /* in pinned memory: see time_run */
    int trial_count;
    trial trials[MOST_TRIALS];
    sf_sample expected, found;
} survey;

static void require(surefft_status status) {
    if (status != SUREFFT_OK) {
        fprintf(stderr, "surefft-survey: %s\n", surefft_last_error());
        exit(1);
    }
}

/* ---- Listing trials ---- */

static trial *add_trial(const trial *base, const sf_advice *advice) {
    if (survey.trial_count == MOST_TRIALS) {
        require(
            SF_FAIL(SUREFFT_ERROR_TOO_LARGE, "more than %d trials; ask for fewer", MOST_TRIALS));
    }
    trial *added = &survey.trials[survey.trial_count++];
    *added = (trial){.token = base->token, .problem = base->problem, .kernel = -1};
    require(sf_program_create(base->problem, &survey.device->target, advice, &added->program));
    return added;
}

static void name_signature(const sf_design *design, char name[64]) {
    static const char *const media[] = {"pass", "cache", "shared"};
    name += sprintf(name, "%s", media[design->medium]);
    for (int i = 0; i < design->count; i++) {
        name += sprintf(name, "-%d", design->recipe[i].pattern.length);
    }
    /* Passes of one length differ in these. */
    const sf_pattern *first = &design->recipe->pattern;
    sprintf(name, "/%d%d%d%d", first->end[SF_LOAD].across, first->end[SF_STORE].across,
            first->twiddled, first->end[SF_LOAD].map.on + 2 * first->end[SF_STORE].map.on);
}

static int find_kernel(const trial *t, const sf_design *signature) {
    return sf_design_find(t->program.design, t->program.kernel_count, signature);
}

/* Returns the first candidate after the `taken` ones that is like none of those, if there is one.
 */
static int find_unlike(const sf_candidates *list, int taken) {
    for (int i = taken; i < list->count; i++) {
        bool alike = false;
        for (int earlier = 0; earlier < taken; earlier++) {
            alike |=
                sf_designs_are_alike(&list->candidate[i].design, &list->candidate[earlier].design);
        }
        if (!alike) {
            return i;
        }
    }
    return taken;
}

static void add_designs(const trial *route, const sf_design *signature) {
    sf_candidates list;
    require(sf_design_list(&survey.device->target, signature, NULL, 2, &list));
    sf_candidate *all = list.candidate;
    for (int i = 0; i < sf_min(survey.best + survey.others, list.count); i++) {
        /* The square favours the better ones. */
        const int drawn = i < survey.best ? find_unlike(&list, i)
                                          : i + (int)(pow(drand48(), 2) * (list.count - i));
        const sf_candidate taken = all[drawn];
        memmove(all + i + 1, all + i, (size_t)(drawn - i) * sizeof *all);
        all[i] = taken;
        sf_design design = taken.design;
        sf_design_finish(&survey.device->target, &design);
        const sf_advice advice = {route->program.decision_count, 1, route->program.decision,
                                  &design};
        trial *added = add_trial(route, &advice);
        added->kernel = find_kernel(added, signature);
    }
    free(all);
}

/* The kernels of a route that no earlier route of the problem has. */
static void add_kernels(const trial *first, const trial *route) {
    for (int kernel = 0; kernel < route->program.kernel_count; kernel++) {
        const trial *earlier = first;
        while (find_kernel(earlier, &route->program.design[kernel]) < 0) {
            earlier++;
        }
        if (earlier == route) {
            add_designs(route, &route->program.design[kernel]);
        }
    }
}

static void add_problem(const char *token) {
    surefft_problem given = SUREFFT_INIT(surefft_problem);
    require(surefft_token_parse(token, &given));
    sf_problem *problem = malloc(sizeof *problem);
    require(problem ? sf_problem_create(&given, problem)
                    : SF_OUT_OF_MEMORY(sizeof *problem, token));
    if (problem->runs[SF_FORWARD] == problem->runs[SF_INVERSE]) {
        require(SF_FAIL(SUREFFT_ERROR_ARGUMENT, "%s is not a problem of one direction", token));
    }
    const trial *usual = add_trial(&(trial){.token = strdup(token), .problem = problem}, NULL);
    add_kernels(usual, usual);
    for (int d = 0; d < usual->program.decision_count; d++) {
        sf_decision other = usual->program.decision[d];
        for (other.taken = 0; other.taken < other.count; other.taken++) {
            if (other.taken != usual->program.decision[d].taken) {
                add_kernels(usual, add_trial(usual, &(sf_advice){1, 0, &other, NULL}));
            }
        }
    }
}

/* All at once, which keeps every core busy. The kernels stay loaded. */
static void compile_all(void) {
    static sf_program all;
    static sf_loaded_program kernels;
    for (const trial *t = survey.trials; t < survey.trials + survey.trial_count; t++) {
        for (int i = 0; i < t->program.kernel_count; i++) {
            require(sf_program_add_kernel(&all, &t->program.design[i], &(int){0}));
        }
    }
    fprintf(stderr, "surefft-survey: %d trials, %d kernels\n", survey.trial_count,
            all.kernel_count);
    require(sf_program_load(&all, survey.device, &kernels));
}

/* ---- Timing them ---- */

static size_t bytes_of(const sf_problem *problem) {
    return (size_t)(sf_problem_buffer_extent(problem, SUREFFT_SIGNAL).above *
                    sf_side_scalar_bytes(problem, SUREFFT_SIGNAL));
}

static sf_direction direction_of(const trial *t) {
    return t->problem->runs[SF_FORWARD] ? SF_FORWARD : SF_INVERSE;
}

/* Runs on fresh data, and returns the distance of the output from the first trial's. */
static double check(const trial *t, void *engine) {
    const bool first = survey.timer.problem != t->problem;
    if (first) {
        sf_timer_close(&survey.timer);
        require(sf_timer_open(&survey.timer, t->problem, survey.device));
    }
    require(sf_timer_sample(&survey.timer, (sf_loaded_program){&t->program, survey.device, engine},
                            direction_of(t), &survey.found));
    if (first) {
        survey.expected = survey.found;
    }
    return sf_sample_distance(&survey.expected, &survey.found);
}

/* Turns the steps of other kernels into repeats of no chunks. */
static void isolate(sf_schedule *schedule, int kernel) {
    for (int index = 0, next; index < schedule->count; index = next) {
        sf_step *step = &schedule->step[index];
        next = index + 1 + (step->kind == SF_CHAIN ? step->chain.count : 0);
        if (step->kind != SF_REPEAT && step[step->kind == SF_CHAIN].pass.kernel != kernel) {
            *step = (sf_step){.kind = SF_REPEAT, .repeat = {.length = -1, .end = next}};
        }
    }
}

static surefft_status count_pass(void *bytes, const sf_pass *pass, sf_arguments *arguments) {
    const sf_pattern *pattern = &pass->recipe.pattern;
    *(double *)bytes += (double)arguments->line_count *
                        (sf_end_bytes(pattern, SF_LOAD) + sf_end_bytes(pattern, SF_STORE));
    return SUREFFT_OK;
}

static surefft_status count_chain(void *bytes, const sf_step *step, sf_chain_run *arguments) {
    const sf_chain_arguments *chain = &arguments->chain;
    const int count = step->chain.count;
    *(double *)bytes +=
        ((chain->groups - 1.0) * chain->group_units + chain->last_units) *
        (chain->link[0].unit_lines * sf_end_bytes(&step[1].pass.recipe.pattern, SF_LOAD) +
         chain->link[count - 1].unit_lines *
             sf_end_bytes(&step[count].pass.recipe.pattern, SF_STORE));
    return SUREFFT_OK;
}

/* The stream waits until the whole run is queued, so that the host's time does not count. */
static double time_run(const trial *t, void *engine) {
    const sf_timer *timer = &survey.timer;
    void *stream = timer->resources.stream[SF_COMPUTING].handle;
    sf_run run = {.direction = direction_of(t), .scratch = timer->scratch, .stream = stream};
    memcpy(run.side, timer->side, sizeof run.side);
    require(
        sf_driver_status(survey.wait_for_value(stream, survey.releases, *survey.releases + 1, 0),
                         "cuStreamWaitValue32"));
    require(SF_DEVICE(record, survey.device, timer->events[0], stream));
    require(sf_cuda_backend.run(engine, &t->program, &run));
    require(SF_DEVICE(record, survey.device, timer->events[1], stream));
    ++*survey.releases;
    float milliseconds = 0;
    require(SF_DEVICE(finish, survey.device, stream));
    require(SF_DEVICE(measure, survey.device, survey.timer.events, &milliseconds));
    return milliseconds / 1e3;
}

/* The shortest of a few runs, in seconds, less the time that an empty kernel takes. */
static double time_runs(const trial *t, void *engine) {
    static const double empty_seconds = 3e-6;
    double least = INFINITY;
    for (int i = 0; i < RUNS; i++) {
        least = fmin(least, time_run(t, engine));
    }
    return least - empty_seconds;
}

static void print_kernel(const trial *t, const sf_cuda_engine *engine, double sweeps) {
    const sf_design *design = &t->program.design[t->kernel];
    char name[64];
    name_signature(design, name);
    printf("%s\t%s\t", t->token, name);
    for (int i = 0; i < design->count; i++) {
        fputs(i > 0 ? " + " : "", stdout);
        sf_recipe_print(stdout, &design->recipe[i]);
    }
    int registers = 0;
    int spilled = 0;
    survey.attribute(&registers, CU_FUNCTION_REGISTERS,
                     sf_kernel_function(engine->kernels[t->kernel]));
    survey.attribute(&spilled, CU_FUNCTION_LOCAL_BYTES,
                     sf_kernel_function(engine->kernels[t->kernel]));
    sf_counts counts;
    const double predicted = sf_design_cost(&survey.device->target, design, &counts);
    printf("\t%d\t%d\t%.3f\t%.3f\t%s", registers, spilled, sweeps, predicted,
           sf_is_large(design->workload) ? "large" : "short");
    for (int term = 0; term < SF_MODEL_TERMS; term++) {
        printf("\t%.5g", counts.term[term]);
    }
}

static void print_route(const trial *t, double sweeps) {
    printf("# %s\troute\t", t->token);
    for (int kernel = 0; kernel < t->program.kernel_count; kernel++) {
        char name[64];
        name_signature(&t->program.design[kernel], name);
        printf("%s ", name);
    }
    const sf_decision *first = t->program.decision;
    const double predicted = t->program.decision_count > 0 ? first->cost[first->taken] : NAN;
    printf("\t\t\t%.3f\t%.3f", sweeps, predicted / 2 / (double)bytes_of(t->problem));
}

static void run_trial(trial *t) {
    static const double sweep_speed = 2.97e12; /* an H100's, in bytes a second */
    const int schedule = (int)direction_of(t);
    void *engine = NULL;
    require(sf_cuda_backend.load(survey.device, &t->program, false, &engine));
    const double error = check(t, engine);
    double bytes = 2 * (double)bytes_of(t->problem);
    if (t->kernel >= 0) {
        isolate(&t->program.schedule[schedule], t->kernel);
        char *array = survey.timer.side[0].zero;
        const sf_addresses addresses =
            sf_program_addresses(&t->program, schedule, survey.timer.side, array, array);
        bytes = 0;
        require(sf_program_run(&t->program, schedule, &addresses,
                               &(sf_runner){count_pass, count_chain}, &bytes));
    }
    if (bytes > 0) {
        const double sweeps = time_runs(t, engine) / (bytes / sweep_speed);
        t->kernel >= 0 ? print_kernel(t, engine, sweeps) : print_route(t, sweeps);
        printf("\t%.1e\n", error);
        fflush(stdout);
    }
    sf_cuda_backend.unload(engine);
}

static void start_device(void) {
    static sf_devices devices;
    require(sf_devices_find("cuda:0", 0, false, &devices));
    require(sf_devices_open(&devices));
    devices.device->no_extra_memory = true; /* a graph would ignore what isolate changes */
    survey.device = devices.device;
    require(sf_context_enter(&((sf_cuda_engine *)survey.device->state)->context, &(sf_visit){0}));
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
    *(void **)&survey.attribute = dlsym(driver, "cuFuncGetAttribute");
    *(void **)&survey.wait_for_value = dlsym(driver, "cuStreamWaitValue32_v2");
    if (!survey.attribute || !survey.wait_for_value) {
        require(SF_FAIL(SUREFFT_ERROR_NO_DEVICE, "the survey needs a real GPU"));
    }
    char *pinned = NULL;
    require(SF_CUDA(cuMemHostAlloc, &pinned, sizeof *survey.releases, 0));
    survey.releases = (unsigned *)pinned;
    *survey.releases = 0;
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fputs("usage: surefft-survey BEST OTHERS SEED < TOKENS\n", stderr);
        return 2;
    }
    survey.best = (int)strtol(argv[1], NULL, 10);
    survey.others = (int)strtol(argv[2], NULL, 10);
    srand48(strtol(argv[3], NULL, 10));
    start_device();
    char token[SUREFFT_TOKEN_BYTES];
    while (scanf("%1023s", token) == 1) {
        add_problem(token);
    }
    compile_all();
    for (trial *t = survey.trials; t < survey.trials + survey.trial_count; t++) {
        run_trial(t);
    }
    return 0;
}
