/* Chooses a GPU's kernels for pairs, their variants, and the size of a patch. */
#include "base/status.h"
#include "device/gpu/design.h"
#include "pairs/gpu.h"

#include <math.h>

enum {
    /* Storing a pair's products and reading them back costs about as much as reading this many
     * windows. The first figure is for the pairs' pass, where neighbours share what they read. */
    FEW_PASS_WINDOWS = 8,
    FEW_WINDOWS = 4,
    /* If products are not stored, a patch's columns have this many bytes of spectra. Those stay in
     * the second-level cache while the rows pass by. */
    PANEL_BYTES = 8 << 20,
    /* More products at a time read each spectrum less often. At this size that hardly matters. */
    PRODUCT_BYTES = 512 << 20,
    /* The inverse child's batch is enough to fill a GPU, and wastes little when it is short. */
    BATCH_BYTES = 32 << 20,
    /* Smoothing's spare lines take the products' bytes divided by this, to stay in the cache. */
    SPARE_SHARE = 32,
    MOST_CELLS = 1 << 28 /* in a patch, so that kernels can count them in an int */
};

/* The variant of a kernel in which a whole block works along one line. */
/* A short line takes one warp, and a long one as many threads as a block can have. */
static sf_pairs_variant along_line(const sf_pairs_node *node) {
    const int threads = node->pitch <= 256 ? 32 : node->pitch <= 16384 ? 256 : 1024;
    return (sf_pairs_variant){
        .threads = threads, .group_threads = threads, .shared_bytes = SF_REDUCTION_BYTES};
}

/* A block takes up to 32×32 cells, and bins that are two whole sectors of memory. A thread's sums
 * take 64 registers: more would save loads, but leave too few warps to cover a block's stores. */
static sf_pairs_variant matrix_variant(const sf_pairs_node *node) {
    const int scalar_bytes = node->pairs->scalar_bytes;
    sf_pairs_variant matrix = {.threads = 256,
                               .group_threads = 1,
                               .bins = 32 / scalar_bytes,
                               .threads_across = scalar_bytes,
                               .rows = 1,
                               .columns = 1,
                               .depth = 4,
                               .slots = 3};
    matrix.rows = (int)sf_divide_up(sf_min(node->rows, 32), sf_matrix_rows(&matrix));
    matrix.columns = (int)sf_divide_up(sf_min(node->columns, 32), sf_matrix_columns(&matrix));
    matrix.shared_bytes = matrix.slots * matrix.depth * matrix.bins * 2 * scalar_bytes *
                          (sf_matrix_rows(&matrix) + sf_matrix_columns(&matrix));
    return matrix;
}

/* Plans the pairs' pass, unless a line is too long for a block. */
static surefft_status plan_pass(sf_pairs_gpu *gpu) {
    const sf_pairs *pairs = gpu->node.pairs;
    const sf_pairs_method *method = &pairs->method;
    const bool packed = method->length % 2 == 0;
    const int64_t length = method->length / (packed ? 2 : 1);
    sf_target target = gpu->node.device.target;
    target.block_shared_bytes -= SF_REDUCTION_BYTES;
    target.reserved_shared_bytes += SF_REDUCTION_BYTES;
    if (!sf_recipe_exists(&target, pairs->scalar_bytes, length)) {
        return SUREFFT_OK;
    }
    const sf_end store = {
        .points = (int)length, .interleaved = 1, .contiguous = 1, .hook = SF_TILE_HOOK};
    sf_end load = store;
    load.form = packed ? SF_PACKED : SF_COMPLEX;
    load.points += packed;
    sf_recipe *recipe = &gpu->pass.recipe;
    recipe->pattern = (sf_pattern){.scalar_bytes = pairs->scalar_bytes,
                                   .length = (int)length,
                                   .end = {load, store},
                                   .located = 1};
    SF_TRY(sf_recipe_choose(&target, recipe));
    const bool multiplies = method->windows <= FEW_PASS_WINDOWS;
    gpu->variant[SF_PAIRS_PASS] = (sf_pairs_variant){
        .threads = recipe->tile.threads,
        .group_threads = 1 << ilogb(fmax(1, recipe->tile.threads / (double)recipe->tile.lines)),
        .shared_bytes = recipe->tile.bytes + SF_REDUCTION_BYTES,
        .reads_products = !multiplies,
        .windows = multiplies ? (int)method->windows : 0,
        .length = (int)method->length,
        .max_lag = (int)method->max_lag,
        .pitch = (int)gpu->node.pitch,
        /* The last band of an odd number of rows is half wasted. */
        .band = multiplies && pairs->set.rows >= 8 ? 2 : 1,
        .recipe = *recipe,
    };
    gpu->tables.scalar_bytes = pairs->scalar_bytes;
    return sf_tables_add_for_pass(&gpu->tables, &gpu->pass);
}

