/* Makes a plan of pairs ready on its GPU, and queues its kernels. */
#include "base/status.h"
#include "pairs/gpu.h"

#include <stdlib.h>
#include <string.h>

static surefft_status fill_tables(const void *subject, char *tables) {
    const sf_pairs_gpu *gpu = subject;
    const sf_pairs *pairs = gpu->node.pairs;
    if (pairs->tables) {
        memcpy(tables + gpu->tables.bytes, pairs->tables, (size_t)pairs->table_bytes);
    }
    return sf_tables_fill(&gpu->tables, NULL, tables);
}

static surefft_status load(sf_pairs_node *node, bool with_scratch) {
    sf_pairs_gpu *gpu = (sf_pairs_gpu *)node;
    sf_kernel_spec specs[SF_PAIRS_KERNELS];
    sf_cuda_needs needs = {
        .device = &node->device,
        .kernels = specs,
        .table_bytes = (size_t)(gpu->tables.bytes + node->pairs->table_bytes),
        .scratch_bytes = with_scratch ? node->scratch_bytes : 0,
        .fill = fill_tables,
        .subject = gpu,
    };
    for (sf_pairs_kernel kernel = 0; kernel < SF_PAIRS_KERNELS; kernel++) {
        if (sf_pairs_uses(gpu, kernel)) {
            gpu->place[kernel] = needs.kernel_count;
            specs[needs.kernel_count++] = sf_pairs_variant_spec(&gpu->variant[kernel]);
        }
    }
    pthread_mutex_init(&gpu->lock, NULL);
    return sf_cuda_engine_create(&needs, &gpu->engine);
}

static void release(sf_pairs_node *node) {
    sf_pairs_gpu *gpu = (sf_pairs_gpu *)node;
    sf_pinned_close(&gpu->pinned);
    if (gpu->engine) {
        sf_cuda_engine_destroy(gpu->engine);
    }
    free(gpu->tables.table);
}

/* Launches a kernel of any number of blocks, or does nothing if the plan does not use it. */
static surefft_status launch(const sf_pairs_run *run, sf_pairs_kernel kernel, int64_t blocks,
                             sf_pairs_launch *arguments) {
    const sf_pairs_gpu *gpu = (const sf_pairs_gpu *)run->node;
    const sf_cuda_engine *engine = gpu->engine;
    for (int64_t first = 0; sf_pairs_uses(gpu, kernel) && first < blocks; first += INT32_MAX) {
        arguments->first_block = first;
        SF_TRY(sf_kernel_launch(engine->kernels[gpu->place[kernel]],
                                sf_min(blocks - first, INT32_MAX), arguments,
                                (sf_start){.stream = run->options.stream}));
    }
    return SUREFFT_OK;
}

static surefft_status queue_matrix(const sf_pairs_run *run, const sf_pairs_variant *matrix,
                                   sf_pairs_launch *arguments) {
    const sf_pairs_method *method = &arguments->job.method;
    const int64_t blocks = sf_divide_up(arguments->patch.rows, sf_matrix_rows(matrix)) *
                           sf_divide_up(arguments->patch.columns, sf_matrix_columns(matrix)) *
                           (sf_round_up(method->bins, 64 / matrix->scalar_bytes) / matrix->bins);
    for (int64_t first = 0; first < method->windows; first += SF_PARTIAL_WINDOWS) {
        arguments->first_window = first;
        arguments->end_window = sf_min(first + SF_PARTIAL_WINDOWS, method->windows);
        SF_TRY(launch(run, SF_MATRIX, blocks, arguments));
    }
    return SUREFFT_OK;
}

static surefft_status queue_pass(const sf_pairs_gpu *gpu, sf_pairs_launch *arguments,
                                 cu_stream stream) {
    const sf_cuda_engine *engine = gpu->engine;
    const int band = gpu->variant[SF_PAIRS_PASS].band;
    const sf_patch *patch = &arguments->patch;
    arguments->pass = (sf_arguments){.line_count = sf_round_up(patch->rows, band) *
                                                   sf_round_up(patch->columns, band)};
    for (int role = 0; role < SF_TABLE_ROLES; role++) {
        arguments->pass.table[role] = engine->tables + gpu->pass.table[role];
    }
    return sf_kernel_launch_pass(engine->kernels[gpu->place[SF_PAIRS_PASS]], &gpu->pass.recipe.tile,
                                 &arguments->pass, (sf_start){.stream = stream});
}

