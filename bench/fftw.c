/* FFTW as a peer, with measured plans and as many threads as the library has, or one for small
 * arrays. If SUREFFT_BENCH_WISDOM names a folder, its plans are kept there between runs.
 * SUREFFT_BENCH_PLANNING_SECONDS sets another limit for each plan. */
#include "library.h"
#include "peer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MEASURE = 0,
    PLANNING_SECONDS = 8,
    /* FFTW uses the threads that it is given, even where waking them takes longer than the work. */
    LEAST_THREADED_BYTES = 1 << 20
};

typedef struct {
    ptrdiff_t length, input_stride, output_stride;
} dimension;

typedef void *real_planner(int rank, const dimension *axes, int batch_rank, const dimension *batch,
                           void *input, void *output, unsigned flags);

/* As in fftw3.h, less the prefix. Each precision is a library of its own. */
typedef struct {
    const char *version;
    int (*init_threads)(void);
    void (*plan_with_nthreads)(int threads);
    void (*set_timelimit)(double seconds);
    void *(*plan_guru64_dft)(int rank, const dimension *axes, int batch_rank,
                             const dimension *batch, void *input, void *output, int sign,
                             unsigned flags);
    real_planner *plan_guru64_dft_r2c;
    real_planner *plan_guru64_dft_c2r;
    int (*import_wisdom_from_filename)(const char *path);
    int (*export_wisdom_to_filename)(const char *path);
    void (*execute)(void *plan);
    void (*destroy_plan)(void *plan);
} interface;

static interface interfaces[2]; /* by surefft_precision */
static const interface *current;
static void *plans[2];
static int threads;

#define FIND(library, function) BENCH_FIND(library, prefix, *fftw, function)

static bool load(interface *fftw, const char *prefix, const char *core_name,
                 const char *threads_name) {
    void *core = bench_library_open((const char *[]){core_name, NULL});
    void *threaded = core ? bench_library_open((const char *[]){threads_name, NULL}) : NULL;
    if (!(threaded && FIND(threaded, init_threads) && FIND(threaded, plan_with_nthreads) &&
          FIND(core, version) && FIND(core, set_timelimit) && FIND(core, plan_guru64_dft) &&
          FIND(core, plan_guru64_dft_r2c) && FIND(core, plan_guru64_dft_c2r) &&
          FIND(core, import_wisdom_from_filename) && FIND(core, export_wisdom_to_filename) &&
          FIND(core, execute) && FIND(core, destroy_plan) && fftw->init_threads())) {
        return false;
    }
    const char *seconds = getenv("SUREFFT_BENCH_PLANNING_SECONDS");
    fftw->set_timelimit(seconds ? strtod(seconds, NULL) : PLANNING_SECONDS);
    return true;
}

static const char *open_fftw(const surefft_device_info *device) {
    threads = (int)device->processors;
    if (!load(&interfaces[SUREFFT_F32], "fftwf_", "libfftw3f.so.3", "libfftw3f_threads.so.3") ||
        !load(&interfaces[SUREFFT_F64], "fftw_", "libfftw3.so.3", "libfftw3_threads.so.3")) {
        return NULL;
    }
    const char *version = interfaces[SUREFFT_F32].version;
    return version + strcspn(version, "0123456789");
}

static void *plan_direction(const verify_geometry *geometry, verify_direction direction,
                            void *input, void *output) {
    const surefft_layout *layouts = geometry->layout;
    dimension all[SUREFFT_MAX_RANK] = {0};
    for (int axis = 0; axis < layouts[SUREFFT_SIGNAL].rank; axis++) {
        all[axis] =
            (dimension){layouts[SUREFFT_SIGNAL].shape[axis], layouts[direction].strides[axis],
                        layouts[!direction].strides[axis]};
    }
    const int rank = layouts[SUREFFT_SIGNAL].rank - 1;
    const bool forward = direction == VERIFY_FORWARD;
    if (geometry->real_axis < 0) {
        return current->plan_guru64_dft(rank, all + 1, 1, all, input, output, forward ? -1 : 1,
                                        MEASURE);
    }
    real_planner *planner = forward ? current->plan_guru64_dft_r2c : current->plan_guru64_dft_c2r;
    return planner(rank, all + 1, 1, all, input, output, MEASURE);
}

static void exchange_wisdom(int (*exchange)(const char *path)) {
    const char *folder = getenv("SUREFFT_BENCH_WISDOM");
    char path[4096];
    if (folder) {
        snprintf(path, sizeof path, "%s/%s", folder, current == interfaces ? "f32" : "f64");
        exchange(path);
    }
}

/* FFTW does not tell its workspace. */
static bool plan(const verify_geometry *geometry, void *const arrays[2], double *workspace) {
    (void)workspace;
    current = &interfaces[geometry->side[SUREFFT_SIGNAL].scalar == VERIFY_F32 ? SUREFFT_F32
                                                                              : SUREFFT_F64];
    current->plan_with_nthreads(
        geometry->layout[SUREFFT_SIGNAL].bytes < LEAST_THREADED_BYTES ? 1 : threads);
    exchange_wisdom(current->import_wisdom_from_filename);
    plans[VERIFY_FORWARD] = plan_direction(geometry, VERIFY_FORWARD, arrays[0], arrays[1]);
    plans[VERIFY_INVERSE] = plan_direction(geometry, VERIFY_INVERSE, arrays[1], arrays[0]);
    exchange_wisdom(current->export_wisdom_to_filename);
    return plans[VERIFY_FORWARD] && plans[VERIFY_INVERSE];
}

/* A plan remembers its arrays. */
static bool run(verify_direction direction, void *input, void *output) {
    (void)input;
    (void)output;
    current->execute(plans[direction]);
    return true;
}

static void destroy(void) {
    for (int i = 0; i < 2; i++) {
        if (plans[i]) {
            current->destroy_plan(plans[i]);
            plans[i] = NULL;
        }
    }
}

const bench_peer bench_fftw = {
    .name = "FFTW",
    .remedy = "install it in single and double precision, with threads (libfftw3-dev on Debian)",
    .open = open_fftw,
    .plan = plan,
    .run = run,
    .destroy = destroy,
};
