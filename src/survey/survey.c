/* Times many recipes for each pass of the problems named on standard input, on the first GPU, and
 * prints what bench/fit_model.py fits the cost model to. Not part of the library.
 *
 *     surefft-survey BEST OTHERS SEED < bench/survey.txt > survey.tsv
 *
 * For each pass it takes the BEST recipes that the model likes most, and OTHERS drawn from those
 * that it thinks at most 1.6 times as slow. Every recipe's output is compared with the first's. */
#include "api/plan.h"
#include "base/integers.h"
#include "base/status.h"
#include "cuda/engine.h"
#include "cuda/memory.h"
#include "plan/model.h"
#include "plan/recipe.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_CANDIDATES = 1 << 16,
    MOST_TRIALS = 512,
    ARRAY_BYTES = 1200 << 20,
    PATTERN_BYTES = 16 << 20,
    COMPARED_BYTES = 1 << 16,
    RUNS = 5
};

typedef struct {
    sf_recipe recipe;
    double cost;
} candidate;

static struct {
    int best, others;
    sf_target target;
    sf_context context;
    char *array[SF_ARRAYS];
    char *pattern[2]; /* random floats, and doubles */
    cu_event events[2];
    cu_result (*elapsed)(float *, cu_event, cu_event);
    cu_result (*attribute)(int *, int, cu_function);
    int candidate_count;
    candidate candidates[MOST_CANDIDATES];
    double expected[COMPARED_BYTES / sizeof(double)], found[COMPARED_BYTES / sizeof(double)];
} survey;

static void require(surefft_status status) {
    if (status != SUREFFT_OK) {
        fprintf(stderr, "surefft-survey: %s\n", surefft_last_error());
        exit(1);
    }
}

static void keep(void *unused, const sf_recipe *recipe, double cost) {
    (void)unused;
    if (survey.candidate_count < MOST_CANDIDATES) {
        survey.candidates[survey.candidate_count++] = (candidate){*recipe, cost};
    }
}

static int by_cost(const void *a, const void *b) {
    const double difference = ((const candidate *)a)->cost - ((const candidate *)b)->cost;
    return (difference > 0) - (difference < 0);
}

static int choose_trials(const sf_pattern *pattern, sf_recipe *trials) {
    candidate *all = survey.candidates;
    survey.candidate_count = 0;
    sf_recipe_visit(&survey.target, pattern, keep, NULL);
    qsort(all, (size_t)survey.candidate_count, sizeof *all, by_cost);
    int plausible = 0;
    while (plausible < survey.candidate_count && all[plausible].cost <= 1.6 * all[0].cost) {
        plausible++;
    }
    const int count = (int)sf_min(sf_min(survey.best + survey.others, plausible), MOST_TRIALS);
    for (int i = 0; i < count; i++) {
        /* The square favours the better ones. */
        const int drawn = i < survey.best ? i : i + (int)(pow(drand48(), 2) * (plausible - i));
        trials[i] = all[drawn].recipe;
        all[drawn] = all[i];
        sf_recipe_finish(&survey.target, &trials[i]);
    }
    return count;
}

static void refill(char *array, int scalar_bytes) {
    for (size_t done = 0; done < ARRAY_BYTES; done += PATTERN_BYTES) {
        require(SF_CUDA(cuMemcpyAsync, array + done, survey.pattern[scalar_bytes / 8],
                        PATTERN_BYTES, NULL));
    }
}

