/* The plan of pairs on the CPU, whose runs are in pairs/vector. A patch's products fit a core's
 * cache, where the inverse child transforms them and they become rows. */
#include "device/cpu/scratch.h"
#include "pairs/node.h"

enum {
    /* The products take part of a core's second-level cache, and leave the rest to the spectra. */
    PRODUCT_BYTES = 256 << 10,
    /* Lines that are so long that a transform splits them needs no others to fill its vectors. */
    MOST_BATCH_BYTES = 2 << 20
};

typedef struct {
    sf_pairs_node node;
    sf_cpu_scratch scratch;
} cpu_node;

sf_pairs_cpu_kernel sf_kernel_baseline_float_pairs, sf_kernel_baseline_double_pairs,
    sf_kernel_avx2_float_pairs, sf_kernel_avx2_double_pairs, sf_kernel_avx512_float_pairs,
    sf_kernel_avx512_double_pairs;

/* For vectors of 16, 32 and 64 bytes, in each precision. */
static sf_pairs_cpu_kernel *const kernels[][2] = {
    {sf_kernel_baseline_float_pairs, sf_kernel_baseline_double_pairs},
#ifdef __x86_64__
    {sf_kernel_avx2_float_pairs, sf_kernel_avx2_double_pairs},
    {sf_kernel_avx512_float_pairs, sf_kernel_avx512_double_pairs},
#endif
};

/* A child's batch has a line for each lane of a vector. A patch has whole batches, and for many
 * windows at least 4×4 cells, so that the products do not wait for memory. */
static surefft_status plan(sf_pairs_node *node) {
    const sf_pairs *pairs = node->pairs;
    const sf_pairs_method *method = &pairs->method;
    sf_target *target = &node->device.target;
    /* Waking a thread takes about as long as the work on 2^14 bins. */
    const int64_t lines = sf_max(method->signals * method->windows, pairs->pair_count);
    const int64_t shares = sf_min(lines, sf_product(lines, method->bins) >> 14);
    node->workers = (int)sf_max(1, sf_min(target->threads, shares));
    target->threads = 1;

    const int lanes = target->vector_bytes / pairs->scalar_bytes;
    node->pitch = sf_round_up(method->bins, lanes);
    const int64_t line_bytes = sf_pairs_line_bytes(node);
    const int64_t batch = lanes * line_bytes <= MOST_BATCH_BYTES ? lanes : 1;
    const int64_t least = sf_max(batch, method->windows > 2 ? 16 : 1);
    const int64_t for_each_thread = sf_divide_up(pairs->pair_count, 4 * (int64_t)node->workers);
    const int64_t cells =
        sf_min(sf_min(sf_max(least, PRODUCT_BYTES / line_bytes), SF_MOST_CPU_CELLS),
               sf_max(batch, for_each_thread));
    sf_patches_size(node, cells, 4);
    node->product_lines = sf_round_up((int64_t)node->rows * node->columns, batch);
    node->spare_lines = method->smoothing > 0 ? batch + 1 : 0;
    SF_TRY(sf_pairs_plan_child(node, SF_FORWARD, batch));
    SF_TRY(sf_pairs_in_time(pairs) ? sf_pairs_plan_child(node, SF_INVERSE, batch) : SUREFFT_OK);
    while (!sf_pairs_fits(node, 0)) {
        SF_TRY(--node->workers > 0 ? SUREFFT_OK : sf_pairs_refuse_limit(node));
    }
    return SUREFFT_OK;
}

static surefft_status load(sf_pairs_node *node, bool with_scratch) {
    return sf_cpu_scratch_create(&((cpu_node *)node)->scratch, node->scratch_bytes, with_scratch);
}

static surefft_status run_pairs(const sf_pairs_run *run) {
    cpu_node *cpu = (cpu_node *)run->node;
    char *scratch = run->scratch.begin;
    SF_TRY(scratch ? SUREFFT_OK : sf_cpu_scratch_take(&cpu->scratch, &scratch));
    kernels[cpu->node.device.target.vector_bytes / 32][cpu->node.pairs->scalar_bytes / 8](run,
                                                                                          scratch);
    if (!run->scratch.begin) {
        sf_cpu_scratch_return(&cpu->scratch, scratch);
    }
    sf_pairs_report(run, run->options.count);
    return SUREFFT_OK;
}

static void print(FILE *out, const sf_pairs_node *node) {
    fprintf(out, "threads: %d, each on patches of %d×%d pairs\n", node->workers, node->rows,
            node->columns);
}

static void release(sf_pairs_node *node) {
    free(((cpu_node *)node)->scratch.memory);
}

const sf_pairs_kind sf_pairs_on_cpu = {sizeof(cpu_node), plan, load, run_pairs, print, release};
