/* Times many designs for each kernel of the problems named on standard input, on the first GPU, and
 * prints what bench/fit_model.py fits the cost model to. Not part of the library.
 *
 *     surefft-survey BEST OTHERS SEED < bench/survey.txt > survey.tsv
 *
 * For each kernel of each route it takes the BEST designs that the model likes most, and OTHERS
 * drawn from those that it thinks at most 1.6 times as slow. Every output is compared with that of
 * the default plan. */
#include "api/plan.h"
#include "base/integers.h"
#include "base/status.h"
#include "cuda/engine.h"
#include "cuda/memory.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_CANDIDATES = 1 << 14,
    MOST_TRIALS = 1 << 13,
    ARRAY_BYTES = 1200 << 20,
    PATTERN_BYTES = 16 << 20,
    COMPARED_BYTES = 1 << 16,
    RUNS = 4
};

typedef struct {
    sf_design design;
    double cost;
} candidate;

/* A program, and the one of its kernels that is timed; -1 for all of them together. */
typedef struct {
    const char *token;
    const sf_problem *problem;
    sf_program program;
    int kernel;
} trial;

static struct {
    int best, others;
    sf_target target;
    sf_context context;
    char *array, *scratch;
    char *pattern[2]; /* random floats, and doubles */
    cu_event events[2];
    cu_result (*attribute)(int *, int, cu_function);
    int candidate_count, trial_count;
    candidate candidates[MOST_CANDIDATES];
    trial trials[MOST_TRIALS];
    double expected[COMPARED_BYTES / sizeof(double)], found[COMPARED_BYTES / sizeof(double)];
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
    require(sf_program_create_advised(base->problem, &survey.target, advice, &added->program));
    return added;
}

static int find_kernel(const sf_program *program, const sf_design *task) {
    for (int kernel = 0; kernel < program->kernel_count; kernel++) {
        if (sf_design_same_task(&program->design[kernel], task)) {
            return kernel;
        }
    }
    return -1;
}

static void keep(void *unused, const sf_design *design, double cost) {
    (void)unused;
    if (survey.candidate_count < MOST_CANDIDATES) {
        survey.candidates[survey.candidate_count++] = (candidate){*design, cost};
    }
}

static int by_cost(const void *a, const void *b) {
    const double difference = ((const candidate *)a)->cost - ((const candidate *)b)->cost;
    return (difference > 0) - (difference < 0);
}

static void name_task(const sf_design *design, char name[64]) {
    static const char *const media[] = {"pass", "cache", "shared"};
    name += sprintf(name, "%s", media[design->medium]);
    for (int i = 0; i < design->count; i++) {
        name += sprintf(name, "-%d", design->recipe[i].pattern.length);
    }
}

static void add_designs(const trial *route, const sf_design *task) {
    candidate *all = survey.candidates;
    survey.candidate_count = 0;
    sf_design_visit(&survey.target, task, keep, NULL);
    qsort(all, (size_t)survey.candidate_count, sizeof *all, by_cost);
    int plausible = 0;
    while (plausible < survey.candidate_count && all[plausible].cost <= 1.6 * all[0].cost) {
        plausible++;
    }
    for (int i = 0; i < sf_min(survey.best + survey.others, plausible); i++) {
        /* The square favours the better ones. */
        const int drawn = i < survey.best ? i : i + (int)(pow(drand48(), 2) * (plausible - i));
        sf_design design = all[drawn].design;
        all[drawn] = all[i];
        sf_design_finish(&survey.target, &design);
        const sf_advice advice = {route->program.decision_count, 1, route->program.decision,
                                  &design};
        trial *added = add_trial(route, &advice);
        added->kernel = find_kernel(&added->program, task);
    }
}

