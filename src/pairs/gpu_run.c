/* Makes a plan of pairs ready on its GPU, and queues its kernels. */
#include "base/integers.h"
#include "base/status.h"
#include "pairs/gpu.h"
#include "pairs/patches.h"

#include <stdlib.h>
#include <string.h>

static size_t taper_offset(const sf_pairs_gpu *gpu) {
    return (size_t)gpu->tables.bytes;
}

static size_t list_offset(const sf_pairs_gpu *gpu) {
    return taper_offset(gpu) + (size_t)sf_pairs_taper_bytes(gpu->pairs);
}

static surefft_status fill_tables(const void *subject, char *tables) {
    const sf_pairs_gpu *gpu = subject;
    const sf_pairs *pairs = gpu->pairs;
    if (pairs->taper) {
        memcpy(tables + taper_offset(gpu), pairs->taper,
               (size_t)pairs->given.taper_count * sizeof(double));
    }
    if (pairs->grid.list) {
        memcpy(tables + list_offset(gpu), pairs->grid.list,
               (size_t)pairs->given.list_count * 2 * sizeof(int));
    }
    return sf_tables_fill(&gpu->tables, NULL, tables);
}

surefft_status sf_pairs_gpu_load(sf_pairs_gpu *gpu) {
    sf_kernel_spec specs[SF_PAIR_KERNELS];
    gpu->owns_scratch = !(gpu->pairs->given.flags & SUREFFT_CALLER_SCRATCH);
    sf_cuda_needs needs = {
        .device = gpu->device,
        .kernels = specs,
        .table_bytes = list_offset(gpu) + (size_t)sf_pairs_list_bytes(gpu->pairs),
        .scratch_bytes = gpu->owns_scratch ? sf_pairs_gpu_scratch_bytes(gpu) : 0,
        .fill = fill_tables,
        .subject = gpu,
    };
    for (sf_pair_kernel kernel = 0; kernel < SF_PAIR_KERNELS; kernel++) {
        if (sf_gpu_uses(gpu, kernel)) {
            gpu->slot[kernel] = needs.kernel_count;
            specs[needs.kernel_count++] = sf_shape_spec(&gpu->shape[kernel]);
        }
    }
    SF_TRY(sf_cuda_engine_create(&needs, &gpu->engine));
    SF_TRY(sf_node_load(gpu->forward, false));
    return sf_node_load(gpu->inverse, false);
}

void sf_pairs_gpu_destroy(sf_pairs_gpu *gpu) {
    sf_pinned_close(&gpu->pinned);
    if (gpu->engine) {
        sf_cuda_engine_destroy(gpu->engine);
    }
    sf_node_destroy(gpu->forward);
    sf_node_destroy(gpu->inverse);
    free(gpu->tables.table);
}

typedef struct {
    const sf_pairs_gpu *gpu;
    const sf_cuda_engine *engine;
    cu_stream stream;
    sf_launch launch;
    char *batch_scratch;
} queue;

/* Passes over a kernel that the plan does not use. */
static surefft_status launch(queue *to, sf_pair_kernel kernel, int64_t blocks) {
    for (int64_t first = 0; sf_gpu_uses(to->gpu, kernel) && first < blocks; first += INT32_MAX) {
        to->launch.first_block = first;
        SF_TRY(sf_kernel_launch(to->engine->kernels[to->gpu->slot[kernel]],
                                sf_min(blocks - first, INT32_MAX), &to->launch,
                                (sf_start){.stream = to->stream}));
    }
    return SUREFFT_OK;
}

static int64_t blocks_for(const queue *to, sf_pair_kernel kernel, int64_t threads) {
    return sf_divide_up(threads, sf_max(1, to->gpu->shape[kernel].threads));
}

static surefft_status queue_spectra(queue *to) {
    const sf_job *job = &to->launch.job;
    const int64_t windows = job->method.signals * job->method.windows;
    SF_TRY(launch(to, SF_PREPARE, windows));
    SF_TRY(sf_batch_run(to->gpu->forward, job->spectra, to->batch_scratch, to->stream));
    SF_TRY(launch(to, SF_WEIGH, windows));
    return launch(to, SF_RESCALE, job->method.signals * sf_divide_up(job->method.bins, 32));
}

static surefft_status queue_matrix(queue *to) {
    const sf_shape *shape = &to->gpu->shape[SF_MATRIX];
    sf_launch *arguments = &to->launch;
    const sf_method_of_pairs *method = &arguments->job.method;
    const int64_t blocks = sf_divide_up(arguments->patch.rows, sf_matrix_rows(shape)) *
                           sf_divide_up(arguments->patch.columns, sf_matrix_columns(shape)) *
                           (sf_round_up(method->bins, 64 / shape->scalar_bytes) / shape->bins);
    for (int64_t first = 0; first < method->windows; first += SF_WINDOW_GROUP) {
        arguments->first_window = first;
        arguments->end_window = sf_min(first + SF_WINDOW_GROUP, method->windows);
        SF_TRY(launch(to, SF_MATRIX, blocks));
    }
    return SUREFFT_OK;
}

