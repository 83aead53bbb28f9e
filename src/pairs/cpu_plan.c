/* Chooses the CPU's kernels, patches and threads for pairs. */
#include "base/integers.h"
#include "base/status.h"
#include "pairs/cpu.h"
#include "pairs/patches.h"

#include <stdlib.h>

enum {
    /* Part of a core's second-level cache, which the spectra and the transform need too. */
    TILE_BYTES = 256 << 10,
    /* Lines that are so long that a transform splits them needs no others to fill its vectors. */
    MOST_BATCH_BYTES = 2 << 20
};

extern const sf_pairs_kernels sf_kernel_baseline_float_pairs, sf_kernel_baseline_double_pairs;
extern const sf_pairs_kernels sf_kernel_avx2_float_pairs, sf_kernel_avx2_double_pairs;
extern const sf_pairs_kernels sf_kernel_avx512_float_pairs, sf_kernel_avx512_double_pairs;

static const sf_pairs_kernels *kernels_for(const sf_target *target, bool single) {
    switch (target->vector_bytes) {
#ifdef __x86_64__
    case 64:
        return single ? &sf_kernel_avx512_float_pairs : &sf_kernel_avx512_double_pairs;
    case 32:
        return single ? &sf_kernel_avx2_float_pairs : &sf_kernel_avx2_double_pairs;
#endif
    default:
        return single ? &sf_kernel_baseline_float_pairs : &sf_kernel_baseline_double_pairs;
    }
}

/* A batch has a line for each lane of a vector. The tile holds whole batches, and for many windows
 * at least 4×4 cells, so that the products do not wait for memory. */
static surefft_status shape_tile(sf_pairs_cpu *cpu, int lanes) {
    const sf_pairs *pairs = cpu->pairs;
    const int64_t line_bytes = cpu->pitch * 2 * pairs->scalar_bytes;
    const int64_t batch = lanes * line_bytes <= MOST_BATCH_BYTES ? lanes : 1;
    const int64_t least = sf_max(batch, pairs->method.windows > 2 ? 16 : 1);
    const int64_t for_each_thread = sf_divide_up(pairs->pair_count, 4 * (int64_t)cpu->threads);
    const int64_t cells = sf_min(sf_min(sf_max(least, TILE_BYTES / line_bytes), SF_MOST_CPU_CELLS),
                                 sf_max(batch, for_each_thread));
    sf_patch_shape(&pairs->grid, cells, 4, &cpu->rows, &cpu->columns);
    cpu->tile_bytes = sf_round_up(
        sf_round_up((int64_t)cpu->rows * cpu->columns, batch) * line_bytes, SF_ALIGNMENT);
    SF_TRY(sf_batch_create(pairs, &cpu->device, SF_FORWARD, batch, cpu->pitch, &cpu->forward));
    if (sf_pairs_in_time(pairs)) {
        SF_TRY(sf_batch_create(pairs, &cpu->device, SF_INVERSE, batch, cpu->pitch, &cpu->inverse));
    }
    cpu->batch_bytes =
        sf_max(sf_batch_scratch_bytes(cpu->forward), sf_batch_scratch_bytes(cpu->inverse));
    return SUREFFT_OK;
}

static surefft_status fit_threads(sf_pairs_cpu *cpu) {
    const sf_pairs *pairs = cpu->pairs;
    for (;; cpu->threads--) {
        const size_t needed = sf_pairs_cpu_table_bytes(cpu) + sf_pairs_cpu_scratch_bytes(cpu);
        if (pairs->given.workspace_limit == 0 || needed <= pairs->given.workspace_limit) {
            return SUREFFT_OK;
        }
        if (cpu->threads == 1) {
            return sf_pairs_refuse_limit(pairs, (int64_t)needed);
        }
    }
}

surefft_status sf_pairs_cpu_plan(const sf_pairs *pairs, const sf_device *device,
                                 sf_pairs_cpu *cpu) {
    const sf_target *target = &device->target;
    const sf_method_of_pairs *method = &pairs->method;
    *cpu = (sf_pairs_cpu){.pairs = pairs,
                          .device = *device,
                          .kernels = kernels_for(target, pairs->scalar_bytes == 4)};
    cpu->device.target.threads = 1;
    if (pairs->pair_count == 0) {
        return SUREFFT_OK;
    }
    const int lanes = target->vector_bytes / pairs->scalar_bytes;
    const int64_t windows = method->signals * method->windows;
    /* Waking a thread takes about as long as the work on 2^14 bins. */
    const int64_t lines = sf_max(windows, pairs->pair_count);
    const int64_t shares = sf_min(lines, sf_product(lines, method->bins) >> 14);
    cpu->threads = (int)sf_max(1, sf_min(target->threads, shares));
    cpu->pitch = sf_round_up(method->bins, lanes);
    cpu->spectra_bytes = sf_round_up(windows * cpu->pitch * 2 * pairs->scalar_bytes, SF_ALIGNMENT);
    cpu->scale_bytes = sf_pairs_scale_bytes(pairs);
    SF_TRY(shape_tile(cpu, lanes));
    return fit_threads(cpu);
}

surefft_status sf_pairs_cpu_load(sf_pairs_cpu *cpu) {
    SF_TRY(sf_cpu_scratch_create(&cpu->scratch, sf_pairs_cpu_scratch_bytes(cpu),
                                 !(cpu->pairs->given.flags & SUREFFT_CALLER_SCRATCH)));
    SF_TRY(sf_node_load(cpu->forward, false));
    return sf_node_load(cpu->inverse, false);
}

void sf_pairs_cpu_destroy(sf_pairs_cpu *cpu) {
    sf_node_destroy(cpu->forward);
    sf_node_destroy(cpu->inverse);
    free(cpu->scratch.memory);
}

size_t sf_pairs_cpu_table_bytes(const sf_pairs_cpu *cpu) {
    return (size_t)(sf_pairs_taper_bytes(cpu->pairs) + sf_pairs_list_bytes(cpu->pairs) +
                    sf_batch_table_bytes(cpu->forward) + sf_batch_table_bytes(cpu->inverse));
}

size_t sf_pairs_cpu_scratch_bytes(const sf_pairs_cpu *cpu) {
    const int64_t bytes =
        cpu->spectra_bytes + cpu->scale_bytes + cpu->threads * (cpu->tile_bytes + cpu->batch_bytes);
    return (size_t)(bytes > 0 ? bytes + SF_ALIGNMENT : 0);
}
