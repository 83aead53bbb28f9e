/* A run of pairs on the CPU. Like device/cpu/kernels, this is compiled once for each instruction
 * set and precision. The threads share the windows, and then the patches. */
#include "base/pool.h"
#include "pairs/vector/products.h"
#include "pairs/vector/rows.h"

#include <stdatomic.h>

/* Copies a window into the line in which it is transformed. */
static void prepare(const sf_pairs_job *job, int64_t window, scalar *line) {
    const sf_samples given = sf_samples_of(job, window);
    /* Scattered samples are gathered first, since they are read twice. */
    for (int64_t t = 0; given.stride != 1 && t < given.count; t++) {
        line[t] = given.zero[t * given.stride];
    }
    const sf_samples samples = {given.stride == 1 ? given.zero : line, 1, given.count};
    const sf_pairs_method *method = &job->method;
    const bool centres = method->removes_mean && samples.count > 0;
    /* Constant options give the common cases loops of their own. */
    if (method->one_bit || method->detrends) {
        const sf_steps steps = {centres, centres && method->detrends, method->one_bit, job->taper};
        sf_prepare_window(job, window, samples, steps, line);
    } else if (centres) {
        sf_prepare_window(job, window, samples, (sf_steps){true, .taper = job->taper}, line);
    } else {
        sf_prepare_window(job, window, samples, (sf_steps){.taper = job->taper}, line);
    }
    memset(line + samples.count, 0, (size_t)(2 * job->pitch - samples.count) * sizeof *line);
}

/* Moves a window's transformed line to the job's spectra. */
static void keep(const sf_pairs_job *job, int64_t window, number *spectrum, number *spare) {
    const sf_pairs_method *method = &job->method;
    if (sf_shapes_spectra(method)) {
        sf_shape_spectrum(job, window, spectrum, spare);
    }
    point *to = bins_of(job, window / method->windows, 0) + window % method->windows;
    for (int64_t k = 0; k < job->pitch; k += SF_LANES) {
        const point bins = load_bins(spectrum + k);
        *to = method->reverses ? conjugate(bins) : bins;
        to += method->windows;
    }
}

/* What the threads of a run share. */
typedef struct {
    const sf_pairs_run *run;
    sf_pairs_job job;
    sf_patches patches;
    _Atomic int64_t done; /* pairs */
} work;

/* Finds one of a worker's lines of products. Until the patches start, they hold windows. */
static void *line_of(const work *w, int worker, int64_t line) {
    const sf_pairs_node *node = w->run->node;
    return (char *)w->job.products + worker * node->worker_bytes + line * sf_pairs_line_bytes(node);
}

/* Transforms the batch that starts at a worker's line `first`. Lines from `end` on are unused. */
static void transform(const work *w, sf_direction direction, int worker, int64_t first,
                      int64_t end) {
    const int64_t unused = first + w->run->node->child_lines[direction] - end;
    memset(line_of(w, worker, end), 0,
           (size_t)(sf_max(0, unused) * sf_pairs_line_bytes(w->run->node)));
    /* Given its scratch, a run on the CPU cannot fail. */
    (void)sf_pairs_transform(w->run, direction, line_of(w, worker, first), line_of(w, worker, 0));
}

static void transform_windows(void *context, int64_t index, int worker) {
    const work *w = context;
    const int64_t batch = w->run->node->child_lines[SF_FORWARD];
    const int64_t first = index * batch;
    const int64_t count = sf_min(batch, w->job.method.signals * w->job.method.windows - first);
    for (int64_t line = 0; line < count; line++) {
        prepare(&w->job, first + line, line_of(w, worker, line));
    }
    transform(w, SF_FORWARD, worker, 0, count);
    for (int64_t line = 0; line < count; line++) {
        keep(&w->job, first + line, line_of(w, worker, line), line_of(w, worker, batch));
    }
}

static void join_windows(void *job, int64_t signal, int worker) {
    (void)worker;
    sf_join_windows(job, signal, 0, 1);
}

static void run_patch(void *context, int64_t index, int worker) {
    work *w = context;
    sf_patch patch;
    if (!sf_patches_get(&w->patches, index, &patch)) {
        return;
    }
    const int64_t batch = w->run->node->child_lines[SF_INVERSE];
    sf_cell cells[SF_MOST_CPU_CELLS];
    const int count = multiply(&w->job, &patch, line_of(w, worker, 0), cells);
    for (int cell = 0; cell < count; cell++) {
        if (batch > 0 && cell % batch == 0) {
            transform(w, SF_INVERSE, worker, cell, count);
        }
        write_row(&w->job, &cells[cell], line_of(w, worker, cell));
        if (w->job.counts) {
            sf_count_windows(&w->job, &cells[cell]);
        }
    }
    const int64_t done = atomic_fetch_add(&w->done, count) + count;
    if (worker == 0 && count > 0 && done < w->run->options.count) {
        sf_pairs_report(w->run, done);
    }
}

sf_pairs_cpu_kernel SF_NAME(pairs);

void SF_NAME(pairs)(const sf_pairs_run *run, char *scratch) {
    const sf_pairs_node *node = run->node;
    const sf_pairs_method *method = &node->pairs->method;
    work w = {run, sf_pairs_job_of(run, node->pairs->tables, scratch),
              sf_patches_cover(run, node->pairs->tables), 0};
    if (!(run->options.flags & SUREFFT_PAIRS_REUSE_SPECTRA)) {
        sf_parallel_for(
            sf_divide_up(method->signals * method->windows, node->child_lines[SF_FORWARD]),
            node->workers, transform_windows, &w);
        sf_parallel_for(sf_joins_windows(method) ? method->signals : 0, node->workers, join_windows,
                        &w.job);
    }
    sf_parallel_for(w.patches.count, node->workers, run_patch, &w);
}