/* The matrix product pays if each spectrum that it reads serves several pairs. Coherence with
 * missing windows needs two more sums for each pair, which it has no room for. */
static bool wants_matrix(const sf_pairs_gpu *gpu) {
    const sf_pairs *pairs = gpu->node.pairs;
    const sf_pairs_method *method = &pairs->method;
    return method->windows > (sf_pairs_uses(gpu, SF_PAIRS_PASS) ? FEW_PASS_WINDOWS : FEW_WINDOWS) &&
           sf_min(pairs->set.rows, pairs->set.columns) >= 4 &&
           !(method->output == SF_COHERENCE && method->masked);
}

/* Chooses the kernels that make the spectra. */
static void choose_window_kernels(sf_pairs_gpu *gpu) {
    const sf_pairs_method *method = &gpu->node.pairs->method;
    sf_pairs_variant *variant = gpu->variant;
    variant[SF_PREPARE] = along_line(&gpu->node);
    variant[SF_PREPARE].centres = method->removes_mean;
    variant[SF_PREPARE].detrends = method->detrends;
    variant[SF_PREPARE].one_bit = method->one_bit;
    variant[SF_PREPARE].tapers = gpu->node.pairs->given.taper_count > 0;
    if (sf_shapes_spectra(method)) {
        variant[SF_CLEAR] = along_line(&gpu->node);
        variant[SF_CLEAR].smooths = method->smoothing > 0;
    }
    if (sf_joins_windows(method)) {
        const int threads = method->windows <= 8 ? 32 : method->windows <= 256 ? 128 : 1024;
        variant[SF_RESCALE] = (sf_pairs_variant){
            .threads = threads, .group_threads = 32, .shared_bytes = threads * (int)sizeof(double)};
    }
}

/* Chooses the kernels of a patch, except the matrix product, whose variant follows from its size.
 */
static surefft_status choose_patch_kernels(sf_pairs_gpu *gpu) {
    const sf_pairs_method *method = &gpu->node.pairs->method;
    const bool in_time = sf_pairs_in_time(gpu->node.pairs);
    SF_TRY(in_time ? plan_pass(gpu) : SUREFFT_OK);
    sf_pairs_variant *variant = gpu->variant;
    if (!in_time || !(wants_matrix(gpu) || variant[SF_PAIRS_PASS].windows > 0)) {
        variant[SF_BINS] = (sf_pairs_variant){
            .threads = 256,
            .group_threads = 32,
            .reads_products = wants_matrix(gpu),
            .windows = method->windows <= FEW_WINDOWS ? (int)method->windows : 0};
    }
    const sf_pairs_kernel last = !in_time                            ? SF_BINS
                                 : sf_pairs_uses(gpu, SF_PAIRS_PASS) ? SF_PAIRS_PASS
                                                                     : SF_LONG_LINES;
    if (last == SF_LONG_LINES) {
        variant[last] = along_line(&gpu->node);
    }
    variant[last].output = method->output;
    variant[last].absolute = method->absolute;
    variant[last].rescales = method->rescales;
    variant[last].masked = method->masked && method->rescales;
    if (gpu->node.pairs->given.flags & SUREFFT_PAIRS_COUNTED) {
        variant[SF_COUNTS] = (sf_pairs_variant){.threads = SF_COUNTING_THREADS, .group_threads = 1};
    }
    return SUREFFT_OK;
}

