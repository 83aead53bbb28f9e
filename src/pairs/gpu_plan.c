/* Chooses a GPU's kernels for pairs, their shapes, and the size of a patch. */
#include "base/integers.h"
#include "base/status.h"
#include "pairs/gpu.h"
#include "pairs/patches.h"

enum {
    /* A pair's trip through the tile costs about as much as reading this many windows: in the fused
     * kernel, where neighbouring pairs share what they read, and elsewhere. */
    FEW_PASS_WINDOWS = 8,
    FEW_WINDOWS = 4,
    /* Of the columns' spectra in a patch with no tile. They stay in the second-level cache while
     * its rows pass by. */
    PANEL_BYTES = 8 << 20,
    /* A larger tile reads each spectrum fewer times. At this size that no longer matters. */
    TILE_BYTES = 512 << 20,
    /* Of the lines in one inverse batch: enough to fill a GPU, and little to waste in the last. */
    BATCH_BYTES = 32 << 20,
    MOST_CELLS = 1 << 28 /* in a patch, so that kernels can count them in an int */
};

static int64_t line_bytes(const sf_pairs_gpu *gpu) {
    return gpu->pitch * 2 * gpu->pairs->scalar_bytes;
}

/* For a block that walks along one line. */
static sf_shape walker(const sf_pairs_gpu *gpu) {
    return (sf_shape){.threads = gpu->pitch <= 256     ? 32
                                 : gpu->pitch <= 16384 ? 256
                                                       : 1024,
                      .shared_bytes = SF_TEAM_BYTES};
}

/* A block takes up to 32×32 cells, and bins that are two whole sectors of memory. A thread's sums
 * take 64 registers: more would save loads, but leave too few warps to cover a block's stores. */
static sf_shape matrix_shape(const sf_pairs_gpu *gpu) {
    const int scalar_bytes = gpu->pairs->scalar_bytes;
    sf_shape shape = {.threads = 256,
                      .blocks = 2,
                      .bins = 32 / scalar_bytes,
                      .threads_across = scalar_bytes,
                      .rows = 1,
                      .columns = 1,
                      .depth = 4,
                      .stages = 3};
    shape.rows = (int)sf_divide_up(sf_min(gpu->rows, 32), sf_matrix_rows(&shape));
    shape.columns = (int)sf_divide_up(sf_min(gpu->columns, 32), sf_matrix_columns(&shape));
    shape.shared_bytes = shape.stages * shape.depth * shape.bins * 2 * scalar_bytes *
                         (sf_matrix_rows(&shape) + sf_matrix_columns(&shape));
    return shape;
}

/* The matrix product pays if each spectrum that it reads serves several pairs. Coherence with
 * missing windows needs two more sums for each pair, which it has no room for. */
static bool wants_matrix(const sf_pairs_gpu *gpu) {
    const sf_pairs *pairs = gpu->pairs;
    const sf_method_of_pairs *method = &pairs->method;
    return method->windows > (sf_gpu_uses(gpu, SF_PAIR_PASS) ? FEW_PASS_WINDOWS : FEW_WINDOWS) &&
           sf_min(pairs->grid.rows, pairs->grid.columns) >= 4 &&
           !(method->output == SF_COHERENCE && method->masked);
}

/* All but the matrix product, whose shape follows from the patch's. */
static surefft_status choose_kernels(sf_pairs_gpu *gpu) {
    const sf_pairs *pairs = gpu->pairs;
    const sf_method_of_pairs *method = &pairs->method;
    const bool in_time = sf_pairs_in_time(pairs);
    SF_TRY(in_time ? sf_plan_pair_pass(gpu, method->windows > FEW_PASS_WINDOWS) : SUREFFT_OK);
    sf_shape *shape = gpu->shape;
    shape[SF_PREPARE] = walker(gpu);
    shape[SF_WEIGH] = sf_conditions(method) ? walker(gpu) : (sf_shape){0};
    if (sf_joins_windows(method)) {
        shape[SF_RESCALE].threads = method->windows <= 8 ? 32 : method->windows <= 256 ? 128 : 1024;
        shape[SF_RESCALE].shared_bytes = shape[SF_RESCALE].threads * (int)sizeof(double);
    }
    const bool sums_itself = sf_gpu_uses(gpu, SF_PAIR_PASS) && !shape[SF_PAIR_PASS].from_tile;
    if (!in_time || !(wants_matrix(gpu) || sums_itself)) {
        shape[SF_BINS] =
            (sf_shape){.threads = 256,
                       .from_tile = wants_matrix(gpu),
                       .windows = method->windows <= FEW_WINDOWS ? (int)method->windows : 0};
    }
    if (!sf_gpu_uses(gpu, SF_PAIR_PASS)) {
        shape[SF_LINES_OF_TILE] = in_time ? walker(gpu) : (sf_shape){0};
        sf_shape *last = &shape[in_time ? SF_LINES_OF_TILE : SF_BINS];
        last->output = method->output;
        last->rescales = method->rescales;
        last->masked = method->masked && method->rescales;
    }
    return SUREFFT_OK;
}

