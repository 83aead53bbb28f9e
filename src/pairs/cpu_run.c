/* Shares the windows, and then the patches, among the CPU's threads. */
#include "base/integers.h"
#include "base/pool.h"
#include "base/status.h"
#include "pairs/cpu.h"
#include "pairs/patches.h"

#include <stdatomic.h>
#include <string.h>

typedef struct {
    const sf_pairs_cpu *cpu;
    const sf_pairs_run *run;
    sf_job job;
    sf_patches patches;
    char *tiles;
    size_t line_bytes;
    _Atomic int64_t done; /* pairs */
} work;

static char *tile_of(const work *w, int worker) {
    return w->tiles + worker * (w->cpu->tile_bytes + w->cpu->batch_bytes);
}

/* Of the batch's lines, `used` hold something. */
static void transform(const work *w, sf_node *batch, int worker, char *lines, int64_t used) {
    memset(lines + (size_t)used * w->line_bytes, 0,
           (size_t)(sf_batch_lines(batch) - used) * w->line_bytes);
    /* Given its scratch, a run on the CPU cannot fail. */
    (void)sf_batch_run(batch, lines, tile_of(w, worker) + w->cpu->tile_bytes, NULL);
}

static void transform_windows(void *context, int64_t index, int worker) {
    const work *w = context;
    sf_node *batch = w->cpu->forward;
    const int64_t first = index * sf_batch_lines(batch);
    const int64_t count =
        sf_min(sf_batch_lines(batch), w->job.method.signals * w->job.method.windows - first);
    char *tile = tile_of(w, worker);
    for (int64_t line = 0; line < count; line++) {
        w->cpu->kernels->prepare(&w->job, first + line, tile + (size_t)line * w->line_bytes);
    }
    transform(w, batch, worker, tile, count);
    for (int64_t line = 0; line < count; line++) {
        w->cpu->kernels->keep(&w->job, first + line, tile + (size_t)line * w->line_bytes);
    }
}

static void rescale_signal(void *context, int64_t signal, int worker) {
    (void)worker;
    const work *w = context;
    w->cpu->kernels->rescale(&w->job, signal);
}

static void run_patch(void *context, int64_t index, int worker) {
    work *w = context;
    sf_patch patch;
    if (!sf_patches_get(&w->patches, index, &patch)) {
        return;
    }
    sf_node *batch = w->cpu->inverse;
    sf_cell cells[SF_MOST_CPU_CELLS];
    char *line = tile_of(w, worker);
    const int count = w->cpu->kernels->multiply(&w->job, &patch, line, cells);
    for (int cell = 0; cell < count; cell++, line += w->line_bytes) {
        if (sf_batch_lines(batch) > 0 && cell % sf_batch_lines(batch) == 0) {
            transform(w, batch, worker, line, sf_min(sf_batch_lines(batch), count - cell));
        }
        w->cpu->kernels->write_row(&w->job, &cells[cell], line);
    }
    const int64_t done = atomic_fetch_add(&w->done, count) + count;
    if (worker == 0 && w->run->progress && count > 0 && done < w->run->count) {
        w->run->progress(w->run->progress_context, (double)done / (double)w->run->count);
    }
}

static void run_with(const sf_pairs_cpu *cpu, const sf_pairs_run *run, char *scratch) {
    const sf_pairs *pairs = cpu->pairs;
    work w = {
        .cpu = cpu,
        .run = run,
        .job = sf_pairs_job(pairs, run, cpu->pitch),
        .patches = sf_patches_cover(&pairs->grid, run->first, run->count, cpu->rows, cpu->columns),
        .line_bytes = (size_t)(cpu->pitch * 2 * pairs->scalar_bytes),
    };
    scratch += -(uintptr_t)scratch % SF_ALIGNMENT;
    w.job.taper = pairs->taper;
    w.job.spectra = scratch;
    w.job.scales = (void *)(scratch += cpu->spectra_bytes);
    w.tiles = scratch + cpu->scale_bytes;
    const sf_method_of_pairs *method = &pairs->method;
    if (!run->reuses) {
        sf_parallel_for(
            sf_divide_up(method->signals * method->windows, sf_batch_lines(cpu->forward)),
            cpu->threads, transform_windows, &w);
        sf_parallel_for(sf_joins_windows(method) ? method->signals : 0, cpu->threads,
                        rescale_signal, &w);
    }
    sf_parallel_for(w.patches.count, cpu->threads, run_patch, &w);
}

surefft_status sf_pairs_cpu_run(sf_pairs_cpu *cpu, const sf_pairs_run *run) {
    if (run->scratch.begin) {
        run_with(cpu, run, run->scratch.begin);
        return SUREFFT_OK;
    }
    char *scratch;
    SF_TRY(sf_cpu_scratch_take(&cpu->scratch, &scratch));
    run_with(cpu, run, scratch);
    sf_cpu_scratch_return(&cpu->scratch, scratch);
    return SUREFFT_OK;
}