/* Sizes the patches whose products are not stored. */
static void size_panels(sf_pairs_node *node) {
    const sf_pair_set *set = &node->pairs->set;
    const int64_t fitting = PANEL_BYTES / (node->pairs->method.windows * sf_pairs_line_bytes(node));
    /* A list's columns are pairs, and share nothing. */
    const int64_t columns = set->kind == SF_LIST ? MOST_CELLS : sf_max(16, fitting / 16 * 16);
    node->columns = (int)sf_min(columns, set->columns);
    node->rows = (int)sf_min(MOST_CELLS / node->columns, set->rows);
}

/* Sizes the patches so that their products take about `budget` bytes. */
static surefft_status size_products(sf_pairs_gpu *gpu, int64_t budget) {
    sf_pairs_node *node = &gpu->node;
    const int64_t line_bytes = sf_pairs_line_bytes(node);
    sf_patches_size(node, sf_max(1, budget / line_bytes), 32);
    node->product_lines = (int64_t)node->rows * node->columns;
    if (!sf_pairs_uses(gpu, SF_LONG_LINES)) {
        return SUREFFT_OK;
    }
    const int64_t batches = sf_divide_up(node->product_lines, sf_max(1, BATCH_BYTES / line_bytes));
    const int64_t each = sf_divide_up(node->product_lines, batches);
    node->product_lines = sf_round_up(node->product_lines, each);
    return sf_pairs_plan_child(node, SF_INVERSE, each);
}

surefft_status sf_pairs_gpu_plan(sf_pairs_node *node) {
    sf_pairs_gpu *gpu = (sf_pairs_gpu *)node;
    const sf_pairs *pairs = node->pairs;
    const sf_pairs_method *method = &pairs->method;
    node->workers = 1;
    /* Whole cache lines, unless that would waste much; and whole blocks of the matrix product. */
    node->pitch = sf_round_up(method->bins, method->bins > 128 ? 16 : 8);
    SF_TRY(sf_pairs_plan_child(node, SF_FORWARD, method->signals * method->windows));
    choose_window_kernels(gpu);
    SF_TRY(choose_patch_kernels(gpu));
    const bool stores =
        wants_matrix(gpu) || (sf_pairs_in_time(pairs) && sf_pairs_uses(gpu, SF_BINS));
    size_panels(node);
    /* The products and the spare lines halve until the workspace is within its limit. */
    for (int64_t budget = PRODUCT_BYTES;; budget /= 2) {
        const int64_t lines = sf_max(1, budget / SPARE_SHARE / sf_pairs_line_bytes(node));
        node->spare_lines =
            method->smoothing > 0 ? sf_min(lines, method->signals * method->windows) : 0;
        SF_TRY(stores ? size_products(gpu, budget) : SUREFFT_OK);
        if (sf_pairs_fits(node, gpu->tables.bytes)) {
            break;
        }
        if (!(stores || node->spare_lines > 1) || budget < 2 * sf_pairs_line_bytes(node)) {
            return sf_pairs_refuse_limit(node);
        }
    }
    gpu->variant[SF_MATRIX] = wants_matrix(gpu) ? matrix_variant(node) : (sf_pairs_variant){0};
    for (int kernel = 0; kernel < SF_PAIRS_KERNELS; kernel++) {
        gpu->variant[kernel].kernel = kernel;
        gpu->variant[kernel].scalar_bytes = pairs->scalar_bytes;
    }
    return SUREFFT_OK;
}