static double difference_from_first(int scalar_bytes) {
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

/* The shortest of a few runs, in seconds. The first run's output is left in survey.found. */
static double time_runs(const sf_kernel *kernel, const sf_tile *tile, sf_arguments *arguments) {
    float least = INFINITY;
    for (int run = 0; run < RUNS; run++) {
        require(SF_CUDA(cuEventRecord, survey.events[0], NULL));
        require(sf_kernel_launch_pass(kernel, tile, arguments, NULL));
        require(SF_CUDA(cuEventRecord, survey.events[1], NULL));
        if (run == 0) {
            require(SF_CUDA(cuMemcpyAsync, survey.found, arguments->port[SF_STORE].data,
                            COMPARED_BYTES, NULL));
        }
        require(SF_CUDA(cuStreamSynchronize, NULL));
        float milliseconds = 0;
        require(sf_driver_status(survey.elapsed(&milliseconds, survey.events[0], survey.events[1]),
                                 "timing"));
        least = fminf(least, milliseconds);
    }
    return least / 1e3;
}

static void send_tables(sf_pass *pass) {
    sf_tables tables = {.scalar_bytes = pass->recipe.pattern.scalar_bytes};
    require(sf_tables_add_for_pass(&tables, pass, false));
    char *values = malloc((size_t)tables.bytes + 1);
    require(values ? sf_tables_fill(&tables, values) : SF_OUT_OF_MEMORY(tables.bytes, "tables"));
    require(SF_CUDA(cuMemcpyAsync, survey.array[SF_TABLES], values, (size_t)tables.bytes, NULL));
    require(SF_CUDA(cuStreamSynchronize, NULL));
    free(values);
    free(tables.table);
}

static void print_trial(const char *name, const sf_recipe *recipe, const sf_kernel *kernel,
                        double sweeps) {
    int registers = 0;
    int spilled = 0;
    survey.attribute(&registers, CU_FUNCTION_REGISTERS, sf_kernel_function(kernel));
    survey.attribute(&spilled, CU_FUNCTION_LOCAL_BYTES, sf_kernel_function(kernel));
    sf_phases phases;
    sf_recipe_phases(recipe, &phases);
    double terms[SF_MODEL_TERMS];
    const double predicted = sf_model_cost(&survey.target, recipe, &phases, terms);
    printf("%s\t", name);
    sf_recipe_print(stdout, recipe);
    printf("\t%d\t%d\t%.1e\t%.3f\t%.3f", registers, spilled,
           difference_from_first(recipe->pattern.scalar_bytes), sweeps, predicted);
    for (int term = 0; term < SF_MODEL_TERMS; term++) {
        printf("\t%.5g", terms[term]);
    }
    putchar('\n');
}

static void survey_pass(const char *name, sf_pass pass, const int64_t *chunks) {
    static sf_recipe trials[MOST_TRIALS];
    static sf_kernel *kernels[MOST_TRIALS];
    const sf_pattern pattern = pass.recipe.pattern;
    const int count = choose_trials(&pattern, trials);
    sf_kernel_spec specs[MOST_TRIALS];
    for (int i = 0; i < count; i++) {
        specs[i] = sf_source_spec(&trials[i]);
    }
    require(sf_kernels_acquire(&survey.context, survey.target.architecture, specs, count, kernels));
    pass.scale = 1 / sqrt(pattern.length); /* keeps the data finite over repeated runs */
    for (int i = 0; i < count; i++) {
        pass.recipe = trials[i];
        send_tables(&pass);
        sf_arguments arguments;
        sf_pass_resolve(&pass, survey.array, chunks, &arguments);
        refill(survey.array[pass.port[SF_LOAD].array], pattern.scalar_bytes);
        const double seconds = time_runs(kernels[i], &trials[i].tile, &arguments);
        if (i == 0) {
            memcpy(survey.expected, survey.found, sizeof survey.found);
        }
        /* A sweep of an H100. */
        const double bytes = (double)arguments.line_count * sf_pattern_bytes(&pattern);
        print_trial(name, &trials[i], kernels[i], seconds / (bytes / 2.97e12));
        sf_kernel_release(kernels[i]);
    }
    fflush(stdout);
}

/* Each different kernel of a problem, on the first chunk of whatever it is repeated over. */
static void survey_problem(const char *token) {
    surefft_problem problem = SUREFFT_INIT(surefft_problem);
    problem.device = "cuda:0";
    require(surefft_token_parse(token, &problem));
    problem.flags |= SUREFFT_DRY_RUN;
    surefft_plan *plan;
    require(surefft_plan_create(&problem, &plan));
    const sf_extent extent = sf_extent_union(plan->problem.extent[0], plan->problem.extent[1]);
    if (!plan->problem.in_place || extent.below > 0 ||
        plan->program.schedule[SF_SET_UP].count > 0 || plan->program.staging_bytes > 0 ||
        extent.above * plan->problem.scalar_bytes > ARRAY_BYTES) {
        require(SF_FAIL(SUREFFT_ERROR_ARGUMENT,
                        "%s is not a plain problem in place of at most %d bytes", token,
                        ARRAY_BYTES));
    }
    int64_t chunks[SUREFFT_MAX_RANK] = {0};
    int next_kernel = 0;
    for (const sf_schedule *s = plan->program.schedule; s < plan->program.schedule + 2; s++) {
        for (const sf_step *step = s->step; step < s->step + s->count; step++) {
            if (step->repeats) {
                chunks[step->repeat.axis] = step->repeat.chunk;
            } else if (step->pass.kernel == next_kernel) {
                char name[SUREFFT_TOKEN_BYTES + 16];
                snprintf(name, sizeof name, "%s#%d", token, next_kernel++);
                survey_pass(name, step->pass, chunks);
            }
        }
    }
    surefft_plan_destroy(plan);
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
    require(sf_cuda_allocate(&survey.context, ARRAY_BYTES, "data", &survey.array[SF_INPUT]));
    require(sf_cuda_allocate(&survey.context, ARRAY_BYTES, "data", &survey.array[SF_LINES]));
    require(sf_cuda_allocate(&survey.context, PATTERN_BYTES, "tables", &survey.array[SF_TABLES]));
    survey.array[SF_OUTPUT] = survey.array[SF_INPUT];
    make_pattern(4);
    make_pattern(8);
    require(SF_CUDA(cuEventCreate, &survey.events[0], 0));
    require(SF_CUDA(cuEventCreate, &survey.events[1], 0));
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
    *(void **)&survey.elapsed = dlsym(driver, "cuEventElapsedTime");
    *(void **)&survey.attribute = dlsym(driver, "cuFuncGetAttribute");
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
        survey_problem(token);
    }
    return 0;
}
