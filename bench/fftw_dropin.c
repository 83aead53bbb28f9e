/* Times small transforms through the FFTW drop-in, beside FFTW_MEASURE in the same process, on one
 * thread.
 *
 *     surefft-fftw-dropin [GROUP | TOKEN]...
 *
 * The groups are `lines`, `batches` and `lengths`; the default is the first two. A token's problem
 * runs forward, unless it says `inverse`. The two libraries take turns in short bursts, and the
 * fastest burst of each counts. Unless the drop-in is clearly the faster, both get more bursts,
 * since other work on the machine can slow all of a few. If SUREFFT_BENCH_WISDOM names a folder,
 * FFTW's plans are kept there between runs. */
#include "library.h"
#include "timing.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <surefft.h>
#include <unistd.h>

enum {
    OURS,
    THEIRS,
    MEASURE = 0, /* as in fftw3.h */
    BURSTS = 60,
    MOST_BURSTS = 600,
    BATCH_POINTS = 4096
};

static const double burst_ms = 0.05;
static const double clear_lead = 1.1;

typedef struct {
    ptrdiff_t length, input_stride, output_stride;
} dimension;

#define GURU(...)                                                                                  \
    (int rank, const dimension *axes, int batch_rank, const dimension *batch, void *input,         \
     void *output, __VA_ARGS__)

/* As in fftw3.h, less the prefix. */
typedef struct {
    void *(*plan_guru64_dft)GURU(int sign, unsigned flags);
    void *(*plan_guru64_dft_r2c)GURU(unsigned flags);
    void *(*plan_guru64_dft_c2r)GURU(unsigned flags);
    void *(*plan_guru64_r2r)GURU(const int *kinds, unsigned flags);
    int (*import_wisdom_from_filename)(const char *path);
    int (*export_wisdom_to_filename)(const char *path);
    void (*execute)(void *plan);
    void (*destroy_plan)(void *plan);
    const char *version;
} interface;

static interface interfaces[2][2]; /* by library and precision */
static const char *const prefixes[] = {"fftwf_", "fftw_"};

typedef struct {
    int count;
    double log_sum, least;
    char slowest[SUREFFT_TOKEN_BYTES];
} summary;

static void require(bool holds, const char *what, const char *why) {
    if (!holds) {
        fprintf(stderr, "%s: %s\n", what, why);
        exit(1);
    }
}

static void load(int library, int precision, const char *folder) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%slibfftw3%s.so.3", folder, precision == SUREFFT_F32 ? "f" : "");
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
#define FIND(name) BENCH_FIND(handle, prefixes[precision], interfaces[library][precision], name)
    require(handle && FIND(plan_guru64_dft) && FIND(plan_guru64_dft_r2c) &&
                FIND(plan_guru64_dft_c2r) && FIND(plan_guru64_r2r) && FIND(execute) &&
                FIND(import_wisdom_from_filename) && FIND(export_wisdom_to_filename) &&
                FIND(destroy_plan) && FIND(version),
            path, "cannot be loaded");
#undef FIND
}

static void move_wisdom(bool saving) {
    const char *folder = getenv("SUREFFT_BENCH_WISDOM");
    for (int precision = SUREFFT_F32; folder && precision <= SUREFFT_F64; precision++) {
        const interface *fftw = &interfaces[THEIRS][precision];
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%sone-thread", folder, prefixes[precision]);
        (saving ? fftw->export_wisdom_to_filename : fftw->import_wisdom_from_filename)(path);
    }
}

