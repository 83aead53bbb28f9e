/* Times and checks each case, and prints a line of TSV for it. */
#include "pairs/pairs.h"

#include "device.h"
#include "embedded.h"
#include "failure.h"
#include "machine.h"
#include "pairs/data.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <surefft_pairs.h>

enum {
    RUNS = 11,
    INDEX_ITEMS = 4999,
    INDEX_LAUNCHES = 20 /* in each run, since one takes hardly longer than its launch */
};

/* A case with no windows times the numbering of pairs alone. */
static const struct {
    const char *name;
    pairs_task task;
} cases[] = {
    {"peaks", {.signals = 4999, .windows = 1, .samples = 1024, .max_lag = 1023}},
    {"stacked", {.signals = 1000, .windows = 60, .samples = 3000, .max_lag = 500}},
    {"whitened",
     {.signals = 1000, .windows = 60, .samples = 3000, .max_lag = 500, .whitened = true}},
    {"smoothed",
     {.signals = 1000,
      .windows = 60,
      .samples = 3000,
      .max_lag = 500,
      .whitened = true,
      .smoothing = 20}},
    {"index", {.signals = INDEX_ITEMS}},
};

/* Ours, then the peer's. A figure that is not known is NaN. */
typedef struct {
    double ms[2], workspace[2], wrong[2], error[2];
    double bound;
} outcome;

typedef struct {
    pairs_task task;
    surefft_pairs_plan *plan;
    size_t input_bytes, result_bytes;
    float *signals, *rows; /* on the host */
} comparison;

static bool run_ours(void *subject) {
    const comparison *c = subject;
    const surefft_buffer signals = surefft_wrap(c->task.input, c->input_bytes);
    const surefft_buffer result = surefft_wrap(c->task.result, c->result_bytes);
    return bench_succeeded(surefft_pairs_run(c->plan, &signals, &result, NULL));
}

/* Checks the result, and spoils it for the next variant. */
static void judge(const comparison *c, int who, outcome *found) {
    if (!isnan(found->ms[who]) && device_copy(c->rows, c->task.result, c->result_bytes) &&
        device_poison(c->task.result, c->result_bytes)) {
        found->wrong[who] = (double)data_count_wrong(&c->task, c->rows);
        found->error[who] = c->task.whitened ? NAN : data_error(&c->task, c->signals, c->rows);
    }
}

static bool set_up(comparison *c, const char *device, outcome *found) {
    pairs_task *task = &c->task;
    surefft_pairs_problem problem =
        surefft_pairs_describe(task->windows == 1 ? SUREFFT_PAIRS_PEAK : SUREFFT_PAIRS_LAGS,
                               SUREFFT_F32, task->signals, task->windows, task->samples);
    problem.max_lag = task->max_lag;
    problem.device = device;
    if (task->whitened) {
        problem.flags = SUREFFT_PAIRS_DETREND | SUREFFT_PAIRS_ONE_BIT | SUREFFT_PAIRS_WHITEN;
        problem.smoothing = task->smoothing;
        problem.band[0] = 0.02;
        problem.band[1] = 0.2;
    }
    surefft_pairs_info info = SUREFFT_INIT(surefft_pairs_info);
    const size_t available = device_free_bytes();
    if (!bench_succeeded(surefft_pairs_create(&problem, &c->plan)) ||
        !bench_succeeded(surefft_pairs_get_info(c->plan, &info))) {
        return false;
    }
    found->workspace[0] = (double)available - (double)device_free_bytes();
    found->bound = task->whitened ? NAN : 4 * 0x1p-24 * sqrt(1 + log2((double)info.length));
    task->length = (int)info.length;
    c->input_bytes =
        sizeof(float) * (size_t)task->signals * (size_t)(task->windows * task->samples);
    c->result_bytes = (size_t)info.pair_count * info.row_bytes;
    c->signals = malloc(c->input_bytes);
    c->rows = malloc(c->result_bytes);
    if (!device_succeeded(!c->signals || !c->rows, "malloc")) {
        return false;
    }
    data_fill(task, c->signals);
    return (task->input = device_allocate(c->input_bytes)) &&
           (task->result = device_allocate(c->result_bytes)) &&
           device_copy(task->input, c->signals, c->input_bytes) &&
           device_poison(task->result, c->result_bytes);
}

