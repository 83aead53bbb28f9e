/* FFTW as a peer, with measured plans and as many threads as the library has, or one for small
 * arrays. */
#include "library.h"
#include "peer.h"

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
          FIND(core, execute) && FIND(core, destroy_plan) && fftw->init_threads())) {
        return false;
    }
    fftw->set_timelimit(PLANNING_SECONDS);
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
                            void *data) {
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
        return current->plan_guru64_dft(rank, all + 1, 1, all, data, data, forward ? -1 : 1,
                                        MEASURE);
    }
    real_planner *planner = forward ? current->plan_guru64_dft_r2c : current->plan_guru64_dft_c2r;
    return planner(rank, all + 1, 1, all, data, data, MEASURE);
}

/* FFTW does not tell its workspace. */
static bool plan(const verify_geometry *geometry, void *data, double *workspace) {
    (void)workspace;
    current =
        &interfaces[geometry->side[SUREFFT_SIGNAL].scalar_bytes == 4 ? SUREFFT_F32 : SUREFFT_F64];
    current->plan_with_nthreads(
        geometry->layout[SUREFFT_SIGNAL].bytes < LEAST_THREADED_BYTES ? 1 : threads);
    plans[VERIFY_FORWARD] = plan_direction(geometry, VERIFY_FORWARD, data);
    plans[VERIFY_INVERSE] = plan_direction(geometry, VERIFY_INVERSE, data);
    return plans[VERIFY_FORWARD] && plans[VERIFY_INVERSE];
}

/* A plan remembers its array. */
static bool run(verify_direction direction, void *data) {
    (void)data;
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