/* `layouts` and `arrays` are those of the input and the output. */
static void *plan_by(const interface *fftw, const surefft_problem *problem,
                     const surefft_layout layouts[2], char *const arrays[2]) {
    static const int fftw_kinds[] = {[SUREFFT_DCT1] = 3, 5, 4, 6, 7, 9, 8, 10};
    dimension lists[2][SUREFFT_MAX_RANK]; /* the loops, and the transformed axes */
    int counts[2] = {0, 0};
    int kinds[SUREFFT_MAX_RANK];
    for (int axis = 0; axis < problem->rank; axis++) {
        bool listed = problem->axis_count == 0;
        for (int i = 0; i < problem->axis_count; i++) {
            listed |= problem->axes[i] == axis;
        }
        kinds[axis] = fftw_kinds[problem->kind];
        lists[listed][counts[listed]++] =
            (dimension){problem->shape[axis], layouts[0].strides[axis], layouts[1].strides[axis]};
    }
    const bool inverse = problem->flags & SUREFFT_INVERSE_ONLY;
#define ARGUMENTS                                                                                  \
    counts[1], lists[1], counts[0], lists[0], arrays[0] + layouts[0].offset,                       \
        arrays[1] + layouts[1].offset
    if (problem->kind == SUREFFT_REAL) {
        return (inverse ? fftw->plan_guru64_dft_c2r : fftw->plan_guru64_dft_r2c)(ARGUMENTS,
                                                                                 MEASURE);
    }
    return problem->kind == SUREFFT_COMPLEX
               ? fftw->plan_guru64_dft(ARGUMENTS, inverse ? 1 : -1, MEASURE)
               : fftw->plan_guru64_r2r(ARGUMENTS, kinds, MEASURE);
#undef ARGUMENTS
}

static double time_burst(const interface *fftw, void *plan, long runs) {
    const double start = bench_wall_ms();
    for (long i = 0; i < runs; i++) {
        fftw->execute(plan);
    }
    return (bench_wall_ms() - start) / (double)runs;
}

/* The arrays hold zeros, which no number of runs can make overflow. */
static void time_both(const surefft_problem *problem, const surefft_layout layouts[2],
                      double least_ms[2]) {
    const size_t bytes = layouts[0].bytes + layouts[1].bytes + 256;
    char *memory = aligned_alloc(64, bytes / 64 * 64 + 64);
    require(memory, "the arrays", "too little memory");
    const size_t apart = problem->flags & SUREFFT_IN_PLACE ? 0 : layouts[0].bytes / 64 * 64 + 128;
    void *plans[2];
    for (int library = OURS; library <= THEIRS; library++) {
        plans[library] = plan_by(&interfaces[library][problem->precision], problem, layouts,
                                 (char *[]){memory, memory + apart});
        require(plans[library], "a plan", "it is NULL");
        least_ms[library] = INFINITY;
    }
    memset(memory, 0, bytes);
    for (int turn = 0; turn < 2 * MOST_BURSTS; turn++) {
        if (turn == 2 * BURSTS && least_ms[THEIRS] > clear_lead * least_ms[OURS]) {
            break;
        }
        const int library = turn % 2;
        const long runs = 1 + (long)(burst_ms / least_ms[library]);
        least_ms[library] =
            fmin(least_ms[library],
                 time_burst(&interfaces[library][problem->precision], plans[library], runs));
    }
    for (int library = OURS; library <= THEIRS; library++) {
        interfaces[library][problem->precision].destroy_plan(plans[library]);
    }
    free(memory);
}

static void compare(const char *token, summary *all) {
    surefft_problem problem = SUREFFT_INIT(surefft_problem);
    problem.device = "cpu";
    surefft_plan *plan = NULL;
    require(surefft_token_parse(token, &problem) == SUREFFT_OK &&
                surefft_plan_create(&problem, &plan) == SUREFFT_OK,
            token, surefft_last_error());
    require(problem.precision <= SUREFFT_F64 && problem.kind <= SUREFFT_DST4, token,
            "the benchmark takes Fourier, cosine and sine transforms in f32 or f64");
    surefft_layout layouts[2] = {SUREFFT_INIT(surefft_layout), SUREFFT_INIT(surefft_layout)};
    for (int end = 0; end < 2; end++) {
        const surefft_side side = end != !!(problem.flags & SUREFFT_INVERSE_ONLY);
        require(surefft_plan_get_layout(plan, side, &layouts[end]) == SUREFFT_OK, token,
                surefft_last_error());
    }
    surefft_plan_destroy(plan);
    double ms[2];
    time_both(&problem, layouts, ms);
    const double ratio = ms[THEIRS] / ms[OURS];
    printf("%-44s%12.1f%12.1f%8.2f\n", token, 1e6 * ms[OURS], 1e6 * ms[THEIRS], ratio);
    fflush(stdout);
    all->log_sum += log(ratio);
    if (all->count++ == 0 || ratio < all->least) {
        all->least = ratio;
        snprintf(all->slowest, sizeof all->slowest, "%s", token);
    }
}