static void measure_pairs(const pairs_task *task, const char *device, bool has_peer,
                          outcome *found) {
    comparison c = {.task = *task};
    if (set_up(&c, device, found)) {
        found->ms[0] = device_time(run_ours, &c, RUNS);
        judge(&c, 0, found);
        found->ms[1] =
            has_peer && !task->whitened ? pipeline_time(&c.task, RUNS, &found->workspace[1]) : NAN;
        judge(&c, 1, found);
    }
    surefft_pairs_destroy(c.plan);
    device_free(c.task.input);
    device_free(c.task.result);
    free(c.signals);
    free(c.rows);
}

typedef struct {
    const char *kernel;
    void *pairs;
} numbering;

static const size_t index_count = (size_t)INDEX_ITEMS * (INDEX_ITEMS - 1) / 2;

static bool run_numbering(void *subject) {
    numbering *n = subject;
    unsigned items = INDEX_ITEMS;
    bool done = true;
    for (int launch = 0; done && launch < INDEX_LAUNCHES; launch++) {
        done =
            device_launch(n->kernel, (int64_t)index_count / 256 + 1, (void *[]){&n->pairs, &items});
    }
    return done;
}

static void measure_index(outcome *found) {
    const size_t bytes = index_count * 2 * sizeof(int);
    int *pairs = malloc(bytes);
    void *on_device = device_allocate(bytes);
    for (int who = 0; who < 2 && pairs && on_device && device_poison(on_device, bytes); who++) {
        numbering n = {who == 0 ? "exact_pairs" : "float_pairs", on_device};
        found->ms[who] = device_time(run_numbering, &n, RUNS) / INDEX_LAUNCHES;
        if (device_copy(pairs, on_device, bytes)) {
            const int *pair = pairs;
            found->wrong[who] = 0;
            for (int i = 1; i < INDEX_ITEMS; i++) {
                for (int j = 0; j < i; j++, pair += 2) {
                    found->wrong[who] += pair[0] != i || pair[1] != j;
                }
            }
        }
    }
    device_free(on_device);
    free(pairs);
}

static bool print_case(const char *name, const outcome *found) {
    const bool right =
        found->wrong[0] == 0 && (isnan(found->bound) || found->error[0] <= found->bound);
    const struct {
        double value;
        int digits;
    } columns[] = {{found->ms[0], 4},
                   {found->ms[1], 4},
                   {right ? found->ms[1] / found->ms[0] : NAN, 3},
                   {found->workspace[0] / 1e6, 4},
                   {found->workspace[1] / 1e6, 4},
                   {found->wrong[0], 12},
                   {found->wrong[1], 12},
                   {found->error[0], 3},
                   {found->error[1], 3},
                   {found->bound, 3}};
    fputs(name, stdout);
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++) {
        putchar('\t');
        if (!isnan(columns[i].value)) {
            printf("%.*g", columns[i].digits, columns[i].value);
        }
    }
    puts(right ? "\tyes" : "\tno");
    fflush(stdout);
    return right;
}

static bool is_chosen(size_t index, const char *text) {
    return !text || strstr(cases[index].name, text);
}

int bench_pairs(const surefft_device_info *device, const char *text) {
    const size_t count = sizeof cases / sizeof *cases;
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        any |= is_chosen(i, text);
    }
    if (!any || strcmp(device->device, "cpu") == 0) {
        warnx(
            any ? "the group pairs needs a GPU; on the CPU, run bench/pairs/versus_scipy.py"
                : "the cases of the group pairs are peaks, stacked, whitened, smoothed and index");
        return EXIT_USAGE;
    }
    if (!bench_gpu.open(device) ||
        !device_open(device, bench_kernels_cu, "surefft_index.h", bench_surefft_index_h)) {
        return EXIT_FAILURE;
    }
    const char *peer = pipeline_open(device);
    printf("# surefft %s on %s: %s\n", surefft_version(), device->device, device->model);
    if (peer) {
        printf("# peer: %s, or for index the float formula; ratio is its time over ours\n", peer);
    } else {
        puts("# no peer but for index: put cuFFT's and cuBLAS's directory in LD_LIBRARY_PATH");
    }
    puts("case\tms\tpeer_ms\tratio\tworkspace_mb\tpeer_workspace_mb\twrong\tpeer_wrong\terror\t"
         "peer_error\tbound\tok");
    bool right = true;
    for (size_t i = 0; i < count; i++) {
        outcome found = {{NAN, NAN}, {NAN, NAN}, {NAN, NAN}, {NAN, NAN}, NAN};
        if (is_chosen(i, text)) {
            cases[i].task.windows > 0
                ? measure_pairs(&cases[i].task, device->device, peer != NULL, &found)
                : measure_index(&found);
            right &= print_case(cases[i].name, &found);
        }
    }
    return right && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