/* The kernels of a route that no earlier route of the problem has. */
static void add_kernels(const trial *first, const trial *route) {
    for (int kernel = 0; kernel < route->program.kernel_count; kernel++) {
        const trial *earlier = first;
        while (find_kernel(&earlier->program, &route->program.design[kernel]) < 0) {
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
    const sf_extent extent = sf_extent_union(problem->extent[0], problem->extent[1]);
    if (!problem->in_place || problem->runs[SF_FORWARD] == problem->runs[SF_INVERSE] ||
        extent.below > 0 || extent.above * problem->scalar_bytes > ARRAY_BYTES) {
        require(SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                        "%s is not a problem of one direction, in place, of at most %d bytes",
                        token, ARRAY_BYTES));
    }
    const trial *usual =
        add_trial(&(trial){.token = strdup(token), .problem = problem}, &(sf_advice){0});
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
    static sf_kernel_spec specs[4 * MOST_TRIALS];
    static sf_kernel *kernels[4 * MOST_TRIALS];
    int count = 0;
    for (const trial *t = survey.trials; t < survey.trials + survey.trial_count; t++) {
        for (int k = 0; k < t->program.kernel_count && count < SF_COUNT(specs); k++) {
            specs[count] = sf_source_spec(&t->program.design[k]);
            int same = 0;
            while (memcmp(specs[same].subject, specs[count].subject, sizeof(sf_design)) != 0) {
                same++;
            }
            count += same == count;
        }
    }
    fprintf(stderr, "surefft-survey: %d trials, %d kernels\n", survey.trial_count, count);
    require(sf_kernels_acquire(&survey.context, survey.target.architecture, specs, count, kernels));
}

/* ---- Timing them ---- */

static size_t bytes_of(const sf_problem *problem) {
    return (size_t)(sf_extent_union(problem->extent[0], problem->extent[1]).above *
                    problem->scalar_bytes);
}

static void run(const trial *t, void *engine) {
    const sf_region array = {survey.array, survey.array, bytes_of(t->problem)};
    const sf_run request = {.direction = t->problem->runs[SF_FORWARD] ? SF_FORWARD : SF_INVERSE,
                            .side = {array, array},
                            .scratch = {survey.scratch, survey.scratch, ARRAY_BYTES}};
    require(sf_cuda_backend.run(engine, &t->program, &request));
}

/* Runs on fresh data, and returns the distance of the output's middle from the first trial's. */
static double check(const trial *t, void *engine) {
    const int scalar_bytes = t->problem->scalar_bytes;
    const size_t bytes = bytes_of(t->problem);
    for (size_t done = 0; done < bytes; done += PATTERN_BYTES) {
        require(SF_CUDA(cuMemcpyAsync, survey.array + done, survey.pattern[scalar_bytes / 8],
                        PATTERN_BYTES, NULL));
    }
    run(t, engine);
    require(
        SF_CUDA(cuMemcpyAsync, survey.found, survey.array + bytes / 32 * 16, COMPARED_BYTES, NULL));
    require(SF_CUDA(cuStreamSynchronize, NULL));
    if (t == survey.trials || t[-1].problem != t->problem) {
        memcpy(survey.expected, survey.found, sizeof survey.found);
    }
    double error = 0;
    double size = 0;
    for (int i = 0; i < COMPARED_BYTES / scalar_bytes; i++) {
        const double a = scalar_bytes == 4 ? ((float *)survey.expected)[i] : survey.expected[i];
        const double b = scalar_bytes == 4 ? ((float *)survey.found)[i] : survey.found[i];
        error += (a - b) * (a - b);
        size += a * a;
    }
    return sqrt(error / size);
}

/* Turns the steps of other kernels into repeats of no chunks. */
static void isolate(sf_schedule *schedule, int kernel) {
    for (int index = 0, next; index < schedule->count; index = next) {
        sf_step *step = &schedule->step[index];
        next = index + 1 + (step->kind == SF_CHAIN ? step->chain.count : 0);
        if (step->kind != SF_REPEAT &&
            (step->kind == SF_CHAIN ? step->chain.kernel : step->pass.kernel) != kernel) {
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

/* The shortest of a few runs, in seconds. */
static double time_runs(const trial *t, void *engine) {
    float least = INFINITY;
    for (int i = 0; i < RUNS * (bytes_of(t->problem) < 50 << 20 ? 10 : 1); i++) {
        require(SF_CUDA(cuEventRecord, survey.events[0], NULL));
        run(t, engine);
        require(SF_CUDA(cuEventRecord, survey.events[1], NULL));
        require(SF_CUDA(cuStreamSynchronize, NULL));
        float milliseconds = 0;
        require(SF_CUDA(cuEventElapsedTime, &milliseconds, survey.events[0], survey.events[1]));
        least = fminf(least, milliseconds);
    }
    return least / 1e3;
}

static void print_kernel(const trial *t, const sf_cuda_engine *engine, double sweeps) {
    const sf_design *design = &t->program.design[t->kernel];
    char name[64];
    name_task(design, name);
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
    sf_load load;
    const double predicted = sf_design_cost(&survey.target, design, &load);
    printf("\t%d\t%d\t%.3f\t%.3f", registers, spilled, sweeps, predicted);
    for (int term = 0; term < SF_MODEL_TERMS; term++) {
        printf("\t%.5g", load.term[term]);
    }
}

static void print_route(const trial *t, double sweeps) {
    printf("# %s\troute\t", t->token);
    for (int kernel = 0; kernel < t->program.kernel_count; kernel++) {
        char name[64];
        name_task(&t->program.design[kernel], name);
        printf("%s ", name);
    }
    const sf_decision *first = t->program.decision;
    const double predicted = t->program.decision_count > 0 ? first->cost[first->taken] : NAN;
    printf("\t\t\t%.3f\t%.3f", sweeps, predicted / 2 / (double)bytes_of(t->problem));
}

static void run_trial(trial *t) {
    static const double sweep_speed = 2.97e12; /* an H100's, in bytes a second */
    const int schedule = t->problem->runs[SF_FORWARD] ? SF_FORWARD : SF_INVERSE;
    void *engine = NULL;
    require(sf_cuda_backend.create(&t->program, &survey.target, 0, false, &engine));
    const double error = check(t, engine);
    double bytes = 2 * (double)bytes_of(t->problem);
    if (t->kernel >= 0) {
        isolate(&t->program.schedule[schedule], t->kernel);
        const sf_addresses addresses = sf_program_addresses(&t->program, survey.array, survey.array,
                                                            survey.scratch, survey.scratch);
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
    sf_cuda_backend.destroy(engine);
}

static void make_pattern(int scalar_bytes) {
    static double values[PATTERN_BYTES / sizeof(double)];
    for (int i = 0; i < PATTERN_BYTES / scalar_bytes; i++) {
        if (scalar_bytes == 4) {
            ((float *)values)[i] = (float)drand48() - 0.5F;
        } else {
            values[i] = drand48() - 0.5;
        }
    }
    char **pattern = &survey.pattern[scalar_bytes / 8];
    require(sf_cuda_allocate(&survey.context, PATTERN_BYTES, "data", pattern));
    require(SF_CUDA(cuMemcpyAsync, *pattern, values, PATTERN_BYTES, NULL));
    require(SF_CUDA(cuStreamSynchronize, NULL));
}

static void start_device(void) {
    sf_visit visit;
    require(sf_cuda_target(0, &survey.target));
    require(sf_context_choose(0, &survey.context));
    require(sf_context_enter(&survey.context, &visit));
    require(sf_cuda_allocate(&survey.context, ARRAY_BYTES, "data", &survey.array));
    require(sf_cuda_allocate(&survey.context, ARRAY_BYTES, "scratch", &survey.scratch));
    make_pattern(4);
    make_pattern(8);
    require(SF_CUDA(cuEventCreate, &survey.events[0], 0));
    require(SF_CUDA(cuEventCreate, &survey.events[1], 0));
    *(void **)&survey.attribute = dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuFuncGetAttribute");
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
