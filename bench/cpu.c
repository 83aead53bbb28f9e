/* Timing on the CPU: the monotonic clock, and a sweep by as many threads as a transform has. */
#include "embedded.h"
#include "machine.h"
#include "parallel.h"
#include "timing.h"

enum {
    SWEEP_GRAIN = 1 << 17,   /* words that are worth starting a thread for */
    THREADED_BYTES = 1 << 17 /* smaller arrays are done too soon to leave threads spinning */
};

static int64_t threads;
static double started_ms;
static volatile uint64_t unknown_zero; /* keeps the compiler from removing the sweep */

static bool open_cpu(const surefft_device_info *device) {
    threads = device->processors;
    return true;
}

static bool start_clock(void) {
    started_ms = bench_wall_ms();
    return true;
}

static bool stop_clock(double *milliseconds) {
    *milliseconds = bench_wall_ms() - started_ms;
    return true;
}

/* Without sleeping, which would slow the processor down. */
static void settle(size_t bytes) {
    start_clock();
    for (double milliseconds = 0; bytes >= THREADED_BYTES && milliseconds < 1.5;) {
        stop_clock(&milliseconds);
    }
}

static void sweep_range(void *data, int worker, int64_t begin, int64_t end) {
    (void)worker;
    uint64_t *words = data;
    const uint64_t mask = unknown_zero;
    for (int64_t i = begin; i < end; i++) {
        words[i] ^= mask;
    }
}

static bool sweep(void *data, size_t bytes) {
    const int64_t words = (int64_t)(bytes / sizeof(uint64_t));
    verify_parallel(words, words / threads > SWEEP_GRAIN ? words / threads : SWEEP_GRAIN,
                    sweep_range, data);
    return true;
}

const bench_machine bench_cpu = {
    .suite = bench_suite_cpu_tsv,
    .peer_count = 3,
    .peers = {&bench_fftw, &bench_mkl, &bench_ducc},
    .open = open_cpu,
    .settle = settle,
    .start_clock = start_clock,
    .stop_clock = stop_clock,
    .sweep = sweep,
};
