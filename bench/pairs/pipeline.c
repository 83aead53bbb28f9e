/* Transforms are in place. With one window a tile is a run of pairs; with more it is a square,
 * which cuBLAS fills by a product for each bin, in its default arithmetic of full precision. */
#include "pairs/pipeline.h"

#include "cufft_calls.h"
#include "device.h"
#include "library.h"
#include "peer.h"

#include <math.h>
#include <stdio.h>

enum {
    AS_IS = 0,
    ADJOINT = 2,
    POINT_BYTES = 8
};

/* As in cublas_api.h, less the prefix. */
static struct {
    int (*GetProperty)(int which, int *value);
    int (*Create_v2)(void **handle);
    int (*CgemmStridedBatched)(void *handle, int a_form, int b_form, int m, int n, int k,
                               const float *alpha, const void *a, int a_pitch, long long a_stride,
                               const void *b, int b_pitch, long long b_stride, const float *beta,
                               void *c, int c_pitch, long long c_stride, int batch);
} cublas;

static void *handle;

#define FIND(function) BENCH_FIND(library, "cublas", cublas, function)
#define CALL(table, function, ...) device_succeeded(table.function(__VA_ARGS__), #table #function)

const char *pipeline_open(const surefft_device_info *device) {
    void *library = bench_library_open((const char *[]){
        "libcublas.so.13", "libcublas.so.12", "/usr/local/cuda/lib64/libcublas.so.13",
        "/usr/local/cuda/lib64/libcublas.so.12", NULL});
    const char *cufft_version = bench_cufft.open(device);
    if (!(cufft_version && library && FIND(GetProperty) && FIND(Create_v2) &&
          FIND(CgemmStridedBatched) && CALL(cublas, Create_v2, &handle))) {
        return NULL;
    }
    int parts[3] = {0};
    for (int part = 0; part < 3; part++) {
        cublas.GetProperty(part, &parts[part]);
    }
    static char versions[128];
    snprintf(versions, sizeof versions, "cuFFT %s and cuBLAS %d.%d.%d", cufft_version, parts[0],
             parts[1], parts[2]);
    return versions;
}

typedef struct {
    pairs_task task;
    int side, cells, bins;
    int forward, inverse;
    char *spectra, *tile;
    char *spectra_by_bin, *tile_by_bin;
} pipeline;

static bool transpose(void *from, void *to, int rows, int columns) {
    return device_launch("transpose", (int64_t)((rows + 31) / 32) * ((columns + 31) / 32),
                         (void *[]){&from, &to, &rows, &columns});
}

static bool run_peaks(pipeline *p) {
    pairs_task *task = &p->task;
    const long long pairs = (long long)task->signals * (task->signals - 1) / 2;
    bool done = true;
    for (long long first = 0; done && first < pairs; first += p->cells) {
        int count = (int)(pairs - first < p->cells ? pairs - first : p->cells);
        float *peaks = (float *)task->result + 2 * first;
        done = device_launch("multiply", count,
                             (void *[]){&p->spectra, &p->tile, &task->signals, &first, &p->bins}) &&
               CALL(cufft, ExecC2R, p->inverse, p->tile, p->tile) &&
               device_launch("find_peaks", (count + 7) / 8,
                             (void *[]){&p->tile, &peaks, &count, &task->length, &task->max_lag});
    }
    return done;
}

static bool run_square(pipeline *p, int top, int left) {
    static const float one[2] = {1, 0}, zero[2] = {0, 0};
    pairs_task *task = &p->task;
    const int rows = task->signals - top < p->side ? task->signals - top : p->side;
    const int columns = task->signals - left < p->side ? task->signals - left : p->side;
    const long long stride = (long long)task->signals * task->windows;
    const char *row_spectra = p->spectra_by_bin + (size_t)top * (size_t)task->windows * POINT_BYTES;
    const char *column_spectra =
        p->spectra_by_bin + (size_t)left * (size_t)task->windows * POINT_BYTES;
    return CALL(cublas, CgemmStridedBatched, handle, ADJOINT, AS_IS, columns, rows, task->windows,
                one, column_spectra, task->windows, stride, row_spectra, task->windows, stride,
                zero, p->tile_by_bin, p->side, p->cells, p->bins) &&
           transpose(p->tile_by_bin, p->tile, p->bins, p->cells) &&
           CALL(cufft, ExecC2R, p->inverse, p->tile, p->tile) &&
           device_launch("crop", p->cells,
                         (void *[]){&p->tile, &task->result, &task->signals, &top, &left, &p->side,
                                    &task->length, &task->max_lag});
}

static bool run_lags(pipeline *p) {
    const pairs_task *task = &p->task;
    bool done = transpose(p->spectra, p->spectra_by_bin, task->signals * task->windows, p->bins);
    for (int top = 0; top < task->signals; top += p->side) {
        for (int left = top; done && left < task->signals; left += p->side) {
            done = run_square(p, top, left);
        }
    }
    return done;
}

static bool run(void *subject) {
    pipeline *p = subject;
    pairs_task *task = &p->task;
    int pitch = 2 * p->bins;
    return device_launch("pad", (int64_t)task->signals * task->windows,
                         (void *[]){&task->input, &p->spectra, &task->samples, &pitch}) &&
           CALL(cufft, ExecR2C, p->forward, p->spectra, p->spectra) &&
           (task->windows == 1 ? run_peaks(p) : run_lags(p));
}

static double time_with(const pairs_task *task, int side, int runs, double *workspace) {
    pipeline p = {*task, side, side * side, task->length / 2 + 1, -1, -1, NULL, NULL, NULL, NULL};
    const size_t line_bytes = (size_t)p.bins * POINT_BYTES;
    const size_t spectra_bytes = (size_t)task->signals * (size_t)task->windows * line_bytes;
    const size_t tile_bytes = (size_t)p.cells * line_bytes;
    const size_t available = device_free_bytes();
    const bool ready =
        (p.spectra = device_allocate(spectra_bytes)) && (p.tile = device_allocate(tile_bytes)) &&
        (task->windows == 1 || ((p.spectra_by_bin = device_allocate(spectra_bytes)) &&
                                (p.tile_by_bin = device_allocate(tile_bytes)))) &&
        CALL(cufft, Plan1d, &p.forward, task->length, CUFFT_R2C, task->signals * task->windows) &&
        CALL(cufft, Plan1d, &p.inverse, task->length, CUFFT_C2R, p.cells);
    *workspace = (double)available - (double)device_free_bytes();
    const double milliseconds = ready ? device_time(run, &p, runs) : NAN;
    cufft.Destroy(p.forward);
    cufft.Destroy(p.inverse);
    device_free(p.spectra);
    device_free(p.tile);
    device_free(p.spectra_by_bin);
    device_free(p.tile_by_bin);
    return milliseconds;
}

/* The small tiles stay in the cache, and the large ones need few launches. */
double pipeline_time(const pairs_task *task, int runs, double *workspace) {
    static const int sides[] = {32, 48, 64, 128, 256};
    int best = sides[0];
    double least = INFINITY;
    for (size_t i = 0; i < sizeof sides / sizeof *sides; i++) {
        const double milliseconds = time_with(task, sides[i], 1, workspace);
        best = milliseconds < least ? sides[i] : best;
        least = fmin(least, milliseconds);
    }
    return time_with(task, best, runs, workspace);
}