static surefft_status queue_patch(const sf_pairs_run *run, sf_pairs_launch *arguments) {
    const sf_pairs_gpu *gpu = (const sf_pairs_gpu *)run->node;
    const int64_t cells = (int64_t)arguments->patch.rows * arguments->patch.columns;
    const int64_t threads = 32 * cells * sf_divide_up(arguments->job.method.bins, SF_SEGMENT);
    SF_TRY(sf_pairs_uses(gpu, SF_MATRIX) ? queue_matrix(run, &gpu->variant[SF_MATRIX], arguments)
                                         : SUREFFT_OK);
    SF_TRY(launch(run, SF_BINS, sf_divide_up(threads, sf_max(1, gpu->variant[SF_BINS].threads)),
                  arguments));
    SF_TRY(sf_pairs_uses(gpu, SF_PAIRS_PASS) ? queue_pass(gpu, arguments, run->options.stream)
                                             : SUREFFT_OK);
    char *products = arguments->job.products;
    const int64_t batch = run->node->child_lines[SF_INVERSE];
    for (int64_t line = 0; batch > 0 && line < cells; line += batch) {
        SF_TRY(sf_pairs_transform(run, SF_INVERSE, products + line * sf_pairs_line_bytes(run->node),
                                  products));
    }
    SF_TRY(launch(run, SF_LONG_LINES, cells, arguments));
    return launch(run, SF_COUNTS, sf_divide_up(cells, SF_COUNTING_THREADS), arguments);
}

surefft_status sf_pairs_gpu_queue(const sf_cuda_engine *engine, const void *subject, char *scratch,
                                  const sf_capture *capture) {
    (void)capture; /* its stream is the run's */
    const sf_pairs_run *run = subject;
    const sf_pairs_node *node = run->node;
    const sf_pairs_method *method = &node->pairs->method;
    const char *tables = engine->tables + ((const sf_pairs_gpu *)node)->tables.bytes;
    sf_pairs_launch arguments = {.job = sf_pairs_job_of(run, tables, scratch)};
    if (!(run->options.flags & SUREFFT_PAIRS_REUSE_SPECTRA)) {
        SF_TRY(launch(run, SF_PREPARE, method->signals * method->windows, &arguments));
        SF_TRY(sf_pairs_transform(run, SF_FORWARD, arguments.job.spectra, arguments.job.products));
        SF_TRY(launch(run, SF_CLEAR,
                      node->spare_lines ? node->spare_lines : method->signals * method->windows,
                      &arguments));
        SF_TRY(launch(run, SF_RESCALE, method->signals * sf_joining_blocks(method), &arguments));
    }
    const sf_patches patches = sf_patches_cover(run, tables);
    for (int64_t index = 0; index < patches.count; index++) {
        SF_TRY(sf_patches_get(&patches, index, &arguments.patch) ? queue_patch(run, &arguments)
                                                                 : SUREFFT_OK);
    }
    return SUREFFT_OK;
}

surefft_status sf_pairs_gpu_submit(const sf_pairs_run *run, sf_queuer *queuer) {
    const sf_cuda_work work = {
        .stream = run->options.stream,
        .region_count = SF_PAIR_ARRAYS,
        .names = sf_pairs_array_names,
        .regions = run->array,
        .scratch = run->scratch,
        .scratch_bytes = run->node->scratch_bytes,
        .queue = queuer,
        .subject = run,
    };
    return sf_cuda_engine_queue(((const sf_pairs_gpu *)run->node)->engine, &work);
}

static surefft_status run_pairs(const sf_pairs_run *run) {
    return run->copied ? sf_pairs_run_on_host(run) : sf_pairs_gpu_submit(run, sf_pairs_gpu_queue);
}

const sf_pairs_kind sf_pairs_on_gpu = {
    sizeof(sf_pairs_gpu), sf_pairs_gpu_plan, load, run_pairs, sf_pairs_gpu_print, release};