static void shape_panels(sf_pairs_gpu *gpu) {
    const sf_grid *grid = &gpu->pairs->grid;
    const int64_t fitting = PANEL_BYTES / (gpu->pairs->method.windows * line_bytes(gpu));
    /* A list's columns are pairs, and share nothing. */
    const int64_t columns = grid->kind == SF_LIST ? MOST_CELLS : sf_max(16, fitting / 16 * 16);
    gpu->columns = (int)sf_min(columns, grid->columns);
    gpu->rows = (int)sf_min(MOST_CELLS / gpu->columns, grid->rows);
}

static surefft_status shape_tile(sf_pairs_gpu *gpu, int64_t budget) {
    const int64_t cells = sf_max(1, budget / line_bytes(gpu));
    sf_patch_shape(&gpu->pairs->grid, cells, 32, &gpu->rows, &gpu->columns);
    int64_t lines = (int64_t)gpu->rows * gpu->columns;
    if (sf_gpu_uses(gpu, SF_LINES_OF_TILE)) {
        const int64_t batches = sf_divide_up(lines, sf_max(1, BATCH_BYTES / line_bytes(gpu)));
        const int64_t each = sf_divide_up(lines, batches);
        lines = sf_round_up(lines, each);
        sf_node_destroy(gpu->inverse);
        gpu->inverse = NULL;
        SF_TRY(
            sf_batch_create(gpu->pairs, gpu->device, SF_INVERSE, each, gpu->pitch, &gpu->inverse));
    }
    gpu->tile_bytes = sf_round_up(lines * line_bytes(gpu), SF_ALIGNMENT);
    return SUREFFT_OK;
}

/* The tile halves until the workspace is within its limit. */
static surefft_status fit(sf_pairs_gpu *gpu) {
    const sf_pairs *pairs = gpu->pairs;
    const bool tiled = wants_matrix(gpu) || (sf_pairs_in_time(pairs) && sf_gpu_uses(gpu, SF_BINS));
    const size_t limit = pairs->given.workspace_limit;
    shape_panels(gpu);
    for (int64_t budget = TILE_BYTES;; budget /= 2) {
        SF_TRY(tiled ? shape_tile(gpu, budget) : SUREFFT_OK);
        const size_t needed = sf_pairs_gpu_table_bytes(gpu) + sf_pairs_gpu_scratch_bytes(gpu);
        if (limit == 0 || needed <= limit) {
            return SUREFFT_OK;
        }
        if (!tiled || budget < 2 * line_bytes(gpu)) {
            return sf_pairs_refuse_limit(pairs, (int64_t)needed);
        }
    }
}

surefft_status sf_pairs_gpu_plan(const sf_pairs *pairs, const sf_device *device,
                                 sf_pairs_gpu *gpu) {
    const sf_method_of_pairs *method = &pairs->method;
    *gpu = (sf_pairs_gpu){.pairs = pairs, .device = device, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (pairs->pair_count == 0) {
        return SUREFFT_OK;
    }
    /* Whole cache lines, unless that would waste much; and whole blocks of the matrix product. */
    gpu->pitch = sf_round_up(method->bins, method->bins > 128 ? 16 : 8);
    const int64_t windows = method->signals * method->windows;
    gpu->spectra_bytes = sf_round_up(windows * line_bytes(gpu), SF_ALIGNMENT);
    gpu->scale_bytes = sf_pairs_scale_bytes(pairs);
    SF_TRY(sf_batch_create(pairs, gpu->device, SF_FORWARD, windows, gpu->pitch, &gpu->forward));
    SF_TRY(choose_kernels(gpu));
    SF_TRY(fit(gpu));
    gpu->shape[SF_MATRIX] = wants_matrix(gpu) ? matrix_shape(gpu) : (sf_shape){0};
    for (sf_pair_kernel kernel = 0; kernel < SF_PAIR_KERNELS; kernel++) {
        gpu->shape[kernel].kernel = kernel;
        gpu->shape[kernel].scalar_bytes = pairs->scalar_bytes;
    }
    return SUREFFT_OK;
}

size_t sf_pairs_gpu_table_bytes(const sf_pairs_gpu *gpu) {
    return (size_t)(gpu->tables.bytes + sf_pairs_taper_bytes(gpu->pairs) +
                    sf_pairs_list_bytes(gpu->pairs) + sf_batch_table_bytes(gpu->forward) +
                    sf_batch_table_bytes(gpu->inverse));
}

size_t sf_pairs_gpu_scratch_bytes(const sf_pairs_gpu *gpu) {
    const int64_t bytes =
        gpu->spectra_bytes + gpu->scale_bytes + gpu->tile_bytes +
        sf_max(sf_batch_scratch_bytes(gpu->forward), sf_batch_scratch_bytes(gpu->inverse));
    return (size_t)(bytes > 0 ? bytes + SF_ALIGNMENT : 0);
}