/* `shape` is the part of a token after the precision. */
static void compare_precisions(const char *kind, const char *shape, bool both_ways, summary *all) {
    for (int way = 0; way < (both_ways ? 4 : 2); way++) {
        char token[SUREFFT_TOKEN_BYTES];
        snprintf(token, sizeof token, "%s:f%d:%s%s", kind, 32 << way % 2, shape,
                 way >= 2 ? ":inverse" : "");
        compare(token, all);
    }
}

static void compare_fourier(const char *shape, summary *all) {
    compare_precisions("c2c", shape, true, all);
    compare_precisions("r2c", shape, true, all);
}

static void compare_line(int length, summary *all) {
    char shape[64];
    snprintf(shape, sizeof shape, "%d", length);
    compare_fourier(shape, all);
}

static void compare_batches(summary *all) {
    char shape[64];
    for (const int *n = (const int[]){4, 8, 12, 16, 25, 32, 64, 100, 128, 256, 1024, 0}; *n; n++) {
        snprintf(shape, sizeof shape, "%dx%d:axes=1", 4 * BATCH_POINTS / *n, *n);
        compare_fourier(shape, all);
        compare_precisions("dct2", shape, false, all);
        snprintf(shape, sizeof shape, "%dx%d:axes=0", *n, 4 * BATCH_POINTS / *n / 8 * 8 + 8);
        compare_precisions("c2c", shape, false, all);
    }
    for (int n = 4; n <= 32; n *= 2) {
        snprintf(shape, sizeof shape, "%dx%dx%d:axes=1,2", 4 * BATCH_POINTS / n / n, n, n);
        compare_fourier(shape, all);
        compare_precisions("dct2", shape, false, all);
        compare_precisions("dct3", shape, false, all);
    }
}

static void compare_group(const char *name) {
    static const int usual[] = {16,  20,  24,  27,  30,  32,  37,  48,  60,  64,  81,   96,  100,
                                127, 128, 192, 243, 256, 360, 500, 512, 625, 768, 1000, 1024};
    summary all = {0};
    if (strcmp(name, "lines") == 0) {
        for (size_t i = 0; i < sizeof usual / sizeof *usual; i++) {
            compare_line(usual[i], &all);
        }
    } else if (strcmp(name, "lengths") == 0) {
        for (int length = 16; length <= 1024; length += length < 128 ? 1 : 7) {
            compare_line(length, &all);
        }
    } else if (strcmp(name, "batches") == 0) {
        compare_batches(&all);
    } else {
        compare(name, &all);
        return;
    }
    printf("%s: %d cases, geometric mean %.2f, least %.2f for %s\n", name, all.count,
           exp(all.log_sum / all.count), all.least, all.slowest);
}

int main(int count, char **arguments) {
    char program[PATH_MAX] = "";
    char folder[PATH_MAX / 2];
    require(readlink("/proc/self/exe", program, sizeof program - 1) > 0, *arguments, "not found");
    snprintf(folder, sizeof folder, "%.2000s/../lib/surefft/", dirname(program));
    for (int precision = SUREFFT_F32; precision <= SUREFFT_F64; precision++) {
        /* FFTW comes first, since its name alone would find a drop-in that is loaded. */
        load(THEIRS, precision, "");
        load(OURS, precision, folder);
    }
    move_wisdom(false);
    printf("# peer: %s\n", interfaces[THEIRS][SUREFFT_F32].version);
    printf("%-44s%12s%12s%8s\n", "Nanoseconds for a run", "drop-in", "FFTW", "ratio");
    for (int i = 1; i < count; i++) {
        compare_group(arguments[i]);
    }
    if (count == 1) {
        compare_group("lines");
        compare_group("batches");
    }
    move_wisdom(true);
    return 0;
}