static surefft_status queue_pass(const queue *to) {
    const sf_pairs_gpu *gpu = to->gpu;
    const sf_patch *patch = &to->launch.patch;
    const int band = gpu->shape[SF_PAIR_PASS].band;
    sf_pass_launch arguments = {.launch = to->launch};
    arguments.pass.line_count = sf_round_up(patch->rows, band) * sf_round_up(patch->columns, band);
    for (int role = 0; role < SF_TABLE_ROLES; role++) {
        arguments.pass.table[role] = to->engine->tables + gpu->pass.table[role];
    }
    return sf_kernel_launch_pass(to->engine->kernels[gpu->slot[SF_PAIR_PASS]],
                                 &gpu->pass.recipe.tile, &arguments.pass,
                                 (sf_start){.stream = to->stream});
}

static surefft_status queue_patch(queue *to) {
    const sf_pairs_gpu *gpu = to->gpu;
    const int64_t cells = (int64_t)to->launch.patch.rows * to->launch.patch.columns;
    const int64_t warps = cells * sf_divide_up(to->launch.job.method.bins, SF_SEGMENT);
    SF_TRY(sf_gpu_uses(gpu, SF_MATRIX) ? queue_matrix(to) : SUREFFT_OK);
    SF_TRY(launch(to, SF_BINS, blocks_for(to, SF_BINS, 32 * warps)));
    SF_TRY(sf_gpu_uses(gpu, SF_PAIR_PASS) ? queue_pass(to) : SUREFFT_OK);
    char *lines = to->launch.tile;
    for (int64_t done = 0; sf_batch_lines(gpu->inverse) > 0 && done < cells;
         done += sf_batch_lines(gpu->inverse)) {
        SF_TRY(sf_batch_run(gpu->inverse, lines, to->batch_scratch, to->stream));
        lines += sf_batch_lines(gpu->inverse) * gpu->pitch * 2 * gpu->pairs->scalar_bytes;
    }
    return launch(to, SF_LINES_OF_TILE, cells);
}

surefft_status sf_pairs_gpu_queue(const sf_pairs_gpu *gpu, const sf_pairs_run *run, char *scratch,
                                  cu_stream stream) {
    const sf_pairs *pairs = gpu->pairs;
    queue to = {gpu, gpu->engine, stream, {.job = sf_pairs_job(pairs, run, gpu->pitch)}, NULL};
    sf_job *job = &to.launch.job;
    scratch += -(uintptr_t)scratch % SF_ALIGNMENT;
    job->taper = pairs->taper ? (void *)(to.engine->tables + taper_offset(gpu)) : NULL;
    job->spectra = scratch;
    job->scales = (void *)(scratch += gpu->spectra_bytes);
    to.launch.tile = scratch += gpu->scale_bytes;
    to.batch_scratch = scratch + gpu->tile_bytes;
    SF_TRY(run->reuses ? SUREFFT_OK : queue_spectra(&to));

    sf_grid grid = pairs->grid;
    grid.list = (void *)(to.engine->tables + list_offset(gpu));
    const sf_patches patches =
        sf_patches_cover(&grid, run->first, run->count, gpu->rows, gpu->columns);
    for (int64_t index = 0; index < patches.count; index++) {
        SF_TRY(sf_patches_get(&patches, index, &to.launch.patch) ? queue_patch(&to) : SUREFFT_OK);
    }
    return SUREFFT_OK;
}

surefft_status sf_pairs_gpu_submit(const sf_pairs_gpu *gpu, const sf_pairs_run *run,
                                   sf_queuer *queuer, const void *subject) {
    sf_region on_device[SF_PAIR_ARRAYS];
    for (int array = 0; array < SF_PAIR_ARRAYS; array++) {
        on_device[array] = run->on_host[array] ? (sf_region){0} : run->array[array];
    }
    const sf_cuda_work work = {
        .stream = run->stream,
        .region_count = SF_PAIR_ARRAYS,
        .names = sf_pairs_array_names,
        .regions = on_device,
        .scratch = run->scratch,
        .scratch_bytes = sf_pairs_gpu_scratch_bytes(gpu),
        .queue = queuer,
        .subject = subject,
    };
    return sf_cuda_engine_queue(gpu->engine, &work);
}

typedef struct {
    const sf_pairs_gpu *gpu;
    const sf_pairs_run *run;
} whole_run;

static surefft_status queue_whole(const sf_cuda_engine *engine, const void *subject, char *scratch,
                                  cu_stream stream) {
    (void)engine;
    const whole_run *whole = subject;
    return sf_pairs_gpu_queue(whole->gpu, whole->run, scratch, stream);
}

surefft_status sf_pairs_gpu_run(const sf_pairs_gpu *gpu, const sf_pairs_run *run) {
    return sf_pairs_gpu_submit(gpu, run, queue_whole, &(whole_run){gpu, run});
}
